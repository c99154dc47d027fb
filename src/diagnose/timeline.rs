//! One ordered story across all logs.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::cause::headline;
use super::facts::Facts;
use super::finding::Finding;
use super::judge::Judge;
use super::observation::{Observation, Origin};
use super::rank::Ranked;
use crate::redact::Redacted;
use crate::report::{Event, EventKind, Timeline, Verdict};
use crate::scan::{Example, Run, Source, Span, Story, TracedStep};
use crate::window::Time;

impl Judge<'_, '_> {
    pub(super) fn timeline(&self, ranked: &[Ranked<'_, '_>], verdict: Verdict) -> Timeline {
        let (mut events, never_reached) = self.signalled_events();
        if let Some(story) = self.outcome.trace.or_else(|| Some(self.outcome.stop()?.0)) {
            events.extend(story.runs.earlier.iter().filter_map(|run| self.earlier_run(run)));
            events.extend(self.steps(story));
        }
        let failed_at =
            events.iter().find(|event| event.kind == EventKind::FailedStep).and_then(|event| event.time);
        for cause in ranked {
            events.extend(
                cause.finding().map(|finding| self.finding_event(finding, EventKind::Cause, failed_at)),
            );
            let symptoms = cause.symptoms.iter().filter(|finding| finding.first_time().is_some());
            events.extend(symptoms.map(|finding| self.finding_event(finding, EventKind::Symptom, None)));
        }
        events.extend(self.result_event());
        events.retain(|event| event.time.is_none_or(|time| self.period.contains(time)));
        events.sort_by_key(|event| (event.time.is_none(), event.time));
        let never_reached =
            if verdict == Verdict::Healthy && self.life.ready.is_some() { Vec::new() } else { never_reached };
        let first = self.observations.iter().filter(|it| it.is_current() && it.source != Source::FullDate);
        let start = first.filter_map(Observation::first_time).min().max(self.period.since);
        Timeline { events, never_reached, start, end: self.now, year_known: self.clock.year_known }
    }

    /// The events that signals name, and the milestones after the last one reached. A milestone missing
    /// before that was passed, only not logged.
    fn signalled_events(&self) -> (Vec<Event>, Vec<Redacted>) {
        let mut by_title: BTreeMap<Redacted, Event> = BTreeMap::new();
        let mut furthest = None;
        for observation in self.observations.iter().filter(|it| it.is_current() && it.origin != Origin::Echo)
        {
            let Some((signal, title)) =
                observation.signal.and_then(|signal| Some((signal, signal.event.as_ref()?)))
            else {
                continue;
            };
            furthest = furthest.max(signal.milestone);
            let kind = if signal.milestone.is_some() { EventKind::Milestone } else { EventKind::Change };
            let title =
                if title.contains('{') { Facts::of(observation).prose(title) } else { Redacted::new(title) };
            let Some(event) = self.event_in_period(observation, kind, title.clone()) else { continue };
            let known = by_title.entry(title).or_insert_with(|| event.clone());
            if (event.time.is_none(), event.time) < (known.time.is_none(), known.time) {
                *known = event;
            }
        }
        let ahead = self
            .rules
            .catalogue
            .milestones
            .iter()
            .filter(|(place, _)| furthest.is_some_and(|it| **place > it));
        (by_title.into_values().collect(), ahead.map(|(_, title)| Redacted::new(title)).collect())
    }

    /// `observation` from its first appearance in the period, if it has one.
    fn event_in_period(
        &self,
        observation: &Observation<'_>,
        kind: EventKind,
        title: Redacted,
    ) -> Option<Event> {
        let spans = observation.spans().filter(|span| self.period.contains(span.end.time));
        let Some(all) = spans.reduce(Span::joined) else {
            let undated = Event { count: observation.count, ..event(kind, title, observation.first, None) };
            return observation.latest.is_none().then_some(undated);
        };
        let start = all.start.time.max(self.period.since.unwrap_or(all.start.time));
        let line = if Some(all.start.time) == observation.first_time() {
            observation.first
        } else {
            observation.last
        };
        Some(Event {
            count: all.count,
            seconds: seconds(Some(start), Some(all.end.time)).filter(|_| all.count > 1),
            ..event(kind, title, line, Some(start))
        })
    }

    fn earlier_run(&self, run: &Run) -> Option<Event> {
        let (code, line) = run.exit()?;
        let time = run.steps.clocks.last().map(|(_, stamp)| self.clock.time(*stamp));
        let title = Redacted::new(&format!("An earlier provisioning run failed: exit {code}"));
        Some(Event { estimated: true, ..event(EventKind::Change, title, line, time) })
    }

    fn result_event(&self) -> Option<Event> {
        let title = self
            .outcome
            .code
            .map_or("Provisioning failed".into(), |code| format!("Provisioning failed: exit {code}"));
        let line = self.outcome.failure.as_ref()?.evidence;
        Some(Event {
            estimated: true,
            ..event(EventKind::Change, Redacted::new(&title), line, self.outcome.ended)
        })
    }

    /// The outermost steps, with like neighbours folded.
    fn steps(&self, story: &Story) -> Vec<Event> {
        let steps = &story.runs.last.steps.all;
        let stop = self.outcome.stop_in(story).filter(|_| self.outcome.failure.is_some());
        let failed = stop
            .and_then(|stop| steps.get(..=stop.step?))
            .and_then(|up_to| up_to.iter().rposition(|step| step.depth == 0));
        let mut events: Vec<Event> = Vec::new();
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.depth == 0) {
            let event = self.step_event(story, step, failed == Some(index));
            match events.last_mut().filter(|last| last.title == event.title && last.kind == event.kind) {
                Some(last) => {
                    (last.count, last.seconds) =
                        (last.count + 1, last.seconds.zip(event.seconds).map(|(a, b)| a + b))
                }
                None => events.push(event),
            }
        }
        let command =
            stop.filter(|_| failed.is_none()).and_then(|stop| stop.command.as_ref()).map(|it| &it.example);
        events.extend(command.map(|line| {
            let title = Redacted::new(&line.fact("program").unwrap_or_default());
            Event {
                estimated: true,
                ..event(EventKind::FailedStep, title, line, self.estimate(story, line.line).0)
            }
        }));
        events
    }

    fn step_event(&self, story: &Story, step: &TracedStep, failed: bool) -> Event {
        let start = step.start.map(|stamp| self.clock.time(stamp)).or(self.estimate(story, step.line).0);
        let (estimate, is_bounded) = self.estimate(story, step.end_line);
        let estimated_end = if is_bounded { estimate } else { self.outcome.ended.filter(|_| failed) };
        let end = step.end.map(|stamp| self.clock.time(stamp)).or(estimated_end);
        Event {
            time: start,
            estimated: step.start.is_none() || step.end.is_none(),
            seconds: seconds(start, end),
            kind: if failed { EventKind::FailedStep } else { EventKind::Step },
            title: Redacted::new(&step.title),
            count: 1,
            file: Redacted::new(&story.file),
            line: step.line,
        }
    }

    /// The time at a line of the trace, in proportion between the clock readings around it, and whether there
    /// is one on each side.
    fn estimate(&self, story: &Story, line: u64) -> (Option<Time>, bool) {
        let clocks = &story.runs.last.steps.clocks;
        let (before, after) = clocks.split_at(clocks.partition_point(|(at, _)| *at <= line));
        let reading = |(at, stamp): &(u64, _)| (*at, self.clock.time(*stamp));
        match (before.last().map(reading), after.first().map(reading)) {
            (Some((from, start)), Some((to, end))) => {
                let share = (line - from) as f64 / (to - from) as f64;
                let elapsed =
                    TimeDelta::try_milliseconds(((end - start).num_milliseconds() as f64 * share) as i64);
                (elapsed.and_then(|elapsed| start.checked_add_signed(elapsed)), true)
            }
            (before, after) => (before.or(after).map(|(_, time)| time).or(self.outcome.started), false),
        }
    }

    fn finding_event(&self, finding: &Finding<'_, '_>, kind: EventKind, failed_at: Option<Time>) -> Event {
        let title = self.with_node_facts(&Facts::of(finding.lead)).prose(headline(&finding.rule.title));
        let estimate = failed_at.filter(|_| finding.lead.origin == Origin::FailedStep);
        Event {
            estimated: finding.first_time().is_none(),
            count: finding.count(),
            seconds: seconds(finding.first_time(), finding.last_time()).filter(|_| finding.count() > 1),
            ..event(kind, title, finding.lead.first, finding.first_time().or(estimate))
        }
    }
}

fn event(kind: EventKind, title: Redacted, line: &Example, time: Option<Time>) -> Event {
    Event {
        time,
        estimated: false,
        seconds: None,
        kind,
        title,
        count: 1,
        file: Redacted::new(&line.file),
        line: line.file_line(),
    }
}

fn seconds(start: Option<Time>, end: Option<Time>) -> Option<f64> {
    Some((end? - start?).num_milliseconds().max(0) as f64 / 1000.0)
}
