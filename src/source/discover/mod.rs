//! Finds the nodes in a folder that someone filled by hand.
//!
//! The walk goes bottom up. `content` tells what each file is, and `ownership` how far above a log its
//! node's folder lies. That folder is one node, unless it holds other nodes too: then it gives up its
//! logs, and everything else in it stands alone.

mod content;
mod kind;
mod ownership;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::reading::{self, NEEDS_SUDO};
use super::tree;
use crate::error::Error;
pub(crate) use kind::Role;
use kind::{Kind, skipped};
pub(crate) use ownership::count_nodes;
use ownership::name_of;

/// Each level takes stack.
const DEEPEST: usize = 100;

/// The folders beside `var/log` that are the node's own. Archives in them are not other nodes.
const SYSTEM_FOLDERS: [&str; 4] = ["var", "etc", "proc", "sys"];

/// Something in the folder, and what to do with it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Found {
    pub path: PathBuf,
    pub role: Role,
}

impl Found {
    /// What to diagnose.
    pub(crate) fn inputs(&self) -> &[PathBuf] {
        match &self.role {
            Role::Node(parts) => parts,
            Role::Candidate => std::slice::from_ref(&self.path),
            Role::Unreadable(_) | Role::Skipped(_) => &[],
        }
    }
}

struct Item {
    path: PathBuf,
    kind: Kind,
}

/// Everything at or under `root`, in order of path. A file is never skipped, since someone named it.
pub(crate) fn discover(root: &Path) -> Result<Vec<Found>, Error> {
    let cannot_open = |error| reading::cannot_open(&root.to_string_lossy(), &error);
    if content::is_report(root) {
        let why = "it is a report, with no logs; to join reports, use aks-triage merge".to_owned();
        return Ok(vec![Found { path: root.to_owned(), role: Role::Unreadable(why) }]);
    } else if !root.metadata().map_err(cannot_open)?.is_dir() {
        return Ok(vec![node(root.to_owned()).into()]);
    }
    let real_root = root.canonicalize().map_err(cannot_open)?;
    if real_root.ends_with("var/log") {
        return Ok(vec![node(root.to_owned()).into()]);
    }
    let mut walk = Walk { real_root, linked: HashSet::new() };
    let items = walk.survey(root, 0).map_err(cannot_open)?;
    let mut found: Vec<Found> = items.into_iter().map(Found::from).collect();
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

struct Walk {
    real_root: PathBuf,
    /// The folders that links have led to.
    linked: HashSet<PathBuf>,
}

impl Walk {
    fn survey(&mut self, folder: &Path, depth: usize) -> io::Result<Vec<Item>> {
        if tree::is_system(folder) {
            return Ok(vec![node(folder.to_owned())]);
        }
        let mut paths =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let mut items = Vec::new();
        let var_log = folder.join("var").join("log");
        if var_log.is_dir() {
            paths.retain(|path| !SYSTEM_FOLDERS.iter().any(|name| path.ends_with(name)));
            items.push(Item { path: var_log, kind: Kind::Log { up: 0 } });
        }
        for path in paths {
            match self.entry(&path, depth) {
                Ok(found) => items.extend(found),
                Err(error) => items.push(unreadable(path, &error)),
            }
        }
        let has_logs = items.iter().any(|item| matches!(item.kind, Kind::Log { .. }));
        let belongs_above = depth > 0
            && items.iter().any(|item| matches!(item.kind, Kind::Log { up: 1.. }))
            && !items.iter().any(Item::marks_a_node_here);
        Ok(match (has_logs, belongs_above) {
            (true, false) if is_one_node(&items) => vec![node(folder.to_owned())],
            (true, false) => take_apart(folder, items),
            _ => items.into_iter().map(|item| item.pass_up(has_logs)).collect(),
        })
    }

    fn entry(&mut self, path: &Path, depth: usize) -> io::Result<Vec<Item>> {
        let name = name_of(path);
        let metadata = path.metadata()?;
        let kind = if metadata.is_file() {
            content::kind(path)?
        } else if !metadata.is_dir() {
            Some(skipped("a pipe, socket or device"))
        } else if name == "lost+found" {
            None
        } else if name.starts_with('.') {
            Some(skipped("a hidden folder"))
        } else if path.is_symlink() && !self.leads_somewhere_new(path)? {
            Some(skipped("a link to a folder that is searched already, or that lies above"))
        } else if depth < DEEPEST {
            return self.survey(path, depth + 1);
        } else {
            Some(Kind::Settled(Role::Unreadable("it lies too deep; give this folder itself".into())))
        };
        Ok(kind.map(|kind| Item { path: path.to_owned(), kind }).into_iter().collect())
    }

    fn leads_somewhere_new(&mut self, link: &Path) -> io::Result<bool> {
        let target = link.canonicalize()?;
        let is_above = self.real_root.starts_with(&target)
            || link.parent().unwrap_or(link).canonicalize()?.starts_with(&target);
        Ok(!is_above && !target.starts_with(&self.real_root) && self.linked.insert(target))
    }
}

/// Whether nothing in a folder of logs points to a second node.
fn is_one_node(items: &[Item]) -> bool {
    !items.iter().any(Item::is_other_node)
        && items.iter().filter(|item| matches!(item.kind, Kind::SavedError)).count() < 2
        && !ownership::has_rivals(items.iter().filter(|item| item.is_text()).map(|item| item.path.as_path()))
}

/// Gathers the folder's own logs into nodes, and leaves the rest to stand alone.
fn take_apart(folder: &Path, mut items: Vec<Item>) -> Vec<Item> {
    let child =
        |path: &Path| path.ancestors().find(|it| it.parent() == Some(folder)).unwrap_or(path).to_owned();
    let archives = items.iter().filter(|item| matches!(item.kind, Kind::Archive));
    let copies: HashSet<_> = archives.flat_map(|item| ownership::unpacked_in(folder, &item.path)).collect();
    for item in items.iter_mut().filter(|item| item.is_text() && copies.contains(&child(&item.path))) {
        item.kind = skipped("unpacked from a zip that is read in its place");
    }

    // A subfolder is read whole if it holds logs and no other node.
    let children = |test: fn(&Item) -> bool| -> HashSet<_> {
        items.iter().filter(|item| test(item)).map(|item| child(&item.path)).collect()
    };
    let whole = &children(|item| matches!(item.kind, Kind::Log { .. })) - &children(Item::is_other_node);
    let has_rivals =
        ownership::has_rivals(items.iter().filter(|it| it.is_text()).map(|it| it.path.as_path()));
    let mut parts_by_label = BTreeMap::<String, Vec<PathBuf>>::new();
    let (mut rest, mut facts) = (Vec::new(), Vec::new());
    for item in items {
        let label = ownership::label(&item.path).filter(|_| has_rivals && item.is_text());
        let (label, part) = match (&item.kind, label) {
            (_, Some((_, label))) => (label, item.path),
            _ if item.path.ends_with("var/log") && item.is_text() => (String::new(), item.path),
            _ if whole.contains(&child(&item.path)) => (String::new(), child(&item.path)),
            (Kind::Log { .. }, _) => (String::new(), item.path),
            (Kind::Fact { .. }, _) => {
                facts.push(item);
                continue;
            }
            _ => {
                rest.push(item);
                continue;
            }
        };
        parts_by_label.entry(label).or_default().push(part);
    }
    match parts_by_label.get_mut("") {
        Some(parts) => parts.extend(facts.into_iter().map(|item| item.path)),
        None => rest.extend(facts),
    }
    for mut parts in parts_by_label.into_values() {
        parts.dedup();
        let Some(path) = parts.first().cloned() else { continue };
        rest.push(Item { path, kind: Kind::Settled(Role::Node(parts)) });
    }
    rest
}

impl Item {
    fn is_other_node(&self) -> bool {
        matches!(self.kind, Kind::Archive | Kind::Settled(Role::Node(_)))
    }

    /// Whether it outweighs a log that points further up, as `handler.log` does in `azure/node-1`.
    fn marks_a_node_here(&self) -> bool {
        matches!(self.kind, Kind::Log { up: 0 })
            && (self.path.ends_with("var/log") || ownership::provisioning_log(&name_of(&self.path)).is_some())
    }

    fn is_text(&self) -> bool {
        !matches!(self.kind, Kind::Archive | Kind::Settled(_))
    }

    /// As the folder above sees it. A fact that has reached its folder goes on only with logs.
    fn pass_up(self, with_logs: bool) -> Self {
        let kind = match self.kind {
            Kind::Log { up } => Kind::Log { up: up.saturating_sub(1) },
            Kind::Fact { up: 0 } if !with_logs => skipped(content::SETTINGS),
            Kind::Fact { up } => Kind::Fact { up: up.saturating_sub(1) },
            kind => kind,
        };
        Self { kind, ..self }
    }
}

impl From<Item> for Found {
    fn from(Item { path, kind }: Item) -> Self {
        let role = match kind {
            Kind::Archive | Kind::Log { .. } | Kind::SavedError => Role::Node(vec![path.clone()]),
            Kind::Text => Role::Candidate,
            Kind::Fact { .. } => Role::Skipped(content::SETTINGS),
            Kind::Settled(role) => role,
        };
        Self { path, role }
    }
}

fn node(path: PathBuf) -> Item {
    Item { kind: Kind::Settled(Role::Node(vec![path.clone()])), path }
}

fn unreadable(path: PathBuf, error: &io::Error) -> Item {
    let why = match error.kind() {
        ErrorKind::PermissionDenied => NEEDS_SUDO.to_owned(),
        _ if path.is_symlink() => "it is a link that leads nowhere; put the file in its place".to_owned(),
        kind => format!("it could not be opened ({kind}); get a fresh copy"),
    };
    Item { path, kind: Kind::Settled(Role::Unreadable(why)) }
}
