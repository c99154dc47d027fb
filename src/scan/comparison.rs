//! What the scan keeps besides signals, in a short log or when two nodes are to be compared.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::Log;
use super::sighting::{Sighting, Source, Spot, Value};
use crate::logs::mask;

const ALARMING: [&str; 33] = [
    "error",
    "fail",
    "fatal",
    "panic",
    "unable",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "denied",
    "refused",
    "timed out",
    "timeout",
    "invalid",
    "unauthorized",
    "no such",
    "no space",
    "not found",
    "killed",
    "out of memory",
    "corrupt",
    "read-only",
    "fallen",
    "unexpected",
    "unknown ",
    "unsupported",
    "not supported",
    "forbidden",
    "exception",
    "mismatch",
    "not match",
    "n't match",
    "bug:",
];
static ALARMING_WORDS: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(ALARMING).ok());
static FLAG: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?-u)--[a-z][a-z0-9-]*=("[^"]*"|\S*)"#).ok());

/// The error line or the kubelet flags at `spot`. Anything that a provisioning command prints may be an error.
pub(super) fn sightings<'r>(log: &Log<'_>, spot: &Spot<'_>, is_command_output: bool) -> Vec<Sighting<'r>> {
    let message = spot.message();
    let sighting = |source, name, value| {
        let mut sighting = Sighting::new(source, spot.message.clone(), spot.header.stamp);
        sighting.note(name, value);
        sighting
    };
    if message.starts_with(b"KUBELET_FLAGS=") || memchr::memmem::find(message, b"] FLAG: --").is_some() {
        let flags = FLAG.iter().flat_map(|flag| flag.find_iter(message));
        let spans = flags.map(|flag| spot.message.start + flag.start()..spot.message.start + flag.end());
        return spans
            .map(|span| Sighting {
                span: span.clone(),
                ..sighting(Source::KubeletFlag, "flag", Value::Span(span))
            })
            .collect();
    }
    if !(is_command_output || is_alarming(message))
        || log.rules.matcher.is_harmless(spot.line(log.kind, false))
    {
        return Vec::new();
    }
    let masked = mask(&String::from_utf8_lossy(&message[..message.len().min(512)]));
    vec![sighting(Source::ErrorLine, "masked", Value::Text(masked.into()))]
}

/// Whether `message` is worded like an error.
pub(crate) fn is_alarming(message: &[u8]) -> bool {
    let has_error_level = matches!(message, [b'E' | b'F', b'0' | b'1', b'0'..=b'9', ..]);
    has_error_level || ALARMING_WORDS.as_ref().is_some_and(|words| words.is_match(message))
}
