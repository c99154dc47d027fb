//! Undoes JSON and HTML escapes, however often they were applied, and splits flattened output again.

use super::wraps::{NARROWEST, WIDEST};
use super::{Unwrapped, frames};

/// What follows these began on a new line, before the portal flattened it.
const OPENERS: [&str; 4] = ["[stdout]", "[stderr]", "\"Output\": \"", "\"Output\":\""];
/// These began a new line.
const CLOSERS: [&str; 4] = ["[stdout]", "[stderr]", "\", \"Error\":", "\",\"Error\":"];
const ENTITIES: [(&str, &str); 6] =
    [("&quot;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];

pub(super) fn undo(escaped: &Unwrapped) -> Unwrapped {
    split(&escaped.rewritten(unescape))
}

impl Unwrapped {
    /// Applies `step` from left to right. It consumes some text, says how much, and writes what replaces it.
    fn rewritten(&self, mut step: impl FnMut(&str, &mut String) -> usize) -> Self {
        let mut result = Self::default();
        let mut origins = self.origins.iter().peekable();
        let mut offset = 0;
        while offset < self.text.len() {
            while let Some((_, line)) = origins.next_if(|(start, _)| *start <= offset) {
                result.origins.push((result.text.len(), *line));
            }
            offset += step(&self.text[offset..], &mut result.text);
        }
        result
    }
}

fn copy_character(rest: &str, out: &mut String) -> usize {
    let length = rest.ceil_char_boundary(1);
    out.push_str(&rest[..length]);
    length
}

fn unescape(rest: &str, out: &mut String) -> usize {
    if rest.starts_with('&')
        && let Some((entity, text)) = ENTITIES.iter().find(|(entity, _)| rest.starts_with(entity))
    {
        out.push_str(text);
        return entity.len();
    }
    let after = rest.trim_start_matches('\\');
    let slashes = rest.len() - after.len();
    if slashes == 0 {
        return copy_character(rest, out);
    }
    let keeps_backslash =
        |out: &str| !after.starts_with("n[") && !after.starts_with("r\\") && in_windows_path(out);
    match after.as_bytes() {
        [b'n' | b'r' | b't', ..] if keeps_backslash(out) || is_bash_pattern(out, after) => {}
        _ if let Some(length) = word_wrap(out, after) => return slashes + length,
        [b'n', ..] => return replace(out, "\n", slashes + 1),
        // Progress meters end their lines with a bare carriage return.
        [b'r', next, ..] if *next != b'\\' => return replace(out, "\n", slashes + 1),
        [b'r', ..] => return slashes + 1,
        [b't', ..] => return replace(out, "\t", slashes + 1),
        [b'"' | b'/', ..] => return slashes,
        [b'u', ..] => {
            let code = after.get(1..5).and_then(|hex| u32::from_str_radix(hex, 16).ok());
            match code.and_then(char::from_u32) {
                Some('\x1b') => {
                    return rest.len() - frames::after_colour_code(&after[5..]).unwrap_or(&after[5..]).len();
                }
                Some('‘' | '’') => return replace(out, "'", slashes + 5),
                Some(character) => return replace(out, character.encode_utf8(&mut [0; 4]), slashes + 5),
                None => {}
            }
        }
        _ => {}
    }
    replace(out, "\\", slashes)
}

fn replace(out: &mut String, with: &str, consumed: usize) -> usize {
    out.push_str(with);
    consumed
}

/// PowerShell wraps an error before it is escaped, and leaves the space at the end of the full line. Given the
/// text on both sides of an escape's backslashes, the length of the rest of such a line break.
fn word_wrap(before: &str, after: &str) -> Option<usize> {
    let line_feed = after.strip_prefix("r\\").map_or(after, |rest| rest.trim_start_matches('\\'));
    let next = line_feed.strip_prefix('n').filter(|_| before.ends_with(' '))?;
    let line =
        before[before.ceil_char_boundary(before.len().saturating_sub(WIDEST))..].rsplit('\n').next()?;
    let is_from_windows = line_feed.len() < after.len() || line.contains(" : ");
    let goes_on = !next.starts_with(['+', ' ', '\\']);
    (is_from_windows && line.len() >= NARROWEST && goes_on).then_some(after.len() - next.len())
}

/// Whether `text` ends inside something like `C:\k`, short of a file's extension.
fn in_windows_path(text: &str) -> bool {
    let mut word = text.bytes().rev().take(260).take_while(|byte| !b" \n\"'.".contains(byte)).peekable();
    let mut previous = b'\\';
    while let Some(byte) = word.next() {
        if byte == b':' && previous == b'\\' && word.next().is_some_and(|drive| drive.is_ascii_alphabetic()) {
            return word.peek().is_none_or(|before| !before.is_ascii_alphanumeric());
        }
        previous = byte;
    }
    false
}

/// Bash traces the right side of `[[ x == true ]]` as `\t\r\u\e`.
fn is_bash_pattern(before: &str, after: &str) -> bool {
    let follows_escape = before.as_bytes().iter().rev().nth(1) == Some(&b'\\');
    let opens_pattern = before.ends_with("= ") && after.as_bytes().get(1) == Some(&b'\\');
    opens_pattern || (follows_escape && !before.ends_with('\'') && !after.starts_with("n+"))
}

fn split(flat: &Unwrapped) -> Unwrapped {
    // The length of the text that follows the line being split.
    let (mut in_flat_trace, mut after_line) = (false, usize::MAX);
    flat.rewritten(|rest, out| {
        let at_line_start = out.is_empty() || out.ends_with('\n');
        if rest.len() < after_line {
            let line = rest.split('\n').next().unwrap_or(rest);
            (in_flat_trace, after_line) = (is_flat_trace(line), rest.len() - line.len());
        }
        if at_line_start {
            // Indentation would hide a traced command.
            let text = rest.trim_start_matches([' ', '\t']);
            if text.len() < rest.len() {
                return rest.len() - text.len();
            }
        }
        if !rest.starts_with(['[', '"', '+']) {
            return copy_character(rest, out);
        }
        let starts_command =
            in_flat_trace && out.ends_with(' ') && rest.trim_start_matches('+').starts_with(' ');
        let is_glued = rest.starts_with("+ '['") && !out.ends_with('+');
        if !at_line_start && (starts_command || is_glued || CLOSERS.iter().any(|it| rest.starts_with(it))) {
            out.push('\n');
        }
        match OPENERS.iter().find(|opener| rest.starts_with(*opener)) {
            Some(opener) => replace(out, &format!("{opener}\n"), opener.len()),
            None => copy_character(rest, out),
        }
    })
}

/// Whether `line` holds a shell trace whose line feeds became spaces.
fn is_flat_trace(line: &str) -> bool {
    line.contains(" + exit ")
        || line.contains(" + '[' ")
        || line.contains(" + timeout ")
        || line.contains(" + retrycmd")
}
