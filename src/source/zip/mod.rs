//! Zip archives: in parallel by their directory where there is one, or else in order by `salvage`.

mod entry;
mod header;
mod salvage;

use std::io::{BufReader, Read, Seek};

use zip::read::{ZipArchive, ZipFileEntry, ZipReadOptions};
use zip::result::ZipResult;

use super::blob::Blob;
use super::compression::PACKED_BLOCK;
use super::member::{Listed, Member};
use super::reading::{Reading, Unpack};
use entry::Checksum;
pub(super) use salvage::read_in_order;

pub(super) fn read(reading: &Reading<'_>, archive: &Member, blob: Blob<'_>, unpack: Unpack) {
    if reading.expect_entries(zip64_entry_count(blob).unwrap_or(0)).is_err() {
        return;
    }
    let Some(zip) = ZipArchive::new(BufReader::new(blob.at(0))).ok().filter(lists_every_entry) else {
        return read_in_order(reading, archive, &mut blob.at(0), unpack);
    };
    if reading.count_entries(zip.len() as u64).is_err() {
        return;
    }
    let files = (0..zip.len()).filter_map(|index| {
        // The collector's entries are typed as FIFOs, so only links are left out by type.
        let entry = zip.by_index_data(index).ok().filter(|entry| !entry.is_symlink())?;
        Some(Listed { member: archive.entry(entry.name_raw())?, size: entry.size(), location: index })
    });
    reading.read_all(files.collect(), |listed| {
        let read = |entry| read_entry(reading, &listed.member, entry, blob, unpack);
        if let Err(error) = zip.by_index_data(listed.location).and_then(read) {
            entry::lose(reading, &listed.member, error);
        }
    });
}

fn read_entry(
    reading: &Reading<'_>,
    member: &Member,
    entry: ZipFileEntry<'_>,
    blob: Blob<'_>,
    unpack: Unpack,
) -> ZipResult<()> {
    // The crate would only say so at the first read. An encrypted entry has its own message.
    if !entry.encrypted() && !zip::SUPPORTED_COMPRESSION_METHODS.contains(&entry.compression()) {
        entry::lose_to_method(reading, member);
        return Ok(());
    }
    let (size, crc) = (entry.size(), entry.crc32());
    let capacity = entry.compressed_size().saturating_add(512).min(PACKED_BLOCK as u64) as usize;
    let mut bytes = BufReader::with_capacity(capacity, blob.at(0));
    // A wrong sum must not cost the content, so it is checked apart.
    let file = entry.with_reader(&mut bytes, ZipReadOptions::new().ignore_crc32(true))?;
    let mut content = Checksum::new(file.take(size));
    unpack(reading, member, &mut content);
    content.verify(reading, member, Some(size), Some(crc));
    Ok(())
}

/// In a zip that is cut short, the last directory may be that of a zip stored inside it.
fn lists_every_entry(zip: &ZipArchive<impl Read + Seek>) -> bool {
    let is_first = |index| zip.by_index_data(index).is_ok_and(|entry| entry.header_start() == 0);
    !zip.has_duplicate_names() && (0..zip.len()).any(is_first)
}

/// Only Zip64 can list enough entries to matter, and `ZipArchive` loads them all before it says how many.
fn zip64_entry_count(blob: Blob<'_>) -> Option<u64> {
    let mut tail = Vec::with_capacity(1024);
    blob.at(blob.len().saturating_sub(1024)).read_to_end(&mut tail).ok()?;
    let end = tail.get(memchr::memmem::rfind(&tail, header::ZIP64_END)?..)?;
    end.get(56..)?.starts_with(header::ZIP64_LOCATOR).then(|| header::u64_at(end, 32))?
}
