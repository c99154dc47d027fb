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
mod state;
mod steps;
mod stream;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Error;
use crate::redact::Redacted;
use crate::report::Problem;
use crate::rules::Rules;
use crate::rules::schema::LogKind;
use crate::source::{self, Input, Limits, Stream};
pub(crate) use example::Example;
use memo::Memos;
pub(crate) use run::{Attempts, Run, Runs, Stop};
pub(crate) use sighting::Source;
pub(crate) use spans::{Moment, Span};
pub(crate) use steps::TracedStep;
use tally::MOST_HOSTS;
pub(crate) use tally::{Key, Tallies, Tally, short_name};

/// The family of a log whose name does not tell what it is.
const UNKNOWN_FAMILY: &str = "other";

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
    memos: &'a Memos,
    /// As in `Scan`.
    compares: bool,
    file: Arc<str>,
    kind: LogKind,
    family: &'static str,
    /// Whether the input is just this file.
    alone: bool,
}

/// Where the threads put what they find.
#[derive(Default)]
struct Findings {
    files: Mutex<Vec<FileRecord>>,
    tallies: Mutex<Tallies>,
    stories: Mutex<Vec<Story>>,
    /// Stray files that tell of no run, as one story: there can be thousands.
    notes: Mutex<Option<Story>>,
    problems: Mutex<Vec<Problem>>,
    state: Mutex<state::StateFiles>,
    memos: Memos,
}

impl Findings {
    fn add(&self, story: Story, rules: &Rules) {
        let Run { opened, finished, stops, tail, .. } = &story.runs.last;
        let gives_result = |(source, ..): (Source, &Key, &Tally)| matches!(source, Source::Signal(index) if rules.signals[index].observation().starts_with("result."));
        let tells_of_a_run = *opened
            || *finished
            || !stops.is_empty()
            || tail.command.is_some()
            || story.current().skip(1).flat_map(Tallies::iter).next().is_some()
            || story.logged.iter().any(gives_result);
        if !story.stray || story.node.is_some() || tells_of_a_run {
            return self.stories.lock().push(story);
        }
        match &mut *self.notes.lock() {
            Some(notes) => {
                notes.file = story.file.min(notes.file.clone());
                notes.logged.merge(story.logged);
            }
            none => *none = Some(story),
        }
    }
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
        self.count_state(&findings);
        problems.append(&mut findings.problems.lock());
        problems.sort();
        let mut record = NodeRecord {
            input: inputs.iter().map(Input::name).collect::<Vec<_>>().join(", "),
            files: findings.files.into_inner(),
            tallies: findings.tallies.into_inner(),
            stories: findings.stories.into_inner().into_iter().chain(findings.notes.into_inner()).collect(),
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
}

/// The name of `file` among several inputs. The files of a `var/log` are named from the root above it.
pub(crate) fn under(input: &str, file: &str) -> String {
    let folder = input.trim_end_matches('/');
    match folder.strip_suffix("var/log") {
        Some(root) => format!("{root}{file}"),
        None if input.ends_with(file) => input.into(),
        None => format!("{folder}/{file}"),
    }
}
