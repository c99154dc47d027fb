//! One zip entry's losses: it cannot be opened, or its content does not have its sum.

use std::io::{self, ErrorKind, Read};

use crc32fast::Hasher as Crc;
use zip::result::ZipError;

use crate::source::member::Member;
use crate::source::reading::{CUT_SHORT, Reading};

/// Records why an entry cannot be opened.
pub(super) fn lose(reading: &Reading<'_>, member: &Member, error: ZipError) {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => reading.lose_to_encryption(member),
        ZipError::CompressionMethodNotSupported(_) => lose_to_method(reading, member),
        error => reading.lose_to_error(&member.name, &error.into(), member.is_decisive()),
    }
}

pub(super) fn lose_to_method(reading: &Reading<'_>, member: &Member) {
    let what = "its compression method is not Deflate; unpack the zip and give the folder";
    reading.lose(&member.name, what, member.is_decisive());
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
        } else if crc.is_some_and(|crc| crc != self.crc.clone().finalize()) {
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
