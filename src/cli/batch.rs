//! `aks-triage batch DIR...`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::common::{Common, Format};
use super::filter::{Filter, Sieve};
use super::fleet::{FORMATS, FleetOutput};
use super::job::{Job, Outcome};
use super::output::Output;
use super::status::{Failure, Status, note};
use crate::fleet::{Entry, ShardMark};
use crate::source::discover::{self, Found, Role};
use crate::{Options, Rules};

const SKIPPED_SHOWN: usize = 5;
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
    #[command(flatten)]
    filter: Filter,
}

#[derive(Clone, Copy)]
struct Shard {
    index: u64,
    count: u64,
}

/// What one run has to do.
pub(super) struct Share {
    jobs: Vec<Job>,
    mark: Option<ShardMark>,
    /// Whether another shard has something to diagnose.
    others_have_rows: bool,
}

pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    common.require_format("a fleet's report", &FORMATS)?;
    if common.baseline.is_some() {
        let advice =
            "batch compares each group with the healthy nodes that it finds, so put that node in the folder";
        return Err(Failure(format!("--baseline is for one node; {advice}")));
    }
    let rules = common.load_rules()?;
    let share = search(arguments)?;
    let inputs: Vec<PathBuf> = share.jobs.iter().flat_map(Job::files).collect();
    let mut output = FleetOutput::new(Output::open(common, &inputs)?, common.format);
    let sieve = Sieve::new(&arguments.filter, common);
    let has_rows = diagnose_all(&share, rules, &sieve, &mut output, common)?;
    if !has_rows && !share.others_have_rows {
        return Err(no_node(&arguments.folders));
    }
    if arguments.shard.is_none() {
        sieve.check_pools()?;
    }
    output.finish().map(|status| if arguments.exit_zero { 0 } else { status })
}

/// Adds the rows of every job to `output`. Returns whether there were any.
pub(super) fn diagnose_all(
    share: &Share,
    rules: &Rules,
    sieve: &Sieve,
    output: &mut FleetOutput,
    common: &Common,
) -> Result<bool, Failure> {
    let options = Options { anonymize: false, all_neighbours: false, ..common.options() };
    let bar = progress_bar(share.jobs.len(), common);
    let mut skipped = Vec::new();
    let prepare = |entry| sieve.prepare(Entry { shard: share.mark, ..entry });
    let outcome = |job: &Job| match job.run(rules, &options) {
        Outcome::Rows(entries) => Outcome::Rows(entries.into_iter().map(prepare).collect()),
        skipped => skipped,
    };
    let result = in_parallel(&share.jobs, outcome, |job, outcome| {
        bar.inc(1);
        let mut add = |entries: Vec<Entry>| entries.into_iter().try_for_each(|entry| output.add(entry));
        match outcome {
            Outcome::Rows(entries) if common.format == Format::Jsonl => bar.suspend(|| add(entries))?,
            Outcome::Rows(entries) => add(entries)?,
            Outcome::Skipped(why) => skipped.push(format!("{} ({why})", job.path().display())),
        }
        Ok(())
    });
    bar.finish_and_clear();
    result?;
    let has_rows = skipped.len() < share.jobs.len();
    tell_skipped(skipped, common);
    Ok(has_rows)
}

impl Share {
    pub(super) fn whole(jobs: Vec<Job>) -> Self {
        Self { jobs, mark: None, others_have_rows: false }
    }
}

/// This shard's share of what the folders hold. A folder with no node is a row, unless all are like it.
fn search(Arguments { folders, shard, .. }: &Arguments) -> Result<Share, Failure> {
    if folders.iter().any(|folder| folder == Path::new("-")) {
        return Err(Failure("batch reads folders and files; for a pasted error, use aks-triage -".into()));
    }
    let (mut share, mut has_any) = (Vec::new(), false);
    // A folder that is given twice still gives each row once.
    let mut sure_rows = BTreeMap::new();
    for folder in folders {
        let mut jobs = Job::all(folder, discover::discover(folder)?);
        if jobs.iter().any(|job| !job.is_skipped()) {
            has_any = true;
        } else if folders.len() > 1 {
            let role = Role::Unreadable(format!("it {NO_NODE}"));
            jobs.push(Job::Found(Found { path: folder.clone(), role }));
        }
        for job in jobs {
            let is_ours = shard.is_none_or(|shard| shard.holds(folder, &job.path()));
            if shard.is_some() && job.surely_gives_a_row() {
                sure_rows.insert(job.name(), is_ours);
            }
            share.extend(is_ours.then_some(job));
        }
    }
    if !has_any {
        share.retain(Job::is_skipped);
    }
    let (rows, all_rows) = (sure_rows.values().filter(|&&is_ours| is_ours).count(), sure_rows.len());
    let mark = shard.map(|Shard { index, count }| ShardMark { index, count, rows, all_rows });
    Ok(Share { jobs: share, mark, others_have_rows: has_any && shard.is_some() })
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
