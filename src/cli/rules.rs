//! `aks-triage rules list` and `aks-triage rules test`

use clap::Subcommand;

use super::args::Format;
use super::output::{self, Output};
use super::{Common, Status};
use crate::{Rules, examples, render};

#[derive(Clone, Copy, Subcommand)]
pub(super) enum Action {
    /// List the causes that can be found, with their ids
    List,
    /// Run every rule's examples, those under --rules too; exit 1 if one fails
    Test,
}

pub(super) fn run(action: Action, common: &Common) -> Status {
    let rules = Rules::with_examples(&common.rules)?;
    let output = Output::open(common, &[])?;
    let (text, status) = match action {
        Action::List => {
            common.require_format("the list of rules", &[Format::Text, Format::Json])?;
            let entries = render::manual::entries(&rules);
            (
                if common.format == Format::Json {
                    output::json(&entries)?
                } else {
                    render::manual::list(&entries)
                },
                0,
            )
        }
        Action::Test => {
            common.require_format("the test of the rules", &[Format::Text])?;
            let examples::Tested { examples, failures } = examples::test(&rules);
            let lines: String = failures.iter().map(|failure| format!("{failure}\n")).collect();
            (
                format!("{lines}{} of {examples} examples hold\n", examples - failures.len()),
                u8::from(!failures.is_empty()),
            )
        }
    };
    output.finish(&text).map(|()| status)
}
