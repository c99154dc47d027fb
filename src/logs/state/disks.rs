//! `/proc/mounts`, and `df` for blocks or for inodes.

use std::collections::BTreeMap;

use super::{Facts, Found, Snapshot, unless_empty};

struct Mount<'a> {
    device: &'a str,
    format: &'a str,
    access: &'static str,
    line: &'a str,
}

/// By mount point. A later mount hides an earlier one in the same place.
fn visible_mounts(text: &str) -> BTreeMap<&str, Mount<'_>> {
    let mount = |line| {
        let [device, place, format, options, _, _] = str::split_whitespace(line).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let access =
            if options.split(',').any(|it| it == "ro" || it == "emergency_ro") { "ro" } else { "rw" };
        Some((place, Mount { device, format, access, line }))
    };
    text.lines().filter_map(mount).collect()
}

pub(super) fn mounts(text: &str) -> Found<'_> {
    unless_empty(visible_mounts(text).into_iter().map(|(place, Mount { device, format, access, line })| {
        let facts = Facts::of("mount").with("mount", place).with("device", device);
        (facts.with("type", format).with("access", access), line)
    }))
}

/// File systems that have no size give no thing.
pub(super) fn usage<'a>(text: &'a str, thing: &str, snapshot: &Snapshot<'_>) -> Found<'a> {
    let mounts = visible_mounts(snapshot.text("mounts").unwrap_or_default());
    let row = |line: &'a str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let at = words.iter().position(|word| word.ends_with('%'))?;
        let (used, place) = (words[at].trim_end_matches('%').parse::<u32>().ok()?, *words.get(at + 1)?);
        let facts = Facts::of(thing).with("mount", place).with("device", words[0]).with("used", used);
        Some((facts.with_known("access", mounts.get(place).map(|mount| mount.access)), line))
    };
    unless_empty(text.lines().filter_map(row))
}
