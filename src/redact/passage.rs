//! Cuts quotes out of log lines, after the secrets in them are known.

use std::ops::Range;

use super::{EXCERPT_CHARS, MASK, Redacted, Span, controls, find_secrets, mask};

const ELLIPSIS: &str = "…";

/// Consecutive log lines, searched for secrets as a whole before any part of them is cut out.
pub(crate) struct Passage<'a> {
    lines: &'a [String],
    /// The lines without their controls, each ended by a line feed.
    text: String,
    /// Where each line is in `text`.
    places: Vec<Span>,
    secrets: Vec<Span>,
}

impl<'a> Passage<'a> {
    pub(crate) fn new(lines: &'a [String]) -> Self {
        let mut text = String::with_capacity(lines.iter().map(|line| line.len() + 1).sum());
        let mut places = Vec::with_capacity(lines.len());
        for line in lines {
            let start = text.len();
            text.push_str(&controls::strip(line.trim_end_matches('\r')));
            places.push(start..text.len());
            text.push('\n');
        }
        let secrets = find_secrets(&text);
        Self { lines, text, places, secrets }
    }

    /// At most 400 characters of line `index`, centred on the bytes `focus`.
    pub(crate) fn excerpt(&self, index: usize, focus: Range<usize>) -> Redacted {
        let line = self.places.get(index).cloned().unwrap_or_default();
        let masked = mask(&self.text, line.clone(), &self.secrets);
        let quote = masked.trim();
        if masked.len() <= EXCERPT_CHARS && !masked.contains(MASK) {
            return Redacted(quote.to_owned());
        }
        let indent = masked.len() - masked.trim_start().len();
        let moved = |at| mask(&self.text, line.start..self.locate(index, at), &self.secrets).len();
        fit(quote, moved(focus.start).saturating_sub(indent)..moved(focus.end).saturating_sub(indent))
    }

    /// All of line `index`.
    pub(crate) fn line(&self, index: usize) -> Redacted {
        Redacted(mask(&self.text, self.places.get(index).cloned().unwrap_or_default(), &self.secrets))
    }

    /// Just the bytes `range` of line `index`, such as a captured host name; at most 400 characters.
    pub(crate) fn part(&self, index: usize, range: Range<usize>) -> Redacted {
        let range = self.locate(index, range.start)..self.locate(index, range.end);
        fit(&mask(&self.text, range, &self.secrets), 0..0)
    }

    /// Where byte `at` of line `index` is in `text`.
    fn locate(&self, index: usize, at: usize) -> usize {
        let (Some(line), Some(place)) = (self.lines.get(index), self.places.get(index)) else { return 0 };
        let before = line.get(..line.floor_char_boundary(at)).unwrap_or_default();
        self.text.floor_char_boundary(place.end.min(place.start + controls::strip(before).len()))
    }
}

impl Redacted {
    /// At most 400 characters of `text`, from its start.
    pub(crate) fn quote(text: &str) -> Self {
        fit(&Self::new(text), 0..0)
    }
}

/// Cuts masked `text` to size. A cut can make a harmless word look like a secret, so the result is redacted
/// again: a stored report must read back unchanged.
fn fit(text: &str, focus: Span) -> Redacted {
    let mut budget = EXCERPT_CHARS;
    loop {
        let quote = Redacted::new(&window(text, &focus, budget));
        match quote.chars().count().saturating_sub(EXCERPT_CHARS) {
            0 => return quote,
            excess => budget = budget.saturating_sub(excess),
        }
    }
}

/// `budget` characters around `focus`, ellipses included. A focus that is too long keeps its start.
fn window(text: &str, focus: &Span, budget: usize) -> String {
    let chars_before = |at| text.get(..text.floor_char_boundary(at)).unwrap_or_default().chars().count();
    let length = chars_before(text.len());
    if length <= budget {
        return text.to_owned();
    }
    let (from, to) = (chars_before(focus.start), chars_before(focus.end));
    let margin = (budget.saturating_sub(to.saturating_sub(from)) / 2).max(1);
    let first = from.saturating_sub(margin).min(length - budget);
    let (cuts_head, cuts_tail) = (first > 0, first + budget < length);
    let byte = |chars| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
    let start = byte(first + usize::from(cuts_head));
    let end = byte((first + budget).saturating_sub(usize::from(cuts_tail)));
    let start = mask_split_at(text, start).map_or(start, |mask| mask.end);
    let end = mask_split_at(text, end).map_or(end, |mask| mask.start);
    let ellipsis = |cut| if cut { ELLIPSIS } else { "" };
    [ellipsis(cuts_head), text.get(start..end).unwrap_or_default(), ellipsis(cuts_tail)].concat()
}

/// The mask that a cut at byte `at` would split.
fn mask_split_at(text: &str, at: usize) -> Option<Span> {
    (at.saturating_sub(MASK.len() - 1)..at)
        .map(|start| start..start + MASK.len())
        .find(|span| text.get(span.clone()) == Some(MASK))
}
