//! One zip entry's content: decompressed, and checked against its sum.

use std::io::{self, BufRead, ErrorKind, Read};

use deflate64::Deflate64Decoder;
use flate2::Crc;
use flate2::bufread::DeflateDecoder;

use super::header::{Header, Method};
use crate::source::member::Member;
use crate::source::reading::{CUT_SHORT, Reading};

/// The decompressed form of `packed`, if there is a way to get it.
pub(super) fn decoder<'a>(method: Method, packed: &'a mut dyn BufRead) -> Option<Box<dyn Read + 'a>> {
    match method {
        Method::Stored => Some(Box::new(packed)),
        Method::Deflate => Some(Box::new(DeflateDecoder::new(packed))),
        Method::Deflate64 => Some(Box::new(Deflate64Decoder::with_buffer(packed))),
        Method::Encrypted | Method::Other => None,
    }
}

/// Like [`decoder`], and records the loss of an entry that cannot be decompressed.
pub(super) fn unpacked<'a>(
    reading: &Reading<'_>,
    member: &Member,
    header: &Header,
    packed: &'a mut dyn BufRead,
) -> Option<Box<dyn Read + 'a>> {
    match header.method {
        Method::Encrypted => reading.lose_to_encryption(member),
        Method::Other => {
            let what = "its compression method is not Deflate; unpack the zip and give the folder";
            reading.lose(&member.name, what, member.is_decisive());
        }
        Method::Stored | Method::Deflate | Method::Deflate64 => {}
    }
    decoder(header.method, packed)
}

/// Sums what is read through it.
pub(super) struct Checksum<R> {
    content: R,
    crc: Crc,
    count: u64,
    ended: bool,
    failed: bool,
}

impl<R: Read> Checksum<R> {
    pub fn new(content: R) -> Self {
        Self { content, crc: Crc::new(), count: 0, ended: false, failed: false }
    }

    /// Drops the decoder, which frees the bytes under it, and keeps the sum.
    pub fn detach(self) -> Checksum<io::Empty> {
        let Self { crc, count, ended, failed, .. } = self;
        Checksum { content: io::empty(), crc, count, ended, failed }
    }

    /// Records a loss if the content was read to its end and is not what the zip declares.
    pub fn verify(&self, reading: &Reading<'_>, member: &Member, size: Option<u64>, crc: Option<u32>) {
        if self.failed || !(self.ended || size == Some(self.count)) {
            return;
        }
        if size.is_some_and(|size| self.count < size) {
            reading.lose(&member.name, CUT_SHORT, member.is_decisive());
        } else if crc.is_some_and(|crc| crc != self.crc.sum()) {
            reading.lose(
                &member.name,
                "its checksum is wrong, so part of it is damaged",
                member.is_decisive(),
            );
        }
    }
}

impl<R: Read> Read for Checksum<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = self.content.read(buffer);
        match &outcome {
            Ok(count) => {
                self.crc.update(&buffer[..*count]);
                self.count += *count as u64;
                self.ended |= *count == 0 && !buffer.is_empty();
            }
            Err(error) => self.failed |= error.kind() != ErrorKind::Interrupted,
        }
        outcome
    }
}
