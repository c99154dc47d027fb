//! Finds the few places in a block of text where a pattern could match.
//!
//! Any literal of eleven bytes covers an eight-byte word at some offset divisible by four. So the text is
//! sampled every four bytes against a table of four fragments per literal, at a cost that does not grow with
//! the number of literals. Shorter literals go through Aho-Corasick.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

const WORD: usize = 8;
const STRIDE: usize = 4;
/// The shortest literal that sampling cannot miss.
pub(super) const LONG: usize = WORD + STRIDE - 1;
const TABLE_BITS: u32 = 16;
/// Samples looked up together, without a branch.
const BATCH: usize = 1024;

/// A place where the text holds a pattern's literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Candidate {
    pub offset: usize,
    pub pattern: usize,
}

/// A lower-case literal and the pattern that requires it.
pub(super) type Literal = (String, usize);

struct Fragment {
    word: u64,
    literal: usize,
    offset_in_literal: usize,
}

/// Searches for literals of at least `LONG` bytes.
pub(super) struct LongLiterals {
    literals: Vec<Literal>,
    /// 1 in the slot of each fragment.
    table: Box<[u8; 1 << TABLE_BITS]>,
    /// Sorted by word.
    fragments: Vec<Fragment>,
}

impl LongLiterals {
    pub(super) fn new(literals: Vec<Literal>) -> Self {
        let mut table = Box::new([0; 1 << TABLE_BITS]);
        let mut fragments = Vec::with_capacity(literals.len() * STRIDE);
        for (literal, (text, _)) in literals.iter().enumerate() {
            for phase in 0..STRIDE {
                let words = text.as_bytes().array_windows::<WORD>().enumerate().skip(phase).step_by(STRIDE);
                if let Some((offset_in_literal, word)) = words.max_by_key(|(_, word)| rarity(word)) {
                    table[slot(fold(word))] = 1;
                    fragments.push(Fragment { word: fold(word), literal, offset_in_literal });
                }
            }
        }
        fragments.sort_unstable_by_key(|fragment| fragment.word);
        Self { literals, table, fragments }
    }

    pub(super) fn find(&self, text: &[u8], found: &mut Vec<Candidate>) {
        let mut suspects = [0_u16; BATCH];
        for base in (0..text.len()).step_by(BATCH * STRIDE) {
            let batch = &text[base..text.len().min(base + BATCH * STRIDE + WORD - STRIDE)];
            let mut count = 0;
            for (sample, word) in batch.array_windows::<WORD>().step_by(STRIDE).enumerate() {
                suspects[count % BATCH] = sample as u16;
                count += usize::from(self.table[slot(fold(word))]);
            }
            for &sample in &suspects[..count] {
                self.verify(text, base + usize::from(sample) * STRIDE, found);
            }
        }
    }

    fn verify(&self, text: &[u8], at: usize, found: &mut Vec<Candidate>) {
        let Some(word) = text[at..].first_chunk().map(fold) else { return };
        let first = self.fragments.partition_point(|fragment| fragment.word < word);
        for fragment in self.fragments[first..].iter().take_while(|fragment| fragment.word == word) {
            let (literal, pattern) = &self.literals[fragment.literal];
            if let Some(offset) = at.checked_sub(fragment.offset_in_literal)
                && text
                    .get(offset..offset + literal.len())
                    .is_some_and(|it| it.eq_ignore_ascii_case(literal.as_bytes()))
            {
                found.push(Candidate { offset, pattern: *pattern });
            }
        }
    }
}

/// Setting one bit lower-cases a letter. It also confuses some punctuation, which `verify` sorts out.
fn fold(word: &[u8; WORD]) -> u64 {
    u64::from_le_bytes(*word) | 0x2020_2020_2020_2020
}

fn slot(word: u64) -> usize {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - TABLE_BITS)) as usize
}

/// A guess at how seldom logs hold `word`: rare letters and the gaps between words both help.
fn rarity(word: &[u8; WORD]) -> u32 {
    let weight = |byte: &u8| match byte {
        b'e' | b't' | b'n' | b'o' | b'a' | b'i' | b'r' | b's' => 0,
        b'c' | b'd' | b'l' | b'u' | b'm' => 1,
        b' ' => 3,
        _ => 2,
    };
    word.iter().map(weight).sum()
}

/// Searches for literals of any length. Built on first use, since most inputs hold few kinds of log.
pub(super) struct ShortLiterals {
    literals: Vec<Literal>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl ShortLiterals {
    pub(super) fn new(literals: Vec<Literal>) -> Self {
        Self { literals, automaton: OnceLock::new() }
    }

    pub(super) fn find(&self, text: &[u8], found: &mut Vec<Candidate>) {
        if self.literals.is_empty() {
            return;
        }
        let build = || {
            let literals = self.literals.iter().map(|(literal, _)| literal);
            AhoCorasick::builder().ascii_case_insensitive(true).build(literals).ok()
        };
        for hit in self.automaton.get_or_init(build).iter().flat_map(|it| it.find_overlapping_iter(text)) {
            found.push(Candidate { offset: hit.start(), pattern: self.literals[hit.pattern()].1 });
        }
    }
}
