//! Many nodes' reports, grouped by cause and by time. No I/O.

mod builder;
mod contrast;
mod entry;
mod incident;
mod naming;
#[cfg(test)]
pub(crate) mod samples;
mod shards;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::report::{Category, Cause, Confidence, Episode, Node, Redacted, Report, Verdict};
pub(crate) use builder::FleetBuilder;
pub(crate) use contrast::Contrast;
pub(crate) use entry::{Entry, Logs};
pub(crate) use incident::Incident;
pub(crate) use shards::{ShardLedger, ShardMark};

/// The outcome for one input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Row {
    Report(Box<Report>),
    Error { input: Redacted, error: Redacted },
}

/// Written out because an untagged enum's error would not say what is wrong with the line.
impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let line = serde_json::Value::deserialize(deserializer)?;
        let row = if line.get("error").is_some() {
            Unreadable::deserialize(line).map(|Unreadable { input, error }| Self::Error { input, error })
        } else {
            Box::deserialize(line).map(Self::Report)
        };
        row.map_err(D::Error::custom)
    }
}

/// The report on many nodes. Its lists of inputs are in order of input name.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Fleet {
    pub(crate) schema_version: u32,
    pub(crate) totals: Totals,
    /// The largest first.
    pub(crate) groups: Vec<Group>,
    /// The oldest first.
    pub(crate) incidents: Vec<Incident>,
    /// A sentence for each shard that is missing or cut short.
    pub(crate) missing: Vec<Redacted>,
    pub(crate) errors: Vec<Unreadable>,
    pub(crate) duplicates: Vec<Duplicate>,
    pub(crate) nodes: Vec<Member>,
}

impl Fleet {
    /// 1 if any node has a problem, else 2 if any input was unreadable or missing, else 3 if any was inconclusive.
    pub(crate) fn exit_status(&self) -> u8 {
        match self.totals {
            Totals { failed: 1.., .. } | Totals { degraded: 1.., .. } => 1,
            Totals { errors: 1.., .. } => 2,
            _ if !self.missing.is_empty() => 2,
            Totals { inconclusive: 1.., .. } => 3,
            _ => 0,
        }
    }

    /// The nodes in one of this fleet's groups.
    pub(crate) fn members<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a Member> {
        group.members.iter().filter_map(|&index| self.nodes.get(index))
    }
}

/// `nodes` is the sum of the four verdicts; the rest comes on top.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Totals {
    pub(crate) nodes: usize,
    pub(crate) failed: usize,
    pub(crate) degraded: usize,
    pub(crate) inconclusive: usize,
    pub(crate) healthy: usize,
    pub(crate) errors: usize,
    pub(crate) duplicates: usize,
    pub(crate) filtered_out: usize,
}

/// The failed and degraded nodes whose first cause has the same rule and subject.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Group {
    pub(crate) category: Category,
    pub(crate) rule: Redacted,
    pub(crate) subject: Option<Redacted>,
    pub(crate) title: Redacted,
    pub(crate) count: usize,
    /// Whether it is a single node among several.
    pub(crate) outlier: bool,
    pub(crate) first: Option<DateTime<Utc>>,
    pub(crate) last: Option<DateTime<Utc>>,
    /// The most affected first.
    pub(crate) pools: Vec<Pool>,
    pub(crate) distinguishing: Vec<Contrast>,
    pub(crate) example: Example,
    pub(crate) inputs: Vec<Redacted>,
    /// Indices into the fleet's `nodes`.
    #[serde(skip)]
    pub(crate) members: Vec<usize>,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Pool {
    pub(crate) name: Redacted,
    pub(crate) count: usize,
}

impl Pool {
    /// The pools of `members`, the most affected first.
    fn tally<'a>(members: impl Iterator<Item = &'a Member>) -> Vec<Self> {
        let counts = contrast::tally(members.filter_map(|member| member.node.pool.as_ref()));
        let mut pools: Vec<_> = counts.into_iter().map(|(name, count)| Self { name, count }).collect();
        pools.sort_by_key(|pool| Reverse(pool.count));
        pools
    }
}

/// The best supported of a group's causes, in full.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Example {
    pub(crate) input: Redacted,
    pub(crate) cause: Cause,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Unreadable {
    pub(crate) input: Redacted,
    pub(crate) error: Redacted,
}

/// An input with the same logs as another, which is counted in its place.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Duplicate {
    pub(crate) input: Redacted,
    pub(crate) same_as: Redacted,
}

/// The little that is kept of one node's report.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Member {
    pub(crate) input: Redacted,
    pub(crate) verdict: Verdict,
    pub(crate) summary: Redacted,
    /// Null unless the logs give the year: a placeholder year cannot be compared with other nodes' times.
    pub(crate) time: Option<DateTime<Utc>>,
    pub(crate) node: Node,
    pub(crate) exit_code: Option<u32>,
    pub(crate) causes: Vec<Finding>,
    /// False for a lone message or file, which is silent about much of the node.
    pub(crate) has_logs: bool,
    /// Empty unless the logs give the year.
    pub(crate) episodes: Vec<Episode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) logs: Option<Logs>,
    #[serde(skip)]
    is_filtered_out: bool,
}

impl Member {
    /// Its host name, or its input if the logs give none.
    pub(crate) fn name(&self) -> &Redacted {
        self.node.name.as_ref().unwrap_or(&self.input)
    }

    /// The cause that decides its group, if it is in one.
    pub(crate) fn grouping_cause(&self) -> Option<&Finding> {
        self.causes.first().filter(|_| self.verdict.is_problem())
    }
}

/// A cause without its evidence and advice.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    pub(crate) category: Category,
    pub(crate) rule: Redacted,
    pub(crate) subject: Option<Redacted>,
    pub(crate) confidence: Confidence,
    pub(crate) title: Redacted,
}
