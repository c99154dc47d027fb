//! Reads a zip front to back by its entries' own headers. This serves a zip that is cut short or has no
//! directory, and one that arrives as a stream: on stdin, or inside another archive. The zip crate's own
//! stream reader cannot: it stops at damage, and at an entry whose size follows its data.

use std::io::{self, BufRead, ErrorKind, Read};

use memchr::memmem;

use super::entry::{self, Checksum};
use super::header::{self, DESCRIPTOR, DIRECTORY_ENTRY, END, END_LEN, ENTRY, Header};
use crate::source::compression::PACKED_BLOCK;
use crate::source::lookahead::Lookahead;
use crate::source::member::Member;
use crate::source::reading::{Reading, Unpack};

/// The two sizes at the end of a descriptor take 8 bytes, or 16 in Zip64.
const DESCRIPTOR_SIZES: u64 = 16;

type Bytes<'a> = Lookahead<&'a mut dyn Read>;

pub(in crate::source) fn read_in_order(
    reading: &Reading<'_>,
    archive: &Member,
    bytes: &mut dyn Read,
    unpack: Unpack,
) {
    let mut bytes = Lookahead::new(bytes, PACKED_BLOCK);
    match read_entries(reading, archive, &mut bytes, unpack) {
        Ok(()) if has_end_record(&mut bytes) => {}
        Ok(()) => {
            reading.lose(&archive.name, "the zip's directory is cut short, but no file is missing", false)
        }
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            reading.lose(&archive.name, "the zip is cut short, and any files past the cut are lost", true);
        }
        Err(error) => reading.lose_to_error(&archive.name, &error, true),
    }
}

/// Reads up to the directory.
fn read_entries(
    reading: &Reading<'_>,
    archive: &Member,
    bytes: &mut Bytes<'_>,
    unpack: Unpack,
) -> io::Result<()> {
    let mut expected_gap = 0;
    loop {
        if skip_to(bytes, &[ENTRY, DIRECTORY_ENTRY, END])? > expected_gap {
            reading.lose(
                &archive.name,
                "part of the zip is damaged, and any files in that part are lost",
                true,
            );
        }
        if !bytes.peek(ENTRY.len()).starts_with(ENTRY) {
            return Ok(());
        }
        reading.count_entries(1)?;
        let header = Header::read(bytes)?;
        read_entry(reading, archive.entry(&header.name).as_ref(), &header, bytes, unpack)?;
        expected_gap = if header.has_descriptor { DESCRIPTOR_SIZES } else { 0 };
    }
}

/// Moves past one entry, and hands it on if it is a `member`.
fn read_entry(
    reading: &Reading<'_>,
    member: Option<&Member>,
    header: &Header,
    bytes: &mut Bytes<'_>,
    unpack: Unpack,
) -> io::Result<()> {
    if member.is_some() {
        reading.expect_bytes(header.size)?;
    }
    // A writer that was killed has not gone back to fill in the sizes of its last entry.
    let sized = header.packed > 0 || (!header.has_descriptor && bytes.peek(2).starts_with(b"PK"));
    let content = if sized {
        read_delimited(reading, member, header, &mut bytes.take(header.packed), unpack)?
    } else if header.is_self_ending() {
        read_self_ending(reading, member, header, bytes, unpack)
    } else {
        read_delimited(reading, member, header, &mut UntilDescriptor { bytes, passed: 0, clear: 0 }, unpack)?
    };
    let (size, crc) = if header.has_descriptor {
        (None, read_descriptor_crc(bytes))
    } else {
        (sized.then_some(header.size), sized.then_some(header.crc))
    };
    if let (Some(member), Some(content)) = (member, content) {
        content.verify(reading, member, size, crc);
    }
    Ok(())
}

/// Reads data whose end is known, so that what is not wanted need not be decompressed.
fn read_delimited(
    reading: &Reading<'_>,
    member: Option<&Member>,
    header: &Header,
    packed: &mut dyn BufRead,
    unpack: Unpack,
) -> io::Result<Option<Checksum<io::Empty>>> {
    let content = member.and_then(|member| {
        let decoder = header.decoder(packed).map_err(|error| entry::lose(reading, member, error));
        let mut content = Checksum::new(decoder.ok()?);
        unpack(reading, member, &mut content);
        Some(content.detach())
    });
    io::copy(packed, &mut io::sink())?;
    Ok(content)
}

/// Reads data whose end only the decompressor can find.
fn read_self_ending(
    reading: &Reading<'_>,
    member: Option<&Member>,
    header: &Header,
    bytes: &mut Bytes<'_>,
    unpack: Unpack,
) -> Option<Checksum<io::Empty>> {
    let mut content = Checksum::new(header.decoder(bytes).ok()?);
    if let Some(member) = member {
        unpack(reading, member, &mut content);
    }
    // After a failure here, the search for the next entry reports the damage.
    io::copy(&mut reading.meter_archive(&mut content), &mut io::sink()).ok()?;
    Some(content.detach())
}

fn read_descriptor_crc(bytes: &mut Bytes<'_>) -> Option<u32> {
    let descriptor = bytes.peek(8);
    // The signature is optional.
    let offset = if descriptor.starts_with(DESCRIPTOR) { DESCRIPTOR.len() } else { 0 };
    let crc = header::u32_at(descriptor, offset)?;
    bytes.consume(offset + 4);
    Some(crc)
}

fn has_end_record(bytes: &mut Bytes<'_>) -> bool {
    skip_to(bytes, &[END]).is_ok() && bytes.peek(END_LEN).len() >= END_LEN
}

/// Moves to the next of the four-byte `signatures`, and returns how far that was.
fn skip_to(bytes: &mut Bytes<'_>, signatures: &[&[u8]]) -> io::Result<u64> {
    let mut skipped = 0;
    loop {
        let window = bytes.peek(4);
        if window.len() < 4 {
            // Surfaces the error, if one ended the input.
            io::copy(bytes, &mut io::sink())?;
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let is_signature =
            |&at: &usize| signatures.iter().any(|signature| window[at..].starts_with(signature));
        let found = memchr::memchr_iter(b'P', window).find(is_signature);
        let step = found.unwrap_or(window.len() - 3);
        bytes.consume(step);
        skipped += step as u64;
        if found.is_some() {
            return Ok(skipped);
        }
    }
}

/// Data of unknown length, which ends at the first descriptor that gives the length so far.
struct UntilDescriptor<'a, 'b> {
    bytes: &'a mut Bytes<'b>,
    passed: u64,
    /// How many of the next bytes are known to be data.
    clear: usize,
}

impl BufRead for UntilDescriptor<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.clear == 0 {
            let window = self.bytes.peek(12);
            self.clear = match memmem::find(window, DESCRIPTOR) {
                _ if window.len() < 12 => return Err(ErrorKind::UnexpectedEof.into()),
                // The low half of a Zip64 size is at the same offset.
                Some(0) if header::u32_at(window, 8) == Some(self.passed as u32) => return Ok(&[]),
                Some(at) => at.max(1),
                None => window.len() - (DESCRIPTOR.len() - 1),
            };
        }
        let window = self.bytes.fill_buf()?;
        Ok(&window[..self.clear.min(window.len())])
    }

    fn consume(&mut self, count: usize) {
        self.bytes.consume(count);
        self.passed += count as u64;
        self.clear = self.clear.saturating_sub(count);
    }
}

impl Read for UntilDescriptor<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
