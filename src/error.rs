//! Why an input could not be diagnosed at all. A loss that leaves something to diagnose is a
//! [`Problem`](crate::report::Problem) instead.

use crate::redact::Redacted;

/// Why no diagnosis could be made. Each displays as one sentence with the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The path names nothing.
    #[error(
        "{input} does not exist; check the path, use - to paste an error, or explain to look up an exit code"
    )]
    #[non_exhaustive]
    NotFound {
        /// The input, as the user named it.
        input: Redacted,
    },
    /// No part of the input could be read.
    #[error("cannot read {input}: {why}")]
    #[non_exhaustive]
    Unreadable {
        /// The input, as the user named it.
        input: Redacted,
        /// The reason and the next step.
        why: Redacted,
    },
    /// The input holds no bytes.
    #[error("{input} is empty; check that the copy or the command that made it finished")]
    #[non_exhaustive]
    Empty {
        /// The input, as the user named it.
        input: Redacted,
    },
    /// The input is a zip whose logs need a password.
    #[error("{input} is encrypted; unpack it with its password and give the folder instead")]
    #[non_exhaustive]
    Encrypted {
        /// The input, as the user named it.
        input: Redacted,
    },
    /// The input is an image, a document, a program or an archive of a kind that is not read.
    #[error("{input} is {what}; {advice}")]
    #[non_exhaustive]
    NotLogs {
        /// The input, as the user named it.
        input: Redacted,
        /// What it is instead.
        what: &'static str,
        /// The next step.
        advice: &'static str,
    },
    /// The input is past one of the [`Limits`](crate::Limits).
    #[error("{input} is past the limit of {limit} {unit}; if you trust it, raise the limit with {flag}")]
    #[non_exhaustive]
    LimitExceeded {
        /// The input, as the user named it.
        input: Redacted,
        /// The limit in force.
        limit: u64,
        /// What the limit counts.
        unit: &'static str,
        /// The command-line flag that raises it.
        flag: &'static str,
    },
    /// The input was read, and nothing in it is a node's log or an error message.
    #[error(
        "{input} holds no node log or error message; give aks_logs.zip, a node's /var/log, or the full text of the error"
    )]
    #[non_exhaustive]
    NoLogs {
        /// The input, as the user named it.
        input: Redacted,
    },
    /// The inputs hold the provisioning logs of more than one node.
    #[error(
        "{input} holds the logs of {count} nodes; name one of them, or give their folder to aks-triage batch"
    )]
    #[non_exhaustive]
    SeveralNodes {
        /// The inputs, as the user named them.
        input: Redacted,
        /// How many nodes.
        count: usize,
    },
    /// The time that was asked about is not in the logs.
    #[error("{input}: {why}")]
    #[non_exhaustive]
    Window {
        /// The inputs, as the user named them.
        input: Redacted,
        /// What the logs cover instead.
        why: Redacted,
    },
    /// A rule file is invalid. The text names the file and the line.
    #[error("{0}")]
    Rules(String),
}

impl Error {
    pub(crate) fn no_logs(input: &str) -> Self {
        Self::NoLogs { input: Redacted::new(input) }
    }
}
