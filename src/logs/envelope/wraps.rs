//! Tells the line breaks that a terminal or an editor made from the ones that the text had.

use crate::logs::{Header, event, trace};
use crate::redact::MAIL_WIDTHS;

/// No one wraps narrower or wider than these.
pub(super) const NARROWEST: usize = 36;
pub(super) const WIDEST: usize = 260;
const CONSOLE_WIDTHS: [usize; 4] = [80, 100, 120, 132];

/// What stood between a line and the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    LineFeed,
    Space,
    Nothing,
    /// Nothing, marked with `=` as in quoted-printable mail.
    SoftBreak,
}

impl Separator {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::LineFeed => "\n",
            Self::Space => " ",
            Self::Nothing | Self::SoftBreak => "",
        }
    }

    /// The part of `line` to keep before this separator.
    pub(super) fn trim(self, line: &str) -> &str {
        match self {
            Self::Nothing => line,
            Self::SoftBreak => line.strip_suffix('=').unwrap_or(line),
            Self::LineFeed | Self::Space => line.trim_end(),
        }
    }
}

/// A line break, with the text on both sides.
struct Break<'a> {
    line: &'a str,
    next: &'a str,
    width: usize,
    /// Whether either side holds JSON escapes.
    is_escaped: bool,
    /// Whether the next line could be part of this one at all.
    is_open: bool,
}

/// The separator after each of `lines`.
pub(super) fn separators(lines: &[String]) -> Vec<Separator> {
    let nexts = lines.iter().skip(1).map(String::as_str).chain([""]);
    let breaks: Vec<_> = lines.iter().zip(nexts).map(|(line, next)| Break::new(line, next)).collect();
    // A word longer than the margin overhangs it.
    let wrapped = breaks
        .iter()
        .filter(|it| (NARROWEST..=WIDEST).contains(&it.width) && (it.line.contains(' ') || it.is_open));
    let margin = wrapped.map(|it| it.width).max().unwrap_or(usize::MAX);
    let (cut_at, keeps_spaces) = (cut_widths(&breaks, margin), keeps_spaces(&breaks, margin));
    let separator = |it: &Break<'_>| {
        if keeps_spaces && it.is_after_space(margin) {
            Separator::Space
        } else if keeps_spaces && it.width == margin && !it.line.contains(' ') {
            Separator::Nothing
        } else if !it.is_open {
            Separator::LineFeed
        } else if it.line.ends_with('=') && MAIL_WIDTHS.contains(&it.width) && !is_traced(it.next) {
            Separator::SoftBreak
        } else if cut_at.contains(&it.width) && !it.ends_traced_line() {
            Separator::Nothing
        } else if it.width <= WIDEST && it.continues(margin) {
            Separator::Space
        } else {
            Separator::LineFeed
        }
    };
    breaks.iter().map(separator).collect()
}

/// Whether the text was wrapped as `fold -s`, PowerShell and mail do it, leaving the space on the full line.
fn keeps_spaces(breaks: &[Break<'_>], margin: usize) -> bool {
    let spaced = breaks.iter().filter(|it| it.line.ends_with(' ') && !it.line.trim().is_empty());
    let (wrapped, padded): (Vec<_>, Vec<_>) = spaced.partition(|it| it.is_after_space(margin));
    wrapped.len() >= 2 && wrapped.len() > 2 * padded.len()
}

/// The widths of the lines that were cut without regard for words.
fn cut_widths(breaks: &[Break<'_>], margin: usize) -> Vec<usize> {
    let open = || breaks.iter().filter(|it| it.is_open);
    let mut full: Vec<&str> = open()
        .filter(|it| it.width == margin && !it.starts_anew() && !it.lost_a_space())
        .map(|it| it.line)
        .collect();
    full.sort_unstable();
    full.dedup();
    // Word wrapping fills some lines too, but ends others just where the next word would not fit.
    let by_word = open()
        .filter(|it| (it.width < margin || it.lost_a_space()) && it.overflows(margin) && it.continues(margin))
        .count();
    let odds = if CONSOLE_WIDTHS.contains(&margin) { 1 } else { 2 };
    if full.len() >= odds && full.len() > odds * by_word {
        return vec![margin];
    }
    // PowerShell wraps by word, but cuts a URL at the last column or the one before.
    let cuts_a_url = |width: usize| {
        open().any(|it| it.width == width && it.line.rsplit(' ').next().is_some_and(|word| word.len() > 50))
    };
    let console = CONSOLE_WIDTHS.into_iter().find(|&width| cuts_a_url(width) && cuts_a_url(width - 1));
    console.map_or(Vec::new(), |width| vec![width - 1, width])
}

impl<'a> Break<'a> {
    fn new(line: &'a str, next: &'a str) -> Self {
        let is_escaped = [line, next].iter().any(|text| text.contains("\\n") || text.contains("\\\""));
        let header = Header::parse(next.trim_start().as_bytes());
        // A bare date can be the middle of a wrapped JSON string.
        let is_logged = header.program.is_some()
            || (header.stamp.is_some() && (!is_escaped || next.trim_start().starts_with("time=")))
            || next.contains(".go:")
            || event::age(next).is_some();
        let is_table = [line, next].iter().all(|row| row.trim().contains("   ")) && !is_escaped;
        let is_open = !is_table && !is_logged && !line.trim().is_empty() && !next.trim().is_empty();
        Self { line, next, width: line.chars().count(), is_escaped, is_open }
    }

    fn first_word(&self) -> &str {
        self.next.split_whitespace().next().unwrap_or_default()
    }

    fn overflows(&self, margin: usize) -> bool {
        self.width + 1 + self.first_word().chars().count() > margin
    }

    /// Whether it ends a word with a comma, and so had a space that a cut would have moved to the next line.
    fn lost_a_space(&self) -> bool {
        let is_letter = |c: char| c.is_ascii_alphabetic();
        let word = self.line.strip_suffix(',').and_then(|rest| rest.rsplit(' ').next());
        word.is_some_and(|it| !it.is_empty() && it.chars().all(is_letter))
            && self.next.starts_with(is_letter)
            && self.first_word().trim_end_matches([',', '.']).chars().all(is_letter)
    }

    fn is_after_space(&self, margin: usize) -> bool {
        const WIDEST_GAP: usize = 4;
        let gap = self.line.len() - self.line.trim_end().len();
        (1..=WIDEST_GAP).contains(&gap) && self.width <= margin && self.overflows(margin)
    }

    /// Whether the next line starts as lines do, which a cut would seldom leave by chance.
    fn starts_anew(&self) -> bool {
        let starts_alike =
            self.line.get(..8).is_some_and(|start| !start.trim().is_empty() && self.next.starts_with(start));
        !self.is_escaped && (starts_alike || is_traced(self.next.trim_start()) || is_label(self.first_word()))
    }

    /// Whether a plain trace's line just happens to fill the row.
    fn ends_traced_line(&self) -> bool {
        is_traced(self.next) && is_traced(self.line) && !self.is_escaped
    }

    /// Whether the next line reads as the rest of this one.
    fn continues(&self, margin: usize) -> bool {
        // People edit what they paste, so the margin is ragged.
        let (next, overflows) = (self.next.trim_start(), self.overflows(margin - margin / 10));
        let is_long = self.width >= NARROWEST;
        if self.is_escaped {
            return overflows || (is_long && !next.starts_with(['"', '}', ']']));
        }
        let starts_anew = self.starts_anew() || next.starts_with(['*', '<', '{', '}', '[', '$', '#']);

        let ends_phrase = self.line.trim_end().ends_with(['.', '!', '{']);
        let starts_in_lower_case = !next.starts_with(|c: char| c.is_ascii_uppercase());
        !starts_anew
            && !ends_phrase
            && !is_traced(self.line)
            && ((is_long && starts_in_lower_case) || overflows)
    }
}

/// `curl:`, `E:` or `Err:5`
fn is_label(word: &str) -> bool {
    let label = word.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
    // These continue Go's chains of errors.
    label.is_some_and(|label| {
        !["connect", "read", "write", "x509", "tls", "net/http", "error"].contains(&label)
    })
}

fn is_traced(line: &str) -> bool {
    trace::traced(line).is_some()
}
