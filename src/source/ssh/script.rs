//! The shell scripts that run on a node.

use std::time::Duration;

use crate::layout::{self, Place};
use crate::rules::schema::LogKind;

/// How much of a node is captured.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    /// Of one file, or one query of the journal.
    pub file_bytes: u64,
    /// Of all files together. The journal's three queries and the node's state come on top.
    pub total_bytes: u64,
    /// Of one query of the journal.
    pub journal_entries: u64,
}

/// More than the commands that `capture.sh` runs for the node's state.
const STATE_COMMANDS: u64 = 30;
/// Of the output of one of them.
const STATE_BYTES: u64 = 10 << 20;

impl Bounds {
    pub const USUAL: Self = Self { file_bytes: 32 << 20, total_bytes: 256 << 20, journal_entries: 100_000 };

    /// More than the script ever writes, with room for frames and a login banner.
    pub fn most_output(self) -> u64 {
        self.total_bytes + 3 * self.file_bytes + STATE_COMMANDS * STATE_BYTES + (16 << 20)
    }
}

/// What to feed `sh` for a capture. It pipes the script on, since sudo logs its arguments and some shells
/// keep a here-document in a file.
pub(super) fn capture(root: &str, mark: &str, bounds: Bounds, timeout: Duration) -> String {
    let Bounds { file_bytes, total_bytes, journal_entries } = bounds;
    // A journalctl that hangs must leave time for the files.
    let journal_seconds = (timeout.as_secs() / 4).max(1);
    // crictl gives up by itself after two seconds, and then says why.
    let state_seconds = (timeout.as_secs() / STATE_COMMANDS).clamp(3, 10);
    let places = || layout::places().iter().filter(|place| *place != layout::journal());
    let is_small = |place: &&Place| place.kind != LogKind::Kubelet;
    let script = [
        format!("root={} mark={mark} file_bytes={file_bytes} total_bytes={total_bytes}\n", quoted(root)),
        format!("journal_entries={journal_entries} journal_seconds={journal_seconds}\n"),
        format!("state_bytes={STATE_BYTES} state_seconds={state_seconds}\n"),
        walker("small_logs", places().take_while(is_small)),
        walker("large_logs", places().skip_while(is_small)),
        walker("journal_files", [layout::journal()].into_iter()),
        include_str!("capture.sh").to_owned(),
    ];
    format!(
        "sudo=; [ \"$(id -u)\" != 0 ] && sudo -n sh -c : </dev/null >/dev/null 2>&1 && sudo='sudo -n'\n\
         printf %s {} | $sudo sh\n",
        quoted(&script.concat())
    )
}

/// The script for `az vmss run-command`, which prints a digest of the logs under `root`.
pub(crate) fn digest(root: &str) -> String {
    include_str!("digest.sh").replacen("\nroot=/\n", &format!("\nroot={}\n", quoted(root)), 1)
}

fn walker<'a>(name: &str, places: impl Iterator<Item = &'a Place>) -> String {
    let calls = places.flat_map(|place| {
        let weight = if place.decisive { "decisive" } else { "minor" };
        place.on_node.iter().map(move |glob| format!("walk {weight} {}\n", quoted(glob)))
    });
    format!("{name}() {{\n{}}}\n", calls.collect::<String>())
}

/// `text` as one word that no shell expands.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
