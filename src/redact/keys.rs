//! Secrets that are known by the key, flag or header before them.

use super::names::{self, Kind};
use super::syntax::{
    self, after_quote, byte, byte_before, has, has_before, is_any, is_word, skip, skip_back, skip_gap, slice,
};
use super::{Span, headers, labels, values};

/// The secret that follows `key`, if it is the name of one.
pub(super) fn secret_after(text: &[u8], key: &Span) -> Option<Span> {
    let name = slice(text, key.clone());
    if is_any(name, &["Basic", "Bearer"]) {
        let is_secret = |value: &[u8]| (value.len() >= 16 && !is_word(value)) || values::looks_made_up(value);
        return headers::credentials(text, key.end).filter(|span| is_secret(slice(text, span.clone())));
    }
    let is_in_query = byte(text, key.end) == b'='
        && (b"?&".contains(&byte_before(text, key.start)) || is_first_of_form(text, key));
    let kind = if is_in_query { names::kind_in_query(name) } else { names::kind_of(name) }?;
    // A value that is turned down must cost little, so it is judged by its start.
    let near = value_after(syntax::within_reach(text, key.end), key, kind)?;
    let value = slice(text, near);
    let is_secret = match kind {
        Kind::Doubtful => values::looks_made_up(value),
        Kind::Password => !has(value, 0, "http://") && !has(value, 0, "https://"),
        Kind::Token => !is_reference(text, key, value),
        _ => true,
    };
    (is_secret && !values::is_placeholder(value)).then(|| value_after(text, key, kind))?
}

/// As in `-d 'code=value&grant_type=...'`.
fn is_first_of_form(text: &[u8], key: &Span) -> bool {
    syntax::is_quote(byte_before(text, key.start))
        && byte(text, skip(syntax::within_reach(text, key.end), key.end + 1, syntax::is_name)) == b'&'
}

fn value_after(text: &[u8], key: &Span, kind: Kind) -> Option<Span> {
    let quote_end = after_quote(text, key.end).unwrap_or(key.end);
    let is_quoted = quote_end > key.end;
    // `os.environ["DB_PASSWORD"] = "..."`
    let key_end = quote_end + usize::from(is_quoted && byte(text, quote_end) == b']');
    let separator = skip(text, key_end, |b| b == b' ');
    match byte(text, separator) {
        b'=' | b':' if kind == Kind::Authorization => headers::authorization(text, separator + 1),
        b':' if kind == Kind::Cookie && !is_quoted => headers::cookies(text, separator + 1),
        b'=' | b':' if has(text, separator, "=>") || has(text, separator, ":= ") => {
            Some(syntax::value(text, skip_gap(text, separator + 2)))
        }
        b'=' => Some(assigned_value(text, key, separator)),
        b':' if is_quoted => Some(member_value(text, separator + 1)),
        b':' => labels::labelled_value(text, key, kind, separator + 1),
        b'>' if byte_before(text, key.start) == b'<' => element_value(text, separator + 1),
        _ if byte(text, key.start) == b'-' => flag_value(text, key_end),
        _ => labels::spoken_value(text, key, kind, key_end),
    }
}

/// Whether `value` is the name of a Kubernetes Secret, which says what failed, and not its content.
fn is_reference(text: &[u8], key: &Span, value: &[u8]) -> bool {
    let name = slice(text, key.clone());
    if names::is_variable(name) || !has_before(text, key.end, "secret") {
        return false;
    }
    let line_end = syntax::line_end(syntax::within_reach(text, key.end), key.end);
    let line = slice(text, skip_back(text, key.start, |b| b != b'\n')..line_end);
    // Without its namespace, a name could be a password, unless the key or the line speaks of objects.
    let is_beside_pod =
        name == b"secret" && ["namespace=", " pod="].iter().any(|it| syntax::contains(line, it));
    let is_for_name =
        ["PullSecret", "pull-secret", "tlsSecret"].iter().any(|it| has_before(text, key.end, it));
    values::is_object(value)
        || (values::is_object_name(value) && (is_for_name || (is_beside_pod && value.contains(&b'-'))))
}

/// `password=value`, `Password = "value"`, the shell's `'PASSWORD=two words'`, and a connection string's
/// `;Password=two words;` or `Pwd={a;b}`.
fn assigned_value(text: &[u8], key: &Span, equals: usize) -> Span {
    let start = equals + if has(text, equals, "== ") { 2 } else { 1 };
    let opening = byte_before(text, key.start);
    let until =
        |ends: &[u8]| skip(syntax::within_reach(text, start), start, |b| b != b'\n' && !ends.contains(&b));
    if byte_before(text, equals) == b' ' {
        syntax::value(text, skip_gap(text, start))
    } else if equals > key.end || after_quote(text, start).is_some() {
        syntax::value(text, start)
    } else if opening == b'\'' && !is_first_of_form(text, key) {
        syntax::quoted_value(text, start, b'\'', 0)
    } else if opening == b';' && byte(text, start) == b'{' && byte(text, until(b"}")) == b'}' {
        start..until(b"}") + 1
    } else if opening == b';' && byte(text, until(b";\"'=")) == b';' && ends_setting(text, until(b";")) {
        start..until(b";")
    } else if opening == b'"'
        && names::is_variable(slice(text, key.clone()))
        && byte(text, until(b"\"=")) == b'"'
    {
        // One entry of a list of variables.
        start..skip_back(text, until(b"\""), |b| b == b'\\').max(syntax::value(text, start).end)
    } else {
        syntax::value(text, start)
    }
}

/// Whether the `;` at `at` ends a connection string, or stands before its next setting.
fn ends_setting(text: &[u8], at: usize) -> bool {
    let name_end = skip(syntax::within_reach(text, at), at + 1, |b| b.is_ascii_alphabetic() || b == b' ');
    byte(text, name_end) == b'=' || b" \n\"'\\".contains(&byte(text, at + 1))
}

/// `"secret": "value"`, and a header's `"X-Api-Key": ["value"]`.
fn member_value(text: &[u8], at: usize) -> Span {
    let start = skip_gap(text, at);
    let start = start + usize::from(byte(text, start) == b'[' && after_quote(text, start + 1).is_some());
    match after_quote(text, start) {
        Some(_) => syntax::value(text, start),
        // What an object holds has names of its own.
        None => start..skip(text, start, |b| !b" \n,{}".contains(&b)),
    }
}

/// `<UserPassword>value</UserPassword>`
pub(super) fn element_value(text: &[u8], start: usize) -> Option<Span> {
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
