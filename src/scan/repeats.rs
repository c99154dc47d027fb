//! Counts like things within one chunk. Nothing is copied out of the chunk until its end.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Log;
use super::chunks::Chunk;
use super::example::Example;
use super::sighting::{Sighting, Source, Spot};
use super::spans::{Moment, SHORTEST_PAUSE, Span};
use super::tally::{Key, Tallies, Tally};
use crate::logs::Stamp;

/// Something at a time and an offset in the chunk.
pub(super) trait Placed {
    fn place(&self) -> (Option<Stamp>, usize);
}

impl Placed for Spot<'_> {
    fn place(&self) -> (Option<Stamp>, usize) {
        (self.header.stamp, self.message.start)
    }
}

impl Placed for Sighting<'_> {
    fn place(&self) -> (Option<Stamp>, usize) {
        (self.stamp, self.span.start)
    }
}

/// The first and last of some like things that came with no long pause, and their number.
pub(super) struct Repeats<T> {
    pub first: T,
    /// `None` while the first is also the last.
    last: Option<T>,
    count: u64,
}

impl<T: Placed> Repeats<T> {
    pub(super) fn once(first: T) -> Self {
        Self { first, last: None, count: 1 }
    }

    pub(super) fn map<U>(&self, convert: impl Fn(&T) -> U) -> Repeats<U> {
        Repeats { first: convert(&self.first), last: self.last.as_ref().map(convert), count: self.count }
    }

    fn last(&self) -> &T {
        self.last.as_ref().unwrap_or(&self.first)
    }

    /// Whether no long pause lies between the two.
    pub(super) fn adjoins(&self, other: &Self) -> bool {
        let reaches = |earlier: &Self, later: &Self| {
            let times = earlier.last().place().0.zip(later.first.place().0);
            times.is_none_or(|(end, start)| {
                start.time <= end.time || start.time.timestamp() - end.time.timestamp() <= SHORTEST_PAUSE
            })
        };
        reaches(self, other) && reaches(other, self)
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.widen_to(other.first);
        other.last.into_iter().for_each(|last| self.widen_to(last));
    }

    fn widen_to(&mut self, new: T) {
        if new.place() < self.first.place() {
            let was_first = std::mem::replace(&mut self.first, new);
            self.last.get_or_insert(was_first);
        } else if new.place() > self.last().place() {
            self.last = Some(new);
        }
    }
}

/// Some lines' source, their key and the host name in their prefix: the quickest to compare first.
type Likeness<'a> = (Source, Key, Option<&'a [u8]>);

/// The sightings in one chunk.
pub(super) struct Counter<'a> {
    log: &'a Log<'a>,
    chunk: &'a Chunk,
    lines: &'a [Range<usize>],
    alike: BTreeMap<Likeness<'a>, Vec<Repeats<Sighting<'a>>>>,
}

impl<'a> Counter<'a> {
    pub(super) fn new(log: &'a Log<'a>, chunk: &'a Chunk, lines: &'a [Range<usize>]) -> Self {
        Self { log, chunk, lines, alike: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, spot: &Spot<'a>, sightings: Repeats<Sighting<'a>>) {
        let key = Key::of(&sightings.first, spot, self.log.family);
        let known = self.alike.entry((sightings.first.source, key, spot.header.host)).or_default();
        match known.last_mut().filter(|last| last.adjoins(&sightings)) {
            Some(last) => last.absorb(sightings),
            None => known.push(sightings),
        }
    }

    pub(super) fn add_to(mut self, tallies: &Mutex<Tallies>) {
        let mut tallies = tallies.lock();
        for ((source, key, host), all) in std::mem::take(&mut self.alike) {
            let first = all.iter().map(|it| &it.first).min_by_key(|it| it.place());
            let last = all.iter().map(Repeats::last).max_by_key(|it| it.place());
            let Some((first, last)) = first.zip(last) else { continue };
            let sampled = if key.deserves_samples(source, self.log.rules) { &all[..] } else { &[] };
            let start = || Tally::starting_with(self.log.family, self.copy(first));
            let Some(tally) = tallies.of(host, source, key, start) else { continue };
            // Copying a line out is most of the cost, and few are the first or the last of the whole log.
            if tally.count > 0 && first.stamp <= tally.first.stamp {
                tally.widen_to(self.copy(first));
            }
            tally.count += all.iter().map(|it| it.count).sum::<u64>();
            if tally.count > 1 && last.stamp >= tally.last.stamp {
                tally.widen_to(self.copy(last));
            }
            all.iter().filter_map(|it| self.span(it)).for_each(|span| tally.spans.add(span));
            for Repeats { first, .. } in sampled {
                if first.stamp.is_some_and(|stamp| tally.samples.wants(stamp)) {
                    tally.samples.add(self.copy(first));
                }
            }
        }
    }

    fn line_of(&self, sighting: &Sighting<'_>) -> u64 {
        self.chunk.first_line + self.lines.partition_point(|line| line.end < sighting.span.start) as u64
    }

    fn copy(&self, sighting: &Sighting<'_>) -> Arc<Example> {
        let line = self.line_of(sighting);
        Arc::new(Example::new(&self.log.file, line, &self.chunk.source_lines, self.chunk.text(), sighting))
    }

    fn span(&self, repeats: &Repeats<Sighting<'_>>) -> Option<Span> {
        let moment = |it: &Sighting<'_>| Some(Moment::new(it.stamp?.time, self.line_of(it)));
        let start = moment(&repeats.first)?;
        Some(Span { start, end: repeats.last.as_ref().map_or(Some(start), moment)?, count: repeats.count })
    }
}
