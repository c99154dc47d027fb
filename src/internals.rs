//! The stages one by one, for the benchmarks and the fuzz targets. Not part of the stable API.

use std::io::{self, Read};

use crate::logs::journal::JournalText;
use crate::logs::{Address, Header, Stamp, Unwrapped};
use crate::report::Report;
use crate::rules::schema::LogKind;
use crate::scan::{NodeRecord, Scan};
use crate::{Error, Input, Limits, Rules, render, source};

/// What the scan keeps of a node.
pub struct Record(NodeRecord);

/// Unpacks every log in `input`, and drops the bytes.
pub fn inflate(input: &Input) -> Result<(), Error> {
    let drain = |stream: source::Stream<'_>| {
        let mut block = vec![0; 256 << 10];
        while stream.bytes.read(&mut block)? > 0 {}
        Ok(())
    };
    source::read(input, &Limits::default(), &drain).map(drop)
}

/// How many places in `text` pass the prefilter.
pub fn prefilter(rules: &Rules, text: &[u8]) -> usize {
    rules.matcher.candidates(&crate::rules::shape_of(text), LogKind::System).len()
}

/// Parses the start of `line` in every way, and says whether it has a time.
pub fn times(line: &[u8]) -> bool {
    let header = Header::parse(line);
    Stamp::parse(&line[header.message_start..]).or(header.stamp.map(|stamp| (stamp, line))).is_some()
}

/// Whether `line` names a host.
pub fn address(line: &[u8]) -> bool {
    Address::of_error(line, 0..line.len() / 2)
        .is_some_and(|found| found.artifact(line).is_none_or(|it| !it.is_empty()))
}

/// A pasted error, unwrapped.
pub fn unwrap(paste: &[u8]) -> String {
    Unwrapped::new(paste, 1).text
}

/// Scans `input`.
pub fn scan(rules: &Rules, input: Input, compares: bool) -> Result<Record, Error> {
    Scan { rules, limits: &Limits::default(), compares }.node(&[input]).map(Record)
}

/// Diagnoses a scanned node.
pub fn diagnose(rules: &Rules, record: &Record, baseline: Option<&Record>) -> Result<Report, Error> {
    let diagnosis = crate::diagnose::Diagnosis::of(&record.0, rules, Default::default())?;
    Ok(diagnosis.report(baseline.map(|it| &it.0)))
}

/// The report as text, as a timeline and as HTML.
pub fn render(report: &Report) -> [String; 3] {
    let style = render::Style { color: false, width: 100, verbose: true };
    [render::text(report, style), render::timeline(report, style), render::html(report)]
}

/// Reads `bytes` as a zip that has no directory, and counts the losses.
pub fn salvage_zip(bytes: &[u8]) -> Result<usize, Error> {
    source::salvage_zip(bytes).map(|problems| problems.len())
}

/// Reads `bytes` as a binary journal, up to `most` bytes of text.
pub fn journal(bytes: &[u8], most: u64) -> io::Result<u64> {
    io::copy(&mut JournalText::new(bytes).take(most), &mut io::sink())
}

/// `bytes` with their export undone, and the line of `bytes` that each line came from.
pub fn records(mut bytes: &[u8]) -> io::Result<(Vec<u8>, Vec<u64>)> {
    use crate::logs::records::{Numbered, open};
    let (mut text, mut plain) = (open(&mut bytes), Vec::new());
    text.read_to_end(&mut plain)?;
    let lines = 1..memchr::memchr_iter(b'\n', &plain).count() as u64 + 1;
    let origins = text.source_lines(lines.clone());
    Ok((plain, lines.map(|line| origins.of(line)).collect()))
}

/// Reads `text` as every state file at once, and gives the part of it that proves each thing.
pub fn state(text: &str) -> Vec<std::ops::Range<usize>> {
    let families = crate::layout::state::STATE.iter().map(|place| place.family);
    let snapshot = crate::logs::state::Snapshot(families.clone().map(|family| (family, text)).collect());
    families.filter_map(|family| snapshot.things(family)).flatten().map(|thing| thing.proof).collect()
}
