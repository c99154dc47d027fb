//! Bytes in: an archive, a directory, a file, stdin or SSH, as named, forward-only streams of UTF-8.
//!
//! `tree`, `zip`, `tar` and `ssh` list files. `unpack` tells each file's format by its content, and either
//! gives it to an archive's reader, along with itself for the files inside, or hands on its `text`. `reading` holds
//! what they share: the limits and the losses.

mod blob;
mod capture;
mod compression;
mod digest;
pub(crate) mod discover;
mod format;
mod input;
mod limits;
mod lookahead;
mod member;
mod reading;
mod ssh;
mod tar;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod unpack;
mod zip;

use std::fs::File;
use std::io;
use std::path::Path;

use crate::error::Error;
use crate::report::Problem;
use blob::Blob;
pub use input::Input;
use input::Origin;
pub use limits::Limits;
use member::Member;
pub(crate) use reading::Stream;
use reading::{Reading, cannot_open};
pub(crate) use ssh::{Bundle, Remote, digest_script};

/// Calls `each` once for every file that may be a log: in parallel and largest first where the input
/// allows. An error from `each` costs only that file. Returns the losses, sorted.
pub(crate) fn read(
    input: &Input,
    limits: &Limits,
    each: &(dyn Fn(Stream<'_>) -> io::Result<()> + Sync),
) -> Result<Vec<Problem>, Error> {
    let name = input.name();
    let reading = Reading::new(&name, limits, each);
    match &input.origin {
        Origin::Stdin => unpack::stream(&reading, &Member::alone(&name), &mut io::stdin()),
        Origin::Bytes { bytes, .. } => unpack::blob(&reading, &Member::alone(&name), Blob::Memory(bytes)),
        Origin::Ssh(remote) => ssh::read(&reading, remote)?,
        Origin::Path(path) => read_path(&reading, path).map_err(|error| cannot_open(&name, &error))?,
    }
    reading.finish()
}

/// The fuzz target for zip salvage: reads `bytes` as a zip that has no directory.
#[cfg(any(test, feature = "internals"))]
pub(crate) fn salvage_zip(mut bytes: &[u8]) -> Result<Vec<Problem>, Error> {
    let limits = Limits { max_bytes: 16 << 20, max_entries: 1000, ..Limits::default() };
    let drain = |stream: Stream<'_>| io::copy(stream.bytes, &mut io::sink()).map(drop);
    let reading = Reading::new("fuzz.zip", &limits, &drain);
    zip::read_in_order(&reading, &Member::alone("fuzz.zip"), &mut bytes, unpack::stream);
    reading.finish()
}

fn read_path(reading: &Reading<'_>, path: &Path) -> io::Result<()> {
    if path.metadata()?.is_dir() {
        return tree::read(reading, path);
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let member = Member::alone(&path.to_string_lossy());
    if metadata.is_file() && metadata.len() > 0 {
        unpack::blob(reading, &member, Blob::File(&file, metadata.len()));
    } else {
        // A pipe that the user named, as in `<(journalctl)`, or a file that does not know its size.
        unpack::stream(reading, &member, &mut file);
    }
    Ok(())
}
