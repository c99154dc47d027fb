//! Counts like things within one chunk. Nothing is copied out of the chunk until its end.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Log;
use super::activity::Activity;
use super::chunks::Chunk;
use super::example::Example;
use super::sighting::{Sighting, Source, Spot};
use super::tally::{Key, Tallies, Tally};
use crate::logs::Stamp;

/// The first and last of some like things, and their number.
pub(super) struct Repeats<T> {
    pub first: T,
    /// `None` while the first is also the last.
    last: Option<T>,
    count: u64,
    activity: Activity,
}

impl<T> Repeats<T> {
    pub(super) fn once(stamp: Option<Stamp>, first: T) -> Self {
        Self { first, last: None, count: 1, activity: Activity::at(stamp.map(|it| it.time)) }
    }

    pub(super) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Repeats<U> {
        Repeats {
            first: convert(&self.first),
            last: self.last.as_ref().map(convert),
            count: self.count,
            activity: self.activity,
        }
    }

    pub(super) fn absorb<K: Ord>(&mut self, other: Self, order: impl Fn(&T) -> K) {
        self.count += other.count;
        self.activity = self.activity.merged(other.activity);
        self.widen_to(other.first, &order);
        other.last.into_iter().for_each(|last| self.widen_to(last, &order));
    }

    fn widen_to<K: Ord>(&mut self, new: T, order: impl Fn(&T) -> K) {
        if order(&new) < order(&self.first) {
            let was_first = std::mem::replace(&mut self.first, new);
            self.last.get_or_insert(was_first);
        } else if order(&new) > order(self.last.as_ref().unwrap_or(&self.first)) {
            self.last = Some(new);
        }
    }
}

/// Sightings with one key, and the host name in their prefix.
type Alike<'a> = (Repeats<Sighting<'a>>, Option<&'a [u8]>);

/// The sightings in one chunk.
pub(super) struct Counter<'a> {
    log: &'a Log<'a>,
    chunk: &'a Chunk,
    alike: BTreeMap<(Source, Key), Alike<'a>>,
}

impl<'a> Counter<'a> {
    pub(super) fn new(log: &'a Log<'a>, chunk: &'a Chunk) -> Self {
        Self { log, chunk, alike: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, spot: &Spot<'a>, sightings: Repeats<Sighting<'a>>) {
        match self.alike.entry((sightings.first.source, Key::of(&sightings.first, spot, self.log.family))) {
            Entry::Occupied(mut known) => known.get_mut().0.absorb(sightings, |it| (it.stamp, it.span.start)),
            Entry::Vacant(slot) => drop(slot.insert((sightings, spot.header.host))),
        }
    }

    pub(super) fn add_to(self, tallies: &Mutex<Tallies>) {
        let Self { log, chunk, alike } = self;
        let copy = |it: &Sighting<'_>| {
            Arc::new(Example::new(&log.file, chunk.line_at(it.span.start), chunk.text(), it))
        };
        let mut tallies = tallies.lock();
        for ((source, key), (Repeats { first, last, count, activity }, host)) in alike {
            // Copying a line out is most of the cost, and few are the first or the last of the whole log.
            tallies.add(source, key, |known| {
                let last = last.as_ref().unwrap_or(&first);
                let earlier = known.map(|it| &it.first).filter(|it| it.stamp < first.stamp).cloned();
                let later = known.map(|it| &it.last).filter(|it| it.stamp > last.stamp).cloned();
                let tally = Tally::of(log.family, host, earlier.unwrap_or_else(|| copy(&first)));
                Tally { count, activity, last: later.unwrap_or_else(|| copy(last)), ..tally }
            });
        }
    }
}
