//! The HTTP headers whose values have a grammar of their own.

use super::syntax::{self, byte, is_any, is_word, skip, skip_gap, slice};
use super::{Span, shapes, values};

const SCHEMES: [&str; 7] = ["Basic", "Bearer", "Digest", "Negotiate", "NTLM", "SharedKey", "Token"];

/// `Authorization: Basic value`, also as JSON or Go prints it.
pub(super) fn authorization(text: &[u8], at: usize) -> Option<Span> {
    let start = skip(text, skip_gap(text, at), |b| b"[\\\"'".contains(&b));
    let scheme = start..skip(text, start, syntax::is_name);
    match slice(text, scheme.clone()) {
        name if is_any(name, &["Digest"]) => {
            Some(skip_gap(text, scheme.end)..syntax::line_end(text, scheme.end))
        }
        name if is_any(name, &SCHEMES) => credentials(text, scheme.end),
        // A scheme of someone's own, or prose.
        name if is_word(name) => {
            credentials(text, scheme.end).filter(|it| values::looks_like_password(slice(text, it.clone())))
        }
        name => (name.len() >= 12 || values::looks_made_up(name)).then(|| syntax::value(text, start)),
    }
}

/// What follows an HTTP authentication scheme, unless it is a challenge such as `realm="..."`.
pub(super) fn credentials(text: &[u8], scheme_end: usize) -> Option<Span> {
    let start = Some(skip_gap(text, scheme_end)).filter(|&start| start > scheme_end)?;
    let end = skip(text, start, |b| shapes::is_base64(b) || b"-_.~%:!#$*@^".contains(&b));
    let padded = skip(text, end, |b| b == b'=');
    let is_challenge = padded > end && is_word(slice(text, start..end));
    (!is_challenge).then_some(start..padded)
}

/// `Cookie: session=value; other=value`, from the first value on.
pub(super) fn cookies(text: &[u8], at: usize) -> Option<Span> {
    let name = skip(text, at, |b| b" [".contains(&b));
    let equals = skip(text, name, |b| syntax::is_name(b) || b == b'.');
    let mut end = equals;
    while b"=;".contains(&byte(text, end)) {
        end = skip(text, skip(text, end + 1, |b| b == b' '), |b| !b" \n;\"'\\".contains(&b));
    }
    if byte(text, equals) == b'=' {
        return Some(equals + 1..end);
    }
    values::looks_like_password(slice(text, name..equals)).then(|| syntax::value(text, name))
}
