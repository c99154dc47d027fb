//! Tells what the judge decided about one rule, step by step.

use serde::Serialize;

use super::finding::{Finding, Miss};
use super::judge::{Case, Decision, Judge};
use super::observation::Observation;
use super::rank::{Ranked, Root};
use super::standing::Standing;
use super::verdict;
use crate::redact::Redacted;
use crate::report::{Evidence, Verdict};
use crate::rules::schema::Rule;
use crate::window::Period;

/// Why a rule did or did not give a cause on one node.
#[derive(Debug, Serialize)]
pub(crate) struct Account {
    pub node: Option<Redacted>,
    pub rule: Redacted,
    pub decisions: Vec<Remark>,
    pub verdict: Verdict,
    pub summary: &'static str,
}

#[derive(Debug, Serialize)]
pub(crate) struct Remark {
    pub step: &'static str,
    pub decided: Redacted,
    pub evidence: Vec<Evidence>,
}

impl Case<'_> {
    pub(super) fn account(&self, id: &str, period: Period) -> Account {
        let past = self.past(period);
        self.judge(past.question, |judge| {
            let decision = judge.decide();
            let mut decisions = match self.rules.catalogue.rules.iter().find(|rule| rule.id == id) {
                Some(rule) => judge.remarks_on(rule, &decision),
                None => judge.remarks_on_other_entry(id, &decision),
            };
            let explained =
                past.episodes.iter().filter(|it| it.cause.as_ref().is_some_and(|it| *it.rule == *id));
            if let Some(last) = explained.clone().next_back() {
                let (count, start) = (explained.count(), self.clock.show(last.start));
                let decided = format!("It explains {count} of the node's outages, the last from {start}.");
                decisions.push(judge.remark("Episodes", &decided, &[]));
            }
            let summary = verdict::of(&decision.state).summary;
            Account {
                node: judge.node.name.clone(),
                rule: Redacted::new(id),
                decisions,
                verdict: decision.verdict,
                summary,
            }
        })
    }
}

impl<'o, 'a> Judge<'o, 'a> {
    fn remarks_on(&self, rule: &'a Rule, decision: &Decision<'o, 'a>) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for (observation, miss) in self.candidates(rule) {
            let decided = match miss {
                None => continue,
                Some(Miss::Echo) => "It is a copy of the trace, which is read instead.".into(),
                Some(Miss::BeforePeriod) => "It was over before the window.".into(),
                Some(Miss::Fact(name)) => format!("Its {name} is not one that the rule's `where` allows."),
                Some(Miss::NoCompany) => "Nothing that the rule's `with` names was seen near it.".into(),
                Some(Miss::NotTheNodes) => "Nothing shows that a part of the node printed it.".into(),
            };
            remarks.push(self.remark("Left out", &decided, &[observation]));
        }
        for finding in decision.findings.iter().filter(|it| it.rule.id == rule.id) {
            remarks.push(self.standing_of(finding));
            remarks.extend(
                finding.standing.counts().then(|| self.remark("Rank", &self.rank_of(finding, decision), &[])),
            );
        }
        if remarks.is_empty() {
            let own = (!rule.patterns.is_empty()).then_some("its patterns");
            let wanted: Vec<_> = own.into_iter().chain(rule.when.iter().map(String::as_str)).collect();
            remarks.push(self.remark("Not seen", &format!("No line matches {}.", wanted.join(", ")), &[]));
        }
        remarks
    }

    fn standing_of(&self, finding: &Finding<'o, 'a>) -> Remark {
        let step = if finding.standing.counts() { "Counted" } else { "Set aside" };
        if let Standing::Cleared(name) = finding.standing
            && let Some(success) = self.success_after(finding.rule, finding.lead)
        {
            let moments = success.spans().flat_map(|span| [span.start.time, span.end.time]);
            let first = moments.filter(|time| Some(*time) >= finding.lead.last_time()).min();
            let at = first.map(|time| format!(" at {}", self.clock.show(time))).unwrap_or_default();
            let then = first.and_then(|time| success.until(time));
            let lines = [finding.lead, then.as_ref().unwrap_or(success)];
            return self.remark(step, &format!("It was cleared by {name}{at}."), &lines);
        }
        let seen = finding.burst.map(|burst| {
            let (start, end) = (self.clock.show(burst.start.time), self.clock.show(burst.end.time));
            if burst.count == 1 {
                format!(" It came once, at {end}.")
            } else {
                format!(" It came {} times, from {start} to {end}.", burst.count)
            }
        });
        self.remark(step, &format!("{}{}", finding.standing, seen.unwrap_or_default()), &[finding.lead])
    }

    fn rank_of(&self, finding: &Finding<'_, '_>, decision: &Decision<'o, 'a>) -> String {
        let is_it = |other: &Finding<'_, '_>| {
            other.rule.id == finding.rule.id && other.observations().any(|it| std::ptr::eq(it, finding.lead))
        };
        let place = decision.causes.iter().position(|cause| cause.findings().any(is_it));
        let Some((index, cause)) = place.map(|index| (index, &decision.causes[index])) else {
            let is_workloads = decision.workload.iter().flat_map(Ranked::findings).any(is_it);
            return if is_workloads {
                "It is not counted against the node, and so is no cause."
            } else {
                "Too many causes outrank it."
            }
            .into();
        };
        if !cause.finding().is_some_and(is_it) {
            return format!("It is explained by {}, and listed as its symptom.", id_of(cause));
        }
        let Some(above) = index.checked_sub(1).map(|index| &decision.causes[index]) else {
            return "It is the first cause.".into();
        };
        let why = above.finding().and_then(|above| self.traits(above).precedes(&self.traits(finding)));
        format!(
            "It is cause {}, outranked by {}, which {}.",
            index + 1,
            id_of(above),
            why.unwrap_or("accounts for the failed step")
        )
    }

    /// A step, an entry of the grammar, a signal or a harmless line.
    fn remarks_on_other_entry(&self, id: &str, decision: &Decision<'o, 'a>) -> Vec<Remark> {
        if self.rules.step(id).is_some() {
            let decided = match (self.outcome.step(), decision.causes.first()) {
                (Some(step), _) if step.id != id => {
                    format!("Provisioning failed in another step, {}.", step.id)
                }
                (Some(_), Some(first)) if id_of(first) != id => {
                    format!("It failed, and {} shows why.", id_of(first))
                }
                (Some(_), _) => "It failed, and nothing shows why, so its usual cause is given.".into(),
                (None, _) => "Nothing shows that provisioning failed.".into(),
            };
            return vec![self.remark("Step", &decided, &[])];
        }
        if let Some(reading) = decision.findings.iter().find(|it| it.rule.id == id) {
            return vec![
                self.standing_of(reading),
                self.remark("Rank", &self.rank_of(reading, decision), &[]),
            ];
        }
        let seen: Vec<_> =
            self.observations.iter().filter(|it| it.signal.is_some_and(|it| it.id == id)).collect();
        let decided = if seen.is_empty() {
            "No line matches it, or another says more."
        } else {
            "It is no rule, and gives no cause itself."
        };
        vec![self.remark(if seen.is_empty() { "Not seen" } else { "Seen" }, decided, &seen)]
    }

    fn remark(&self, step: &'static str, decided: &str, lines: &[&Observation<'_>]) -> Remark {
        let evidence = lines.iter().map(|it| it.quote(self.clock, false)).collect();
        Remark { step, decided: Redacted::new(decided), evidence }
    }
}

fn id_of<'o>(cause: &Ranked<'o, '_>) -> &'o str {
    match &cause.root {
        Root::Finding(finding) => &finding.rule.id,
        Root::Step(step) => &step.id,
    }
}
