//! The lines that are no cause: those set aside, and those that prove something to work.

use super::facts::Facts;
use super::judge::{Decision, Judge};
use super::observation::Observation;
use super::rank::Ranked;
use super::unexplained::Routine;
use crate::redact::Redacted;
use crate::report::{Dismissal, Dismissed, Working};
use crate::rules::schema::LogKind;

const MOST_WORKING: usize = 8;

impl Judge<'_, '_> {
    /// One entry for each rule and reason, and none for a line that counts after all.
    pub(super) fn dismissed(
        &self,
        decision: &Decision<'_, '_>,
        routine: &[Routine<'_, '_>],
    ) -> Vec<Dismissed> {
        let harmless = self.rules.catalogue.harmless.iter().filter_map(|line| {
            let in_period =
                |it: &&Observation<'_>| it.last_time().is_none_or(|time| self.period.contains(time));
            let observation = self.observations.named(&line.id).iter().find(in_period)?;
            Some((&line.id, Dismissal::Harmless, line.why.clone(), observation))
        });
        let excused = decision.findings.iter().filter_map(|finding| {
            Some((
                &finding.rule.id,
                finding.standing.dismissal()?,
                finding.standing.to_string(),
                finding.lead,
            ))
        });
        let is_alarming = |it: &Observation<'_>| it.signal.is_some_and(|signal| !signal.routine);
        let by_rules = harmless.chain(excused).filter(|(.., line)| is_alarming(line));
        let by_grammar = routine.iter().map(|&(rule, line)| {
            (&rule.id, Dismissal::Harmless, Facts::of(line).prose(&rule.why).to_string(), line)
        });
        let counted = decision.causes.iter().chain(&decision.workload).flat_map(Ranked::findings);
        let mut shown: Vec<_> =
            counted.flat_map(|finding| finding.observations()).map(|it| it.last).collect();
        let mut dismissed: Vec<Dismissed> = Vec::new();
        for (rule, reason, why, observation) in by_rules.chain(by_grammar) {
            let is_repeat = dismissed.iter().any(|known| *known.rule == **rule && known.reason == reason);
            // One line of a message can hold the cause, and a harmless error beside it.
            let is_harmless_part = observation.name == rule
                && observation.kind == LogKind::Message
                && reason == Dismissal::Harmless;
            let is_shown =
                !is_harmless_part && shown.iter().any(|line| line.shares_line_with(observation.last));
            if is_repeat || is_shown {
                continue;
            }
            shown.push(observation.last);
            let evidence = vec![observation.quote(self.clock, self.all_neighbours)];
            dismissed.push(Dismissed {
                rule: Redacted::new(rule),
                reason,
                why: Redacted::new(&why),
                evidence,
            });
        }
        dismissed
    }

    /// What worked, and has not failed since: one entry for each host.
    pub(super) fn working(&self, causes: &[Ranked<'_, '_>]) -> Vec<Working> {
        let findings = || causes.iter().flat_map(Ranked::findings);
        let mut settled: Vec<_> = findings().filter_map(|finding| finding.lead.fact("host")).collect();
        let has_failed_since = |success: &Observation<'_>| {
            let undoes = |cleared_by: &[String]| cleared_by.iter().any(|name| name == success.name);
            findings().any(|it| undoes(&it.rule.cleared_by) && success.shares_subject_with(it.lead))
                || (success.fact("host").is_none() && self.onset.is_some())
        };
        let mut working: Vec<Working> = Vec::new();
        for observation in self.observations.iter().filter(|it| it.is_current()) {
            let Some(proves) = observation.signal.and_then(|signal| signal.proves.as_ref()) else { continue };
            let host = observation.fact("host");
            let is_new = host.as_ref().is_none_or(|host| !settled.contains(host));
            if working.len() < MOST_WORKING && is_new && !has_failed_since(observation) {
                settled.extend(host);
                let title = Facts::of(observation).prose(proves);
                if working.iter().all(|known| known.title != title) {
                    working.push(Working {
                        title,
                        evidence: vec![observation.quote(self.clock, self.all_neighbours)],
                    });
                }
            }
        }
        working
    }
}
