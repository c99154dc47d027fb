//! Counts like things within one chunk. Nothing is copied out of the chunk until its end.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Log;
use super::chunks::Chunk;
use super::example::Example;
use super::samples::Samples;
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

/// The host name in some lines' prefix, their source and their key.
type Likeness<'a> = (Option<&'a [u8]>, Source, Key);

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
        let known = self.alike.entry((spot.header.host, sightings.first.source, key)).or_default();
        match known.last_mut().filter(|last| last.adjoins(&sightings)) {
            Some(last) => last.absorb(sightings),
            None => known.push(sightings),
        }
    }

    pub(super) fn add_to(mut self, tallies: &Mutex<Tallies>) {
        let mut tallies = tallies.lock();
        for ((host, source, key), all) in std::mem::take(&mut self.alike) {
            let first = all.iter().map(|it| &it.first).min_by_key(|it| it.place());
            let last = all.iter().map(Repeats::last).max_by_key(|it| it.place());
            let Some((first, last)) = first.zip(last) else { continue };
            let sampled = if key.deserves_samples(source, self.log.rules) { &all[..] } else { &[] };
            // Copying a line out is most of the cost, and few are the first or the last of the whole log.
            tallies.add(host, source, key, |known| {
                let earlier = known.map(|it| &it.first).filter(|it| it.stamp < first.stamp).cloned();
                let later = known.map(|it| &it.last).filter(|it| it.stamp > last.stamp).cloned();
                Tally {
                    family: self.log.family,
                    count: all.iter().map(|it| it.count).sum(),
                    first: earlier.unwrap_or_else(|| self.copy(first)),
                    last: later.unwrap_or_else(|| self.copy(last)),
                    spans: all.iter().filter_map(|it| self.span(it)).collect(),
                    samples: self.samples(sampled, known),
                }
            });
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
        Some(Span { start: moment(&repeats.first)?, end: moment(repeats.last())?, count: repeats.count })
    }

    fn samples(&self, all: &[Repeats<Sighting<'_>>], known: Option<&Tally>) -> Samples {
        let mut samples = Samples::default();
        for Repeats { first, .. } in all {
            let wants = |stamp| samples.wants(stamp) && known.is_none_or(|known| known.samples.wants(stamp));
            if first.stamp.is_some_and(wants) {
                samples.add(self.copy(first));
            }
        }
        samples
    }
}
