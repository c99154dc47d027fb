//! The zones that times are written in.

/// The abbreviations that mean one offset, with its minutes east of UTC. `CST`, `CDT`, `IST` and `PST` mean several.
#[rustfmt::skip]
const NAMES: [(&str, i64); 40] = [
    ("Z", 0), ("UTC", 0), ("GMT", 0), ("WET", 0), ("WEST", 60), ("BST", 60), ("CET", 60), ("CEST", 120),
    ("EET", 120), ("EEST", 180), ("MSK", 180), ("IDT", 180), ("WAT", 60), ("CAT", 120), ("SAST", 120), ("EAT", 180),
    ("PKT", 300), ("WIB", 420), ("HKT", 480), ("AWST", 480), ("JST", 540), ("KST", 540), ("ACST", 570), ("ACDT", 630),
    ("AEST", 600), ("AEDT", 660), ("NZST", 720), ("NZDT", 780), ("NST", -210), ("NDT", -150), ("AST", -240),
    ("ADT", -180), ("EST", -300), ("EDT", -240), ("MST", -420), ("MDT", -360), ("PDT", -420), ("AKST", -540),
    ("AKDT", -480), ("HST", -600),
];

/// How much a written time says of its zone, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Zone {
    /// An offset, or a name that means one.
    #[default]
    Stated,
    /// Nothing, so it is taken as UTC, which nodes run on.
    Unstated,
    /// That it is not UTC, and no more.
    Local,
}

impl Zone {
    /// What `time`, the whole text of a stamp, says.
    pub(crate) fn of(time: &[u8]) -> Self {
        let after_minutes = memchr::memchr(b':', time).map_or(time, |at| &time[at..]);
        let seconds =
            after_minutes.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.' | b','));
        let name = after_minutes[seconds.count()..].trim_ascii_start().split(|byte| *byte == b' ').next();
        match name.unwrap_or_default() {
            name if zone_offset(name).is_some() => Self::Stated,
            [b'A'..=b'Z', ..] => Self::Local,
            _ => Self::Unstated,
        }
    }
}

/// The minutes east of UTC for `CEST`, `+02`, `+0200`, `+02:00` or `GMT+2`.
pub(crate) fn zone_offset(zone: &[u8]) -> Option<i64> {
    if zone.last()?.is_ascii_uppercase()
        && let Some((_, minutes)) = NAMES.iter().find(|(name, _)| name.as_bytes() == zone)
    {
        return Some(*minutes);
    }
    let offset = zone.strip_prefix(b"GMT").or_else(|| zone.strip_prefix(b"UTC")).unwrap_or(zone);
    let (sign, digits) = match offset {
        [b'+', digits @ ..] => (1, digits),
        [b'-', digits @ ..] => (-1, digits),
        _ => return None,
    };
    let digits = str::from_utf8(digits).ok()?;
    let (hours, minutes) =
        digits.split_once(':').or_else(|| digits.split_at_checked(2)).unwrap_or((digits, ""));
    let minutes: u8 = if minutes.is_empty() { 0 } else { minutes.parse().ok()? };
    Some(sign * (i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes)))
}
