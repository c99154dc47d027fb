//! Gives yearless times their year. "Now" comes from the input, never from the machine that reads it.

use chrono::{DateTime, Datelike, TimeDelta, Utc};

use crate::logs::{PLACEHOLDER_YEAR, Stamp};
use crate::scan::{Example, NodeRecord, Source};

pub(super) type Time = DateTime<Utc>;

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
        let clocks =
            record.stories.iter().flat_map(|story| &story.runs.last.steps.clocks).map(|(_, stamp)| *stamp);
        if let Some(latest) = stamps.chain(clocks).filter(|stamp| stamp.has_year).max() {
            // Yearless logs start with the image build, and can run on after the dated ones end.
            return Self { earliest: latest.time - TimeDelta::days(150), year_known: true };
        }
        // The log with the shortest name is the one not yet rotated, so its last line is the newest.
        let edges = tallies().filter(|(source, ..)| *source == Source::Edge).map(|(_, _, tally)| &tally.last);
        let newest = edges
            .max_by_key(|edge| (std::cmp::Reverse(edge.file.len()), edge.line))
            .and_then(|edge| edge.stamp);
        let start_of_year = DateTime::UNIX_EPOCH.with_year(PLACEHOLDER_YEAR).unwrap_or_default();
        Self {
            earliest: newest.map_or(start_of_year, |stamp| stamp.time - TimeDelta::days(300)),
            year_known: false,
        }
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

    /// `time`, if its year is more than a placeholder.
    pub(super) fn shown(self, time: Option<Time>) -> Option<Time> {
        time.filter(|_| self.year_known)
    }
}
