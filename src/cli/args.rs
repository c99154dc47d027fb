//! The arguments. Help, completions and the man page all come from here.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::common::Common;
use super::{generate, rules, ssh};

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
#[command(defer = true)]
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
