//! What a path is taken for: during the walk, and in the end.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Role {
    /// These files and folders together are one node.
    Node(Vec<PathBuf>),
    /// It is a node only if its diagnosis finds any sign of one.
    Candidate,
    /// It may hold nodes, and cannot be read for this reason.
    Unreadable(String),
    /// It is no node, for this reason.
    Skipped(&'static str),
}

/// What the walk knows of a path that no node has claimed yet.
pub(super) enum Kind {
    Archive,
    /// A known log. Its node's folder is `up` levels above the folder being surveyed.
    Log {
        up: usize,
    },
    /// A file such as `etc/hostname`, which belongs to a node and does not make one.
    Fact {
        up: usize,
    },
    SavedError,
    Text,
    Settled(Role),
}

pub(super) fn skipped(why: &'static str) -> Kind {
    Kind::Settled(Role::Skipped(why))
}
