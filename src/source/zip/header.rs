//! The header in front of each zip entry (APPNOTE.TXT 4.3.7), and the signatures of the other records.

use std::io::{self, BufRead, Read};

use deflate64::Deflate64Decoder;
use flate2::bufread::DeflateDecoder;
use zip::result::{ZipError, ZipResult};

pub(super) const ENTRY: &[u8] = b"PK\x03\x04";
pub(super) const DESCRIPTOR: &[u8] = b"PK\x07\x08";
pub(super) const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
pub(super) const ZIP64_END: &[u8] = b"PK\x06\x06";
pub(super) const ZIP64_LOCATOR: &[u8] = b"PK\x06\x07";
pub(super) const END: &[u8] = b"PK\x05\x06";
pub(super) const END_LEN: usize = 22;

const STORED: u16 = 0;
const DEFLATE: u16 = 8;
const DEFLATE64: u16 = 9;

pub(super) struct Header {
    pub name: Vec<u8>,
    method: u16,
    is_encrypted: bool,
    /// Whether the sum and sizes follow the data. They may then be zero here.
    pub has_descriptor: bool,
    pub crc: u32,
    pub packed: u64,
    pub size: u64,
}

impl Header {
    pub fn read(bytes: &mut impl Read) -> io::Result<Self> {
        let mut fixed = [0; 30];
        bytes.read_exact(&mut fixed)?;
        let short = |offset| u16_at(&fixed, offset).unwrap_or_default();
        let long = |offset| u32_at(&fixed, offset).unwrap_or_default();
        let (mut name, mut extra) = (vec![0; short(26).into()], vec![0; short(28).into()]);
        bytes.read_exact(&mut name)?;
        bytes.read_exact(&mut extra)?;

        let size = |offset, zip64_offset| match long(offset) {
            u32::MAX => zip64_field(&extra).and_then(|field| u64_at(field, zip64_offset)).unwrap_or(0),
            size => size.into(),
        };
        let (is_encrypted, has_descriptor) = (short(6) & 1 != 0, short(6) & 8 != 0);
        let (method, crc, packed, size) = (short(8), long(14), size(18, 8), size(22, 0));
        Ok(Self { name, method, is_encrypted, has_descriptor, crc, packed, size })
    }

    /// Whether the decoder can find where the data ends.
    pub fn is_self_ending(&self) -> bool {
        !self.is_encrypted && [DEFLATE, DEFLATE64].contains(&self.method)
    }

    /// Decompresses `packed`, and takes no byte past the entry's end.
    pub fn decoder<'a>(&self, packed: &'a mut dyn BufRead) -> ZipResult<Box<dyn Read + 'a>> {
        match self.method {
            _ if self.is_encrypted => Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)),
            STORED => Ok(Box::new(packed)),
            DEFLATE => Ok(Box::new(DeflateDecoder::new(packed))),
            DEFLATE64 => Ok(Box::new(Deflate64Decoder::with_buffer(packed))),
            other => Err(ZipError::CompressionMethodNotSupported(other)),
        }
    }
}

fn zip64_field(mut extra: &[u8]) -> Option<&[u8]> {
    loop {
        let (field, rest) = extra.get(4..)?.split_at_checked(u16_at(extra, 2)?.into())?;
        if u16_at(extra, 0)? == 1 {
            return Some(field);
        }
        extra = rest;
    }
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    bytes.get(offset..)?.first_chunk().copied().map(u16::from_le_bytes)
}

pub(super) fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

pub(super) fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..)?.first_chunk().copied().map(u64::from_le_bytes)
}
