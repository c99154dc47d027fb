//! Applies the rules to the observations.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::history::{self, LONGEST_QUIET};
use super::judge::Judge;
use super::observation::{Observation, Origin};
use super::standing::Standing;
use crate::rules::schema::{Kind, Rule, Tier};
use crate::scan::Span;
use crate::window::Time;

/// A rule that fired, about one subject.
#[derive(Clone)]
pub(super) struct Finding<'o, 'a> {
    pub rule: &'o Rule,
    pub standing: Standing<'a>,
    /// The one that speaks for the finding.
    pub lead: &'o Observation<'a>,
    pub others: Vec<&'o Observation<'a>>,
    /// The last stretch in which it kept coming; `None` if its lines have no times.
    pub burst: Option<Span>,
}

impl<'o, 'a> Finding<'o, 'a> {
    pub(super) fn observations(&self) -> impl Iterator<Item = &'o Observation<'a>> {
        [self.lead].into_iter().chain(self.others.iter().copied())
    }

    /// Two signals can see one event, so counts do not add up.
    pub(super) fn count(&self) -> u64 {
        self.burst.map(|burst| burst.count).or(self.observations().map(|it| it.count).max()).unwrap_or(1)
    }

    pub(super) fn first_time(&self) -> Option<Time> {
        self.burst.map(|burst| burst.start.time)
    }

    pub(super) fn last_time(&self) -> Option<Time> {
        self.burst.map(|burst| burst.end.time)
    }

    pub(super) fn shares_a_line_with(&self, other: &Finding<'_, '_>) -> bool {
        self.observations()
            .any(|ours| other.observations().any(|theirs| ours.last.shares_line_with(theirs.last)))
    }
}

/// Why an observation that a rule names does not fire it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Miss<'a> {
    /// The trace itself is read instead.
    Echo,
    BeforePeriod,
    /// This fact has a value that the rule does not take.
    Fact(&'a str),
    NoCompany,
    /// Nothing shows that a node printed it.
    NotTheNodes,
}

impl<'o, 'a> Judge<'o, 'a> {
    /// Every finding, whether it counts or not.
    pub(super) fn findings(&self) -> Vec<Finding<'o, 'a>> {
        let mut findings: Vec<_> = self
            .rules
            .catalogue
            .rules_fired_by(self.observations.iter().map(|it| it.name))
            .flat_map(|it| self.findings_of(it))
            .collect();
        super::snapshot::join_with_logs(&mut findings);
        let counted: Vec<_> = findings.iter().filter(|it| it.standing.counts()).cloned().collect();
        for finding in findings
            .iter_mut()
            .filter(|it| !it.lead.is_state())
            .filter(|it| matches!(it.standing, Standing::Brief | Standing::Stopped | Standing::OffPath))
        {
            // A line that counts in general terms counts for what it specifically says.
            let says_more = |other: &&Finding<'_, '_>| {
                (finding.rule.tier, other.rule.tier) == (Tier::Specific, Tier::General)
                    && other.shares_a_line_with(finding)
            };
            if let Some(general) = counted.iter().find(says_more) {
                finding.standing = general.standing;
            } else if counted.iter().any(|other| self.leads_up_to(finding, other)) {
                finding.standing = Standing::LastWord;
            }
        }
        findings.extend(self.best_reading(&findings));
        findings
    }

    /// The observations that `rule` names, each with the reason if it does not fire the rule.
    pub(super) fn candidates(
        &self,
        rule: &'a Rule,
    ) -> impl Iterator<Item = (&'o Observation<'a>, Option<Miss<'a>>)> {
        let observations = self.observations;
        let named = rule.when.iter().chain([&rule.id]).flat_map(move |name| observations.named(name));
        named.map(move |it| (it, self.miss(rule, it)))
    }

    fn miss(&self, rule: &'a Rule, observation: &Observation<'_>) -> Option<Miss<'a>> {
        let is_over = observation.last_time().is_some_and(|time| !self.period.contains(time));
        if observation.origin == Origin::Echo {
            Some(Miss::Echo)
        } else if is_over && !observation.is_condition() && observation.origin != Origin::FailedStep {
            Some(Miss::BeforePeriod)
        } else if let Some(fact) = rule.only.objects_to(|name| observation.fact(name)) {
            Some(Miss::Fact(fact))
        } else if self.is_authors_own(rule, observation) {
            Some(Miss::NotTheNodes)
        } else {
            (!self.has_company(rule, observation)).then_some(Miss::NoCompany)
        }
    }

    fn has_company(&self, rule: &Rule, observation: &Observation<'_>) -> bool {
        let Some(company) = &rule.with else { return true };
        let is_close = |other: &Observation<'_>| {
            let Some(seen) = observation.last_time().filter(|_| other.latest.is_some()) else { return true };
            other.spans().any(|span| match company.within {
                Some(within) => (span.start.time - seen).max(seen - span.end.time) <= within.0,
                None => span.start.time - seen <= LONGEST_QUIET,
            })
        };
        company.any.iter().flat_map(|name| self.observations.current(name)).any(is_close)
    }

    fn findings_of(&self, rule: &'a Rule) -> Vec<Finding<'o, 'a>> {
        let (mut findings, mut by_subject) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (lead, _) in self.candidates(rule).filter(|(_, miss)| miss.is_none()) {
            match self.excuse(rule, lead) {
                Some(standing) => {
                    findings.push(Finding { rule, standing, lead, others: Vec::new(), burst: None })
                }
                None => {
                    let subject = rule.subject.as_ref().filter(|name| *name != "detail");
                    by_subject.entry(subject.and_then(|name| lead.fact(name))).or_default().push(lead);
                }
            }
        }
        for mut others in by_subject.into_values() {
            others.sort_by_key(|it| (it.origin, Reverse((it.last_time(), it.count, it.last.position()))));
            let (burst, lead) = (self.last_burst(rule, &others), others.remove(0));
            let finding = Finding { rule, standing: Standing::Uncleared, lead, others, burst };
            findings.push(Finding { standing: self.weigh(&finding), ..finding });
        }
        findings
    }

    /// What came before the node last became Ready was another outage, unless once is enough.
    pub(super) fn last_burst(&self, rule: &Rule, observations: &[&Observation<'_>]) -> Option<Span> {
        let ready = self.life.ready.and_then(Observation::last_time).filter(|_| rule.kind != Kind::Fatal);
        let mut spans = Vec::new();
        for observation in observations {
            let mut latest_first = observation.spans().rev();
            spans.extend(latest_first.next());
            spans.extend(latest_first.take_while(|span| Some(span.end.time) >= ready.max(self.period.since)));
        }
        history::bursts(spans, LONGEST_QUIET).pop()
    }
}
