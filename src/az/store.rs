//! A cluster in a folder: an index, and `POOL/NODE/*.json` for each part.

use std::fs::{DirBuilder, File};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Cluster, Part, State, is_name};

/// The file by which `batch` knows a saved cluster.
pub(crate) const INDEX: &str = "aks-cluster.json";

const VERSION: u32 = 1;
/// Far more than Azure says of one instance, and than the index of 5,000.
const LONGEST_FILE: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Index<C> {
    version: u32,
    cluster: C,
}

/// Writes `cluster` into `folder`, for its owner's eyes only: an extension's output may hold secrets.
pub(crate) fn save(cluster: &Cluster, folder: &Path) -> io::Result<()> {
    for part in &cluster.parts {
        for (path, reply) in part.files(folder).iter().zip(&part.replies) {
            write_private(path, &reply.text)?;
        }
    }
    write_private(&folder.join(INDEX), &serde_json::to_vec_pretty(&Index { version: VERSION, cluster })?)
}

fn write_private(path: &Path, text: &[u8]) -> io::Result<()> {
    let (mut folders, mut options) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    options.write(true).create(true).truncate(true).open(path)?.write_all(text)
}

/// The cluster that is saved in `folder`, or why its index cannot be used. A lost file costs only its part.
pub(crate) fn load(folder: &Path) -> Result<Cluster, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("it is damaged ({error}); save the cluster again");
    let file = File::open(folder.join(INDEX))
        .map_err(|error| format!("it could not be opened ({})", error.kind()))?;
    let index: Index<serde_json::Value> =
        serde_json::from_reader(BufReader::new(file.take(LONGEST_FILE))).map_err(|it| damaged(&it))?;
    if index.version > VERSION {
        return Err("it was written by a newer release; upgrade aks-triage".into());
    }
    let mut cluster = Cluster::deserialize(index.cluster).map_err(|it| damaged(&it))?;
    for part in cluster.parts.iter_mut().filter(|part| !part.replies.is_empty()) {
        if !part.pool.iter().chain([&part.name]).all(|it| is_name(it)) {
            return Err(damaged(&"a name in it is not one that Azure gives"));
        }
        if let Err(error) = read_replies(part, folder) {
            part.state =
                State::Unread(format!("its saved replies cannot be read ({error}); get a fresh copy"));
        }
    }
    Ok(cluster)
}

fn read_replies(part: &mut Part, folder: &Path) -> Result<(), io::ErrorKind> {
    for (path, reply) in part.files(folder).iter().zip(&mut part.replies) {
        let read = File::open(path).and_then(|file| file.take(LONGEST_FILE + 1).read_to_end(&mut reply.text));
        if read.map_err(|error| error.kind())? as u64 > LONGEST_FILE {
            return Err(io::ErrorKind::FileTooLarge);
        }
    }
    Ok(())
}
