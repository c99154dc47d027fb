//! Directories: a live node, a mounted disk, an unpacked bundle or a folder of logs.

mod listing;
mod root;

use std::io;
use std::path::Path;

use super::blob::Blob;
use super::member::Listed;
use super::reading::{Reading, Refused};
use super::unpack;
use listing::{Listing, Location};
use root::Root;

const VAR_LOG: &str = "var/log";

/// What is read besides, when the input is a node's `var/log`.
const BESIDE_VAR_LOG: [&str; 2] = ["var/lib/waagent", "etc"];

pub(super) fn read(reading: &Reading<'_>, directory: &Path) -> io::Result<()> {
    let directory = directory.canonicalize()?;
    let above_var_log = directory.ancestors().nth(2).filter(|_| directory.ends_with(VAR_LOG));
    let root = Root(above_var_log.unwrap_or(&directory).to_owned());
    let mut listing = Listing::new(reading, &root);
    if list(&mut listing, root.is_system(), above_var_log.is_some()).is_ok() {
        reading.read_all(listing.finish(), |file| {
            if let Err(error) = read_file(reading, file) {
                reading.lose_to_error(&file.member.name, &error, file.member.is_decisive());
            }
        });
    }
    Ok(())
}

/// Whether `directory` is a machine's whole file system.
pub(super) fn is_system(directory: &Path) -> bool {
    Root(directory.to_owned()).is_system()
}

fn list(listing: &mut Listing<'_>, is_system: bool, is_var_log: bool) -> Result<(), Refused> {
    let folder = if is_var_log { VAR_LOG } else { "" };
    if is_system {
        listing.add_known_places(folder)?
    } else {
        listing.add_everything(folder)?
    }
    if is_var_log {
        BESIDE_VAR_LOG.into_iter().try_for_each(|folder| listing.add_known_places(folder))?;
    }
    Ok(())
}

fn read_file(reading: &Reading<'_>, listed: &Listed<Location>) -> io::Result<()> {
    let Listed { member, location, .. } = listed;
    let file = root::open(&location.path)?;
    let metadata = file.metadata()?;
    if root::identity(&location.path, &metadata) != location.identity || metadata.len() < listed.size {
        let what = "it was rotated while the logs were read, so lines may be missing; run again";
        reading.lose(&member.name, what, member.is_decisive());
    }
    if metadata.is_file() {
        unpack::blob(reading, member, Blob::File(&file, metadata.len()));
    }
    Ok(())
}
