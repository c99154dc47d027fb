//! A rule's regex, which ignores case and is compiled on first use.
//!
//! Compiling is most of a short run, so two things make it quick. A pattern is matched in lower case, against
//! the line in lower case, wherever that means the same as ignoring case. And it gets a DFA only once it has
//! searched enough text to pay for one.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

/// Backtracking through this many bytes takes about as long as building a DFA.
const WORTH_A_DFA: usize = 16 << 10;

/// A line in both forms. Offsets are the same in each.
pub(crate) struct Haystack<'a> {
    original: &'a [u8],
    pub lower_case: Vec<u8>,
}

impl<'a> Haystack<'a> {
    pub(crate) fn new(original: &'a [u8]) -> Self {
        Self { original, lower_case: original.to_ascii_lowercase() }
    }
}

pub(crate) struct LazyRegex {
    source: String,
    bytes_searched: AtomicUsize,
    without_dfa: OnceLock<Option<Compiled>>,
    with_dfa: OnceLock<Option<Compiled>>,
}

struct Compiled {
    regex: Regex,
    is_lowered: bool,
}

impl LazyRegex {
    pub(crate) fn new(source: &str) -> Self {
        let (bytes_searched, without_dfa, with_dfa) = Default::default();
        Self { source: source.into(), bytes_searched, without_dfa, with_dfa }
    }

    /// The regex, and the form of `text` to run it on. Validation has made sure that there is one.
    pub(crate) fn with<'a>(&self, text: &'a Haystack<'_>) -> Option<(&Regex, &'a [u8])> {
        let length = text.original.len();
        let wants_dfa = self.with_dfa.get().is_some()
            || self.bytes_searched.fetch_add(length, Relaxed) + length > WORTH_A_DFA;
        let slot = if wants_dfa { &self.with_dfa } else { &self.without_dfa };
        let Compiled { regex, is_lowered } = slot.get_or_init(|| self.compile(wants_dfa)).as_ref()?;
        Some((regex, if *is_lowered { &text.lower_case } else { text.original }))
    }

    fn compile(&self, has_dfa: bool) -> Option<Compiled> {
        let lowered = in_lower_case(&self.source);
        let regex = Regex::builder()
            .syntax(syntax::Config::new().unicode(false).utf8(false).case_insensitive(lowered.is_none()))
            // Our own prefilter has chosen the line.
            .configure(Regex::config().hybrid(has_dfa).auto_prefilter(false).utf8_empty(false))
            .build(lowered.as_ref().unwrap_or(&self.source));
        Some(Compiled { regex: regex.ok()?, is_lowered: lowered.is_some() })
    }

    pub(crate) fn is_match(&self, text: &Haystack<'_>) -> bool {
        self.with(text).is_some_and(|(regex, text)| regex.is_match(text))
    }
}

/// `None` if the pattern has flags, or names a character in a way that lower-casing would change.
fn in_lower_case(pattern: &str) -> Option<String> {
    let is_plain_group = |after: &str| match after.strip_prefix('<') {
        Some(named) => {
            named.split('>').next().is_some_and(|name| !name.contains(|c: char| c.is_ascii_uppercase()))
        }
        None => after.starts_with(':'),
    };
    let has_odd_range = pattern.as_bytes().array_windows().any(|[from, dash, to]| {
        *dash == b'-' && from.is_ascii_uppercase() != to.is_ascii_uppercase() && pattern.contains('[')
    });
    if has_odd_range
        || ["\\x", "\\u", "\\U", "[:"].iter().any(|it| pattern.contains(it))
        || !pattern.split("(?").skip(1).all(is_plain_group)
    {
        return None;
    }
    let mut is_escaped = false;
    let lower = |character: char| {
        let kept = std::mem::replace(&mut is_escaped, false);
        is_escaped = character == '\\' && !kept;
        if kept { character } else { character.to_ascii_lowercase() }
    };
    Some(pattern.chars().map(lower).collect())
}

#[cfg(test)]
mod tests {
    use super::{Haystack, LazyRegex};

    #[test]
    fn a_match_is_the_same_before_and_after_it_gets_a_dfa() {
        let (regex, text) = (LazyRegex::new(r"up (to|to no) \w+?\b"), Haystack::new(b"\xff Up to no good"));
        for _ in 0..super::WORTH_A_DFA {
            assert_eq!(regex.with(&text).and_then(|(regex, text)| regex.find(text)).unwrap().range(), 2..10);
        }
        assert!(regex.without_dfa.get().is_some() && regex.with_dfa.get().is_some());
    }

    #[test]
    fn case_is_ignored_however_the_pattern_is_written() {
        let matches =
            |pattern: &str, text: &str| LazyRegex::new(pattern).is_match(&Haystack::new(text.as_bytes()));
        for pattern in [r"Up \S+ [A-Z]", r"\x55p (?<Name>\w+) x", "up [ -Z]+ [[:upper:]]", r"Up\\?\sTo X"] {
            assert!(matches(pattern, "uP tO x"), "{pattern}");
        }
        assert!(!matches(r"up\S", "UP TO"));
        assert!(matches("(?-i:UP) to", "UP TO") && !matches("(?-i:UP) to", "up to"));
    }
}
