//! A log as blocks of whole lines, each with enough of its neighbours to tell a secret by.

use std::io::{self, Read};
use std::ops::Range;

use crate::logs::records::{self, Numbered, SourceLines, Text};
use crate::logs::sniff;
use crate::source::Limits;

/// A secret is known by what stands within this many lines of it.
pub(super) const REACH: usize = 8;
const BLOCK: u64 = if cfg!(test) { 300 } else { 256 << 10 };
/// A line is redacted whole, so it must fit in memory.
const LONGEST_LINE: usize = 16 << 20;

pub(crate) struct Blocks<'a> {
    stream: &'a mut dyn Read,
    longest_line: usize,
    undoes_export: bool,
}

/// Lines that each end in a line feed.
pub(super) struct Block<'a> {
    pub text: &'a [u8],
    /// The lines that are this block's own. Those around them belong to its neighbours.
    pub body: Range<usize>,
    /// The number of the first line of `text`.
    pub first_line: u64,
    /// Leads from those numbers to the file's own.
    pub source_lines: SourceLines,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(stream: &'a mut dyn Read, limits: &Limits) -> Self {
        Self { stream, longest_line: limits.max_line.max(LONGEST_LINE), undoes_export: false }
    }

    /// The log as the diagnosis reads it. Only in that form does each line of an export start with its time.
    pub(super) fn with_export_undone(self) -> Self {
        Self { undoes_export: true, ..self }
    }

    /// Calls `each` with every block, while it returns true. A block has `above` lines and its reach before its
    /// body. A file that is no text has none.
    pub(super) fn read(self, above: usize, mut each: impl FnMut(&Block<'_>) -> bool) -> io::Result<()> {
        let (mut buffer, mut start, mut first_line) = (Vec::new(), 0, 1);
        let mut ends_lines_with_return = None;
        let mut stream = if self.undoes_export { records::open(self.stream) } else { Text::new(self.stream) };
        loop {
            let kept = buffer.len();
            // What is kept is gone through again, so at least as much is added.
            let wanted = BLOCK.max(kept as u64);
            let outcome = (&mut stream).take(wanted).read_to_end(&mut buffer);
            if kept == 0 && !sniff::is_text(&buffer) {
                return Ok(());
            }
            if *ends_lines_with_return.get_or_insert_with(|| !buffer.contains(&b'\n')) {
                buffer[kept..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
            }
            let at_end = !outcome.as_ref().is_ok_and(|count| *count as u64 == wanted);
            if at_end && buffer.last().is_some_and(|last| *last != b'\n') {
                buffer.push(b'\n');
            }
            let whole = memchr::memrchr(b'\n', &buffer).map_or(0, |at| at + 1);
            let is_too_long = buffer.len() - whole > self.longest_line;
            let end =
                if at_end || is_too_long { whole } else { lines_back(&buffer, whole, REACH).max(start) };
            let line_at = |offset| first_line + memchr::memchr_iter(b'\n', &buffer[..offset]).count() as u64;
            let source_lines = if self.undoes_export {
                stream.source_lines(first_line..line_at(whole))
            } else {
                SourceLines::default()
            };
            if start < end
                && !each(&Block { text: &buffer[..whole], body: start..end, first_line, source_lines })
            {
                return Ok(());
            }
            if is_too_long {
                return Err(io::Error::other(format!(
                    "a line is over {} bytes; raise --max-line",
                    self.longest_line
                )));
            }
            if at_end {
                return outcome.map(drop);
            }
            let dropped = lines_back(&buffer, end, above + REACH);
            first_line = line_at(dropped);
            buffer.drain(..dropped);
            start = end - dropped;
        }
    }
}

/// The start of the line that is `count` lines above the one that starts at `at`.
fn lines_back(text: &[u8], at: usize, count: usize) -> usize {
    memchr::memrchr_iter(b'\n', &text[..at]).nth(count).map_or(0, |end| end + 1)
}

impl Block<'_> {
    /// Where each line starts, and then where the last one ends.
    pub(super) fn starts(&self) -> Vec<usize> {
        [0].into_iter().chain(memchr::memchr_iter(b'\n', self.text).map(|at| at + 1)).collect()
    }

    pub(super) fn own_text(&self) -> &[u8] {
        &self.text[self.body.clone()]
    }
}
