//! The first and last time in each log.

use std::collections::BTreeMap;

use chrono::{Datelike, TimeDelta};

use super::each_log;
use crate::Error;
use crate::logs::{Header, Stamp};
use crate::redact::Redacted;
use crate::source::{Input, Limits};
use crate::window::{Extent, Time};

pub(crate) struct Spans {
    stamps: BTreeMap<Redacted, (Stamp, Stamp)>,
    /// A time with no year is the one nearest to this.
    anchor: Option<Stamp>,
}

/// The time that starts a log's line, or that a shell trace notes for a step.
pub(super) fn stamp_of(line: &[u8]) -> Option<Stamp> {
    let traced = || {
        let command = line.strip_prefix(b"+")?.splitn(2, |byte| *byte == b' ').nth(1)?;
        let starts = [&b"echo "[..], b"local 'startTime=", b"local 'endTime=", b"startTime='", b"endTime='"];
        starts.iter().find_map(|start| Stamp::parse(command.strip_prefix(*start)?)).map(|(stamp, _)| stamp)
    };
    Header::parse(line).stamp.or_else(traced)
}

impl Spans {
    pub(crate) fn of(inputs: &[Input], limits: &Limits) -> Result<Self, Error> {
        let mut stamps = BTreeMap::new();
        each_log(inputs, limits, |file, log| {
            log.with_export_undone().read(0, |block| {
                let lines = || block.own_text().split(|byte| *byte == b'\n');
                if let Some((first, last)) = lines()
                    .find_map(stamp_of)
                    .and_then(|first| Some((first, lines().rev().find_map(stamp_of)?)))
                {
                    stamps.entry(file.clone()).or_insert((first, last)).1 = last;
                }
                true
            })
        })?;
        let dated = stamps.values().map(|(_, last)| *last).filter(|stamp| stamp.has_year).max();
        // The log with the shortest name is the one not yet rotated.
        let newest = || stamps.iter().min_by_key(|(file, _)| file.len()).map(|(_, (_, last))| *last);
        Ok(Self { anchor: dated.or_else(newest), stamps })
    }

    pub(super) fn time(&self, stamp: Stamp) -> Time {
        let Some(anchor) = self.anchor.filter(|_| !stamp.has_year) else { return stamp.time };
        let in_each_year = (-1..=1).filter_map(|ahead| stamp.time.with_year(anchor.time.year() + ahead));
        in_each_year.min_by_key(|time| TimeDelta::abs(&(*time - anchor.time))).unwrap_or(stamp.time)
    }

    /// A log may be newest first.
    pub(crate) fn of_file(&self, file: &Redacted) -> Option<Extent> {
        let (first, last) =
            self.stamps.get(file).map(|(first, last)| (self.time(*first), self.time(*last)))?;
        Some(Extent { start: first.min(last), end: first.max(last), year_known: self.anchor?.has_year })
    }

    pub(crate) fn extent(&self) -> Option<Extent> {
        let each = self.stamps.keys().filter_map(|file| self.of_file(file));
        each.reduce(|all, one| Extent { start: all.start.min(one.start), end: all.end.max(one.end), ..all })
    }
}
