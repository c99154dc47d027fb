//! Tells the line breaks that a terminal or an editor made from the ones that the text had.

use crate::logs::{Header, trace};

/// No one wraps narrower or wider than this.
const WIDTHS: std::ops::RangeInclusive<usize> = 36..=260;
const USUAL_WIDTHS: [usize; 6] = [72, 76, 80, 100, 120, 132];

/// What stood between a line and the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    LineFeed,
    Space,
    Nothing,
}

impl Separator {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::LineFeed => "\n",
            Self::Space => " ",
            Self::Nothing => "",
        }
    }

    /// The part of `line` to keep before this separator.
    pub(super) fn trim(self, line: &str) -> &str {
        if self == Self::Nothing { line } else { line.trim_end() }
    }
}

/// The separator after each of `lines`.
pub(super) fn separators(lines: &[String]) -> Vec<Separator> {
    let widths: Vec<usize> = lines.iter().map(|line| line.chars().count()).collect();
    let widest = widths.iter().copied().filter(|width| WIDTHS.contains(width)).max().unwrap_or(usize::MAX);
    let cut_at = cut_width(lines, &widths, widest);
    let separator = |index: usize| {
        let (line, width) = (&lines[index], widths[index]);
        let next = lines.get(index + 1).map_or("", String::as_str);
        if next.trim().is_empty() || is_logged(next) {
            Separator::LineFeed
        } else if is_cut(width, cut_at) && !(is_traced(next) && !line.ends_with("\\n")) {
            Separator::Nothing
        } else if WIDTHS.contains(&width) && continues(line, next.trim_start(), widest) {
            Separator::Space
        } else {
            Separator::LineFeed
        }
    };
    (0..lines.len()).map(separator).collect()
}

/// Consoles differ on whether they use their last column.
fn is_cut(width: usize, cut_at: Option<usize>) -> bool {
    cut_at.is_some_and(|cut| width == cut || (width + 1 == cut && USUAL_WIDTHS.contains(&cut)))
}

/// The column at which lines were cut without regard for words, if they were.
fn cut_width(lines: &[String], widths: &[usize], widest: usize) -> Option<usize> {
    let at = |width: usize| (0..lines.len()).filter(move |&index| widths[index] == width);
    let is_cut_there = |width: usize| {
        let mut distinct: Vec<&str> = at(width).map(|index| lines[index].as_str()).collect();
        distinct.sort_unstable();
        distinct.dedup();
        // Word wrapping also fills some lines, but leaves others just short.
        let nearly_full = widths.iter().filter(|&&other| other + 1 < width && other + 8 > width).count();
        let enough = if USUAL_WIDTHS.contains(&width) { 1 } else { 2 };
        distinct.len() >= enough && distinct.len() > 2 * nearly_full
    };
    let has_long_word = |width: &usize| {
        at(*width).any(|index| lines[index].rsplit(' ').next().is_some_and(|it| it.len() > 50))
    };
    // A log can wrap its errors at the console's width and leave its own lines longer.
    let console = || USUAL_WIDTHS.into_iter().find(has_long_word);
    Some(widest).filter(|&width| is_cut_there(width)).or_else(console)
}

/// Whether `next` reads as the rest of `line`.
fn continues(line: &str, next: &str, widest: usize) -> bool {
    let is_escaped = line.contains("\\n") || line.contains("\\\"");
    let first_word = next.split(' ').next().unwrap_or(next);
    let would_not_fit = (line.len() + 1 + first_word.len()).saturating_mul(10) > widest.saturating_mul(9);
    if is_escaped {
        return would_not_fit || !next.starts_with(['"', '}', ']']);
    }
    let starts_anew =
        is_traced(next) || next.starts_with(['*', '<', '{', '}', '[', '$', '#']) || is_labelled(first_word);
    let ends_phrase = line.trim_end().ends_with(['.', '!', '{']);
    let starts_in_lower_case = !next.starts_with(|c: char| c.is_ascii_uppercase());
    !starts_anew && !ends_phrase && !is_traced(line) && (starts_in_lower_case || would_not_fit)
}

/// `curl:`, `E:` or `Err:5`
fn is_labelled(word: &str) -> bool {
    let label = word.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(':');
    // These continue Go's chains of errors.
    label.is_some_and(|label| {
        !["connect", "read", "write", "x509", "tls", "net/http", "error"].contains(&label)
    })
}

fn is_traced(line: &str) -> bool {
    trace::traced(line).is_some()
}

fn is_logged(line: &str) -> bool {
    let header = Header::parse(line.as_bytes());
    // A bare date can be the middle of a wrapped message.
    header.program.is_some() || (header.stamp.is_some() && !line.contains('"')) || line.contains(".go:")
}
