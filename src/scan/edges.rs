//! Finds the lines of a chunk that show how far each host's log reaches, and in which year.

use std::ops::Range;

use chrono::{Datelike, TimeDelta};

use super::chunks::Chunk;
use super::sighting::{Sighting, Source, Spot};
use crate::logs::Stamp;

/// A log that mixes hosts shows that within this many bytes, nearly everywhere.
const STRIDE: usize = 4096;

/// The chunk's first and last dated lines; or all of them, if it may hold the lines of several hosts.
pub(super) fn dated_lines(chunk: &Chunk, is_last: bool) -> Vec<Spot<'_>> {
    let spot = |line| Some(Spot::new(chunk.text(), line)).filter(|spot| spot.header.stamp.is_some());
    let probes = chunk.body.clone().step_by(STRIDE).chain([chunk.body.end - 1]);
    let mut hosts = probes.filter_map(|offset| spot(line_around(chunk, offset))?.header.host);
    let is_mixed = hosts.next().is_some_and(|first| hosts.any(|host| host != first));
    if is_mixed || (is_last && chunk.body.len() < 16 * STRIDE) {
        return lines(chunk).filter_map(spot).collect();
    }
    let above =
        |line: &Range<usize>| (line.start > chunk.body.start).then(|| line_around(chunk, line.start - 1));
    let mut backwards = std::iter::successors(Some(line_around(chunk, chunk.body.end - 1)), above);
    lines(chunk).find_map(spot).into_iter().chain(backwards.find_map(spot)).collect()
}

/// A full date in `text[within]` on a line whose prefix gives the same day and no year.
pub(super) fn full_date<'a>(text: &'a [u8], within: Range<usize>) -> Option<(Spot<'a>, Sighting<'a>)> {
    let starts = memchr::memmem::find_iter(&text[within.clone()], b"20").map(|at| within.start + at);
    starts.filter(|at| text.get(at + 4) == Some(&b'-')).take(64).find_map(|at| {
        let (date, _) = Stamp::parse(&text[at..])?;
        let spot = Spot::new(text, line_in(text, within.clone(), at));
        let agrees = |prefix: Stamp| {
            let dated = prefix.time.with_year(date.time.year());
            !prefix.has_year && dated.is_some_and(|time| (time - date.time).abs() < TimeDelta::days(1))
        };
        let is_banner = spot.message().starts_with(b"-- ");
        let sighting = Sighting::new(Source::FullDate, at..at + 4, Some(date));
        (is_banner || spot.header.stamp.is_some_and(agrees)).then_some((spot, sighting))
    })
}

pub(super) fn lines(chunk: &Chunk) -> impl Iterator<Item = Range<usize>> {
    let next = |start: usize| (start < chunk.body.end).then(|| line_around(chunk, start));
    std::iter::successors(next(chunk.body.start), move |line| next(line.end + 1))
}

/// The line that holds the byte at `offset`, without its line feed.
pub(super) fn line_around(chunk: &Chunk, offset: usize) -> Range<usize> {
    line_in(chunk.text(), chunk.body.clone(), offset)
}

fn line_in(text: &[u8], within: Range<usize>, offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[within.start..offset]).map_or(0, |at| at + 1) + within.start;
    start..memchr::memchr(b'\n', &text[offset..within.end]).map_or(within.end, |at| offset + at)
}
