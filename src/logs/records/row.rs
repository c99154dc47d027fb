//! The named fields of a journal entry or of a row from Log Analytics, and the record that they make.

use super::block::{Block, Record};
use super::clock::When;
use super::dates;
use crate::logs::header::EVENT_PROGRAM;
use crate::logs::zone::Zone;

/// Of several fields for one thing, the first that has a value counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    SentAt,
    LastSeen,
    Time,
    EventTime,
    Computer,
    Host,
    Program,
    Command,
    Pid,
    SyslogPid,
    Transport,
    Boot,
    SyslogMessage,
    Message,
    EventType,
    Reason,
    Kind,
    Name,
    Reporter,
}

const FIELDS: usize = Field::Reporter as usize + 1;

const NAMES: [(&str, Field); 23] = [
    ("_SOURCE_REALTIME_TIMESTAMP", Field::SentAt),
    ("__REALTIME_TIMESTAMP", Field::Time),
    ("_HOSTNAME", Field::Host),
    ("SYSLOG_IDENTIFIER", Field::Program),
    ("_COMM", Field::Command),
    ("_PID", Field::Pid),
    ("SYSLOG_PID", Field::SyslogPid),
    ("_TRANSPORT", Field::Transport),
    ("_BOOT_ID", Field::Boot),
    ("Message", Field::Message),
    ("TimeGenerated", Field::Time),
    ("EventTime", Field::EventTime),
    ("Computer", Field::Computer),
    ("HostName", Field::Host),
    ("ProcessName", Field::Program),
    ("ProcessID", Field::Pid),
    ("SyslogMessage", Field::SyslogMessage),
    ("LastSeen", Field::LastSeen),
    ("KubeEventType", Field::EventType),
    ("Reason", Field::Reason),
    ("ObjectKind", Field::Kind),
    ("Name", Field::Name),
    ("SourceComponent", Field::Reporter),
];

impl Field {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        NAMES.iter().find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name)).map(|(_, field)| *field)
    }
}

/// Whether rows with these fields are a log's. Other tables and objects have a message and a time too.
pub(super) fn is_log(has: impl Fn(Field) -> bool) -> bool {
    use Field::{Boot, EventTime, Host, Kind, LastSeen, Message, Program, Reason, SyslogMessage, Time};
    (has(SyslogMessage) && (has(Time) || has(EventTime)))
        || (has(Message) && has(Time) && [Boot, Host, Program, Reason, Kind].into_iter().any(&has))
        || (has(Message) && has(LastSeen) && has(Kind))
}

/// What a table's columns hold.
#[derive(Clone, Default)]
pub(super) struct Columns {
    pub fields: Vec<Option<Field>>,
    /// What the headings say of the zone.
    pub zone: Zone,
}

impl Columns {
    /// The columns under `headings`, if they are a log's. The portal adds `[UTC]` or `[Local Time]` to a name.
    pub(super) fn of<'a>(headings: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let mut columns = Self::default();
        for heading in headings {
            let (name, note) =
                heading.split_at(memchr::memchr2(b'[', b'(', heading).unwrap_or(heading.len()));
            let name: Vec<u8> = name.iter().copied().filter(|byte| !b" \t\"".contains(byte)).collect();
            let field = Field::named(&name);
            if matches!(field, Some(Field::Time | Field::EventTime | Field::LastSeen)) {
                let note = note.trim_ascii().to_ascii_uppercase();
                columns.zone = match &note[..] {
                    b"" => Zone::Unstated,
                    b"[UTC]" | b"(UTC)" => Zone::Stated,
                    _ => Zone::Local,
                };
            }
            columns.fields.push(field);
        }
        // A query that left out the messages is still told, so that the report can say so.
        let has = |field| columns.fields.contains(&Some(field));
        (is_log(has) || (has(Field::Time) && has(Field::Program))).then_some(columns)
    }

    /// Adds the row that has `cells`. Empty rows and repeated headings are dropped.
    pub(super) fn add<'a>(
        &self,
        cells: impl Iterator<Item = &'a [u8]> + Clone,
        line: u64,
        block: &mut Block,
    ) {
        let mut row = Row { zone: self.zone, ..Row::default() };
        for (field, cell) in self.fields.iter().zip(cells.clone()) {
            if let Some(field) = field {
                row.set(*field, cell.trim_ascii());
            }
        }
        if row.message().is_empty() && row.time().0 == When::Unknown {
            // A title, a remark or a total.
            if cells.clone().any(|cell| cell.iter().any(u8::is_ascii_alphanumeric)) {
                block.line(line, cells.collect::<Vec<_>>().join(&b' ').trim_ascii());
            }
        } else if !matches!(Field::named(row.message()), Some(Field::SyslogMessage | Field::Message)) {
            row.add(line, block);
        }
    }
}

/// A value for each field, empty if it has none.
#[derive(Default)]
pub(super) struct Row<'a> {
    values: [&'a [u8]; FIELDS],
    /// For times that do not say their own.
    zone: Zone,
}

impl<'a> Row<'a> {
    pub(super) fn set(&mut self, field: Field, value: &'a [u8]) {
        self.values[field as usize] = value;
    }

    pub(super) fn has(&self, field: Field) -> bool {
        !self.get(field).is_empty()
    }

    fn get(&self, field: Field) -> &'a [u8] {
        self.values[field as usize]
    }

    fn first(&self, fields: &[Field]) -> &'a [u8] {
        // `az` prints a missing value as Python does.
        let mut values = fields.iter().map(|field| self.get(*field));
        values.find(|value| !matches!(*value, b"" | b"None")).unwrap_or_default()
    }

    fn message(&self) -> &'a [u8] {
        self.first(&[Field::SyslogMessage, Field::Message])
    }

    fn time(&self) -> (When, Zone) {
        match dates::parse(self.first(&[Field::SentAt, Field::LastSeen, Field::Time, Field::EventTime])) {
            (when, Zone::Unstated) => (when, self.zone),
            stated => stated,
        }
    }

    pub(super) fn add(&self, line: u64, block: &mut Block) {
        let (when, zone) = self.time();
        let record = Record { when, zone, message: self.message(), ..Record::default() };
        if !self.has(Field::SyslogMessage) && (self.has(Field::Reason) || self.has(Field::Kind)) {
            let message = &self.event_message();
            return block
                .record(line, &Record { host: self.node(), program: EVENT_PROGRAM, message, ..record });
        }
        let program = match self.first(&[Field::Program, Field::Command]) {
            b"" if self.get(Field::Transport) == b"kernel" => b"kernel",
            program => program,
        };
        let host = self.first(&[Field::Computer, Field::Host]);
        let pid = self.first(&[Field::Pid, Field::SyslogPid]);
        let boot =
            str::from_utf8(self.get(Field::Boot)).ok().and_then(|id| u128::from_str_radix(id, 16).ok());
        block.record(line, &Record { host, program, pid, boot, ..record });
    }

    /// `Warning Evicted pod/web-1 The node was low on resource: memory.`
    fn event_message(&self) -> Vec<u8> {
        let or = |field, missing: &'a [u8]| {
            Some(self.first(&[field])).filter(|it| !it.is_empty()).unwrap_or(missing)
        };
        let kind = or(Field::Kind, b"unknown").to_ascii_lowercase();
        let object = [&kind, or(Field::Name, b"unknown")].join(&b'/');
        // Container Insights collects only warnings unless it is told otherwise.
        [or(Field::EventType, b"Warning"), or(Field::Reason, b"Unknown"), &object, self.message()].join(&b' ')
    }

    /// The node that an event is about. For an event from the control plane, `Computer` is only the collector's.
    fn node(&self) -> &'a [u8] {
        if self.get(Field::Kind).eq_ignore_ascii_case(b"node") && self.has(Field::Name) {
            return self.get(Field::Name);
        }
        let reporter = self.get(Field::Reporter);
        let is_control_plane =
            [&b"scheduler"[..], b"controller", b"autoscaler"].iter().any(|it| reporter.ends_with(it))
                || matches!(self.get(Field::Reason), b"FailedScheduling" | b"Scheduled");
        if is_control_plane { b"" } else { self.first(&[Field::Computer]) }
    }
}
