//! Which logs are one node's.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::layout::{self, Place};
use crate::rules::schema::{LogKind, glob};

/// Where collectors put what has no path on the node.
const COLLECTOR_FOLDERS: [&str; 6] = ["collect", "containers", "daemons", "nodelogs", "proc", "systemlogs"];

/// How many of the folders around a log are part of the node: 2 for `node-1/azure/aks/provision.json`.
pub(super) fn levels_up(log: &Path, place: &Place) -> usize {
    let folders: Vec<String> = log.ancestors().skip(1).map(name_of).collect();
    let shared_with = |path: &&str| {
        let fitting =
            path.rsplit('/').skip(1).zip(&folders).take_while(|(pattern, folder)| glob(pattern, folder));
        // A bare wildcard fits the node's own folder too, so it counts only below a name.
        (1..).zip(fitting).filter(|(_, (pattern, _))| *pattern != "*").map(|(levels, _)| levels).last()
    };
    let collected = folders.first().is_some_and(|folder| COLLECTOR_FOLDERS.contains(&folder.as_str()));
    place.on_node.iter().filter_map(shared_with).max().unwrap_or(0).max(collected.into())
}

/// A log's usual name, and what someone added to tell it from another node's: `web1` in `web1-syslog`, or
/// `(2)` in `kubelet (2).log`.
pub(super) fn label(file: &Path) -> Option<(String, String)> {
    let name = name_of(file);
    let place = layout::classify(&name).place();
    let is_known = place.is_some();
    // Any name fits these two, and a node's own are `0.status`, `system.journal` or `user-1000.journal`.
    if let Some(family @ ("status" | "journal")) = place.map(|place| place.family) {
        let stem = name.split(['.', '@']).next()?;
        let is_own = stem == "system" || stem.trim_start_matches("user-").parse::<u32>().is_ok();
        return (!is_own).then(|| (family.to_owned(), stem.to_owned()));
    }
    let globs = layout::places().iter().filter(|it| it.kind != LogKind::Config).flat_map(|it| it.on_node);
    let usual_names = globs.filter_map(|glob| glob.rsplit('/').next()).map(|it| it.trim_end_matches('*'));
    let labelled = |usual: &str| {
        let usual = usual.to_ascii_lowercase();
        let (stem, ending) = usual.split_at(usual.rfind('.').unwrap_or(usual.len()));
        let before = name.strip_suffix(&usual).filter(|it| !it.ends_with(char::is_alphanumeric));
        // Without a number it is another log, as `kubelet-bootstrap.log` is; a known name is a rotation.
        let after = || {
            let label = name.strip_prefix(stem)?.strip_suffix(ending)?;
            (label.contains(|c: char| c.is_ascii_digit()) && (!is_known || label.ends_with(')')))
                .then_some(label)
        };
        let label = before.or_else(after)?.trim_matches(['-', '_', '.', ' ']).to_owned();
        Some((usual, label))
    };
    usual_names.filter_map(labelled).max_by_key(|(usual, _)| usual.len())
}

/// Whether one folder has the same log under two labels, which no single node does.
pub(super) fn has_rivals<'a>(files: impl Iterator<Item = &'a Path>) -> bool {
    let mut labels = HashMap::new();
    files.filter_map(|file| Some((file.parent(), label(file)?))).any(|(folder, (usual, label))| {
        *labels.entry((folder, usual)).or_insert_with(|| label.clone()) != label
    })
}

/// If `zip` was unpacked straight into `folder`, the files and folders that this made there.
pub(super) fn unpacked_in(folder: &Path, zip: &Path) -> BTreeSet<PathBuf> {
    let made = || {
        let zip = ZipArchive::new(BufReader::new(File::open(zip).ok()?)).ok()?;
        let mut made = BTreeSet::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).ok()?;
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if name.ends_with('/') || entry.is_symlink() {
                continue;
            }
            let path = folder.join(name.trim_start_matches('/'));
            if !is_copy(&path, entry.size(), entry.crc32()) {
                return None;
            }
            made.insert(folder.join(name.split('/').find(|part| !matches!(*part, "" | "."))?));
        }
        Some(made)
    };
    made().unwrap_or_default()
}

/// Sibling nodes' logs often have the same size, so the sum decides.
fn is_copy(path: &Path, size: u64, crc: u32) -> bool {
    let sum = || {
        let mut file = flate2::CrcReader::new(File::open(path).ok()?);
        std::io::copy(&mut file, &mut std::io::sink()).ok().map(|_| file.crc().sum())
    };
    path.metadata().is_ok_and(|it| it.is_file() && it.len() == size) && sum() == Some(crc)
}

/// The place of `file`, if it is the log that each node has exactly one of.
pub(super) fn provisioning_log(file: &str) -> Option<&'static Place> {
    layout::classify(file).place().filter(|place| matches!(place.kind, LogKind::Provision | LogKind::Windows))
}

/// How many nodes' provisioning logs are among the `files` of one input. A node's own bundle, kept
/// somewhere inside it, is not another node.
pub(crate) fn count_nodes<'a>(files: impl Iterator<Item = &'a str>) -> usize {
    let folder_of = |file: &'a str| {
        let levels = levels_up(Path::new(file), provisioning_log(file)?);
        Path::new(file).ancestors().nth(levels + 1)
    };
    let folders: BTreeSet<_> = files.filter_map(folder_of).collect();
    folders.iter().filter(|folder| !folder.ancestors().skip(1).any(|above| folders.contains(above))).count()
}

/// The last component, in lower case.
pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
