//! Rows in JSON: journalctl's and `az`'s objects, and the query API's columns and rows.
//!
//! Only one row is parsed at a time, and the punctuation between rows is skipped. So a list of any length
//! streams, and a damaged row costs only itself.

mod values;

use memchr::memmem;
use serde::Deserialize;

use super::block::{Block, Order};
use super::doubt::Doubt;
use super::row::{self, Columns, Field, Row};
use super::text::LONGEST_RECORD;
use super::{Form, Head, Text};
use values::{Cell, Column, Object};

/// Few rows are longer, so few are parsed twice.
const USUAL_ROW: usize = 16 << 10;

struct Json {
    /// How many bytes stand before the first row.
    preamble: usize,
    /// If rows are lists, not objects.
    columns: Option<Columns>,
    /// How many lists around the rows are still open.
    depth: usize,
}

pub(super) fn detect(head: &Head<'_>) -> Option<(Box<dyn Form>, Order)> {
    const MOST_TRIES: usize = 8;
    let opens_json = |line: &&[u8]| {
        matches!(line.strip_prefix(b"data:").unwrap_or(line).trim_ascii_start(), [b'{' | b'[' | 0x1e, ..])
    };
    head.lines.iter().take(50).any(opens_json).then_some(())?;
    if let Some((preamble, columns)) = table(head.bytes) {
        return Some((Box::new(Json { preamble, columns: Some(columns), depth: 1 }), Order::ByTime));
    }
    memchr::memchr_iter(b'{', head.bytes).take(MOST_TRIES).find_map(|start| {
        let (object, _) = parse::<Object<'_>>(&head.bytes[start..]).ok()?;
        let has = |field| object.fields.iter().any(|(known, _)| *known == field);
        let before = head.bytes[..start].trim_ascii_end();
        let json = Json { preamble: start, columns: None, depth: usize::from(before.ends_with(b"[")) };
        let order = if has(Field::Boot) { Order::AsWritten } else { Order::ByTime };
        row::is_log(has).then(|| (Box::new(json) as Box<dyn Form>, order))
    })
}

/// Where the first row starts in `{"tables": [{"columns": [...], "rows": [[...], ...]}]}`, and the columns.
fn table(head: &[u8]) -> Option<(usize, Columns)> {
    let list_under = |keys: [&[u8]; 2]| {
        let key = keys.into_iter().find_map(|key| memmem::find(head, key))?;
        Some(key + memchr::memchr(b'[', &head[key..])?)
    };
    let (columns, _) = parse::<Vec<Column>>(&head[list_under([b"\"columns\"", b"\"Columns\""])?..]).ok()?;
    let columns = Columns::of(columns.iter().map(|column| column.name.as_bytes()))?;
    Some((list_under([b"\"rows\"", b"\"Rows\""])? + 1, columns))
}

/// The value at the start of `text`, and its length.
fn parse<'a, T: Deserialize<'a>>(text: &'a [u8]) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    let value = values.next().unwrap_or_else(|| Err(serde::de::Error::custom("no value")))?;
    Ok((value, values.byte_offset()))
}

impl Form for Json {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        if self.preamble > 0 {
            return self.read_preamble(text, block);
        }
        let opener = if self.columns.is_some() { b'[' } else { b'{' };
        match text.skip(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b'}' | 0x1e)) {
            None => {}
            Some(b']') => {
                self.depth = self.depth.saturating_sub(1);
                text.consume(1);
            }
            Some(next) if next == opener && (self.columns.is_none() || self.depth > 0) => {
                self.read_row(text, block)
            }
            Some(b'[') if self.columns.is_none() => {
                self.depth += 1;
                text.consume(1);
            }
            Some(_) if text.ahead(5).starts_with(b"data:") => text.consume(5),
            Some(_) => self.read_other(text, block),
        }
    }

    fn finish(&mut self, block: &mut Block) {
        if self.depth > 0 {
            block.doubts.insert(Doubt::DamagedRows);
        }
    }
}

impl Json {
    /// Whole lines above the JSON are someone's words. The rest is what encloses the rows.
    fn read_preamble(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let (number, ahead) = (text.source_line(), text.ahead(self.preamble));
        let preamble = &ahead[..self.preamble.min(ahead.len())];
        let length = memchr::memchr(b'\n', preamble).map_or(preamble.len(), |at| at + 1);
        let line = &preamble[..length];
        if line.ends_with(b"\n") && line.trim_ascii().first().is_some_and(|first| !b"{}[]\"".contains(first))
        {
            block.line(number, line.trim_ascii_end());
        }
        self.preamble = preamble.len() - length;
        text.consume(length);
    }

    /// Text between or after the rows. It may be a further answer, or someone's words.
    fn read_other(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let ahead = text.ahead(USUAL_ROW);
        let ahead = &ahead[..ahead.len().min(USUAL_ROW)];
        if self.columns.is_some()
            && ahead.starts_with(b"{")
            && let Some((preamble, columns)) = table(ahead)
        {
            *self = Self { preamble, columns: Some(columns), depth: 1 };
        } else {
            let (number, line) = text.next_line();
            block.line(number, line);
        }
    }

    fn read_row(&mut self, text: &mut Text<'_>, block: &mut Block) {
        for wanted in [USUAL_ROW, LONGEST_RECORD] {
            let first = text.source_line();
            let ahead = text.ahead(wanted);
            let ahead = &ahead[..ahead.len().min(wanted)];
            match self.add_row(ahead, first, block) {
                Ok(length) => return text.consume(length),
                Err(error) if error.is_eof() && wanted == USUAL_ROW => {}
                Err(error) => {
                    block.doubts.insert(Doubt::DamagedRows);
                    let length = self.damage(ahead, &error);
                    let lines = ahead[..length].trim_ascii_end().split(|byte| *byte == b'\n');
                    (first..).zip(lines).for_each(|(number, line)| block.line(number, line));
                    return text.consume(length);
                }
            }
        }
    }

    /// Adds the row at the start of `text`, which is on line `first`, and returns its length. The record is
    /// placed on the line of its message.
    fn add_row(&self, text: &[u8], first: u64, block: &mut Block) -> serde_json::Result<usize> {
        let line_of = |part: &[u8]| {
            let offset = part.first().and_then(|byte| text.element_offset(byte));
            first + memchr::memchr_iter(b'\n', &text[..offset.unwrap_or(0)]).count() as u64
        };
        let Some(columns) = &self.columns else {
            let (object, length) = parse::<Object<'_>>(text)?;
            let mut row = Row::default();
            object.fields.iter().for_each(|(field, cell)| row.set(*field, &cell.0));
            match object.message_key {
                Some(key) => row.add(line_of(key), block),
                None => block.line(first, &text[..length]),
            }
            return Ok(length);
        };
        let (cells, length) = parse::<Vec<Cell<'_>>>(text)?;
        // Indented, a row has a line for each cell.
        let is_indented = matches!(text, [b'[', b'\r' | b'\n', ..]);
        let message =
            columns.fields.iter().position(|it| matches!(it, Some(Field::SyslogMessage | Field::Message)));
        let below = message.filter(|_| is_indented).map_or(0, |index| index as u64 + 1);
        let below = below.min(memchr::memchr_iter(b'\n', &text[..length]).count() as u64);
        columns.add(cells.iter().map(|cell| &*cell.0), first + below, block);
        Ok(length)
    }

    /// The length of a damaged row: up to where one opens after the place of the `error`.
    fn damage(&self, text: &[u8], error: &serde_json::Error) -> usize {
        let line_start =
            error.line().checked_sub(2).and_then(|above| memchr::memchr_iter(b'\n', text).nth(above));
        let place = if error.is_eof() { text.len() } else { line_start.unwrap_or(error.column()) };
        let (opener, from) = (if self.columns.is_some() { b'[' } else { b'{' }, place.clamp(1, text.len()));
        let opens_row = |at: &usize| matches!(text[*at + 1..].trim_ascii_start(), [b'"', ..]);
        memchr::memchr_iter(opener, &text[from..]).map(|at| from + at).find(opens_row).unwrap_or(text.len())
    }
}
