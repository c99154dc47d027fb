//! The kernel's own text: files of `/proc`, and `sysctl -a`.

use super::{Facts, Found, percent, unless_empty};

/// Tables of the kernel, each with the settings that give its count and its size.
const LIMITS: [(&str, &str, &str); 2] = [
    ("conntrack", "net.netfilter.nf_conntrack_count", "net.netfilter.nf_conntrack_max"),
    ("files", "fs.file-nr", "fs.file-max"),
];

pub(super) fn uptime(text: &str) -> Found<'_> {
    let line = text.lines().next()?;
    let seconds: u64 = line.trim_start().split(['.', ' ']).next()?.parse().ok()?;
    Some(vec![(Facts::of("uptime").with("seconds", seconds), line)])
}

pub(super) fn memory(text: &str) -> Found<'_> {
    let kib = |name: &str| {
        let line = text.lines().find(|line| line.starts_with(name))?;
        Some((line.split_whitespace().nth(1)?.parse::<u64>().ok()?, line))
    };
    let ((total, _), (available, line)) = (kib("MemTotal:")?, kib("MemAvailable:")?);
    let facts = Facts::of("memory")
        .with("used", percent(total.saturating_sub(available), total)?)
        .with("available_mib", available >> 10)
        .with("total_mib", total >> 10);
    Some(vec![(facts, line)])
}

pub(super) fn load(text: &str) -> Found<'_> {
    let line = text.lines().next()?;
    let mut averages = line.split_whitespace().map(|word| word.parse::<f64>().ok());
    let mut facts = Facts::of("load");
    for minutes in ["one", "five", "fifteen"] {
        facts = facts.with(minutes, averages.next()??);
    }
    Some(vec![(facts, line)])
}

pub(super) fn version(text: &str) -> Found<'_> {
    let version = text.strip_prefix("Linux version ")?.split_whitespace().next()?;
    Some(vec![(Facts::of("linux").with("version", version), version)])
}

pub(super) fn settings(text: &str) -> Found<'_> {
    let all = || text.lines().filter_map(|line| Some((line.split_once(" = ")?, line)));
    let number = |wanted: &str| {
        let ((_, value), line) = all().find(|((key, _), _)| *key == wanted)?;
        Some((value.split_whitespace().next()?.parse::<u64>().ok()?, line))
    };
    let limits = LIMITS.into_iter().filter_map(|(name, count, size)| {
        let ((count, line), (size, _)) = (number(count)?, number(size)?);
        Some((
            Facts::of("limit").with("name", name).with("used", percent(count, size)?).with("size", size),
            line,
        ))
    });
    let each =
        all().map(|((key, value), line)| (Facts::of("sysctl").with("key", key).with("value", value), line));
    unless_empty(each.chain(limits))
}
