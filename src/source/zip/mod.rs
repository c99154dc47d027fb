//! Zip archives: in parallel by their directory where there is one, or else in order by `salvage`.

mod entry;
mod header;
mod salvage;

use std::io::{self, BufReader, Read};

use zip::ZipArchive;

use super::blob::Blob;
use super::member::{Listed, Member};
use super::reading::{Reading, Refused};
use super::unpack::{self, PACKED_BLOCK};
use entry::Checksum;
use header::Header;
pub(super) use salvage::read_in_order;

/// What the directory says about an entry. Its own header may lack the size and the sum.
struct Location {
    header_start: u64,
    packed: u64,
    crc: u32,
}

pub(super) fn read(reading: &Reading<'_>, archive: &Member, blob: Blob<'_>) {
    match list(reading, archive, blob) {
        Ok(Some(entries)) => reading.read_all(entries, |listed| {
            if let Err(error) = read_entry(reading, listed, blob) {
                reading.lose_to_error(&listed.member.name, &error, listed.member.is_decisive());
            }
        }),
        Ok(None) => read_in_order(reading, archive, &mut blob.at(0)),
        Err(Refused) => {}
    }
}

/// The entries worth reading, or `None` if the directory is missing or does not list them all.
fn list(
    reading: &Reading<'_>,
    archive: &Member,
    blob: Blob<'_>,
) -> Result<Option<Vec<Listed<Location>>>, Refused> {
    reading.expect_entries(zip64_entry_count(blob).unwrap_or(0))?;
    let Ok(zip) = ZipArchive::new(BufReader::new(blob.at(0))) else { return Ok(None) };
    let entries = || (0..zip.len()).filter_map(|index| zip.by_index_data(index).ok());
    // In a zip that is cut short, the last directory may be that of a zip stored inside it.
    if zip.has_duplicate_names() || !entries().any(|entry| entry.header_start() == 0) {
        return Ok(None);
    }
    reading.count_entries(zip.len() as u64)?;
    // The collector's entries are typed as FIFOs, so only links are left out by type.
    let files = entries().filter(|entry| !entry.is_symlink()).filter_map(|entry| {
        let location = Location {
            header_start: entry.header_start(),
            packed: entry.compressed_size(),
            crc: entry.crc32(),
        };
        Some(Listed { member: archive.entry(entry.name_raw())?, size: entry.size(), location })
    });
    Ok(Some(files.collect()))
}

/// Only Zip64 can list enough entries to matter, and `ZipArchive` loads them all before it says how many.
fn zip64_entry_count(blob: Blob<'_>) -> Option<u64> {
    let mut tail = Vec::with_capacity(1024);
    blob.at(blob.len().saturating_sub(1024)).read_to_end(&mut tail).ok()?;
    let end = tail.get(memchr::memmem::rfind(&tail, header::ZIP64_END)?..)?;
    end.get(56..)?.starts_with(header::ZIP64_LOCATOR).then(|| header::u64_at(end, 32))?
}

fn read_entry(reading: &Reading<'_>, listed: &Listed<Location>, blob: Blob<'_>) -> io::Result<()> {
    let Listed { member, size, location } = listed;
    let capacity = location.packed.saturating_add(512).min(PACKED_BLOCK as u64) as usize;
    let mut bytes = BufReader::with_capacity(capacity, blob.at(location.header_start));
    let header = Header::read(&mut bytes)?;
    let mut packed = bytes.take(location.packed);
    if let Some(content) = entry::unpacked(reading, member, &header, &mut packed) {
        // Stopping at the declared size holds the entry to what the limit was checked against.
        let mut content = Checksum::new(content.take(*size));
        unpack::stream(reading, member, &mut content);
        content.verify(reading, member, Some(*size), Some(location.crc));
    }
    Ok(())
}
