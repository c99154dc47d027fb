//! `aks-triage merge FILE...`

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::common::Common;
use super::filter::{Filter, Sieve};
use super::fleet::{FORMATS, FleetOutput};
use super::output::Output;
use super::status::{Failure, Status, note};
use crate::fleet::{Entry, Row, ShardLedger};
use crate::report::SCHEMA_VERSION;

/// Far more than any report, and little enough to hold when the file is something else.
const LONGEST_RECORD: usize = 64 << 20;

const MAKE_ONE: &str = "give the output of aks-triage batch --format jsonl";

#[derive(Args)]
pub(super) struct Arguments {
    /// JSON Lines, one node's JSON report, or - for stdin
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
}

pub(super) fn run(Arguments { files, filter }: &Arguments, common: &Common) -> Status {
    common.require_format("a fleet's report", &FORMATS)?;
    if common.baseline.is_some() || !common.rules.is_empty() {
        return Err(Failure(
            "merge reads reports, which hold no logs; leave out --baseline and --rules".into(),
        ));
    }
    let mut output = FleetOutput::new(Output::open(common, files)?, common.format);
    let (sieve, mut shards, mut empty_files) = (Sieve::new(filter, common), ShardLedger::default(), 0);
    for path in files {
        let mut is_empty = true;
        read(path, &mut |entry| {
            is_empty = false;
            if let Some(mark) = entry.shard {
                shards.add(mark, entry.row.input());
            }
            warn_of_other_nodes(&entry.row);
            output.add(sieve.prepare(entry))
        })?;
        empty_files += usize::from(is_empty);
    }
    if empty_files == files.len() {
        return Err(Failure(format!("there is no report to merge; {MAKE_ONE}")));
    }
    shards.gaps().iter().for_each(|gap| output.lacks(gap));
    shards.doubts(empty_files).iter().for_each(|doubt| note(doubt));
    sieve.check_pools()?;
    output.finish()
}

fn warn_of_other_nodes(row: &Row) {
    if let Row::Report(report) = row
        && let count @ 2.. = report.nodes.len()
    {
        let input = &report.input;
        note(&format!("the report on {input} is about the worst of {count} nodes; to count all, {MAKE_ONE}"));
    }
}

fn read(path: &Path, add: &mut dyn FnMut(Entry) -> Result<(), Failure>) -> Result<(), Failure> {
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
            Ok(value) => add(entry(&value).map_err(|why| Failure(format!("{name}:{line} {why}")))?)?,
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
fn entry(value: &Value) -> Result<Entry, String> {
    if value.get("schema_version").and_then(Value::as_u64).is_some_and(|it| it > SCHEMA_VERSION.into()) {
        Err("was written by a newer release; upgrade aks-triage, or run every shard with this one".into())
    } else if value.get("groups").is_some() {
        Err(format!("is a whole fleet's report, which keeps too little of each node; {MAKE_ONE}"))
    } else {
        Entry::deserialize(value).map_err(|error| format!("is not a node's report ({error}); {MAKE_ONE}"))
    }
}
