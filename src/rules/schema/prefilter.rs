//! Finds the few places in a block of text where a pattern could match.
//!
//! Any literal of eleven bytes covers an eight-byte word at some offset divisible by four. So the text is
//! sampled every four bytes against a table of four fragments per literal, at a cost that does not grow with
//! the number of literals. Shorter literals take a second pass, which samples three bytes at every offset.
//! Text and literals are compared by their shapes, so lines of one shape get one answer.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::compiled::LogKinds;
use super::literals::SHORTEST;
use super::packed::Table;
use super::{LONG, LogKind, ROUTINE_TEXT};

/// The bytes that are sampled together, with at most a bit for each in one word.
const BATCH: usize = 64;
/// The most bytes in a sample.
const WIDEST: usize = 8;
/// The kinds of log that each sieve serves. The system log holds most of the bytes, and a paste meets every pattern.
const SIEVES: [LogKinds; 3] = {
    let (system, message) = (1 << LogKind::System as u32, 1 << LogKind::Message as u32);
    [LogKinds(system), LogKinds(message), LogKinds(!(system | message))]
};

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

/// Text that a pattern requires.
pub(super) struct Literal {
    /// Its shape, in lower case.
    pub text: Vec<u8>,
    pub pattern: usize,
    pub logs: LogKinds,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Prefilter {
    long: Sampler<WIDEST, { LONG + 1 - WIDEST }, { 1 << 14 }>,
    short: Sampler<SHORTEST, 1, { 1 << 10 }>,
}

impl Prefilter {
    pub(super) fn new(literals: Vec<Literal>) -> Self {
        let (long, short): (Vec<_>, Vec<_>) = literals.into_iter().partition(|it| it.text.len() >= LONG);
        Self { long: Sampler::new(&long), short: Sampler::new(&short) }
    }

    /// The places in the `shape` of a text that deserve a closer look, in order.
    pub(crate) fn find(&self, shape: &[u8], kind: LogKind) -> Vec<Candidate> {
        let mut found = Vec::new();
        self.long.find(shape, kind, &mut found);
        self.short.find(shape, kind, &mut found);
        found.sort_unstable();
        found
    }

    #[cfg(test)]
    pub(crate) fn has_second_pass(&self, kind: LogKind) -> bool {
        self.short.logs.has(kind)
    }
}

struct Fragment {
    word: u64,
    offset_in_literal: u32,
    /// Where its literal is in `Sampler::texts`.
    start: u32,
    end: u32,
    pattern: u32,
    logs: u32,
    /// The next fragment in the same bucket.
    next: u32,
}

impl Fragment {
    const SIZE: usize = WIDEST + 6 * 4;

    fn write(&self, table: &mut Vec<u8>) {
        table.extend(self.word.to_le_bytes());
        let numbers = [self.offset_in_literal, self.start, self.end, self.pattern, self.logs, self.next];
        table.extend(numbers.map(u32::to_le_bytes).as_flattened());
    }

    fn read(table: &[u8], index: u32) -> Option<Self> {
        let (word, numbers) =
            table.as_chunks::<{ Self::SIZE }>().0.get(index as usize)?.split_first_chunk()?;
        let [offset_in_literal, start, end, pattern, logs, next] =
            numbers.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
        Some(Self { word: u64::from_le_bytes(*word), offset_in_literal, start, end, pattern, logs, next })
    }
}

/// Ends a bucket's list, as an index that no fragment has.
const NO_FRAGMENT: u32 = u32::MAX;

/// Searches for literals by a sample of `WIDTH` bytes at every `STRIDE`th, which cannot miss one that is
/// `WIDTH + STRIDE - 1` long. It has `SIZE` buckets, and as many words in a sieve.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Sampler<const WIDTH: usize, const STRIDE: usize, const SIZE: usize> {
    /// The kinds of log that any literal applies to.
    logs: LogKinds,
    texts: Table,
    /// A bit for each fragment's hash. They are sparse enough to pass under one sample in a hundred by chance.
    sieves: [Table; SIEVES.len()],
    /// The first fragment with each hash.
    buckets: Table,
    fragments: Table,
}

impl<const WIDTH: usize, const STRIDE: usize, const SIZE: usize> Sampler<WIDTH, STRIDE, SIZE> {
    fn new(literals: &[Literal]) -> Self {
        let mut sieves = SIEVES.map(|_| vec![0_u64; SIZE]);
        let (mut buckets, mut texts, mut fragments) = (vec![NO_FRAGMENT; SIZE], Vec::new(), Vec::new());
        let routine = Self::routine_words();
        for Literal { text, pattern, logs } in literals {
            let (start, end) = (texts.len() as u32, (texts.len() + text.len()) as u32);
            texts.extend_from_slice(text);
            for (offset_in_literal, word) in Self::rarest_words(text, &routine) {
                let (bucket, bit) = Self::slot(word);
                for (sieve, kinds) in sieves.iter_mut().zip(SIEVES) {
                    sieve[bucket] |= if kinds.0 & logs.0 == 0 { 0 } else { bit };
                }
                let next = std::mem::replace(&mut buckets[bucket], (fragments.len() / Fragment::SIZE) as u32);
                let (pattern, logs) = (*pattern as u32, logs.0);
                Fragment { word, offset_in_literal, start, end, pattern, logs, next }.write(&mut fragments);
            }
        }
        Self {
            logs: LogKinds(literals.iter().fold(0, |all, it| all | it.logs.0)),
            texts: Table(texts.into()),
            sieves: sieves.map(|words| Table(words.into_iter().flat_map(u64::to_le_bytes).collect())),
            buckets: Table(buckets.into_iter().flat_map(u32::to_le_bytes).collect()),
            fragments: Table(fragments.into()),
        }
    }

    fn find(&self, text: &[u8], kind: LogKind, found: &mut Vec<Candidate>) {
        if !self.logs.has(kind) {
            return;
        }
        let sieve = self.sieves.iter().zip(SIEVES).find(|(_, kinds)| kinds.has(kind));
        let Some(sieve) = sieve.and_then(|(sieve, _)| sieve.0.as_chunks().0.first_chunk()) else { return };
        for base in (0..text.len()).step_by(BATCH) {
            let mut suspects = match text[base..].first_chunk() {
                Some(batch) => Self::sift(sieve, batch),
                None => Self::sift(sieve, &padded(&text[base..])),
            };
            while suspects != 0 {
                let at = base + BATCH - (1 + suspects.trailing_zeros() as usize) * STRIDE;
                self.verify(text, at, kind, found);
                suspects &= suspects - 1;
            }
        }
    }

    /// A bit for each sample that may be a fragment, the first highest. The fixed length lets the loop unroll with
    /// no branch or bounds check.
    fn sift(sieve: &[[u8; 8]; SIZE], batch: &[u8; BATCH + WIDEST]) -> u64 {
        let passes = |word: u64| {
            let (bucket, bit) = Self::slot(word);
            u64::from_le_bytes(sieve[bucket]) & bit != 0
        };
        let samples = (0..BATCH / STRIDE).map(|nth| Self::word(&batch[nth * STRIDE..]));
        samples.fold(0, |suspects, word| suspects << 1 | u64::from(passes(word)))
    }

    fn verify(&self, text: &[u8], at: usize, kind: LogKind, found: &mut Vec<Candidate>) {
        let word = Self::word(text.get(at..).unwrap_or_default());
        let mut next = u32::from_le_bytes(self.buckets.0.as_chunks().0[Self::slot(word).0]);
        while let Some(fragment) = Fragment::read(&self.fragments.0, next) {
            if fragment.word == word
                && LogKinds(fragment.logs).has(kind)
                && let Some(offset) = at.checked_sub(fragment.offset_in_literal as usize)
                && let literal = &self.texts.0[fragment.start as usize..fragment.end as usize]
                && let Some(here) = text.get(offset..offset + literal.len())
                && Self::word(here) == Self::word(literal)
                && here.eq_ignore_ascii_case(literal)
            {
                found.push(Candidate { offset, pattern: fragment.pattern as usize });
            }
            next = fragment.next;
        }
    }

    /// The sample at the start of `text`. Setting one bit lower-cases a letter. It also confuses some punctuation,
    /// which `verify` sorts out.
    fn word(text: &[u8]) -> u64 {
        let bytes = text.first_chunk().copied().unwrap_or_else(|| padded(text));
        (u64::from_le_bytes(bytes) | 0x2020_2020_2020_2020) & u64::MAX >> (8 * (WIDEST - WIDTH))
    }

    /// The bucket of `word`, and its bit in that word of a sieve.
    fn slot(word: u64) -> (usize, u64) {
        let slot = word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SIZE.ilog2() - 6);
        ((slot >> 6) as usize, 1 << (slot & 63))
    }

    /// By bucket, how often the text of healthy logs holds a word.
    fn routine_words() -> Vec<u8> {
        let mut routine = vec![0_u8; SIZE];
        let lines = ROUTINE_TEXT.lines().filter(|line| !line.starts_with('#'));
        for bytes in lines.flat_map(|line| line.as_bytes().windows(WIDTH)) {
            let count = &mut routine[Self::slot(Self::word(bytes)).0];
            *count = count.saturating_add(1);
        }
        routine
    }

    /// For each offset modulo `STRIDE`, the word of `literal` that logs are least likely to hold. Rare letters
    /// and the gaps between words both help.
    fn rarest_words(literal: &[u8], routine: &[u8]) -> [(u32, u64); STRIDE] {
        const RARITY: [u8; 26] = *b"02110222022210023000123223";
        let weight = |byte: &u8| {
            RARITY.get(usize::from(byte.wrapping_sub(b'a'))).map_or(3, |digit| u32::from(digit - b'0'))
        };
        let mut best = [None; STRIDE];
        for (offset, bytes) in literal.windows(WIDTH).enumerate() {
            let word = Self::word(bytes);
            let score = (Reverse(routine[Self::slot(word).0]), bytes.iter().map(weight).sum::<u32>());
            best[offset % STRIDE] = best[offset % STRIDE].max(Some((score, offset as u32, word)));
        }
        best.map(|it| it.map(|(_, offset, word)| (offset, word)).unwrap_or_default())
    }
}

/// `text`, which is shorter, with zeros after it.
fn padded<const LENGTH: usize>(text: &[u8]) -> [u8; LENGTH] {
    let mut padded = [0; LENGTH];
    padded[..text.len()].copy_from_slice(text);
    padded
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
