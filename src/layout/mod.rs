//! Which file is which log, told by its path in any bundle layout.

mod pattern;
pub(crate) mod state;
mod table;
#[cfg(test)]
mod tests;

use crate::rules::schema::LogKind;
use pattern::matches_any;

/// What compressors add to a name.
const COMPRESSED: [&str; 5] = [".gz", ".xz", ".zst", ".zstd", ".bz2"];

/// A log that nodes are known to keep.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub kind: LogKind,
    /// Shared by the rotations of one log.
    pub family: &'static str,
    /// Whether it could be the only log that shows the cause.
    pub decisive: bool,
    /// Where it is on a live node: shell globs from the root, with `*` as the only wildcard.
    pub on_node: &'static [&'static str],
    /// What bundles call it: patterns for the plain name.
    names: &'static [&'static str],
}

/// What a path says about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Classified {
    Known(&'static Place),
    /// It may be a log; only its content can tell.
    Unknown,
    /// It is never a node's log, and is not opened.
    Ignored,
}

impl Classified {
    pub(crate) fn place(self) -> Option<&'static Place> {
        match self {
            Self::Known(place) => Some(place),
            Self::Unknown | Self::Ignored => None,
        }
    }
}

/// Every known log, in the order in which to capture them: small decisive files first.
pub(crate) fn places() -> &'static [Place] {
    table::PLACES
}

/// The binary systemd journal, which its content identifies under any name.
pub(crate) fn journal() -> &'static Place {
    &table::JOURNAL
}

/// Classifies a path from an input's root.
pub(crate) fn classify(name: &str) -> Classified {
    let (plain, rotated) = plain_name(name);
    let path: Vec<&str> = plain.split('/').filter(|part| !part.is_empty()).collect();
    if matches_any(table::LITTER, &path) || matches_any(state::OF_PODS, &path) {
        return Classified::Ignored;
    }
    let place = places().iter().chain(state::STATE).find(|place| matches_any(place.names, &path));
    let only = table::RESERVED.iter().find(|(folders, _)| matches_any(folders, &path)).map(|&(_, kind)| kind);
    match place {
        Some(place) if only.is_some_and(|kind| kind != place.kind) => Classified::Ignored,
        Some(place) if rotated && place.family == table::DMESG.family => {
            Classified::Known(&table::DMESG_ROTATED)
        }
        Some(place) => Classified::Known(place),
        None if only.is_some() || matches_any(table::NOT_LOGS, &path) => Classified::Ignored,
        None => Classified::Unknown,
    }
}

/// The file that `name` links to on a node. Copying tools that follow links store both.
pub(crate) fn linked_original(name: &str) -> Option<String> {
    let (above, file) = name.rsplit_once("azure/aks/")?;
    Some(format!("{above}azure/{file}"))
}

/// The path in lower case without what collectors and logrotate add to it, and whether it is a rotation.
fn plain_name(name: &str) -> (String, bool) {
    let innermost = name.rsplit("!/").next().unwrap_or(name);
    let path = innermost.to_ascii_lowercase().replace('\\', "/");
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", &path));

    let file = file.strip_prefix("k8s-").unwrap_or(file);
    let file = file.strip_prefix("truncated_").unwrap_or(file);
    let file = COMPRESSED.iter().find_map(|ending| file.strip_suffix(ending)).unwrap_or(file);
    let file = file.strip_suffix(".txt").filter(|rest| rest.ends_with(".log")).unwrap_or(file);
    let current = std::iter::successors(Some(file), |file| without_rotation(file)).last().unwrap_or(file);

    // The guest agent and Periscope flatten a path by turning its slashes into underscores.
    let flattened = current.starts_with("var_log_") || current.starts_with("var_lib_");
    let plain = if flattened { current.replace('_', "/") } else { current.to_owned() };
    (format!("{folder}/{plain}"), current != file)
}

/// Strips `.1`, `.old`, `-20240101` or `.20240101-101500`.
fn without_rotation(file: &str) -> Option<&str> {
    let (rest, suffix) = file.rsplit_once(['.', '-'])?;
    let numbered = !suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_digit());
    (!rest.is_empty() && (numbered || suffix == "old")).then_some(rest)
}
