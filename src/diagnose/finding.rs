//! Applies the rules to the observations, and lets time decide which of them count.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::Case;
use super::clock::Time;
use super::observation::{Observation, Origin};
use crate::report::Dismissal;
use crate::rules::schema::{Counts, Persistence, Rule, Tier, glob, template};
use crate::scan::Activity;

/// An error that has been quiet for this long when the logs end has stopped.
const QUIET: TimeDelta = TimeDelta::minutes(15);
/// An error this close to the node going NotReady has to do with it.
const LEAD_UP: TimeDelta = TimeDelta::minutes(30);

/// A rule that fired, about one subject.
#[derive(Clone)]
pub(super) struct Finding<'o, 'a> {
    pub rule: &'a Rule,
    /// The one that speaks for the finding.
    pub lead: &'o Observation<'a>,
    pub others: Vec<&'o Observation<'a>>,
}

impl<'o, 'a> Finding<'o, 'a> {
    pub(super) fn observations(&self) -> impl Iterator<Item = &'o Observation<'a>> {
        [self.lead].into_iter().chain(self.others.iter().copied())
    }

    /// Two signals can see one event, so counts do not add up.
    pub(super) fn count(&self) -> u64 {
        self.observations().map(|it| it.count).max().unwrap_or(1)
    }

    pub(super) fn first_time(&self) -> Option<Time> {
        self.observations().filter_map(|it| it.first_time).min()
    }

    pub(super) fn last_time(&self) -> Option<Time> {
        self.observations().filter_map(|it| it.last_time).max()
    }

    /// Whether it went on for as long as its rule asks, in one burst.
    fn lasts(&self) -> bool {
        let Persistence { count, seconds } = self.rule.persists;
        let span =
            self.first_time().zip(self.last_time()).map_or(0, |(first, last)| (last - first).num_seconds());
        let (length, seen) = self
            .observations()
            .map(|it| it.activity)
            .fold(Activity::default(), Activity::merged)
            .last_burst();
        // The burst is known to the minute, and for an hour back.
        let (minutes, fewest) = (seconds.div_ceil(60).min(45), count.min(3).min((seconds / 60).into()));
        span >= seconds.into() && length >= minutes && u64::from(seen) >= fewest
    }

    pub(super) fn shares_a_line_with(&self, other: &Finding<'_, '_>) -> bool {
        self.observations()
            .any(|ours| other.observations().any(|theirs| ours.last.shares_line_with(theirs.last)))
    }
}

/// Something alarming that does not count.
pub(super) struct SetAside<'o, 'a> {
    pub rule: &'a str,
    pub reason: Dismissal,
    pub why: &'a str,
    pub observation: &'o Observation<'a>,
}

type Excuse = (Dismissal, &'static str);

/// The fact that a rule is about: the first in its title.
pub(super) fn subject_of(title: &str) -> Option<&str> {
    template::placeholders(title).first().map(|placeholder| placeholder.name)
}

impl<'o, 'a> Case<'o, 'a> {
    pub(super) fn findings(&self) -> (Vec<Finding<'o, 'a>>, Vec<SetAside<'o, 'a>>) {
        let (mut findings, mut weak, mut set_aside) = (Vec::new(), Vec::new(), Vec::new());
        for line in &self.rules.catalogue.harmless {
            let observation = self.observations.named(&line.id).first();
            let reason = Dismissal::Harmless;
            set_aside.extend(observation.map(|observation| SetAside {
                rule: &line.id,
                reason,
                why: &line.why,
                observation,
            }));
        }
        for rule in &self.rules.catalogue.rules {
            let mut dismiss = |observation, (reason, why): Excuse| {
                set_aside.push(SetAside { rule: &rule.id, reason, why, observation })
            };
            let mut by_subject: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for observation in self.firing(rule) {
                match self.excuse(rule, observation) {
                    Some(excuse) => dismiss(observation, excuse),
                    None => {
                        let subject = subject_of(&rule.title).filter(|name| *name != "detail");
                        by_subject
                            .entry(subject.and_then(|name| observation.fact(name)))
                            .or_default()
                            .push(observation);
                    }
                }
            }
            for mut others in by_subject.into_values() {
                others.sort_by_key(|it| {
                    (it.origin, std::cmp::Reverse((it.last_time, it.count, it.last.position())))
                });
                let finding = Finding { rule, lead: others.remove(0), others };
                match self.shortfall(&finding) {
                    Some(excuse) => weak.push((finding, excuse)),
                    None => findings.push(finding),
                }
            }
        }
        // A line that counts in general terms counts for what it specifically says.
        let general: Vec<Finding<'_, '_>> =
            findings.iter().filter(|it| it.rule.tier == Tier::General).cloned().collect();
        for (finding, (reason, why)) in weak {
            if finding.rule.tier == Tier::Specific && general.iter().any(|it| it.shares_a_line_with(&finding))
            {
                findings.push(finding);
            } else {
                set_aside.push(SetAside { rule: &finding.rule.id, reason, why, observation: finding.lead });
            }
        }
        (findings, set_aside)
    }

    fn firing(&self, rule: &'a Rule) -> impl Iterator<Item = &'o Observation<'a>> {
        let observations = self.observations;
        let has_company =
            rule.with.is_empty() || rule.with.iter().any(|name| observations.latest(name).is_some());
        let has_value = |it: &Observation<'_>, (name, values): (&String, &Vec<String>)| {
            it.fact(name).is_some_and(|fact| values.iter().any(|value| glob(value, &*fact)))
        };
        rule.when.iter().chain([&rule.id]).flat_map(move |name| observations.named(name)).filter(move |it| {
            has_company
                && it.origin != Origin::Echo
                && rule.only.iter().all(|test| has_value(it, test))
                && !rule.except.iter().any(|test| has_value(it, test))
        })
    }

    /// Why one observation does not count, if it does not.
    fn excuse(&self, rule: &Rule, observation: &Observation<'_>) -> Option<Excuse> {
        let recovered = |why| Some((Dismissal::Recovered, why));
        let mut successes = rule.cleared_by.iter().flat_map(|name| self.observations.named(name));
        let clears = |it: &Observation<'_>| {
            it.is_current() && it.is_after(observation) && it.shares_subject_with(observation)
        };
        let is_before =
            |time: Option<Time>| observation.last_time.zip(time).is_some_and(|(seen, time)| seen < time);
        match observation.origin {
            Origin::ImageBuild => {
                Some((Dismissal::ImageBuild, "It was written before this node's life, or this boot, began."))
            }
            Origin::EarlierRun => recovered("It is from an earlier run of the provisioning script."),
            Origin::Passed if rule.counts != Counts::Always || self.outcome.failure.is_none() => {
                recovered("The provisioning script went on past it.")
            }
            _ if successes.any(clears) => recovered("The same thing worked later."),
            Origin::FailedStep => None,
            Origin::OpenStep if self.life.joined.is_some() => {
                recovered("The node joined the cluster all the same.")
            }
            _ if is_before(self.life.good_boot) => {
                recovered("The node has rebooted and joined the cluster since.")
            }
            _ if rule.counts != Counts::Always && is_before(self.life.ready.and_then(|it| it.last_time)) => {
                recovered("The node became Ready afterwards.")
            }
            _ => None,
        }
    }

    /// How a finding falls short of what its rule asks for, if it does.
    fn shortfall(&self, finding: &Finding<'_, '_>) -> Option<Excuse> {
        let (rule, lead) = (finding.rule, finding.lead);
        let is_on_path = lead.origin == Origin::FailedStep
            || self.outcome.step().is_some_and(|step| step.logs.contains(&lead.kind));
        let repeats = finding.count() >= rule.persists.count;
        let is_picked = is_on_path || lead.in_excerpt || (lead.origin == Origin::OpenStep && repeats);

        let seen_since = |time: Option<Time>, lead_up| {
            time.zip(finding.last_time()).is_none_or(|(time, seen)| time - seen <= lead_up)
        };
        let goes_on = repeats && seen_since(self.life.now, QUIET);
        let took_node_down = self.life.not_ready.is_some_and(|it| seen_since(it.last_time, LEAD_UP));

        // A workload can name any host, and fail to reach it, on a node that is well.
        let is_optional_host = lead.fact("role").is_some_and(|role| !self.rules.roles.is_essential(&role));
        let needs = if is_optional_host && rule.counts == Counts::IfPersistent {
            Counts::IfFailing
        } else {
            rule.counts
        };
        let (counts, excuse) = match needs {
            Counts::Always => return None,
            Counts::IfPersistent => (
                is_picked || took_node_down || (goes_on && (finding.lasts() || self.life.never_joined)),
                (Dismissal::Recovered, "It did not persist."),
            ),
            Counts::IfStuck => (
                (goes_on && finding.lasts())
                    || (took_node_down && (lead.in_excerpt || repeats))
                    || (lead.in_excerpt && self.outcome.failure.is_some()),
                (Dismissal::Harmless, "Every node prints this while it starts, and here it did not persist."),
            ),
            Counts::IfUncleared => (
                !seen_since(self.life.now, TimeDelta::seconds(rule.persists.seconds.into())),
                (Dismissal::Harmless, "The logs end before they could show whether it cleared."),
            ),
            Counts::IfFailing => (
                is_picked,
                (Dismissal::Harmless, "It lies on no path that failed; healthy nodes log it too."),
            ),
        };
        (!counts).then_some(excuse)
    }
}
