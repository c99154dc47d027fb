//! Other readings of a text, with its escapes decoded or its wrapped lines joined. What is found in one
//! maps back to the bytes as written.

use super::Span;
use super::syntax::{self, byte, has, skip, slice};

/// No terminal or mail program wraps narrower than this.
const MIN_WRAP_WIDTH: usize = 30;
/// How much shorter than its sequel a wrapped line can be, after trimming and indenting.
const WRAP_SLACK: usize = 8;
/// Quoted-printable mail breaks its lines at one of these.
pub(crate) const MAIL_WIDTHS: std::ops::RangeInclusive<usize> = 70..=76;
/// How often text is escaped over: a URL in a URL in JSON.
const MAX_ESCAPE_DEPTH: usize = 3;

/// Whether a reading keeps the lines apart. Joined, the ends of two lines can make up a word that never was.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lines {
    Apart,
    Joined,
}

type Scanner = fn(&[u8], Lines, &mut Vec<Span>);

/// Whatever `scan` finds in any reading of `text`.
pub(super) fn search(text: &[u8], scan: Scanner) -> Vec<Span> {
    let mut found = search_escaped(text, Lines::Apart, scan, MAX_ESCAPE_DEPTH);
    if let Some(view) = unwrapped(text) {
        let spans = search_escaped(&view.text, Lines::Joined, scan, MAX_ESCAPE_DEPTH);
        let sources = spans.into_iter().flat_map(|span| view.sources(span));
        found.extend(sources.filter(|span| !opens_message(text, span)));
    }
    if let Some(view) = without_soft_breaks(text) {
        let spans = search_escaped(&view.text, Lines::Joined, scan, MAX_ESCAPE_DEPTH);
        found.extend(spans.into_iter().flat_map(|span| view.sources(span)));
    }
    found
}

fn search_escaped(text: &[u8], lines: Lines, scan: Scanner, depth: usize) -> Vec<Span> {
    let mut found = Vec::new();
    scan(text, lines, &mut found);
    if let Some(depth) = depth.checked_sub(1)
        && let Some(view) = unescaped(text)
    {
        found.extend(
            search_escaped(&view.text, lines, scan, depth).into_iter().flat_map(|span| view.sources(span)),
        );
    }
    found.retain(|span| !span.is_empty());
    found
}

#[derive(Default)]
struct View {
    text: Vec<u8>,
    /// Stretches of `text`, in order, each with the bytes that it came from.
    pieces: Vec<(Span, Span)>,
}

impl View {
    fn push(&mut self, bytes: &[u8], source: Span) {
        self.pieces.push((self.text.len()..self.text.len() + bytes.len(), source));
        self.text.extend_from_slice(bytes);
    }

    fn copy(&mut self, text: &[u8], source: Span) {
        self.push(slice(text, source.clone()), source);
    }

    /// Adds the rest of `text`. `None` if that is all of it, and so no other reading.
    fn ending_with(mut self, text: &[u8], copied: usize) -> Option<Self> {
        (copied > 0).then(|| {
            self.copy(text, copied..text.len());
            self
        })
    }

    fn sources(&self, span: Span) -> impl Iterator<Item = Span> {
        let first = self.pieces.partition_point(|(piece, _)| piece.end <= span.start);
        self.pieces.iter().skip(first).take_while(move |(piece, _)| piece.start < span.end).map(
            move |(piece, source)| {
                source.start + span.start.saturating_sub(piece.start)
                    ..source.end - piece.end.saturating_sub(span.end)
            },
        )
    }
}

/// `text` with each line that may have been broken mid-word joined to the next, if there is one.
fn unwrapped(text: &[u8]) -> Option<View> {
    let mut view = View::default();
    let (mut copied, mut line_start) = (0, 0);
    for feed in memchr::memchr_iter(b'\n', text) {
        let next = syntax::after_margin(text, feed + 1);
        let (width, next_width) = (feed - line_start, syntax::line_end(text, next) - next);
        let is_full = width >= MIN_WRAP_WIDTH && width + WRAP_SLACK >= next_width;
        if is_full && next_width > 0 && !syntax::starts_record(text, next) {
            view.copy(text, copied..feed);
            // One space is more likely a part of the text than a margin.
            copied = if next == feed + 2 { feed + 1 } else { next };
        }
        line_start = feed + 1;
    }
    view.ending_with(text, copied)
}

/// `text` with the line breaks of quoted-printable mail taken out, if it has any.
fn without_soft_breaks(text: &[u8]) -> Option<View> {
    let (mut view, mut copied) = (View::default(), 0);
    for mark in memchr::memchr_iter(b'\n', text).filter_map(|feed| feed.checked_sub(1)) {
        let width = || mark + 1 - syntax::skip_back(text, mark, |b| b != b'\n');
        if byte(text, mark) == b'=' && MAIL_WIDTHS.contains(&width()) {
            view.copy(text, copied..mark);
            copied = mark + 2;
        }
    }
    view.ending_with(text, copied)
}

/// Whether `span` is the first word of a new message, such as `curl:` or `Failed`, and so no secret's tail.
fn opens_message(text: &[u8], span: &Span) -> bool {
    let margin = syntax::skip_back(text, span.start, |b| matches!(b, b' ' | b'>'));
    let word = span.start..skip(text, span.start, syntax::is_name);
    let is_capitalized = byte(text, word.start).is_ascii_uppercase() && byte(text, word.end) == b' ';
    syntax::byte_before(text, margin) == b'\n'
        && span.end <= word.end + 1
        && (is_capitalized || has(text, word.end, ": "))
        && syntax::is_word(slice(text, word))
}

/// `text` with one layer of escapes decoded, if it has any.
fn unescaped(text: &[u8]) -> Option<View> {
    let mut view = View::default();
    let mut copied = 0;
    let mut at = 0;
    loop {
        at = skip(text, at, |b| !matches!(b, b'%' | b'\\' | b'&' | b'#' | b'"' | 0xc2 | 0xe2));
        if at >= text.len() {
            break;
        }
        if let Some((decoded, length)) = decode(syntax::rest(text, at)).or_else(|| doubled_quote(text, at)) {
            view.copy(text, copied..at);
            view.push(&[decoded], at..at + length);
            copied = at + length;
        }
        at = copied.max(at + 1);
    }
    view.ending_with(text, copied)
}

/// CSV doubles the quotes inside a field. An empty string has no word beside it.
fn doubled_quote(text: &[u8], at: usize) -> Option<(u8, usize)> {
    let is_at_word =
        syntax::byte_before(text, at).is_ascii_alphanumeric() || byte(text, at + 2).is_ascii_alphanumeric();
    (has(text, at, "\"\"") && is_at_word).then_some((b'"', 2))
}

/// The byte that the start of `text` stands for, and the length of that escape.
fn decode(text: &[u8]) -> Option<(u8, usize)> {
    const SPELLINGS: [(&str, u8); 18] = [
        ("\\\\", b'\\'),
        ("\\r\\n", b'\n'),
        ("\\n", b'\n'),
        ("\\r", b' '),
        ("\\t", b' '),
        ("\\/", b'/'),
        ("#012", b'\n'),
        ("#011", b' '),
        ("&amp;", b'&'),
        ("&quot;", b'"'),
        ("&#39;", b'\''),
        ("&lt;", b'<'),
        ("&gt;", b'>'),
        ("\u{a0}", b' '),
        ("“", b'"'),
        ("”", b'"'),
        ("‘", b'\''),
        ("’", b'\''),
    ];
    let hex = |high: &u8, low: &u8| {
        u8::try_from(char::from(*high).to_digit(16)? * 16 + char::from(*low).to_digit(16)?).ok()
    };
    match text {
        [b'%', high, low, ..] => Some((hex(high, low)?, 3)),
        [b'\\', b'u', b'0', b'0', high, low, ..] => Some((hex(high, low)?, 6)),
        _ => SPELLINGS
            .iter()
            .find(|(spelling, _)| text.starts_with(spelling.as_bytes()))
            .map(|(spelling, decoded)| (*decoded, spelling.len())),
    }
}
