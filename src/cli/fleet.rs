//! The output of every command that reports on many nodes.

use super::common::Format;
use super::output::{self, Output};
use super::status::{Failure, Status, note};
use crate::fleet::{Entry, FleetBuilder};
use crate::render;
use crate::report::Redacted;

/// The forms of a fleet's report.
pub(super) const FORMATS: [Format; 6] =
    [Format::Text, Format::Json, Format::Jsonl, Format::Csv, Format::Markdown, Format::Html];

/// Takes rows in any order, and writes their report in one of `FORMATS`.
pub(super) struct FleetOutput {
    output: Output,
    format: Format,
    builder: FleetBuilder,
    missing: Vec<Redacted>,
}

impl FleetOutput {
    pub(super) fn new(output: Output, format: Format) -> Self {
        Self { output, format, builder: FleetBuilder::default(), missing: Vec::new() }
    }

    /// Counts `row`. JSON Lines are written at once, so that a run that is killed keeps what it had done.
    pub(super) fn add(&mut self, row: impl Into<Entry>) -> Result<(), Failure> {
        let entry = row.into();
        if self.format == Format::Jsonl && !entry.is_filtered_out {
            self.output.write(&output::json_line(&entry)?)?;
        }
        self.builder.add(entry);
        Ok(())
    }

    /// Says, on stderr and in the report, that rows are missing.
    pub(super) fn lacks(&mut self, sentence: &str) {
        note(sentence);
        self.missing.push(Redacted::new(sentence));
    }

    pub(super) fn finish(self) -> Status {
        let mut fleet = self.builder.finish();
        fleet.missing = self.missing;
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
