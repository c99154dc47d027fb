//! Streams times signals: one parallel pass in bounded memory, which keeps all that any command needs.

mod bulk;
mod chunks;
mod edges;
mod errors;
mod example;
mod flags;
mod memo;
mod narrative;
mod repeats;
mod run;
mod samples;
mod sighting;
mod spans;
mod steps;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::io::{self, Read};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Error;
use crate::layout::Place;
use crate::logs::journal::{self, JournalText};
use crate::logs::{nodes, sniff};
use crate::redact::Redacted;
use crate::report::Problem;
use crate::rules::Rules;
use crate::rules::schema::LogKind;
use crate::source::{self, Input, Limits, Stream};
use chunks::{Chunk, Chunks};
pub(crate) use example::Example;
use memo::Memo;
pub(crate) use run::{Attempts, Run, Runs, Stop};
pub(crate) use sighting::Source;
pub(crate) use spans::{Moment, Span};
pub(crate) use steps::TracedStep;
use tally::MOST_HOSTS;
pub(crate) use tally::{Key, Tallies, Tally, short_name};

/// The family of a log whose name does not tell what it is.
const UNKNOWN_FAMILY: &str = "other";
/// A document about several nodes is held whole, to be split.
const LARGEST_DOCUMENT: usize = 256 << 20;

/// All that the scan keeps of one node.
#[derive(Debug, Default)]
pub(crate) struct NodeRecord {
    pub input: String,
    /// By name.
    pub files: Vec<FileRecord>,
    pub problems: Vec<Problem>,
    /// From the journal-like logs.
    pub tallies: Tallies,
    /// From the narrative logs, by name.
    pub stories: Vec<Story>,
}

impl NodeRecord {
    pub(crate) fn kind_of(&self, file: &str) -> LogKind {
        let index = self.files.partition_point(|known| *known.name < *file);
        self.files.get(index).map_or(LogKind::Message, |known| known.kind)
    }

    /// One node's success would clear another's errors. Logs with one content, or one node's name, are of one node.
    fn count_nodes(&self) -> usize {
        let name_in = |file: &FileRecord| {
            let story =
                self.stories.get(self.stories.binary_search_by(|it| it.file.cmp(&file.name)).ok()?)?;
            story.current_tallies().find_map(|(_, _, tally)| tally.last.fact("name"))
        };
        let mut seen = HashSet::new();
        let traces =
            self.files.iter().filter(|file| matches!(file.kind, LogKind::Provision | LogKind::Windows));
        let distinct = traces.filter(|file| seen.insert(name_in(file).ok_or(file.content_hash)));
        source::discover::count_nodes(distinct.map(|file| &*file.name))
    }
}

#[derive(Debug)]
pub(crate) struct FileRecord {
    pub name: Arc<str>,
    pub kind: LogKind,
    pub bytes: u64,
    pub content_hash: u128,
}

/// What one narrative log tells.
#[derive(Debug)]
pub(crate) struct Story {
    pub file: Arc<str>,
    pub kind: LogKind,
    /// The node that it is about, if it is part of a document about several.
    pub node: Option<String>,
    /// Whether it is some unknown text that lay among other files.
    pub stray: bool,
    /// How it begins, if it is a message: that tells which product and program it is about.
    pub opening: String,
    /// What stands outside any run of the script.
    pub logged: Tallies,
    pub runs: Runs,
}

impl Story {
    /// Everything seen outside the earlier runs.
    pub(crate) fn current_tallies(&self) -> impl Iterator<Item = (Source, &Key, &Tally)> + Clone {
        self.current().flat_map(Tallies::iter)
    }

    /// The same, by where in the run it was seen.
    pub(crate) fn current(&self) -> impl Iterator<Item = &Tallies> + Clone {
        let run = &self.runs.last;
        let stops = run.stops.iter().chain([&run.tail]).map(|stop| &stop.tallies);
        [&self.logged, &run.passed].into_iter().chain(stops)
    }
}

/// How to scan.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub rules: &'a Rules,
    pub limits: &'a Limits,
    /// Also keep lines that only sound like errors, and kubelet flags, to compare with another node.
    pub compares: bool,
}

/// The log being scanned.
struct Log<'a> {
    rules: &'a Rules,
    memo: &'a Memo,
    /// As in `Scan`.
    compares: bool,
    file: Arc<str>,
    kind: LogKind,
    family: &'static str,
}

/// Where the threads put what they find.
#[derive(Default)]
struct Findings {
    files: Mutex<Vec<FileRecord>>,
    tallies: Mutex<Tallies>,
    stories: Mutex<Vec<Story>>,
    memo: Memo,
}

impl Scan<'_> {
    /// Scans `inputs` as one node.
    pub(crate) fn node(self, inputs: &[Input]) -> Result<NodeRecord, Error> {
        let (findings, mut problems) = (Findings::default(), Vec::new());
        for input in inputs {
            let name = input.name();
            let full_name = |file: &str| if inputs.len() == 1 { file.into() } else { under(&name, file) };
            let files_before = findings.files.lock().len();
            let each = |stream: Stream<'_>| self.stream(full_name(&stream.name).into(), stream, &findings);
            let losses = source::read(input, self.limits, &each)?;
            if findings.files.lock().len() == files_before && losses.is_empty() {
                return Err(Error::no_logs(&name));
            }
            problems.extend(
                losses.into_iter().map(|it| Problem { file: Redacted::new(&full_name(&it.file)), ..it }),
            );
        }
        let mut record = NodeRecord {
            input: inputs.iter().map(Input::name).collect::<Vec<_>>().join(", "),
            files: findings.files.into_inner(),
            tallies: findings.tallies.into_inner(),
            stories: findings.stories.into_inner(),
            problems,
        };
        record.files.sort_by(|a, b| (&a.name, a.content_hash).cmp(&(&b.name, b.content_hash)));
        record.stories.sort_by(|a, b| (&a.file, &a.node).cmp(&(&b.file, &b.node)));
        if record
            .stories
            .iter()
            .map(|story| &story.logged)
            .chain([&record.tallies])
            .any(Tallies::has_too_many_hosts)
        {
            let why =
                Redacted::new(&format!("its lines name more than {MOST_HOSTS} hosts; split it by host"));
            return Err(Error::Unreadable { input: Redacted::new(&record.input), why });
        }
        match record.count_nodes() {
            count @ 2.. => Err(Error::SeveralNodes { input: Redacted::new(&record.input), count }),
            _ => Ok(record),
        }
    }

    fn stream(self, file: Arc<str>, stream: Stream<'_>, findings: &Findings) -> io::Result<()> {
        let Stream { place, alone, bytes, .. } = stream;
        let mut magic = Vec::new();
        let early_end = bytes.take(journal::MAGIC.len() as u64).read_to_end(&mut magic);
        let mut whole = magic.as_slice().chain(bytes);
        if magic == journal::MAGIC {
            self.text(file, place, alone, &mut JournalText::new(whole), findings)
        } else {
            early_end.and_then(|_| self.text(file, place, alone, &mut whole, findings))
        }
    }

    fn text(
        self,
        file: Arc<str>,
        place: Option<&Place>,
        alone: bool,
        text: &mut dyn Read,
        findings: &Findings,
    ) -> io::Result<()> {
        let mut chunks = Chunks::new(text, self.limits.max_line);
        let Some(first) = chunks.next(Chunk::default()) else { return chunks.finish() };
        if place.is_none() && !sniff::is_text(first.lines()) {
            return Ok(());
        }
        let sniffed = place.map_or_else(|| sniff::kind(first.lines()), |place| place.kind);
        // Whatever someone picked out meets every signal, and is unwrapped if it is of a size to be pasted.
        let is_picked = place.is_none() && alone && !matches!(sniffed, LogKind::Provision | LogKind::Windows);
        let kind = if is_picked { LogKind::Message } else { sniffed };
        let family = place.map_or(UNKNOWN_FAMILY, |place| place.family);
        let is_narrative = is_narrative(sniffed, family) || (is_picked && chunks.is_at_end());
        let stray = kind == LogKind::Message && !alone;
        if stray && !chunks.is_at_end() && memchr::memmem::find(first.lines(), b"exit status=").is_none() {
            return Err(io::Error::other(
                "it is large and of no known kind; name it as the input to have it read",
            ));
        }
        let is_cut_json = kind == LogKind::Status && chunks.is_at_end() && sniff::is_cut_json(first.lines());
        tracing::debug!(file = %Redacted::new(&file), %kind, "scanning");

        let log =
            Log { rules: self.rules, memo: &findings.memo, compares: self.compares, file, kind, family };
        if is_narrative {
            let stories = stories(&log, first, &mut chunks)?;
            findings.stories.lock().extend(stories.into_iter().map(|story| {
                let opening = if stray { String::new() } else { story.opening };
                Story { stray, opening, ..story }
            }));
        } else {
            bulk::scan(&log, first, &mut chunks, &findings.tallies);
        }
        let (bytes, content_hash) = (chunks.bytes, chunks.content_hash());
        findings.files.lock().push(FileRecord { name: log.file, kind, bytes, content_hash });
        chunks.finish()?;
        if is_cut_json { Err(io::Error::other("its JSON is cut short")) } else { Ok(()) }
    }
}

/// The story in a narrative log; or, if it speaks of several nodes, one for each.
fn stories(log: &Log<'_>, first: Chunk, chunks: &mut Chunks<'_>) -> io::Result<Vec<Story>> {
    let first_line = first.line_at(first.body.start);
    if log.kind == LogKind::Message && !chunks.is_at_end() && nodes::may_be_document(first.lines()) {
        let whole = whole(first, chunks).ok_or_else(|| {
            io::Error::other(format!(
                "it is a document of over {} MiB; export fewer nodes",
                LARGEST_DOCUMENT >> 20
            ))
        })?;
        let text = String::from_utf8_lossy(&whole);
        let mut sections = nodes::sections(&text);
        if sections.is_empty() {
            sections.push(nodes::Section { range: 0..text.len(), node: None, stamp: None });
        }
        return Ok(narrative::scan_sections(log, &text, sections, first_line));
    }
    if log.kind == LogKind::Message && chunks.is_at_end() {
        let text = String::from_utf8_lossy(first.lines());
        let sections = nodes::sections(&text);
        if !sections.is_empty() {
            return Ok(narrative::scan_sections(log, &text, sections, first_line));
        }
    }
    Ok(vec![narrative::scan(log, first, chunks)])
}

/// All of the stream, unless it is too large.
fn whole(first: Chunk, chunks: &mut Chunks<'_>) -> Option<Vec<u8>> {
    let (mut whole, mut next) = (Vec::new(), Some(first));
    while let Some(chunk) = next {
        let overlap = if whole.last().is_none_or(|byte| *byte == b'\n') { 0 } else { 1024 };
        whole.extend(chunk.lines().get(overlap..).unwrap_or_default());
        if whole.len() > LARGEST_DOCUMENT {
            return None;
        }
        next = chunks.next(chunk);
    }
    Some(whole)
}

/// The name of `file` among several inputs. The files of a `var/log` are named from the root above it.
fn under(input: &str, file: &str) -> String {
    let folder = input.trim_end_matches('/');
    match folder.strip_suffix("var/log") {
        Some(root) => format!("{root}{file}"),
        None if input.ends_with(file) => input.into(),
        None => format!("{folder}/{file}"),
    }
}

fn is_narrative(kind: LogKind, family: &str) -> bool {
    use LogKind::{CloudInit, Config, CseOutput, Handler, Message, Provision, Status, Windows};
    matches!(kind, Provision | CseOutput | Windows | Status | Handler | Config | Message)
        || (kind == CloudInit && family != "cloud-init")
}
