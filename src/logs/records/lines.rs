//! Logs with a record on each line that are not plain syslog: another dialect, local time, or another order.

use chrono::TimeDelta;

use super::block::{Block, Order, Record};
use super::clock::{self, When};
use super::text::without_mark;
use super::{Form, Head, Text, dates};
use crate::logs::zone::Zone;
use crate::logs::{Header, Stamp};

struct Lines {
    /// Whether a line that starts with a time since boot is the journal's, as opposed to the kernel's own.
    has_uptimes: bool,
}

pub(super) fn detect(head: &Head<'_>, order: Order) -> Option<Box<dyn Form>> {
    // `usb usb1: ` looks like a host and a program too.
    let is_journal = |record: Record<'_>| !record.pid.is_empty() || record.program == b"kernel";
    let form = Lines { has_uptimes: head.lines.iter().filter_map(|line| monotonic(line)).any(is_journal) };
    let records: Vec<_> = head.entries().filter_map(|line| form.record(line)).collect();
    if !head.is_most(records.len()) {
        return None;
    }
    let dated = records.iter().filter_map(|record| match record.when {
        When::At(stamp) if record.zone != Zone::Stated => Some((stamp, record.message)),
        _ => None,
    });
    let is_local = clock::offset(dated).is_some_and(|offset| !offset.is_zero())
        || records.iter().any(|record| record.zone == Zone::Local);
    let is_plain =
        |line: &&[u8]| syslog(line).is_some_and(|record| program_of(record.program) == record.program);
    let is_dialect = head.entries().filter(is_plain).count() < records.len();
    (is_dialect || is_local || order == Order::ByTime || is_newest_first(&records))
        .then(|| Box::new(form) as _)
}

fn is_newest_first(records: &[Record<'_>]) -> bool {
    let (mut later, mut earlier) = (0, 0);
    for [above, below] in records.array_windows() {
        if let (When::At(above), When::At(below)) = (above.when, below.when) {
            later += usize::from(above < below);
            earlier += usize::from(above > below);
        }
    }
    // One step back is a new year, or two excerpts.
    earlier >= 2 && earlier > later * 4
}

impl Lines {
    fn record<'a>(&self, line: &'a [u8]) -> Option<Record<'a>> {
        let record = match line {
            [b'<', ..] => with_priority(line),
            [b'[', ..] if self.has_uptimes => monotonic(line),
            _ => syslog(line).or_else(|| unix(line)),
        }?;
        Some(Record { program: program_of(record.program), ..record })
    }
}

impl Form for Lines {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let (number, line) = text.next_line();
        match self.record(line) {
            Some(record) => block.record(number, &record),
            None => block.line(number, line),
        }
    }
}

/// `journalctl -o with-unit` names the unit in place of the program.
fn program_of(name: &[u8]) -> &[u8] {
    if name.ends_with(b"init.scope") { b"systemd" } else { name.strip_suffix(b".service").unwrap_or(name) }
}

/// `Mar  4 10:00:09 host kubelet[21]: text`, with any time that `Stamp` reads.
pub(super) fn syslog(line: &[u8]) -> Option<Record<'_>> {
    let (stamp, rest) = Stamp::parse(line)?;
    after_time(When::At(stamp), Zone::of(&line[..line.len() - rest.len()]), rest)
}

/// `1741082409.123456 host kubelet[21]: text`
fn unix(line: &[u8]) -> Option<Record<'_>> {
    let (time, rest) = line.split_at(memchr::memchr(b' ', line)?);
    let (when, zone) = time.get(..10)?.iter().all(u8::is_ascii_digit).then(|| dates::parse(time))?;
    after_time(when, zone, rest)
}

/// `[   12.345678] host kubelet[21]: text`. With `-o short-delta`, `<  0.000001 >` follows the time.
fn monotonic(line: &[u8]) -> Option<Record<'_>> {
    let inside = line.strip_prefix(b"[")?;
    let end = memchr::memchr(b']', inside)?;
    let (seconds, fraction) =
        str::from_utf8(&inside[..end]).ok()?.split_whitespace().next()?.split_once('.')?;
    let uptime = TimeDelta::new(seconds.parse::<u32>().ok()?.into(), dates::micros(fraction)? * 1000)?;
    after_time(When::SinceBoot(uptime), Zone::Stated, &inside[end + 1..]).filter(|it| !it.host.is_empty())
}

fn after_time(when: When, zone: Zone, rest: &[u8]) -> Option<Record<'_>> {
    let text = rest.strip_prefix(b" ")?.trim_ascii_start();
    let (host, program, message) = Header::tagged(text)?;
    let tag = &text[..text.len() - message.len()];
    let pid = memchr::memchr(b'[', tag).and_then(|at| tag[at + 1..].split(|byte| *byte == b']').next());
    let (host, pid) = (host.unwrap_or_default(), pid.unwrap_or_default());
    Some(Record { when, zone, host, program, pid, boot: None, message })
}

/// RFC 5424's `<30>1 TIME host kubelet 21 ID [data] text`, or RFC 3164's `<30>` before a plain line.
fn with_priority(line: &[u8]) -> Option<Record<'_>> {
    let digits = line[1..].iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
    let rest = line[1 + digits..].strip_prefix(b">").filter(|_| digits > 0)?;
    let Some(rest) = rest.strip_prefix(b"1 ") else { return syslog(rest) };
    let mut parts = rest.splitn(6, |byte| *byte == b' ');
    let mut part = || parts.next().map(|part| if part == b"-" { &part[..0] } else { part });
    let ((when, zone), host, program, pid) = (dates::parse(part()?), part()?, part()?, part()?);
    let (_message_id, rest) = (part()?, part()?);
    // rsyslog keeps the space that followed the tag.
    let message = without_mark(after_structured_data(rest).trim_ascii_start());
    Some(Record { when, zone, host, program, pid, boot: None, message })
}

/// What follows `-` or `[id name="value"][...]`.
fn after_structured_data(text: &[u8]) -> &[u8] {
    if !text.starts_with(b"[") {
        return text.strip_prefix(b"-").unwrap_or(text);
    }
    let ends = |at: &usize| text[*at - 1] != b'\\' && text.get(*at + 1).is_none_or(|next| *next == b' ');
    memchr::memchr_iter(b']', text).find(ends).map_or(text, |at| &text[at + 1..])
}
