//! Bytes that many threads can read at once, each at its own position.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

#[derive(Clone, Copy)]
pub(super) enum Blob<'a> {
    /// A file and its length when it was opened. What is appended later is left out, so reading ends.
    File(&'a File, u64),
    Memory(&'a [u8]),
}

impl<'a> Blob<'a> {
    pub fn len(self) -> u64 {
        match self {
            Self::File(_, len) => len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub fn at(self, position: u64) -> Cursor<'a> {
        Cursor { blob: self, position }
    }
}

pub(super) struct Cursor<'a> {
    blob: Blob<'a>,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = usize::try_from(self.blob.len().saturating_sub(self.position)).unwrap_or(usize::MAX);
        let wanted = buffer.len().min(left);
        let count = match self.blob {
            _ if wanted == 0 => 0,
            Blob::File(file, _) => read_at(file, &mut buffer[..wanted], self.position)?,
            Blob::Memory(bytes) => (&bytes[bytes.len() - left..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.blob.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, position)
}

#[cfg(windows)]
fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, buffer, position)
}
