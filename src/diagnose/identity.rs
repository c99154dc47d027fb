//! Who the node is: its name, which tells its own lines from the image build's, and its proxy.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::clock::Clock;
use super::outcome::Outcome;
use super::roster::{IMAGE_BUILDER_ROLE, Share};
use crate::rules::Rules;
use crate::rules::schema::names;
use crate::scan::{Example, NodeRecord, Source, Tally, short_name};
use crate::window::Time;

pub(super) struct Identity {
    pub name: Option<String>,
    /// Host names in the logs that are not this node's.
    strangers: Vec<String>,
    /// No line older than this is from this node's life.
    born_after: Option<Time>,
    /// Host and port.
    pub proxies: Vec<(String, Option<String>)>,
}

impl Identity {
    pub(super) fn of(
        record: &NodeRecord,
        rules: &Rules,
        share: &Share,
        outcome: &Outcome<'_>,
        clock: Clock,
    ) -> Self {
        let stories = outcome.stories.iter().copied();
        let in_stories =
            stories.flat_map(|story| story.current().flat_map(move |it| share.of(it, Some(story))));
        let tallies: Vec<_> = in_stories.chain(share.of(&record.tallies, None)).collect();
        let is_fact = |source| matches!(source, Source::Signal(index) if rules.signals[index].observation() == names::NODE_FACT);
        let facts =
            || tallies.iter().filter(|(_, source, ..)| is_fact(*source)).map(|(.., tally)| &*tally.last);

        let mut last_seen: BTreeMap<&str, Option<Time>> = BTreeMap::new();
        for (host, tally) in tallies.iter().filter_map(|(host, .., tally)| Some(((*host)?, tally))) {
            let time = last_seen.entry(host).or_default();
            *time = clock.time_of(&tally.last).max(*time);
        }
        let builds_images = |host: &&str| rules.roles.of(host, None, "", b"") == IMAGE_BUILDER_ROLE;
        let from_file = tallies
            .iter()
            .find(|(_, source, ..)| *source == Source::HostName)
            .map(|(.., tally)| &*tally.last);
        let stated = from_file
            .into_iter()
            .chain(facts())
            .find_map(|line| line.fact("name"))
            .map(|name| name.to_lowercase());
        let stated = share.name.clone().or(stated);
        let newest = last_seen.iter().filter(|(host, _)| !builds_images(host)).max_by_key(|(_, time)| **time);
        // If no line carries the stated name, the logs know better.
        let own = stated
            .as_deref()
            .and_then(|name| Some(*last_seen.get_key_value(&*short_name(name))?.0))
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
            name: stated.clone().or(own.map(String::from)),
            born_after: first_clock.and_then(|time| time.checked_sub_signed(TimeDelta::days(1))),
            proxies: facts().filter_map(proxy).collect(),
        }
    }

    /// Whether `tally`, whose lines name `host`, is from before this node's life.
    pub(super) fn is_from_image_build(&self, host: Option<&str>, tally: &Tally, clock: Clock) -> bool {
        match host {
            Some(host) => self.strangers.iter().any(|stranger| stranger == host),
            None if tally.family == "dmesg-rotated" => self.name.is_some(),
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
}
