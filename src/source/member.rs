//! A file's name and position within an input.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::layout::{self, Classified, Place};

/// Longer than any real path. A zip entry's name can reach 64 KiB, and is kept if the entry is damaged.
const MAX_NAME: usize = 1024;

/// A file of an input, or the input itself.
#[derive(Clone, Debug)]
pub(super) struct Member {
    pub name: String,
    pub place: Option<&'static Place>,
    /// Whether it is the input itself.
    pub alone: bool,
    /// How many archives surround it.
    pub depth: u32,
}

impl Member {
    /// The input itself. It is never ignored, and the folders above it may tell which log it is.
    pub fn alone(path: &str) -> Self {
        let path = tidy(path);
        let name = path.rsplit('/').next().unwrap_or_default();
        let place = layout::classify(&path).place().or_else(|| layout::classify(name).place());
        Self { name: name.to_owned(), place, alone: true, depth: 0 }
    }

    /// A file in a directory, unless the layout ignores it.
    pub fn in_tree(path: &str) -> Option<Self> {
        Self::classified(tidy(path), 0)
    }

    /// An entry of this archive, unless it is a folder or the layout ignores it.
    pub fn entry(&self, path: &[u8]) -> Option<Self> {
        let path = String::from_utf8_lossy(path);
        if path.ends_with(['/', '\\']) {
            return None;
        }
        let name = if self.alone { tidy(&path) } else { format!("{}!/{}", self.name, tidy(&path)) };
        Self::classified(name, self.depth.saturating_add(1))
    }

    /// Whether losing it could hide the cause.
    pub fn is_decisive(&self) -> bool {
        self.alone || self.place.is_some_and(|place| place.decisive)
    }

    fn classified(name: String, depth: u32) -> Option<Self> {
        match layout::classify(&name) {
            Classified::Ignored => None,
            class => Some(Self { name, place: class.place(), alone: false, depth }),
        }
    }
}

/// Forward slashes only, with no leading `/` or `./`.
fn tidy(path: &str) -> String {
    let tail = &path[path.ceil_char_boundary(path.len().saturating_sub(MAX_NAME))..];
    tail.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

/// A member whose size is known before it is read, and where to find it.
pub(super) struct Listed<T> {
    pub member: Member,
    pub size: u64,
    pub location: T,
}

/// Drops copies that were links on the node, and puts the largest first so that threads finish together.
pub(super) fn schedule<T>(files: &mut Vec<Listed<T>>) {
    let known = files.iter().filter(|file| file.member.place.is_some());
    let sizes: HashMap<String, u64> = known.map(|file| (file.member.name.clone(), file.size)).collect();
    files.retain(|file| {
        layout::linked_original(&file.member.name).and_then(|name| sizes.get(&name)) != Some(&file.size)
    });
    files.sort_by_key(|file| Reverse(file.size));
}
