//! The zip that `--save` writes while the logs arrive.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::pending;

/// A zip that only its owner can read, and that appears whole or not at all.
pub(crate) struct Bundle {
    /// A failed write must not end the capture, so the error waits here for `finish`.
    zip: io::Result<ZipWriter<File>>,
    path: PathBuf,
    is_empty: bool,
    is_complete: bool,
}

impl Bundle {
    /// Fails at once if `path` cannot be written.
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = pending::create(path)?;
        Ok(Self { zip: Ok(ZipWriter::new(file)), path: path.into(), is_empty: true, is_complete: false })
    }

    pub(super) fn start_file(&mut self, name: &str) {
        self.is_empty = false;
        let options = SimpleFileOptions::default().compression_level(Some(3)).unix_permissions(0o600);
        self.attempt(|zip| Ok(zip.start_file(name, options)?));
    }

    pub(super) fn write(&mut self, bytes: &[u8]) {
        self.attempt(|zip| zip.write_all(bytes));
    }

    pub(super) fn note_complete(&mut self) {
        self.is_complete = true;
    }

    /// Puts the zip in place and says where, unless nothing arrived. A partial capture replaces no file: the
    /// earlier one may be better, and the node gone.
    pub(crate) fn finish(self) -> io::Result<Option<PathBuf>> {
        if self.is_empty {
            return Ok(None);
        }
        let file = self.zip?.finish()?;
        let beside = (1..).map(|number: u64| self.path.with_extension(format!("partial-{number}.zip")));
        let path =
            std::iter::once(self.path.clone()).chain(beside).find(|it| self.is_complete || !it.exists());
        path.map(|path| pending::publish(file, &path, owner_only()).map(|()| path)).transpose()
    }

    fn attempt(&mut self, step: impl FnOnce(&mut ZipWriter<File>) -> io::Result<()>) {
        if let Ok(Err(error)) = self.zip.as_mut().map(step) {
            self.zip = Err(error);
        }
    }
}

#[cfg(unix)]
fn owner_only() -> Option<Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(0o600))
}

#[cfg(not(unix))]
fn owner_only() -> Option<Permissions> {
    None
}
