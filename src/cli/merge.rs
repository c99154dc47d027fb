//! `aks-triage merge FILE...`

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::fleet::{FORMATS, FleetOutput};
use super::output::Output;
use super::{Common, Failure, Status, note};
use crate::fleet::Row;
use crate::report::SCHEMA_VERSION;

/// Far more than any report, and little enough to hold when the file is something else.
const LONGEST_RECORD: usize = 64 << 20;

const MAKE_ONE: &str = "give the output of aks-triage batch --format jsonl";

pub(super) fn run(paths: &[PathBuf], common: &Common) -> Status {
    common.require_format("a fleet's report", &FORMATS)?;
    if common.baseline.is_some() || !common.rules.is_empty() {
        return Err(Failure(
            "merge reads reports, which hold no logs; leave out --baseline and --rules".into(),
        ));
    }
    let mut output = FleetOutput::new(Output::open(common, paths)?, common.format);
    let mut has_rows = false;
    for path in paths {
        read(path, &mut |row| {
            has_rows = true;
            let input = row.input().clone();
            output.add(if common.anonymize { row.anonymized(&input) } else { row })
        })?;
    }
    if !has_rows {
        return Err(Failure(format!("there is no report to merge; {MAKE_ONE}")));
    }
    output.finish()
}

fn read(path: &Path, add: &mut dyn FnMut(Row) -> Result<(), Failure>) -> Result<(), Failure> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "stdin".into() } else { path.to_string_lossy() };
    let cannot_read = |error: io::Error| Failure(format!("cannot read {name}: {}; {MAKE_ONE}", error.kind()));
    let bytes: Box<dyn Read> =
        if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(cannot_read)?) };
    // Windows PowerShell's `>` writes UTF-16.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let (mut text, mut record, mut line) = (BufReader::new(text), Vec::new(), 1);
    while let lines @ 1.. = next_record(&mut text, &mut record).map_err(cannot_read)? {
        let is_cut = lines == 1 && record.starts_with(b"{") && !record.ends_with(b"\n");
        match serde_json::from_slice(record.trim_ascii_end()) {
            Ok(value) => add(row(&value).map_err(|why| Failure(format!("{name}:{line} {why}")))?)?,
            Err(_) if record.trim_ascii().is_empty() => {}
            Err(error) if error.is_eof() && is_cut && record.len() < LONGEST_RECORD => note(&format!(
                "{name}:{line} is half written and is left out; run that shard again for the nodes that it lacks"
            )),
            Err(error) => {
                let line = line + error.line().saturating_sub(1);
                let what = if error.is_eof() { "is cut short" } else { "is not JSON" };
                return Err(Failure(format!("{name}:{line} {what}; delete that line, or {MAKE_ONE}")));
            }
        }
        line += lines;
    }
    if line == 1 {
        note(&format!("{name} is empty; that is right only for a shard that had no nodes"));
    }
    Ok(())
}

/// Reads one line, or all of an indented object, into `record`. Returns the number of lines.
fn next_record(text: &mut impl BufRead, record: &mut Vec<u8>) -> io::Result<usize> {
    record.clear();
    let (mut text, mut lines) = (text.take(LONGEST_RECORD as u64), 0);
    loop {
        let start = record.len();
        if text.read_until(b'\n', record)? == 0 {
            return Ok(lines);
        }
        lines += 1;
        let is_whole =
            if lines == 1 { record.trim_ascii_end() != b"{" } else { record.get(start) == Some(&b'}') };
        if is_whole {
            return Ok(lines);
        }
    }
}

/// The row in `value`, or the end of a sentence on why there is none.
fn row(value: &Value) -> Result<Row, String> {
    if value.get("schema_version").and_then(Value::as_u64).is_some_and(|it| it > SCHEMA_VERSION.into()) {
        Err("was written by a newer release; upgrade aks-triage, or run every shard with this one".into())
    } else if value.get("groups").is_some() {
        Err(format!("is a whole fleet's report, which keeps too little of each node; {MAKE_ONE}"))
    } else {
        Row::deserialize(value).map_err(|error| format!("is not a node's report ({error}); {MAKE_ONE}"))
    }
}
