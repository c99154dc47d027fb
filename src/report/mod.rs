//! The result of a diagnosis, as plain data. It serializes to the `--format json` report and reads back in.

mod history;
mod repair;
#[cfg(test)]
pub(crate) mod samples;
mod story;

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::redact::Redacted;
pub use crate::rules::schema::{Category, Confidence, EpisodeKind, Risk, RunsOn};
pub use history::{BriefCause, Episode, NodeAnswer, Unexplained};
pub use repair::{Action, Placement, Probe, ProbedHost};
pub(crate) use repair::{Endpoint, EndpointState};
pub use story::{Comparison, Divergence, Event, EventKind, FactDifference, Timeline};

/// The version of the JSON that this release writes.
pub(crate) const SCHEMA_VERSION: u32 = 1;

/// The diagnosis of one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema_version: u32,
    /// What was diagnosed, as the user named it.
    pub input: Redacted,
    /// A hash of the logs' content, whatever their names, order or packing.
    pub fingerprint: Redacted,
    /// The answer in a word.
    pub verdict: Verdict,
    /// What happened, in a sentence.
    pub summary: Redacted,
    /// When the node failed; for a node with no problem, when it was provisioned.
    pub time: Option<DateTime<Utc>>,
    /// What the logs say about the machine.
    pub node: Node,
    /// How the provisioning script ended.
    pub provisioning: Provisioning,
    /// Independent causes, the likeliest root first.
    pub causes: Vec<Cause>,
    /// What followed from the causes.
    pub symptoms: Vec<Symptom>,
    /// Faults that are a workload's own. They are no causes, and say nothing against the node.
    #[serde(default)]
    pub workload: Vec<Cause>,
    /// Alarming lines that do not matter.
    pub dismissed: Vec<Dismissed>,
    /// What the logs prove to work.
    pub working: Vec<Working>,
    /// Error lines that no rule knows, the most telling first.
    #[serde(default)]
    pub unexplained: Vec<Unexplained>,
    /// Every outage after the node first joined, oldest first.
    #[serde(default)]
    pub episodes: Vec<Episode>,
    /// An answer for each node, the worst first, when the input speaks of several. The rest of the report is
    /// about the first.
    #[serde(default)]
    pub nodes: Vec<NodeAnswer>,
    /// What was read, missing or damaged.
    pub coverage: Coverage,
    /// What happened, in order.
    pub timeline: Timeline,
    /// Differences from a healthy node, if one was given.
    pub baseline: Option<Comparison>,
    /// What a probe on the node found, if one ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
}

impl Report {
    /// A report that says nothing.
    pub(crate) fn blank() -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            input: Redacted::default(),
            fingerprint: Redacted::default(),
            verdict: Verdict::Inconclusive,
            summary: Redacted::default(),
            time: None,
            node: Default::default(),
            provisioning: Default::default(),
            causes: Vec::new(),
            symptoms: Vec::new(),
            workload: Vec::new(),
            dismissed: Vec::new(),
            working: Vec::new(),
            unexplained: Vec::new(),
            episodes: Vec::new(),
            nodes: Vec::new(),
            coverage: Default::default(),
            timeline: Default::default(),
            baseline: None,
            probe: None,
        }
    }
}

/// The answer in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// Provisioning failed, or the kubelet cannot start or join.
    Failed,
    /// The node ran, then a problem came and stayed.
    Degraded,
    /// The input shows neither health nor failure.
    Inconclusive,
    /// The node registered or became Ready, and nothing is outstanding.
    Healthy,
}

impl Verdict {
    /// Whether the node failed or is degraded.
    pub fn is_problem(self) -> bool {
        matches!(self, Self::Failed | Self::Degraded)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What the logs say about the machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Node {
    /// Its host name.
    pub name: Option<Redacted>,
    /// Its node pool, from the host name.
    pub pool: Option<Redacted>,
    /// Its operating system and release.
    pub os: Option<Redacted>,
    /// The node image's version.
    pub image: Option<Redacted>,
    /// The kernel's release.
    pub kernel: Option<Redacted>,
    /// The kubelet's version.
    pub kubernetes: Option<Redacted>,
    /// The container runtime and its version.
    pub runtime: Option<Redacted>,
    /// Its DNS servers, separated by commas.
    pub resolver: Option<Redacted>,
    /// Its HTTP proxy, as host and port.
    pub proxy: Option<Redacted>,
    /// Where it is in Azure and in its network.
    #[serde(default, skip_serializing_if = "Placement::is_unknown")]
    pub placement: Placement,
}

impl Node {
    /// The facts that nodes can share, each with its label in reports.
    pub(crate) fn facts(&self) -> [(&'static str, Option<&Redacted>); 8] {
        [
            ("pool", self.pool.as_ref()),
            ("OS", self.os.as_ref()),
            ("node image", self.image.as_ref()),
            ("kernel", self.kernel.as_ref()),
            ("Kubernetes", self.kubernetes.as_ref()),
            ("runtime", self.runtime.as_ref()),
            ("resolver", self.resolver.as_ref()),
            ("proxy", self.proxy.as_ref()),
        ]
    }
}

/// How the provisioning script ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Provisioning {
    /// Which scripts ran: `acs-engine`, `aks-engine`, `agentbaker` or `agentbaker-windows`.
    pub generation: Option<Redacted>,
    /// The script's own exit code.
    pub exit_code: Option<u32>,
    /// That code's name in that generation, at that date.
    pub exit_name: Option<Redacted>,
    /// The step that ended the run.
    pub failed_step: Option<Redacted>,
}

/// One reason why the node failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cause {
    /// The id of the rule that found it.
    pub rule: Redacted,
    /// The kind of fault.
    pub category: Category,
    /// How far the input supports it.
    pub confidence: Confidence,
    /// What is wrong.
    pub title: Redacted,
    /// The host, flag or file at fault, or the masked failing line of an unknown failure. Nodes with the
    /// same rule and subject are one incident.
    pub subject: Option<Redacted>,
    /// Values from the logs, such as `host` and `port`.
    pub facts: BTreeMap<Redacted, Redacted>,
    /// Why the evidence leads here.
    pub why: Redacted,
    /// The proof: at most eight quotes.
    pub evidence: Vec<Evidence>,
    /// What to do.
    pub fix: Vec<Redacted>,
    /// Who can do it.
    pub owner: Option<Redacted>,
    /// A command that confirms it, ready to paste.
    pub next_check: Option<Redacted>,
    /// Links to documentation.
    pub docs: Vec<Redacted>,
    /// Commands that help, in the order in which to run them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
}

/// A quoted log line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The path from the input's root, with `!/` between nested archives.
    pub file: Redacted,
    /// The line's number from 1; in a binary journal, the entry's.
    pub line: u64,
    /// At most 400 characters of the line.
    pub text: Redacted,
    /// When it was written, if the input gives a full date.
    pub time: Option<DateTime<Utc>>,
    /// How many such lines there are.
    pub count: u64,
    /// The lines just above it. Only a cause's evidence has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Redacted>,
    /// The lines just below it. Only a cause's evidence has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Redacted>,
}

/// Something that follows from a cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Symptom {
    /// The id of the rule that found it.
    pub rule: Redacted,
    /// What was seen.
    pub title: Redacted,
    /// The rule id of the cause that it follows from.
    pub cause: Redacted,
    /// Where it was seen.
    pub evidence: Vec<Evidence>,
}

/// An alarming line that does not matter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Dismissed {
    /// The id of the rule that recognised it.
    pub rule: Redacted,
    /// The kind of reason.
    pub reason: Dismissal,
    /// The reason in words.
    pub why: Redacted,
    /// The line.
    pub evidence: Vec<Evidence>,
}

/// Why a line was set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Dismissal {
    /// Healthy nodes print it too.
    Harmless,
    /// It went away, or the script went on past it.
    Recovered,
    /// It was written while the node image was built.
    ImageBuild,
}

/// Something that the logs prove to work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Working {
    /// What works.
    pub title: Redacted,
    /// The proof.
    pub evidence: Vec<Evidence>,
}

/// What the diagnosis rests on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    /// The files that were read, by name.
    pub read: Vec<FileRead>,
    /// Absent logs that could change the answer.
    pub missing: Vec<Missing>,
    /// What could not be read, in whole or in part.
    pub problems: Vec<Problem>,
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileRead {
    /// The path from the input's root.
    pub file: Redacted,
    /// Its size, unpacked.
    pub bytes: u64,
}

/// A log that the input lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Missing {
    /// Where it is on a node.
    pub file: Redacted,
    /// What it would show.
    pub why: Redacted,
}

/// A loss while reading.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// The file or archive.
    pub file: Redacted,
    /// What was lost and why.
    pub what: Redacted,
    /// Whether the lost part could have held the cause. If so, the node is never called healthy.
    pub decisive: bool,
}
