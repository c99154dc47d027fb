//! `journalctl -o export` and `-o verbose`: an entry is a run of `FIELD=value` lines.

use super::block::Block;
use super::row::{Field, Row};
use super::text::LONGEST_RECORD;
use super::{Form, Head, Text};
use crate::logs::Stamp;

const INDENT: &[u8] = b"    ";

#[derive(Default)]
struct Entries {
    /// The values of the entry being read, one after the other, and where each starts.
    values: Vec<u8>,
    starts: Vec<(Field, usize)>,
    /// Whether a line that is no field goes on with the last value.
    is_open: bool,
    /// The line of the message.
    line: u64,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    let opens = |[line, next]: &[&[u8]; 2]| {
        (line.starts_with(b"__CURSOR=")
            || line.starts_with(b"__REALTIME_TIMESTAMP=")
            || verbose_time(line).is_some())
            && assignment(next.strip_prefix(INDENT).unwrap_or(next)).is_some()
    };
    head.lines.array_windows().take(60).any(opens).then(|| Box::new(Entries::default()) as Box<dyn Form>)
}

/// The time in `Tue 2025-03-04 10:00:01.123456 UTC [s=...]`
fn verbose_time(line: &[u8]) -> Option<&[u8]> {
    let (_, rest) = Stamp::parse(line)?;
    rest.starts_with(b" [s=").then(|| &line[..line.len() - rest.len()])
}

fn assignment(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, rest) = line.split_at(memchr::memchr(b'=', line)?);
    is_name(name).then(|| (name, &rest[1..]))
}

fn is_name(name: &[u8]) -> bool {
    name.len() > 1 && name.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

impl Entries {
    fn has(&self, field: Field) -> bool {
        self.starts.iter().any(|(known, _)| *known == field)
    }

    fn keep(&mut self, field: Option<Field>, value: &[u8], number: u64) {
        // `NAME` and `REASON` are some program's own fields here.
        let field = field.filter(|it| !matches!(it, Field::Name | Field::Reason) && !self.has(*it));
        self.is_open = field.is_some();
        let Some(field) = field else { return };
        if field == Field::Message {
            self.line = number;
        }
        self.starts.push((field, self.values.len()));
        self.values.extend_from_slice(value);
    }

    /// A value with control characters follows its name as eight bytes of length and then itself.
    fn keep_binary(&mut self, field: Option<Field>, text: &mut Text<'_>) {
        let ahead = text.ahead(8);
        let length = ahead.first_chunk().map(|bytes| u64::from_le_bytes(*bytes));
        let Some(length) = length.filter(|it| *it <= LONGEST_RECORD as u64).map(|it| it as usize) else {
            // The length has lost its NULs on the way, so the value goes on to the next field.
            let prefix = ahead.len().min(1) + usize::from(ahead.get(1).is_some_and(u8::is_ascii_control));
            text.consume(prefix);
            let (number, line) = text.next_line();
            return self.keep(field, line, number);
        };
        text.consume(8);
        let number = text.source_line();
        let ahead = text.ahead(length);
        let length = length.min(ahead.len());
        self.keep(field, &ahead[..length], number);
        text.consume(length);
    }
}

impl Form for Entries {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let (number, line) = text.next_line();
        let line = line.trim_ascii_end();
        if let Some((name, value)) = assignment(line.strip_prefix(INDENT).unwrap_or(line)) {
            if name == b"__CURSOR" || (name == b"__REALTIME_TIMESTAMP" && self.has(Field::Time)) {
                self.finish(block);
            }
            self.keep(Field::named(name), value, number);
        } else if let Some(time) = verbose_time(line) {
            self.finish(block);
            self.keep(Some(Field::Time), time, number);
        } else if is_name(line) {
            let field = Field::named(line);
            self.keep_binary(field, text);
        } else if self.starts.is_empty() && !line.is_empty() {
            block.line(number, line);
        } else if self.is_open
            && !line.is_empty()
            && !super::is_marker(line)
            && self.values.len() < LONGEST_RECORD
        {
            self.values.push(b' ');
            self.values.extend_from_slice(line.trim_ascii_start());
        }
    }

    fn finish(&mut self, block: &mut Block) {
        let mut row = Row::default();
        let ends = self.starts.iter().skip(1).map(|(_, start)| *start).chain([self.values.len()]);
        for ((field, start), end) in self.starts.iter().zip(ends) {
            row.set(*field, &self.values[*start..end]);
        }
        if row.has(Field::Message) {
            row.add(self.line, block);
        }
        self.values.clear();
        self.starts.clear();
    }
}
