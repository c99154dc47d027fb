//! A rule's regex, which ignores case and is compiled on first use.
//!
//! Compiling is most of a short run. A pattern compiles several times faster in lower case than with case
//! ignored, so it is matched that way, against the line in lower case, wherever that means the same.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// A line in both forms. Offsets are the same in each.
pub(super) struct Haystack<'a> {
    original: &'a [u8],
    pub lower_case: Vec<u8>,
}

impl<'a> Haystack<'a> {
    pub(super) fn new(original: &'a [u8]) -> Self {
        Self { original, lower_case: original.to_ascii_lowercase() }
    }
}

pub(super) struct LazyRegex {
    source: String,
    /// With whether it is in lower case.
    compiled: OnceLock<Result<(Regex, bool), regex::Error>>,
}

impl LazyRegex {
    pub(super) fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    pub(super) fn compile(&self) -> &Result<(Regex, bool), regex::Error> {
        self.compiled.get_or_init(|| {
            let lowered = in_lower_case(&self.source);
            let mut builder = RegexBuilder::new(lowered.as_ref().unwrap_or(&self.source));
            Ok((builder.unicode(false).case_insensitive(lowered.is_none()).build()?, lowered.is_some()))
        })
    }

    /// The regex, and the form of `text` to run it on.
    pub(super) fn with<'a>(&self, text: &'a Haystack<'_>) -> Option<(&Regex, &'a [u8])> {
        let (regex, is_lowered) = self.compile().as_ref().ok()?;
        Some((regex, if *is_lowered { &text.lower_case } else { text.original }))
    }

    pub(super) fn is_match(&self, text: &Haystack<'_>) -> bool {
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
