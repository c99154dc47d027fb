//! Gives yearless times their year. "Now" comes from the input, never from the machine that reads it.

use std::cmp::Reverse;

use chrono::{DateTime, Datelike, TimeDelta};

use crate::logs::{PLACEHOLDER_YEAR, Stamp};
use crate::scan::{Example, Moment, NodeRecord, Source, Span};
use crate::window::{Extent, Time};

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    /// Yearless times fall in the twelve months from here.
    earliest: Time,
    pub year_known: bool,
}

impl Clock {
    pub(super) fn of(record: &NodeRecord) -> Self {
        let story_tallies = record.stories.iter().flat_map(|story| story.current_tallies());
        let tallies = || record.tallies.iter().chain(story_tallies.clone());
        let stamps = tallies().filter_map(|(_, _, tally)| tally.last.stamp);
        let runs =
            record.stories.iter().flat_map(|story| story.runs.earlier.iter().chain([&story.runs.last]));
        let clocks = runs.flat_map(|run| &run.steps.clocks).map(|(_, stamp)| stamp.time);
        let latest =
            stamps.filter(|stamp| stamp.has_year).map(|stamp| stamp.time).chain(clocks.clone()).max();
        // The log with the shortest name is the one not yet rotated, so its last line is the newest.
        let edges = tallies()
            .filter(|(source, ..)| *source == Source::Edge)
            .flat_map(|(_, _, tally)| [&tally.first, &tally.last]);
        let yearless =
            edges.filter_map(|edge| Some((edge, edge.stamp.filter(|stamp| !stamp.has_year)?.time)));
        let newest =
            yearless.max_by_key(|(edge, _)| (Reverse(edge.file.len()), edge.line)).map(|(_, time)| time);
        let end = match (newest, latest) {
            (Some(newest), Some(latest)) => in_likeliest_year(newest, latest, clocks.min()).unwrap_or(latest),
            (newest, latest) => {
                newest.or(latest).or(DateTime::UNIX_EPOCH.with_year(PLACEHOLDER_YEAR + 1)).unwrap_or_default()
            }
        };
        // A month is left for logs that are newest first, or run on a little longer.
        Self { earliest: end - TimeDelta::days(335), year_known: latest.is_some() }
    }

    pub(super) fn time(self, stamp: Stamp) -> Time {
        if stamp.has_year {
            return stamp.time;
        }
        // February 29 rules out the years that lack it.
        let in_each_year = (0..2).filter_map(|ahead| stamp.time.with_year(self.earliest.year() + ahead));
        in_each_year.into_iter().find(|time| *time >= self.earliest).unwrap_or(stamp.time)
    }

    pub(super) fn time_of(self, example: &Example) -> Option<Time> {
        example.stamp.map(|stamp| self.time(stamp))
    }

    pub(super) fn span(self, span: Span, has_year: bool) -> Span {
        let dated =
            |moment: Moment| Moment { time: self.time(Stamp { time: moment.time, has_year }), ..moment };
        let start = dated(span.start);
        Span { start, end: dated(span.end).max(start), ..span }
    }

    /// How far the logs in `record` reach.
    pub(super) fn extent(self, record: &NodeRecord) -> Option<Extent> {
        let in_stories = record.stories.iter().flat_map(|story| story.current_tallies());
        let tallies =
            record.tallies.iter().chain(in_stories).filter(|(source, ..)| *source != Source::FullDate);
        let lines = tallies.flat_map(|(_, _, tally)| [tally.first.stamp, tally.last.stamp]).flatten();
        let clocks =
            record.stories.iter().flat_map(|story| &story.runs.last.steps.clocks).map(|(_, stamp)| *stamp);
        let times = lines.chain(clocks).map(|stamp| self.time(stamp));
        Some(Extent { start: times.clone().min()?, end: times.max()?, year_known: self.year_known })
    }

    pub(super) fn show(self, time: Time) -> String {
        crate::window::show(time, self.year_known)
    }

    /// `time`, if its year is more than a placeholder.
    pub(super) fn shown(self, time: Option<Time>) -> Option<Time> {
        time.filter(|_| self.year_known)
    }
}

/// The end of the yearless logs is near the `latest` dated line, and not before the node was `provisioned`.
fn in_likeliest_year(end: Time, latest: Time, provisioned: Option<Time>) -> Option<Time> {
    let in_each_year = (-1..=1).filter_map(|ahead| end.with_year(latest.year() + ahead));
    let possible =
        in_each_year.filter(|end| provisioned.is_none_or(|start| start - *end < TimeDelta::days(2)));
    possible.min_by_key(|end| (*end - latest).abs())
}
