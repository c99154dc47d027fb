//! A line of JSON Lines: a row, and what the run knows of it besides.

use serde::{Deserialize, Serialize};

use super::{Row, ShardMark};
use crate::report::Redacted;

/// The additions are further fields of the row's own object, so a reader that knows only rows passes over them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub(crate) row: Row,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) logs: Option<Logs>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shard: Option<ShardMark>,
    /// Whether a filter leaves it out. A healthy node still serves for comparison.
    #[serde(skip)]
    pub(crate) is_filtered_out: bool,
}

/// Where the logs of a failed instance are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub(crate) enum Logs {
    OnInstance { command: Redacted },
    Deleted,
}

impl From<Row> for Entry {
    fn from(row: Row) -> Self {
        Self { row, logs: None, shard: None, is_filtered_out: false }
    }
}

impl Entry {
    /// The entry for a public ticket. A command made of aliases would not run, so it goes.
    pub(crate) fn anonymized(self) -> Self {
        let input = self.row.input().clone();
        Self { row: self.row.anonymized(&input), logs: self.logs.filter(|it| *it == Logs::Deleted), ..self }
    }
}
