//! Takes off a line what a terminal, a mail, a chat or a CI log put around it.

use std::borrow::Cow;

use crate::logs::Stamp;

/// A console that pads each row leaves gaps wider than any table's.
const PADDING: &str = "                                                            ";

pub(crate) fn strip(line: &str) -> String {
    let line: String = strip_controls(line).chars().filter_map(plain_character).collect();
    let mut text = line.trim_end_matches("^M");
    while let Some(inner) = without_frame(text) {
        text = inner;
    }
    let text = text.strip_suffix("**").or_else(|| text.trim_end().strip_suffix('│')).unwrap_or(text);
    if text.trim_start().starts_with("```") {
        return text.replace('`', "");
    }
    let mut rows = text.split(PADDING);
    let first = rows.next().unwrap_or_default();
    rows.fold(first.to_string(), |joined, row| joined + row.trim_start())
}

/// Removes colour codes, and the NULs that a crash leaves.
pub(super) fn strip_controls(line: &str) -> Cow<'_, str> {
    if memchr::memchr2(0, 0x1b, line.as_bytes()).is_none() {
        return line.into();
    }
    let mut parts = line.split('\x1b');
    let first = parts.next().unwrap_or_default().to_string();
    let text = parts.fold(first, |text, part| text + after_colour_code(part).unwrap_or(part));
    if text.contains('\0') { text.replace('\0', "").into() } else { text.into() }
}

/// What follows `[31;1m`.
pub(super) fn after_colour_code(text: &str) -> Option<&str> {
    let rest =
        text.strip_prefix('[')?.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | '?'));
    rest.strip_prefix(|c: char| c.is_ascii_alphabetic())
}

/// Undoes a word processor's improvements.
fn plain_character(character: char) -> Option<char> {
    match character {
        '‘' | '’' | '‚' => Some('\''),
        '“' | '”' | '„' => Some('"'),
        '\u{a0}' | '\u{202f}' | '\u{2007}' | '\u{3000}' => Some(' '),
        // In text that was not UTF-8, a stray byte is most often one of these spaces or quotes.
        char::REPLACEMENT_CHARACTER => Some(' '),
        '\u{2010}' | '\u{2011}' => Some('-'),
        '\r' | '\u{feff}' | '\u{200b}' | '\u{ad}' => None,
        other => Some(other),
    }
}

fn without_frame(line: &str) -> Option<&str> {
    let text = line.trim_start();
    let after_bar = text.strip_prefix(['>', '│', '╷', '╵']).or_else(|| text.strip_prefix("| "));
    let after_bar = after_bar.map(|rest| rest.strip_prefix(' ').unwrap_or(rest));
    let after_bold = || text.strip_prefix("**").filter(|rest| !rest.starts_with([' ', '*']));
    // `gh run view --log` puts the job and the step first.
    let after_job = || after_ci_stamp(text.splitn(3, '\t').nth(2)?);
    let after_mark = after_bar.or_else(after_bold).or_else(|| text.strip_prefix("##[error]"));
    after_mark.or_else(|| after_ci_stamp(text)).or_else(after_job)
}

/// GitHub Actions and Azure Pipelines write seven decimals and a Z; Jenkins and GitLab use brackets.
fn after_ci_stamp(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[').unwrap_or(text);
    let length = inside.len() - Stamp::parse(inside.as_bytes())?.1.len();
    let (stamp, rest) = inside.split_at_checked(length)?;
    let rest = if text.starts_with('[') {
        rest.strip_prefix(']')?
    } else {
        let is_pipeline = stamp.len() == "2025-03-04T10:00:09.1234567Z".len();
        // Any other zoned stamp counts if what follows could not be a log's own host, level or tag.
        let frames_more = rest.trim_start().starts_with(['+', '"', '{', '}', '[', '│']) || is_stamped(rest);
        (stamp.ends_with('Z') && (is_pipeline || frames_more)).then_some(rest)?
    };
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

fn is_stamped(text: &str) -> bool {
    Stamp::parse(text.trim_start().as_bytes()).is_some()
}
