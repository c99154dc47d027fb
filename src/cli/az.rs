//! `aks-triage az -g GROUP -n CLUSTER`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::batch::{Share, diagnose_all};
use super::common::Common;
use super::filter::{Filter, Sieve};
use super::fleet::{FORMATS, FleetOutput};
use super::job::Job;
use super::output::Output;
use super::status::{Failure, Status, note};
use crate::az::{self, Az, Cluster, Query};

/// Each is a Python process, and Resource Manager throttles.
const CALLS_AT_ONCE: u16 = 4;

#[derive(Args)]
pub(super) struct Arguments {
    /// The cluster's resource group
    #[arg(long, short = 'g', value_name = "GROUP", value_parser = name)]
    resource_group: String,
    /// The cluster's name
    #[arg(long, short, value_name = "CLUSTER", value_parser = name)]
    name: String,
    /// Ask only about this node pool
    #[arg(long, aliases = ["pool", "nodepool-name"], value_name = "POOL", value_parser = name)]
    nodepool: Option<String>,
    /// A subscription's name or id [default: that of az]
    #[arg(long, value_name = "NAME")]
    subscription: Option<String>,
    /// Read this much of the activity log, for instances that are already deleted
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..=89 * 24))]
    hours: u32,
    /// Also run a read-only script on each failed instance, for a digest of its logs
    #[arg(long)]
    run_command: bool,
    /// Also save the replies, unredacted. `aks-triage batch DIR` gives the same report
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Stop each call of az after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 180, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Exit with 0 once the report is written, whatever it says
    #[arg(long)]
    exit_zero: bool,
}

pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    common.require_format("a fleet's report", &FORMATS)?;
    if common.baseline.is_some() {
        return Err(Failure("--baseline is for one node's logs; leave it out".into()));
    }
    let rules = common.load_rules()?;
    let folder = arguments.save.as_deref();
    if let Some(folder) = folder.filter(|folder| folder.join(az::INDEX).exists()) {
        let why = "holds a saved cluster, whose instances may be gone by now";
        return Err(Failure(format!("{} {why}; choose another --save", folder.display())));
    }
    let mut output = FleetOutput::new(Output::open(common, &[])?, common.format);

    let announce = |call: &str| {
        if common.verbose > 0 {
            note(call);
        }
    };
    let az = Az {
        timeout: Duration::from_secs(arguments.timeout.into()),
        at_once: common.jobs.unwrap_or(CALLS_AT_ONCE).into(),
        announce: &announce,
    };
    let query = Query {
        subscription: arguments.subscription.as_deref(),
        group: &arguments.resource_group,
        name: &arguments.name,
        pool: arguments.nodepool.as_deref(),
        hours: arguments.hours,
    };
    let mut cluster = az::survey(&az, &query).map_err(Failure)?;
    // Run-command can take minutes, and an interrupt must not lose what has arrived.
    let mut saved = save(&cluster, folder);
    if arguments.run_command {
        az::fetch_digests(&az, &mut cluster);
        saved = save(&cluster, folder);
    }
    if let (Ok(()), Some(folder)) = (&saved, folder) {
        note(&format!("saved {}; it is unredacted and may hold secrets", folder.display()));
    }

    let share = Share::whole(Job::of_cluster(cluster, Path::new("")));
    diagnose_all(&share, rules, &Sieve::new(&Filter::default(), common), &mut output, common)?;
    let status = output.finish()?;
    saved.map(|()| if arguments.exit_zero { 0 } else { status })
}

fn save(cluster: &Cluster, folder: Option<&Path>) -> Result<(), Failure> {
    let Some(folder) = folder else { return Ok(()) };
    az::save(cluster, folder).map_err(|error| {
        Failure(format!("cannot save to {}: {}; choose another --save", folder.display(), error.kind()))
    })
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_name = az::is_name(text.trim());
    is_name.then(|| text.trim().to_owned()).ok_or("give the bare name: letters, digits, and - _ . ( )")
}
