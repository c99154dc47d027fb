//! Values that stay in the binary's own bytes until they are used. A run touches few of the rules.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

#[derive(Debug)]
pub(crate) struct Packed<T> {
    bytes: &'static [u8],
    value: OnceLock<Box<T>>,
}

impl<T> Packed<T> {
    fn in_bytes(bytes: &'static [u8]) -> Self {
        Self { bytes, value: OnceLock::new() }
    }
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
        Deserialize::deserialize(deserializer).map(Self::in_bytes)
    }
}

/// Values that are unpacked one by one. Their lengths are stored together, so that loading touches none of them.
pub(crate) struct PackedList<T>(Arc<[Packed<T>]>);

impl<T> Clone for PackedList<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> From<Vec<T>> for PackedList<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values.into_iter().map(Packed::from).collect())
    }
}

impl<T> Deref for PackedList<T> {
    type Target = [Packed<T>];

    fn deref(&self) -> &[Packed<T>] {
        &self.0
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for PackedList<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let each: Result<Vec<_>, _> = self.iter().map(|it| postcard::to_allocvec(&**it)).collect();
        let each = each.map_err(ser::Error::custom)?;
        (Vec::from_iter(each.iter().map(Vec::len)), each.concat()).serialize(serializer)
    }
}

impl<'de: 'static, T> Deserialize<'de> for PackedList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (lengths, mut bytes): (Vec<usize>, &[u8]) = Deserialize::deserialize(deserializer)?;
        let next = |length| Packed::in_bytes(bytes.split_off(..length).unwrap_or_default());
        Ok(Self(lengths.into_iter().map(next).collect()))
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
