//! Values after a colon or a mere space, where a secret's name may as well be a word of a sentence.

use super::names::{self, Kind};
use super::syntax::{
    self, after_quote, byte, byte_before, has, has_before, is_any, is_word, skip, skip_back, skip_gap, slice,
};
use super::{MASK, Span, values};

/// `password: value`, as against the prose of `failed to get token: connection refused`.
pub(super) fn labelled_value(text: &[u8], key: &Span, kind: Kind, at: usize) -> Option<Span> {
    let name = slice(text, key.clone());
    let start = skip_gap(text, at);
    // Go prints a header as `X-Api-Key:[value]`.
    if start == at && byte(text, start) == b'[' && !has(text, start, MASK) {
        return Some(start + 1..skip(text, start, |b| !b"]\n".contains(&b)));
    }
    let span = syntax::value(text, start);
    let value = slice(text, span.clone());
    let is_on_own_line = slice(text, at..start).contains(&b'\n');
    let opens_line = byte_before(text, skip_back(text, key.start, |b| b == b' ')) == b'\n';
    let is_no_prose = names::is_variable(name) || names::is_header(name);
    let is_certain = kind == Kind::Password || (kind == Kind::Token && (opens_line || is_no_prose));
    // A paste has lost its indentation by now.
    let is_aligned = has_before(text, key.start, "  ") || has(text, at, "  ");
    let is_setting = is_aligned || (opens_line && (kind == Kind::Password || names::is_variable(name)));
    let is_complaint =
        ["not ", "unbound ", "command not ", "parameter "].iter().any(|it| has(text, start, it));
    if is_certain && is_setting && !is_complaint && !is_on_own_line && span.start == start {
        let scalar = values::yaml_scalar(text, start);
        let is_shown = !values::is_placeholder(value) && !has(text, start, MASK);
        return (scalar.start > start || is_shown).then_some(scalar);
    }
    let is_secret = if kind == Kind::Parameter {
        values::looks_like_password(value)
    } else if span.start > start {
        is_certain || !value.contains(&b' ')
    } else if byte(text, span.end) == b':' || has(value, 0, "http") || has(value, 0, "AADSTS") {
        false
    } else if is_word(value.strip_suffix(b".").unwrap_or(value)) {
        let next = byte(text, span.end);
        let stands_alone = start == at || next == b'\n' || (names::is_header(name) && syntax::is_quote(next));
        is_certain && !is_on_own_line && stands_alone
    } else {
        let is_address = value.contains(&b'.') && !value.iter().any(u8::is_ascii_uppercase);
        let is_field = value.iter().position(|&b| b == b'=').is_some_and(|end| is_word(slice(value, 0..end)));
        is_certain || values::looks_made_up(value) || (value.len() >= 12 && !is_address && !is_field)
    };
    is_secret.then_some(span)
}

/// A value with no sign before it: `the password is Hunter2`, `setx API_KEY Hunter2`, `("DB_PASSWORD", "hunter")`.
pub(super) fn spoken_value(text: &[u8], key: &Span, kind: Kind, key_end: usize) -> Option<Span> {
    const LINKS: [&str; 7] = ["/", " is ", " was ", " to ", " -> ", " | ", ","];
    let link = LINKS.iter().find(|link| has(text, key_end, link)).map_or(0, |link| link.len());
    let start = skip_gap(text, key_end + link);
    let is_in_path = byte(text, key_end) == b'/' || b"./".contains(&byte_before(text, key.start));
    if start == key_end || (kind == Kind::Doubtful && is_in_path) || syntax::is_go_field(text, start) {
        return None;
    }
    let span = syntax::value(text, start);
    let (name, value) = (slice(text, key.clone()), slice(text, span.clone()));
    let is_key = after_quote(text, span.end).is_some_and(|end| byte(text, end) == b':');
    let is_quoted = span.start > start && !is_key && !value.contains(&b'=') && !names::is_variable(value);
    let is_tuple = key_end > key.end
        && byte(text, key_end) == b','
        && names::is_variable(name)
        && kind != Kind::Doubtful;
    let is_missing = ["\" not found", "' not found", " not found", " was not found"]
        .iter()
        .any(|it| has(text, span.end, it));
    let is_secret = (is_quoted
        && (is_tuple || (is_any(name, &["password"]) && key_end == key.end && link == 0)))
        || (kind == Kind::Password && values::looks_like_password(value))
        || values::looks_made_up(value);
    (is_secret && !is_missing).then_some(span)
}
