//! The header in front of each zip entry (APPNOTE.TXT 4.3.7), and the signatures of the other records.

use std::io::{self, ErrorKind, Read};

pub(super) const ENTRY: &[u8] = b"PK\x03\x04";
pub(super) const DESCRIPTOR: &[u8] = b"PK\x07\x08";
pub(super) const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
pub(super) const ZIP64_END: &[u8] = b"PK\x06\x06";
pub(super) const ZIP64_LOCATOR: &[u8] = b"PK\x06\x07";
pub(super) const END: &[u8] = b"PK\x05\x06";
pub(super) const END_LEN: usize = 22;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Stored,
    Deflate,
    Deflate64,
    Encrypted,
    Other,
}

pub(super) struct Header {
    pub name: Vec<u8>,
    pub method: Method,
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
        if !fixed.starts_with(ENTRY) {
            return Err(io::Error::new(ErrorKind::InvalidData, "its header in the zip is damaged"));
        }
        let short = |offset| u16_at(&fixed, offset).unwrap_or_default();
        let long = |offset| u32_at(&fixed, offset).unwrap_or_default();
        let (mut name, mut extra) = (vec![0; short(26).into()], vec![0; short(28).into()]);
        bytes.read_exact(&mut name)?;
        bytes.read_exact(&mut extra)?;

        let flags = short(6);
        let method = match short(8) {
            _ if flags & 1 != 0 => Method::Encrypted,
            0 => Method::Stored,
            8 => Method::Deflate,
            9 => Method::Deflate64,
            _ => Method::Other,
        };
        let size = |offset, zip64_offset| match long(offset) {
            u32::MAX => zip64_field(&extra).and_then(|field| u64_at(field, zip64_offset)).unwrap_or(0),
            size => size.into(),
        };
        let has_descriptor = flags & 8 != 0;
        Ok(Self { name, method, has_descriptor, crc: long(14), packed: size(18, 8), size: size(22, 0) })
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
