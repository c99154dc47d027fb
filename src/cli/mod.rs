//! The command line: arguments, and a short file per command.

mod args;
mod az;
mod batch;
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

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::redact::Redacted;
use crate::report::{SCHEMA_VERSION, Verdict};
use args::{Arguments, Command, Common, Format};

/// The tool could not do its job.
const TROUBLE: u8 = 2;

/// Why a command could not do its job: one sentence with the next step.
#[derive(Debug)]
struct Failure(String);

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        Self(error.to_string())
    }
}

/// A command's exit status, if it did its job.
type Status = Result<u8, Failure>;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Arguments { command, inputs, common } = Arguments::try_parse().unwrap_or_else(help::exit);
    let status = prepare(&common).and_then(|()| match command {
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
        Some(Command::Generate(what)) => generate::run(what, &common),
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

fn prepare(common: &Common) -> Result<(), Failure> {
    if common.verbose > 1 {
        tracing_subscriber::fmt()
            .with_writer(io::stderr)
            .log_internal_errors(false)
            .with_max_level(tracing::Level::DEBUG)
            .init();
    }
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(common.jobs.map_or(0, usize::from)).use_current_thread();
    threads.build_global().map_err(|error| Failure(format!("cannot start threads ({error}); try --jobs 1")))
}

/// Tells the user something on stderr. If that is closed, there is no one to tell.
fn note(message: &str) {
    let _ = writeln!(io::stderr(), "aks-triage: {}", Redacted::new(message));
}

fn status_of(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Healthy => 0,
        Verdict::Failed | Verdict::Degraded => 1,
        Verdict::Inconclusive => 3,
    }
}
