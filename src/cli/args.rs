//! The arguments. Help, completions and the man page all come from here.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, ColorChoice, Parser, Subcommand, ValueEnum};

use super::{Failure, generate, rules, ssh};
use crate::window::{TypedTime, Window};
use crate::{Input, Limits, Options, Rules};

const EXAMPLES: &str = "\
Examples:
  aks-triage aks_logs.zip                      a bundle
  sudo aks-triage /                            the node that it runs on
  pbpaste | aks-triage -                       a pasted error
  aks-triage bad.zip --baseline good.zip       what only the bad node has
  aks-triage ssh azureuser@10.224.0.5          a failed instance
  aks-triage az -g my-group -n my-cluster      a node pool that is Failed
  aks-triage batch bundles/                    a folder, as a few incidents
  aks-triage explain 52                        an exit code

Exit status:
  0 healthy   1 failed or degraded   2 the tool could not do its job   3 inconclusive";

/// Tells you why an Azure Kubernetes node failed, with proof and a fix
#[derive(Parser)]
#[command(name = "aks-triage", version, after_help = EXAMPLES, max_term_width = 110)]
#[command(arg_required_else_help = true, subcommand_negates_reqs = true, disable_help_subcommand = true)]
#[command(override_usage = "aks-triage [OPTIONS] <INPUT>...\n       aks-triage [OPTIONS] <COMMAND>")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A bundle, a directory (/, /var/log, /host), a log, a saved error or report, or - for stdin. Several
    /// together are one node
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Diagnose every node under a folder, and group them by cause
    Batch(super::batch::Arguments),
    /// Make one fleet report from the JSON Lines of several batch runs
    Merge(super::merge::Arguments),
    /// Diagnose a cluster's failed instances, asked of your own az
    Az(super::az::Arguments),
    /// Capture a node's logs over SSH and diagnose them
    Ssh(ssh::Arguments),
    /// Show what happened, in order, across all of a node's logs
    Timeline {
        /// As for a diagnosis
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,
    },
    /// List a node's facts, and each log with its kind, size and time span
    Inspect {
        /// As for a diagnosis
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,
    },
    /// Print the lines around a quote, redacted
    Show(super::show::Arguments),
    /// Search every log, redacted; exit 0 with a match and 1 with none
    Grep(super::grep::Arguments),
    /// List every host that a node needs, and what its logs show of each
    Endpoints(super::endpoints::Arguments),
    /// Explain an exit code, an error name or a rule, or search the rules for words
    Explain {
        /// Such as 52, ERR_CNI_DOWNLOAD_TIMEOUT, dns.public-name, or a phrase from an error
        #[arg(required = true)]
        what: Vec<String>,
    },
    /// List or test the rules in force, or ask why one fired
    #[command(subcommand)]
    Rules(rules::Action),
    /// Print shell completions, the man page, a JSON Schema or the rule reference
    #[command(subcommand)]
    Generate(generate::What),
}

/// The options that every command takes.
#[derive(Args)]
pub(super) struct Common {
    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to FILE, whole or not at all
    #[arg(long, short, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Add the rule files in DIR, which may replace or switch off built-in rules
    #[arg(long, global = true, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// Compare with this healthy node
    #[arg(long, global = true, value_name = "INPUT")]
    pub baseline: Option<PathBuf>,
    /// Swap names, ids and addresses for stable aliases, for a public ticket
    #[arg(long, global = true)]
    pub anonymize: bool,
    /// Use N threads [default: one per core]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// When to use colour; auto means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// List all evidence and every line set aside; twice also logs each file to stderr
    #[arg(long, short, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// Answer as of TIME: 2024-06-13T03:10:00Z, '2024-06-13 03:10', 03:10, or 2h before the logs end. UTC
    /// unless it gives an offset
    #[arg(long, global = true, value_name = "TIME", conflicts_with = "until", help_heading = "Time")]
    at: Option<TypedTime>,
    /// Leave out what was over before TIME
    #[arg(long, global = true, value_name = "TIME", help_heading = "Time")]
    since: Option<TypedTime>,
    /// Leave out what came after TIME
    #[arg(long, global = true, value_name = "TIME", help_heading = "Time")]
    until: Option<TypedTime>,
    /// Refuse an input that unpacks to more than SIZE [default: 16G]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    max_bytes: Option<u64>,
    /// Refuse an input with more than N files
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().max_entries, help_heading = "Limits")]
    max_entries: u64,
    /// Refuse archives nested more than N deep
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().max_nesting, help_heading = "Limits")]
    max_nesting: u32,
    /// Scan a line longer than SIZE in pieces [default: 256K]
    #[arg(long, global = true, value_name = "SIZE", value_parser = line_size, help_heading = "Limits")]
    max_line: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Brief,
    Json,
    Jsonl,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Html,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

impl Common {
    /// They live as long as the process, which is quicker to end than they are to free.
    pub(super) fn load_rules(&self) -> Result<&'static Rules, Failure> {
        Ok(Box::leak(Box::new(Rules::load(&self.rules)?)))
    }

    pub(super) fn options(&self) -> Options {
        let usual = Limits::default();
        let limits = Limits {
            max_bytes: self.max_bytes.unwrap_or(usual.max_bytes),
            max_entries: self.max_entries,
            max_nesting: self.max_nesting,
            max_line: self.max_line.unwrap_or(usual.max_line),
        };
        let baseline = self.baseline.as_deref().map(input);
        Options { limits, baseline, anonymize: self.anonymize, window: self.window() }
    }

    pub(super) fn window(&self) -> Window {
        Window { since: self.since, until: self.at.or(self.until), is_moment: self.at.is_some() }
    }

    /// Refuses a format that `what` does not come in.
    pub(super) fn require_format(&self, what: &str, offered: &[Format]) -> Result<(), Failure> {
        if offered.contains(&self.format) {
            return Ok(());
        }
        let offered: Vec<_> = offered.iter().map(ToString::to_string).collect();
        Err(Failure(format!("{what} has no {} form; use --format {}", self.format, offered.join(", "))))
    }
}

pub(super) fn input(path: &Path) -> Input {
    if path == Path::new("-") { Input::stdin() } else { Input::path(path) }
}

/// A number of bytes, perhaps with K, M, G or T.
pub(super) fn size(text: &str) -> Result<u64, String> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|known| *known == unit.to_uppercase().trim_end_matches(['I', 'B']));
    let bytes = digits
        .parse::<u64>()
        .ok()
        .zip(power)
        .and_then(|(number, power)| number.checked_mul(1 << (10 * power)));
    bytes.ok_or_else(|| "give a whole number of bytes, or one with K, M, G or T, such as 32G".into())
}

fn line_size(text: &str) -> Result<usize, String> {
    let bytes = usize::try_from(size(text)?).ok().filter(|bytes| (16 << 10..=1 << 30).contains(bytes));
    bytes.ok_or_else(|| "give a size from 16K to 1G".into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_take_units() {
        assert_eq!(
            ["7", "2k", "3MiB", "1GB"].map(|text| super::size(text).unwrap()),
            [7, 2 << 10, 3 << 20, 1 << 30]
        );
        assert!(["", "1.5G", "-1", "99999999999T"].iter().all(|text| super::size(text).is_err()));
    }
}
