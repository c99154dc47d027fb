//! The lane for logs that tell a story: traces, status files and pastes, read in order.
//!
//! Here a line can take its host from the command above it, and belongs to a step that passed or failed.

use std::collections::BTreeMap;
use std::ops::Range;

use super::chunks::{Chunk, Chunks};
use super::errors::{ErrorLine, whole_error};
use super::example::Example;
use super::run::{RunBuilder, Runs};
use super::sighting::{Carried, Sighting, Source, Spot, Value, role_of};
use super::tally::{Key, Tallies};
use super::{Log, Story, UNKNOWN_FAMILY, edges, flags};
use crate::logs::errors::{self, Severity};
use crate::logs::nodes::Section;
use crate::logs::trace::{self, Cue};
use crate::logs::{Address, Command, Stamp, Unwrapped, event};
use crate::rules::schema::{HOST_FACTS, LogKind};
use crate::rules::{DOCUMENTATION_ROLE, Match, patterns_of, shape_of};

/// A URL in some output speaks for this many lines below it.
const REACH_OF_A_URL: u32 = 3;
const OPENING: usize = 8 << 10;
/// How kubectl starts its tables, its errors, and those that it passes on from the node.
const KUBECTLS_OWN: [&str; 12] = [
    "Error from server",
    "Unable to connect to the server",
    "The connection to the server",
    "error: Internal error",
    "error: unable to upgrade connection",
    "error: error sending request",
    "OCI runtime ",
    "unable to retrieve container logs",
    "failed to try resolving symlinks",
    "Events:",
    "Warning  ",
    "NAME ",
];

pub(super) fn scan(log: &Log<'_>, first: Chunk, chunks: &mut Chunks<'_>) -> Story {
    let mut reader = Reader::new(log);
    let mut next = Some(first);
    while let Some(chunk) = next {
        let unwrap = match log.kind {
            LogKind::Message | LogKind::Status | LogKind::Handler | LogKind::Windows => Unwrapped::new,
            _ => Unwrapped::plain,
        };
        let mut unwrapped = unwrap(chunk.lines(), chunk.first_line);
        unwrapped.file_lines = chunk.source_lines.clone();
        reader.read(&unwrapped, None);
        next = chunks.next(chunk);
    }
    reader.finish(None)
}

/// One story for each node that `sections` name, and one for the rest. `text` is that of `document`.
pub(super) fn scan_sections(
    log: &Log<'_>,
    document: &Chunk,
    text: &str,
    sections: Vec<Section>,
) -> Vec<Story> {
    let (mut readers, mut line) = (BTreeMap::new(), document.first_line);
    for Section { range, node, stamp } in sections {
        let part = text[range].as_bytes();
        let mut unwrapped = Unwrapped::new(part, line);
        unwrapped.file_lines = document.source_lines.clone();
        readers.entry(node).or_insert_with(|| Reader::new(log)).read(&unwrapped, stamp);
        line += memchr::memchr_iter(b'\n', part).count() as u64;
    }
    readers.into_iter().map(|(node, reader)| reader.finish(node)).collect()
}

struct Reader<'a> {
    log: &'a Log<'a>,
    opening: String,
    logged: Tallies,
    runs: Runs,
    run: RunBuilder,
    /// Whether lines are the script's output, as opposed to text around a pasted trace.
    in_trace: bool,
    carried: Carried,
    /// For how many more lines the carried host holds; `None` while its command lasts.
    host_reach: Option<u32>,
    /// What selects the pod whose output this is, from the command above.
    pod: Option<String>,
}

impl<'a> Reader<'a> {
    fn new(log: &'a Log<'a>) -> Self {
        let in_trace = matches!(log.kind, LogKind::Provision | LogKind::CseOutput | LogKind::Windows);
        let (opening, logged, runs, run, carried) = Default::default();
        let mut reader =
            Self { log, opening, logged, runs, run, in_trace, carried, host_reach: None, pod: None };
        if log.kind == LogKind::Status {
            reader.remember_path();
        }
        reader
    }

    /// Only its path says which extension a status file is about, so signals that remember read it as a line.
    fn remember_path(&mut self) {
        let (matcher, kind, path) = (&self.log.rules.matcher, self.log.kind, self.log.file.as_bytes());
        let spot = Spot::new(path, 0..path.len());
        let patterns = matcher.patterns_for(path, kind);
        self.sightings(&spot, &matcher.matches(spot.line(kind, false), &patterns));
    }

    fn finish(self, node: Option<String>) -> Story {
        let Self { log, opening, logged, runs, run, .. } = self;
        Story {
            file: log.file.clone(),
            kind: log.kind,
            node,
            stray: false,
            opening,
            logged,
            runs: runs.end_with(run),
        }
    }

    /// Reads `unwrapped`, all of which happened at `stamp` if that is given.
    fn read(&mut self, unwrapped: &Unwrapped, stamp: Option<Stamp>) {
        let text = unwrapped.text.as_bytes();
        if self.log.kind == LogKind::Message && self.opening.is_empty() {
            self.opening = unwrapped.text[..unwrapped.text.floor_char_boundary(OPENING)].into();
        }
        if let Some((spot, date)) = edges::full_date(text, 0..text.len()) {
            self.count(unwrapped, &spot, &date, false);
        }
        // Whatever is inside a status file, or a file of no known name, is as varied as a paste.
        let is_varied = self.log.kind == LogKind::Status || self.log.family == UNKNOWN_FAMILY;
        let kind = if is_varied { LogKind::Message } else { self.log.kind };
        let candidates = self.log.rules.matcher.candidates(&shape_of(text), kind);
        let mut candidates = &candidates[..];
        for range in unwrapped.lines() {
            let on_line = candidates.iter().take_while(|it| it.offset <= range.end).count();
            let (on_line, later) = candidates.split_at(on_line);
            candidates = later;
            let patterns = patterns_of(on_line);
            if self.log.kind == LogKind::Message {
                self.follow_pod(&unwrapped.text[range.clone()]);
            }
            if let Some(range) = self.machine_output(unwrapped, range, &patterns) {
                let mut spot = Spot::new(text, range.clone());
                spot.header.stamp = stamp.or(spot.header.stamp);
                self.read_line(unwrapped, range, &spot, kind, &patterns);
            }
        }
    }

    /// A pod's output ends at the next command, at a person's words, and where kubectl or the node speaks.
    fn follow_pod(&mut self, line: &str) {
        if let Some(command) = Command::typed(line) {
            self.pod = command.pod();
        } else if self.pod.is_some() {
            let is_kubectls =
                KUBECTLS_OWN.iter().any(|start| line.starts_with(start)) || event::age(line).is_some();
            let grammar = self.log.rules.grammar();
            self.pod.take_if(|_| is_kubectls || errors::is_prose(line) || grammar.opens_nodes_log(line));
        }
    }

    /// The part of a line that a program wrote. People's own sentences prove nothing.
    fn machine_output(
        &self,
        unwrapped: &Unwrapped,
        range: Range<usize>,
        patterns: &[usize],
    ) -> Option<Range<usize>> {
        let (text, matcher) = (&unwrapped.text, &self.log.rules.matcher);
        let line = &text[range.clone()];
        if self.log.kind != LogKind::Message || !errors::is_prose(line) {
            return Some(range).filter(|_| !line.trim().is_empty());
        }
        // Output below a sentence can look like its wrapped end.
        let opens_output = |part: &Range<usize>| {
            let spot = Spot::new(text.as_bytes(), part.clone());
            let is_known =
                !matcher.matches(spot.line(LogKind::Message, false), &matcher.anchored(patterns)).is_empty();
            spot.header.is_present()
                || is_known
                || (text[part.clone()].contains(": ") && errors::is_alarming(spot.message()))
        };
        let below = unwrapped.joined_parts(range.clone()).into_iter().skip(1).find(opens_output);
        let quoted =
            || errors::embedded_output(line).map(|part| range.start + part.start..range.start + part.end);
        below
            .map(|part| part.start..range.end)
            .filter(|it| !errors::is_prose(&text[it.clone()]))
            .or_else(quoted)
    }

    fn read_line(
        &mut self,
        unwrapped: &Unwrapped,
        range: Range<usize>,
        spot: &Spot<'_>,
        kind: LogKind,
        patterns: &[usize],
    ) {
        let (rules, line) = (self.log.rules, unwrapped.text[range.clone()].trim_end());
        let command = trace::traced(line);
        let traced = command.is_some();
        // A journal line stands on its own, even where a script printed it.
        let is_logged = spot.header.is_present() && self.log.kind != LogKind::Windows;
        let tells_of_runs = !matches!(self.log.kind, LogKind::CloudInit | LogKind::Config | LogKind::Handler);
        let cue = if tells_of_runs && spot.header.program.is_none() { trace::cue(line) } else { Cue::Output };
        self.in_trace |= tells_of_runs && (traced || line.ends_with("\"Output\": \""));
        self.in_trace &= !line.starts_with("\", \"Error\":") && !line.starts_with("[stderr]");
        let is_output = self.in_trace && !is_logged && cue == Cue::Output;
        let ends_run = matches!(cue, Cue::Fails(_) | Cue::RunFinishes);

        let is_command = command.is_some_and(|command| !trace::stores_output(command));
        let matches = rules.matcher.matches(spot.line(kind, is_command), patterns);
        let mut sightings = self.sightings(spot, &matches);
        // Two lines that only looked like one wrapped line must not lose their starts and ends.
        let anchored = rules.matcher.anchored(patterns);
        let parts = if anchored.is_empty() { Vec::new() } else { unwrapped.joined_parts(range.clone()) };
        for part in parts {
            let part = Spot::new(spot.text, part);
            let mut more =
                self.sightings(&part, &rules.matcher.matches(part.line(kind, is_command), &anchored));
            more.retain(|new| {
                !sightings.iter().any(|it| {
                    it.source == new.source && it.span.end > new.span.start && new.span.end > it.span.start
                })
            });
            sightings.extend(more);
        }
        if !traced {
            sightings.extend(self.error(&unwrapped.text, spot, &matches, is_output));
        }
        if let Some(pod) = &self.pod {
            sightings.iter_mut().for_each(|it| it.note("printed_by", Value::Text(pod.clone().into())));
        }
        sightings.extend(self.other_sightings(spot));
        for sighting in &sightings {
            self.count(unwrapped, spot, sighting, self.in_trace && !is_logged);
        }
        if !traced {
            self.follow_urls(spot);
        }
        if is_output || cue != Cue::Output {
            self.follow_run(unwrapped, range.start..range.start + line.len(), spot, cue);
        }
        // People paste other logs below a trace.
        self.in_trace &= !(ends_run && self.log.kind == LogKind::Message);
    }

    fn sightings(&mut self, spot: &Spot<'_>, matches: &[Match]) -> Vec<Sighting<'a>> {
        let (rules, nothing) = (self.log.rules, Carried::new());
        let sighting = |found: &Match| {
            let mut sighting = spot.sighting(
                rules,
                found,
                if spot.header.program.is_some() { &nothing } else { &self.carried },
            );
            if rules.signals[found.signal].remembers {
                self.remember(&sighting, spot.text);
            }
            if let Some(object) = str::from_utf8(spot.message()).ok().and_then(event::object) {
                sighting.note("object", Value::Text(object.to_string().into()));
            }
            sighting
        };
        matches.iter().map(sighting).collect()
    }

    /// To compare two runs, anything that a provisioning command prints may be an error.
    fn error<'r>(
        &self,
        text: &str,
        spot: &Spot<'_>,
        matches: &[Match],
        is_output: bool,
    ) -> Option<Sighting<'r>> {
        let span =
            if self.log.kind == LogKind::Message { whole_error(text, spot) } else { spot.message.clone() };
        let message = &text.as_bytes()[span.clone()];
        let is_worth_a_look =
            self.log.kind == LogKind::Message || self.log.compares || errors::may_be_error(message);
        let hinted = || (self.log.kind == LogKind::Message).then(|| errors::hinted(message))?;
        let severity =
            is_worth_a_look.then(|| errors::explicit(spot.header.program, message).or_else(hinted)).flatten();
        let is_kept = match self.log.kind {
            LogKind::Config => false,
            _ if self.log.compares => severity.is_some() || is_output,
            LogKind::Message => severity.is_some(),
            _ => severity > Some(Severity::Mention),
        };
        Some(is_kept.then(|| ErrorLine::of(self.log, message, severity, matches))??.sighting(spot, span))
    }

    fn other_sightings<'r>(&self, spot: &Spot<'_>) -> Vec<Sighting<'r>> {
        let mut found = if self.log.compares { flags::sightings(spot) } else { Vec::new() };
        if self.log.family == "hostname" {
            let mut name = Sighting::new(Source::HostName, spot.message.clone(), None);
            name.note("name", Value::Span(spot.message.clone()));
            found.push(name);
        }
        if spot.header.stamp.is_some() && (spot.header.host.is_some() || self.log.kind == LogKind::Message) {
            found.push(Sighting::new(Source::Edge, spot.message.clone(), spot.header.stamp));
        }
        found
    }

    fn count(&mut self, unwrapped: &Unwrapped, spot: &Spot<'_>, sighting: &Sighting<'_>, in_step: bool) {
        let (log, key) = (self.log, Key::of(sighting, spot, self.log.family));
        let tallies = if in_step { self.run.window() } else { &mut self.logged };
        let deserves_samples = key.deserves_samples(sighting.source, log.rules);
        let example = || Example::in_unwrapped(&log.file, unwrapped, sighting);
        tallies.add(spot.header.host, sighting.source, key, deserves_samples, example);
    }

    fn follow_run(&mut self, unwrapped: &Unwrapped, line: Range<usize>, spot: &Spot<'_>, cue: Cue<'_>) {
        let mut sighting = Sighting::new(Source::Trace, line.clone(), spot.header.stamp);
        match &cue {
            Cue::RunOpens if self.run.has_worked() => self.runs.add(std::mem::take(&mut self.run)),
            Cue::Runs(command) => {
                self.note_command(command, line.end - command.text.len(), spot.text, &mut sighting);
                if command.opens_retries || sighting.fact("host").is_some() {
                    self.forget_host();
                    self.remember(&sighting, spot.text);
                }
            }
            Cue::Tried(command, _) => {
                let start = line.start + unwrapped.text[line.clone()].find(command.text).unwrap_or(0);
                self.note_command(command, start, spot.text, &mut sighting);
            }
            Cue::Passes | Cue::StepOpens(_) => self.forget_host(),
            Cue::Output => sighting.note("detail", Value::Span(line.clone())),
            _ => {}
        }
        let example = || Example::in_unwrapped(&self.log.file, unwrapped, &sighting);
        let number = unwrapped.line_at(line.start);
        self.run.follow(cue, &unwrapped.text[line], number, example);
    }

    /// Notes what the command at `start` is and which host it talks to.
    fn note_command(&self, command: &Command<'_>, start: usize, text: &[u8], sighting: &mut Sighting<'a>) {
        sighting.note("command", Value::Span(start..start + command.text.len()));
        sighting.note("program", Value::Text(command.program().to_string().into()));
        if let Some(address) = command.address() {
            sighting.note_address(
                &address,
                role_of(self.log.rules, &address, command.text.as_bytes()),
                text,
                start,
            );
        }
    }

    /// apt, and anything wrapped, names the URL on one line and the error on the next.
    fn follow_urls(&mut self, spot: &Spot<'_>) {
        if self.carried.contains_key("host") && self.host_reach.is_none() {
            return;
        }
        let found =
            Address::last_url(spot.message()).map(|it| (role_of(self.log.rules, &it, spot.message()), it));
        match (found.filter(|(role, _)| *role != DOCUMENTATION_ROLE), self.host_reach) {
            (Some((role, address)), _) => {
                let mut sighting = Sighting::new(Source::Trace, spot.message.clone(), None);
                sighting.note_address(&address, role, spot.text, spot.message.start);
                self.forget_host();
                self.remember(&sighting, spot.text);
                self.host_reach = Some(REACH_OF_A_URL);
            }
            (None, Some(lines @ 2..)) => self.host_reach = Some(lines - 1),
            (None, _) => self.forget_host(),
        }
    }

    fn remember(&mut self, sighting: &Sighting<'_>, text: &[u8]) {
        if let Some(host) = sighting.fact("host") {
            if self.carried.get("host").is_some_and(|known| *known != host.text(text)) {
                self.forget_host();
            }
            self.host_reach = None;
        }
        for (name, value) in sighting.facts.iter().filter(|(name, _)| *name != "command") {
            self.carried.insert(name.to_string(), value.text(text).into_owned());
        }
    }

    fn forget_host(&mut self) {
        self.carried.retain(|name, _| !HOST_FACTS.contains(&name.as_str()));
        self.host_reach = None;
    }
}
