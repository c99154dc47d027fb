//! What the user points at.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::ssh::Remote;

/// Something to diagnose: a bundle, a directory, a log or an error message. Its content tells which.
#[derive(Clone)]
pub struct Input {
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    Path(PathBuf),
    Stdin,
    Ssh(Arc<Remote>),
    Bytes { name: String, bytes: Arc<Vec<u8>> },
}

impl Input {
    /// A file or a directory. It is opened when it is diagnosed.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { origin: Origin::Path(path.into()) }
    }

    /// Standard input, which can be diagnosed once.
    pub fn stdin() -> Self {
        Self { origin: Origin::Stdin }
    }

    /// A file's content in memory. `name` stands for its path.
    pub fn bytes(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { origin: Origin::Bytes { name: name.into(), bytes: Arc::new(bytes) } }
    }

    /// A live node. It is captured when it is diagnosed.
    pub(crate) fn ssh(remote: Arc<Remote>) -> Self {
        Self { origin: Origin::Ssh(remote) }
    }

    /// The input as the user named it.
    pub(crate) fn name(&self) -> String {
        match &self.origin {
            Origin::Path(path) => path.to_string_lossy().into_owned(),
            Origin::Stdin => "stdin".to_owned(),
            Origin::Ssh(remote) => remote.destination.clone(),
            Origin::Bytes { name, .. } => name.clone(),
        }
    }
}

/// Shows only the name: the content may hold secrets.
impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name()).finish()
    }
}
