//! Times as people type them, and the stretch of the logs that they mean.

use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, Utc};

use crate::logs::zone_offset;

/// People type minutes, and logs end on a second.
const ROUNDING: TimeDelta = TimeDelta::minutes(1);
const FORMS: &str = "give a time such as 2024-06-13T03:10:00Z, '2024-06-13 03:10', 'Jun 13 03:10', 03:10, \
                     or 2h for two hours before the logs end; it is UTC unless it ends in a zone such as +02:00 or CEST";

pub(crate) type Time = DateTime<Utc>;

/// What the user asked about. Only the logs can tell which times it means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Window {
    pub since: Option<TypedTime>,
    pub until: Option<TypedTime>,
    /// Whether `until` is the moment asked about, and so must lie within the logs.
    pub is_moment: bool,
}

/// A stretch of time, both ends included. `None` is as far as the logs go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Period {
    pub since: Option<Time>,
    pub until: Option<Time>,
}

/// The first and last time in some logs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub start: Time,
    pub end: Time,
    /// False if the year of both is a placeholder.
    pub year_known: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypedTime {
    Exact(Time),
    /// Its year is a placeholder.
    Yearless(Time),
    OfDay(NaiveTime),
    BeforeEnd(TimeDelta),
}

impl Window {
    /// The period in logs that cover `extent`, or why there is none.
    pub(crate) fn period(self, extent: Option<Extent>) -> Result<Period, String> {
        if self.since.is_none() && self.until.is_none() {
            return Ok(Period::default());
        }
        let extent = extent.ok_or("its lines have no times; leave out --at, --since and --until")?;
        let until = self.until.map(|time| time.within(extent, extent.end + ROUNDING));
        let since = self.since.map(|time| time.within(extent, until.unwrap_or(extent.end)));
        let too_early = until.filter(|time| *time < extent.start - ROUNDING);
        let is_late = |time: &Time| *time > extent.end + ROUNDING;
        let too_late = since.filter(is_late).or(until.filter(is_late).filter(|_| self.is_moment));
        if let Some(time) = too_early.or(too_late) {
            return Err(format!("{} is outside its logs, which cover {extent}", extent.show(time)));
        }
        match since.zip(until) {
            Some((since, until)) if since > until => Err(format!(
                "the window starts at {}, after it ends at {}; swap the two",
                extent.show(since),
                extent.show(until)
            )),
            _ => Ok(Period { since, until }),
        }
    }
}

impl Period {
    pub(crate) fn contains(self, time: Time) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until)
    }

    /// Whether part of it lies where the logs say nothing.
    pub(crate) fn reaches_past(self, extent: Extent) -> bool {
        self.since.is_some_and(|since| since < extent.start - ROUNDING)
            || self.until.is_some_and(|until| until > extent.end + ROUNDING)
    }
}

/// `time` as reports write it, with no year if that is a placeholder.
pub(crate) fn show(time: Time, year_known: bool) -> String {
    time.format(if year_known { "%Y-%m-%d %H:%M:%S UTC" } else { "%b %-d %H:%M:%S UTC" }).to_string()
}

impl Extent {
    fn show(self, time: Time) -> String {
        show(time, self.year_known)
    }
}

impl std::fmt::Display for Extent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} to {}", self.show(self.start), self.show(self.end))
    }
}

impl TypedTime {
    /// A time of day is the last such time up to `latest`.
    fn within(self, extent: Extent, latest: Time) -> Time {
        match self {
            Self::Exact(time) if extent.year_known => time,
            Self::Exact(time) | Self::Yearless(time) => {
                let in_each_year = [extent.end, extent.start].map(|edge| time.with_year(edge.year()));
                let distance = |time: &Time| (extent.start - *time).max(*time - extent.end);
                in_each_year.into_iter().flatten().min_by_key(distance).unwrap_or(time)
            }
            Self::OfDay(time) => {
                let today = latest.date_naive().and_time(time).and_utc();
                if today <= latest { today } else { today - TimeDelta::days(1) }
            }
            Self::BeforeEnd(length) => extent.end.checked_sub_signed(length).unwrap_or(Time::MIN_UTC),
        }
    }
}

impl FromStr for TypedTime {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase();
        if let Some(length) = length(text.trim_start_matches('-').trim_end_matches("AGO")) {
            return Ok(Self::BeforeEnd(length));
        }
        let (local, offset) = without_zone(&text);
        if let Some(time) = time_of_day(local) {
            return Ok(Self::OfDay(time - offset));
        }
        let on = |text: &str, format: &str| {
            let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
            let rest = rest.trim_start_matches(['T', ' ', ',']);
            let time = if rest.is_empty() { NaiveTime::MIN } else { time_of_day(rest)? };
            let is_plausible = (1970..=9999).contains(&date.year());
            is_plausible.then(|| (date.and_time(time) - offset).and_utc())
        };
        // 01/02/2024 is left out: it could be either month.
        let dated = ["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d %Y", "%B %d, %Y"];
        let exact = dated.iter().find_map(|format| on(local, format)).map(Self::Exact);
        let yearless = || ["%Y %B %d", "%Y %d %B"].iter().find_map(|it| on(&format!("2000 {local}"), it));
        exact.or_else(|| yearless().map(Self::Yearless)).ok_or(FORMS)
    }
}

fn time_of_day(text: &str) -> Option<NaiveTime> {
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M %p", "%I:%M:%S %p"];
    formats.iter().find_map(|format| NaiveTime::parse_from_str(text, format).ok())
}

fn without_zone(text: &str) -> (&str, TimeDelta) {
    let after_hour = text.find(':').unwrap_or(text.len());
    let mut starts = text.char_indices().map(|(at, _)| at).filter(|at| *at > after_hour);
    let zone = starts.find_map(|at| {
        let starts_word = !text[..at].ends_with(char::is_alphabetic);
        Some((&text[..at], zone_offset(&text.as_bytes()[at..]).filter(|_| starts_word)?))
    });
    let (local, minutes) = zone.unwrap_or((text.trim_end_matches(" UTC"), 0));
    (local.trim_end(), TimeDelta::minutes(minutes))
}

/// `90M`, `1H30M` or `2 HOURS`
fn length(text: &str) -> Option<TimeDelta> {
    const UNITS: [(&str, i64); 5] =
        [("SECONDS", 1), ("MINUTES", 60), ("HOURS", 3600), ("DAYS", 86_400), ("WEEKS", 604_800)];
    let (mut rest, mut seconds) = (Some(text.trim()).filter(|text| !text.is_empty())?, 0);
    while !rest.is_empty() {
        let (count, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (unit, after) = after.split_at(after.find(|c: char| c.is_ascii_digit()).unwrap_or(after.len()));
        let unit = Some(unit.trim()).filter(|unit| !unit.is_empty())?;
        let (_, size) = UNITS.iter().find(|(name, _)| name.starts_with(unit))?;
        (rest, seconds) = (after, size.checked_mul(count.parse::<u32>().ok()?.into())?.checked_add(seconds)?);
    }
    TimeDelta::try_seconds(seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extent(start: &str, end: &str, year_known: bool) -> Option<Extent> {
        Some(Extent { start: start.parse().unwrap(), end: end.parse().unwrap(), year_known })
    }

    fn two_days() -> Option<Extent> {
        extent("2024-06-12T09:00:00Z", "2024-06-13T09:00:00Z", true)
    }

    fn at(text: &str) -> Window {
        Window { since: None, until: Some(text.parse().unwrap()), is_moment: true }
    }

    #[test]
    fn every_spelling_means_the_same_moment() {
        for text in [
            "2024-06-13T03:10:00Z",
            "2024-06-13t05:10:00.000+02:00",
            "2024-06-13 03:10",
            "2024/06/13  3:10 utc",
            "2024-06-12 22:10 -0500",
            "13 June 2024 03:10",
            "Jun 13 03:10:00",
            "03:10",
            "3:10 am",
            "05:10+02",
            "2024-06-13 05:10 CEST",
            "11:10 pm edt",
            "05:10 GMT+2",
            "5h50m",
            "350 min ago",
        ] {
            let until = at(text).period(two_days()).unwrap().until;
            assert_eq!(until, "2024-06-13T03:10:00Z".parse().ok(), "{text}");
        }
    }

    #[test]
    fn what_could_be_two_times_is_refused() {
        for text in ["", "7", "01/02/2024 03:10", "03:10 CST", "25:00", "2 fortnights", "é:é+é"] {
            assert_eq!(text.parse::<TypedTime>(), Err(FORMS), "{text}");
        }
    }

    #[test]
    fn a_window_may_cross_midnight() {
        let window = Window { since: "22:00".parse().ok(), is_moment: false, ..at("03:00") };
        assert_eq!(window.period(two_days()).unwrap().since, "2024-06-12T22:00:00Z".parse().ok());
    }

    #[test]
    fn logs_with_no_year_take_any() {
        let logs = extent("2000-12-30T00:00:00Z", "2001-01-02T00:00:00Z", false);
        assert_eq!(at("2024-12-31 12:00").period(logs).unwrap().until, "2000-12-31T12:00:00Z".parse().ok());
    }

    #[test]
    fn a_time_outside_the_logs_is_told_what_they_cover() {
        assert_eq!(
            at("2024-06-14 03:10").period(two_days()).unwrap_err(),
            "2024-06-14 03:10:00 UTC is outside its logs, which cover 2024-06-12 09:00:00 UTC to 2024-06-13 09:00:00 UTC"
        );
        assert!(Window { is_moment: false, ..at("2024-06-14") }.period(two_days()).is_ok());
        assert!(at("4294967295w").period(two_days()).is_err());
    }
}
