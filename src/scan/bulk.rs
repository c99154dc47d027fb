//! The lane for journal-like logs, which hold nearly all the bytes: independent chunks behind the prefilter.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::chunks::{Chunk, Chunks};
use super::example::Example;
use super::sighting::{Carried, Sighting, Source, Spot};
use super::tally::{Key, Tallies, Tally};
use super::{Log, comparison, lock};

/// Scans `first` and the rest of `chunks` into `tallies`.
///
/// The stream is read on this thread. Chunks go to other threads only while they keep up, so one huge file uses
/// every core, and many files cost no more memory than a chunk or two each.
pub(super) fn scan(log: &Log<'_>, first: Chunk, chunks: &mut Chunks<'_>, tallies: &Mutex<Tallies>) {
    let most_waiting = (rayon::current_num_threads() - 1).min(8) * 2;
    let (waiting, spares) = (&AtomicUsize::new(0), &Mutex::new(Vec::new()));
    rayon::in_place_scope(|scope| {
        let mut next = Some(first);
        while let Some(chunk) = next {
            let spare = if !chunks.is_at_end() && waiting.load(Ordering::Relaxed) < most_waiting {
                waiting.fetch_add(1, Ordering::Relaxed);
                scope.spawn(move |_| {
                    scan_chunk(log, &chunk, tallies);
                    lock(spares).push(chunk);
                    waiting.fetch_sub(1, Ordering::Relaxed);
                });
                lock(spares).pop().unwrap_or_default()
            } else {
                scan_chunk(log, &chunk, tallies);
                chunk
            };
            next = chunks.next(spare);
        }
    });
}

pub(super) fn scan_chunk(log: &Log<'_>, chunk: &Chunk, tallies: &Mutex<Tallies>) {
    let mut counter = Counter::new(log, chunk);
    let candidates = log.rules.matcher.candidates(chunk.lines(), log.kind);
    let mut candidates = candidates.iter().map(|it| (chunk.body.start + it.offset, it.pattern)).peekable();
    let mut patterns = Vec::new();
    while let Some((offset, pattern)) = candidates.next() {
        let line = line_around(chunk, offset);
        patterns.clear();
        patterns.push(pattern);
        while let Some((_, pattern)) = candidates.next_if(|(offset, _)| *offset < line.end) {
            patterns.push(pattern);
        }
        patterns.sort_unstable();
        patterns.dedup();
        counter.match_line(line, &patterns);
    }
    for edge in [chunk.body.start, chunk.body.end - 1] {
        let spot = Spot::new(chunk.text(), line_around(chunk, edge));
        if spot.header.stamp.is_some() {
            counter.count(&spot, Sighting::new(Source::Edge, spot.message.clone(), spot.header.stamp));
        }
    }
    if log.compares {
        for line in lines(chunk) {
            let spot = Spot::new(chunk.text(), line);
            comparison::sightings(&spot, false)
                .into_iter()
                .for_each(|sighting| counter.count(&spot, sighting));
        }
    }
    counter.add_to(tallies);
}

/// The same without the prefilter: every pattern on every line.
#[cfg(test)]
pub(super) fn scan_chunk_plainly(log: &Log<'_>, chunk: &Chunk, tallies: &Mutex<Tallies>) {
    let (mut counter, patterns) = (Counter::new(log, chunk), log.rules.matcher.all_patterns());
    lines(chunk).for_each(|line| counter.match_line(line, &patterns));
    counter.add_to(tallies);
}

fn lines(chunk: &Chunk) -> impl Iterator<Item = Range<usize>> {
    let next = |start: usize| (start < chunk.body.end).then(|| line_around(chunk, start));
    std::iter::successors(next(chunk.body.start), move |line| next(line.end + 1))
}

/// The line that holds the byte at `offset`, without its line feed.
fn line_around(chunk: &Chunk, offset: usize) -> Range<usize> {
    let (text, body) = (chunk.text(), &chunk.body);
    let start =
        memchr::memrchr(b'\n', &text[body.start..offset]).map_or(body.start, |at| body.start + at + 1);
    start..memchr::memchr(b'\n', &text[offset..]).map_or(body.end, |at| offset + at)
}

/// Like sightings in one chunk. Nothing is copied out of the chunk until its end.
struct Repeats<'a> {
    host: Option<&'a [u8]>,
    count: u64,
    first: Sighting<'a>,
    last: Option<Sighting<'a>>,
}

struct Counter<'a> {
    log: &'a Log<'a>,
    chunk: &'a Chunk,
    repeats: HashMap<(Source, Key), Repeats<'a>, Xxh3DefaultBuilder>,
    scratch: (Source, Key),
}

impl<'a> Counter<'a> {
    fn new(log: &'a Log<'a>, chunk: &'a Chunk) -> Self {
        Self { log, chunk, repeats: HashMap::default(), scratch: (Source::Edge, Key::default()) }
    }

    fn match_line(&mut self, line: Range<usize>, patterns: &[usize]) {
        let (rules, spot) = (self.log.rules, Spot::new(self.chunk.text(), line));
        // cloud-init copies the traces of its scripts into the system log.
        let traced = matches!(spot.message(), [b'+', b'+' | b' ', ..]);
        for found in rules.matcher.matches(spot.line(self.log.kind, traced), patterns) {
            self.count(&spot, spot.sighting(rules, found, &Carried::new()));
        }
    }

    fn count(&mut self, spot: &Spot<'a>, sighting: Sighting<'a>) {
        self.scratch.0 = sighting.source;
        self.scratch.1.set(&sighting, spot.text, self.log.family, spot.header.host);
        let Some(repeats) = self.repeats.get_mut(&self.scratch) else {
            let repeats = Repeats { host: spot.header.host, count: 1, first: sighting, last: None };
            self.repeats.insert(self.scratch.clone(), repeats);
            return;
        };
        repeats.count += 1;
        if sighting.stamp < repeats.first.stamp {
            let was_first = std::mem::replace(&mut repeats.first, sighting);
            repeats.last.get_or_insert(was_first);
        } else if sighting.stamp >= repeats.last.as_ref().unwrap_or(&repeats.first).stamp {
            repeats.last = Some(sighting);
        }
    }

    fn add_to(self, tallies: &Mutex<Tallies>) {
        let Self { log, chunk, repeats, .. } = self;
        let ends = repeats.values().flat_map(|it| [&it.first].into_iter().chain(&it.last));
        let numbers = LineNumbers::new(chunk, ends.map(|sighting| sighting.span.start).collect());
        let example =
            |it: &Sighting<'_>| Example::new(&log.file, numbers.at(it.span.start), chunk.text(), it);
        let mut tallies = lock(tallies);
        for ((source, key), Repeats { host, count, first, last }) in repeats {
            tallies.add(source, key, || {
                let tally = Tally::of(log.family, host, example(&first));
                Tally { count, last: last.as_ref().map_or(tally.last, example), ..tally }
            });
        }
    }
}

/// The line numbers of a few offsets, counted in one pass.
struct LineNumbers(Vec<(usize, u64)>);

impl LineNumbers {
    fn new(chunk: &Chunk, mut offsets: Vec<usize>) -> Self {
        offsets.sort_unstable();
        let number = |(counted, line): &mut (usize, u64), offset: usize| {
            *line += memchr::memchr_iter(b'\n', &chunk.text()[*counted..offset]).count() as u64;
            *counted = offset;
            Some((offset, *line))
        };
        Self(offsets.into_iter().scan((chunk.body.start, chunk.first_line), number).collect())
    }

    fn at(&self, offset: usize) -> u64 {
        self.0.get(self.0.partition_point(|(known, _)| *known < offset)).map_or(0, |(_, line)| *line)
    }
}
