//! The lane for journal-like logs, which hold nearly all the bytes: independent chunks behind the prefilter.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::chunks::{Chunk, Chunks};
use super::errors::ErrorLine;
use super::memo::{ByHash, Meaning, Memo};
use super::repeats::{Counter, Repeats};
use super::sighting::{Carried, Sighting, Source, Spot};
use super::tally::Tallies;
use super::{Log, edges, flags};
use crate::logs::errors;
use crate::logs::{Stamp, volatile_prefix};
use crate::rules::{Match, shape_of};

/// Up to the size at which the collector cuts a file, other threads are better spent on other files, if any.
const WORTH_SHARING: u64 = if cfg!(test) { 1000 } else { 10 << 20 };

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
            let is_last = chunks.is_at_end();
            let is_shared = log.alone || chunks.bytes > WORTH_SHARING;
            let spare = if is_shared && waiting.load(Ordering::Relaxed) < most_waiting {
                waiting.fetch_add(1, Ordering::Relaxed);
                scope.spawn(move |_| {
                    scan_chunk(log, &chunk, is_last, tallies);
                    spares.lock().push(chunk);
                    waiting.fetch_sub(1, Ordering::Relaxed);
                });
                spares.lock().pop().unwrap_or_default()
            } else {
                scan_chunk(log, &chunk, is_last, tallies);
                chunk
            };
            next = chunks.next(spare);
        }
    });
}

fn scan_chunk(log: &Log<'_>, chunk: &Chunk, is_last: bool, tallies: &Mutex<Tallies>) {
    let all = chunk.split();
    let mut counter = Counter::new(log, chunk, &all);
    let mut memo = log.memos.of_this_thread();
    for Suspect { lines, likeness, patterns } in suspects(log, chunk, &all, &mut memo) {
        let meaning = memo.meanings.recall(likeness, || meaning(log, &lines.first, &patterns));
        count(log, &lines, &meaning.matches, &mut counter);
        if let Some(error) = &meaning.error {
            counter.add(&lines.first, lines.map(|spot| error.sighting(spot, spot.message.clone())));
        }
    }
    let dated = edges::dated_lines(chunk.text(), &all, is_last);
    if dated.iter().any(|spot| spot.header.stamp.is_some_and(|stamp| !stamp.has_year))
        && let Some((spot, date)) = edges::full_date(chunk.text(), chunk.body.clone())
    {
        counter.add(&spot, Repeats::once(date));
    }
    for spot in dated {
        counter
            .add(&spot, Repeats::once(Sighting::new(Source::Edge, spot.message.clone(), spot.header.stamp)));
    }
    for spot in all.iter().take_while(|_| log.compares).map(|line| Spot::new(chunk.text(), line.clone())) {
        for sighting in flags::sightings(&spot) {
            counter.add(&spot, Repeats::once(sighting));
        }
    }
    counter.add_to(tallies);
}

/// The same with no prefilter and no folding: every pattern on every line.
#[cfg(test)]
pub(super) fn scan_chunk_plainly(log: &Log<'_>, chunk: &Chunk, tallies: &Mutex<Tallies>) {
    let all = chunk.split();
    let (mut counter, patterns) = (Counter::new(log, chunk, &all), log.rules.matcher.all_patterns());
    for line in &all {
        let spot = Spot::new(chunk.text(), line.clone());
        let lines = Repeats::once(spot);
        count(log, &lines, &meaning(log, &lines.first, &patterns).matches, &mut counter);
    }
    counter.add_to(tallies);
}

/// Lines that passed the prefilter, differ only in their times, and came with no long pause.
struct Suspect<'a> {
    lines: Repeats<Spot<'a>>,
    likeness: u64,
    patterns: Arc<[usize]>,
}

/// Folds like lines before any regex runs, so that a crash loop costs little more than a quiet log.
fn suspects<'a>(
    log: &Log<'_>,
    chunk: &'a Chunk,
    lines: &[Range<usize>],
    memo: &mut Memo,
) -> Vec<Suspect<'a>> {
    /// So many stay in the processor's nearest cache.
    const LINES_AT_ONCE: usize = 64;
    const USUAL_NUMBER: usize = 200;
    let mut suspects = Vec::<Suspect<'a>>::with_capacity(USUAL_NUMBER);
    let mut known = ByHash::with_capacity_and_hasher(USUAL_NUMBER, Default::default());
    for new in lines.chunks(LINES_AT_ONCE).flat_map(|lines| sift(log, chunk, lines, memo)) {
        let latest = known.entry(new.likeness).or_insert(suspects.len());
        match suspects.get_mut(*latest).filter(|latest| latest.lines.adjoins(&new.lines)) {
            Some(latest) => latest.lines.absorb(new.lines),
            None => {
                *latest = suspects.len();
                suspects.push(new);
            }
        }
    }
    suspects
}

/// Those of `lines` that may be an error or meet a pattern. Most lines repeat an earlier one with other numbers,
/// and a hash costs far less than a search.
fn sift<'a>(log: &Log<'_>, chunk: &'a Chunk, lines: &[Range<usize>], memo: &mut Memo) -> Vec<Suspect<'a>> {
    let Some((first, last)) = lines.first().zip(lines.last()) else { return Vec::new() };
    let shapes = shape_of(&chunk.text()[first.start..last.end]);
    let shape = |line: &Range<usize>| &shapes[line.start - first.start..line.end - first.start];
    // In a loop of their own, the lookups overlap.
    let hashes: Vec<_> = lines.iter().map(|line| log.memos.hash(shape(line)) ^ log.kind as u64).collect();
    let mut suspects = Vec::with_capacity(lines.len());
    for (line, hash) in lines.iter().zip(hashes) {
        let search = || {
            let patterns = log.rules.matcher.patterns_for_message(message_of(shape(line)), log.kind);
            let is_suspect = log.compares || !patterns.is_empty() || errors::may_be_error(shape(line));
            is_suspect.then(|| patterns.into())
        };
        if let Some(patterns) = memo.patterns.recall(hash, search).clone() {
            let spot = Spot::new(chunk.text(), line.clone());
            suspects.push(Suspect {
                likeness: likeness(log, &spot, hash),
                lines: Repeats::once(spot),
                patterns,
            });
        }
    }
    suspects
}

/// The message in the `shape` of a line. A node's name in the prefix would otherwise make every line a suspect.
fn message_of(shape: &[u8]) -> &[u8] {
    // With ones for its zeros every date exists, so the prefix of an impossible one is left out too.
    let dated: Vec<_> = shape.iter().map(|&byte| if byte == b'0' { b'1' } else { byte }).collect();
    &shape[Spot::new(&dated, 0..dated.len()).message]
}

/// Equal for lines of one `shape` that differ only in their times and process ids, and so mean the same.
fn likeness(log: &Log<'_>, spot: &Spot<'_>, shape: u64) -> u64 {
    let (header, message) = (&spot.header, spot.message());
    let (text, era) = (&message[volatile_prefix(message)..], [header.stamp.map_or(0, Stamp::era)]);
    let parts = [text, &era, header.host.unwrap_or_default(), header.program.unwrap_or_default()];
    parts.into_iter().fold(shape, |hash, part| hash.rotate_left(17) ^ log.memos.hash(part))
}

fn meaning(log: &Log<'_>, spot: &Spot<'_>, patterns: &[usize]) -> Meaning {
    // cloud-init copies the traces of its scripts into the system log.
    let traced = matches!(spot.message(), [b'+', b'+' | b' ', ..]);
    let matches = log.rules.matcher.matches(spot.line(log.kind, traced), patterns);
    if matches.iter().any(|found| log.rules.matcher.is_harmless(found.signal)) {
        return Meaning { matches, error: None };
    }
    // Most lines that only passed the prefilter state a level, which is quicker to see than their wording.
    let is_open = log.compares || !matches.is_empty() || errors::may_be_error(spot.message());
    let read = if log.compares { errors::explicit } else { errors::grave };
    let severity = is_open.then(|| read(spot.header.program, spot.message())).flatten();
    let error = severity.and_then(|_| ErrorLine::of(log, spot.message(), severity, &matches));
    Meaning { matches, error }
}

fn count<'a>(log: &Log<'a>, lines: &Repeats<Spot<'a>>, matches: &[Match], counter: &mut Counter<'a>) {
    for found in matches {
        counter.add(&lines.first, lines.map(|spot| spot.sighting(log.rules, found, &Carried::new())));
    }
}
