//! Cuts a stream into blocks of whole lines, so that memory stays flat and blocks can be scanned apart.

use std::io;
use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::example::CONTEXT_BEFORE;
use crate::logs::records::{Numbered, SourceLines};

/// The pieces of an overlong line overlap by this much, so that no match is cut in two.
const OVERLAP: usize = 1024;

/// Whole lines, or one piece of a line that is longer than a block.
#[derive(Default)]
pub(super) struct Chunk {
    buffer: Vec<u8>,
    /// The lines to scan. What comes before them in `text` is context from the last chunk.
    pub body: Range<usize>,
    /// The number of the body's first line.
    pub first_line: u64,
    /// Lines are numbered in the text with its export undone. This leads back to the file's own, for quotes.
    pub source_lines: SourceLines,
}

impl Chunk {
    pub(super) fn text(&self) -> &[u8] {
        &self.buffer[..self.body.end]
    }

    pub(super) fn lines(&self) -> &[u8] {
        &self.buffer[self.body.clone()]
    }

    /// Where each line of the body is in `text`, without its line feed.
    pub(super) fn split(&self) -> Vec<Range<usize>> {
        let (mut lines, mut start) = (Vec::with_capacity(self.body.len() / 128), self.body.start);
        for end in memchr::memchr_iter(b'\n', self.lines()).map(|at| self.body.start + at) {
            lines.push(std::mem::replace(&mut start, end + 1)..end);
        }
        lines.extend(Some(start..self.body.end).filter(|rest| !rest.is_empty()));
        lines
    }
}

pub(super) struct Chunks<'a> {
    stream: &'a mut dyn Numbered,
    block: usize,
    /// Context for the next chunk, then the line that the last one left unfinished.
    carried: Vec<u8>,
    context: usize,
    at_end: bool,
    /// Held back until the bytes before it have been handed out.
    error: Option<io::Error>,
    hash: Xxh3Default,
    pub bytes: u64,
    pub line_feeds: u64,
}

impl<'a> Chunks<'a> {
    pub(super) fn new(stream: &'a mut dyn Numbered, block: usize) -> Self {
        let (carried, hash) = (Vec::new(), Xxh3Default::new());
        Self {
            stream,
            block: block.max(2),
            carried,
            context: 0,
            at_end: false,
            error: None,
            hash,
            bytes: 0,
            line_feeds: 0,
        }
    }

    /// The next chunk, in the memory of `spare`. Its bounds depend on the content alone, not on how it arrives.
    pub(super) fn next(&mut self, spare: Chunk) -> Option<Chunk> {
        if self.at_end {
            return None;
        }
        let mut buffer = spare.buffer;
        let filled = self.fill(&mut buffer);
        let start = self.context;
        let last_line_feed = memchr::memrchr(b'\n', &buffer[start..filled]).map(|at| start + at + 1);
        let (end, resume) = match last_line_feed {
            _ if self.at_end => (filled, filled),
            Some(end) => (end, end),
            None => (filled, filled - OVERLAP.min(self.block / 2)),
        };
        self.context = resume.min(CONTEXT_BEFORE);
        self.carried.clear();
        self.carried.extend_from_slice(&buffer[resume - self.context..filled]);
        let first_line = self.line_feeds + 1;
        self.line_feeds += memchr::memchr_iter(b'\n', &buffer[start..end]).count() as u64;
        let source_lines = self.stream.source_lines(first_line..self.line_feeds + 2);
        (start < end).then_some(Chunk { buffer, body: start..end, first_line, source_lines })
    }

    /// `chunk` with all that follows it; `None` if that is over `most` bytes.
    pub(super) fn extend_to_end(&mut self, mut chunk: Chunk, most: usize) -> Option<Chunk> {
        let mut spare = Chunk::default();
        while let Some(next) = self.next(spare) {
            let overlap = if chunk.lines().ends_with(b"\n") { 0 } else { OVERLAP.min(self.block / 2) };
            chunk.buffer.truncate(chunk.body.end);
            chunk.buffer.extend(next.lines().get(overlap..).unwrap_or_default());
            chunk.body.end = Some(chunk.buffer.len()).filter(|length| *length <= most)?;
            spare = next;
        }
        Some(chunk)
    }

    fn fill(&mut self, buffer: &mut Vec<u8>) -> usize {
        const SMALLEST: usize = 16 * 1024;
        let (mut filled, full) = (self.carried.len(), self.context.saturating_add(self.block));
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&self.carried);
        while filled < full && !self.at_end {
            if filled == buffer.len() {
                // Most files are small, and should not pay for clearing a whole block.
                let size = if filled < SMALLEST {
                    SMALLEST
                } else {
                    (filled * 16).max(self.block.min(1 << 20) + CONTEXT_BEFORE)
                };
                buffer.resize(size.min(self.block.saturating_add(CONTEXT_BEFORE)), 0);
            }
            let room = buffer.len().min(full);
            match self.stream.read(&mut buffer[filled..room]) {
                Ok(0) => self.at_end = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.at_end, self.error) = (true, Some(error)),
            }
        }
        self.hash.update(&buffer[self.carried.len()..filled]);
        self.bytes += (filled - self.carried.len()) as u64;
        filled
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at_end
    }

    pub(super) fn content_hash(&self) -> u128 {
        self.hash.digest128()
    }

    /// The error that ended the stream early, if one did.
    pub(super) fn finish(self) -> io::Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}
