//! A directory that paths cannot leave, as if it were the root of the file system.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

/// As many links in one path as Linux follows.
const MAX_LINKS: u32 = 40;

/// A canonical path.
pub(super) struct Root(pub PathBuf);

impl Root {
    /// Where `path` is, with every link followed. An absolute link starts at the root, and `..` stops there.
    pub fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let mut resolved = self.0.clone();
        self.follow(&mut resolved, path, &mut 0)?;
        Ok(resolved)
    }

    fn follow(&self, resolved: &mut PathBuf, path: &Path, links: &mut u32) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::Prefix(_) | Component::RootDir => resolved.clone_from(&self.0),
                Component::ParentDir if *resolved != self.0 => drop(resolved.pop()),
                Component::ParentDir | Component::CurDir => {}
                Component::Normal(name) => {
                    let next = resolved.join(name);
                    if !next.symlink_metadata()?.is_symlink() {
                        *resolved = next;
                        continue;
                    }
                    *links += 1;
                    if *links > MAX_LINKS {
                        return Err(ErrorKind::NotFound.into());
                    }
                    let target = fs::read_link(next)?;
                    // A link made after the tree was copied names the root as this machine sees it.
                    let inside = target.strip_prefix(&self.0).map(|rest| Path::new("/").join(rest));
                    self.follow(resolved, inside.as_ref().unwrap_or(&target), links)?;
                }
            }
        }
        Ok(())
    }

    /// Whether this is a machine's whole file system, and not a copy of its logs.
    pub fn is_system(&self) -> bool {
        // A mounted disk's `usr` may be an empty mount point, and its `bin` a dangling link.
        let has = |path: &str| self.0.join(path).symlink_metadata().is_ok();
        let has_logs = self.resolve(Path::new("var/log")).is_ok();
        let has_system_folders = ["bin", "boot", "dev", "sbin", "usr/bin"].into_iter().any(has);
        self.0.parent().is_none() || (has_logs && has_system_folders) || has("Windows/System32")
    }
}

/// Equal for all the names of one file.
#[cfg(unix)]
pub(super) type Identity = (u64, u64);
#[cfg(not(unix))]
pub(super) type Identity = PathBuf;

#[cfg(unix)]
pub(super) fn identity(_resolved: &Path, metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino())
}

#[cfg(not(unix))]
pub(super) fn identity(resolved: &Path, _metadata: &Metadata) -> Identity {
    resolved.to_owned()
}

/// Opens a resolved path. If a FIFO or a link has since taken its place, it neither waits nor follows.
#[cfg(unix)]
pub(super) fn open(resolved: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOFOLLOW;
    Ok(rustix::fs::open(resolved, flags, Mode::empty())?.into())
}

#[cfg(not(unix))]
pub(super) fn open(resolved: &Path) -> io::Result<File> {
    File::open(resolved)
}
