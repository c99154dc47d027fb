//! Takes one file's wrappings off, and hands on what is inside.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::blob::Blob;
use super::format::{self, Format, HEAD, UTF8_BOM};
use super::lookahead::Lookahead;
use super::member::Member;
use super::reading::Reading;
use super::ssh::digest;
use super::{capture, tar, zip};
use crate::error::Error;
use crate::layout;

/// How much compressed input is read at a time.
pub(super) const PACKED_BLOCK: usize = 64 << 10;

const UNPACK_IT: &str = "unpack it first and give the result";
const GIVE_TEXT: &str = "give the node's logs, or the error as plain text";

/// Reads a file that allows random access, which lets a zip's entries be read in parallel.
pub(super) fn blob(reading: &Reading<'_>, member: &Member, blob: Blob<'_>) {
    let mut bytes = Lookahead::new(blob.at(0), HEAD);
    if format::sniff(bytes.peek(HEAD)) == Format::Zip {
        if reading.enter(member).is_ok() {
            zip::read(reading, member, blob);
        }
    } else if !member.alone || reading.expect_bytes(blob.len()).is_ok() {
        stream(reading, member, &mut bytes);
    }
}

/// Reads a file front to back. Returns nothing: a failure is recorded as that file's loss.
pub(super) fn stream(reading: &Reading<'_>, member: &Member, bytes: &mut dyn Read) {
    if let Err(error) = by_format(reading, member, bytes, false) {
        reading.lose_to_error(&member.name, &error, member.is_decisive());
    }
}

fn by_format(
    reading: &Reading<'_>,
    member: &Member,
    bytes: &mut dyn Read,
    gunzipped: bool,
) -> io::Result<()> {
    let mut bytes = Lookahead::new(bytes, HEAD);
    match format::sniff(bytes.peek(HEAD)) {
        Format::Zip => {
            reading.enter(member)?;
            zip::read_in_order(reading, member, &mut reading.meter_archive(bytes));
        }
        Format::Tar => {
            reading.enter(member)?;
            tar::read(reading, member, &mut reading.meter_archive(bytes));
        }
        Format::Gzip => {
            // One gzip layer is part of a log or a tar. More of them are nesting.
            let mut member = member.clone();
            if gunzipped {
                reading.enter(&member)?;
                member.depth += 1;
            }
            let packed = BufReader::with_capacity(PACKED_BLOCK, reading.meter_archive(bytes));
            by_format(reading, &member, &mut MultiGzDecoder::new(packed), true)?;
        }
        Format::Journal => log(reading, &Member { place: Some(layout::journal()), ..member.clone() }, bytes)?,
        _ if member.place == Some(layout::journal()) => log(reading, member, bytes)?,
        Format::Utf16(encoding) => {
            let mut decoded = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(bytes);
            log(reading, member, Lookahead::new(&mut decoded, HEAD))?;
        }
        Format::OtherArchive(what) if !member.alone => {
            reading.lose(&member.name, &format!("it is {what}; unpack it first"), member.is_decisive());
        }
        Format::OtherArchive(what) => not_logs(reading, member, what, UNPACK_IT),
        Format::Foreign(what) => not_logs(reading, member, what, GIVE_TEXT),
        // A known log may start with debris from a crash.
        Format::Binary if member.place.is_none() => not_logs(reading, member, "binary data", GIVE_TEXT),
        Format::Binary | Format::Text => log(reading, member, bytes)?,
    }
    Ok(())
}

fn log(reading: &Reading<'_>, member: &Member, mut bytes: Lookahead<&mut dyn Read>) -> io::Result<()> {
    if bytes.peek(UTF8_BOM.len()).starts_with(UTF8_BOM) {
        bytes.consume(UTF8_BOM.len());
    }
    let is_empty = bytes.fill_buf()?.is_empty();
    if is_empty && member.alone {
        return Err(reading.refuse(|input| Error::Empty { input }).into());
    }
    if member.place.is_none() && digest::is_digest(bytes.peek(HEAD)) {
        return digest::read(reading, member, &mut bytes);
    }
    let mut bytes = reading.meter_log(bytes);
    match capture::folder_of_loss_list(member) {
        Some(folder) => capture::read_loss_list(reading, folder, &mut bytes),
        None => reading.deliver(member, is_empty, &mut bytes),
    }
}

/// Refuses the input if that is all it is. Beside logs, a screenshot or a program is no loss.
fn not_logs(reading: &Reading<'_>, member: &Member, what: &'static str, advice: &'static str) {
    if member.alone {
        reading.refuse(|input| Error::NotLogs { input, what, advice });
    }
}
