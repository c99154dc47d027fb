//! Which nodes an input speaks of, and each one's share of it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::clock::Clock;
use crate::rules::Rules;
use crate::rules::schema::LogKind;
use crate::scan::{Key, NodeRecord, Source, Story, Tallies, Tally, short_name};
use crate::window::Time;

pub(super) const IMAGE_BUILDER_ROLE: &str = "image-builder";

/// The part of an input that is about one node.
#[derive(Clone, Debug, Default)]
pub(super) struct Share {
    /// `None` if the input is about one node, or for what names none of several.
    pub name: Option<String>,
    /// Every node's name.
    all: Rc<BTreeSet<String>>,
    /// Whether it has the lines that name none of the nodes.
    has_the_rest: bool,
}

impl Share {
    pub(super) fn whole() -> Self {
        Self { has_the_rest: true, ..Self::default() }
    }

    /// The share of `name` among `all`. For no name, it is what none of them has.
    pub(super) fn among(all: &Rc<BTreeSet<String>>, name: Option<&str>) -> Self {
        Self { name: name.map(String::from), all: all.clone(), has_the_rest: name.is_none() }
    }

    pub(super) fn with_the_rest(self) -> Self {
        Self { has_the_rest: true, ..self }
    }

    fn has(&self, node: Option<&str>) -> bool {
        match node {
            Some(node) if self.name.as_deref() == Some(node) => true,
            Some(node) if self.all.contains(node) => false,
            _ => self.has_the_rest,
        }
    }

    /// The stories that hold something of this node's.
    pub(super) fn stories<'a>(&self, record: &'a NodeRecord) -> impl Iterator<Item = &'a Story> {
        let names_it = |story: &Story| story.logged.by_host().any(|(host, _)| self.has(host));
        record
            .stories
            .iter()
            .filter(move |story| self.has(story.node.as_deref()) || (story.node.is_none() && names_it(story)))
    }

    /// Whether the run that `story` tells of, if any, is this node's.
    pub(super) fn owns(&self, story: &Story) -> bool {
        self.has(story.node.as_deref())
    }

    /// This node's among `tallies`, which are from `story` or from the journal-like logs.
    pub(super) fn of<'a>(
        &self,
        tallies: &'a Tallies,
        story: Option<&'a Story>,
    ) -> impl Iterator<Item = (Option<&'a str>, Source, &'a Key, &'a Tally)> {
        let node = story.and_then(|story| story.node.as_deref());
        let own = tallies.by_host().filter(move |(host, _)| self.has(node.or(*host)));
        own.flat_map(|(host, tallies)| tallies.map(move |(source, key, tally)| (host, source, key, tally)))
    }
}

/// The names of the nodes in `record`, as far as it tells them apart.
pub(super) fn names(record: &NodeRecord, rules: &Rules, clock: Clock) -> BTreeSet<String> {
    let in_stories = record.stories.iter().flat_map(Story::current);
    let mut lives: BTreeMap<&str, (Time, Time)> = BTreeMap::new();
    for (host, tallies) in in_stories.chain([&record.tallies]).flat_map(Tallies::by_host) {
        let is_machine = |host: &&str| rules.roles.of(host, None, "", b"") != IMAGE_BUILDER_ROLE;
        let Some(host) = host.filter(is_machine) else { continue };
        let lines = tallies.flat_map(|(_, _, tally)| [&tally.first, &tally.last]);
        for time in lines.filter_map(|line| clock.time_of(line)) {
            let (start, end) = lives.entry(host).or_insert((time, time));
            (*start, *end) = (time.min(*start), time.max(*end));
        }
    }
    // One machine can change its name, but then the old one stops. In its own bundle, so does an earlier node's.
    let is_bundle = record.files.iter().any(|file| matches!(file.kind, LogKind::Provision | LogKind::Config));
    let ran_kubelet = kubelet_hosts(record);
    let are_two = |one: &str, other: &str| {
        let overlap = lives[one].0 < lives[other].1 && lives[other].0 < lives[one].1;
        let are_pooled = pool(one).is_some() && pool(other).is_some();
        let are_nodes = are_pooled || (ran_kubelet.contains(one) && ran_kubelet.contains(other));
        one != other && ((overlap && are_nodes) || (are_pooled && !is_bundle))
    };
    let logged = lives.keys().filter(|one| lives.keys().any(|other| are_two(one, other)));
    let described = record.stories.iter().filter_map(|story| story.node.clone());
    logged.map(|host| host.to_string()).chain(described).collect()
}

/// The node whose own files the input holds, if it says.
pub(super) fn stated_name(record: &NodeRecord) -> Option<String> {
    let mut tallies = record.stories.iter().flat_map(Story::current_tallies);
    let (_, _, tally) = tallies.find(|(source, ..)| *source == Source::HostName)?;
    tally.last.fact("name").map(|name| short_name(&name))
}

fn kubelet_hosts(record: &NodeRecord) -> BTreeSet<&str> {
    let all =
        record.stories.iter().flat_map(Story::current).chain([&record.tallies]).flat_map(Tallies::by_host);
    let is_kubelets = |tally: &Tally| tally.last.program().is_some_and(|program| program.starts_with("kube"));
    all.filter_map(|(host, mut tallies)| host.filter(|_| tallies.any(|(_, _, it)| is_kubelets(it)))).collect()
}

/// The pool in `aks-<pool>-<id>-vmss000000` or `k8s-<pool>-<id>-0`.
pub(super) fn pool(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("aks-").or_else(|| name.strip_prefix("k8s-"))?;
    rest.split_once('-').map(|(pool, _)| pool)
}
