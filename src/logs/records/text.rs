//! A stream of text that can be looked ahead in, and that knows the file's line at which it stands.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;

use super::block::{Block, Order};
use super::doubt::{Doubt, Undated};
use super::{Form, HEAD_BYTES, Numbered, SourceLines};
use crate::redact::Redacted;
use crate::report::Problem;
use crate::rules::schema::LogKind;

/// A longer line or row is read in pieces, or reported as lost.
pub(super) const LONGEST_RECORD: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A file's text, or what a form made of another such text.
pub(crate) struct Text<'a> {
    origin: Origin<'a>,
    buffer: Vec<u8>,
    /// What comes before this in `buffer` is consumed.
    start: usize,
    /// The number of the line at `start`.
    line: u64,
    /// How the origin ended, once it has. An error is held back until the bytes before it are handed out.
    end: Option<io::Result<()>>,
    pub(super) undated: Undated,
}

enum Origin<'a> {
    File(&'a mut dyn Read),
    Undone(Box<Undone<'a>>),
}

struct Undone<'a> {
    export: Text<'a>,
    form: Box<dyn Form>,
    block: Block,
    /// The file's line for each line made, from the line `first` on.
    numbers: VecDeque<u64>,
    first: u64,
}

impl<'a> Text<'a> {
    /// The file as it is written.
    pub(crate) fn new(file: &'a mut dyn Read) -> Self {
        Self::of(Origin::File(file))
    }

    /// What `form` makes of this text.
    pub(super) fn undone(mut self, form: Box<dyn Form>, order: Order) -> Self {
        if self.ahead(BYTE_ORDER_MARK.len()).starts_with(BYTE_ORDER_MARK) {
            self.consume(BYTE_ORDER_MARK.len());
        }
        let undone =
            Undone { export: self, form, block: Block::new(order), numbers: VecDeque::new(), first: 1 };
        Self::of(Origin::Undone(Box::new(undone)))
    }

    fn of(origin: Origin<'a>) -> Self {
        Self { origin, buffer: Vec::new(), start: 0, line: 1, end: None, undated: Undated::No }
    }

    /// What is not yet consumed: at least `wanted` bytes, unless the text ends first.
    pub(super) fn ahead(&mut self, wanted: usize) -> &[u8] {
        while self.buffer.len() - self.start < wanted && self.end.is_none() {
            self.buffer.drain(..std::mem::take(&mut self.start));
            self.end = match &mut self.origin {
                Origin::File(file) => match file.take(HEAD_BYTES as u64).read_to_end(&mut self.buffer) {
                    Ok(HEAD_BYTES) => None,
                    end => Some(end.map(drop)),
                },
                Origin::Undone(undone) => undone.write_block(&mut self.buffer),
            };
        }
        &self.buffer[self.start..]
    }

    pub(super) fn consume(&mut self, length: usize) {
        let consumed = &self.buffer[self.start..self.start + length];
        // `count` is made for long texts, and takes several times as long on a row.
        memchr::memchr_iter(b'\n', consumed).for_each(|_| self.line += 1);
        self.start += length;
    }

    /// Consumes the bytes ahead that `is_skipped` accepts, and returns the next.
    pub(super) fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) -> Option<u8> {
        loop {
            let ahead = self.ahead(1);
            let length = ahead.iter().take_while(|byte| is_skipped(**byte)).count();
            let next = ahead.get(length).copied();
            self.consume(length);
            if next.is_some() || length == 0 {
                return next;
            }
        }
    }

    /// Consumes a line. Returns its number in the file, and its text without its end.
    pub(super) fn next_line(&mut self) -> (u64, &[u8]) {
        self.next_until(b'\n')
    }

    pub(super) fn next_until(&mut self, end: u8) -> (u64, &[u8]) {
        let (number, mut searched) = (self.source_line(), 0);
        let length = loop {
            let ahead = self.ahead(searched + 1);
            let ahead = &ahead[..ahead.len().min(LONGEST_RECORD)];
            match memchr::memchr(end, &ahead[searched..]) {
                Some(at) => break searched + at + 1,
                None if ahead.len() == searched => break searched,
                None => searched = ahead.len(),
            }
        };
        self.start += length;
        let line = &self.buffer[self.start - length..self.start];
        self.line += u64::from(line.ends_with(b"\n"));
        (number, without_end(line))
    }

    /// The file's line at which the text stands.
    pub(super) fn source_line(&mut self) -> u64 {
        let Origin::Undone(undone) = &mut self.origin else { return self.line };
        undone.forget_before(self.line);
        undone.source_line(self.line)
    }

    /// What could not be read or dated, once `file` has been read to its end as a log of `kind`.
    pub(crate) fn problems(&self, file: &str, kind: LogKind, alone: bool) -> Vec<Problem> {
        let (mut doubts, mut text) = (Vec::from_iter(self.undated.doubt(kind)), self);
        while let Origin::Undone(undone) = &text.origin {
            doubts.extend(&undone.block.doubts);
            text = &undone.export;
        }
        doubts.sort();
        doubts.dedup();
        let problem = |doubt: Doubt| Problem {
            file: Redacted::new(file),
            what: Redacted::new(doubt.sentence()),
            decisive: doubt.is_decisive(alone),
        };
        doubts.into_iter().map(problem).collect()
    }
}

impl Undone<'_> {
    /// Appends the next block of lines to `out`. Returns how the text ended, if it did.
    fn write_block(&mut self, out: &mut Vec<u8>) -> Option<io::Result<()>> {
        let mut end = None;
        while !self.block.is_full() && end.is_none() {
            if self.export.ahead(1).is_empty() {
                self.form.finish(&mut self.block);
                end = Some(self.export.end.replace(Ok(())).unwrap_or(Ok(())));
            } else {
                self.form.read(&mut self.export, &mut self.block);
            }
        }
        self.block.write(out, &mut self.numbers);
        end
    }

    fn forget_before(&mut self, line: u64) {
        while self.first < line && self.numbers.len() > 1 {
            self.numbers.pop_front();
            self.first += 1;
        }
    }

    fn source_line(&self, line: u64) -> u64 {
        let index = usize::try_from(line.saturating_sub(self.first)).unwrap_or(usize::MAX);
        self.numbers.get(index).or(self.numbers.back()).copied().unwrap_or(1)
    }
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Past its head, a plain log is not copied here.
        if let Origin::File(file) = &mut self.origin
            && self.start == self.buffer.len()
            && self.end.is_none()
        {
            return file.read(buffer);
        }
        if self.ahead(1).is_empty() {
            return self.end.replace(Ok(())).unwrap_or(Ok(())).map(|()| 0);
        }
        let length = (&self.buffer[self.start..]).read(buffer)?;
        self.start += length;
        Ok(length)
    }
}

impl Numbered for Text<'_> {
    fn source_lines(&mut self, lines: Range<u64>) -> SourceLines {
        let Origin::Undone(undone) = &mut self.origin else { return SourceLines::default() };
        undone.forget_before(SourceLines::first_needed(lines.start));
        SourceLines::collect(lines, |line| undone.source_line(line))
    }
}

pub(super) fn without_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

pub(super) fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}
