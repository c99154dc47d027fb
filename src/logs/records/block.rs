//! Gathers records, so that they can be dated and put in order together, and writes them as syslog.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use chrono::Datelike;

use super::clock::{Clock, When};
use super::doubt::Doubt;
use super::is_marker;
use crate::logs::header::EVENT_PROGRAM;
use crate::logs::zone::Zone;

/// Order is restored within this much text, which keeps memory flat.
const BLOCK_BYTES: usize = 1 << 20;
const HALF_A_YEAR_MICROS: i64 = 183 * 86_400 * 1_000_000;

/// How far the order of an export's records can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    /// Oldest first or newest first. It stays right where the node's clock jumped.
    AsWritten,
    /// Any, as a query or a search of several files returns them.
    ByTime,
}

/// One entry of a log. Unknown parts are empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Record<'a> {
    pub when: When,
    pub zone: Zone,
    pub host: &'a [u8],
    pub program: &'a [u8],
    pub pid: &'a [u8],
    pub boot: Option<u128>,
    pub message: &'a [u8],
}

/// A line of the block.
pub(super) struct Entry {
    /// `None` for a line that is no record, which stays below the record above it.
    pub when: Option<When>,
    /// Its text starts with the host, which ends at `program`.
    start: usize,
    program: usize,
    pub message: Range<usize>,
    boot: Option<u128>,
    source_line: u64,
}

pub(super) struct Block {
    order: Order,
    text: Vec<u8>,
    entries: Vec<Entry>,
    clock: Clock,
    is_newest_first: bool,
    last_boot: Option<u128>,
    pub doubts: BTreeSet<Doubt>,
}

impl Block {
    pub(super) fn new(order: Order) -> Self {
        let (text, entries, clock, doubts) = Default::default();
        Self { order, text, entries, clock, is_newest_first: false, last_boot: None, doubts }
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() + self.entries.len() * size_of::<Entry>() >= BLOCK_BYTES
    }

    /// Adds a line as it is.
    pub(super) fn line(&mut self, source_line: u64, line: &[u8]) {
        let start = self.text.len();
        self.text.extend_from_slice(line);
        self.end_entry(Entry {
            when: None,
            start,
            program: start,
            message: start..start,
            boot: None,
            source_line,
        });
    }

    pub(super) fn record(&mut self, source_line: u64, record: &Record<'_>) {
        let start = self.text.len();
        if !record.host.is_empty() || record.program != EVENT_PROGRAM {
            self.name(record.host);
            self.text.push(b' ');
        }
        let program = self.text.len();
        self.name(record.program);
        if !record.pid.is_empty() && record.pid.iter().all(u8::is_ascii_digit) && record.program != b"kernel"
        {
            self.text.push(b'[');
            self.text.extend_from_slice(record.pid);
            self.text.push(b']');
        }
        self.text.extend_from_slice(b": ");
        let message = self.text.len()..self.text.len();
        self.text.extend_from_slice(record.message.trim_ascii_end());
        self.clock.zone = self.clock.zone.max(record.zone);
        self.end_entry(Entry {
            when: Some(record.when),
            start,
            program,
            message,
            boot: record.boot,
            source_line,
        });
    }

    /// Writes a host or a program so that `Header` reads it as one.
    fn name(&mut self, name: &[u8]) {
        let start = self.text.len();
        self.text.extend_from_slice(if name.is_empty() { b"-" } else { name });
        for byte in &mut self.text[start..] {
            *byte = if matches!(byte, b' ' | b':' | b'[' | b']') { b'_' } else { *byte };
        }
    }

    fn end_entry(&mut self, mut entry: Entry) {
        let mut rest = &mut self.text[entry.start..];
        while let Some(at) = memchr::memchr(b'\n', rest) {
            rest[at] = b' ';
            rest = &mut rest[at..];
        }
        entry.message.end = self.text.len();
        self.entries.push(entry);
    }

    /// Empties the block into `out`, and adds the file's line for each line to `numbers`.
    pub(super) fn write(&mut self, out: &mut Vec<u8>, numbers: &mut VecDeque<u64>) {
        self.doubts.extend(self.clock.settle_dates(&mut self.entries, &self.text));
        let mut records = self.entries.iter().filter(|entry| entry.when.is_some()).peekable();
        if records.peek().is_some() && records.all(|entry| entry.message.is_empty()) {
            self.doubts.insert(Doubt::NoMessages);
        }
        self.put_in_order();
        self.doubts.extend(self.clock.settle_times(&mut self.entries, &self.text));
        // Of blocks that come newest first, the last one's end is not this one's past.
        let mut last_boot = self.last_boot.filter(|_| !self.is_newest_first);
        for entry in self.entries.drain(..) {
            let start = match entry.when {
                Some(When::At(stamp)) => {
                    stamp.write(out);
                    out.push(b' ');
                    entry.start
                }
                // A host is only told from a program by the time before it.
                _ => entry.program,
            };
            out.extend_from_slice(&self.text[start..entry.message.start]);
            if let Some(boot) = entry.boot
                && last_boot.replace(boot).is_some_and(|last| last != boot)
            {
                out.extend_from_slice(format!("-- Boot {boot:032x} -- ").as_bytes());
            }
            out.extend_from_slice(&self.text[entry.message]);
            out.push(b'\n');
            numbers.push_back(entry.source_line);
        }
        self.last_boot = last_boot;
        self.text.clear();
    }

    fn put_in_order(&mut self) {
        let times = self.times();
        let later = times.array_windows().filter(|[above, below]| above < below).count();
        let earlier = times.array_windows().filter(|[above, below]| above > below).count();
        if earlier != later {
            self.is_newest_first = earlier > later;
        }
        if !self.is_newest_first && (earlier == 0 || self.order == Order::AsWritten) {
            return;
        }
        let mut place = 0_i64;
        let mut keyed = Vec::with_capacity(times.len());
        for (entry, time) in self.entries.drain(..).zip(times) {
            if entry.when.is_some() || is_marker(&self.text[entry.message.clone()]) {
                place += if self.is_newest_first { -1 } else { 1 };
            }
            // What stands above the first record, such as a title, stays there.
            let time = if self.order == Order::ByTime { time } else { 0 };
            keyed.push(((place != 0, time, place), entry));
        }
        keyed.sort_by_key(|(key, _)| *key);
        self.entries.extend(keyed.into_iter().map(|(_, entry)| entry));
    }

    /// For each entry a number that grows with time. One without a time takes its neighbour's.
    fn times(&self) -> Vec<i64> {
        let own = |entry: &Entry| match entry.when? {
            When::At(stamp) => Some((stamp.time.timestamp_micros(), stamp.time.year())),
            When::SinceBoot(uptime) => Some((uptime.num_microseconds()?, 0)),
            When::EitherDate(..) | When::Unknown => None,
        };
        let Some((first, _)) = self.entries.iter().find_map(own) else { return Vec::new() };
        let mut last = first;
        let time = |entry: &Entry| {
            if let Some((time, year)) = own(entry) {
                // Without a year, a January below a December is a month later.
                let turns = if year == crate::logs::PLACEHOLDER_YEAR {
                    (first - time) / HALF_A_YEAR_MICROS
                } else {
                    0
                };
                last = time + turns.signum() * 2 * HALF_A_YEAR_MICROS;
            }
            last
        };
        self.entries.iter().map(time).collect()
    }
}
