//! A cluster's instances, as the user's own `az` describes them.
//!
//! `survey` asks, and cuts the replies into a [`Part`] for each instance. `store` saves and loads the parts.
//! `judge` diagnoses one, so a live run and a saved one differ only in where the parts come from.

mod activity;
mod advice;
mod complaint;
mod judge;
mod machine;
mod program;
mod reply;
mod store;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub(crate) use judge::entry;
use machine::Machine;
pub(crate) use program::Az;
pub(crate) use store::{INDEX, load, save};
pub(crate) use survey::{Query, fetch_digests, survey};

/// What Azure said of one cluster.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cluster {
    name: String,
    subscription: String,
    node_group: String,
    /// What sharpens the advice, under the names that `advice.toml` uses.
    settings: BTreeMap<String, String>,
    pub(crate) parts: Vec<Part>,
}

/// An instance, a failed request, or a call that gave nothing: one row of the report.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pool: Option<String>,
    name: String,
    state: State,
    /// When Azure recorded that state.
    time: Option<DateTime<Utc>>,
    machine: Option<Machine>,
    replies: Vec<Reply>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum State {
    /// Azure marks neither the instance nor an extension of it as failed.
    Running,
    /// It is stopped, or is being created or deleted, so a silent agent means nothing.
    Idle,
    Failed,
    /// It failed, by the activity log, and is gone.
    Deleted,
    /// It failed, by the activity log, and the call that would show it today did not work.
    Unlisted,
    /// The pool or the cluster is Failed, and no instance accounts for that.
    FailedRequest,
    /// A call failed, for this reason.
    Unread(String),
}

/// A piece of a reply. The index of a saved cluster holds only its kind; the text has a file of its own.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
struct Reply {
    kind: ReplyKind,
    #[serde(skip)]
    text: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ReplyKind {
    InstanceView,
    ActivityLog,
    ProvisioningError,
    RunCommand,
}

impl Part {
    fn new(pool: Option<&str>, name: &str, state: State) -> Self {
        let (pool, name) = (pool.map(str::to_owned), name.to_owned());
        Self { pool, name, state, time: None, machine: None, replies: Vec::new() }
    }

    /// Whether a status in its instance view says why it failed.
    fn gives_reason(&self) -> bool {
        let mut views = self.replies.iter().filter_map(|reply| serde_json::from_slice(&reply.text).ok());
        views.any(|view| reply::gives_reason(&view))
    }

    /// Its name in reports, and its folder in a saved cluster.
    pub(crate) fn input(&self) -> String {
        self.pool.iter().chain([&self.name]).map(String::as_str).collect::<Vec<_>>().join("/")
    }

    /// Its files in a cluster that is saved in `folder`.
    pub(crate) fn files(&self, folder: &Path) -> Vec<PathBuf> {
        let own = folder.join(self.input());
        self.replies.iter().map(|reply| own.join(reply.kind.file())).collect()
    }
}

impl Reply {
    fn new(kind: ReplyKind, value: &serde_json::Value) -> Self {
        Self { kind, text: format!("{value:#}\n").into_bytes() }
    }
}

impl ReplyKind {
    fn file(self) -> &'static str {
        match self {
            Self::InstanceView => "instance-view.json",
            Self::ActivityLog => "activity-log.json",
            Self::ProvisioningError => "provisioning-error.json",
            Self::RunCommand => "run-command.json",
        }
    }
}

/// Whether `name` can be one folder's name, and one word of a command once it is in double quotes. Every
/// name that Azure allows for a group, a cluster or a machine is.
pub(crate) fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_.()".contains(c);
    !name.is_empty() && !name.starts_with('-') && !name.ends_with('.') && name.chars().all(is_allowed)
}
