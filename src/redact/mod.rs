//! The only way that log text enters a report or a `tracing` line.
//!
//! Text is stripped of `controls`, then searched as written and in each of its `views`: by `shapes` and
//! `byte_lists` for secrets that can be told by their looks, by `keys`, `pairs`, `commands`, `traces` and `urls` for those that
//! only their place gives away, and by `repeats` for wherever else these stand. The scanners are written by hand,
//! as compiling regexes would outlast a whole diagnosis.

mod byte_lists;
mod commands;
mod controls;
mod headers;
mod keys;
mod labels;
mod names;
mod pairs;
mod passage;
mod repeats;
mod shapes;
mod syntax;
#[cfg(test)]
mod tests;
mod traces;
mod urls;
mod values;
mod views;

use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) use passage::Passage;
pub(crate) use syntax::alphanumerics_and;
pub(crate) use views::MAIL_WIDTHS;

/// The longest quote, in characters.
const EXCERPT_CHARS: usize = 400;

/// What stands in for a secret.
const MASK: &str = "[redacted]";

/// A mask can change how its neighbours read. Real text settles in two passes; the cap keeps time linear.
const MAX_PASSES: usize = 6;

/// A range of bytes.
type Span = Range<usize>;

/// One line of text with no secret, terminal escape or bidirectional control in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    /// A whole text that has no neighbouring lines: a file name, a filled-in title, an error.
    pub(crate) fn new(text: &str) -> Self {
        let mut text = controls::strip(text).into_owned();
        for _ in 0..MAX_PASSES {
            let secrets = find_secrets(&text);
            if secrets.is_empty() && !text.contains('\n') {
                break;
            }
            text = mask(&text, 0..text.len(), &secrets);
        }
        Self(text)
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Where the secrets are: in order, apart from each other, and on character boundaries.
fn find_secrets(text: &str) -> Vec<Span> {
    let mut found = views::search(text.as_bytes(), |view, lines, found| {
        shapes::find(view, found);
        byte_lists::find(view, found);
        urls::find(view, found);
        for word in syntax::runs(view, syntax::is_name) {
            // Skipping the words inside a secret keeps time linear. Its last may be the label of another.
            if found.last().is_none_or(|secret| word.start < secret.start || word.end >= secret.end) {
                let scanners = [keys::secret_after, pairs::secret_after, commands::secret_after];
                found.extend(scanners.iter().find_map(|secret_after| secret_after(view, &word)));
            }
        }
        if lines == views::Lines::Apart {
            traces::find(view, found);
        }
        repeats::find(view, found);
    });
    found.sort_unstable_by_key(|span| span.start);
    let mut secrets: Vec<Span> = Vec::new();
    for span in found {
        let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        match secrets.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => secrets.push(span),
        }
    }
    secrets.retain(|span| {
        text.get(span.clone()).is_some_and(|secret| !MASK.contains(secret) || is_bare(text, span))
    });
    secrets
}

/// Whether `span` lies outside any mask that `text` already holds.
fn is_bare(text: &str, span: &Span) -> bool {
    let around = span.end.saturating_sub(MASK.len())..span.start + MASK.len();
    !syntax::contains(syntax::slice(text.as_bytes(), around), MASK)
}

/// The bytes `range` of `text` as one line, with a mask for each secret that reaches into them.
fn mask(text: &str, range: Span, secrets: &[Span]) -> String {
    let mut masked = String::with_capacity(range.len());
    let mut at = range.start;
    for secret in secrets.iter().filter(|secret| secret.start.max(range.start) < secret.end.min(range.end)) {
        masked.push_str(text.get(at..secret.start).unwrap_or_default());
        masked.push_str(MASK);
        at = secret.end;
    }
    masked.push_str(text.get(at..range.end).unwrap_or_default());
    if masked.contains('\n') { masked.replace('\n', " ") } else { masked }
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
