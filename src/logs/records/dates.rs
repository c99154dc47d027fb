//! A table's time, however a portal, a locale or a spreadsheet spelled it.

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta};

use super::clock::When;
use crate::logs::time::{Stamp, fraction_as_micros, month_number};
use crate::logs::zone::{Zone, zone_offset};

/// A spreadsheet's number for 1970-01-01.
const EPOCH_SERIAL: f64 = 25_569.0;

/// The time in `cell`, and whether the cell says its zone.
pub(super) fn parse(cell: &[u8]) -> (When, Zone) {
    let cell = cell.trim_ascii();
    if let Some((stamp, b"")) = Stamp::parse(cell) {
        return (When::At(stamp), Zone::of(cell));
    }
    let Ok(text) = str::from_utf8(cell) else { return Default::default() };
    counted(text).or_else(|| spelled(text)).unwrap_or_default()
}

/// Seconds, milliseconds or microseconds since 1970, or a spreadsheet's days.
fn counted(text: &str) -> Option<(When, Zone)> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let (count, fraction) = (whole.parse::<i64>().ok()?, micros(fraction)?);
    let (since_epoch, zone) = match whole.len() {
        5 => {
            let days: f64 = text.replace(',', ".").parse().ok()?;
            (((days - EPOCH_SERIAL) * 86_400_000.0).round() as i64 * 1000, Zone::Unstated)
        }
        10 => (count * 1_000_000 + i64::from(fraction), Zone::Stated),
        13 => (count * 1000, Zone::Stated),
        16 => (count, Zone::Stated),
        _ => return None,
    };
    Some((When::At(Stamp { time: DateTime::from_timestamp_micros(since_epoch)?, has_year: true }), zone))
}

/// The digits after a decimal point, as microseconds.
pub(super) fn micros(fraction: &str) -> Option<u32> {
    fraction.bytes().all(|byte| byte.is_ascii_digit()).then(|| fraction_as_micros(fraction.as_bytes()))
}

/// `6/3/2025, 1:33:35.365 PM`, `01.06.2025 01:08`, `3-Jun-25 13:33:35 +02:00` or `Tuesday, June 3, 2025 1:33 PM`
fn spelled(text: &str) -> Option<(When, Zone)> {
    let colon = text.find(':')?;
    let (date, rest) = text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let length = rest.find(|c: char| !matches!(c, '0'..='9' | ':' | '.' | ',')).unwrap_or(rest.len());
    let (clock, after) = rest.split_at(length);
    let (time, zone_name) = time_of_day(clock, after.trim())?;
    let (minutes_east, zone) = match zone_offset(zone_name.as_bytes()) {
        Some(minutes) => (minutes, Zone::Stated),
        None if zone_name.is_empty() => (0, Zone::Unstated),
        None => (0, Zone::Local),
    };
    let at = |year: u32, month: u32, day: u32| {
        let year = if year < 100 { year + 2000 } else { year };
        let local = NaiveDate::from_ymd_opt(year.cast_signed(), month, day)?.and_time(time).and_utc();
        Some(Stamp { time: local.checked_sub_signed(TimeDelta::minutes(minutes_east))?, has_year: true })
    };
    let (mut numbers, mut count, mut month) = ([0; 3], 0, None);
    for word in date.trim_end_matches('T').split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()) {
        match word.trim_end_matches(char::is_alphabetic).parse::<u16>() {
            Ok(number) => (*numbers.get_mut(count)?, count) = (u32::from(number), count + 1),
            Err(_) => month = month_number(word.as_bytes()).or(month),
        }
    }
    let when = match (&numbers[..count], month) {
        (&[year @ 1000..=9999, day], Some(month)) | (&[day, year @ ..=9999], Some(month)) => {
            When::At(at(year, month, day)?)
        }
        (&[year @ 1000..=9999, month, day], None) => When::At(at(year, month, day)?),
        // No locale writes the month first with dots.
        (&[day, month, year @ ..=9999], None) if date.contains('.') => When::At(at(year, month, day)?),
        (&[first, second, year @ ..=9999], None) => {
            When::EitherDate(at(year, first, second), at(year, second, first))
        }
        _ => return None,
    };
    Some((when, zone))
}

/// The time on `clock`, and what stands `after` it besides AM or PM.
fn time_of_day<'a>(clock: &str, after: &'a str) -> Option<(NaiveTime, &'a str)> {
    let (whole, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, ""));
    let mut parts = whole.split(':').map(|part| part.parse::<u32>().ok());
    let (mut hour, minute, second) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    let mut rest = after;
    for (half, first_hour) in [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)] {
        if after.get(..half.len()).is_some_and(|word| word.eq_ignore_ascii_case(half)) {
            (hour, rest) = (hour % 12 + first_hour, after[half.len()..].trim_start());
        }
    }
    Some((NaiveTime::from_hms_micro_opt(hour, minute, second, micros(fraction)?)?, rest))
}
