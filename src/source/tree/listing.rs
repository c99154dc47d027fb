//! Finds the files to read under a root, each once.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::root::{self, Identity, Root};
use crate::layout::{self, Place};
use crate::rules::schema::glob;
use crate::source::member::{Listed, Member};
use crate::source::reading::{Reading, Refused};

pub(super) struct Location {
    /// With no link in it.
    pub path: PathBuf,
    pub identity: Identity,
    is_linked: bool,
}

/// All paths that its methods take are relative to the root.
pub(super) struct Listing<'a> {
    reading: &'a Reading<'a>,
    root: &'a Root,
    files: Vec<Listed<Location>>,
    dangling: Vec<Member>,
}

impl<'a> Listing<'a> {
    pub fn new(reading: &'a Reading<'a>, root: &'a Root) -> Self {
        Self { reading, root, files: Vec::new(), dangling: Vec::new() }
    }

    /// Adds every file below `folder`. Links to folders are not followed: the walk reaches their targets.
    pub fn add_everything(&mut self, folder: &str) -> Result<(), Refused> {
        let root = &self.root.0;
        let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        for entry in WalkDir::new(root.join(folder)).min_depth(1) {
            self.reading.count_entries(1)?;
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => self.add_file(&relative(entry.path()), entry.path_is_symlink()),
                Err(error) => {
                    let folder = relative(error.path().unwrap_or(root));
                    let error = error.into_io_error().unwrap_or_else(|| ErrorKind::Other.into());
                    // A folder matters unless the layout would ignore whatever is in it.
                    if Member::in_tree(&folder.join("any.log").to_string_lossy()).is_some() {
                        self.lose_folder(&folder, &error, true);
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the files below `folder` that the layout knows on a live node.
    pub fn add_known_places(&mut self, folder: &str) -> Result<(), Refused> {
        for place in layout::places() {
            for glob in place.on_node.iter().filter(|glob| Path::new(glob).starts_with(folder)) {
                self.add_glob(Path::new(""), glob, place)?;
            }
        }
        Ok(())
    }

    /// The files, each under its best name: one that the layout knows, then the file's own, then the first.
    pub fn finish(mut self) -> Vec<Listed<Location>> {
        self.files.sort_by_cached_key(|file| {
            (file.member.place.is_none(), file.location.is_linked, file.member.name.clone())
        });
        let mut seen = HashSet::new();
        self.files.retain(|file| seen.insert(file.location.identity.to_owned()));

        // In a copied tree, a node's absolute links dangle although their targets were copied too.
        let families: HashSet<_> =
            self.files.iter().filter_map(|file| Some(file.member.place?.family)).collect();
        for link in self.dangling {
            if !link.place.is_some_and(|place| families.contains(place.family)) {
                let what = "it links to a file that is not in the input; copy that file in its place";
                self.reading.lose(&link.name, what, link.is_decisive());
            }
        }
        self.files
    }

    fn add_glob(&mut self, folder: &Path, glob: &str, place: &Place) -> Result<(), Refused> {
        let (pattern, below) = glob.split_once('/').unwrap_or((glob, ""));
        let paths = self.matching(folder, pattern).unwrap_or_else(|error| {
            self.lose_folder(folder, &error, place.decisive);
            Vec::new()
        });
        for path in paths {
            if below.is_empty() {
                self.reading.count_entries(1)?;
                self.add_file(&path, true);
            } else {
                self.add_glob(&path, below, place)?;
            }
        }
        Ok(())
    }

    /// What `folder` holds that fits `pattern`.
    fn matching(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        let resolved = self.root.resolve(folder)?;
        if !pattern.contains('*') {
            return resolved.join(pattern).symlink_metadata().map(|_| vec![folder.join(pattern)]);
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(resolved)? {
            let name = entry?.file_name();
            if glob(pattern, name.as_encoded_bytes()) {
                paths.push(folder.join(name));
            }
        }
        Ok(paths)
    }

    fn add_file(&mut self, path: &Path, may_be_linked: bool) {
        let Some(member) = Member::in_tree(&path.to_string_lossy()) else { return };
        let direct = self.root.0.join(path);
        let resolved = if may_be_linked { self.root.resolve(path) } else { Ok(direct.clone()) };
        match resolved.and_then(|path| Ok((path.symlink_metadata()?, path))) {
            Ok((metadata, path)) if metadata.is_file() => {
                let identity = root::identity(&path, &metadata);
                let location = Location { is_linked: path != direct, path, identity };
                self.files.push(Listed { member, size: metadata.len(), location });
            }
            Ok((metadata, _)) if metadata.is_dir() || member.place.is_none() => {}
            Ok(_) => self.reading.lose(&member.name, "it is a pipe, socket or device", member.is_decisive()),
            Err(error) if may_be_linked && is_absent(&error) => self.dangling.push(member),
            Err(error) => self.reading.lose_to_error(&member.name, &error, member.is_decisive()),
        }
    }

    fn lose_folder(&self, folder: &Path, error: &io::Error, decisive: bool) {
        if !is_absent(error) {
            let name = folder.to_string_lossy().replace('\\', "/");
            let name = if name.is_empty() { self.reading.input } else { &name };
            self.reading.lose_to_error(name, error, decisive);
        }
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
