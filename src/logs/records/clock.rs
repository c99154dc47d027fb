//! Turns what an export says of time into UTC.
//!
//! The kubelet and containerd write a time of their own into each message. It tells what the export leaves
//! out: the zone, the moment of the boot, and whether the day or the month comes first.

use chrono::{Datelike, TimeDelta};

use super::block::Entry;
use super::doubt::Doubt;
use super::is_marker;
use crate::logs::header::inner_stamp;
use crate::logs::zone::Zone;
use crate::logs::{PLACEHOLDER_YEAR, Stamp};

/// This many messages are asked.
const WITNESSES: usize = 32;
/// Every zone is a whole number of these from UTC.
const ZONE_STEP_SECONDS: i64 = 15 * 60;

/// A record's time, as the export gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum When {
    At(Stamp),
    /// Read month first and day first. A reading that is no date is `None`.
    EitherDate(Option<Stamp>, Option<Stamp>),
    SinceBoot(TimeDelta),
    #[default]
    Unknown,
}

/// What is known of an export's times. It carries over from block to block.
#[derive(Default)]
pub(super) struct Clock {
    /// The vaguest of the records' zones.
    pub zone: Zone,
    is_day_first: Option<bool>,
    offset: Option<TimeDelta>,
    boot: Option<Stamp>,
}

impl Clock {
    /// Chooses between the readings of dates such as 01/02/2024.
    pub(super) fn settle_dates(&mut self, entries: &mut [Entry], text: &[u8]) -> Option<Doubt> {
        let readings = entries.iter().filter_map(|entry| match entry.when {
            Some(When::EitherDate(month_first, day_first)) => Some((month_first, day_first, entry)),
            _ => None,
        });
        let by_calendar =
            || readings.clone().find(|it| it.0.is_some() != it.1.is_some()).map(|it| it.1.is_some());
        let by_message = || {
            readings.clone().find_map(|(month_first, day_first, entry)| {
                let own = inner_stamp(&text[entry.message.clone()])?;
                let fits = |reading: Stamp| Some(lead(reading, own)?.num_hours().abs() < 24);
                let (month_fits, day_fits) = (fits(month_first?)?, fits(day_first?)?);
                (month_fits != day_fits).then_some(day_fits)
            })
        };
        self.is_day_first = self.is_day_first.or_else(by_calendar).or_else(by_message);
        let mut doubt = None;
        if self.is_day_first.is_none() && readings.clone().any(|it| it.0 != it.1) {
            let mut days = readings.map(|it| it.0.map(|stamp| stamp.time.date_naive()));
            let first = days.next();
            doubt = Some(if days.all(|day| Some(day) == first) { Doubt::Date } else { Doubt::DateOrder });
        }
        for entry in entries {
            if let Some(When::EitherDate(month_first, day_first)) = entry.when {
                let stamp = if self.is_day_first == Some(true) {
                    day_first.or(month_first)
                } else {
                    month_first.or(day_first)
                };
                entry.when = Some(stamp.map_or(When::Unknown, When::At));
            }
        }
        doubt
    }

    /// Moves local times and times since boot to UTC. `entries` are oldest first.
    pub(super) fn settle_times(&mut self, entries: &mut [Entry], text: &[u8]) -> Vec<Doubt> {
        let mut doubts = Vec::from_iter(self.settle_zone(entries, text));
        let is_one_boot = |above: &Entry, below: &Entry| match (above.when, below.when) {
            (Some(When::SinceBoot(earlier)), Some(When::SinceBoot(later))) => later >= earlier / 2,
            (_, when) => when.is_some() || !is_marker(&text[below.message.clone()]),
        };
        for (index, boot) in entries.chunk_by_mut(is_one_boot).enumerate() {
            self.boot = boot_time(boot, text).or(self.boot.filter(|_| index == 0));
            for entry in boot {
                if let (Some(When::SinceBoot(uptime)), Some(boot)) = (entry.when, self.boot) {
                    entry.when = Some(shifted(boot, uptime).map_or(When::Unknown, When::At));
                }
            }
        }
        let records = entries.iter().filter_map(|entry| entry.when);
        match records.clone().filter(|when| !matches!(when, When::At(_))).count() {
            0 => {}
            undated if undated * 2 > records.count() => doubts.push(Doubt::MostUndated),
            _ => doubts.push(Doubt::SomeUndated),
        }
        doubts
    }

    fn settle_zone(&mut self, entries: &mut [Entry], text: &[u8]) -> Option<Doubt> {
        if self.zone == Zone::Stated {
            return None;
        }
        let dated = entries.iter().filter_map(|entry| match entry.when {
            Some(When::At(stamp)) => Some((stamp, &text[entry.message.clone()])),
            _ => None,
        });
        self.offset = offset(dated).or(self.offset);
        let Some(offset) = self.offset else { return (self.zone == Zone::Local).then_some(Doubt::Zone) };
        for entry in entries {
            if let Some(When::At(stamp)) = &mut entry.when {
                *stamp = shifted(*stamp, -offset).unwrap_or(*stamp);
            }
        }
        None
    }
}

/// How far the times of some lines are ahead of UTC, if their messages agree on it.
pub(super) fn offset<'a>(lines: impl Iterator<Item = (Stamp, &'a [u8])>) -> Option<TimeDelta> {
    const SLACK_SECONDS: i64 = 60;
    const FURTHEST_HOURS: i64 = 14;
    let witness =
        |(stamp, message)| inner_stamp(message).and_then(|own| Some((own.has_year, lead(stamp, own)?)));
    let mut leads: Vec<_> = lines.filter_map(witness).take(WITNESSES).collect();
    // klog writes the node's own zone and no year. The others say their zone.
    let has_zoned = leads.iter().any(|(has_year, _)| *has_year);
    leads.retain(|(has_year, _)| *has_year == has_zoned);
    leads.sort();
    let (_, middle) = leads.get(leads.len() / 2)?;
    let steps = (middle.num_seconds() + ZONE_STEP_SECONDS / 2).div_euclid(ZONE_STEP_SECONDS);
    let offset = TimeDelta::seconds(steps * ZONE_STEP_SECONDS);
    let agreeing =
        leads.iter().filter(|(_, lead)| (*lead - offset).num_seconds().abs() <= SLACK_SECONDS).count();
    (agreeing * 10 >= leads.len() * 9 && offset.num_hours().abs() <= FURTHEST_HOURS).then_some(offset)
}

/// When the boot that `entries` are from began.
fn boot_time(entries: &[Entry], text: &[u8]) -> Option<Stamp> {
    let witness = |entry: &Entry| match entry.when? {
        When::SinceBoot(uptime) => shifted(inner_stamp(&text[entry.message.clone()])?, -uptime),
        _ => None,
    };
    entries
        .iter()
        .filter_map(witness)
        .take(WITNESSES)
        .reduce(|best, it| if best.has_year { best } else { it })
}

/// How far `stamp` is ahead of `other`. If either has no year, they are taken to be in the same one.
fn lead(stamp: Stamp, other: Stamp) -> Option<TimeDelta> {
    if stamp.has_year && other.has_year {
        return Some(stamp.time - other.time);
    }
    let year = stamp.time.year().max(other.time.year());
    Some(stamp.time.with_year(year)? - other.time.with_year(year)?)
}

fn shifted(stamp: Stamp, by: TimeDelta) -> Option<Stamp> {
    let time = stamp.time.checked_add_signed(by)?;
    Some(Stamp { time: if stamp.has_year { time } else { time.with_year(PLACEHOLDER_YEAR)? }, ..stamp })
}
