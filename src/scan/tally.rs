//! Counts of like lines. Merging is associative and commutative, so the thread count cannot show.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::activity::Activity;
use super::example::Example;
use super::sighting::{Sighting, Source, Spot};
use crate::logs::Stamp;
use crate::rules::OTHER_ROLE;

/// Facts that vary between lines that are otherwise one observation.
const INCIDENTAL: [&str; 5] = ["detail", "time", "url", "artifact", "address"];

/// Lines with the same source, facts, log family and host name.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    pub family: &'static str,
    /// The host name in the lines' prefix, in lower case.
    pub host: Option<String>,
    pub count: u64,
    pub activity: Activity,
    pub first: Arc<Example>,
    pub last: Arc<Example>,
}

impl Tally {
    pub(super) fn of(family: &'static str, host: Option<&[u8]>, example: Arc<Example>) -> Self {
        let host = host.map(|host| String::from_utf8_lossy(host).to_lowercase());
        let activity = Activity::at(example.stamp.map(|it| it.time));
        Self { family, host, count: 1, activity, first: example.clone(), last: example }
    }

    fn absorb(&mut self, other: Self) {
        fn order(example: &Example) -> impl Ord {
            (example.stamp, Reverse(example.age), &example.file, example.position())
        }
        self.count += other.count;
        self.activity = self.activity.merged(other.activity);
        if order(&other.first) < order(&self.first) {
            self.first = other.first;
        }
        if order(&other.last) > order(&self.last) {
            self.last = other.last;
        }
    }
}

/// What tells one tally of a source from another. Smaller keys survive the cap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// Whether the host is unknown, then the facts, then the host name in the line's prefix. Thousands of pod
    /// addresses must not crowd out the API server.
    text: Vec<u8>,
    end_of_facts: usize,
    family: &'static str,
    era: u8,
}

impl Key {
    pub(super) fn of(sighting: &Sighting<'_>, spot: &Spot<'_>, family: &'static str) -> Self {
        const LONGEST_VALUE: usize = 256;
        let role = sighting.fact("role").map(|role| role.bytes(spot.text));
        let mut text = Vec::with_capacity(96);
        text.push(u8::from(role == Some(OTHER_ROLE.as_bytes())));
        for (_, value) in sighting.facts.iter().filter(|(name, _)| !INCIDENTAL.contains(name)) {
            text.extend(value.bytes(spot.text).iter().take(LONGEST_VALUE));
            text.push(0);
        }
        let end_of_facts = text.len();
        text.extend(spot.header.host.unwrap_or_default());
        Self { text, end_of_facts, family, era: sighting.stamp.map_or(0, Stamp::era) }
    }

    /// The part that is the same in every log.
    pub(crate) fn facts(&self) -> &[u8] {
        &self.text[..self.end_of_facts]
    }
}

#[derive(Clone, Debug, Default)]
struct Capped {
    kept: BTreeMap<Key, Tally>,
    overflowed: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tallies(BTreeMap<Source, Capped>);

impl Tallies {
    /// Counts in what `tally` makes, given the one that it will join. It is not called if `key` is beyond the cap.
    /// A key among the smallest is never dropped, so what remains does not depend on the order of arrival.
    pub(super) fn add(&mut self, source: Source, key: Key, tally: impl FnOnce(Option<&Tally>) -> Tally) {
        let cap = if matches!(source, Source::ErrorLine | Source::KubeletFlag) { 1024 } else { 64 };
        let Capped { kept, overflowed } = self.0.entry(source).or_default();
        if let Some(known) = kept.get_mut(&key) {
            return known.absorb(tally(Some(known)));
        }
        if kept.len() == cap {
            *overflowed = true;
            match kept.last_entry() {
                Some(largest) if *largest.key() > key => drop(largest.remove()),
                _ => return,
            }
        }
        kept.insert(key, tally(None));
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (source, Capped { kept, overflowed }) in other.0 {
            self.0.entry(source).or_default().overflowed |= overflowed;
            kept.into_iter().for_each(|(key, tally)| self.add(source, key, |_| tally));
        }
    }

    /// Takes out the tallies last seen before line `line`.
    pub(super) fn split_off_before(&mut self, line: u64) -> Self {
        let split = |(source, capped): (&Source, &mut Capped)| {
            let kept = capped.kept.extract_if(.., |_, tally| tally.last.line < line).collect();
            (*source, Capped { kept, overflowed: false })
        };
        Self(self.0.iter_mut().map(split).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Source, &Key, &Tally)> + Clone {
        self.0
            .iter()
            .flat_map(|(source, capped)| capped.kept.iter().map(|(key, tally)| (*source, key, tally)))
    }

    /// The sources that had more distinct tallies than are kept, each with one of them.
    pub(crate) fn overflowed(&self) -> impl Iterator<Item = (Source, &Tally)> {
        let full = self.0.iter().filter(|(_, capped)| capped.overflowed);
        full.filter_map(|(source, capped)| Some((*source, capped.kept.values().next_back()?)))
    }
}
