//! The lane for journal-like logs, which hold nearly all the bytes: independent chunks behind the prefilter.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::chunks::{Chunk, Chunks};
use super::repeats::{Counter, Repeats};
use super::sighting::{Carried, Sighting, Source, Spot};
use super::tally::Tallies;
use super::{Log, comparison, lock};
use crate::logs::{Stamp, volatile_prefix};

/// Scans `first` and the rest of `chunks` into `tallies`.
///
/// The stream is read on this thread. Chunks go to other threads only while they keep up, so one huge file uses
/// every core, and many files cost no more memory than a chunk or two each.
pub(super) fn scan(log: &Log<'_>, first: Chunk, chunks: &mut Chunks<'_>, tallies: &Mutex<Tallies>) {
    let most_waiting = (rayon::current_num_threads() - 1).min(8) * 3;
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

fn scan_chunk(log: &Log<'_>, chunk: &Chunk, tallies: &Mutex<Tallies>) {
    let mut counter = Counter::new(log, chunk);
    for (lines, patterns) in suspect_lines(log, chunk) {
        match_lines(log, &lines, &patterns, &mut counter);
    }
    for edge in [chunk.body.start, chunk.body.end - 1] {
        let spot = Spot::new(chunk.text(), line_around(chunk, edge));
        if spot.header.stamp.is_some() {
            counter.add(
                &spot,
                Repeats::once(Sighting::new(Source::Edge, spot.message.clone(), spot.header.stamp)),
            );
        }
    }
    for spot in lines(chunk).take_while(|_| log.keeps_errors).map(|line| Spot::new(chunk.text(), line)) {
        comparison::sightings(&spot, false).into_iter().for_each(|it| counter.add(&spot, Repeats::once(it)));
    }
    counter.add_to(tallies);
}

/// The same with no prefilter and no folding: every pattern on every line.
#[cfg(test)]
pub(super) fn scan_chunk_plainly(log: &Log<'_>, chunk: &Chunk, tallies: &Mutex<Tallies>) {
    let (mut counter, patterns) = (Counter::new(log, chunk), log.rules.matcher.all_patterns());
    for line in lines(chunk) {
        match_lines(log, &Repeats::once(Spot::new(chunk.text(), line)), &patterns, &mut counter);
    }
    counter.add_to(tallies);
}

/// The lines that pass the prefilter, with the patterns to try on them. Lines that differ only in their times
/// are folded first, so a crash loop meets each regex once per chunk.
fn suspect_lines<'a>(log: &Log<'_>, chunk: &'a Chunk) -> Vec<(Repeats<Spot<'a>>, Vec<usize>)> {
    let candidates = log.rules.matcher.candidates(chunk.lines(), log.kind);
    let (mut suspects, mut by_likeness) = (Vec::<(Repeats<_>, _)>::new(), HashMap::new());
    let mut rest = &candidates[..];
    while let [first, ..] = rest {
        let line = line_around(chunk, chunk.body.start + first.offset);
        let on_line = 1 + rest[1..].iter().take_while(|it| chunk.body.start + it.offset < line.end).count();
        let spot = Spot::new(chunk.text(), line);
        let index = *by_likeness.entry(likeness(&spot)).or_insert(suspects.len());
        if let Some((known, _)) = suspects.get_mut(index) {
            known.absorb(Repeats::once(spot), |spot| (spot.header.stamp, spot.message.start));
        } else {
            let mut patterns: Vec<_> = rest[..on_line].iter().map(|it| it.pattern).collect();
            patterns.sort_unstable();
            patterns.dedup();
            suspects.push((Repeats::once(spot), patterns));
        }
        rest = &rest[on_line..];
    }
    suspects
}

/// Equal for lines on which the same signals fire at the same offsets.
fn likeness(spot: &Spot<'_>) -> u64 {
    let (header, message) = (&spot.header, spot.message());
    let (prefix, text) = message.split_at(volatile_prefix(message));
    let shape =
        [prefix.len() as u8, prefix.first().copied().unwrap_or(0), header.stamp.map_or(0, Stamp::era)];
    let parts = [&shape, header.host.unwrap_or_default(), header.program.unwrap_or_default(), text];
    parts.into_iter().fold(0, |hash, part| xxh3_64_with_seed(part, hash))
}

fn match_lines<'a>(
    log: &'a Log<'a>,
    lines: &Repeats<Spot<'a>>,
    patterns: &[usize],
    counter: &mut Counter<'a>,
) {
    // cloud-init copies the traces of its scripts into the system log.
    let traced = matches!(lines.first.message(), [b'+', b'+' | b' ', ..]);
    for found in log.rules.matcher.matches(lines.first.line(log.kind, traced), patterns) {
        counter.add(&lines.first, lines.map(|spot| spot.sighting(log.rules, &found, &Carried::new())));
    }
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
