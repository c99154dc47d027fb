//! Who the node is: its name, which tells its own lines from the image build's, and its facts.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::clock::{Clock, Time};
use super::observation::Observations;
use super::outcome::Outcome;
use crate::redact::Redacted;
use crate::report::Node;
use crate::rules::Rules;
use crate::rules::schema::{LogKind, names, template};
use crate::scan::{Example, NodeRecord, Source, Tally};

const IMAGE_BUILDER_ROLE: &str = "image-builder";

pub(super) struct Identity {
    name: Option<String>,
    /// Host names in the logs that are not this node's.
    strangers: Vec<String>,
    /// Those among them that are known to build images.
    builders: Vec<String>,
    /// No line older than this is from this node's life.
    born_after: Option<Time>,
    /// Host and port.
    proxies: Vec<(String, Option<String>)>,
}

impl Identity {
    pub(super) fn of(record: &NodeRecord, rules: &Rules, outcome: &Outcome<'_>, clock: Clock) -> Self {
        let in_stories = outcome.stories.iter().flat_map(|story| story.current_tallies());
        let tallies: Vec<_> =
            in_stories.chain(record.tallies.iter()).map(|(source, _, tally)| (source, tally)).collect();
        let is_fact = |source| matches!(source, Source::Signal(index) if rules.signals[index].observation() == names::NODE_FACT);
        let facts = || tallies.iter().filter(|(source, _)| is_fact(*source)).map(|(_, tally)| &*tally.last);

        let mut last_seen: BTreeMap<&str, Option<Time>> = BTreeMap::new();
        for (host, tally) in tallies.iter().filter_map(|(_, tally)| Some((tally.host.as_deref()?, tally))) {
            let time = last_seen.entry(short(host)).or_default();
            *time = clock.time_of(&tally.last).max(*time);
        }
        let builds_images = |host: &&str| rules.roles.of(host, None, "", b"") == IMAGE_BUILDER_ROLE;
        let from_file =
            tallies.iter().find(|(source, _)| *source == Source::HostName).map(|(_, tally)| &*tally.last);
        let stated = from_file
            .into_iter()
            .chain(facts())
            .find_map(|line| line.fact("name"))
            .map(|name| name.to_lowercase());
        let newest = last_seen.iter().filter(|(host, _)| !builds_images(host)).max_by_key(|(_, time)| **time);
        // If no line carries the stated name, the logs know better.
        let own = stated
            .as_deref()
            .map(short)
            .filter(|name| last_seen.contains_key(name))
            .or(newest.map(|(host, _)| *host));

        // A name that outlasts the node's own is the node's new one.
        let own_last_seen = own.and_then(|own| *last_seen.get(own)?);
        let is_stranger = |(host, time): &(&&str, &Option<Time>)| {
            Some(**host) != own && (builds_images(host) || **time <= own_last_seen)
        };

        let first_run = outcome.trace.map(|trace| trace.runs.earlier.front().unwrap_or(&trace.runs.last));
        let first_clock =
            first_run.and_then(|run| run.steps.clocks.first()).map(|(_, stamp)| clock.time(*stamp));
        let proxy = |line: &Example| {
            Some((line.fact("proxy")?.to_lowercase(), line.fact("proxy_port").map(String::from)))
        };
        Self {
            strangers: last_seen.iter().filter(is_stranger).map(|(host, _)| host.to_string()).collect(),
            builders: last_seen.keys().copied().filter(builds_images).map(String::from).collect(),
            name: stated.clone().or(own.map(String::from)),
            born_after: first_clock.and_then(|time| time.checked_sub_signed(TimeDelta::days(1))),
            proxies: facts().filter_map(proxy).collect(),
        }
    }

    /// An excerpt may mix the lines of several nodes, so there another name proves nothing.
    pub(super) fn is_from_image_build(&self, tally: &Tally, in_excerpt: bool, clock: Clock) -> bool {
        let others = if in_excerpt { &self.builders } else { &self.strangers };
        match &tally.host {
            Some(host) => others.iter().any(|other| other == short(host)),
            None if tally.family == "dmesg-rotated" => !in_excerpt,
            None => clock.time_of(&tally.last).zip(self.born_after).is_some_and(|(time, birth)| time < birth),
        }
    }

    /// The proxy that a network line is about, by its name or by a port that no web server uses.
    pub(super) fn proxy_reached_by(&self, line: &Example) -> Option<&str> {
        let (host, port) =
            (line.fact("host"), line.fact("port").filter(|port| port != "443" && port != "80"));
        let reaches = |(proxy, proxy_port): &&(String, Option<String>)| {
            host.as_deref().is_some_and(|host| host.eq_ignore_ascii_case(proxy))
                || (port.is_some() && port.as_deref() == proxy_port.as_deref())
        };
        self.proxies.iter().find(reaches).map(|(proxy, _)| proxy.as_str())
    }

    pub(super) fn node(&self, observations: &Observations<'_>) -> Node {
        let mut lines: Vec<_> = observations.current(names::NODE_FACT).collect();
        // A configuration file beats a log, and a later line an earlier one.
        lines.sort_by_key(|it| {
            (it.kind != LogKind::Config, std::cmp::Reverse(it.last_time), it.last.position())
        });
        let values = |name: &'static str| {
            let lines = lines.iter().filter(move |line| line.fact(name).is_some());
            lines.filter_map(move |line| Some((&line.last.file, composed(line.last, name)?)))
        };
        let fact = |name| values(name).next().map(|(_, value)| value);
        let resolver_file =
            lines.iter().find(|line| line.fact("resolver").is_some()).map(|line| &line.last.file);
        let mut resolvers: Vec<_> = values("resolver")
            .filter(|(file, _)| Some(*file) == resolver_file)
            .map(|(_, it)| it.to_string())
            .collect();
        resolvers.dedup();
        let with_port = |(host, port): &(String, Option<String>)| {
            port.as_ref().map_or(host.clone(), |port| format!("{host}:{port}"))
        };
        Node {
            name: self.name.as_deref().map(Redacted::new),
            pool: self.name.as_deref().and_then(pool).map(Redacted::new),
            os: fact("os"),
            image: fact("image"),
            kernel: fact("kernel"),
            kubernetes: fact("kubernetes"),
            runtime: fact("runtime"),
            resolver: resolver_file.map(|_| Redacted::new(&resolvers.join(", "))),
            proxy: self.proxies.first().map(|proxy| Redacted::new(&with_port(proxy))),
        }
    }
}

/// The fact `name`, which a signal may have set from others, as in `Ubuntu {release}`.
fn composed(line: &Example, name: &str) -> Option<Redacted> {
    let facts = line.redacted_facts();
    let get = |name: &str| facts.iter().find(|(known, _)| *known == name).map(|(_, value)| value);
    Some(Redacted::new(&template::fill(get(name)?, |inner| {
        get(inner.name).map(ToString::to_string).unwrap_or_default()
    })))
}

fn short(host: &str) -> &str {
    host.split('.').next().unwrap_or(host)
}

/// The pool in `aks-<pool>-<id>-vmss000000` or `k8s-<pool>-<id>-0`.
fn pool(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("aks-").or_else(|| name.strip_prefix("k8s-"))?;
    rest.split_once('-').map(|(pool, _)| pool)
}
