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

/// A quick look, which passes few lines that are no explicit error and nearly all that are.
pub(crate) fn may_be_error(line: &[u8]) -> bool {
    let prefix_end = memchr::memchr(b']', &line[..line.len().min(LONGEST_PREFIX)]).unwrap_or(0);
    // Most lines are the kubelet's or the runtime's, whose level stands right after the prefix and settles it.
    match (line, &line[prefix_end..]) {
        ([b'E' | b'F', b':' | b'0' | b'1', ..], _) => true,
        (_, [b']', b':', b' ', level @ (b'I' | b'W' | b'E' | b'F'), b'0' | b'1', b'0'..=b'9', ..]) => {
            matches!(level, b'E' | b'F')
        }
        (_, [b']', b':', b' ', b't', b'i', b'm', b'e', b'=', b'"', rest @ ..])
            if let Some(level) = level_after_time(rest) =>
        {
            !matches!(level, b'i' | b'w' | b'd')
        }
        (_, message @ [b']', b':', b' ', ..]) if starts_with_time(line) => has_mark(message),
        _ => has_mark(line),
    }
}

/// The first letter of the level in logfmt's `TIME" level=info`.
fn level_after_time(text: &[u8]) -> Option<u8> {
    text[memchr::memchr(b'"', text)?..].strip_prefix(b"\" level=")?.first().copied()
}

/// As syslog or RFC 3339 write it, going by where its colons stand.
fn starts_with_time(line: &[u8]) -> bool {
    [9, 13].into_iter().any(|at| matches!(line.get(at..), Some([b':', _, _, b':', ..])))
}

fn has_mark(line: &[u8]) -> bool {
    match &*VECTOR {
        Some(searcher) => searcher.find(line).is_some(),
        None => PLAIN.as_ref().is_some_and(|searcher| searcher.is_match(line)),
    }
}
