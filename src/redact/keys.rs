//! Secrets that are known by the key, flag or header before them.

use super::syntax::{
    self, after_quote, byte, byte_before, has, is_any, is_word, skip, skip_back, skip_gap, slice,
};
use super::{Span, shapes};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// May be an ordinary word.
    Password,
    /// Made by a machine, and often named in prose.
    Token,
    /// Means a secret only in a query string or as a quoted key.
    Parameter,
    /// A header, whose value starts with a scheme.
    Authorization,
}

/// Last words of keys, in lower case and without `-` or `_`.
const ENDINGS: [(&str, Kind); 25] = [
    ("password", Kind::Password),
    ("passwd", Kind::Password),
    ("passphrase", Kind::Password),
    ("clientsecret", Kind::Password),
    ("secret", Kind::Token),
    ("token", Kind::Token),
    ("accesskey", Kind::Token),
    ("accountkey", Kind::Token),
    ("agentkey", Kind::Token),
    ("apikey", Kind::Token),
    ("clientkey", Kind::Token),
    ("privatekey", Kind::Token),
    ("secretkey", Kind::Token),
    ("sharedkey", Kind::Token),
    ("subscriptionkey", Kind::Token),
    ("workspacekey", Kind::Token),
    ("keydata", Kind::Token),
    ("customdata", Kind::Token),
    ("protectedsettings", Kind::Token),
    ("secretcontent", Kind::Token),
    ("principalfilecontent", Kind::Token),
    ("clientassertion", Kind::Token),
    ("signature", Kind::Parameter),
    ("authorization", Kind::Authorization),
    ("cookie", Kind::Parameter),
];

const SCHEMES: [&str; 7] = ["Basic", "Bearer", "Digest", "Negotiate", "NTLM", "SharedKey", "Token"];

/// The secret that follows `key`, if it is the name of one.
pub(super) fn secret_after(text: &[u8], key: &Span) -> Option<Span> {
    let name = slice(text, key.clone());
    if is_any(name, &["Basic", "Bearer"]) {
        return credentials(text, key.end)
            .filter(|span| span.len() >= 16 && !is_word(slice(text, span.clone())));
    }
    let kind = kind_of(name)?;
    let key_end = after_quote(text, key.end).unwrap_or(key.end);
    let is_quoted = key_end > key.end;
    let separator = skip(text, key_end, |b| b == b' ');
    let value = match byte(text, separator) {
        b'=' | b':' if kind == Kind::Authorization => header_value(text, separator + 1)?,
        b'=' => assigned_value(text, key, separator),
        b':' if is_quoted => member_value(text, separator + 1),
        _ if kind == Kind::Parameter => return None,
        b':' => labelled_value(text, key, kind, separator + 1)?,
        b'>' if byte_before(text, key.start) == b'<' => element_value(text, separator + 1)?,
        _ if name.starts_with(b"-") => flag_value(text, key_end)?,
        _ => return None,
    };
    (!syntax::is_placeholder(slice(text, value.clone()))).then_some(value)
}

fn kind_of(name: &[u8]) -> Option<Kind> {
    if name.len() < 5 {
        return is_any(name, &["sig", "auth", "pwd", "pass"]).then_some(Kind::Parameter);
    }
    // These are too short to count at the end of just any word.
    let ends_with = |end: &str| is_any(slice(name, name.len().saturating_sub(end.len())..name.len()), &[end]);
    if ["_pwd", "-pwd", "_pass", "-pass"].into_iter().any(ends_with) {
        return Some(Kind::Password);
    }
    // Nearly every word leaves here, on its last three letters.
    let mut last = *name.last_chunk::<3>()?;
    last.make_ascii_lowercase();
    if !matches!(
        &last,
        b"ord"
            | b"swd"
            | b"ase"
            | b"ret"
            | b"ken"
            | b"key"
            | b"ata"
            | b"ngs"
            | b"ent"
            | b"ion"
            | b"ure"
            | b"kie"
    ) {
        return None;
    }
    let letters = || name.iter().rev().filter(|b| b.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase);
    ENDINGS
        .iter()
        .find(|(ending, _)| letters().take(ending.len()).eq(ending.bytes().rev()))
        .map(|(_, kind)| *kind)
}

/// `password=value`, `Password = "value"`, and the shell's `'PASSWORD=two words'`.
fn assigned_value(text: &[u8], key: &Span, equals: usize) -> Span {
    let start = equals + if has(text, equals, "== ") { 2 } else { 1 };
    if byte_before(text, equals) == b' ' {
        syntax::value(text, skip_gap(text, start))
    } else if byte_before(text, key.start) == b'\'' && equals == key.end && after_quote(text, start).is_none()
    {
        syntax::quoted_value(text, start, b'\'', 0)
    } else {
        syntax::value(text, start)
    }
}

/// `"secret": "value"`, and a template parameter's `"secret": {"value": "value"}`.
fn member_value(text: &[u8], at: usize) -> Span {
    let start = skip_gap(text, at);
    if byte(text, start) == b'{' {
        let inner = after_quote(text, skip_gap(text, start + 1)).filter(|&inner| has(text, inner, "value"));
        let colon = inner.and_then(|inner| after_quote(text, inner + "value".len()));
        return colon.map_or(start..start, |colon| syntax::value(text, skip_gap(text, colon + 1)));
    }
    match after_quote(text, start) {
        Some(_) => syntax::value(text, start),
        None => start..skip(text, start, |b| !b" \n,}".contains(&b)),
    }
}

/// `password: value`, as against the prose of `failed to get token: connection refused`.
fn labelled_value(text: &[u8], key: &Span, kind: Kind, at: usize) -> Option<Span> {
    // Prose is never long, so a value that is turned down has cost little.
    let start = skip_gap(text, at);
    let near = syntax::within_reach(text, start);
    let span = syntax::value(near, start);
    let value = slice(text, span.clone());
    let opens_line = byte_before(text, skip_back(text, key.start, |b| b == b' ')) == b'\n';
    let is_certain = kind == Kind::Password || opens_line;
    let is_secret = if span.start > start {
        is_certain || !value.contains(&b' ')
    } else if byte(text, span.end) == b':' || has(value, 0, "http") || has(value, 0, "AADSTS") {
        false
    } else if is_word(value.strip_suffix(b".").unwrap_or(value)) {
        is_certain && byte(text, span.end) == b'\n' && !slice(text, at..start).contains(&b'\n')
    } else {
        let is_address = value.contains(&b'.') && !value.iter().any(u8::is_ascii_uppercase);
        let is_field = value.iter().position(|&b| b == b'=').is_some_and(|end| is_word(slice(value, 0..end)));
        is_certain || (value.len() >= 12 && !is_address && !is_field)
    };
    is_secret.then(|| syntax::value(text, start))
}

/// `<UserPassword>value</UserPassword>`
fn element_value(text: &[u8], start: usize) -> Option<Span> {
    let end = skip(text, start, |b| !matches!(b, b'<' | b'\n'));
    has(text, end, "</").then_some(start..end)
}

/// `--password value`, unless another flag or prose (`--token is deprecated`) follows.
pub(super) fn flag_value(text: &[u8], flag_end: usize) -> Option<Span> {
    const PROSE: [&str; 12] =
        ["and", "argument", "flag", "for", "has", "in", "is", "must", "option", "or", "to", "with"];
    let start = skip_gap(text, flag_end + usize::from(byte(text, flag_end) == b','));
    let is_quoted_list = syntax::is_quote(byte_before(text, flag_end)) && after_quote(text, start).is_some();
    if start == flag_end || (byte(text, flag_end) == b',' && !is_quoted_list) {
        return None;
    }
    let span = syntax::value(text, start);
    let value = slice(text, span.clone());
    let is_flag =
        span.start == start && (value.starts_with(b"--") || value.strip_prefix(b"-").is_some_and(is_word));
    (!is_flag && !is_any(value, &PROSE)).then_some(span)
}

/// `Authorization: Basic value`, also as JSON or Go prints it.
fn header_value(text: &[u8], at: usize) -> Option<Span> {
    let start = skip(text, skip_gap(text, at), |b| b"[\\\"'".contains(&b));
    let scheme = start..skip(text, start, syntax::is_name);
    match slice(text, scheme.clone()) {
        name if is_any(name, &["Digest"]) => {
            Some(skip_gap(text, scheme.end)..syntax::line_end(text, scheme.end))
        }
        name if is_any(name, &SCHEMES) => credentials(text, scheme.end),
        name => (name.len() >= 12 && !is_word(name)).then(|| syntax::value(text, start)),
    }
}

/// What follows an HTTP authentication scheme, unless it is a challenge such as `realm="..."`.
fn credentials(text: &[u8], scheme_end: usize) -> Option<Span> {
    let start = Some(skip_gap(text, scheme_end)).filter(|&start| start > scheme_end)?;
    let end = skip(text, start, |b| shapes::is_base64(b) || b"-_.~%:".contains(&b));
    let padded = skip(text, end, |b| b == b'=');
    let is_challenge = padded > end && is_word(slice(text, start..end));
    (!is_challenge).then_some(start..padded)
}
