//! Searches for the literals that are too short for the prefilter.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::schema::{Candidate, Literal};

/// A paste is over before an automaton would be built.
const WORTH_AN_AUTOMATON: usize = 16 << 10;

pub(super) struct ShortLiterals {
    literals: Vec<Literal>,
    bytes_searched: AtomicUsize,
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl ShortLiterals {
    pub(super) fn new<'a>(literals: impl Iterator<Item = &'a Literal>) -> Self {
        Self {
            literals: literals.cloned().collect(),
            bytes_searched: AtomicUsize::new(0),
            automaton: OnceLock::new(),
        }
    }

    pub(super) fn find(&self, text: &[u8], found: &mut Vec<Candidate>) {
        if self.literals.is_empty() {
            return;
        }
        if self.automaton.get().is_none()
            && self.bytes_searched.fetch_add(text.len(), Relaxed) + text.len() < WORTH_AN_AUTOMATON
        {
            let text = text.to_ascii_lowercase();
            for (literal, pattern) in &self.literals {
                let offsets = memchr::memmem::find_iter(&text, literal);
                found.extend(offsets.map(|offset| Candidate { offset, pattern: *pattern }));
            }
            return;
        }
        let build = || {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::DFA)).prefilter(false).ascii_case_insensitive(true);
            builder.build(self.literals.iter().map(|(literal, _)| literal)).ok()
        };
        for hit in self.automaton.get_or_init(build).iter().flat_map(|it| it.find_overlapping_iter(text)) {
            found.push(Candidate { offset: hit.start(), pattern: self.literals[hit.pattern()].1 });
        }
    }
}
