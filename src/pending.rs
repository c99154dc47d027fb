//! A file that appears whole or not at all.

use std::fs::{File, Permissions};
use std::io::{self, Seek};
use std::path::Path;

/// A file to write what will become `path`. It has no name, so nothing is left however the process ends.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder_of(path))
}

/// Puts `file` at `path`, in place of whatever is there. Without `permissions` it gets those of any new file.
pub(crate) fn publish(mut file: File, path: &Path, permissions: Option<Permissions>) -> io::Result<()> {
    let restrict = |file: &File| permissions.clone().map_or(Ok(()), |it| file.set_permissions(it));
    // Only a rename replaces a file in one step, and it takes a name to start from.
    let mut names = tempfile::Builder::new();
    names.prefix(".aks-triage-");
    restrict(&file)?;
    file.sync_all()?;
    if let Ok(linked) = names.make_in(folder_of(path), |name| link(&file, name)) {
        return Ok(linked.persist(path)?);
    }
    let mut copy = names.make_in(folder_of(path), |name| File::create_new(name))?;
    restrict(copy.as_file())?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok(copy.persist(path).map(drop)?)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let open_file = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, open_file, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_file: &File, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
