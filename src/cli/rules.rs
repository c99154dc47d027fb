//! `aks-triage rules list`, `rules test` and `rules why`

use std::path::PathBuf;

use clap::Subcommand;

use super::common::{Common, Format, input};
use super::output::{self, Output};
use super::status::{Failure, Status};
use crate::diagnose::Diagnosis;
use crate::scan::Scan;
use crate::{examples, render};

#[derive(Subcommand)]
pub(super) enum Action {
    /// List the causes that can be found, with their ids
    List,
    /// Run every rule's examples, those under --rules too; exit 1 if one fails
    Test,
    /// Say why a rule did or did not give a cause
    Why {
        /// Its id, as `rules list` gives it
        rule: String,
        /// As for a diagnosis
        #[arg(value_name = "INPUT", required = true)]
        inputs: Vec<PathBuf>,
    },
}

pub(super) fn run(action: &Action, common: &Common) -> Status {
    match action {
        Action::List => list(common),
        Action::Test => test(common),
        Action::Why { rule, inputs } => why(rule, inputs, common),
    }
}

fn list(common: &Common) -> Status {
    common.require_format("the list of rules", &[Format::Text, Format::Json])?;
    let (rules, output) = (common.load_rules()?, Output::open(common, &[])?);
    let entries = render::manual::entries(rules);
    let text =
        if common.format == Format::Json { output::json(&entries)? } else { render::manual::list(&entries) };
    output.finish(&text).map(|()| 0)
}

fn test(common: &Common) -> Status {
    common.require_format("the test of the rules", &[Format::Text])?;
    let (rules, output) = (common.load_rules()?, Output::open(common, &[])?);
    let examples::Tested { examples, failures } = examples::test(rules);
    let lines: String = failures.iter().map(|failure| format!("{failure}\n")).collect();
    let text = format!("{lines}{} of {examples} examples hold\n", examples.saturating_sub(failures.len()));
    output.finish(&text).map(|()| u8::from(!failures.is_empty()))
}

fn why(id: &str, paths: &[PathBuf], common: &Common) -> Status {
    common.require_format("the account of a rule", &[Format::Text, Format::Json])?;
    let (rules, output) = (common.load_rules()?, Output::open(common, paths)?);
    let id = id.to_lowercase();
    let Some(id) = rules.catalogue.origins.keys().find(|known| known.to_lowercase() == id) else {
        return Err(Failure(format!("there is no rule '{id}'; aks-triage rules list gives the ids")));
    };
    if common.anonymize {
        return Err(Failure("rules why has no anonymized form; leave out --anonymize".into()));
    }
    let (options, inputs) = (common.options(), paths.iter().map(|path| input(path)).collect::<Vec<_>>());
    let record = Scan { rules, limits: &options.limits, compares: false }.node(&inputs)?;
    let accounts = Diagnosis::of(&record, rules, options.window)?.why(id);
    let text = if common.format == Format::Json {
        output::json(&accounts)?
    } else {
        render::why(&accounts, output.style)
    };
    output.finish(&text).map(|()| 0)
}
