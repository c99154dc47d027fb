//! The output of every command that reports on many nodes.

use super::args::Format;
use super::output::{self, Output};
use super::{Failure, Status};
use crate::fleet::{FleetBuilder, Row};
use crate::render;

/// The forms of a fleet's report.
pub(super) const FORMATS: [Format; 6] =
    [Format::Text, Format::Json, Format::Jsonl, Format::Csv, Format::Markdown, Format::Html];

/// Takes rows in any order, and writes their report in one of `FORMATS`.
pub(super) struct FleetOutput {
    output: Output,
    format: Format,
    builder: FleetBuilder,
}

impl FleetOutput {
    pub(super) fn new(output: Output, format: Format) -> Self {
        Self { output, format, builder: FleetBuilder::default() }
    }

    /// Counts `row`. JSON Lines are written at once, so that a run that is killed keeps what it had done.
    pub(super) fn add(&mut self, row: Row) -> Result<(), Failure> {
        if self.format == Format::Jsonl {
            self.output.write(&output::json_line(&row)?)?;
        }
        self.builder.add(row);
        Ok(())
    }

    pub(super) fn finish(self) -> Status {
        let fleet = self.builder.finish();
        let text = match self.format {
            Format::Text | Format::Brief => render::fleet_text(&fleet, self.output.style),
            Format::Json => output::json(&fleet)?,
            Format::Jsonl => String::new(),
            Format::Csv => render::fleet_csv(&fleet),
            Format::Markdown => render::fleet_markdown(&fleet),
            Format::Html => render::fleet_html(&fleet),
        };
        self.output.finish(&text).map(|()| fleet.exit_status())
    }
}
