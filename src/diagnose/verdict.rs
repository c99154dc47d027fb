//! The answer in a word, and in a sentence.

use super::Case;
use super::finding::Finding;
use super::observation::Origin;
use super::rank::Ranked;
use crate::redact::Redacted;
use crate::report::{Provisioning, Verdict};
use crate::rules::schema::Impact;
use crate::rules::schema::LogKind::{CloudInit, CseOutput, Handler, Provision, Status, Windows};

impl Case<'_, '_> {
    pub(super) fn verdict(&self, ranked: &[Ranked<'_, '_>]) -> (Verdict, String) {
        if self.outcome.failure.is_some() {
            return (Verdict::Failed, self.failure_summary());
        }
        let findings = ranked.iter().flat_map(|cause| cause.finding().into_iter().chain(&cause.symptoms));
        let provisioned = self.outcome.code == Some(0);
        let lost_a_decisive_log = self.record.problems.iter().any(|problem| problem.decisive);
        let (verdict, summary) = match findings.map(impact).min() {
            Some(Impact::Inconclusive) => (Verdict::Inconclusive, "The logs end before they show a result"),
            Some(Impact::Failed) if self.life.lost_at_reboot => {
                (Verdict::Failed, "The node has not joined the cluster since it rebooted")
            }
            Some(_) if self.life.ready.is_some() => {
                (Verdict::Degraded, "The node became Ready; a problem came later and has not cleared")
            }
            Some(_) if self.life.never_joined && provisioned => {
                (Verdict::Failed, "Provisioning exited 0, but the node never joined the cluster")
            }
            Some(_) if self.life.never_joined => (Verdict::Failed, "The node never joined the cluster"),
            Some(Impact::Failed) if self.life.joined.is_some() => {
                (Verdict::Failed, "The node registered, but never became Ready")
            }
            Some(Impact::Failed) => {
                (Verdict::Failed, "The input shows a failure, but no provisioning exit code")
            }
            Some(Impact::Degraded) => (Verdict::Degraded, "The input shows a problem on a running node"),
            None if self.life.joined.is_some() && lost_a_decisive_log => (
                Verdict::Inconclusive,
                "The node joined the cluster, but a log that could show a later problem was lost",
            ),
            None if self.life.lost_at_reboot => (
                Verdict::Inconclusive,
                "The node rebooted, and no log shows that it joined the cluster again",
            ),
            None if self.life.not_ready.is_some() => {
                (Verdict::Inconclusive, "The node is NotReady, and no rule says why")
            }
            None if self.life.ready.is_some() => {
                (Verdict::Healthy, "The node became Ready, and nothing is outstanding")
            }
            None if self.life.joined.is_some() => {
                (Verdict::Healthy, "The node registered, and nothing is outstanding")
            }
            None if provisioned => (
                Verdict::Inconclusive,
                "Provisioning exited 0, but no log shows whether the node joined the cluster",
            ),
            None => (
                Verdict::Inconclusive,
                "The input shows no failure, and no proof that the node joined the cluster",
            ),
        };
        (verdict, summary.into())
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

    pub(super) fn provisioning(&self) -> Provisioning {
        Provisioning {
            generation: self.outcome.generation.map(Redacted::new),
            exit_code: self.outcome.code,
            exit_name: self.outcome.name.as_deref().map(Redacted::new),
            failed_step: self.failed_step().as_deref().map(Redacted::new),
        }
    }
}

/// What would only ail a running node stops one that is still being set up.
fn impact(finding: &Finding<'_, '_>) -> Impact {
    let lead = finding.lead;
    let in_setup = lead.origin == Origin::OpenStep
        || matches!(lead.kind, Provision | CseOutput | Windows | CloudInit | Handler | Status);
    if in_setup && finding.rule.verdict == Impact::Degraded { Impact::Failed } else { finding.rule.verdict }
}
