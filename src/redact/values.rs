//! What a value is, going by the value alone.

use super::Span;
use super::syntax::{self, REACH, byte, contains, has, is_any, is_word, skip, skip_back, slice};

/// Whether a value only stands for a secret: `<secret>`, `$TOKEN`, `***`, `false`, an exit code, a file.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    const DIRECTORIES: [&str; 10] =
        ["/etc/", "/var/", "/run/", "/opt/", "/usr/", "/tmp/", "/home/", "/root/", "/mnt/", "c:\\"];
    let is_variable = |name: &[u8]| name.iter().all(|b| b.is_ascii_uppercase() || b"_{}".contains(b));
    let value = slice(value, 0..skip_back(value, value.len(), |b| b".)`".contains(&b)));
    match value {
        // Go prints a field that is unset, or that is a structure, with the fields after it.
        [b'n', b'i', b'l', b',', ..] => true,
        [b'&', b'A'..=b'Z', ..] if byte(value, skip(value, 1, |b| b.is_ascii_alphabetic())) == b'{' => true,
        _ if value.len() > REACH => false,
        [b'<', name @ .., b'>'] | [b'{', name @ .., b'}'] if is_word(name) || is_variable(name) => true,
        [b'$', b'(', command @ ..] if is_word(command) || is_variable(command) => true,
        [b'$', name @ ..] if is_variable(name) => true,
        _ => {
            value.iter().all(|b| b"*{}[]|>-+".contains(b))
                || (value.len() <= 3 && value.iter().all(u8::is_ascii_digit))
                || is_any(value, &["true", "false", "null", "nil", "none", "redacted", "<set"])
                || DIRECTORIES.iter().any(|directory| has(value, 0, directory))
        }
    }
}

/// Whether `value` mixes its characters as password rules demand, and as names, paths and versions seldom do.
pub(super) fn looks_made_up(value: &[u8]) -> bool {
    let value = first_field(value);
    let classes: [fn(&u8) -> bool; 4] =
        [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit, |b| b"!#$%&*+@^~".contains(b)];
    let name_end = skip(value, 0, |b| syntax::is_name(b) || b == b'.');
    let is_field = byte(value, name_end) == b'=' && skip(value, name_end, |b| b == b'=') < value.len();
    let is_path =
        byte(value, name_end) == b'/' && !slice(value, 0..name_end).iter().any(u8::is_ascii_uppercase);
    let is_file = value.contains(&b'.') && value.rsplit(|b| *b == b'.').next().is_some_and(is_word);
    // It is judged where it is decoded.
    let is_escaped =
        value.windows(3).any(|three| matches!(three, [b'%', b'2' | b'3', low] if low.is_ascii_hexdigit()));
    let is_known = ["-", "$", "<", "Standard_", "MC_", "c:\\"].iter().any(|start| has(value, 0, start));
    value.len() >= 6
        && classes.iter().filter(|class| value.iter().any(class)).count() >= 3
        && !(is_field || is_path || is_file || is_escaped || is_known || contains(value, "://"))
}

/// Also `hunter2`, where a password is expected.
pub(super) fn looks_like_password(value: &[u8]) -> bool {
    let word = first_field(value);
    let is_plain = word.iter().all(u8::is_ascii_alphanumeric)
        && word.iter().any(u8::is_ascii_digit)
        && word.iter().any(u8::is_ascii_lowercase);
    (word.len() >= 6 && is_plain) || looks_made_up(value)
}

/// `value` up to the punctuation of a structure or a sentence.
fn first_field(value: &[u8]) -> &[u8] {
    let end = skip(syntax::within_reach(value, 0), 0, |b| !b" ,;{}[]()\"'".contains(&b));
    slice(value, 0..skip_back(value, end, |b| b".:!?".contains(&b)))
}

/// Whether `value` is a Kubernetes object's `namespace/name`.
pub(super) fn is_object(value: &[u8]) -> bool {
    first_field(value).split(|b| *b == b'/').map(is_object_name).eq([true, true])
}

pub(super) fn is_object_name(value: &[u8]) -> bool {
    byte(value, 0).is_ascii_lowercase()
        && value.iter().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"-.".contains(b))
}

/// The value of a YAML key whose text starts at `start`: the rest of the line, or the next line after `|` or `>-`.
pub(super) fn yaml_scalar(text: &[u8], start: usize) -> Span {
    let ends_line = |&at: &usize| byte(text, at) == b'\n' || has(text, at, "\\n") || has(text, at, "#012");
    let end = (start..text.len()).find(ends_line).unwrap_or(text.len().max(start));
    if byte(text, end) != b'\n' || !is_any(slice(text, start..end), &["|", "|-", "|+", ">", ">-"]) {
        return start..end;
    }
    let next = syntax::message_start(text, end + 1);
    next..syntax::line_end(text, next)
}
