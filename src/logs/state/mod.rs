//! The files in which the log collector saves a node's state. Each is read into things, such as a disk or a pod,
//! and each thing is one line of facts for signals to match: `disk: mount=/ device=/dev/sda1 used=97`.
//!
//! `docs/inputs.md` lists the things and their facts.

mod disks;
mod firewall;
mod json;
mod kernel;
mod network;
mod runtime;
#[cfg(test)]
mod tests;
mod units;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

pub(crate) use units::daemon_lines;

/// The value of a fact that the files do not give.
const UNKNOWN: &str = "unknown";

/// The text of each state file of one node, by its family in the layout.
pub(crate) struct Snapshot<'a>(pub BTreeMap<&'static str, &'a str>);

/// One line of facts.
#[derive(Debug)]
pub(crate) struct Thing {
    pub facts: String,
    /// What shows it in the file: all or part of one line.
    pub proof: Range<usize>,
}

impl<'a> Snapshot<'a> {
    /// The things in one file, some with facts from the others. `None` if the file is not in its format.
    pub(crate) fn things(&self, family: &str) -> Option<Vec<Thing>> {
        let text = self.text(family)?;
        let found = match family {
            "uptime" => kernel::uptime(text),
            "meminfo" => kernel::memory(text),
            "loadavg" => kernel::load(text),
            "version" => kernel::version(text),
            "sysctl" => kernel::settings(text),
            "mounts" => disks::mounts(text),
            "df-bytes" => disks::usage(text, "disk", self),
            "df-inodes" => disks::usage(text, "inodes", self),
            "ip-addr" => network::addresses(text),
            "ip-route" => network::routes(text),
            "ip-link" => network::links(text),
            "ip-neighbor" => network::neighbours(text, self),
            "ip-rule" => network::policies(text),
            "conntrack" => network::conntrack(text),
            "sockets" => network::sockets(text),
            "iptables" => firewall::iptables(text),
            "nftables" => firewall::nftables(text),
            "units" => units::units(text),
            _ => runtime::things(family, self),
        };
        let in_text = |(facts, proof): (Facts, &str)| {
            let start = offset_in(text, proof);
            Thing { facts: facts.0, proof: start..start + proof.len() }
        };
        Some(found?.into_iter().map(in_text).collect())
    }

    fn text(&self, family: &str) -> Option<&'a str> {
        self.0.get(family).copied()
    }
}

/// What a reader gives: the facts of each thing, with the part of the text that shows it.
type Found<'a> = Option<Vec<(Facts, &'a str)>>;

/// A line of facts, as it is being written.
struct Facts(String);

impl Facts {
    fn of(thing: &str) -> Self {
        Self(format!("{thing}:"))
    }

    /// A value is one word, so that no value can pass for another fact.
    fn with(self, name: &str, value: impl Display) -> Self {
        let value = value.to_string().replace(char::is_whitespace, "_");
        Self(format!("{} {name}={}", self.0, if value.is_empty() { UNKNOWN } else { &value }))
    }

    fn with_known(self, name: &str, value: Option<impl Display>) -> Self {
        self.with(name, value.map(|value| value.to_string()).unwrap_or_default())
    }

    fn with_flag(self, name: &str, holds: bool) -> Self {
        self.with(name, if holds { "yes" } else { "no" })
    }

    /// Free text, which therefore comes last.
    fn with_detail(self, detail: &str) -> Self {
        Self(format!("{} detail={}", self.0, detail.trim().replace(char::is_control, " ")))
    }
}

/// Where `part`, which is a slice of `text`, starts.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// `part` of `whole` in percent, rounded down.
fn percent(part: u64, whole: u64) -> Option<u128> {
    (u128::from(part) * 100).checked_div(whole.into())
}

/// For a format in which a file with no things at all is not in that format.
fn unless_empty<T>(things: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(things.collect::<Vec<_>>()).filter(|things| !things.is_empty())
}
