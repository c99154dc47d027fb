//! A table as CSV, with any separator, below any title.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::block::Block;
use super::doubt::Doubt;
use super::row::Columns;
use super::text::LONGEST_RECORD;
use super::{Form, Head, Text};

pub(super) const SEPARATORS: [u8; 4] = *b",;\t|";
const MOST_COLUMNS: usize = 512;

struct Delimited {
    /// The line of headings, until it has been passed.
    headings: Option<Vec<u8>>,
    columns: Columns,
    reader: Reader,
    /// The cells of a row, one after the other, and where each ends.
    cells: Vec<u8>,
    ends: Vec<usize>,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    let (line, separator, columns) = headings(head).find_map(|line| {
        SEPARATORS.into_iter().find_map(|it| Some((line, it, Columns::of(line.split(|byte| *byte == it))?)))
    })?;
    Some(form(head, Some(line), separator, columns))
}

pub(super) fn form(
    head: &Head<'_>,
    headings: Option<&[u8]>,
    separator: u8,
    columns: Columns,
) -> Box<dyn Form> {
    Box::new(Delimited {
        headings: headings.map(<[u8]>::to_vec),
        columns,
        reader: ReaderBuilder::new().delimiter(separator).quoting(is_quoted(head, separator)).build(),
        cells: vec![0; LONGEST_RECORD],
        ends: vec![0; MOST_COLUMNS],
    })
}

/// Between tabs, `az` quotes no cell, and a spreadsheet each that holds a quote.
pub(super) fn is_quoted(head: &Head<'_>, separator: u8) -> bool {
    let cells = || head.lines.iter().flat_map(|line| line.split(|byte| *byte == b'\t'));
    let is_bare = |cell: &[u8]| cell.contains(&b'"') && !(cell.starts_with(b"\"") && cell.ends_with(b"\""));
    let is_escaped = |cell: &[u8]| !is_bare(cell) && cell.windows(2).any(|pair| pair == b"\"\"");
    separator != b'\t' || cells().any(is_escaped) || !cells().any(is_bare)
}

/// The lines that could be a table's headings.
pub(super) fn headings<'a>(head: &Head<'a>) -> impl Iterator<Item = &'a [u8]> {
    let names_a_time = |line: &&[u8]| {
        let line = line[..line.len().min(2048)].to_ascii_lowercase();
        [&b"generated"[..], b"eventtime", b"seen"]
            .iter()
            .any(|word| memchr::memmem::find(&line, word).is_some())
    };
    head.lines.iter().copied().take(50).filter(names_a_time)
}

/// Passes on a line from above a table, and forgets the `headings` once they are reached.
pub(super) fn read_title(headings: &mut Option<Vec<u8>>, text: &mut Text<'_>, block: &mut Block) {
    let (number, line) = text.next_line();
    if headings.take_if(|known| known == line).is_none() && line.iter().any(u8::is_ascii_alphanumeric) {
        block.line(number, line);
    }
}

impl Form for Delimited {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        if self.headings.is_some() {
            return read_title(&mut self.headings, text, block);
        }
        if text.skip(|byte| matches!(byte, b'\r' | b'\n')).is_none() {
            return;
        }
        let (line, mut length, mut count) = (text.source_line(), 0, 0);
        let is_damaged = loop {
            let ahead = text.ahead(1);
            let is_at_end = ahead.is_empty();
            let (result, consumed, written, ended) =
                self.reader.read_record(ahead, &mut self.cells[length..], &mut self.ends[count..]);
            text.consume(consumed);
            (length, count) = (length + written, count + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::Record | ReadRecordResult::End => {
                    // A quote that never closes swallows the rows below it.
                    let spans_lines = text.source_line() > line + 1;
                    let is_cut = is_at_end && count > 1;
                    break (is_at_end && spans_lines)
                        || ((is_cut || spans_lines) && count != self.columns.fields.len());
                }
                ReadRecordResult::OutputFull | ReadRecordResult::OutputEndsFull => {
                    text.next_line();
                    self.reader.reset();
                    break true;
                }
            }
        };
        if is_damaged {
            block.doubts.insert(Doubt::DamagedRows);
        }
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let cells = starts.zip(&self.ends[..count]).map(|(start, end)| &self.cells[start..*end]);
        self.columns.add(cells, line, block);
    }
}
