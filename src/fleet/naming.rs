//! What a row's input is called.

use xxhash_rust::xxh3::xxh3_64;

use super::Row;
use crate::anonymize::anonymize;
use crate::report::{Redacted, Report};

/// How the reasons begin that name nothing. Others may name a file in the input, or a host.
const OUR_REASONS: [&str; 3] = ["it ", "the zip ", "permission denied"];
const WITHHELD: &str = "it could not be read; run without --anonymize to see why";

impl Row {
    pub(crate) fn input(&self) -> &Redacted {
        match self {
            Self::Report(report) => &report.input,
            Self::Error { input, .. } => input,
        }
    }

    /// The row under `name`. A reason loses the name, since reports show the two side by side.
    pub(crate) fn named(self, name: &Redacted) -> Self {
        match self {
            Self::Report(report) => Self::Report(Box::new(Report { input: name.clone(), ..*report })),
            Self::Error { error, .. } => {
                Self::Error { input: name.clone(), error: Redacted::new(&nameless(&error, name)) }
            }
        }
    }

    /// The row of one of the several nodes that `input` speaks of. It gets a name and a fingerprint of its own,
    /// or the nodes would count as copies of each other.
    pub(crate) fn one_of_several(report: Report, input: &str) -> Self {
        let node = report.node.name.as_deref().unwrap_or_default();
        let print = xxh3_64(format!("{} {node}", report.fingerprint).as_bytes());
        let (input, fingerprint) =
            (Redacted::new(&format!("{input}#{node}")), Redacted::new(&format!("{print:016x}")));
        Self::Report(Box::new(Report { input, fingerprint, ..report }))
    }

    /// The row for a public ticket, under an alias of `name`.
    pub(crate) fn anonymized(self, name: &str) -> Self {
        // Longer than one report's alias, and true to case, so that no two of a fleet's inputs share one.
        let alias = Redacted::new(&format!("input-{:012x}", xxh3_64(name.as_bytes()) >> 16));
        match self {
            Self::Report(report) => Self::Report(Box::new(anonymize(*report))).named(&alias),
            Self::Error { error, .. } => {
                let reason = nameless(&error, name);
                let is_ours =
                    OUR_REASONS.iter().any(|start| reason.starts_with(start)) && !reason.contains(": ");
                Self::Error { input: alias, error: Redacted::new(if is_ours { &reason } else { WITHHELD }) }
            }
        }
    }
}

fn nameless(error: &str, name: &str) -> String {
    match error.strip_prefix(name).filter(|predicate| predicate.starts_with(' ')) {
        Some(predicate) => format!("it{predicate}"),
        None => error.strip_prefix(&format!("cannot read {name}: ")).unwrap_or(error).to_owned(),
    }
}
