//! Writes an entry as a line of syslog.

use chrono::{DateTime, SecondsFormat};

use super::fields::{Field, Values};
use super::objects::Entry;

const MICROS_PER_SECOND: u64 = 1_000_000;
/// A file whose first entry is younger than this starts with its boot. Otherwise it follows a rotation.
const BOOT_MICROS: u64 = 120 * MICROS_PER_SECOND;
/// The end of the year 9999. A damaged time is held to it, so that every line has the same form.
const MAX_MICROS: u64 = 253_402_300_800 * MICROS_PER_SECOND - 1;

#[derive(Default)]
pub(super) struct LineWriter {
    boot: Option<u128>,
}

impl LineWriter {
    pub(super) fn write(&mut self, entry: &Entry, values: &Values, text: &mut Vec<u8>) {
        let start = text.len();
        let get = |field| values.get(field).filter(|value| !value.is_empty());
        // Like journalctl, prefer the time of sending to the time of storing.
        let sent = get(Field::SourceTime).and_then(|micros| str::from_utf8(micros).ok()?.parse().ok());
        text.extend_from_slice(time(sent.unwrap_or(entry.realtime)).as_bytes());
        text.push(b' ');
        text.extend_from_slice(get(Field::Host).unwrap_or(b"localhost"));
        text.push(b' ');

        let kernel = get(Field::Transport).filter(|transport| *transport == b"kernel");
        let identifier = get(Field::Identifier).or(get(Field::Command)).or(kernel).unwrap_or(b"unknown");
        text.extend_from_slice(identifier);
        if let Some(pid) = get(Field::Pid).or(get(Field::SyslogPid)).filter(|_| identifier != b"kernel") {
            text.push(b'[');
            text.extend_from_slice(pid);
            text.push(b']');
        }
        text.extend_from_slice(b": ");

        if self.boot.replace(entry.boot).map_or(entry.monotonic < BOOT_MICROS, |last| last != entry.boot) {
            text.extend_from_slice(format!("-- Boot {:032x} -- ", entry.boot).as_bytes());
        }
        text.extend_from_slice(get(Field::Message).unwrap_or_default());
        for byte in text.iter_mut().skip(start) {
            *byte = if *byte == b'\n' { b' ' } else { *byte };
        }
        text.push(b'\n');
    }
}

fn time(micros: u64) -> String {
    let time = DateTime::from_timestamp_micros(micros.min(MAX_MICROS).cast_signed()).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Micros, false)
}
