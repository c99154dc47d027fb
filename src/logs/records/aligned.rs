//! A table as `az -o table` and PowerShell print it: headings, a rule of dashes, and padded rows.

use super::block::Block;
use super::row::Columns;
use super::{Form, Head, Text, delimited};

struct Aligned {
    /// The line of headings, until it has been passed.
    headings: Option<Vec<u8>>,
    columns: Columns,
    /// Where each column starts, in characters.
    starts: Vec<usize>,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    delimited::headings(head).find_map(|headings| {
        let rule = head.lines.iter().skip_while(|line| **line != headings).nth(1)?;
        rule.iter().all(|byte| matches!(byte, b'-' | b' ')).then_some(())?;
        let starts: Vec<_> =
            (0..rule.len()).filter(|&at| rule[at] == b'-' && !rule[..at].ends_with(b"-")).collect();
        let columns = Columns::of(cells(headings, &starts).into_iter())?;
        Some(Box::new(Aligned { headings: Some(headings.to_vec()), columns, starts }) as Box<dyn Form>)
    })
}

fn cells<'a>(line: &'a [u8], starts: &[usize]) -> Vec<&'a [u8]> {
    let starts_character = |at: &usize| line[*at] & 0xc0 != 0x80;
    let characters: Vec<usize> =
        if line.is_ascii() { Vec::new() } else { (0..line.len()).filter(starts_character).collect() };
    let offset = |start: &usize| match characters.get(*start) {
        Some(offset) => *offset,
        None if characters.is_empty() => line.len().min(*start),
        None => line.len(),
    };
    let ends = starts.iter().skip(1).map(offset).chain([line.len()]);
    starts.iter().map(offset).zip(ends).map(|(start, end)| &line[start..end]).collect()
}

impl Form for Aligned {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        if self.headings.is_some() {
            return delimited::read_title(&mut self.headings, text, block);
        }
        let (number, line) = text.next_line();
        if line.iter().any(u8::is_ascii_alphanumeric) {
            self.columns.add(cells(line, &self.starts).into_iter(), number, block);
        }
    }
}
