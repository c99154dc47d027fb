//! What a row's input is called.

use xxhash_rust::xxh3::xxh3_64;

use super::Row;
use crate::anonymize::anonymize;
use crate::report::{Redacted, Report};

impl Row {
    pub(crate) fn input(&self) -> &Redacted {
        match self {
            Self::Report(report) => &report.input,
            Self::Error { input, .. } => input,
        }
    }

    pub(crate) fn named(self, name: &Redacted) -> Self {
        match self {
            Self::Report(report) => Self::Report(Box::new(Report { input: name.clone(), ..*report })),
            Self::Error { error, .. } => Self::Error { input: name.clone(), error },
        }
    }

    /// The row for a public ticket, under an alias of `name`.
    pub(crate) fn anonymized(self, name: &str) -> Self {
        // Longer than one report's alias, and true to case, so that no two of a fleet's inputs share one.
        let alias = Redacted::new(&format!("input-{:012x}", xxh3_64(name.as_bytes()) >> 16));
        match self {
            Self::Report(report) => Self::Report(Box::new(anonymize(*report))).named(&alias),
            Self::Error { error, .. } => {
                Self::Error { error: Redacted::new(&nameless(&error, name, &alias)), input: alias }
            }
        }
    }
}

/// Keeps a reason only if it is one of our own sentences, which name nothing but the input.
fn nameless(error: &str, name: &str, alias: &str) -> String {
    let predicate =
        error.strip_prefix(name).filter(|rest| rest.starts_with(" is ") || rest.starts_with(" holds "));
    let reason = (error.strip_prefix(&format!("cannot read {name}: ")))
        .filter(|why| why.starts_with("it ") || why.starts_with("permission denied"));
    match (predicate, reason) {
        (Some(predicate), _) => format!("{alias}{predicate}"),
        (_, Some(reason)) => format!("cannot read {alias}: {reason}"),
        _ => format!("cannot read {alias}; run without --anonymize to see why"),
    }
}
