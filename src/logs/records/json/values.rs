//! The parts of a JSON row that make a record, borrowed from the text where they hold no escape.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::logs::records::row::Field;

/// Any value, as text. One that has none, such as `null` or an object, is empty.
#[derive(Default)]
pub(super) struct Cell<'a>(pub Cow<'a, [u8]>);

/// An object's known fields.
pub(super) struct Object<'a> {
    pub fields: Vec<(Field, Cell<'a>)>,
    /// The key of the message, as it stands in the text.
    pub message_key: Option<&'a [u8]>,
}

/// A column in the query API's answer.
#[derive(serde::Deserialize)]
pub(super) struct Column {
    #[serde(alias = "ColumnName")]
    pub name: String,
}

impl<'de> Deserialize<'de> for Cell<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CellVisitor)
    }
}

struct CellVisitor;

impl<'de> Visitor<'de> for CellVisitor {
    type Value = Cell<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Cell(text.as_bytes().into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Cell(text.as_bytes().to_vec().into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Cell(number.to_string().into_bytes().into()))
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self::Value, E> {
        Ok(Cell::default())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Cell(number.to_string().into_bytes().into()))
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self::Value, E> {
        Ok(Cell::default())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Cell::default())
    }

    /// journalctl writes text with control characters as a list of bytes, and a repeated field as a list of texts.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut bytes = Vec::new();
        while let Some(item) = items.next_element::<serde_json::Value>()? {
            match item.as_str() {
                Some(text) if bytes.is_empty() => bytes.extend_from_slice(text.as_bytes()),
                _ => bytes.extend(item.as_u64().and_then(|byte| u8::try_from(byte).ok())),
            }
        }
        Ok(Cell(bytes.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Cell::default())
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = Object<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut object = Object { fields: Vec::with_capacity(12), message_key: None };
        while let Some(Key(key)) = entries.next_key()? {
            let Some(field) = Field::named(key) else {
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            if matches!(field, Field::Message | Field::SyslogMessage) {
                object.message_key = Some(key);
            }
            object.fields.push((field, entries.next_value()?));
        }
        Ok(object)
    }
}

/// A key as it stands in the text. No known one holds an escape, so such a one is empty.
struct Key<'a>(&'a [u8]);

impl<'de> Deserialize<'de> for Key<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(KeyVisitor)
    }
}

struct KeyVisitor;

impl<'de> Visitor<'de> for KeyVisitor {
    type Value = Key<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_borrowed_bytes<E>(self, key: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Key(key))
    }

    fn visit_bytes<E>(self, _: &[u8]) -> Result<Self::Value, E> {
        Ok(Key(b""))
    }
}
