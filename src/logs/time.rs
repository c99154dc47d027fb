//! The ways that logs write a time. Times without a zone are taken as UTC, which nodes run on.

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Timelike, Utc};

use super::zone::zone_offset;

/// The year that stands in for a missing one. It is a leap year, so that every day exists.
pub(crate) const PLACEHOLDER_YEAR: i32 = 2000;
const MONTHS: [&[u8; 3]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

/// A time as a log gave it. Stamps compare meaningfully only within one `era`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp {
    pub time: DateTime<Utc>,
    /// False if `time` is in the placeholder year.
    pub has_year: bool,
}

impl Stamp {
    /// Keeps yearless December apart from yearless January, until it is known which came first.
    pub(crate) fn era(self) -> u8 {
        if self.has_year { 1 } else { 2 + u8::from(self.time.month() > 6) }
    }

    /// The time at the start of `text`, and what follows it.
    pub(crate) fn parse(text: &[u8]) -> Option<(Self, &[u8])> {
        let attempt = |format: fn(&mut Cursor<'_>) -> Option<Self>| {
            let mut cursor = Cursor(text);
            format(&mut cursor).map(|stamp| (stamp, cursor.0))
        };
        match text {
            [b'0'..=b'9', ..] => attempt(|it| it.numeric()),
            [b'A'..=b'Z', b'0'..=b'9', ..] => attempt(|it| it.klog()),
            [b'A'..=b'Z', ..] => attempt(|it| it.syslog()).or_else(|| attempt(|it| it.with_weekday())),
            _ => None,
        }
    }

    /// Appends it in a form that `parse` reads: RFC 3339, or syslog's if it has no year.
    pub(super) fn write(self, out: &mut Vec<u8>) {
        // chrono's formatter would cost as much as all else that is done for a record.
        fn digits<const COUNT: usize>(out: &mut Vec<u8>, before: &[u8], mut number: u32) {
            let mut digits = [b'0'; COUNT];
            for digit in digits.iter_mut().rev() {
                (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
            }
            out.extend_from_slice(before);
            out.extend_from_slice(&digits);
        }
        let time = self.time.naive_utc();
        if self.has_year {
            digits::<4>(out, b"", time.year().unsigned_abs());
            digits::<2>(out, b"-", time.month());
            digits::<2>(out, b"-", time.day());
            digits::<2>(out, b"T", time.hour());
        } else {
            out.extend_from_slice(MONTHS[time.month0() as usize]);
            digits::<2>(out, b" ", time.day());
            digits::<2>(out, b" ", time.hour());
        }
        digits::<2>(out, b":", time.minute());
        digits::<2>(out, b":", time.second());
        if time.nanosecond() > 0 {
            digits::<6>(out, b".", time.nanosecond() / 1000);
        }
        if self.has_year {
            out.push(b'Z');
        }
    }

    fn in_zone(self, minutes_east: i64) -> Option<Self> {
        // Nearly every time is in UTC, and moving one is slow.
        if minutes_east == 0 {
            return Some(self);
        }
        Some(Self { time: self.time.checked_sub_signed(TimeDelta::minutes(minutes_east))?, ..self })
    }
}

/// The number of the month whose English name, in any case, starts `word`.
pub(super) fn month_number(word: &[u8]) -> Option<u32> {
    let name = word.first_chunk::<3>()?;
    (1..).zip(MONTHS).find_map(|(number, known)| known.eq_ignore_ascii_case(name).then_some(number))
}

/// The `digits` after a decimal point, as microseconds.
pub(super) fn fraction_as_micros(digits: &[u8]) -> u32 {
    (0..6).fold(0, |sum, nth| sum * 10 + digits.get(nth).map_or(0, |digit| u32::from(digit - b'0')))
}

struct Cursor<'a>(&'a [u8]);

/// Hour, minute, second and microsecond.
type TimeOfDay = (u32, u32, u32, u32);

impl Cursor<'_> {
    /// `Mar  4 10:00:09`
    fn syslog(&mut self) -> Option<Stamp> {
        let (month, day) = self.month_and_day()?;
        stamp(None, month, day, self.time_of_day()?)
    }

    /// `2025-03-04T10:00:09.123+01:00`, `2025/03/04 10:00:09` or `2025-03-04 10:00:09,123`
    fn numeric(&mut self) -> Option<Stamp> {
        let year = self.number(4, 4)?;
        self.one_of(b"-/")?;
        let month = self.number(2, 2)?;
        self.one_of(b"-/")?;
        let day = self.number(2, 2)?;
        self.one_of(b"T ")?;
        let local = stamp(Some(year), month, day, self.time_of_day()?)?;
        local.in_zone(self.zone())
    }

    /// `E0304 10:00:10.123456`
    fn klog(&mut self) -> Option<Stamp> {
        self.one_of(b"IWEF")?;
        let (month, day) = (self.number(2, 2)?, self.number(2, 2)?);
        self.one_of(b" ")?;
        stamp(None, month, day, self.time_of_day()?)
    }

    /// `Tue Mar 4 10:00:40 UTC 2025`, `Tue 2025-03-04 10:00:02 CET` or `Tue, 04 Mar 2025 10:00:06`
    fn with_weekday(&mut self) -> Option<Stamp> {
        let (weekday, rest) = self.0.split_first_chunk::<3>()?;
        [b"Mon", b"Tue", b"Wed", b"Thu", b"Fri", b"Sat", b"Sun"].contains(&weekday).then_some(())?;
        self.0 = rest;
        let has_comma = self.one_of(b",").is_some();
        self.spaces()?;
        if has_comma {
            let day = self.number(1, 2)?;
            let month = self.spaces().and_then(|()| self.month())?;
            let year = self.spaces().and_then(|()| self.number(4, 4))?;
            self.spaces()?;
            return stamp(Some(year), month, day, self.time_of_day()?);
        }
        let Some((month, day)) = self.month_and_day() else {
            return self.numeric()?.in_zone(self.zone_word());
        };
        let time = self.time_of_day()?;
        let minutes_east = self.zone_word();
        self.spaces()?;
        stamp(Some(self.number(4, 4)?), month, day, time)?.in_zone(minutes_east)
    }

    /// Minutes east of UTC for ` CEST` or ` +04`. A name that does not tell them is passed over.
    fn zone_word(&mut self) -> i64 {
        let Some(rest) = self.0.strip_prefix(b" ") else { return 0 };
        let length =
            rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(byte)).count();
        let (word, rest) = rest.split_at(length);
        let offset = zone_offset(word);
        if offset.is_some() || ((3..=4).contains(&length) && word.iter().all(u8::is_ascii_uppercase)) {
            self.0 = rest;
        }
        offset.unwrap_or(0)
    }

    fn month(&mut self) -> Option<u32> {
        let (name, rest) = self.0.split_first_chunk::<3>()?;
        let month = (1..).zip(MONTHS).find_map(|(number, known)| (known == name).then_some(number))?;
        self.0 = rest;
        Some(month)
    }

    fn month_and_day(&mut self) -> Option<(u32, u32)> {
        let month = self.month()?;
        self.spaces()?;
        let day = self.number(1, 2)?;
        self.spaces()?;
        Some((month, day))
    }

    fn time_of_day(&mut self) -> Option<TimeOfDay> {
        let hour = self.number(1, 2)?;
        let minute = self.one_of(b":").and_then(|_| self.number(2, 2))?;
        let second = self.one_of(b":").and_then(|_| self.number(1, 2))?;
        let mut micros = 0;
        if let [b'.' | b',', b'0'..=b'9', ..] = self.0 {
            let (digits, rest) =
                self.0[1..].split_at(self.0[1..].iter().take_while(|it| it.is_ascii_digit()).count());
            (micros, self.0) = (fraction_as_micros(digits), rest);
        }
        Some((hour, minute, second, micros))
    }

    /// Minutes east of UTC.
    fn zone(&mut self) -> i64 {
        let mut ahead = Cursor(self.0);
        let mut offset = || {
            let sign = match ahead.one_of(b"+-Z")? {
                b'Z' => return Some(0),
                b'+' => 1,
                _ => -1,
            };
            let hours = ahead.number(2, 2)?;
            ahead.one_of(b":");
            Some(sign * i64::from(hours * 60 + ahead.number(2, 2)?))
        };
        let Some(minutes) = offset() else { return 0 };
        self.0 = ahead.0;
        minutes
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let length = self.0.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = (length >= fewest).then(|| self.0.split_at(length))?;
        self.0 = rest;
        Some(digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
    }

    fn one_of(&mut self, allowed: &[u8]) -> Option<u8> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| allowed.contains(first))?;
        self.0 = rest;
        Some(*first)
    }

    fn spaces(&mut self) -> Option<()> {
        self.one_of(b" ")?;
        while self.one_of(b" ").is_some() {}
        Some(())
    }
}

fn stamp(
    year: Option<u32>,
    month: u32,
    day: u32,
    (hour, minute, second, micros): TimeOfDay,
) -> Option<Stamp> {
    let date = NaiveDate::from_ymd_opt(year.map_or(PLACEHOLDER_YEAR, u32::cast_signed), month, day)?;
    Some(Stamp {
        time: date.and_hms_micro_opt(hour, minute, second, micros)?.and_utc(),
        has_year: year.is_some(),
    })
}

#[cfg(test)]
mod tests {
    use super::Stamp;

    fn parsed(text: &str) -> Option<String> {
        Stamp::parse(text.as_bytes())
            .map(|(stamp, rest)| format!("{:?}|{}", stamp.time, String::from_utf8_lossy(rest)))
    }

    #[test]
    fn reads_every_format() {
        for (text, expected) in [
            ("Mar  4 10:00:09 host", "2000-03-04T10:00:09Z| host"),
            ("Feb 29 00:00:00", "2000-02-29T00:00:00Z|"),
            ("2025-03-04T10:00:09.1234567+01:00: x", "2025-03-04T09:00:09.123456Z|: x"),
            ("2025-03-04T10:00:09-0230 x", "2025-03-04T12:30:09Z| x"),
            ("2025-03-04 10:00:05,123 - util.py", "2025-03-04T10:00:05.123Z| - util.py"),
            ("2019/03/04 10:00:07 INFO", "2019-03-04T10:00:07Z| INFO"),
            ("E0304 10:00:10.500000 21", "2000-03-04T10:00:10.500Z| 21"),
            ("Tue Mar  4 10:00:40 UTC 2025,node", "2025-03-04T10:00:40Z|,node"),
            ("Tue 2025-03-04 10:00:02 UTC", "2025-03-04T10:00:02Z|"),
            ("Tue 2025-06-03 10:00:02 CEST host", "2025-06-03T08:00:02Z| host"),
            ("Tue 2025-06-03 10:00:02 +0545 host", "2025-06-03T04:15:02Z| host"),
            ("Tue Mar  4 10:00:40 EST 2025", "2025-03-04T15:00:40Z|"),
            ("Tue, 04 Mar 2025 10:00:06 +0000.", "2025-03-04T10:00:06Z| +0000."),
        ] {
            assert_eq!(parsed(text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn rejects_what_is_no_time() {
        for text in ["", "Mar", "Feb 30 10:00:00", "2025-13-01T00:00:00Z", "E1234 99:00:00", "Monday at noon"]
        {
            assert_eq!(parsed(text), None, "{text}");
        }
    }
}
