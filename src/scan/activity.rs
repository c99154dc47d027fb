//! In which of its last 64 minutes something was seen. It tells an outage from blips that lie days apart.

use chrono::{DateTime, Utc};

/// A longer pause, in minutes, ends a burst.
const LONGEST_PAUSE: u32 = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Activity {
    last_minute: i64,
    /// Bit `n` stands for `n` minutes before the last.
    minutes: u64,
}

impl Activity {
    pub(crate) fn at(time: Option<DateTime<Utc>>) -> Self {
        Self { minutes: 1, ..Self::default() }.ending_at(time)
    }

    /// The same, moved to end at `time`, as when its year becomes known.
    pub(crate) fn ending_at(self, time: Option<DateTime<Utc>>) -> Self {
        time.map_or(Self::default(), |time| Self { last_minute: time.timestamp().div_euclid(60), ..self })
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        let order = |it: &Self| (it.minutes != 0, it.last_minute);
        let (earlier, later) = if order(&self) < order(&other) { (self, other) } else { (other, self) };
        let shift = u32::try_from(later.last_minute - earlier.last_minute).ok();
        Self {
            minutes: later.minutes | shift.and_then(|by| earlier.minutes.checked_shl(by)).unwrap_or(0),
            ..later
        }
    }

    /// How many minutes the last burst touches from its start to its end, and in how many it was seen.
    pub(crate) fn last_burst(self) -> (u32, u32) {
        let (mut length, mut seen) = (0, 0);
        for minute in (0..u64::BITS).filter(|minute| self.minutes >> minute & 1 == 1) {
            if minute - length > LONGEST_PAUSE {
                break;
            }
            (length, seen) = (minute + 1, seen + 1);
        }
        (length, seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_burst_is_the_same_in_any_order() {
        let of = |minutes: &[i64]| {
            let each = minutes.iter().map(|minute| Activity::at(DateTime::from_timestamp(minute * 60, 0)));
            each.fold(Activity::at(None), Activity::merged).last_burst()
        };
        assert_eq!(of(&[0, 1000, 1040, 1044, 1050, 1050]), (11, 3));
        assert_eq!(of(&[1050, 0, 1044, 1050, 1000, 1040]), (11, 3));
        assert_eq!(of(&[]), (0, 0));
    }
}
