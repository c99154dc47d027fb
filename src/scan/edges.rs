//! Finds the lines of a chunk that show how far each host's log reaches, and in which year.

use std::ops::Range;

use chrono::{Datelike, TimeDelta};

use super::sighting::{Sighting, Source, Spot};
use crate::logs::Stamp;

/// A log that mixes hosts shows that within this many lines, nearly everywhere.
const STRIDE: usize = 24;
/// If so many dates in a chunk are of other days, the log only quotes them.
const MOST_DATES: usize = 64;

/// The first and last dated ones among a chunk's `lines`; or all, if they may be those of several hosts.
pub(super) fn dated_lines<'a>(text: &'a [u8], lines: &[Range<usize>], is_last: bool) -> Vec<Spot<'a>> {
    let spot =
        |line: &Range<usize>| Some(Spot::new(text, line.clone())).filter(|spot| spot.header.stamp.is_some());
    let mut samples = lines.iter().step_by(STRIDE).chain(lines.last());
    let is_mixed =
        samples.find_map(|line| Some((line, spot(line)?.header.host?))).is_some_and(|(first, host)| {
            // The same name in the same place saves reading the prefix.
            let column = host.first().and_then(|byte| text[first.clone()].element_offset(byte)).unwrap_or(0);
            let name =
                |line: &Range<usize>| text[line.clone()].get(column.saturating_sub(1)..=column + host.len());
            let others = samples.filter(|line| name(line) != name(first));
            others.filter_map(|line| spot(line)?.header.host).any(|other| other != host)
        });
    if is_mixed || (is_last && lines.len() < 32 * STRIDE) {
        return lines.iter().filter_map(spot).collect();
    }
    lines.iter().find_map(spot).into_iter().chain(lines.iter().rev().find_map(spot)).collect()
}

/// A full date in `text[within]` on a line whose prefix gives the same day and no year.
pub(super) fn full_date<'a>(text: &'a [u8], within: Range<usize>) -> Option<(Spot<'a>, Sighting<'a>)> {
    let starts = memchr::memmem::find_iter(&text[within.clone()], b"20").map(|at| within.start + at);
    starts.filter(|at| text.get(at + 4) == Some(&b'-')).take(MOST_DATES).find_map(|at| {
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

/// The line that holds the byte at `offset`, without its line feed.
fn line_in(text: &[u8], within: Range<usize>, offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[within.start..offset]).map_or(0, |at| at + 1) + within.start;
    start..memchr::memchr(b'\n', &text[offset..within.end]).map_or(within.end, |at| offset + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_told_apart_even_if_the_date_holds_their_name() {
        let text =
            format!("{}{}", "Mar  4 10:00:00 a x: y\n".repeat(30), "Mar  4 10:00:01 b x: y\n".repeat(30));
        let lines: Vec<_> = (0..60).map(|nth| nth * 23..nth * 23 + 22).collect();
        assert_eq!(dated_lines(text.as_bytes(), &lines, false).len(), 60);
        assert_eq!(dated_lines(text.as_bytes(), &lines[..30], false).len(), 2);
    }
}
