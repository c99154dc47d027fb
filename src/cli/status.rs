//! How a command ends: its exit status, or why it could not do its job.

use std::io::{self, Write};

use crate::redact::Redacted;
use crate::report::Verdict;

/// The tool could not do its job.
pub(super) const TROUBLE: u8 = 2;

/// Why a command could not do its job: one sentence with the next step.
#[derive(Debug)]
pub(super) struct Failure(pub String);

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self(error.to_string())
    }
}

/// A command's exit status, if it did its job.
pub(super) type Status = Result<u8, Failure>;

/// Tells the user something on stderr. If that is closed, there is no one to tell.
pub(super) fn note(message: &str) {
    let _ = writeln!(io::stderr(), "aks-triage: {}", Redacted::new(message));
}

pub(super) fn status_of(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Healthy => 0,
        Verdict::Failed | Verdict::Degraded => 1,
        Verdict::Inconclusive => 3,
    }
}
