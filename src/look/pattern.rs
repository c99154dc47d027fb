//! A pattern that matches redacted text, and a quick way to the raw lines that could match once redacted.
//!
//! The quick way must miss no such line. If it did, whether a line shows would depend on the secret in it.

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind};

use crate::redact::Redacted;

pub(crate) struct Pattern {
    regex: Regex,
    /// Every line that matches holds one of these in its raw form, unless it has unusual bytes.
    words: Option<AhoCorasick>,
    ignores_case: bool,
}

impl Pattern {
    /// The error says what is wrong with `text`.
    pub(crate) fn new(text: &str, is_fixed: bool, ignores_case: bool) -> Result<Self, String> {
        let source = if is_fixed { regex::escape(text) } else { text.into() };
        let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(&source);
        let built = RegexBuilder::new(&source).unicode(false).case_insensitive(ignores_case).build();
        let regex = built
            .map_err(|error| error.to_string().lines().last().unwrap_or_default().replace("error: ", ""))?;
        let mut words = parsed.ok().and_then(|hir| required_words(&hir));
        if ignores_case {
            words.iter_mut().flatten().for_each(|word| word.make_ascii_lowercase());
        }
        Ok(Self { regex, words: words.and_then(|words| AhoCorasick::new(words).ok()), ignores_case })
    }

    pub(super) fn is_match(&self, line: &Redacted) -> bool {
        self.regex.is_match(line.as_bytes())
    }

    /// An offset in each line of `text` that could match, in order. `None` if any line could.
    pub(super) fn candidates(&self, text: &[u8], scratch: &mut Vec<u8>) -> Option<Vec<usize>> {
        const STRIDE: usize = 1024;
        let words = self.words.as_ref()?;
        let haystack = if self.ignores_case {
            scratch.clear();
            scratch.extend(text.iter().map(u8::to_ascii_lowercase));
            scratch
        } else {
            text
        };
        let mut found: Vec<usize> = words.find_iter(haystack).map(|it| it.start()).collect();
        // Redaction takes out escapes and invisible characters, which can join a word.
        let is_unusual = |byte: u8| !matches!(byte, b' '..=b'~' | b'\n' | b'\t' | b'\r');
        for (index, stride) in text.chunks(STRIDE).enumerate() {
            // No early exit, so that the compiler checks many bytes at once.
            if stride.iter().fold(false, |any, byte| any | is_unusual(*byte)) {
                found.extend(
                    (0..stride.len()).filter(|at| is_unusual(stride[*at])).map(|at| index * STRIDE + at),
                );
            }
        }
        found.sort_unstable();
        Some(found)
    }
}

/// Words of which every match holds one. None of them can come from redaction, which writes a mask in
/// brackets, and a space for a tab.
fn required_words(hir: &Hir) -> Option<Vec<Vec<u8>>> {
    match hir.kind() {
        HirKind::Literal(literal) => {
            let is_in_mask =
                |word: &[u8]| b"redacted".windows(word.len()).any(|it| it.eq_ignore_ascii_case(word));
            let words = literal.0.split(|byte| b" []".contains(byte) || !byte.is_ascii_graphic());
            let usable = words.filter(|word| !word.is_empty() && !is_in_mask(word));
            usable.max_by_key(|word| word.len()).map(|word| vec![word.to_vec()])
        }
        HirKind::Capture(capture) => required_words(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required_words(&repetition.sub),
        HirKind::Concat(parts) => {
            parts.iter().filter_map(required_words).max_by_key(|words| words.iter().map(Vec::len).min())
        }
        HirKind::Alternation(branches) => {
            branches.iter().map(required_words).collect::<Option<Vec<_>>>().map(|all| all.concat())
        }
        _ => None,
    }
}
