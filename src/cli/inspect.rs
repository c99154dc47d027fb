//! `aks-triage inspect INPUT...`

use std::path::PathBuf;

use super::common::{Common, Format};
use super::listing;
use super::output::{self, Output};
use super::status::Status;
use crate::anonymize::{Aliases, anonymize};
use crate::look::Spans;
use crate::render::{self, InspectedLog};
use crate::report::Redacted;

pub(super) fn run(paths: &[PathBuf], common: &Common) -> Status {
    common.require_format("an inspection", &[Format::Text, Format::Json])?;
    let (output, options) = (Output::open(common, paths)?, common.options());
    let inputs = listing::inputs(paths, true, common)?;
    let (report, record) = crate::examine(&inputs, common.load_rules()?, &options)?;
    let spans = Spans::of(&inputs, &options.limits)?;
    let aliases = common.anonymize.then(|| Aliases::of(&report));
    let logs: Vec<_> = (record.files.iter())
        .map(|it| {
            let file = Redacted::new(&it.name);
            let span = spans.of_file(&file);
            InspectedLog {
                file: aliases.as_ref().map(|aliases| aliases.file(&file)).unwrap_or(file),
                kind: it.kind,
                bytes: it.bytes,
                start: span.map(|span| span.start),
                end: span.map(|span| span.end),
            }
        })
        .collect();
    let year_known = spans.extent().is_some_and(|extent| extent.year_known);
    let report = if common.anonymize { anonymize(report) } else { report };
    let text = if common.format == Format::Json {
        output::json(&serde_json::json!({
            "input": report.input,
            "node": report.node,
            "provisioning": report.provisioning,
            "logs": logs,
            "year_known": year_known,
            "missing": report.coverage.missing,
            "problems": report.coverage.problems,
        }))?
    } else {
        render::inspection(&report, &logs, year_known, output.style)
    };
    output.finish(&text).map(|()| 0)
}
