//! Secrets whose name stands in a neighbouring field: `{"name": "DB_PASSWORD", "value": "..."}`, in any notation.

use super::names::{self, Kind};
use super::syntax::{self, after_quote, byte, has, has_before, is_any, skip, skip_back, slice};
use super::{Span, keys, values};

/// Fields that hold a value or a name, besides those that end in that word.
const VALUE_FIELDS: [&str; 6] = ["val", "values", "data", "content", "default", "argument"];
const NAME_FIELDS: [&str; 8] = ["key", "--key", "ParameterKey", "variable", "env", "header", "-n", "for"];

/// How far from its value a name may stand: two lines with their prefixes.
const RECORD: usize = 300;

/// The secret that follows `field`, if that is the value of a record with a secret's name.
pub(super) fn secret_after(text: &[u8], field: &Span) -> Option<Span> {
    if !holds_value(text, field) {
        return None;
    }
    let near = syntax::within_reach(text, field.end);
    let value = value_of(near, field)?;
    // A name before the value is its own. Only in prose can a later one be.
    let is_prose = byte(text, field.end) == b' ' && after_quote(text, field.end + 1).is_some();
    let kind = match name_before(text, field).map(names::kind_of) {
        Some(kind) if kind.is_some() || !is_prose => kind,
        _ => names::kind_of(name_after(text, value.end)?),
    };
    let is_secret = match kind? {
        Kind::Doubtful => values::looks_made_up(slice(text, value.clone())),
        _ => !values::is_placeholder(slice(text, value.clone())),
    };
    is_secret.then(|| value_of(text, field))?
}

fn holds_value(text: &[u8], field: &Span) -> bool {
    has_before(text, field.end, "value") || is_any(slice(text, field.clone()), &VALUE_FIELDS)
}

/// What follows `field` and its separator.
fn value_of(text: &[u8], field: &Span) -> Option<Span> {
    let field_end = after_quote(text, field.end).unwrap_or(field.end);
    let separator = skip(text, field_end, |b| b == b' ');
    match byte(text, separator) {
        b'>' => return keys::element_value(text, separator + 1),
        b':' | b'=' => {}
        _ if byte(text, field.start) == b'-' => return keys::flag_value(text, field_end),
        _ if separator > field.end && field_end == field.end => {
            return after_quote(text, separator).map(|_| syntax::value(text, separator));
        }
        _ => return None,
    }
    let start = skip(text, separator + 1, |b| b" >[".contains(&b));
    if after_quote(text, start).is_some() {
        return Some(syntax::value(text, start));
    }
    // Go prints a variable's value with no quotes, whatever it holds, and then `ValueFrom`.
    let line = slice(text, start..syntax::line_end(syntax::within_reach(text, start), start));
    if let Some(next_field) = memchr::memmem::find(line, b"ValueFrom:") {
        return Some(start..start + next_field.saturating_sub(1));
    }
    if opens_line(text, field) {
        return Some(values::yaml_scalar(text, skip(text, separator + 1, |b| b == b' ')));
    }
    let bare = syntax::value(text, start);
    let ends_record = |&at: &usize| ["}", ",}", ",Name:"].iter().any(|end| has(text, at, end));
    let end = bare.clone().find(ends_record).unwrap_or(bare.end);
    Some(start..skip_back(text, end, |b| b"])".contains(&b)).max(start))
}

/// As a key of YAML or of a PowerShell list does, even behind a log's prefix.
fn opens_line(text: &[u8], field: &Span) -> bool {
    ["  ", "- ", "\n"].iter().any(|margin| has_before(text, field.start, margin))
}

fn name_before<'a>(text: &'a [u8], field: &Span) -> Option<&'a [u8]> {
    let earliest = field.start.saturating_sub(RECORD);
    let start = (earliest..field.start).rfind(|&at| is_boundary(text, at)).unwrap_or(earliest);
    // `az keyvault secret set` makes a secret of any name.
    if byte(text, field.start) == b'-' && syntax::contains(slice(text, start..field.start), " secret ") {
        return Some(b"secret");
    }
    let words: Vec<Span> = words_in(text, start..field.start).collect();
    let own = words.iter().rev().take_while(|word| !has_before(text, word.end, "value"));
    own.filter_map(|word| name_in(text, word)).next().or_else(|| {
        // A template's parameter: `"adminPassword": {"type": "SecureString", "value": "..."}`.
        let end = skip_back(text, start, |b| b" \n:\"\\".contains(&b));
        let name = slice(text, skip_back(text, end, syntax::is_name)..end);
        (byte(text, start) == b'{' && names::kind_of(name).is_some()).then_some(name)
    })
}

fn name_after(text: &[u8], value_end: usize) -> Option<&[u8]> {
    let latest = text.len().min(value_end + RECORD);
    let end = (value_end..latest).find(|&at| is_boundary(text, at)).unwrap_or(latest);
    words_in(text, value_end..end).find_map(|word| name_in(text, &word))
}

/// A brace, or the dash of a YAML list.
fn is_boundary(text: &[u8], at: usize) -> bool {
    match byte(text, at) {
        b'{' | b'}' => true,
        b'-' => byte(text, at + 1) == b' ' && b" \n".contains(&syntax::byte_before(text, at)),
        _ => false,
    }
}

fn words_in(text: &[u8], span: Span) -> impl Iterator<Item = Span> {
    let offset = span.start;
    syntax::runs(slice(text, span), syntax::is_name).map(move |word| offset + word.start..offset + word.end)
}

/// The name that follows `field`, if that is a field for one.
fn name_in<'a>(text: &'a [u8], field: &Span) -> Option<&'a [u8]> {
    let is_for_name = has_before(text, field.end, "name") || is_any(slice(text, field.clone()), &NAME_FIELDS);
    if !is_for_name || has_before(text, field.start, "</") {
        return None;
    }
    let near = syntax::within_reach(text, field.end);
    // Go's `invalid value "..." for flag -password`.
    let field_end = field.end + if has(text, field.end, " flag ") { " flag".len() } else { 0 };
    let start = skip(near, field_end, |b| b" :=>\"'\\".contains(&b));
    let end = skip(near, start, |b| syntax::is_name(b) || b"./:".contains(&b));
    (field.end < start && start < end).then(|| slice(text, start..end))
}
