//! From what the scan kept to a report. Pure: no I/O, and no clock but the input's.
//!
//! `outcome` finds how provisioning ended. `observation` dates and places each tally, `finding` applies the
//! rules, `rank` puts causes above symptoms, and `cause`, `proof` and `verdict` put the result into words.

mod baseline;
mod cause;
mod clock;
mod coverage;
mod facts;
mod finding;
mod generation;
mod life;
mod node;
mod observation;
mod outcome;
mod proof;
mod rank;
mod timeline;
mod verdict;

use crate::redact::Redacted;
use crate::report::{Category, Dismissed, Node, Report, SCHEMA_VERSION, Working};
use crate::rules::Rules;
use crate::scan::NodeRecord;
use clock::Clock;
use facts::Facts;
use finding::SetAside;
use life::Life;
use node::Identity;
use observation::{Observations, Observer};
use outcome::Outcome;
use rank::Ranked;

const MOST_CAUSES: usize = 6;
const MOST_WORKING: usize = 8;

/// Diagnoses `record`, and compares it with `baseline` if there is one.
pub(crate) fn diagnose(record: &NodeRecord, baseline: Option<&NodeRecord>, rules: &Rules) -> Report {
    Case::with(record, rules, |case| {
        let mut report = case.report();
        report.baseline = baseline.map(|healthy| Case::with(healthy, rules, |healthy| case.compare(healthy)));
        let lines = report.baseline.iter().flat_map(|comparison| &comparison.lines).take(3);
        if let Some(unknown) = report.causes.first_mut().filter(|cause| cause.category == Category::Unknown) {
            let own = std::mem::replace(&mut unknown.evidence, lines.cloned().collect());
            let new: Vec<_> = own
                .into_iter()
                .filter(|quote| unknown.evidence.iter().all(|it| it.text != quote.text))
                .collect();
            unknown.evidence.extend(new);
            unknown.evidence.truncate(proof::MOST_QUOTES);
        }
        report
    })
}

/// All that is established about one node before any rule is applied.
struct Case<'o, 'a> {
    record: &'a NodeRecord,
    rules: &'a Rules,
    clock: Clock,
    outcome: &'o Outcome<'a>,
    observations: &'o Observations<'a>,
    life: Life<'o, 'a>,
    node: Node,
}

impl Case<'_, '_> {
    fn with<T>(record: &NodeRecord, rules: &Rules, then: impl FnOnce(&Case<'_, '_>) -> T) -> T {
        let clock = Clock::of(record);
        let outcome = &Outcome::of(record, rules, clock);
        let identity = &Identity::of(record, rules, outcome, clock);
        let observations = &Observer { record, rules, clock, identity, outcome }.observe();
        let life = Life::of(observations, outcome.failure.is_some());
        then(&Case { record, rules, clock, outcome, observations, life, node: identity.node(observations) })
    }

    fn report(&self) -> Report {
        let (findings, set_aside) = self.findings();
        let mut ranked = self.rank(findings);
        ranked.truncate(MOST_CAUSES);
        let (verdict, summary) = self.verdict(&ranked);
        let causes: Vec<_> =
            ranked.iter().enumerate().map(|(index, it)| self.cause(it, index == 0)).collect();
        let content = self.record.files.iter().fold(0_u128, |sum, file| sum.wrapping_add(file.content_hash));
        let first_cause_time =
            ranked.first().and_then(Ranked::finding).and_then(|finding| finding.first_time());
        let time = match self.outcome.failure {
            Some(_) => self.outcome.ended.or(self.outcome.started).or(first_cause_time),
            None => first_cause_time.or(self.outcome.started),
        };
        Report {
            schema_version: SCHEMA_VERSION,
            input: Redacted::new(&self.record.input),
            fingerprint: Redacted::new(&format!("{content:032x}")),
            verdict,
            summary: Redacted::new(&summary),
            time: self.clock.shown(time),
            node: self.node.clone(),
            provisioning: self.provisioning(),
            symptoms: ranked.iter().zip(&causes).flat_map(|(it, cause)| self.symptoms(it, cause)).collect(),
            dismissed: self.dismissed(set_aside, &ranked),
            working: self.working(&ranked),
            unexplained: Vec::new(),
            episodes: Vec::new(),
            nodes: Vec::new(),
            coverage: self.coverage(verdict, causes.first()),
            timeline: self.timeline(&ranked, verdict),
            causes,
            baseline: None,
        }
    }

    /// One entry for each rule and reason, and none for a line that counts after all.
    fn dismissed(&self, set_aside: Vec<SetAside<'_, '_>>, ranked: &[Ranked<'_, '_>]) -> Vec<Dismissed> {
        let findings = ranked.iter().flat_map(|cause| cause.finding().into_iter().chain(&cause.symptoms));
        let mut shown: Vec<_> =
            findings.flat_map(|finding| finding.observations()).map(|it| it.last).collect();
        let mut dismissed: Vec<Dismissed> = Vec::new();
        for SetAside { rule, reason, why, observation } in set_aside {
            let is_repeat = dismissed.iter().any(|known| *known.rule == *rule && known.reason == reason);
            let is_harmless_part = observation.name == rule
                && observation.in_excerpt
                && reason == crate::report::Dismissal::Harmless;
            if is_repeat
                || observation.signal.is_none_or(|signal| signal.routine)
                || (!is_harmless_part && shown.iter().any(|line| line.shares_line_with(observation.last)))
            {
                continue;
            }
            shown.push(observation.last);
            let evidence = vec![observation.quote(self.clock, false)];
            dismissed.push(Dismissed {
                rule: Redacted::new(rule),
                reason,
                why: Redacted::new(why),
                evidence,
            });
        }
        dismissed
    }

    /// What worked: one entry for each host, short of those that are accused.
    fn working(&self, ranked: &[Ranked<'_, '_>]) -> Vec<Working> {
        let mut settled: Vec<_> =
            ranked.iter().filter_map(|cause| cause.finding()?.lead.fact("host")).collect();
        let mut working: Vec<Working> = Vec::new();
        for observation in self.observations.iter().filter(|it| it.is_current()) {
            let Some(proves) = observation.signal.and_then(|signal| signal.proves.as_ref()) else { continue };
            let host = observation.fact("host");
            if working.len() < MOST_WORKING && host.as_ref().is_none_or(|host| !settled.contains(host)) {
                settled.extend(host);
                let title = Facts::of(observation).prose(proves);
                if working.iter().all(|known| known.title != title) {
                    working.push(Working { title, evidence: vec![observation.quote(self.clock, false)] });
                }
            }
        }
        working
    }
}
