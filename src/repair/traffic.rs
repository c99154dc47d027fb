//! The lines in which the node talks to a host, or a probe tells how that went.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::net::IpAddr;

use chrono::Datelike;

use crate::logs::PLACEHOLDER_YEAR;
use crate::report::Report;
use crate::rules::Rules;
use crate::rules::schema::{glob, names};
use crate::scan::{Example, NodeRecord, Source, Story, Tallies, short_name};

const MOST_ADDRESSES: usize = 6;

/// The last of some like lines.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// The observation, such as `net.timed-out`.
    pub name: &'a str,
    pub example: &'a Example,
    pub count: u64,
}

/// Those of this node, in order of file and line.
pub(super) fn lines<'a>(record: &'a NodeRecord, rules: &'a Rules, report: &Report) -> Vec<Line<'a>> {
    let node = report.node.name.as_deref().map(short_name);
    let all =
        record.stories.iter().flat_map(Story::current).chain([&record.tallies]).flat_map(Tallies::by_host);
    let own = all.filter(|(host, _)| host.zip(node.as_deref()).is_none_or(|(host, node)| host == node));
    let mut lines = Vec::new();
    for (source, _, tally) in own.flat_map(|(_, tallies)| tallies) {
        let Source::Signal(index) = source else { continue };
        let name = rules.signals[index].observation();
        if name.starts_with("net.") || name.starts_with("probe.") || name == names::REGISTERED {
            lines.push(Line { name, example: &tally.last, count: tally.count });
        }
    }
    lines.sort_by_key(|line| (&line.example.file, line.example.position(), line.name));
    lines
}

/// What the hosts that fit `pattern` resolved to. Through a `proxy`, the node dials the proxy and not the host.
pub(super) fn addresses(lines: &[Line<'_>], pattern: &str, proxy: Option<&str>) -> Vec<String> {
    let proxy = proxy.and_then(|it| it.split_once(':')).filter(|(_, port)| *port != "443");
    let is_its = |line: &&Line<'_>| match proxy {
        Some((proxy, port)) if line.fact("port").as_deref() == Some(port) => glob(pattern, proxy),
        _ => line.is_about(pattern, None),
    };
    let found: BTreeSet<IpAddr> = lines.iter().filter(is_its).filter_map(Line::address).collect();
    found.iter().take(MOST_ADDRESSES).map(IpAddr::to_string).collect()
}

impl<'a> Line<'a> {
    pub(super) fn fact(&self, name: &str) -> Option<Cow<'a, str>> {
        self.example.fact(name)
    }

    /// The address that was dialled: a fact, or else as in `HOST (ADDRESS)` and `dial tcp ADDRESS:PORT`.
    fn address(&self) -> Option<IpAddr> {
        let message = self.example.message();
        let after = |lead: &str, end: char| message.split_once(lead)?.1.split(end).next()?.parse().ok();
        let stated = self.fact("address").and_then(|address| address.parse().ok());
        stated
            .or_else(|| after(&format!("{} (", self.fact("host")?), ')'))
            .or_else(|| after("dial tcp ", ':'))
    }

    /// A line that names no port is about every port.
    pub(super) fn is_about(&self, pattern: &str, port: Option<u16>) -> bool {
        self.fact("host").is_some_and(|host| glob(pattern, &*host))
            && self.fact("port").zip(port).is_none_or(|(seen, port)| seen.parse() == Ok(port))
    }

    /// Lines with no time are the provisioning script's, which runs before anything that has one.
    pub(super) fn is_after(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.example, other.example);
        match (ours.stamp, theirs.stamp) {
            _ if ours.file == theirs.file => ours.position() > theirs.position(),
            (Some(ours), Some(theirs)) if ours.has_year && theirs.has_year => ours.time > theirs.time,
            (Some(ours), Some(theirs)) => {
                ours.time.with_year(PLACEHOLDER_YEAR) > theirs.time.with_year(PLACEHOLDER_YEAR)
            }
            (ours, _) => ours.is_some(),
        }
    }
}
