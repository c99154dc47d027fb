//! Finds the few lines of a large log that are worth a closer look.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind, packed};

const LONGEST_PREFIX: usize = 128;

/// At least four bytes long, for a vector search. From 33 to 64 marks get its wider form, which has fewer
/// false hits.
const MARKS: [&str; 44] = [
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
    "o such ",
    "enied",
    "efused",
    "ot found",
    "url: (",
    "nvalid",
    "o space",
    "imeout",
    "nsupported",
    "ismatch",
];

static VECTOR: LazyLock<Option<packed::Searcher>> = LazyLock::new(|| packed::Searcher::new(MARKS));
/// For processors without the vector search.
static PLAIN: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(MARKS).ok());

/// The start of each line of the syslog `text` that may be an explicit error, ascending.
pub(crate) fn candidates(text: &[u8]) -> Vec<usize> {
    let (mut starts, mut start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        let line = &text[start..end];
        if may_be_error(line) {
            starts.push(start);
        }
        start = end + 1;
    }
    starts
}

/// A quick look, which passes few lines that are no explicit error and nearly all that are.
pub(crate) fn may_be_error(line: &[u8]) -> bool {
    let starts_with_level = matches!(line, [b'E' | b'F', b':' | b'0' | b'1', ..]);
    starts_with_level || states_an_error(line).unwrap_or_else(|| has_mark(line))
}

/// Most lines are the kubelet's or the runtime's, whose level stands right after the prefix and settles it.
fn states_an_error(line: &[u8]) -> Option<bool> {
    let prefix_end = memchr::memchr(b']', &line[..line.len().min(LONGEST_PREFIX)])?;
    match &line[prefix_end..] {
        [b']', b':', b' ', level @ (b'I' | b'W' | b'E' | b'F'), b'0' | b'1', b'0'..=b'9', ..] => {
            Some(matches!(level, b'E' | b'F'))
        }
        [b']', b':', b' ', b't', b'i', b'm', b'e', b'=', b'"', rest @ ..] => {
            let level = rest[memchr::memchr(b'"', rest)?..].strip_prefix(b"\" level=")?;
            Some(!matches!(level.first(), Some(b'i' | b'w' | b'd')))
        }
        _ => None,
    }
}

fn has_mark(line: &[u8]) -> bool {
    match &*VECTOR {
        Some(searcher) => searcher.find(line).is_some(),
        None => PLAIN.as_ref().is_some_and(|searcher| searcher.is_match(line)),
    }
}
