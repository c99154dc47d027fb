//! Values that stay in the binary's own bytes until they are used. A run touches few of the rules.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

#[derive(Debug)]
pub(crate) struct Packed<T> {
    bytes: &'static [u8],
    value: OnceLock<Box<T>>,
}

impl<T> From<T> for Packed<T> {
    fn from(value: T) -> Self {
        Self { bytes: &[], value: Box::new(value).into() }
    }
}

impl<T: DeserializeOwned> Deref for Packed<T> {
    type Target = T;

    #[expect(
        clippy::expect_used,
        reason = "the build wrote these bytes from this type, and the tests unpack all"
    )]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| postcard::from_bytes(self.bytes).expect("bytes that the build wrote"))
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_allocvec(&**self).map_err(ser::Error::custom)?)
    }
}

impl<'de: 'static, T> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { bytes: Deserialize::deserialize(deserializer)?, value: OnceLock::new() })
    }
}

/// A table that is used where it lies.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "&'static [u8]", bound(deserialize = "'de: 'static"))]
pub(super) struct Table(pub Cow<'static, [u8]>);

impl From<&'static [u8]> for Table {
    fn from(bytes: &'static [u8]) -> Self {
        Self(bytes.into())
    }
}
