//! The list of losses that an SSH capture stores beside the logs, so that a saved capture is diagnosed
//! like the live one. Each line is a file, a sentence and `decisive` or `minor`, separated by tabs.

use std::io::{self, Read};

use super::member::Member;
use super::reading::Reading;

pub(super) const LOSS_LIST: &str = "capture-problems.txt";
const MAX_BYTES: u64 = 1 << 20;

/// A line of the list.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Loss {
    pub file: String,
    pub what: String,
    pub decisive: bool,
}

impl Loss {
    pub fn line(&self) -> String {
        let weight = if self.decisive { "decisive" } else { "minor" };
        format!("{}\t{}\t{weight}\n", self.file.replace('\t', " "), self.what)
    }
}

/// If `member` is the list, the prefix of the names beside it.
pub(super) fn folder_of_loss_list(member: &Member) -> Option<&str> {
    let folder = member.name.strip_suffix(LOSS_LIST)?;
    (!member.alone && (folder.is_empty() || folder.ends_with('/'))).then_some(folder)
}

pub(super) fn read_loss_list(reading: &Reading<'_>, folder: &str, bytes: &mut dyn Read) -> io::Result<()> {
    let mut list = Vec::new();
    let outcome = bytes.take(MAX_BYTES).read_to_end(&mut list);
    for line in String::from_utf8_lossy(&list).lines().filter(|line| !line.trim().is_empty()) {
        // A line that is cut or garbled still says that something was lost.
        let (file, rest) = line.split_once('\t').unwrap_or((LOSS_LIST, line));
        let (what, weight) = rest.rsplit_once('\t').unwrap_or((rest, "decisive"));
        reading.lose(&format!("{folder}{file}"), what, weight.trim() != "minor");
    }
    if let Err(error) = outcome {
        reading.lose_to_error(&format!("{folder}{LOSS_LIST}"), &error, true);
    }
    Ok(())
}
