//! Finds phrases in a message, with nothing to compile.
//!
//! Only letters and digits are compared, and a phrase must start and end where a word does. A capital inside a
//! name starts a word too. So `not found` also finds `ResourceNotFound` and `ERROR_NOT_FOUND`.

use std::ops::Range;

/// How many letters ` ... ` may skip.
const GAP: usize = 140;

struct Letter {
    lower_case: u8,
    offset: usize,
    starts_word: bool,
}

pub(super) struct Words<'a> {
    text: &'a str,
    letters: Vec<Letter>,
    /// The first two letters of each word and its index in `letters`, sorted.
    starts: Vec<([u8; 2], usize)>,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let mut letters = Vec::with_capacity(bytes.len());
        for (offset, byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_alphanumeric()) {
            let before = offset.checked_sub(1).map_or(b' ', |at| bytes[at]);
            let opens_name = byte.is_ascii_uppercase()
                && (before.is_ascii_lowercase() || bytes.get(offset + 1).is_some_and(u8::is_ascii_lowercase));
            let starts_word = !before.is_ascii_alphanumeric() || opens_name;
            letters.push(Letter { lower_case: byte.to_ascii_lowercase(), offset, starts_word });
        }
        let pairs = letters.array_windows().enumerate().filter(|(_, [first, _])| first.starts_word);
        let mut starts: Vec<_> = pairs.map(|(at, [a, b])| ([a.lower_case, b.lower_case], at)).collect();
        starts.sort_unstable();
        Self { text, letters, starts }
    }

    pub(super) fn has_any(&self, phrases: &[String]) -> bool {
        phrases.iter().any(|phrase| self.find(phrase).next().is_some())
    }

    /// Each place in the text where `phrase` stands.
    pub(super) fn find(&self, phrase: &str) -> impl Iterator<Item = Range<usize>> {
        let mut opening = letters_of(phrase);
        let pair = [opening.next().unwrap_or(0), opening.next().unwrap_or(0)];
        let from = self.starts.partition_point(|(known, _)| *known < pair);
        self.starts[from..].iter().take_while(move |(known, _)| *known == pair).filter_map(
            move |&(_, start)| {
                // Most places differ within a few letters, and are not worth splitting the phrase for.
                let stem = phrase.bytes().take_while(|byte| *byte != b'.').filter(u8::is_ascii_alphanumeric);
                if stem.zip(&self.letters[start..]).any(|(a, b)| a.to_ascii_lowercase() != b.lower_case) {
                    return None;
                }
                let mut parts = phrase.split(" ... ");
                let mut end = self.part_at(parts.next()?, start)?;
                for part in parts {
                    end = (end..end + GAP).find_map(|next| self.part_at(part, next))?;
                }
                Some(self.letters[start].offset..self.letters[end - 1].offset + 1)
            },
        )
    }

    /// The index after `part`, if it stands at `start`. Punctuation at either end of it must be there too.
    fn part_at(&self, part: &str, start: usize) -> Option<usize> {
        let first = self.letters.get(start).filter(|letter| letter.starts_word)?;
        let mut end = start;
        for wanted in letters_of(part) {
            self.letters.get(end).filter(|letter| letter.lower_case == wanted)?;
            end += 1;
        }
        let rest_of_word = self.letters[end..].iter().take_while(|letter| !letter.starts_word).count();
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        if !self.text[..first.offset].ends_with(part.split(is_letter).next()?) {
            return None;
        }
        if part.ends_with('*') {
            return Some(end + rest_of_word);
        }
        let after = &self.text[self.letters[end.checked_sub(1)?].offset + 1..];
        let mut unescaped = after.bytes().filter(|byte| *byte != b'\\');
        let is_closed = part.rsplit(is_letter).next()?.bytes().all(|byte| unescaped.next() == Some(byte));
        (rest_of_word == 0 && is_closed).then_some(end)
    }

    /// Whether `place` lies in a path, a URL or a generated name, where a word says little.
    pub(super) fn is_in_name(&self, place: &Range<usize>) -> bool {
        let (before, after) = (&self.text[..place.start], &self.text[place.end..]);
        before.ends_with(['/', '\\', '-']) || after.starts_with(['/', '\\', '-'])
    }

    /// Whether the word that holds `place` has a slash.
    pub(super) fn is_in_path(&self, place: &Range<usize>) -> bool {
        let start = self.text[..place.start].rfind(char::is_whitespace).unwrap_or(0);
        self.text[start..].split_whitespace().next().is_some_and(|word| word.contains('/'))
    }
}

fn letters_of(phrase: &str) -> impl Iterator<Item = u8> {
    phrase.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}
