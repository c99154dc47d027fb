//! The only way that log text enters a report or a `tracing` line.

use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// The longest quote, in characters.
const EXCERPT_CHARS: usize = 400;

/// One line of text with no secret, terminal escape or bidirectional control in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    /// A whole text that has no neighbouring lines: a file name, a filled-in title, an error.
    pub(crate) fn new(text: &str) -> Self {
        Self(text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Consecutive log lines, searched for secrets as a whole before any part of them is cut out.
pub(crate) struct Passage<'a> {
    lines: &'a [String],
}

impl<'a> Passage<'a> {
    pub(crate) fn new(lines: &'a [String]) -> Self {
        Self { lines }
    }

    /// At most 400 characters of line `index`, centred on the bytes `focus`.
    pub(crate) fn excerpt(&self, index: usize, focus: Range<usize>) -> Redacted {
        let line = self.lines.get(index).map_or("", String::as_str);
        let start = line.floor_char_boundary(focus.start.saturating_sub(EXCERPT_CHARS / 2));
        Redacted::new(&line[start..].chars().take(EXCERPT_CHARS).collect::<String>())
    }

    /// Just the bytes `range` of line `index`, such as a captured host name; at most 400 characters.
    pub(crate) fn part(&self, index: usize, range: Range<usize>) -> Redacted {
        Redacted::new(self.lines.get(index).and_then(|line| line.get(range)).unwrap_or_default())
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A stored report is untrusted input too.
impl<'de> Deserialize<'de> for Redacted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}
