//! Azure's Code and Message, as the portal, the CLI, Terraform and the SDKs print them.

use std::ops::Range;

/// gRPC's statuses are printed as a code too.
const NOT_AZURE: [&str; 4] = ["ExitCode", "StatusCode", "rpc error: code", "exit code"];

/// The innermost error code in `text`.
pub(crate) fn azure_code(text: &str) -> Option<Range<usize>> {
    let keyed =
        ["Code", "code", "CODE"].iter().flat_map(|key| text.match_indices(key)).filter_map(|(at, key)| {
            let end = at + key.len();
            let start =
                value_after(text, end).filter(|_| !NOT_AZURE.iter().any(|it| text[..end].ends_with(it)))?;
            name_at(text, start).filter(|name| !text[name.end..].starts_with('/'))
        });
    keyed.max_by_key(|name| name.start).or_else(|| in_brackets(text))
}

/// The message that goes with the innermost code.
pub(crate) fn azure_message(text: &str) -> Option<Range<usize>> {
    let code = azure_code(text)?;
    // The portal puts the code last.
    if let Some(before) = text[..code.start].strip_suffix(" (Code: ") {
        return Some(0..before.find(" More information").unwrap_or(before.len()));
    }
    let keys = ["Message", "message"].iter().flat_map(|key| text[code.end..].match_indices(key));
    let keyed = keys.filter_map(|(at, key)| value_after(text, code.end + at + key.len())).min();
    let start = keyed.or_else(|| text[code.end..].starts_with(") ").then_some(code.end + 2))?;
    let rest = text[start..].lines().next()?;
    let length = [" -----", ", Correlation ID", "\",", "\"}", "\" }", "\" Target=", "\" Details="]
        .iter()
        .filter_map(|end| rest.find(end))
        .min();
    let message = rest[..length.unwrap_or(rest.len())].trim_end_matches(['"', '\\', ' ', ',']);
    // An outer error holds the inner one as its message.
    (!message.is_empty() && !message.starts_with('{')).then_some(start..start + message.len())
}

/// Where the value starts, if a key ends at `end`.
fn value_after(text: &str, end: usize) -> Option<usize> {
    const PADDING: [char; 4] = ['"', '\'', '\\', ' '];
    let value = text[end..].trim_start_matches(PADDING).strip_prefix([':', '='])?.trim_start_matches(PADDING);
    Some(text.len() - value.len())
}

/// `(QuotaExceeded) Operation could not be completed`, at the start or after `ERROR: `.
fn in_brackets(text: &str) -> Option<Range<usize>> {
    let (before, _) = text.split_once('(')?;
    let name = name_at(text, before.len() + 1)?;
    let is_first = before.trim().is_empty() || before.ends_with(": ");
    (is_first && text[name.end..].starts_with(") ")).then_some(name)
}

/// A name in CamelCase.
fn name_at(text: &str, start: usize) -> Option<Range<usize>> {
    let name = text[start..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
    let is_name = name.len() >= 6
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.contains(|c: char| c.is_ascii_lowercase())
        && !matches!(name, "Success" | "Succeeded" | "Accepted" | "Created");
    is_name.then_some(start..start + name.len())
}
