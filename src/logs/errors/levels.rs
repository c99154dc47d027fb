//! The level that a line gives itself.

use super::{Severity, head};

/// A level stands among the prefixes of a line, and never further in than this.
const PREFIX: usize = 160;

#[derive(Clone, Copy)]
pub(super) enum Level {
    Stated(Severity),
    Warned,
    /// Less than a warning.
    Lower,
    /// A row that says that all is well, whatever words it uses.
    Normal,
}

pub(super) fn level(text: &str) -> Option<Level> {
    condition(text).or_else(|| first_marker(head(text, PREFIX))).or_else(|| field(text))
}

/// `E0416 01:06:04`, `ERROR`, `[error]`, `[FATAL][88]`, or the type of an event. The first decides: the rest is message.
fn first_marker(prefix: &str) -> Option<Level> {
    let mut words = prefix.split([' ', '\t', '|']).filter(|word| !word.is_empty()).peekable();
    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or("");
        let is_reason = next.starts_with(|c: char| c.is_ascii_uppercase());
        let bracketed = word.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        let bare = word.trim_matches([':', '*', ',', '"']);
        let level = match word {
            "Warning" if is_reason => Some(Level::Stated(Severity::Warning)),
            // Kubernetes files a node's bad turns as Normal events too.
            "Normal" if is_reason && is_bad_turn(next) => Some(Level::Stated(Severity::Warning)),
            "Normal" if is_reason => Some(Level::Normal),
            _ if word.starts_with("level=") || word.starts_with("msg=") => return None,
            _ if is_klog(bare) && next.contains(':') => named(&bare[..1]),
            _ if bare.len() > 2 && bare.bytes().all(|byte| byte.is_ascii_uppercase()) => named(bare),
            _ => bracketed.filter(|name| name.len() > 2).find_map(named),
        };
        if level.is_some() {
            return level;
        }
    }
    None
}

fn is_bad_turn(reason: &str) -> bool {
    ["NodeNotReady", "NodeHasDiskPressure"].contains(&reason)
        || ["Insufficient", "Failed", "Blocked", "NotAvailable"].iter().any(|word| reason.contains(word))
}

fn is_klog(word: &str) -> bool {
    matches!(word.as_bytes(), [b'I' | b'W' | b'E' | b'F', b'0' | b'1', day @ ..]
        if day.len() == 3 && day.iter().all(u8::is_ascii_digit))
}

/// `level=error` or `"level": "error"`
fn field(text: &str) -> Option<Level> {
    ["level=", "level\":", "Level\":", "severity\":", "lvl="].iter().find_map(|key| {
        let (_, value) = text.split_once(key)?;
        named(value.trim_start_matches([' ', '"']).split(|c: char| !c.is_ascii_alphabetic()).next()?)
    })
}

fn named(name: &str) -> Option<Level> {
    match name.to_ascii_lowercase().as_str() {
        "f" | "fata" | "fatal" | "panic" | "dpanic" | "crit" | "critical" | "emerg" => {
            Some(Level::Stated(Severity::Fatal))
        }
        "e" | "err" | "erro" | "error" | "severe" => Some(Level::Stated(Severity::Error)),
        "w" | "warn" | "warning" => Some(Level::Warned),
        "i" | "info" | "notice" | "debug" | "verbose" => Some(Level::Lower),
        _ => None,
    }
}

/// A row of `kubectl describe node`: the condition, then its status.
fn condition(text: &str) -> Option<Level> {
    const GOOD_IF_TRUE: [&str; 6] =
        ["Ready", "Registered", "Initialized", "Launched", "Healthy", "Scheduled"];
    let mut columns = text.split_whitespace();
    let (name, status) = (columns.next()?, columns.next()?);
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    // A scheduled reboot is bad if true, and a scheduled pod good.
    let is_good_if_true = GOOD_IF_TRUE.iter().any(|good| name.ends_with(good))
        && (!name.ends_with("Scheduled") || name == "PodScheduled");
    let is_bad = match status {
        "True" => !is_good_if_true,
        "False" | "Unknown" => is_good_if_true,
        _ => return None,
    };
    Some(if is_bad { Level::Stated(Severity::Warning) } else { Level::Normal })
}
