//! Removes whatever a terminal or a browser would act on instead of showing.

use std::borrow::Cow;

const ESCAPE: char = '\x1b';

/// `text` without escape sequences and invisible characters. Line feeds stay; other spacing becomes a space.
pub(super) fn strip(text: &str) -> Cow<'_, str> {
    // No early exit, so that the compiler checks many bytes at once.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~')) {
        return Cow::Borrowed(text);
    }
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        match c {
            ESCAPE => chars = after_escape(rest).chars(),
            '\u{9b}' => chars = after_control_sequence(rest).chars(),
            '\u{90}' | '\u{9d}'..='\u{9f}' => chars = after_control_string(rest).chars(),
            '\n' => kept.push(c),
            '\r' if rest.starts_with('\n') => {}
            '\t' | '\r' | '\u{2028}' | '\u{2029}' => kept.push(' '),
            _ if c.is_control() || is_invisible(c) => {}
            _ => kept.push(c),
        }
    }
    Cow::Owned(kept)
}

fn after_escape(rest: &str) -> &str {
    if let Some(sequence) = rest.strip_prefix('[') {
        after_control_sequence(sequence)
    } else if let Some(string) = rest.strip_prefix([']', 'P', '^', '_']) {
        after_control_string(string)
    } else {
        // Of the other escapes only these are seen in logs. A stray one must not eat a letter of a key.
        ["(B", "(0", ")0", "\\", "=", ">"].iter().find_map(|short| rest.strip_prefix(short)).unwrap_or(rest)
    }
}

/// CSI: parameters, then one final character.
fn after_control_sequence(rest: &str) -> &str {
    let rest = rest.trim_start_matches(|c| matches!(c, '!'..='?'));
    rest.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(rest)
}

/// OSC and its kin run to a terminator. Without one, the text stays.
fn after_control_string(rest: &str) -> &str {
    let end = rest.trim_start_matches(|c: char| !c.is_control());
    ["\x07", "\x1b\\", "\u{9c}"].iter().find_map(|terminator| end.strip_prefix(terminator)).unwrap_or(rest)
}

/// Bidirectional controls, zero-width characters and tags.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}
