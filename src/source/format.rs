//! Tells a file's format from its first bytes.

use super::compression::Compression;

/// How many bytes `sniff` wants: a tar header.
pub(super) const HEAD: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Zip,
    Tar,
    Compressed(Compression),
    Journal,
    /// An archive that may hold logs, of a kind that is not read.
    OtherArchive(&'static str),
    /// An image, a document or a program.
    Foreign(&'static str),
}

const SIGNATURES: &[(&[u8], Format)] = &[
    (b"PK\x03\x04", Format::Zip),
    (b"PK\x05\x06", Format::Zip),
    (b"\x1f\x8b", Format::Compressed(Compression::Gzip)),
    (b"\xfd7zXZ\0", Format::Compressed(Compression::Xz)),
    (b"\x28\xb5\x2f\xfd", Format::Compressed(Compression::Zstd)),
    // The frame that pzstd puts first.
    (b"\x50\x2a\x4d\x18", Format::Compressed(Compression::Zstd)),
    (b"LPKSHHRH", Format::Journal),
    (b"7z\xbc\xaf\x27\x1c", Format::OtherArchive("a 7z archive")),
    (b"Rar!\x1a\x07", Format::OtherArchive("a RAR archive")),
    (b"MSCF\0\0\0\0", Format::OtherArchive("a cabinet archive")),
    (b"PK\x07\x08", Format::OtherArchive("part of a split zip")),
    (b"\x04\x22\x4d\x18", Format::OtherArchive("compressed with LZ4")),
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

/// `None` for what has no signature, as text has none.
pub(super) fn sniff(head: &[u8]) -> Option<Format> {
    let has = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    if let Some(&(_, format)) = SIGNATURES.iter().find(|(magic, _)| has(0, magic)) {
        Some(format)
    } else if has(257, b"ustar\0") || has(257, b"ustar  \0") {
        Some(Format::Tar)
    } else if has(0, b"BZh") && (has(4, b"1AY&SY") || has(4, b"\x17rE8P\x90")) {
        Some(Format::Compressed(Compression::Bzip2))
    } else {
        (has(0, b"RIFF") && has(8, b"WEBP")).then_some(Format::Foreign("a WebP image"))
    }
}

/// Whether decoded text starts with too many control characters. Those that terminals use do not count.
pub(super) fn is_binary(head: &[u8]) -> bool {
    let controls = head.iter().filter(|byte| matches!(byte, 0x01..=0x06 | 0x10..=0x1a | 0x1c..=0x1f)).count();
    controls >= 4 && controls * 32 > head.len()
}
