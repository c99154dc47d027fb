//! Finds the few lines of a large log that are worth a closer look.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind, Span, packed};

/// At least four bytes long, for a vector search. From 33 to 64 marks get its wider form, which has fewer
/// false hits.
const MARKS: [&str; 34] = [
    ": E0",
    ": E1",
    ": F0",
    ": F1",
    "rror",
    "RROR",
    "ailed",
    "atal",
    "ATAL",
    "CRIT",
    "anic",
    "BUG:",
    "WARNING:",
    "Warning ",
    ": E: ",
    "xception",
    "Unable to",
    "unable to",
    "annot ",
    "ould not",
    "code=",
    "NVRM",
    "Oops",
    "blocked for",
    "of memory",
    "segfault",
    "full, dropping",
    "overflow",
    "timed out",
    "not respond",
    "DENIED",
    "FAILED",
    "netdevice",
    "ailure",
];

static VECTOR: LazyLock<Option<packed::Searcher>> = LazyLock::new(|| packed::Searcher::new(MARKS));
/// For processors without the vector search.
static PLAIN: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(MARKS).ok());

/// The start of each line of the syslog `text` that may be an explicit error, ascending.
pub(crate) fn candidates(text: &[u8]) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut from = 0;
    while let Some(mark) = next_mark(text, from) {
        starts.push(memchr::memrchr(b'\n', &text[..mark]).map_or(0, |end| end + 1));
        from = memchr::memchr(b'\n', &text[mark..]).map_or(text.len(), |end| mark + end + 1);
    }
    starts
}

fn next_mark(text: &[u8], start: usize) -> Option<usize> {
    match &*VECTOR {
        Some(searcher) => Some(searcher.find_in(text, Span { start, end: text.len() })?.start()),
        None => Some(start + PLAIN.as_ref()?.find(&text[start..])?.start()),
    }
}
