//! Turns one node's tallies into observations: dated, counted once across logs, and placed in its story.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::clock::Clock;
use super::history::History;
use super::identity::Identity;
use super::observation::{Observation, Observations, Origin};
use super::outcome::Outcome;
use super::roster::Share;
use crate::rules::grammar::Author;
use crate::rules::schema::{LogKind, Signal, names};
use crate::rules::{OTHER_ROLE, Rules};
use crate::scan::{Attempts, Example, Moment, NodeRecord, Source, Stop, Story, Tallies, Tally};
use crate::window::Time;

pub(super) struct Observer<'s, 'a> {
    pub record: &'a NodeRecord,
    pub rules: &'a Rules,
    pub clock: Clock,
    pub share: &'s Share,
    pub identity: &'s Identity,
    pub outcome: &'s Outcome<'a>,
}

/// The tallies of each observation, by source, facts, origin and whether they have times.
type Alike<'a> = BTreeMap<(Source, &'a [u8], Origin, bool), Vec<&'a Tally>>;

impl<'a> Observer<'_, 'a> {
    pub(super) fn observe(&self) -> Observations<'a> {
        let mut alike = Alike::new();
        self.add(&mut alike, &self.record.tallies, None, Origin::Logged);
        for story in &self.outcome.stories {
            self.add_story(&mut alike, story);
        }
        let counted =
            alike.iter().filter_map(|(&(source, _, origin, _), it)| self.of_tallies(source, origin, it));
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
        self.attribute(&mut all);
        Observations::new(all)
    }

    fn add_story(&self, alike: &mut Alike<'a>, story: &'a Story) {
        let is_echo =
            self.outcome.trace.is_some() && matches!(story.kind, LogKind::Status | LogKind::Message);
        let (passed, ending) = match (is_echo, &self.outcome.failure) {
            (true, _) => (Origin::Echo, Origin::Echo),
            (false, Some(_)) => (Origin::Passed, Origin::FailedStep),
            (false, None) => (Origin::Passed, Origin::OpenStep),
        };
        let stop = self
            .outcome
            .stop_in(story)
            .filter(|stop| story.kind != LogKind::CseOutput || self.continues_failed_step(story, stop));
        let run = &story.runs.last;
        self.add(alike, &story.logged, Some(story), Origin::Logged);
        self.add(alike, &run.passed, Some(story), passed);
        for other in run.stops.iter().chain([&run.tail]) {
            self.add(
                alike,
                &other.tallies,
                Some(story),
                if stop.is_some_and(|it| std::ptr::eq(it, other)) { ending } else { passed },
            );
        }
        for earlier in story.runs.earlier.iter().flat_map(|run| &run.stops) {
            self.add(alike, &earlier.tallies, Some(story), Origin::EarlierRun);
        }
    }

    /// The CSE output log holds the tries of one command, whether or not that is the one that failed.
    fn continues_failed_step(&self, story: &Story, stop: &Stop) -> bool {
        let command = |stop: &Stop| Some(stop.command.as_ref()?.example.fact("command")?.into_owned());
        let failed = self.outcome.stop().and_then(|(_, stop)| command(stop));
        let is_in_steps_logs = || self.outcome.step().is_some_and(|step| step.logs.contains(&story.kind));
        (failed.is_some() && failed == command(stop)) || is_in_steps_logs()
    }

    fn add(&self, alike: &mut Alike<'a>, tallies: &'a Tallies, story: Option<&'a Story>, origin: Origin) {
        for (host, source, key, tally) in self.share.of(tallies, story) {
            let from_image_build = self.identity.is_from_image_build(host, tally, self.clock);
            let origin = if from_image_build { Origin::ImageBuild } else { origin };
            alike.entry((source, key.facts(), origin, tally.last.stamp.is_some())).or_default().push(tally);
        }
    }

    fn of_tallies(&self, source: Source, origin: Origin, tallies: &[&'a Tally]) -> Option<Observation<'a>> {
        let signal =
            if let Source::Signal(index) = source { Some(&*self.rules.signals[index]) } else { None };
        let history = History::of(tallies, self.clock);
        let (any, end) = (tallies.first()?, Time::MAX_UTC);
        let last = history.example_until(end).unwrap_or(&any.last);
        let latest = history.spans_until(end).next_back().map(|span| span.end);
        let mut by_family = BTreeMap::<&str, u64>::new();
        tallies.iter().for_each(|it| *by_family.entry(it.family).or_default() += it.count);
        Some(Observation {
            source,
            signal,
            first: history.first_example().unwrap_or(&any.first),
            count: if latest.is_some() { history.count_until(end) } else { by_family.into_values().max()? },
            latest,
            history: latest.map(|_| Rc::new(history)),
            ..self.of_example(signal.map_or("", Signal::observation), last, origin)
        })
    }

    fn of_example(&self, name: &'a str, example: &'a Example, origin: Origin) -> Observation<'a> {
        let time = self.clock.time_of(example);
        Observation {
            name,
            source: Source::Trace,
            signal: None,
            origin,
            kind: self.record.kind_of(&example.file),
            author: Author::Node(None),
            count: 1,
            first: example,
            last: example,
            history: time.map(|time| Rc::new(History::of_line(example, time))),
            latest: time.map(|time| Moment::new(time, example.line)),
            output: Vec::new(),
            corrections: Vec::new(),
            read: Default::default(),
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
