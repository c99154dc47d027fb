//! Finds values by a pattern, and swaps those that their surroundings confirm.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// An ASCII pattern that ignores case, compiled on first use.
pub(super) type Pattern = LazyLock<Regex>;

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests compile each one")]
pub(super) fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build().expect("a valid pattern")
}

/// A match, with the text on either side.
pub(super) struct Found<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    captures: Captures<'a>,
}

impl Found<'_> {
    /// The group `index`, or nothing.
    pub fn group(&self, index: usize) -> &str {
        self.captures.get(index).and_then(|group| str::from_utf8(group.as_bytes()).ok()).unwrap_or_default()
    }
}

pub(super) fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let start = text.len().checked_sub(ending.len());
        start.and_then(|start| text.get(start..)).is_some_and(|end| end.eq_ignore_ascii_case(ending))
    })
}

/// `text` with each match of `pattern` replaced by what `swap` gives for it, if anything.
pub(super) fn replace(text: &str, pattern: &Regex, swap: impl Fn(&Found) -> Option<String>) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for captures in pattern.captures_iter(text.as_bytes()) {
        let range = captures.get_match().range();
        if let (Some(before), Some(matched), Some(after)) =
            (text.get(..range.start), text.get(range.clone()), text.get(range.end..))
            && let Some(new) = swap(&Found { before, text: matched, after, captures })
        {
            replaced.push_str(before.get(copied..).unwrap_or_default());
            replaced.push_str(&new);
            copied = range.end;
        }
    }
    replaced + text.get(copied..).unwrap_or_default()
}
