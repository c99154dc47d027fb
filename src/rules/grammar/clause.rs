//! Cuts the decisive clause out of a chain of errors.

use std::ops::Range;

/// The most that a title can carry.
const LONGEST: usize = 200;
/// A clause shorter than this, such as an errno's text, needs the link before it to make sense.
const SELF_CONTAINED: usize = 60;

/// What stands before the program's own words: a level, a field's name, a table's column.
const OPENERS: [&str; 15] = [
    "\n",
    "]: ",
    " ERROR ",
    " WARNING ",
    " INFO ",
    "|",
    "err=\"",
    "error=\"",
    "msg=\"",
    "desc = ",
    "essage=\"",
    "\": \"",
    "\":\"",
    "  ",
    "\t",
];
const CLOSERS: [&str; 12] = [
    "\n",
    "\",  ",
    "\",\"",
    "\", \"",
    "\"}",
    "\" }",
    "\" pod",
    "\" node=",
    "|",
    " -----",
    "\" Target",
    ": unknown\"",
];
/// What opens a pointer to documentation.
const POINTERS: [&str; 10] = [
    " More information",
    " For more ",
    " Learn more",
    " Read more",
    " See http",
    " See ~",
    " Please see ",
    " please see ",
    " Please visit ",
    " Please refer ",
];

/// The clause that holds `words`, with the rest of the chain as far as it fits.
pub(super) fn around(text: &str, words: Range<usize>) -> Range<usize> {
    at_least(SELF_CONTAINED, text, words)
}

fn at_least(length: usize, text: &str, words: Range<usize>) -> Range<usize> {
    let before = &text[..words.start];
    let after = &text[words.end..];
    let closers = CLOSERS.iter().chain(&POINTERS).filter_map(|mark| after.find(mark));
    let closed = words.end + closers.min().unwrap_or(after.len());
    let closed = words.end + text[words.end..closed].trim_end_matches(": unknown").len();
    let opened = opening(before);
    // A short reason says nothing without the message whose field it is.
    let is_short = text[opened..closed].split('"').next().is_some_and(|it| it.len() < SELF_CONTAINED);
    let message = ["\" err=\"", "\" error=\""].iter().find_map(|key| {
        let (message, between) = before[..opened].rsplit_once(key)?;
        (!between.contains(['"', '\n'])).then_some(message)
    });
    let opened = message.filter(|_| is_short).map_or(opened, opening);

    let earliest = text.ceil_char_boundary(words.end.saturating_sub(LONGEST)).clamp(opened, words.start);
    let mut links: Vec<usize> = [": ", ". "]
        .iter()
        .flat_map(|mark| before[earliest..].match_indices(mark))
        .map(|it| earliest + it.0 + 2)
        .collect();
    links.extend((earliest == opened).then_some(opened));
    links.sort_unstable();
    let start = links.iter().rfind(|start| closed - **start >= length).or(links.first());
    let start = start.copied().unwrap_or_else(|| {
        word_after(text, words.start.saturating_sub(SELF_CONTAINED).max(opened), words.start)
    });
    trimmed(text, start..shortened(text, start..closed, LONGEST).end.max(words.end))
}

/// Where the program's own words start, of those that `before` ends with.
fn opening(before: &str) -> usize {
    let opened = OPENERS.iter().filter_map(|mark| Some(before.rfind(mark)? + mark.len())).max().unwrap_or(0);
    // klog's prefix and the kernel's end in a number and a bracket.
    let is_prefix = |at: &usize| before[..*at].ends_with(|c: char| c.is_ascii_digit());
    before.find("] ").filter(is_prefix).map_or(opened, |at| opened.max(at + 2))
}

/// The end of the chain, for an error whose mode is not known.
pub(super) fn innermost(text: &str) -> Range<usize> {
    let chain = ["err=\"", "error=\""].iter().find_map(|key| {
        let start = text.find(key)? + key.len();
        Some(start + text[start..].find("\" ").unwrap_or(text.len() - start))
    });
    let end = trimmed(text, 0..chain.unwrap_or(text.len())).end;
    let stop = text[..end].find("More information on").filter(|at| *at > 0);
    let end = trimmed(text, 0..stop.unwrap_or(end)).end;
    let end = text[..end].trim_end_matches("\"}").trim_end_matches(": unknown").len();
    let last_word = text[..end].rfind(' ').map_or(0, |space| space + 1);
    // With no word known to be decisive, keep all that fits.
    at_least(LONGEST, &text[..end], last_word..end)
}

/// `range`, up to where it points to documentation.
pub(super) fn without_pointer(text: &str, range: Range<usize>) -> Range<usize> {
    let pointer = POINTERS.iter().filter_map(|mark| text[range.clone()].find(mark)).min();
    pointer.map_or(range.clone(), |at| trimmed(text, range.start..range.start + at))
}

/// `range`, cut between words to at most `length` bytes.
pub(super) fn shortened(text: &str, range: Range<usize>, length: usize) -> Range<usize> {
    if range.len() <= length {
        return range;
    }
    let kept = &text[range.start..text.floor_char_boundary(range.start + length)];
    let end = kept.rfind(". ").filter(|end| *end > length / 2).or_else(|| kept.rfind(' '));
    range.start..range.start + end.unwrap_or(kept.len())
}

fn word_after(text: &str, from: usize, limit: usize) -> usize {
    let from = text.ceil_char_boundary(from);
    text[from..limit].find(' ').map_or(limit, |space| from + space + 1)
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let whole = text[range.clone()].trim_start();
    let start = range.end - whole.len();
    let mut kept = whole.trim_end_matches([' ', '\n', '\r', '.', ',', ':', '\\']);
    if kept.matches('"').count() % 2 == 1 {
        // The quote that closes the whole field, with the brackets after it.
        let inside = kept.trim_end_matches([']', '}']).strip_suffix('"');
        kept = inside.map_or(kept, |inside| inside.trim_end_matches(['\\', '.']));
    }
    start..start + kept.len()
}
