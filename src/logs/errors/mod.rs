//! Tells an error by its form, and machine output from what people wrote around it.

mod azure;
mod candidates;
mod levels;
mod prose;
#[cfg(test)]
mod tests;
mod wording;

pub(crate) use azure::{azure_code, azure_message};
pub(crate) use candidates::may_be_error;
pub(crate) use prose::{embedded_output, is_prose};

use levels::Level;

/// How strongly a line says that something failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    /// Worded as a failure but logged as a warning or less, or only hinting at one. Healthy nodes log many.
    Mention,
    /// A Warning event, a bad condition or a kernel warning.
    Warning,
    /// An error by its level or, if it has none, by its form.
    Error,
    /// The program or the kernel stops.
    Fatal,
}

impl Severity {
    pub(crate) const GRAVEST_FIRST: [Self; 4] = [Self::Fatal, Self::Error, Self::Warning, Self::Mention];
}

/// Whether `message` is worded like an error, at any level.
pub(crate) fn is_alarming(message: &[u8]) -> bool {
    explicit(None, message).is_some()
}

/// Whether `message`, a line after its syslog prefix, is an explicit error.
pub(crate) fn explicit(program: Option<&[u8]>, message: &[u8]) -> Option<Severity> {
    severity(program, message, true)
}

/// The same, if it is more than a mention. That is quicker to tell.
pub(crate) fn grave(program: Option<&[u8]>, message: &[u8]) -> Option<Severity> {
    severity(program, message, false)
}

fn severity(program: Option<&[u8]>, message: &[u8], wants_mentions: bool) -> Option<Severity> {
    let message = String::from_utf8_lossy(message);
    let text = unquoted(&message);
    // A shell trace shows commands, which may only speak of errors. PowerShell marks its errors the same way.
    if text.starts_with('+') && text.trim_start_matches('+').starts_with(' ') {
        let is_powershell = text.starts_with("+ CategoryInfo") || text.starts_with("+ FullyQualifiedErrorId");
        // These only classify the message above them, which says more.
        return is_powershell.then_some(Severity::Warning);
    }
    if let Some(severity) = wording::of_kernel(text, program == Some(b"kernel")) {
        return Some(severity);
    }
    match levels::level(text) {
        Some(Level::Stated(severity)) => Some(severity),
        Some(Level::Warned | Level::Lower) => {
            (wants_mentions && wording::is_failure(text)).then_some(Severity::Mention)
        }
        Some(Level::Normal) => None,
        None if wording::is_crash(text) => Some(Severity::Fatal),
        None => (azure_code(text).is_some() || wording::is_failure(text)).then_some(Severity::Error),
    }
}

/// Whether a pasted `message` that is no explicit error may still tell of a failure.
pub(crate) fn hinted(message: &[u8]) -> Option<Severity> {
    let message = String::from_utf8_lossy(message);
    let text = unquoted(&message);
    let is_output = match levels::level(text) {
        Some(Level::Warned) => true,
        Some(_) => false,
        // A command only speaks of errors, and a sentence with no mark of a machine is likelier a person's.
        None => !text.starts_with(['+', '$', '#']) && text.contains([':', '=', '[', '/', '_', '"']),
    };
    (is_output && wording::hints_at_failure(text)).then_some(Severity::Mention)
}

fn unquoted(message: &str) -> &str {
    message.trim_start_matches(['>', '*', '`', ' ', '\t']).trim_end()
}

/// Whether `next` is the rest of the error in `line`: the Message below a Code, or a chain that goes on.
pub(crate) fn continues(line: &str, next: &str) -> bool {
    let field = next.trim_start_matches([' ', '\t', '"', '>']);
    let key = field.split([':', '=']).next().unwrap_or_default().trim_end_matches('"');
    let is_message = ["message", "errormessage", "detail", "details", "subcode"]
        .iter()
        .any(|it| key.eq_ignore_ascii_case(it))
        && !field.ends_with(['[', '{']);
    let is_open = line.trim_end().ends_with(':') && !field.is_empty() && levels::level(field).is_none();
    is_open
        || key == "Inner error"
        || is_message && azure_message(line).is_none() && azure_code(line).is_some()
}

/// The longest start of `text` within `length` bytes.
fn head(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}
