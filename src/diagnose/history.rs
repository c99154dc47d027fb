//! When an observation was made: its spans across all logs, and the bursts that they form.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::clock::Clock;
use crate::scan::{Example, Moment, Span, Tally};
use crate::window::Time;

/// A line that has been absent for this long has stopped, however seldom it came.
pub(super) const LONGEST_QUIET: TimeDelta = TimeDelta::minutes(15);
/// Nor has any stopped before this, since that is the kubelet's longest back-off.
pub(super) const SHORTEST_QUIET: TimeDelta = TimeDelta::minutes(5);

#[derive(Debug)]
pub(super) struct History<'a> {
    spans: Vec<Span>,
    /// For each span, how many lines came before it.
    earlier: Vec<u64>,
    /// In order of time.
    examples: Vec<(Time, &'a Example)>,
}

impl<'a> History<'a> {
    /// Rotations of one log add up; syslog, messages and the journal repeat each other.
    pub(super) fn of(tallies: &[&'a Tally], clock: Clock) -> Self {
        let mut dated = Vec::new();
        for tally in tallies {
            let has_year = tally.last.stamp.is_some_and(|stamp| stamp.has_year);
            dated
                .extend(tally.spans.all().into_iter().map(|span| (clock.span(span, has_year), tally.family)));
        }
        dated.sort_by_key(|(span, _)| span.start);
        let (mut spans, mut counts) = (Vec::<Span>::new(), BTreeMap::<&str, u64>::new());
        for (span, family) in dated {
            let overlapping = spans.pop_if(|last| span.start.time - last.end.time <= TimeDelta::seconds(1));
            if overlapping.is_none() {
                counts.clear();
            }
            *counts.entry(family).or_default() += span.count;
            let count = counts.values().copied().max().unwrap_or(1);
            spans.push(Span { count, ..overlapping.map_or(span, |last| last.joined(span)) });
        }
        spans.shrink_to_fit();
        let lines = tallies.iter().flat_map(|it| it.samples.iter().chain([&*it.first, &*it.last]));
        let mut examples: Vec<_> = lines.filter_map(|line| Some((clock.time_of(line)?, line))).collect();
        examples.sort_by_key(|(time, line)| (*time, std::cmp::Reverse(&line.file), line.position()));
        let earlier =
            spans.iter().scan(0, |sum, span| Some(std::mem::replace(sum, *sum + span.count))).collect();
        Self { spans, earlier, examples }
    }

    /// One line, at `time`.
    pub(super) fn of_line(line: &'a Example, time: Time) -> Self {
        let spans = vec![Span::at(Moment::new(time, line.line))];
        Self { spans, earlier: vec![0], examples: vec![(time, line)] }
    }

    pub(super) fn spans_until(&self, time: Time) -> impl DoubleEndedIterator<Item = Span> + use<'_> {
        self.spans[..self.begun_by(time)].iter().map(move |span| cut(*span, time))
    }

    pub(super) fn count_until(&self, time: Time) -> u64 {
        let last = self.begun_by(time).checked_sub(1);
        last.map_or(0, |index| self.earlier[index] + cut(self.spans[index], time).count)
    }

    pub(super) fn first_example(&self) -> Option<&'a Example> {
        self.examples.first().map(|(_, line)| *line)
    }

    /// The last line that was kept up to `time`.
    pub(super) fn example_until(&self, time: Time) -> Option<&'a Example> {
        self.examples[..self.examples.partition_point(|(at, _)| *at <= time)].last().map(|(_, line)| *line)
    }

    fn begun_by(&self, time: Time) -> usize {
        self.spans.partition_point(|span| span.start.time <= time)
    }
}

/// The part of `span` up to `time`. Only its ends are known, so its lines are taken to be evenly spaced.
fn cut(span: Span, time: Time) -> Span {
    if span.end.time <= time {
        return span;
    }
    let millis = |length: TimeDelta| u128::from(length.num_milliseconds().unsigned_abs());
    let (gaps, whole) = (u128::from(span.count.saturating_sub(1).max(1)), millis(span.length()).max(1));
    let passed = millis(time - span.start.time) * gaps / whole;
    let elapsed = TimeDelta::milliseconds((passed * whole).div_ceil(gaps) as i64);
    let end = Moment { time: (span.start.time + elapsed).min(time), ..span.start };
    Span { end, count: passed as u64 + 1, ..span }
}

/// Joins `spans` that lie at most `pause` apart. Two signals can see one event, so overlaps do not add up.
pub(super) fn bursts(mut spans: Vec<Span>, pause: TimeDelta) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    let mut bursts: Vec<Span> = Vec::new();
    for span in spans {
        match bursts.last_mut() {
            Some(last) if span.start.time <= last.end.time => {
                *last = Span { count: last.count.max(span.count), ..last.joined(span) }
            }
            Some(last) if span.start.time - last.end.time <= pause => *last = last.joined(span),
            _ => bursts.push(span),
        }
    }
    bursts
}

/// Whether `burst` went on for `length`, and came often enough to be one fault and not a few blips.
pub(super) fn has_lasted(burst: Span, length: TimeDelta, times: u64) -> bool {
    burst.length() >= length && burst.count >= times
}

/// How many times a state must come to have lasted for `length`.
pub(super) fn times_in(length: TimeDelta) -> u64 {
    match length.num_minutes().unsigned_abs() {
        _ if length.is_zero() => 1,
        0..=3 => 3,
        minutes => 2 * minutes,
    }
}

/// Whether the logs have gone on to `now` for long enough without `burst`, given how often it came.
pub(super) fn has_stopped(burst: Span, now: Time) -> bool {
    now - burst.end.time > (usual_gap(burst) * 5).clamp(SHORTEST_QUIET, LONGEST_QUIET)
}

pub(super) fn usual_gap(burst: Span) -> TimeDelta {
    let gaps = i32::try_from(burst.count.saturating_sub(1)).unwrap_or(i32::MAX);
    burst.length().checked_div(gaps).unwrap_or(LONGEST_QUIET)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: i64) -> Time {
        Time::from_timestamp(seconds, 0).unwrap()
    }

    fn span(start: i64, end: i64, count: u64) -> Span {
        Span { start: Moment { time: at(start), line: 1 }, end: Moment { time: at(end), line: 1 }, count }
    }

    #[test]
    fn a_span_is_cut_at_its_last_line_before_the_time() {
        assert_eq!(cut(span(0, 100, 11), at(35)), span(0, 30, 4));
        assert_eq!(cut(span(0, 50, 2), at(49)), span(0, 0, 1));
        assert_eq!(cut(span(0, 50, 2), at(50)), span(0, 50, 2));
        let uneven = span(0, 100, 4);
        assert_eq!(cut(uneven, cut(uneven, at(40)).end.time).count, 2);
    }

    #[test]
    fn one_event_seen_twice_counts_once() {
        let spans = vec![span(900, 900, 1), span(0, 60, 3), span(0, 60, 2), span(200, 200, 1)];
        assert_eq!(bursts(spans, TimeDelta::minutes(5)), [span(0, 200, 4), span(900, 900, 1)]);
    }

    #[test]
    fn the_more_often_a_line_came_the_sooner_it_is_missed() {
        assert!(has_stopped(span(0, 600, 60), at(600 + 6 * 60)));
        assert!(!has_stopped(span(0, 600, 3), at(600 + 14 * 60)));
        assert!(has_stopped(span(0, 0, 1), at(16 * 60)));
    }
}
