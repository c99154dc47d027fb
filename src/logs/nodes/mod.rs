//! Splits a document about several nodes into the parts that are about each.
//!
//! It goes by the document's outline and a few keys, with no parser, because pasted documents are seldom whole.
//! Each part is then read like any other paste.

mod instances;
mod objects;
mod tables;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::Stamp;

/// A part of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub range: Range<usize>,
    /// The node that it is about, if it names one.
    pub node: Option<String>,
    /// When all of it happened, if it is one event.
    pub stamp: Option<Stamp>,
}

impl Section {
    fn about(node: Option<&str>, range: Range<usize>) -> Self {
        Self { range, node: node.map(str::to_lowercase), stamp: None }
    }
}

/// Whether a text that starts with `head` may be a document that `sections` splits, and so is read whole.
pub(crate) fn may_be_document(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has = |word: &str| memchr::memmem::find(head, word.as_bytes()).is_some();
    let is_json = matches!(first_line.trim_ascii_end(), b"[" | b"{") || first_line.len() == head.len();
    (is_json && (has("\"kind\"") || has("Microsoft.Compute") || has("\"computerName\"")))
        || ["apiVersion:", "Name: ", "NAME ", "NAMESPACE ", "LAST SEEN "]
            .iter()
            .any(|it| head.starts_with(it.as_bytes()))
}

/// The sections of `text`, in order and covering all of it; none if it says nothing of which node is which.
pub(crate) fn sections(text: &str) -> Vec<Section> {
    let mut found = objects::sections(text);
    if found.is_empty() {
        found = instances::sections(text, 0..text.len());
    }
    if found.is_empty() {
        found = tables::sections(text);
    }
    let (mut all, mut done) = (Vec::new(), 0);
    for section in found {
        all.extend((done < section.range.start).then(|| Section::about(None, done..section.range.start)));
        done = section.range.end;
        all.push(section);
    }
    all.extend((0 < done && done < text.len()).then(|| Section::about(None, done..text.len())));
    all
}

/// Each place where `key` is a key of JSON, escaped or not, or of YAML, with the text after its colon.
fn keys<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    text.match_indices(key).filter_map(move |(at, _)| {
        let starts_a_word =
            text[..at].chars().next_back().is_none_or(|it| it.is_whitespace() || "\"'{".contains(it));
        let rest = text[at + key.len()..].trim_start_matches(['\\', '"', '\'']).strip_prefix([':', '='])?;
        starts_a_word.then_some((at, rest))
    })
}

/// The plain word that follows the last key of `path`, each key being looked for after the one before.
fn value<'a>(text: &'a str, path: &[&'a str]) -> Option<&'a str> {
    let rest = path.iter().try_fold(text, |text, key| Some(keys(text, key).next()?.1))?;
    let rest = rest.trim_start_matches([' ', '\\', '"', '\'']);
    let word = rest.split(|it: char| it.is_whitespace() || "\\\"',}".contains(it)).next()?;
    Some(word).filter(|word| !word.is_empty() && *word != "null")
}
