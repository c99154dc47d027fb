//! Error lines, kept whether or not a signal knows them: for the grammar, for the reader, and for a comparison.

use std::ops::Range;

use super::Log;
use super::sighting::{Sighting, Source, Spot, Value};
use crate::logs::errors::{self, Severity};
use crate::logs::mask;
use crate::rules::Match;

/// Lines that agree this far, after masking, are one error.
const TELLING_LENGTH: usize = 512;
/// An error goes on over at most this many more lines.
const MOST_CONTINUATIONS: usize = 6;

/// What is known of an error line wherever it stands.
#[derive(Clone, Debug)]
pub(super) struct ErrorLine {
    /// `None` if it only sounds like one.
    severity: Option<Severity>,
    masked: String,
    /// The signals that fired on it, separated by spaces.
    signals: String,
}

impl ErrorLine {
    /// `None` if healthy nodes print it too.
    pub(super) fn of(
        log: &Log<'_>,
        message: &[u8],
        severity: Option<Severity>,
        matches: &[Match],
    ) -> Option<Self> {
        if matches.iter().any(|found| log.rules.matcher.is_harmless(found.signal)) {
            return None;
        }
        // A chain of errors ends with its reason.
        let (start, end) = message.split_at(message.len().min(TELLING_LENGTH / 2));
        let telling = [start, &end[end.len().saturating_sub(TELLING_LENGTH / 2)..]].concat();
        let signals: Vec<_> = matches.iter().map(|found| found.signal.to_string()).collect();
        Some(Self { severity, masked: mask(&String::from_utf8_lossy(&telling)), signals: signals.join(" ") })
    }

    /// The gravest come first in a key, and so survive the cap.
    pub(super) fn sighting<'r>(&self, spot: &Spot<'_>, span: Range<usize>) -> Sighting<'r> {
        let mut sighting = Sighting::new(Source::ErrorLine, span, spot.header.stamp);
        let grade = Severity::GRAVEST_FIRST.iter().position(|it| Some(*it) == self.severity).unwrap_or(9);
        sighting.note("grade", Value::Text(grade.to_string().into()));
        sighting.note("masked", Value::Text(self.masked.clone().into()));
        sighting.note("signals", Value::Text(self.signals.clone().into()));
        sighting
    }
}

/// The message at `spot`, with the lines below that finish it.
pub(super) fn whole_error(text: &str, spot: &Spot<'_>) -> Range<usize> {
    let mut span = spot.message.clone();
    let below = text.get(span.end..).unwrap_or_default().split_inclusive('\n');
    let mut end = span.end;
    for (nth, line) in below.enumerate().take(MOST_CONTINUATIONS + 1) {
        // The first piece is the end of the line itself.
        if nth > 0 && !errors::continues(text.get(span.clone()).unwrap_or_default(), line.trim_end()) {
            break;
        }
        (span.end, end) = (if nth > 0 { end + line.trim_end().len() } else { span.end }, end + line.len());
    }
    span
}
