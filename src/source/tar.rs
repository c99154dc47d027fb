//! Tar archives, which can only be read in order.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read};

use super::member::Member;
use super::reading::{Reading, Unpack};

/// The most that may stand between two files. The `tar` crate holds a long name in memory, at any size.
const MAX_HEADERS: u64 = 1 << 20;

pub(super) fn read(reading: &Reading<'_>, archive: &Member, bytes: &mut dyn Read, unpack: Unpack) {
    if let Err(error) = read_entries(reading, archive, bytes, unpack) {
        reading.lose_to_error(&archive.name, &error, true);
    }
}

fn read_entries(
    reading: &Reading<'_>,
    archive: &Member,
    bytes: &mut dyn Read,
    unpack: Unpack,
) -> io::Result<()> {
    let fence = Cell::new(MAX_HEADERS);
    let mut tar = tar::Archive::new(Fenced { bytes, position: 0, fence: &fence });
    for entry in tar.entries()? {
        let mut entry = entry?;
        reading.count_entries(1)?;
        let kind = entry.header().entry_type();
        let stored = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { entry.size() };
        fence.set(entry.raw_file_position().saturating_add(stored).saturating_add(MAX_HEADERS));

        // A link's target is an entry of its own.
        let has_content = kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse();
        if has_content && let Some(member) = archive.entry(&entry.path_bytes()) {
            reading.expect_bytes(entry.size())?;
            unpack(reading, &member, &mut entry);
        }
    }
    // A compressor checks its sum only at the very end.
    io::copy(tar.into_inner().bytes, &mut io::sink()).map(drop)
}

/// Fails at the fence, and at the end of input: a whole tar has an end marker, at which reading stops.
struct Fenced<'a> {
    bytes: &'a mut dyn Read,
    position: u64,
    fence: &'a Cell<u64>,
}

impl Read for Fenced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position > self.fence.get() {
            return Err(io::Error::new(ErrorKind::InvalidData, "an entry's header is too large"));
        }
        let count = self.bytes.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.position += count as u64;
        Ok(count)
    }
}
