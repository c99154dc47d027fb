//! Finds the few places in a block of text where a pattern could match.
//!
//! Any literal of eleven bytes covers an eight-byte word at some offset divisible by four. So the text is
//! sampled every four bytes against a table of four fragments per literal, at a cost that does not grow with
//! the number of literals. Text and literals are compared by their shapes, so lines of one shape get one answer.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::packed::Table;
use super::{LONG, ROUTINE_TEXT};

const WORD: usize = 8;
/// The longest step at which sampling cannot miss a long literal.
const STRIDE: usize = LONG + 1 - WORD;
const SIEVE_WORDS: usize = 1 << 14;
const BUCKETS: usize = 1 << 14;
/// Samples looked up together: a bit each in one word.
const BATCH: usize = 16;

/// A place where the text holds a pattern's literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Candidate {
    pub offset: usize,
    pub pattern: usize,
}

/// `text` with every digit made a zero.
pub(crate) fn shape_of(text: &[u8]) -> Vec<u8> {
    // Moved to the top of the range, digits are all that a minimum changes: three vector instructions.
    const SHIFT: u8 = u8::MAX - b'9';
    text.iter().map(|byte| byte.wrapping_add(SHIFT).min(b'0' + SHIFT).wrapping_sub(SHIFT)).collect()
}

/// The shape of a lower-case literal, and the pattern that requires it.
pub(crate) type Literal = (Vec<u8>, usize);

type Sieve = [[u8; 8]; SIEVE_WORDS];

struct Fragment {
    word: u64,
    offset_in_literal: u32,
    /// Where its literal is in `LongLiterals::texts`.
    start: u32,
    end: u32,
    pattern: u32,
    /// The next fragment in the same bucket.
    next: u32,
}

impl Fragment {
    const SIZE: usize = WORD + 5 * 4;

    fn write(&self, table: &mut Vec<u8>) {
        table.extend(self.word.to_le_bytes());
        let numbers = [self.offset_in_literal, self.start, self.end, self.pattern, self.next];
        table.extend(numbers.map(u32::to_le_bytes).as_flattened());
    }

    fn read(table: &[u8], index: u32) -> Option<Self> {
        let (word, numbers) =
            table.as_chunks::<{ Self::SIZE }>().0.get(index as usize)?.split_first_chunk()?;
        let [offset_in_literal, start, end, pattern, next] =
            numbers.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
        Some(Self { word: u64::from_le_bytes(*word), offset_in_literal, start, end, pattern, next })
    }
}

/// Ends a bucket's list, as an index that no fragment has.
const NO_FRAGMENT: u32 = u32::MAX;

/// Searches for literals of at least `LONG` bytes.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct LongLiterals {
    texts: Table,
    /// A bit for each fragment's hash. It is sparse enough to pass under one sample in a hundred by chance.
    sieve: Table,
    /// The same for only the patterns that apply to the system log, which holds most of the bytes.
    system_sieve: Table,
    /// The first fragment with each hash.
    buckets: Table,
    fragments: Table,
}

impl LongLiterals {
    pub(super) fn new(literals: &[Literal], applies_to_system_log: impl Fn(usize) -> bool) -> Self {
        let (mut sieve, mut system_sieve) = (vec![0_u64; SIEVE_WORDS], vec![0_u64; SIEVE_WORDS]);
        let (mut buckets, mut texts, mut fragments) = (vec![NO_FRAGMENT; BUCKETS], Vec::new(), Vec::new());
        let routine = routine_words();
        for &(ref text, pattern) in literals {
            let in_system_log = applies_to_system_log(pattern);
            let (start, end, pattern) =
                (texts.len() as u32, (texts.len() + text.len()) as u32, pattern as u32);
            texts.extend_from_slice(text);
            for (offset_in_literal, word) in rarest_words(text, &routine) {
                let (index, bits) = sieve_slot(word);
                sieve[index] |= bits;
                system_sieve[index] |= if in_system_log { bits } else { 0 };
                let next =
                    std::mem::replace(&mut buckets[bucket(word)], (fragments.len() / Fragment::SIZE) as u32);
                Fragment { word, offset_in_literal, start, end, pattern, next }.write(&mut fragments);
            }
        }
        let table = |words: Vec<u64>| Table(words.into_iter().flat_map(u64::to_le_bytes).collect());
        Self {
            texts: Table(texts.into()),
            sieve: table(sieve),
            system_sieve: table(system_sieve),
            buckets: Table(buckets.into_iter().flat_map(u32::to_le_bytes).collect()),
            fragments: Table(fragments.into()),
        }
    }

    pub(crate) fn find(&self, text: &[u8], is_system_log: bool, found: &mut Vec<Candidate>) {
        let (sieve, mut base) = (if is_system_log { &self.system_sieve } else { &self.sieve }, 0);
        let Some(sieve) = sieve.0.as_chunks().0.first_chunk() else { return };
        while let Some(batch) = text[base..].first_chunk() {
            let mut suspects = sift(sieve, batch);
            while suspects != 0 {
                self.verify(text, base + (BATCH - 1 - suspects.trailing_zeros() as usize) * STRIDE, found);
                suspects &= suspects - 1;
            }
            base += BATCH * STRIDE;
        }
        for at in (base..text.len()).step_by(STRIDE) {
            if text[at..].first_chunk().is_some_and(|word| passes(sieve, word)) {
                self.verify(text, at, found);
            }
        }
    }

    fn verify(&self, text: &[u8], at: usize, found: &mut Vec<Candidate>) {
        let Some(word) = text[at..].first_chunk().map(fold) else { return };
        let mut next = u32::from_le_bytes(self.buckets.0.as_chunks().0[bucket(word)]);
        while let Some(fragment) = Fragment::read(&self.fragments.0, next) {
            if fragment.word == word
                && let Some(offset) = at.checked_sub(fragment.offset_in_literal as usize)
                && let literal = &self.texts.0[fragment.start as usize..fragment.end as usize]
                && text[offset..].first_chunk().map(fold) == literal.first_chunk().map(fold)
                && text.get(offset..offset + literal.len()).is_some_and(|it| it.eq_ignore_ascii_case(literal))
            {
                found.push(Candidate { offset, pattern: fragment.pattern as usize });
            }
            next = fragment.next;
        }
    }
}

/// A bit for each sample that may be a fragment, the first highest. The fixed length lets the loop unroll with no
/// branch or bounds check.
fn sift(sieve: &Sieve, batch: &[u8; BATCH * STRIDE + WORD]) -> u64 {
    let mut suspects = 0;
    for sample in 0..BATCH {
        let word = batch[sample * STRIDE..].first_chunk();
        suspects = suspects << 1 | u64::from(word.is_some_and(|word| passes(sieve, word)));
    }
    suspects
}

fn passes(sieve: &Sieve, word: &[u8; WORD]) -> bool {
    let (index, bits) = sieve_slot(fold(word));
    u64::from_le_bytes(sieve[index]) & bits != 0
}

/// Setting one bit lower-cases a letter. It also confuses some punctuation, which `verify` sorts out.
fn fold(word: &[u8; WORD]) -> u64 {
    u64::from_le_bytes(*word) | 0x2020_2020_2020_2020
}

fn hash(word: u64) -> u64 {
    word.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn sieve_slot(word: u64) -> (usize, u64) {
    let slot = hash(word) >> (u64::BITS - SIEVE_WORDS.ilog2() - 6);
    ((slot >> 6) as usize, 1 << (slot & 63))
}

fn bucket(word: u64) -> usize {
    (hash(word) >> (u64::BITS - BUCKETS.ilog2())) as usize
}

/// By bucket, how often the text of healthy logs holds a word.
fn routine_words() -> Vec<u8> {
    let mut routine = vec![0_u8; BUCKETS];
    let lines = ROUTINE_TEXT.lines().filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(|line| line.as_bytes().array_windows()) {
        let count = &mut routine[bucket(fold(word))];
        *count = count.saturating_add(1);
    }
    routine
}

/// For each offset modulo `STRIDE`, the word of `literal` that logs are least likely to hold. Rare letters
/// and the gaps between words both help.
fn rarest_words(literal: &[u8], routine: &[u8]) -> [(u32, u64); STRIDE] {
    const RARITY: [u8; 26] = *b"02110222022210023000123223";
    let weight = |byte: u8| {
        RARITY.get(usize::from(byte.wrapping_sub(b'a'))).map_or(3, |digit| u32::from(digit - b'0'))
    };
    let mut best = [None; STRIDE];
    let mut rarity: u32 = literal.iter().take(WORD - 1).map(|&byte| weight(byte)).sum();
    for (offset, word) in literal.array_windows::<WORD>().enumerate() {
        rarity += weight(word[WORD - 1]);
        let score = (Reverse(routine[bucket(fold(word))]), rarity);
        best[offset % STRIDE] = best[offset % STRIDE].max(Some((score, offset as u32, fold(word))));
        rarity -= weight(word[0]);
    }
    best.map(|it| it.map(|(_, offset, word)| (offset, word)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shape_changes_digits_and_nothing_else() {
        for byte in 0..=u8::MAX {
            assert_eq!(super::shape_of(&[byte]), [if byte.is_ascii_digit() { b'0' } else { byte }]);
        }
    }
}
