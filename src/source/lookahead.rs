//! A buffered reader that can show the next bytes without consuming them.

use std::io::{self, BufRead, ErrorKind, Read};

/// Unlike `BufReader`, it fills up to a wanted length however short the reads are, and holds an error
/// back until the bytes before it are consumed. `read` bypasses an empty buffer.
pub(super) struct Lookahead<R> {
    source: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Set at the first end of input: a terminal would wait for a second one.
    ended: bool,
    error: Option<io::Error>,
}

impl<R: Read> Lookahead<R> {
    pub fn new(source: R, capacity: usize) -> Self {
        Self { source, buffer: vec![0; capacity], start: 0, end: 0, ended: false, error: None }
    }

    /// At least `wanted` bytes, unless the source ends or fails first, or the capacity is smaller.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        let wanted = wanted.min(self.buffer.len());
        if self.end - self.start < wanted {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            while self.end < wanted && !self.ended {
                match self.source.read(&mut self.buffer[self.end..]) {
                    Ok(0) => self.ended = true,
                    Ok(count) => self.end += count,
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    Err(error) => (self.ended, self.error) = (true, Some(error)),
                }
            }
        }
        &self.buffer[self.start..self.end]
    }
}

impl<R: Read> Read for Lookahead<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end && !self.ended && buffer.len() >= self.buffer.len() {
            let count = self.source.read(buffer)?;
            self.ended = count == 0;
            return Ok(count);
        }
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Lookahead<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.peek(1).is_empty()
            && let Some(error) = self.error.take()
        {
            return Err(error);
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn consume(&mut self, count: usize) {
        self.start = self.start.saturating_add(count).min(self.end);
    }
}
