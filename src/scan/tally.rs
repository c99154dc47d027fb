//! Counts of like lines, by host. Merging is associative and commutative, so the thread count cannot show.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::example::Example;
use super::samples::Samples;
use super::sighting::{Sighting, Source, Spot};
use super::spans::{Span, Spans};
use crate::logs::Stamp;
use crate::rules::{OTHER_ROLE, Rules};

pub(crate) const MOST_HOSTS: usize = 1000;

/// Lines with the same host name, source, facts and log family.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    pub family: &'static str,
    pub count: u64,
    pub first: Arc<Example>,
    pub last: Arc<Example>,
    /// When the lines came. It is empty if they have no times.
    pub spans: Spans,
    pub samples: Samples,
}

impl Tally {
    /// With no line counted yet.
    pub(super) fn starting_with(family: &'static str, example: Arc<Example>) -> Self {
        let (spans, samples) = Default::default();
        Self { family, count: 0, first: example.clone(), last: example, spans, samples }
    }

    /// Keeps `example` if it is the first or the last.
    pub(super) fn widen_to(&mut self, example: Arc<Example>) {
        if example.order() < self.first.order() {
            self.first = example;
        } else if example.order() > self.last.order() {
            self.last = example;
        }
    }

    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.spans.merge(other.spans);
        self.samples.merge(other.samples);
        self.widen_to(other.first);
        self.widen_to(other.last);
    }
}

/// What tells one tally of a source from another. Smaller keys survive the cap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// Thousands of pod addresses must not crowd out the API server.
    is_unknown_host: bool,
    facts: Vec<u8>,
    family: &'static str,
    era: u8,
}

impl Key {
    pub(super) fn of(sighting: &Sighting<'_>, spot: &Spot<'_>, family: &'static str) -> Self {
        const LONGEST_VALUE: usize = 512;
        let role = sighting.fact("role").map(|role| role.bytes(spot.text));
        // Never unallocated: `memcmp` is slow on a dangling pointer.
        let mut facts = Vec::with_capacity(32);
        for (_, value) in sighting.facts.iter().filter(|(name, _)| !is_incidental(name)) {
            let value = value.bytes(spot.text);
            facts.extend_from_slice(&value[..value.len().min(LONGEST_VALUE)]);
            facts.push(0);
        }
        let era = sighting.stamp.map_or(0, Stamp::era);
        Self { is_unknown_host: role == Some(OTHER_ROLE.as_bytes()), facts, family, era }
    }

    /// The part that is the same in every log.
    pub(crate) fn facts(&self) -> &[u8] {
        &self.facts
    }

    /// Whether a past moment may need one of its lines as proof.
    pub(super) fn deserves_samples(&self, source: Source, rules: &Rules) -> bool {
        matches!(source, Source::Signal(index) if !rules.matcher.is_harmless(index)) && !self.is_unknown_host
    }
}

/// Whether a fact varies between lines that are otherwise one observation.
fn is_incidental(fact: &str) -> bool {
    matches!(fact, "culprit" | "detail" | "time" | "url" | "artifact" | "address")
}

/// A map that keeps only its smallest keys. One of those is never dropped, so what remains does not depend on
/// the order of arrival.
#[derive(Clone, Debug)]
struct Capped<K, V> {
    kept: BTreeMap<K, V>,
    overflowed: bool,
}

impl<K, V> Default for Capped<K, V> {
    fn default() -> Self {
        Self { kept: BTreeMap::new(), overflowed: false }
    }
}

impl<K: Ord, V> Capped<K, V> {
    /// Makes room for `key`, unless it is beyond the cap.
    fn admits(&mut self, key: &K, cap: usize) -> bool {
        if self.kept.len() < cap || self.kept.contains_key(key) {
            return true;
        }
        self.overflowed = true;
        self.kept.last_entry().filter(|largest| largest.key() > key).map(|largest| largest.remove()).is_some()
    }
}

type BySource = BTreeMap<Source, Capped<Key, Box<Tally>>>;

/// By the host name in the lines' prefix: in lower case, without its domain, and empty if there is none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tallies(Capped<String, BySource>);

impl Tallies {
    /// The tally of these lines, which `start` makes if they are new. There is none beyond a cap.
    pub(super) fn of(
        &mut self,
        host: Option<&[u8]>,
        source: Source,
        key: Key,
        start: impl FnOnce() -> Tally,
    ) -> Option<&mut Tally> {
        let cap = if matches!(source, Source::ErrorLine | Source::KubeletFlag) { 512 } else { 64 };
        let host = short_name(&String::from_utf8_lossy(host.unwrap_or_default()));
        let tallies = self.of_host(host)?.entry(source).or_default();
        tallies.admits(&key, cap).then(|| &mut **tallies.kept.entry(key).or_insert_with(|| start().into()))
    }

    /// Counts one line. `example` is not called beyond a cap.
    pub(super) fn add(
        &mut self,
        host: Option<&[u8]>,
        source: Source,
        key: Key,
        deserves_samples: bool,
        example: impl FnOnce() -> Example,
    ) {
        let (family, example) = (key.family, LazyCell::new(|| Arc::new(example())));
        let start = || Tally::starting_with(family, example.clone());
        let Some(tally) = self.of(host, source, key, start) else { return };
        tally.count += 1;
        tally.widen_to(example.clone());
        if let Some(moment) = example.moment() {
            tally.spans.add(Span::at(moment));
        }
        if deserves_samples {
            tally.samples.add(example.clone());
        }
    }

    fn of_host(&mut self, host: String) -> Option<&mut BySource> {
        self.0.admits(&host, MOST_HOSTS + 1).then(|| self.0.kept.entry(host).or_default())
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.overflowed |= other.0.overflowed;
        for (host, by_source) in other.0.kept {
            for (source, Capped { kept, overflowed }) in by_source {
                let Some(ours) = self.of_host(host.clone()) else { break };
                ours.entry(source).or_default().overflowed |= overflowed;
                for (key, tally) in kept {
                    let start = || Tally::starting_with(tally.family, tally.first.clone());
                    if let Some(ours) = self.of(Some(host.as_bytes()), source, key, start) {
                        ours.absorb(*tally);
                    }
                }
            }
        }
    }

    /// Takes out the tallies last seen before line `line`.
    pub(super) fn split_off_before(&mut self, line: u64) -> Self {
        let split = |(source, tallies): (&Source, &mut Capped<Key, Box<Tally>>)| {
            let kept = tallies.kept.extract_if(.., |_, tally| tally.last.line < line).collect();
            (*source, Capped { kept, overflowed: false })
        };
        let hosts = self.0.kept.iter_mut();
        let kept = hosts.map(|(host, by_source)| (host.clone(), by_source.iter_mut().map(split).collect()));
        Self(Capped { kept: kept.collect(), overflowed: false })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Source, &Key, &Tally)> + Clone {
        self.by_host().flat_map(|(_, tallies)| tallies)
    }

    /// The tallies of each host. Lines that name none come first.
    pub(crate) fn by_host(
        &self,
    ) -> impl Iterator<Item = (Option<&str>, impl Iterator<Item = (Source, &Key, &Tally)> + Clone)> + Clone
    {
        self.0.kept.iter().map(|(host, by_source)| {
            let tallies = by_source.iter().flat_map(|(source, tallies)| {
                tallies.kept.iter().map(|(key, tally)| (*source, key, &**tally))
            });
            (Some(host.as_str()).filter(|host| !host.is_empty()), tallies)
        })
    }

    pub(crate) fn has_too_many_hosts(&self) -> bool {
        self.0.overflowed
    }

    /// The sources that had more distinct tallies than are kept, each with one of them.
    pub(crate) fn overflowed(&self) -> impl Iterator<Item = (Source, &Tally)> {
        let full = self.0.kept.values().flatten().filter(|(_, tallies)| tallies.overflowed);
        full.filter_map(|(source, tallies)| Some((*source, &**tallies.kept.values().next_back()?)))
    }
}

/// A host name as tallies are filed under it. An address stays whole.
pub(crate) fn short_name(host: &str) -> String {
    let label = host.split('.').next().filter(|label| label.parse::<u8>().is_err());
    label.unwrap_or(host).to_lowercase()
}
