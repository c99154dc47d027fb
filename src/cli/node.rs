//! `aks-triage INPUT...` and `aks-triage timeline INPUT...`

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};

use super::common::{Common, Format, input};
use super::output::{self, Output};
use super::status::{Failure, Status, note, status_of};
use crate::anonymize::anonymize;
use crate::render;
use crate::report::{Report, SCHEMA_VERSION};

/// The forms of one node's report.
pub(super) const FORMATS: [Format; 6] =
    [Format::Text, Format::Brief, Format::Json, Format::Jsonl, Format::Markdown, Format::Html];

pub(super) fn diagnose(paths: &[PathBuf], common: &Common) -> Status {
    common.require_format("one node's report", &FORMATS)?;
    let output = Output::open(common, paths)?;
    show(&report(paths, common)?, output, common.format)
}

pub(super) fn timeline(paths: &[PathBuf], common: &Common) -> Status {
    common.require_format("the timeline", &[Format::Text, Format::Json])?;
    let output = Output::open(common, paths)?;
    let report = report(paths, common)?;
    let text = if common.format == Format::Json {
        let Report { schema_version, input, verdict, timeline, episodes, .. } = &report;
        output::json(
            &serde_json::json!({"schema_version": schema_version, "input": input, "verdict": verdict, "timeline": timeline, "episodes": episodes}),
        )?
    } else {
        render::timeline(&report, output.style)
    };
    output.finish(&text).map(|()| status_of(report.verdict))
}

/// Writes `report` in one of `FORMATS`.
pub(super) fn show(report: &Report, output: Output, format: Format) -> Status {
    let text = match format {
        Format::Text | Format::Csv => render::text(report, output.style),
        Format::Brief => render::brief(report),
        Format::Json => output::json(report)?,
        Format::Jsonl => output::json_line(report)?,
        Format::Markdown => render::markdown(report),
        Format::Html => render::html(report),
    };
    output.finish(&text).map(|()| status_of(report.verdict))
}

fn report(paths: &[PathBuf], common: &Common) -> Result<Report, Failure> {
    if let [path] = paths
        && common.baseline.is_none()
        && let Some(file) = open_stored(path)
    {
        let stored = read_stored(path, file)?;
        return Ok(if common.anonymize { anonymize(stored) } else { stored });
    }
    if let Some(path) = paths.iter().chain(&common.baseline).find(|path| open_stored(path).is_some()) {
        let name = path.display();
        return Err(Failure(format!("{name} is a stored report, which holds no logs; give the node's logs")));
    }
    if paths.iter().any(|path| path == Path::new("-")) && io::stdin().is_terminal() {
        note(&format!(
            "paste the error, then press {} on a new line",
            if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" }
        ));
    }
    let inputs: Vec<_> = paths.iter().map(|path| input(path)).collect();
    Ok(crate::diagnose(&inputs, common.load_rules()?, &common.options())?)
}

/// The file at `path`, if it holds reports of ours. Scanning those would only find their quotes again.
fn open_stored(path: &Path) -> Option<File> {
    let mut file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut head = Vec::new();
    (&mut file).take(4096).read_to_end(&mut head).and_then(|_| file.rewind()).ok()?;
    head.retain(|byte| !byte.is_ascii_whitespace());
    // A batch's JSON Lines can open with the row of an input that could not be read. Tools sort the keys.
    let has = |text: &str| memchr::memmem::find(&head, text.as_bytes()).is_some();
    let opens_with = |text: &str| head.starts_with(text.as_bytes());
    let is_row = (opens_with("{\"input\":") && has("\",\"error\":\""))
        || (opens_with("{\"error\":\"") && has(",\"input\":\""));
    let is_report = opens_with("{\"schema_version\":")
        || (opens_with("{\"baseline\":") && (has(",\"causes\":[") || has("\"divergence\":")));
    (is_row || is_report).then_some(file)
}

fn read_stored(path: &Path, file: File) -> Result<Report, Failure> {
    let name = path.display();
    match serde_json::from_reader::<_, Report>(BufReader::new(file)) {
        Ok(report) if report.schema_version <= SCHEMA_VERSION => Ok(report),
        Ok(_) => Err(Failure(format!("{name} was written by a newer release; upgrade aks-triage"))),
        Err(error) => Err(Failure(format!(
            "{name} is not one node's whole report ({error}); for JSON Lines, use aks-triage merge"
        ))),
    }
}
