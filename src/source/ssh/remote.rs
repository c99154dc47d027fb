//! What the command line asks of one capture.

use std::ffi::OsString;
use std::time::Duration;

use parking_lot::Mutex;

use super::bundle::Bundle;

/// Hears of each block that arrives: its file, and its size.
pub(crate) type Progress = Box<dyn Fn(&str, u64) + Send + Sync>;

/// A node to capture.
pub(crate) struct Remote {
    pub destination: String,
    /// The folder on the node that stands for `/`.
    pub root: String,
    pub ssh_args: Vec<OsString>,
    /// For the login and the capture together.
    pub timeout: Duration,
    /// Whether someone is there to answer ssh.
    pub may_prompt: bool,
    /// Gets a copy of what arrives. Whoever put it here finishes it.
    pub bundle: Mutex<Option<Bundle>>,
    pub progress: Progress,
}
