//! The lane for state files. They are held until all have come, since one file's facts can depend on another's.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::chunks::{Chunk, Chunks};
use super::example::Example;
use super::sighting::{Carried, Sighting, Spot, Value};
use super::tally::{Key, Tallies};
use super::{FileRecord, Findings, Log, Scan, bulk};
use crate::logs::records::SourceLines;
use crate::logs::state::{self, Snapshot, Thing};
use crate::redact::Redacted;
use crate::report::Problem;
use crate::rules::schema::LogKind;

/// The collector keeps 10 MiB of a command's output.
const LARGEST_FILE: u64 = 16 << 20;

/// One file of each family, with its name.
pub(super) type StateFiles = BTreeMap<&'static str, (Arc<str>, String)>;

impl Scan<'_> {
    /// A node has one state. Of two files of one family, the one with the shorter name counts, since a copy
    /// from an earlier bundle lies deeper.
    pub(super) fn hold_state(
        self,
        file: Arc<str>,
        family: &'static str,
        stream: &mut dyn Read,
        findings: &Findings,
    ) -> io::Result<()> {
        let mut bytes = Vec::new();
        if stream.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
            return Err(io::Error::other(format!("it is a listing of over {} MiB", LARGEST_FILE >> 20)));
        }
        let (name, content_hash) = (file.clone(), xxh3_128(&bytes));
        findings.files.lock().push(FileRecord {
            name,
            kind: LogKind::State,
            bytes: bytes.len() as u64,
            content_hash,
        });
        let mut held = findings.state.lock();
        let is_first = held.get(family).is_none_or(|(other, _)| (file.len(), &file) < (other.len(), other));
        if is_first && !bytes.trim_ascii().is_empty() {
            held.insert(family, (file, String::from_utf8_lossy(&bytes).into_owned()));
        }
        Ok(())
    }

    pub(super) fn count_state(self, findings: &Findings) {
        let files = findings.state.lock();
        let snapshot = Snapshot(files.iter().map(|(family, (_, text))| (*family, text.as_str())).collect());
        for (&family, (file, text)) in files.iter() {
            let (rules, memos, compares) = (self.rules, &findings.memos, self.compares);
            let log = Log {
                rules,
                memos,
                compares,
                file: file.clone(),
                kind: LogKind::State,
                family,
                alone: false,
            };
            match snapshot.things(family) {
                Some(things) => count_things(&log, text, &things, &mut findings.tallies.lock()),
                None => findings.problems.lock().push(Problem {
                    file: Redacted::new(file),
                    what: Redacted::new("it is cut short, or its command failed"),
                    decisive: false,
                }),
            }
            if family == "units" {
                let lines = state::daemon_lines(text);
                let mut lines = lines.as_bytes();
                let mut chunks = Chunks::new(&mut lines, self.limits.max_line);
                if let Some(first) = chunks.next(Chunk::default()) {
                    bulk::scan(&Log { kind: LogKind::System, ..log }, first, &mut chunks, &findings.tallies);
                }
            }
        }
    }
}

/// Signals match a thing's line of facts. What is kept to quote is the file's own line.
fn count_things(log: &Log<'_>, text: &str, things: &[Thing], tallies: &mut Tallies) {
    let (matcher, text) = (&log.rules.matcher, text.as_bytes());
    for thing in things {
        let facts = thing.facts.as_bytes();
        let spot = Spot { text: facts, message: 0..facts.len(), header: Default::default() };
        let patterns = matcher.patterns_for(facts, log.kind);
        for found in matcher.matches(spot.line(log.kind, false), &patterns) {
            let sighting = spot.sighting(log.rules, &found, &Carried::new());
            let example = || {
                let mut quoted = Sighting::new(sighting.source, thing.proof.clone(), None);
                for (name, value) in &sighting.facts {
                    quoted.note(name, Value::Text(value.text(facts).into_owned().into()));
                }
                let line = 1 + memchr::memchr_iter(b'\n', &text[..thing.proof.start]).count() as u64;
                Example::new(&log.file, line, &SourceLines::default(), text, &quoted)
            };
            tallies.add(None, sighting.source, Key::of(&sighting, &spot, log.family), false, example);
        }
    }
}
