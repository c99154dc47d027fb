//! A look at the next bytes of a stream, without copying them out.

use std::io::{self, Read};

const READ_BYTES: usize = 64 << 10;

pub(super) struct Window<R> {
    stream: R,
    buffer: Vec<u8>,
    /// How much of `buffer` holds data.
    filled: usize,
    /// The offset in the stream of the start of `buffer`.
    base: u64,
    ended: bool,
}

impl<R: Read> Window<R> {
    pub(super) fn new(stream: R) -> Self {
        Self { stream, buffer: Vec::new(), filled: 0, base: 0, ended: false }
    }

    /// Makes `length` bytes at `offset` available, and says whether the stream has them. Whatever lies
    /// before `offset` may be forgotten.
    pub(super) fn load(&mut self, offset: u64, length: usize) -> io::Result<bool> {
        while self.get(offset, length).is_none() {
            if self.ended {
                return Ok(false);
            }
            let passed = self.index(offset).map_or(self.filled, |index| index.min(self.filled));
            self.buffer.copy_within(passed..self.filled, 0);
            self.filled -= passed;
            self.base += passed as u64;
            if self.buffer.len() < length + READ_BYTES / 2 {
                self.buffer.resize(length + READ_BYTES, 0);
            }
            match self.stream.read(self.buffer.get_mut(self.filled..).unwrap_or_default()) {
                Ok(0) => self.ended = true,
                Ok(read) => self.filled += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    /// Bytes that have been loaded.
    pub(super) fn get(&self, offset: u64, length: usize) -> Option<&[u8]> {
        self.buffer.get(..self.filled)?.get(self.index(offset)?..)?.get(..length)
    }

    /// Reads to the end, where an archive verifies its checksum.
    pub(super) fn drain(&mut self) -> io::Result<()> {
        self.load(u64::MAX, 1).map(drop)
    }

    fn index(&self, offset: u64) -> Option<usize> {
        usize::try_from(offset.checked_sub(self.base)?).ok()
    }
}
