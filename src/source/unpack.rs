//! Takes one file's wrappings off, and hands on what is inside.

use std::io::{self, BufRead, BufReader, Read};

use super::blob::Blob;
use super::compression::PACKED_BLOCK;
use super::format::{self, Format, HEAD};
use super::lookahead::Lookahead;
use super::member::Member;
use super::reading::Reading;
use super::{capture, digest, tar, text, zip};
use crate::error::Error;
use crate::layout;

const UNPACK_IT: &str = "unpack it first and give the result";
const GIVE_TEXT: &str = "give the node's logs, or the error as plain text";
const NOT_TEXT: &str = "binary data, or text in an encoding that is not read";
const GIVE_UTF8: &str = "give the node's logs, or the error saved as UTF-8";
const ONLY_NULS: &str = "nothing but NUL bytes";

/// Reads a file that allows random access, which lets a zip's entries be read in parallel.
pub(super) fn blob(reading: &Reading<'_>, member: &Member, blob: Blob<'_>) {
    let mut bytes = Lookahead::new(blob.at(0), HEAD);
    if format::sniff(bytes.peek(HEAD)) == Some(Format::Zip) {
        if reading.enter(member).is_ok() {
            zip::read(reading, member, blob, stream);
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
    was_compressed: bool,
) -> io::Result<()> {
    let mut bytes = Lookahead::new(bytes, HEAD);
    match format::sniff(bytes.peek(HEAD)) {
        Some(Format::Zip) => {
            reading.enter(member)?;
            zip::read_in_order(reading, member, &mut reading.meter_archive(bytes), stream);
        }
        Some(Format::Tar) => {
            reading.enter(member)?;
            tar::read(reading, member, &mut reading.meter_archive(bytes), stream);
        }
        Some(Format::Compressed(compression)) => {
            // One compressed layer is part of a log or a tar. More of them are nesting.
            let mut member = member.clone();
            if was_compressed {
                reading.enter(&member)?;
                member.depth += 1;
            }
            let packed = BufReader::with_capacity(PACKED_BLOCK, reading.meter_archive(bytes));
            by_format(reading, &member, &mut compression.decoder(packed), true)?;
        }
        format if format == Some(Format::Journal) || member.place == Some(layout::journal()) => {
            let journal = Member { place: Some(layout::journal()), ..member.clone() };
            reading.deliver(&journal, bytes.fill_buf()?.is_empty(), &mut reading.meter_log(bytes))?;
        }
        Some(Format::OtherArchive(what)) if !member.alone => {
            reading.lose(&member.name, &format!("it is {what}; unpack it first"), member.is_decisive());
        }
        Some(Format::OtherArchive(what)) => not_logs(reading, member, what, UNPACK_IT),
        Some(Format::Foreign(what)) => not_logs(reading, member, what, GIVE_TEXT),
        Some(Format::Journal) | None => log(reading, member, bytes)?,
    }
    Ok(())
}

fn log(reading: &Reading<'_>, member: &Member, mut bytes: Lookahead<&mut dyn Read>) -> io::Result<()> {
    let starts_with_nul = bytes.peek(1).starts_with(&[0]);
    // Bytes count before they are decoded, or NULs would pass any limit.
    let mut text = Lookahead::new(text::decode(reading.meter_log(bytes)), HEAD);
    let is_empty = text.fill_buf()?.is_empty();
    // A known log may start with debris from a crash.
    let is_unknown = member.place.is_none();
    if is_empty && starts_with_nul {
        not_logs(reading, member, ONLY_NULS, "get a fresh copy");
        if !is_unknown {
            reading.lose(&member.name, &format!("it is {ONLY_NULS}"), member.is_decisive());
        }
    } else if is_unknown && format::is_binary(text.peek(HEAD)) {
        not_logs(reading, member, NOT_TEXT, GIVE_UTF8);
    } else if is_unknown && digest::is_digest(text.peek(HEAD)) {
        digest::read(reading, member, &mut text, stream)?;
    } else if let Some(folder) = capture::folder_of_loss_list(member) {
        capture::read_loss_list(reading, folder, &mut text)?;
    } else {
        reading.deliver(member, is_empty, &mut text)?;
    }
    Ok(())
}

/// Refuses the input if that is all it is. Beside logs, a screenshot or a program is no loss.
fn not_logs(reading: &Reading<'_>, member: &Member, what: &'static str, advice: &'static str) {
    if member.alone {
        reading.refuse(|input| Error::NotLogs { input, what, advice });
    }
}
