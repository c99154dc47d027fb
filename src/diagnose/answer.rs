//! Puts what the judge decided about one node into a report.

use super::judge::{Case, Decision, Judge};
use super::rank::Ranked;
use super::{proof, verdict};
use crate::redact::Redacted;
use crate::report::{Category, Provisioning, Report, SCHEMA_VERSION, Verdict};
use crate::rules::grammar::Author;
use crate::rules::schema::Scope;
use crate::window::Period;

impl Case<'_> {
    /// The report on `period`, with the differences from `baseline` if there is one.
    pub(super) fn answer(&self, period: Period, baseline: Option<&Case<'_>>) -> Report {
        let past = self.past(period);
        let mut report = self.judge(past.question, |judge| {
            let compare = |healthy: &Case<'_>| {
                healthy.judge(healthy.past(Period::default()).question, |healthy| judge.compare(healthy))
            };
            Report { baseline: baseline.map(compare), ..judge.report() }
        });
        // Between two drops nothing is wrong, so the cause is that of the last drop.
        if let Some(drop) = past.last_explained.filter(|_| {
            (past.question.is_flapping || past.question.onset.is_some()) && report.causes.is_empty()
        }) {
            let Report { causes, symptoms, working, time, .. } = self.judge(drop, |judge| judge.report());
            let is_shown = |rule: &Redacted| {
                causes.iter().any(|it| it.rule == *rule) || symptoms.iter().any(|it| it.rule == *rule)
            };
            report.dismissed.retain(|line| !is_shown(&line.rule));
            report = Report { causes, symptoms, working, time, ..report };
        }
        prefer_own_lines(&mut report);
        Report { episodes: past.episodes, ..report }
    }
}

/// Where no rule knows the failure, the lines that a healthy node lacks are the best proof.
fn prefer_own_lines(report: &mut Report) {
    let lines = report.baseline.iter().flat_map(|comparison| &comparison.lines).take(3);
    if let Some(unknown) = report.causes.first_mut().filter(|cause| cause.category == Category::Unknown) {
        let mut others = std::mem::replace(&mut unknown.evidence, lines.cloned().collect());
        others.retain(|quote| unknown.evidence.iter().all(|it| it.text != quote.text));
        unknown.evidence.extend(others);
        unknown.evidence.truncate(proof::MOST_QUOTES);
    }
}

impl Judge<'_, '_> {
    fn report(&self) -> Report {
        let decision = self.decide();
        let Decision { causes: ranked, verdict, .. } = &decision;
        let causes: Vec<_> =
            ranked.iter().enumerate().map(|(index, it)| self.cause(it, index == 0)).collect();
        let content = self.record.files.iter().fold(0_u128, |sum, file| sum.wrapping_add(file.content_hash));
        let began = self.onset.or(ranked.first().and_then(Ranked::finding).and_then(|it| it.first_time()));
        let time = match self.outcome.failure {
            Some(_) => self.outcome.ended.or(self.outcome.started).or(began),
            None if ranked.first().and_then(Ranked::finding).is_some_and(|it| it.lead.is_state()) => began,
            None => began.or(self.outcome.started),
        };
        let blames_no_node = decision.state.trouble == Some(Scope::Request)
            || (*verdict == Verdict::Inconclusive
                && decision
                    .workload
                    .iter()
                    .flat_map(Ranked::findings)
                    .any(|it| matches!(it.lead.author, Author::Outsider(_))));
        let (unexplained, routine) = self.leftovers(&decision);
        Report {
            schema_version: SCHEMA_VERSION,
            input: Redacted::new(&self.record.input),
            fingerprint: Redacted::new(&format!("{content:032x}")),
            verdict: *verdict,
            summary: Redacted::new(&self.summary(&decision)),
            time: self.clock.shown(time),
            node: self.node.clone(),
            provisioning: self.provisioning(),
            symptoms: ranked.iter().zip(&causes).flat_map(|(it, cause)| self.symptoms(it, cause)).collect(),
            workload: decision.workload.iter().map(|it| self.cause(it, false)).collect(),
            dismissed: self.dismissed(&decision, &routine),
            working: self.working(ranked),
            unexplained,
            episodes: Vec::new(),
            nodes: Vec::new(),
            coverage: self.coverage(*verdict, causes.first(), blames_no_node),
            timeline: self.timeline(ranked, *verdict),
            causes,
            baseline: None,
            probe: None,
        }
    }

    fn summary(&self, decision: &Decision<'_, '_>) -> String {
        if self.outcome.failure.is_some() {
            return self.failure_summary();
        }
        let summary = verdict::of(&decision.state).summary;
        let remark = match decision.verdict {
            Verdict::Inconclusive | Verdict::Degraded if self.life.lost_at_reboot => {
                ". It rebooted, and no log shows it joining again"
            }
            Verdict::Inconclusive | Verdict::Failed if self.outcome.code == Some(0) => {
                ". Provisioning exited 0"
            }
            _ => "",
        };
        let as_of =
            self.period.until.map(|time| format!("At {}: ", self.clock.show(time))).unwrap_or_default();
        format!("{as_of}{summary}{remark}")
    }

    fn failure_summary(&self) -> String {
        let at = if self.outcome.step().is_some_and(|step| step.label.is_empty()) { "in" } else { "at the" };
        let place = self.failed_step().map_or("failed".into(), |step| format!("stopped {at} {step}"));
        match (self.outcome.code, &self.outcome.name) {
            (Some(code), Some(name)) => format!("Provisioning {place}: exit {code}, {name}"),
            (Some(code), None) if self.outcome.hit_time_limit() => {
                format!("Provisioning {place}: exit {code}, the time limit")
            }
            (Some(code), None) => format!("Provisioning {place}: exit {code}"),
            (None, _) => format!("Provisioning {place}"),
        }
    }

    /// The code names the step, unless it points nowhere; then the trace does.
    fn failed_step(&self) -> Option<String> {
        let step = self.outcome.step()?;
        let program = || Some(self.outcome.stop()?.1.command.as_ref()?.example.fact("program")?.into_owned());
        let traced = || self.outcome.task_under_way().map(String::from).or_else(program);
        Some(step.label.clone()).filter(|label| !label.is_empty()).or_else(traced)
    }

    fn provisioning(&self) -> Provisioning {
        Provisioning {
            generation: self.outcome.generation.map(Redacted::new),
            exit_code: self.outcome.code,
            exit_name: self.outcome.name.as_deref().map(Redacted::new),
            failed_step: self.failed_step().as_deref().map(Redacted::new),
        }
    }
}
