//! The only reasoning: one node, in one period. The verdict is the judge at the end of the logs, `--at` is the
//! judge at that time, and an episode's cause is the judge on that episode.

use std::cell::OnceCell;

use super::clock::Clock;
use super::finding::Finding;
use super::identity::Identity;
use super::life::Life;
use super::machine;
use super::observation::{Observation, Observations};
use super::observer::Observer;
use super::outcome::Outcome;
use super::rank::Ranked;
use super::roster::Share;
use super::verdict::{self, State};
use crate::report::{Node, Verdict};
use crate::rules::Rules;
use crate::rules::grammar::Grammar;
use crate::rules::schema::grammar::{Product, Program};
use crate::rules::schema::{LogKind, Scope, Tier, names};
use crate::scan::{NodeRecord, Source};
use crate::window::{Period, Time};

const MOST_CAUSES: usize = 6;

/// All that is established about one node, whatever the period.
pub(super) struct Case<'a> {
    pub record: &'a NodeRecord,
    pub rules: &'a Rules,
    pub clock: Clock,
    pub observations: Observations<'a>,
    /// When its logs end.
    pub end: Option<Time>,
    /// The same, without the last lines of programs that it does not depend on.
    last_heard: Option<Time>,
    /// Quotes that prove no cause keep the lines around them too.
    pub all_neighbours: bool,
    outcome: Outcome<'a>,
    node: Node,
}

/// What is asked of the judge.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Question {
    pub period: Period,
    /// When the outage began that lasts at the period's end.
    pub onset: Option<Time>,
    pub is_flapping: bool,
    /// The period ends in the last reboot that was not planned.
    pub is_last_crash: bool,
}

pub(super) struct Judge<'o, 'a> {
    pub record: &'a NodeRecord,
    pub rules: &'a Rules,
    pub clock: Clock,
    pub node: &'o Node,
    pub period: Period,
    pub onset: Option<Time>,
    is_flapping: bool,
    pub all_neighbours: bool,
    /// The end of the period or of the logs.
    pub now: Option<Time>,
    /// How far the logs go on with lines that could have shown a fault.
    pub heard_until: Option<Time>,
    /// These three are as they stood then.
    pub outcome: &'o Outcome<'a>,
    pub observations: &'o Observations<'a>,
    pub life: Life<'o, 'a>,
    product: OnceCell<Option<&'a Product>>,
    /// The program that a message is about, once it was asked.
    pub speaker: OnceCell<Option<&'a Program>>,
}

pub(super) struct Decision<'o, 'a> {
    /// Every rule that fired, each with its standing.
    pub findings: Vec<Finding<'o, 'a>>,
    pub causes: Vec<Ranked<'o, 'a>>,
    /// Faults that are a workload's own.
    pub workload: Vec<Ranked<'o, 'a>>,
    pub state: State,
    pub verdict: Verdict,
}

impl<'a> Case<'a> {
    pub(super) fn of(record: &'a NodeRecord, rules: &'a Rules, clock: Clock, share: &Share) -> Self {
        let outcome = Outcome::of(record, rules, share, clock);
        let identity = &Identity::of(record, rules, share, &outcome, clock);
        let observations = Observer { record, rules, clock, share, identity, outcome: &outcome }.observe();
        let node = machine::describe(record, identity, &observations);
        let end = end_of(&observations, Observation::last_time);
        let last_heard = end_of(&observations, |it| last_heard(it, rules.grammar(), clock)).or(end);
        Self { record, rules, clock, observations, end, last_heard, all_neighbours: false, outcome, node }
    }

    pub(super) fn now(&self, period: Period) -> Option<Time> {
        period.until.into_iter().chain(self.end).min()
    }

    pub(super) fn heard_until(&self, period: Period) -> Option<Time> {
        period.until.into_iter().chain(self.last_heard).min()
    }

    /// Calls `then` with the judge for `question`.
    pub(super) fn judge<T>(&self, question: Question, then: impl FnOnce(&Judge<'_, 'a>) -> T) -> T {
        let Question { period, onset, is_flapping, is_last_crash } = question;
        let Self { record, rules, clock, ref node, .. } = *self;
        let no_outcome = Outcome::default();
        let outcome = if self.provisioning_bears_on(period) { &self.outcome } else { &no_outcome };
        // A console gives no dates, but what it shows just before a boot is how the last one ended.
        let precedes_a_boot =
            |line: &Observation<'_>| self.observations.current(names::BOOTED).any(|boot| boot.is_after(line));
        let stays = |undated: &Observation<'_>| {
            outcome.failure.is_some() || (is_last_crash && precedes_a_boot(undated))
        };
        let earlier = period.until.map(|time| self.observations.until(time, stays));
        let (observations, now) = (earlier.as_ref().unwrap_or(&self.observations), self.now(period));
        let life = Life::of(observations, now, outcome.failure.is_some());
        then(&Judge {
            record,
            rules,
            clock,
            node,
            period,
            onset,
            is_flapping,
            all_neighbours: self.all_neighbours,
            now,
            heard_until: self.heard_until(period),
            outcome,
            observations,
            life,
            product: OnceCell::new(),
            speaker: OnceCell::new(),
        })
    }

    /// A failed provisioning is not yet one before it ends, and is history if the node ran before the period.
    fn provisioning_bears_on(&self, period: Period) -> bool {
        let ended = self.outcome.ended.or(self.outcome.started);
        let is_ahead = period.until.zip(ended).is_some_and(|(until, ended)| until < ended);
        let has_run = self.observations.latest(names::READY).is_some();
        let is_behind = period.since.is_some_and(|since| has_run && ended.is_none_or(|ended| ended < since));
        !(is_ahead || (is_behind && self.outcome.failure.is_some()))
    }
}

/// A daemon that cannot write stops its own log, so other logs that go on do not show that it recovered.
fn end_of<'a>(
    observations: &Observations<'a>,
    time: impl Fn(&Observation<'a>) -> Option<Time>,
) -> Option<Time> {
    let is_daemons = |it: &&Observation<'_>| {
        matches!(it.kind, LogKind::System | LogKind::Kubelet | LogKind::Runtime | LogKind::Message)
    };
    let current = || observations.iter().filter(|it| it.is_current() && it.source != Source::FullDate);
    let of_daemons = current().filter(is_daemons).filter_map(&time).max();
    of_daemons.or_else(|| current().filter_map(&time).max())
}

/// cron runs on a broken node too, so its line stands for the nearest other one above it.
fn last_heard(line: &Observation<'_>, grammar: Grammar<'_>, clock: Clock) -> Option<Time> {
    let is_bystander = |tag: &[u8]| grammar.is_bystander(&String::from_utf8_lossy(tag));
    if !line.last.program().is_some_and(|tag| is_bystander(tag.as_bytes())) {
        return line.last_time();
    }
    let above = line.last.line_above(|it, _| it.stamp.is_some() && !it.program.is_some_and(is_bystander));
    above.and_then(|above| clock.time_of(&above)).or(line.last_time())
}

impl<'o, 'a> Judge<'o, 'a> {
    /// What made the node, as far as a message or the provisioning scripts tell.
    pub(super) fn product(&self) -> Option<&'a Product> {
        *self.product.get_or_init(|| {
            let openings = self.outcome.stories.iter().map(|story| story.opening.as_str());
            let clues = self.outcome.generation.into_iter().chain(self.node.name.as_deref()).chain(openings);
            self.rules.grammar().product(&clues.take(4).collect::<Vec<_>>().join("\n"))
        })
    }

    pub(super) fn is_windows(&self) -> bool {
        self.outcome.generation.is_some_and(|generation| generation.ends_with("windows"))
            || self.node.os.as_ref().is_some_and(|os| os.starts_with("Windows"))
    }

    pub(super) fn decide(&self) -> Decision<'o, 'a> {
        let findings = self.findings();
        let (mut causes, workload) =
            self.rank(findings.iter().filter(|it| it.standing.counts()).cloned().collect());
        causes.truncate(MOST_CAUSES);
        let state = State {
            provisioning_failed: self.outcome.failure.is_some(),
            trouble: causes.iter().filter_map(gravest_scope).min(),
            has_run: self.life.has_run(),
            cannot_join: (self.life.never_joined && !self.has_only_state()) || self.life.lost_at_reboot,
            is_ready: self.life.is_ready,
            is_in_outage: self.onset.is_some() || self.life.down.is_some() || self.life.stayed_away,
            is_flapping: self.is_flapping,
            lost_a_log: self.record.problems.iter().any(|problem| problem.decisive),
        };
        Decision { findings, causes, workload, verdict: verdict::of(&state).verdict, state }
    }
}

/// What follows from a cause that settles nothing settles nothing either.
fn gravest_scope(cause: &Ranked<'_, '_>) -> Option<Scope> {
    let is_unsettled =
        cause.finding().is_some_and(|it| it.rule.scope == Scope::Unsettled && it.rule.tier != Tier::Symptom);
    if is_unsettled { Some(Scope::Unsettled) } else { cause.findings().map(scope).min() }
}

/// What would only trouble a running node stops one that is still being set up.
fn scope(finding: &Finding<'_, '_>) -> Scope {
    let scope = finding.rule.scope;
    if scope == Scope::Node && finding.lead.is_in_setup() { Scope::Startup } else { scope }
}
