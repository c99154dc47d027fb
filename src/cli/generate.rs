//! `aks-triage generate WHAT`: files that are derived from the code, and so cannot fall behind it.

use clap::Subcommand;

use super::common::Common;
use super::output::{self, Output};
use super::status::{Failure, Status};
use crate::render;
use crate::report::Report;
use crate::rules::schema::RuleFile;

#[derive(Clone, Copy, Subcommand)]
pub(super) enum What {
    /// Completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// The man page
    Man,
    /// The JSON Schema of one node's report
    ReportSchema,
    /// The JSON Schema of a rule file, for editors
    RuleSchema,
    /// Every rule in force, as Markdown
    RuleReference,
}

pub(super) fn run(what: What, mut command: clap::Command, common: &Common) -> Status {
    let mut bytes = Vec::new();
    match what {
        What::Completions { shell } => clap_complete::generate(shell, &mut command, "aks-triage", &mut bytes),
        What::Man => {
            clap_mangen::Man::new(command).render(&mut bytes).map_err(|error| Failure(error.to_string()))?
        }
        What::ReportSchema => {
            let generator = schemars::generate::SchemaSettings::default().for_serialize().into_generator();
            bytes = output::json(&generator.into_root_schema_for::<Report>())?.into();
        }
        What::RuleSchema => bytes = output::json(&schemars::schema_for!(RuleFile))?.into(),
        What::RuleReference => bytes = render::manual::reference(common.load_rules()?).into(),
    }
    Output::open(common, &[])?.finish(&String::from_utf8_lossy(&bytes)).map(|()| 0)
}
