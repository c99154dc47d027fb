//! The parts of a report that tell the story: the timeline, and the comparison with a healthy node.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, Redacted};

/// What happened, in order, across all logs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Timeline {
    /// Oldest first; events that cannot be dated come last.
    pub events: Vec<Event>,
    /// Milestones of a healthy boot that no log shows, in boot order.
    pub never_reached: Vec<Redacted>,
    /// When the logs begin, or the window if that is later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<DateTime<Utc>>,
    /// When the logs end, or the window if that is earlier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<DateTime<Utc>>,
    /// False when no log gives a year: the year in each `time` is then a placeholder.
    pub year_known: bool,
}

/// One thing that happened, with its repeats folded in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// When it began.
    pub time: Option<DateTime<Utc>>,
    /// Whether the time and duration are interpolated between dated lines.
    pub estimated: bool,
    /// How long a step took, or how long repeats went on.
    pub seconds: Option<f64>,
    /// What sort of thing it is.
    pub kind: EventKind,
    /// What happened.
    pub title: Redacted,
    /// How many times.
    pub count: u64,
    /// The file that shows it.
    pub file: Redacted,
    /// The first line that shows it.
    pub line: u64,
}

/// What sort of thing an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventKind {
    /// A point that every healthy boot passes, such as the kernel's start or registration.
    Milestone,
    /// Any other change of state, such as a unit's start.
    Change,
    /// A provisioning step that finished.
    Step,
    /// The provisioning step that ended the run.
    FailedStep,
    /// A cause's first appearance.
    Cause,
    /// A symptom's first appearance.
    Symptom,
}

/// How a node differs from a healthy one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The healthy node's input.
    pub input: Redacted,
    /// Whether it failed or is degraded itself. The error lines that the two share are then left out all the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_problem: bool,
    /// Error lines that only this node has, after masking ids and times; the most telling first.
    pub lines: Vec<Evidence>,
    /// Where the two provisioning runs part.
    pub divergence: Option<Divergence>,
    /// Versions, settings and kubelet flags that differ.
    pub facts: Vec<FactDifference>,
}

/// The first step at which two provisioning runs differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Divergence {
    /// The last step that both began.
    pub after: Option<Redacted>,
    /// This node's next step; null if its run ended there.
    pub node: Option<Redacted>,
    /// The healthy node's next step; null if its run ended there.
    pub baseline: Option<Redacted>,
}

/// A fact on which two nodes differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactDifference {
    /// Which fact.
    pub name: Redacted,
    /// Its value on this node.
    pub node: Option<Redacted>,
    /// Its value on the healthy node.
    pub baseline: Option<Redacted>,
}
