//! Tells a file's format from its first bytes.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// How many bytes `sniff` wants: a tar header.
pub(super) const HEAD: usize = 512;

pub(super) const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Zip,
    Tar,
    Gzip,
    Journal,
    Utf16(&'static Encoding),
    /// UTF-8 or any other superset of ASCII.
    Text,
    /// An archive that may hold logs, of a kind that is not read.
    OtherArchive(&'static str),
    /// An image, a document or a program.
    Foreign(&'static str),
    /// Too many control characters for text, and no known signature.
    Binary,
}

const SIGNATURES: &[(&[u8], Format)] = &[
    (b"PK\x03\x04", Format::Zip),
    (b"PK\x05\x06", Format::Zip),
    (b"\x1f\x8b", Format::Gzip),
    (b"LPKSHHRH", Format::Journal),
    (b"\xff\xfe", Format::Utf16(UTF_16LE)),
    (b"\xfe\xff", Format::Utf16(UTF_16BE)),
    (b"7z\xbc\xaf\x27\x1c", Format::OtherArchive("a 7z archive")),
    (b"Rar!\x1a\x07", Format::OtherArchive("a RAR archive")),
    (b"MSCF\0\0\0\0", Format::OtherArchive("a cabinet archive")),
    (b"PK\x07\x08", Format::OtherArchive("part of a split zip")),
    (b"\xfd7zXZ\0", Format::OtherArchive("compressed with xz")),
    (b"\x28\xb5\x2f\xfd", Format::OtherArchive("compressed with zstd")),
    (b"\x89PNG", Format::Foreign("a PNG image")),
    (b"\xff\xd8\xff", Format::Foreign("a JPEG image")),
    (b"GIF87a", Format::Foreign("a GIF image")),
    (b"GIF89a", Format::Foreign("a GIF image")),
    (b"%PDF-", Format::Foreign("a PDF document")),
    (b"\xd0\xcf\x11\xe0", Format::Foreign("an Office document or Outlook message")),
    (b"ElfFile\0", Format::Foreign("a Windows event log")),
    (b"\x7fELF", Format::Foreign("an executable")),
    (b"MZ\x90\0", Format::Foreign("an executable")),
    (b"\xcf\xfa\xed\xfe", Format::Foreign("an executable")),
];

pub(super) fn sniff(head: &[u8]) -> Format {
    let has = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    if let Some(&(_, format)) = SIGNATURES.iter().find(|(magic, _)| has(0, magic)) {
        format
    } else if has(257, b"ustar\0") || has(257, b"ustar  \0") {
        Format::Tar
    } else if has(0, b"BZh") && has(4, b"1AY&SY") {
        Format::OtherArchive("compressed with bzip2")
    } else if has(0, b"RIFF") && has(8, b"WEBP") {
        Format::Foreign("a WebP image")
    } else if let Some(encoding) = unmarked_utf16(head) {
        Format::Utf16(encoding)
    } else if is_binary(head) {
        Format::Binary
    } else {
        Format::Text
    }
}

/// Logs are mostly ASCII, which UTF-16 writes as a character and a NUL.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let (pairs, _) = head.as_chunks::<2>();
    let is_ascii_text = |unit: u16| matches!(unit, 0x09..=0x0d | 0x1b | 0x20..=0x7e);
    let mostly_ascii = |unit: fn([u8; 2]) -> u16| {
        pairs.iter().filter(|&&pair| is_ascii_text(unit(pair))).count() * 3 > pairs.len() * 2
    };
    if mostly_ascii(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else {
        mostly_ascii(u16::from_be_bytes).then_some(UTF_16BE)
    }
}

/// NULs do not count, since a crash leaves runs of them in a log; nor does what terminals use.
fn is_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|byte| matches!(byte, 0x01..=0x06 | 0x10..=0x1a | 0x1c..=0x1f)).count();
    controls >= 4 && controls * 32 > head.len()
}
