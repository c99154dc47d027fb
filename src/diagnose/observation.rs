//! Turns tallies into observations: dated, counted once across logs, and placed in the node's story.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::clock::{Clock, Time};
use super::node::Identity;
use super::outcome::Outcome;
use crate::logs::sniff::EXCERPT_LINES;
use crate::report::Evidence;
use crate::rules::schema::{LogKind, Signal, names};
use crate::rules::{OTHER_ROLE, Rules};
use crate::scan::{Activity, Attempts, Example, NodeRecord, Source, Stop, Story, Tallies, Tally};

/// Where in the node's story something was seen, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// In the step that ended the run.
    FailedStep,
    /// In the step where the trace ends, when nothing says how the run went.
    OpenStep,
    /// In a log, outside any step.
    Logged,
    /// In a step that the script went on past.
    Passed,
    /// In a status file's copy of the trace's tail.
    Echo,
    EarlierRun,
    ImageBuild,
}

#[derive(Clone, Debug)]
pub(super) struct Observation<'a> {
    pub name: &'a str,
    pub source: Source,
    pub signal: Option<&'a Signal>,
    pub origin: Origin,
    pub kind: LogKind,
    /// Whether someone picked the line, as opposed to its lying in a whole log.
    pub in_excerpt: bool,
    pub count: u64,
    pub activity: Activity,
    pub first: &'a Example,
    pub last: &'a Example,
    pub first_time: Option<Time>,
    pub last_time: Option<Time>,
    /// For a command, what it printed last.
    pub output: Vec<&'a Example>,
    /// Facts that only the whole picture shows, such as that a host is the proxy.
    pub corrections: Vec<(&'static str, String)>,
}

impl Observation<'_> {
    pub(super) fn fact(&self, name: &str) -> Option<Cow<'_, str>> {
        let corrected = self.corrections.iter().find(|(known, _)| *known == name);
        corrected.map(|(_, value)| value.as_str().into()).or_else(|| self.last.fact(name))
    }

    pub(super) fn is_current(&self) -> bool {
        self.origin < Origin::EarlierRun
    }

    /// Orders observations by when they were last seen.
    pub(super) fn recency(&self) -> impl Ord + use<> {
        (self.last_time, self.last.position())
    }

    /// Whether this was last seen after `other` was. Within a second, or with no times, only one file can tell:
    /// by the ages of its events, or else by the order of its lines.
    pub(super) fn is_after(&self, other: &Self) -> bool {
        match self.last_time.zip(other.last_time) {
            Some((ours, theirs)) if ours.timestamp() != theirs.timestamp() => ours > theirs,
            _ if self.last.file != other.last.file => false,
            _ => match (self.last.age, other.last.age) {
                (Some(ours), Some(theirs)) if ours != theirs => ours < theirs,
                // A table of conditions shows the node as it is now, whatever events are listed below it.
                (Some(_), None) => false,
                _ => self.last.position() > other.last.position(),
            },
        }
    }

    /// Whether the two are about the same things, as far as both say.
    pub(super) fn shares_subject_with(&self, other: &Self) -> bool {
        let agree =
            |name| self.fact(name).zip(other.fact(name)).is_none_or(|(a, b)| a.eq_ignore_ascii_case(&b));
        ["host", "unit", "image", "object"].into_iter().all(agree)
    }

    pub(super) fn quote(&self, clock: Clock, with_neighbours: bool) -> Evidence {
        Evidence { time: clock.shown(self.last_time), count: self.count, ..self.last.quote(with_neighbours) }
    }
}

/// Everything observed on one node.
pub(super) struct Observations<'a> {
    /// Sorted by name, then by origin.
    all: Vec<Observation<'a>>,
}

impl<'a> Observations<'a> {
    pub(super) fn named(&self, name: &str) -> &[Observation<'a>] {
        let start = self.all.partition_point(|it| it.name < name);
        &self.all[start..start + self.all[start..].partition_point(|it| it.name == name)]
    }

    /// Those named `name` in this node's life.
    pub(super) fn current(&self, name: &str) -> impl Iterator<Item = &Observation<'a>> + use<'_, 'a> {
        self.named(name).iter().filter(|it| it.is_current())
    }

    /// The last one named `name` in this node's life.
    pub(super) fn latest(&self, name: &str) -> Option<&Observation<'a>> {
        self.current(name).max_by_key(|it| it.recency())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Observation<'a>> {
        self.all.iter()
    }
}

pub(super) struct Observer<'s, 'a> {
    pub record: &'a NodeRecord,
    pub rules: &'a Rules,
    pub clock: Clock,
    pub identity: &'s Identity,
    pub outcome: &'s Outcome<'a>,
}

/// Like observations, and their count in each family of logs.
type Merged<'a> = BTreeMap<(Source, &'a [u8], Origin), (Observation<'a>, BTreeMap<&'static str, u64>)>;

impl<'a> Observer<'_, 'a> {
    pub(super) fn observe(&self) -> Observations<'a> {
        let mut merged = Merged::new();
        self.add(&mut merged, &self.record.tallies, Origin::Logged);
        for story in &self.outcome.stories {
            self.add_story(&mut merged, story);
        }
        // Rotations add up; syslog, messages and the journal repeat each other.
        let counted = merged
            .into_values()
            .map(|(it, counts)| Observation { count: counts.into_values().max().unwrap_or(1), ..it });
        let mut all: Vec<_> = counted.chain(self.commands()).collect();
        // A tool may print its error twice in one try.
        let tries = all
            .iter()
            .find(|it| it.name == names::FAILED_COMMAND)
            .map(|it| it.count)
            .filter(|tries| *tries > 1);
        for observation in &mut all {
            self.correct_role(observation);
            if let Some(tries) = tries.filter(|_| observation.origin == Origin::FailedStep) {
                observation.count = observation.count.min(tries);
            }
        }
        all.sort_by_key(|it| (it.name, it.origin));
        Observations { all }
    }

    fn add_story(&self, merged: &mut Merged<'a>, story: &'a Story) {
        let is_echo =
            self.outcome.trace.is_some() && matches!(story.kind, LogKind::Status | LogKind::Message);
        let (passed, ending) = match (is_echo, &self.outcome.failure) {
            (true, _) => (Origin::Echo, Origin::Echo),
            (false, Some(_)) => (Origin::Passed, Origin::FailedStep),
            (false, None) => (Origin::Passed, Origin::OpenStep),
        };
        let stop = self.outcome.stop_in(story).filter(|stop| self.continues_failed_step(story, stop));
        let run = &story.runs.last;
        self.add(merged, &story.logged, Origin::Logged);
        self.add(merged, &run.passed, passed);
        for other in run.stops.iter().chain([&run.tail]) {
            self.add(
                merged,
                &other.tallies,
                if stop.is_some_and(|it| std::ptr::eq(it, other)) { ending } else { passed },
            );
        }
        for earlier in story.runs.earlier.iter().flat_map(|run| &run.stops) {
            self.add(merged, &earlier.tallies, Origin::EarlierRun);
        }
    }

    /// The CSE output log holds the tries of one command, whether or not that is the one that failed.
    fn continues_failed_step(&self, story: &Story, stop: &Stop) -> bool {
        let command = |stop: &Stop| Some(stop.command.as_ref()?.example.fact("command")?.into_owned());
        let failed = self.outcome.stop().and_then(|(_, stop)| command(stop));
        let is_in_steps_logs = || self.outcome.step().is_some_and(|step| step.logs.contains(&story.kind));
        story.kind != LogKind::CseOutput
            || (failed.is_some() && failed == command(stop))
            || is_in_steps_logs()
    }

    fn add(&self, merged: &mut Merged<'a>, tallies: &'a Tallies, origin: Origin) {
        for (source, key, tally) in tallies.iter() {
            let new = self.of_tally(source, tally, origin);
            let slot = merged.entry((source, key.facts(), new.origin));
            let (known, counts) = slot.or_insert_with(|| (new.clone(), BTreeMap::new()));
            *counts.entry(tally.family).or_default() += tally.count;
            if new.first_time.is_some() && known.first_time.is_none_or(|time| new.first_time < Some(time)) {
                (known.first, known.first_time) = (new.first, new.first_time);
            }
            if new.last_time > known.last_time {
                (known.last, known.last_time, known.kind) = (new.last, new.last_time, new.kind);
            }
            known.in_excerpt |= new.in_excerpt;
            known.activity = known.activity.merged(new.activity);
        }
    }

    fn of_tally(&self, source: Source, tally: &'a Tally, origin: Origin) -> Observation<'a> {
        let signal = if let Source::Signal(index) = source { self.rules.signals.get(index) } else { None };
        let observation = self.of_example(signal.map_or("", Signal::observation), &tally.last, origin);
        let from_image_build = self.identity.is_from_image_build(tally, observation.in_excerpt, self.clock);
        Observation {
            source,
            signal,
            origin: if from_image_build { Origin::ImageBuild } else { origin },
            activity: tally.activity.ending_at(observation.last_time),
            first: &tally.first,
            first_time: self.clock.time_of(&tally.first),
            ..observation
        }
    }

    fn of_example(&self, name: &'a str, example: &'a Example, origin: Origin) -> Observation<'a> {
        let kind = self.record.kind_of(&example.file);
        let time = self.clock.time_of(example);
        Observation {
            name,
            source: Source::Trace,
            signal: None,
            origin,
            kind,
            in_excerpt: kind == LogKind::Message || self.record.lines <= EXCERPT_LINES,
            count: 1,
            activity: Activity::at(time),
            first: example,
            last: example,
            first_time: time,
            last_time: time,
            output: Vec::new(),
            corrections: Vec::new(),
        }
    }

    /// What the shape of the trace shows: a dropped connection prints no error at all.
    fn commands(&self) -> Vec<Observation<'a>> {
        let Some((story, stop)) = self.outcome.stop() else { return Vec::new() };
        let failed = self.outcome.failure.is_some();
        let origin = if failed { Origin::FailedStep } else { Origin::OpenStep };
        let mut found = Vec::new();
        if let Some(command) = &stop.command {
            let tries = self.tries_elsewhere(command).unwrap_or(command);
            let observe = |name| Observation {
                count: tries.tries.max(1),
                output: tries.output.iter().collect(),
                ..self.of_example(name, &command.example, origin)
            };
            let hung = stop.exit.is_none() && self.outcome.hit_time_limit();
            if tries.timed_out() || hung {
                found.push(observe(names::TIMED_OUT));
            }
            // A tail cut from the middle of a run may end on any command.
            if failed && (stop.exit.is_some() || hung || tries.is_failing()) {
                found.push(observe(names::FAILED_COMMAND));
            } else if !failed && story.runs.last.opened {
                found.push(observe(names::UNFINISHED));
            }
        }
        let rerun = story.runs.idle_rerun.as_ref().filter(|_| failed);
        found.extend(rerun.map(|line| self.of_example(names::IDLE_RERUN, line, Origin::Logged)));
        found
    }

    /// The outbound check's tries go to the CSE output log.
    fn tries_elsewhere(&self, command: &Attempts) -> Option<&'a Attempts> {
        let outputs = self.outcome.stories.iter().filter(|story| story.kind == LogKind::CseOutput);
        let mut commands = outputs.filter_map(|story| self.outcome.stop_in(story)?.command.as_ref());
        commands.find(|other| other.example.fact("command") == command.example.fact("command"))
    }

    fn correct_role(&self, observation: &mut Observation<'_>) {
        let Some(role) = observation.last.fact("role") else { return };
        if let Some(proxy) = self.identity.proxy_reached_by(observation.last) {
            observation.corrections = vec![("role", "proxy".into()), ("host", proxy.into())];
        } else if let Some(steps_role) = self.outcome.step().and_then(|step| step.role.as_ref())
            && role == OTHER_ROLE
            && observation.origin == Origin::FailedStep
        {
            observation.corrections = vec![("role", steps_role.clone())];
        }
    }
}
