//! `aks-triage batch DIR...`

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::args::Format;
use super::fleet::{FORMATS, FleetOutput};
use super::output::Output;
use super::{Common, Failure, Status, note};
use crate::fleet::Row;
use crate::report::{Node, Redacted, Report, Verdict};
use crate::source::discover::{self, Found, Role};
use crate::{Error, Input, Options, Rules};

const SKIPPED_SHOWN: usize = 5;
const NO_SIGN: Outcome = Outcome::Skipped("no sign of a node");
const NO_NODE: &str = "holds no bundle, node log or error message; give the folder that the bundles are in";

#[derive(Args)]
pub(super) struct Arguments {
    /// A folder to search, at any depth, or a file that is one node
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Diagnose only share K of N, counted from 0. Join the shares' JSON Lines with merge
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Exit with 0 once the report is written, whatever it says
    #[arg(long)]
    exit_zero: bool,
}

#[derive(Clone, Copy)]
struct Shard {
    index: u64,
    count: u64,
}

/// What became of something in the folder.
enum Outcome {
    Row(Row),
    Skipped(&'static str),
}

pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    common.require_format("a fleet's report", &FORMATS)?;
    if common.baseline.is_some() {
        let advice =
            "batch compares each group with the healthy nodes that it finds, so put that node in the folder";
        return Err(Failure(format!("--baseline is for one node; {advice}")));
    }
    let (rules, options) = (common.load_rules()?, Options { anonymize: false, ..common.options() });
    let (found, has_any) = search(arguments)?;
    let inputs: Vec<PathBuf> = found.iter().flat_map(Found::inputs).cloned().collect();
    let mut output = FleetOutput::new(Output::open(common, &inputs)?, common.format);

    let bar = progress_bar(found.len(), common);
    let mut skipped = Vec::new();
    let outcome = |found: &Found| match diagnose(found, rules, &options) {
        Outcome::Row(row) if common.anonymize => Outcome::Row(row.anonymized(&name(found))),
        Outcome::Row(row) => Outcome::Row(row.named(&name(found))),
        skipped => skipped,
    };
    let result = in_parallel(&found, outcome, |found, outcome| {
        bar.inc(1);
        match outcome {
            Outcome::Row(row) if common.format == Format::Jsonl => bar.suspend(|| output.add(row))?,
            Outcome::Row(row) => output.add(row)?,
            Outcome::Skipped(why) => skipped.push(format!("{} ({why})", found.path.display())),
        }
        Ok(())
    });
    bar.finish_and_clear();
    result?;

    let has_rows = skipped.len() < found.len();
    let others_have_rows = has_any && arguments.shard.is_some();
    tell_skipped(skipped, common);
    if !has_rows && !others_have_rows {
        return Err(no_node(&arguments.folders));
    }
    output.finish().map(|status| if arguments.exit_zero { 0 } else { status })
}

/// This shard's share of what the folders hold, and whether any shard has something to diagnose. A folder
/// with no node is a row, unless all are like it.
fn search(Arguments { folders, shard, .. }: &Arguments) -> Result<(Vec<Found>, bool), Failure> {
    if folders.iter().any(|folder| folder == Path::new("-")) {
        return Err(Failure("batch reads folders and files; for a pasted error, use aks-triage -".into()));
    }
    let (mut share, mut has_any) = (Vec::new(), false);
    for folder in folders {
        let mut found = discover::discover(folder)?;
        if found.iter().any(|it| !matches!(it.role, Role::Skipped(_))) {
            has_any = true;
        } else if folders.len() > 1 {
            found.push(Found { path: folder.clone(), role: Role::Unreadable(format!("it {NO_NODE}")) });
        }
        share.extend(found.into_iter().filter(|it| shard.is_none_or(|shard| shard.holds(folder, &it.path))));
    }
    if !has_any {
        share.retain(|it| matches!(it.role, Role::Skipped(_)));
    }
    Ok((share, has_any))
}

fn no_node(folders: &[PathBuf]) -> Failure {
    match folders {
        [folder] => Failure(format!("{} {NO_NODE}", folder.display())),
        _ => Failure(format!("each of these folders {NO_NODE}")),
    }
}

/// Calls `work` on each item and hands the result to `take`, until that fails.
///
/// Each thread takes its next item only when its last is done. With a parallel iterator, a thread that waits
/// for part of one bundle would start another on the same stack, without bound.
fn in_parallel<T: Sync, R>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    take: impl FnMut(&T, R) -> Result<(), Failure> + Send,
) -> Result<(), Failure> {
    let (next, take) = (AtomicUsize::new(0), Mutex::new(take));
    let all_here = Barrier::new(rayon::current_num_threads());
    let outcomes = rayon::broadcast(|_| {
        // A late thread might otherwise enter this loop from within another's bundle, and hold that up.
        all_here.wait();
        while let Some(item) = items.get(next.fetch_add(1, Relaxed)) {
            let result = work(item);
            let taken = take.lock()(item, result);
            taken.inspect_err(|_| next.store(items.len(), Relaxed))?;
        }
        Ok(())
    });
    outcomes.into_iter().collect()
}

fn diagnose(found: &Found, rules: &Rules, options: &Options) -> Outcome {
    let error = |text: String| Outcome::Row(Row::Error { input: name(found), error: Redacted::new(&text) });
    match &found.role {
        Role::Skipped(why) => return Outcome::Skipped(why),
        Role::Unreadable(why) => return error(why.clone()),
        Role::Node(_) | Role::Candidate => {}
    }
    let inputs: Vec<_> = found.inputs().iter().map(Input::path).collect();
    let is_candidate = found.role == Role::Candidate;
    let report = match crate::diagnose(&inputs, rules, options) {
        Ok(report) if is_candidate && shows_no_node(&report) => return NO_SIGN,
        Err(Error::NoLogs { .. }) if is_candidate => return NO_SIGN,
        Err(Error::SeveralNodes { count, .. }) => {
            return error(format!("it holds the logs of {count} nodes; unpack it and give the folder"));
        }
        Ok(report) => report,
        Err(reason) => return error(reason.to_string()),
    };
    match report.coverage.problems.first() {
        // All such reports have one fingerprint, and would count as copies of each other.
        Some(loss) if report.coverage.read.is_empty() => error(loss.what.to_string()),
        _ => Outcome::Row(Row::Report(Box::new(report))),
    }
}

fn shows_no_node(report: &Report) -> bool {
    report.verdict == Verdict::Inconclusive
        && report.causes.is_empty()
        && report.provisioning.exit_code.is_none()
        && report.node == Node::default()
        && report.timeline.events.is_empty()
        && report.coverage.problems.is_empty()
}

fn name(found: &Found) -> Redacted {
    Redacted::new(&found.path.to_string_lossy())
}

/// It draws only if stderr is a terminal.
fn progress_bar(length: usize, common: &Common) -> ProgressBar {
    match ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left") {
        Ok(style) if common.verbose < 2 => ProgressBar::new(length as u64).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

fn tell_skipped(mut skipped: Vec<String>, common: &Common) {
    skipped.sort();
    let shown = if common.verbose > 0 { usize::MAX } else { SKIPPED_SHOWN };
    skipped.iter().take(shown).for_each(|file| note(&format!("skipped {file}")));
    if let more @ 1.. = skipped.len().saturating_sub(shown) {
        note(&format!("skipped {more} more (-v lists them)"));
    }
}

impl Shard {
    /// Goes by the path below `folder`, so that machines agree wherever each has mounted it.
    fn holds(self, folder: &Path, path: &Path) -> bool {
        let below = path.strip_prefix(folder).ok().filter(|below| *below != Path::new(""));
        let parts = below.map_or_else(|| path.file_name().into_iter().collect(), Vec::from_iter);
        let key: Vec<_> = parts.into_iter().map(|part| part.to_string_lossy()).collect();
        xxh3_64(key.join("/").as_bytes()) % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
        match numbers {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            _ => Err("give K/N with K from 0 and below N, such as 0/3, 1/3 or 2/3"),
        }
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn no_more_items_are_open_than_there_are_threads() {
        let (open, mut most, mut sum) = (AtomicUsize::new(0), 0, 0);
        let work = |item: &u64| {
            let count = open.fetch_add(1, Relaxed) + 1;
            (0..64).into_par_iter().for_each(|_| std::thread::yield_now());
            open.fetch_sub(1, Relaxed);
            (count, *item)
        };
        let take = |_: &u64, (count, item)| {
            (most, sum) = (most.max(count), sum + item);
            Ok(())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        pool.install(|| in_parallel(&Vec::from_iter(1..=100), work, take)).unwrap();
        assert!(most <= 4, "{most}");
        assert_eq!(sum, 5050);
    }
}
