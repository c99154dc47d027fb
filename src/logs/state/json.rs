//! JSON whose parts still know where they stand in the text.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::offset_in;

/// One value, as text.
#[derive(Clone, Copy)]
pub(super) struct Json<'a>(pub &'a str);

/// An element of an array.
pub(super) struct Item<'a> {
    pub json: Json<'a>,
    pub value: Value,
}

impl<'a> Json<'a> {
    /// The document in a command's output. The command's warnings may stand before and after it.
    pub(super) fn in_output(text: &'a str) -> Option<Self> {
        let first = text.lines().map(str::trim_start).find(|line| line.starts_with(['{', '[']))?;
        let mut rest = serde_json::Deserializer::from_str(&text[offset_in(text, first)..]);
        <&RawValue>::deserialize(&mut rest).ok().map(|raw| Self(raw.get()))
    }

    pub(super) fn member(self, key: &str) -> Option<Self> {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(self.0).ok()?;
        members.get(key).map(|raw| Self(raw.get()))
    }

    pub(super) fn value(self) -> Option<Value> {
        serde_json::from_str(self.0).ok()
    }

    pub(super) fn items(self) -> Option<Vec<Item<'a>>> {
        let elements: Vec<&RawValue> = serde_json::from_str(self.0).ok()?;
        let item = |json: Self| Some(Item { json, value: json.value()? });
        elements.into_iter().map(|raw| item(Self(raw.get()))).collect()
    }

    /// The line to quote: that of the value under the keys in `path`, or else the first.
    pub(super) fn line_of(self, path: &[&str]) -> &'a str {
        let inner = path.iter().try_fold(self, |json, key| json.member(key)).unwrap_or(self);
        inner.0.lines().next().unwrap_or(inner.0)
    }
}

impl Item<'_> {
    /// The string under `key`, or nothing.
    pub(super) fn text(&self, key: &str) -> &str {
        self.value[key].as_str().unwrap_or_default()
    }
}
