//! `aks-triage endpoints INPUT...`

use std::path::PathBuf;

use clap::Args;

use super::common::{Common, Format, input};
use super::output::{self, Output};
use super::status::{Failure, Status};
use crate::anonymize::{Aliases, anonymize};
use crate::{render, repair};

#[derive(Args)]
pub(super) struct Arguments {
    /// As for a diagnosis. Add the probe's output to see the state now
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Print a read-only script that tries the hosts from the node, whose output `aks-triage -` reads
    #[arg(long)]
    print_probe: bool,
}

pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    common.require_format("the list of hosts", &[Format::Text, Format::Json, Format::Csv])?;
    if arguments.print_probe && common.anonymize {
        return Err(Failure(
            "the probe needs the hosts' real names; anonymize the report on its output instead".into(),
        ));
    }
    let (rules, output) = (common.load_rules()?, Output::open(common, &arguments.inputs)?);
    let inputs: Vec<_> = arguments.inputs.iter().map(|path| input(path)).collect();
    let (mut report, record) = crate::examine(&inputs, rules, &common.options())?;
    let mut endpoints = repair::endpoints(&report, &record, rules);
    if arguments.print_probe {
        let script = repair::probe_script(&report, &endpoints).map_err(|why| Failure(why.into()))?;
        return output.finish(&script).map(|()| 0);
    }
    if common.anonymize {
        endpoints = Aliases::of(&report)
            .all(&endpoints)
            .map_err(|_| Failure("the hosts could not be anonymized".into()))?;
        report = anonymize(report);
    }
    let text = match common.format {
        Format::Json => output::json(
            &serde_json::json!({"input": report.input, "node": report.node, "endpoints": endpoints}),
        )?,
        Format::Csv => render::endpoints_csv(&endpoints),
        _ => render::endpoints(&report, &endpoints, output.style),
    };
    output.finish(&text).map(|()| 0)
}
