//! `systemctl status --all`: a block for each unit, which ends with the unit's last lines.

use super::{Facts, Found};
use crate::logs::Header;

/// The units whose logs a bundle lacks when the system has no syslog.
const DAEMONS: [&str; 2] = ["kubelet.service", "containerd.service"];

/// The unit that `line` opens a block about, as in `× kubelet.service - Kubelet`.
fn heading(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ')?;
    rest.split(' ').next().filter(|_| mark.chars().count() == 1)
}

/// Each line, with the unit whose block it is in.
fn lines_by_unit(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().scan("", |unit, line| {
        *unit = heading(line).unwrap_or(unit);
        Some((*unit, line))
    })
}

pub(super) fn units(text: &str) -> Found<'_> {
    let active = lines_by_unit(text).filter_map(|(unit, line)| {
        let state = line.trim_start().strip_prefix("Active: ")?;
        let how = state.split_once('(').and_then(|(_, rest)| rest.split_once(')')).map(|(how, _)| how);
        let facts = Facts::of("unit")
            .with("unit", unit.trim_end_matches(".service"))
            .with_known("state", state.split(' ').next())
            .with_known("how", how.map(|how| how.trim_start_matches("Result: ")));
        Some((facts, line.trim_start()))
    });
    super::unless_empty(active)
}

/// The journal lines of the kubelet and the runtime. All other lines are left empty, so that these keep their numbers.
pub(crate) fn daemon_lines(text: &str) -> String {
    let is_wanted = |unit, line: &str| {
        DAEMONS.contains(&unit) && !line.starts_with(' ') && Header::parse(line.as_bytes()).stamp.is_some()
    };
    lines_by_unit(text)
        .flat_map(|(unit, line)| [if is_wanted(unit, line) { line } else { "" }, "\n"])
        .collect()
}
