//! The command line: arguments, and a short file per command.

mod args;
mod az;
mod batch;
mod common;
mod endpoints;
mod explain;
mod filter;
mod fleet;
mod generate;
mod grep;
mod help;
mod inspect;
mod job;
mod listing;
mod merge;
mod node;
mod output;
mod rules;
mod show;
mod ssh;
mod status;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::redact::Redacted;
use crate::report::SCHEMA_VERSION;
use args::{Arguments, Command};
use common::{Common, Format};
use status::{Failure, TROUBLE, note};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Arguments { command, inputs, common } = Arguments::try_parse().unwrap_or_else(help::exit);
    let is_small = command.is_none() && inputs.iter().chain(&common.baseline).all(|path| is_small_file(path));
    let status =
        prepare(&common, if is_small { Some(1) } else { common.jobs }).and_then(|()| match command {
            None => node::diagnose(&inputs, &common),
            Some(Command::Batch(arguments)) => batch::run(&arguments, &common),
            Some(Command::Merge(arguments)) => merge::run(&arguments, &common),
            Some(Command::Az(arguments)) => az::run(&arguments, &common),
            Some(Command::Ssh(arguments)) => ssh::run(&arguments, &common),
            Some(Command::Timeline { inputs }) => node::timeline(&inputs, &common),
            Some(Command::Inspect { inputs }) => inspect::run(&inputs, &common),
            Some(Command::Show(arguments)) => show::run(&arguments, &common),
            Some(Command::Grep(arguments)) => grep::run(&arguments, &common),
            Some(Command::Endpoints(arguments)) => endpoints::run(&arguments, &common),
            Some(Command::Explain { what }) => explain::run(&what.join(" "), &common),
            Some(Command::Rules(action)) => rules::run(&action, &common),
            Some(Command::Generate(what)) => generate::run(what, Arguments::command(), &common),
        });
    ExitCode::from(status.unwrap_or_else(|Failure(message)| {
        note(&message);
        if matches!(common.format, Format::Json) {
            let error =
                serde_json::json!({"schema_version": SCHEMA_VERSION, "error": Redacted::new(&message)});
            let _ = writeln!(io::stdout(), "{error:#}");
        }
        TROUBLE
    }))
}

/// Threads would take a large part of a paste's time to start, and save little on an archive this small.
fn is_small_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.is_file() && it.len() <= 16 << 10)
}

fn prepare(common: &Common, jobs: Option<u16>) -> Result<(), Failure> {
    if common.verbose > 1 {
        tracing_subscriber::fmt()
            .with_writer(io::stderr)
            .log_internal_errors(false)
            .with_max_level(tracing::Level::DEBUG)
            .init();
    }
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).use_current_thread();
    threads.build_global().map_err(|error| Failure(format!("cannot start threads ({error}); try --jobs 1")))
}
