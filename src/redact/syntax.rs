//! Steps through bytes for the scanners: words, quoted values and line starts. No position is out of bounds.

use super::Span;

/// How far a scanner looks for something that may not be there. The bound keeps time linear.
pub(super) const REACH: usize = 512;

/// The byte at `at`. Past the end it is a line feed.
pub(super) fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(b'\n')
}

/// The byte before `at`. Before the start it is a line feed.
pub(super) fn byte_before(text: &[u8], at: usize) -> u8 {
    byte(text, at.wrapping_sub(1))
}

pub(super) fn slice(text: &[u8], span: Span) -> &[u8] {
    text.get(span.start..span.end.min(text.len())).unwrap_or_default()
}

pub(super) fn rest(text: &[u8], at: usize) -> &[u8] {
    text.get(at..).unwrap_or_default()
}

/// The text up to `REACH` bytes past `at`.
pub(super) fn within_reach(text: &[u8], at: usize) -> &[u8] {
    slice(text, 0..at + REACH)
}

/// The end of the run of `class` that starts at `at`.
pub(super) fn skip(text: &[u8], at: usize, class: impl Fn(u8) -> bool) -> usize {
    at + rest(text, at).iter().take_while(|&&b| class(b)).count()
}

/// The start of the run of `class` that ends at `at`, at most `REACH` bytes back.
pub(super) fn skip_back(text: &[u8], at: usize, class: impl Fn(u8) -> bool) -> usize {
    at - slice(text, at.saturating_sub(REACH)..at).iter().rev().take_while(|&&b| class(b)).count()
}

/// Every whole run of `class`.
pub(super) fn runs(text: &[u8], class: impl Fn(u8) -> bool + Copy) -> impl Iterator<Item = Span> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(text, end, |b| !class(b));
        end = skip(text, start, class);
        (start < end).then_some(start..end)
    })
}

/// Whether `literal` stands at `at`, in any case.
pub(super) fn has(text: &[u8], at: usize, literal: &str) -> bool {
    slice(text, at..at + literal.len()).eq_ignore_ascii_case(literal.as_bytes())
}

/// Whether `literal` ends at `at`, in any case.
pub(super) fn has_before(text: &[u8], at: usize, literal: &str) -> bool {
    at.checked_sub(literal.len()).is_some_and(|start| has(text, start, literal))
}

pub(super) fn contains(text: &[u8], literal: &str) -> bool {
    memchr::memmem::find(text, literal.as_bytes()).is_some()
}

pub(super) fn is_any(word: &[u8], literals: &[&str]) -> bool {
    literals.iter().any(|literal| word.eq_ignore_ascii_case(literal.as_bytes()))
}

/// A table of the letters, the digits and `others`: one load per byte in the loops that see every byte.
pub(crate) const fn alphanumerics_and(others: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut index = 0;
    while index < table.len() {
        table[index] = (index as u8).is_ascii_alphanumeric();
        index += 1;
    }
    index = 0;
    while index < others.len() {
        table[others[index] as usize] = true;
        index += 1;
    }
    table
}

/// A byte of a key, flag or command.
pub(super) fn is_name(b: u8) -> bool {
    static NAME: [bool; 256] = alphanumerics_and(b"_-");
    NAME[usize::from(b)]
}

pub(super) fn is_quote(b: u8) -> bool {
    matches!(b, b'"' | b'\'')
}

/// Whether `text` reads as a word: `expired`, `EOF`, `User-Agent`, `NotFound`, `i/o`.
pub(super) fn is_word(text: &[u8]) -> bool {
    let heads_word = |at| byte(text, at + 1).is_ascii_lowercase() && byte(text, at + 2).is_ascii_lowercase();
    let is_acronym = text.len() <= 5 && text.iter().all(u8::is_ascii_uppercase);
    let fits = |(at, b): (usize, &u8)| match b {
        b'A'..=b'Z' => at == 0 || is_acronym || heads_word(at),
        _ => b.is_ascii_lowercase() || b"-_'/".contains(b),
    };
    !text.is_empty() && text.iter().enumerate().all(fits)
}

/// Where the text of the line at `start` begins, past indentation and `>` quoting.
pub(super) fn after_margin(text: &[u8], start: usize) -> usize {
    let end = skip(text, start, |b| matches!(b, b' ' | b'>'));
    skip_back(text, end, |b| b == b'>')
}

/// Where the message of the line at `start` begins, past a syslog or container log prefix.
pub(super) fn message_start(text: &[u8], start: usize) -> usize {
    let start = after_margin(text, start);
    let head = slice(text, start..line_end(within_reach(text, start), start));
    let after = |end: &str| memchr::memmem::find(head, end.as_bytes()).map(|at| start + at + end.len());
    let prefix_end =
        after("]: ").or_else(|| after(": ").or_else(|| after(" F ")).filter(|_| starts_record(text, start)));
    prefix_end.map_or(start, |end| after_margin(text, end))
}

/// Whether a traced command, a time stamp or a klog header stands at `at`.
pub(super) fn starts_record(text: &[u8], at: usize) -> bool {
    let fits = |shape: &str| {
        shape.bytes().enumerate().all(|(index, wanted)| match (wanted, byte(text, at + index)) {
            (b'9', b) => b.is_ascii_digit(),
            (b'A', b) => b.is_ascii_uppercase(),
            (b'a', b) => b.is_ascii_lowercase(),
            (_, b) => b == wanted,
        })
    };
    ["+ ", "++ ", "+++ ", "9999-99-99", "9999/99/99", "Aaa 99 99:", "Aaa  9 99:", "A9999 99:"]
        .into_iter()
        .any(fits)
}

/// Skips spaces, and a line break if the next line could be the rest of a wrapped one.
pub(super) fn skip_gap(text: &[u8], at: usize) -> usize {
    let end = skip(text, at, |b| b == b' ');
    let feed = end + usize::from(byte(text, end) == b'\\');
    if text.get(feed) != Some(&b'\n') {
        return end;
    }
    let next = after_margin(text, feed + 1);
    if starts_record(text, next) { end } else { next }
}

pub(super) fn line_end(text: &[u8], at: usize) -> usize {
    at + memchr::memchr(b'\n', rest(text, at)).unwrap_or(rest(text, at).len())
}

/// The position after the quote at `at`, however many backslashes escape it.
pub(super) fn after_quote(text: &[u8], at: usize) -> Option<usize> {
    let quote = skip(text, at, |b| b == b'\\');
    is_quote(byte(text, quote)).then_some(quote + 1)
}

/// The argument or value at `at`, without its quotes.
pub(super) fn value(text: &[u8], at: usize) -> Span {
    let Some(start) = after_quote(text, at) else { return bare_value(text, at) };
    let quote = byte_before(text, start);
    // PowerShell doubles the quotes of a command inside a string.
    let is_doubled = byte(text, start) == quote && is_name(byte(text, start + 1));
    quoted_value(text, start + usize::from(is_doubled), quote, start - at - 1)
}

/// From `start` to the `quote` that has `escapes` backslashes before it, or else to the end of the line.
pub(super) fn quoted_value(text: &[u8], start: usize, quote: u8, escapes: usize) -> Span {
    let mut at = start;
    loop {
        at = skip(text, at, |b| b != quote && b != b'\n');
        if byte(text, at) == b'\n' {
            return start..at;
        }
        let backslashes = at - skip_back(text, at, |b| b == b'\\');
        let is_escaped = backslashes % (2 * escapes + 2) > escapes;
        // The shell writes a quote inside quotes as '\'', and PowerShell as ''.
        let goes_on = is_name(byte(text, at + 1)) || byte(text, at + 1) == quote || has(text, at + 1, "\\''");
        if !is_escaped && !goes_on && !has_before(text, at, "'\\'") {
            return start..skip_back(text, at - escapes.min(backslashes), |b| b == quote).max(start);
        }
        at += 1;
    }
}

/// Passwords hold any punctuation, so it ends a value only where something else clearly begins.
fn bare_value(text: &[u8], start: usize) -> Span {
    let is_end = |at: usize| match byte(text, at) {
        b' ' | b'\n' => true,
        b'"' | b'\'' => b" \n,;:)]}\\\"'".contains(&byte(text, at + 1)),
        b'\\' => ["\\n+", "\\r\\n", "\\u0026"].iter().any(|escape| has(text, at, escape)),
        b'&' | b';' | b',' | b':' if matches!(byte(text, at + 1), b' ' | b'\n') => true,
        // Go's lists and fields: `Args:[--token value],Ports:`.
        b'#' => has(text, at, "#012"),
        b']' => b",}".contains(&byte(text, at + 1)),
        b',' if is_go_field(text, at + 1) => true,
        b'&' | b';' | b',' => {
            let name = at + 1..skip(text, at + 1, is_name);
            let is_long_name = name.len() > 5 && !slice(text, name.clone()).iter().any(u8::is_ascii_digit);
            byte(text, name.end) == b'=' && (is_long_name || is_word(slice(text, name)))
        }
        _ => rest(text, at).starts_with("…".as_bytes()),
    };
    let end = (start..text.len()).find(|&at| is_end(at)).unwrap_or(text.len());
    start..skip_back(text, end, |b| b == b'\\').max(start)
}

/// Whether a field of a structure begins at `at`, as in `Value:`.
pub(super) fn is_go_field(text: &[u8], at: usize) -> bool {
    let name = at..skip(text, at, |b| b.is_ascii_alphabetic());
    name.len() >= 4
        && byte(text, at).is_ascii_uppercase()
        && byte(text, name.end) == b':'
        && is_word(slice(text, name))
}
