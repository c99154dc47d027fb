//! Narrows a fleet's report to some verdicts, categories or pools.

use std::collections::BTreeSet;

use clap::Args;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::common::Common;
use super::status::Failure;
use crate::fleet::{Entry, Row, ShardMark};
use crate::report::{Category, Report, Verdict};

#[derive(Args, Default)]
#[command(next_help_heading = "Filters")]
pub(super) struct Filter {
    /// Report only nodes with one of these verdicts, such as failed,degraded
    #[arg(long, value_name = "VERDICT", value_delimiter = ',', value_parser = by_name::<Verdict>)]
    verdict: Vec<Verdict>,
    /// Report only nodes whose first cause is in one of these categories, such as dns,tls
    #[arg(long, value_name = "CATEGORY", value_delimiter = ',', value_parser = by_name::<Category>)]
    category: Vec<Category>,
    /// Report only nodes in one of these pools
    #[arg(long, alias = "nodepool", value_name = "POOL", value_delimiter = ',')]
    pool: Vec<String>,
}

/// Readies rows for the report: filters them by their real names, and only then anonymizes them.
pub(super) struct Sieve<'a> {
    filter: &'a Filter,
    anonymize: bool,
    pools_seen: Mutex<BTreeSet<String>>,
}

impl Filter {
    fn is_empty(&self) -> bool {
        self.verdict.is_empty() && self.category.is_empty() && self.pool.is_empty()
    }

    fn keeps(&self, report: &Report) -> bool {
        let category = report.causes.first().map(|cause| cause.category);
        let is_wanted = |pool: &str| self.pool.iter().any(|it| it.trim().eq_ignore_ascii_case(pool));
        (self.verdict.is_empty() || self.verdict.contains(&report.verdict))
            && (self.category.is_empty() || category.is_some_and(|it| self.category.contains(&it)))
            && (self.pool.is_empty() || report.node.pool.as_deref().is_some_and(is_wanted))
    }
}

impl<'a> Sieve<'a> {
    pub(super) fn new(filter: &'a Filter, common: &Common) -> Self {
        Self { filter, anonymize: common.anonymize, pools_seen: Mutex::default() }
    }

    /// An unreadable input always stays, since it could be any node.
    pub(super) fn prepare(&self, mut entry: Entry) -> Entry {
        if !self.filter.is_empty() {
            // A filtered shard can promise no number of rows.
            entry.shard = entry.shard.map(|mark| ShardMark { rows: 0, all_rows: 0, ..mark });
            if let Row::Report(report) = &entry.row {
                entry.is_filtered_out = !self.filter.keeps(report);
                self.pools_seen
                    .lock()
                    .extend(report.node.pool.as_ref().map(|pool| pool.to_ascii_lowercase()));
            }
        }
        if self.anonymize { entry.anonymized() } else { entry }
    }

    /// Refuses a pool that no node is in: a misspelt name must not pass for a pool with no problem.
    pub(super) fn check_pools(&self) -> Result<(), Failure> {
        let seen = self.pools_seen.lock();
        let is_unknown = |pool: &&String| !seen.contains(&pool.trim().to_ascii_lowercase());
        let Some(pool) = self.filter.pool.iter().find(is_unknown) else { return Ok(()) };
        let advice = match Vec::from_iter(seen.iter().map(String::as_str)).join(", ").as_str() {
            "" => "no input names its pool, so leave out --pool".to_owned(),
            pools => format!("the pools are {pools}"),
        };
        Err(Failure(format!("no node is in the pool {pool}; {advice}")))
    }
}

/// The value that a JSON report spells `name`, in any letter case.
fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    let name = name.trim().to_ascii_lowercase().replace('_', "-");
    T::deserialize(StrDeserializer::<Error>::new(&name))
        .map_err(|it| it.to_string().replace("variant", "name"))
}
