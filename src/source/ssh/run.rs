//! Runs a short script on a node, for its output.

use std::io::Read;

use super::session::{self, Session};
use super::{Remote, advice};

/// Far more than a script's output and a login banner.
const MOST_OUTPUT: u64 = 1 << 20;

impl Remote {
    /// Call it only after a capture, which checks the destination. The error is a sentence with the next step.
    pub(crate) fn run(&self, script: String) -> Result<Vec<u8>, String> {
        let mut session = Session::start(session::ssh(self), script, self.timeout)
            .map_err(|it| advice::cannot_start(&it))?;
        let mut output = Vec::new();
        // What arrived before an error still counts.
        let _ = (&mut session).take(MOST_OUTPUT).read_to_end(&mut output);
        let waited = session.timed_out.then_some(self.timeout.as_secs());
        let said = session.finish();
        if output.is_empty() { Err(advice::no_shell(&said, waited)) } else { Ok(output) }
    }
}
