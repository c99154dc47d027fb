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

/// A quick look, which passes few lines that are no explicit error and nearly all that are. It works on a line's
/// shape too.
pub(crate) fn may_be_error(line: &[u8]) -> bool {
    let message = after_prefix(line);
    // Most lines are the kubelet's or the runtime's, whose level stands right after the prefix and settles it.
    match message {
        [b'E' | b'F', b'0' | b'1', b'0'..=b'9', ..] => true,
        [b'I' | b'W', b'0' | b'1', _, _, _, b' ', _, _, b':', ..] => false,
        [b'E', b':', ..] => true,
        [b't', b'i', b'm', b'e', b'=', b'"', rest @ ..] if let Some(level) = level_after_time(rest) => {
            !matches!(level, b'i' | b'w' | b'd')
        }
        _ => has_mark(message),
    }
}

/// The message of a line that opens with a time as syslog or RFC 3339 write it; or else the whole line.
fn after_prefix(line: &[u8]) -> &[u8] {
    const TIME: usize = 15;
    let is_dated = [9, 13].into_iter().any(|at| matches!(line.get(at..), Some([b':', _, _, b':', ..])));
    let prefix = line.get(TIME..line.len().min(LONGEST_PREFIX)).filter(|_| is_dated).unwrap_or_default();
    let end = memchr::memchr_iter(b':', prefix).find(|at| prefix.get(at + 1) == Some(&b' '));
    // A line with no program has a word of its message before the colon.
    let is_tag = |end: &usize| prefix[..*end].ends_with(b"]") || !has_mark(&prefix[..*end + 2]);
    end.filter(is_tag).map_or(line, |end| &line[TIME + end + 2..])
}

/// The first letter of the level in logfmt's `TIME" level=info`.
fn level_after_time(text: &[u8]) -> Option<u8> {
    text[memchr::memchr(b'"', text)?..].strip_prefix(b"\" level=")?.first().copied()
}

fn has_mark(line: &[u8]) -> bool {
    match &*VECTOR {
        Some(searcher) => searcher.find(line).is_some(),
        None => PLAIN.as_ref().is_some_and(|searcher| searcher.is_match(line)),
    }
}

#[cfg(test)]
mod tests {
    use super::may_be_error;

    #[test]
    fn only_a_whole_klog_prefix_settles_that_a_line_is_no_error() {
        assert!(!may_be_error(b"W0000 00:00:00.000000 00 a.go:0] failed to sync"));
        assert!(may_be_error(b"W00Time: failed to sync"));
    }
}
