//! Tells from the rows that arrived which shards did not.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::report::Redacted;

const MOST_NAMED: usize = 10;

/// What each row of `batch --shard` says of its run. A header line would break programs that take every line
/// for a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ShardMark {
    pub(crate) index: u64,
    pub(crate) count: u64,
    /// This shard writes at least so many rows.
    pub(crate) rows: usize,
    /// All the shards together write at least so many.
    pub(crate) all_rows: usize,
}

/// The shards seen so far, by the number of shards in their run.
#[derive(Default)]
pub(crate) struct ShardLedger(BTreeMap<u64, Run>);

#[derive(Default)]
struct Run {
    promised: usize,
    shards: BTreeMap<u64, Arrived>,
}

#[derive(Default)]
struct Arrived {
    promised: usize,
    inputs: BTreeSet<Redacted>,
}

impl ShardLedger {
    pub(crate) fn add(&mut self, mark: ShardMark, input: &Redacted) {
        let run = self.0.entry(mark.count).or_default();
        run.promised = run.promised.max(mark.all_rows);
        let shard = run.shards.entry(mark.index).or_default();
        shard.promised = shard.promised.max(mark.rows);
        shard.inputs.insert(input.clone());
    }

    /// A sentence for each certain loss.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        for (&count, run) in &self.0 {
            match run.absent(count) {
                _ if !run.lacks_rows() => {}
                (0, _) => {}
                (1, name) => gaps.push(format!("shard {name} is missing; add its file, or run it again")),
                (_, names) => {
                    gaps.push(format!("shards {names} are missing; add their files, or run them again"))
                }
            }
            for (index, shard) in run.shards.iter().filter(|(_, it)| it.inputs.len() < it.promised) {
                let (arrived, promised) = (shard.inputs.len(), shard.promised);
                gaps.push(format!(
                    "shard {index}/{count} has only {arrived} of its {promised} rows; run it again"
                ));
            }
        }
        gaps
    }

    /// A sentence for each run whose absent shards may have had nothing to write, unless `empty_files` account
    /// for them.
    pub(crate) fn doubts(&self, empty_files: usize) -> Vec<String> {
        let doubt = |(&count, run): (&u64, &Run)| {
            let (absent, names) = run.absent(count);
            (absent > empty_files as u64 && !run.lacks_rows())
                .then(|| format!("no row comes from shard {names}; it is missing, unless it had no nodes"))
        };
        self.0.iter().filter_map(doubt).collect()
    }
}

impl Run {
    fn lacks_rows(&self) -> bool {
        self.shards.values().map(|shard| shard.promised).fold(0, usize::saturating_add) < self.promised
    }

    /// How many of `count` shards gave no row, and the first of them by name.
    fn absent(&self, count: u64) -> (u64, String) {
        let absent = count - self.shards.range(..count).count() as u64;
        let indices = (0..count).filter(|index| !self.shards.contains_key(index));
        let mut names: Vec<_> = indices.take(MOST_NAMED).map(|index| format!("{index}/{count}")).collect();
        if let more @ 1.. = absent - names.len() as u64 {
            names.push(format!("and {more} more"));
        }
        (absent, names.join(", "))
    }
}
