//! The parts of a report that reach past one node at one moment: its outages, and the other nodes.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Category, Confidence, EpisodeKind, Evidence, Redacted, Verdict};

/// An outage after the node first joined, recovered or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Episode {
    /// What sort of outage it is.
    pub kind: EpisodeKind,
    /// When it began. The year is a placeholder unless the timeline's `year_known` is true.
    pub start: DateTime<Utc>,
    /// When it ended; null while it lasts.
    pub end: Option<DateTime<Utc>>,
    /// What happened. For a reboot, it says whether that was planned.
    pub title: Redacted,
    /// Why; null when the logs do not show it.
    pub cause: Option<BriefCause>,
}

/// A cause in a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BriefCause {
    /// The id of the rule that found it.
    pub rule: Redacted,
    /// The kind of fault.
    pub category: Category,
    /// How far the input supports it.
    pub confidence: Confidence,
    /// What is wrong.
    pub title: Redacted,
}

/// The answer for one of the nodes that an input speaks of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeAnswer {
    /// Its host name. An instance known only to Resource Manager has a name that ends in its number.
    pub name: Redacted,
    /// The answer in a word.
    pub verdict: Verdict,
    /// Its first cause; null if it has none.
    pub cause: Option<BriefCause>,
}

/// An error line that no rule knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unexplained {
    /// The program that wrote it, if the line tells.
    pub program: Option<Redacted>,
    /// The line, with its repeats counted.
    pub evidence: Evidence,
}
