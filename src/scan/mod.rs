//! Streams times signals: one parallel pass in bounded memory, which keeps all that any command needs.

mod activity;
mod bulk;
mod chunks;
mod comparison;
mod example;
mod memo;
mod narrative;
mod repeats;
mod run;
mod sighting;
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
use crate::logs::sniff;
use crate::redact::Redacted;
use crate::report::Problem;
use crate::rules::Rules;
use crate::rules::schema::LogKind;
use crate::source::{self, Input, Limits, Stream};
pub(crate) use activity::Activity;
use chunks::{Chunk, Chunks};
pub(crate) use comparison::is_alarming;
pub(crate) use example::Example;
use memo::Memo;
pub(crate) use run::{Attempts, Run, Runs, Stop};
pub(crate) use sighting::Source;
pub(crate) use steps::TracedStep;
pub(crate) use tally::{Key, Tallies, Tally};

/// All that the scan keeps of one node.
#[derive(Debug, Default)]
pub(crate) struct NodeRecord {
    pub input: String,
    /// By name.
    pub files: Vec<FileRecord>,
    /// In all of them together.
    pub lines: u64,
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
    pub lines: u64,
    pub content_hash: u128,
}

/// What one narrative log tells.
#[derive(Debug)]
pub(crate) struct Story {
    pub file: Arc<str>,
    pub kind: LogKind,
    /// Whether it is some unknown text that lay among other files.
    pub stray: bool,
    /// What stands outside any run of the script.
    pub logged: Tallies,
    pub runs: Runs,
}

impl Story {
    /// Everything seen outside the earlier runs.
    pub(crate) fn current_tallies(&self) -> impl Iterator<Item = (Source, &Key, &Tally)> + Clone {
        let run = &self.runs.last;
        let stops = run.stops.iter().chain([&run.tail]).map(|stop| &stop.tallies);
        [&self.logged, &run.passed].into_iter().chain(stops).flat_map(Tallies::iter)
    }
}

/// How to scan.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub rules: &'a Rules,
    pub limits: &'a Limits,
    /// Also keep error lines and kubelet flags, to compare with another node.
    pub compares: bool,
}

/// The log being scanned.
struct Log<'a> {
    rules: &'a Rules,
    memo: &'a Memo,
    /// Whether to keep error lines that no signal knows.
    keeps_errors: bool,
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
            lines: 0,
            problems,
        };
        record.lines = record.files.iter().map(|file| file.lines).sum();
        record.files.sort_by(|a, b| (&a.name, a.content_hash).cmp(&(&b.name, b.content_hash)));
        record.stories.sort_by(|a, b| a.file.cmp(&b.file));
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
        let known = place.map(|place| (place.kind, place.family));
        let Some((kind, family)) = known.or_else(|| Some((sniff::kind(first.lines())?, "other"))) else {
            return Ok(());
        };
        let stray = kind == LogKind::Message && !alone;
        if stray && !chunks.is_at_end() && memchr::memmem::find(first.lines(), b"exit status=").is_none() {
            return Err(io::Error::other(
                "it is large and of no known kind; name it as the input to have it read",
            ));
        }
        let is_cut_json = kind == LogKind::Status && chunks.is_at_end() && sniff::is_cut_json(first.lines());
        tracing::debug!(file = %Redacted::new(&file), %kind, "scanning");

        let is_short = chunks.is_at_end() && chunks.line_feeds <= sniff::EXCERPT_LINES;
        let log = Log {
            rules: self.rules,
            memo: &findings.memo,
            keeps_errors: self.compares || is_short,
            file,
            kind,
            family,
        };
        if is_narrative(&log) {
            let story = Story { stray, ..narrative::scan(&log, first, &mut chunks) };
            findings.stories.lock().push(story);
        } else {
            bulk::scan(&log, first, &mut chunks, &findings.tallies);
        }
        let (bytes, lines, content_hash) = (chunks.bytes, chunks.line_feeds, chunks.content_hash());
        findings.files.lock().push(FileRecord { name: log.file, kind, bytes, lines, content_hash });
        chunks.finish()?;
        if is_cut_json { Err(io::Error::other("its JSON is cut short")) } else { Ok(()) }
    }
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

fn is_narrative(log: &Log<'_>) -> bool {
    use LogKind::{CloudInit, Config, CseOutput, Handler, Message, Provision, Status, Windows};
    matches!(log.kind, Provision | CseOutput | Windows | Status | Handler | Config | Message)
        || (log.kind == CloudInit && log.family != "cloud-init")
}
