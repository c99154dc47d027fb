//! What the node's state files count for. They show one moment, the end of the logs, so nothing in them lasts or
//! recurs: it is so, or it is not.

use chrono::TimeDelta;

use super::finding::Finding;
use super::judge::Judge;
use super::life::TIME_TO_BECOME_READY;
use super::observation::Observation;
use super::standing::Standing;
use crate::rules::schema::{Kind, LogKind, Rule, Tier, glob, names};

impl Observation<'_> {
    /// Whether it is a fact of the node's state. The dated lines that a state file quotes are none.
    pub(super) fn is_state(&self) -> bool {
        self.kind == LogKind::State && self.last.stamp.is_none()
    }
}

impl<'o, 'a> Judge<'o, 'a> {
    pub(super) fn weigh_state(&self, rule: &Rule) -> Standing<'a> {
        match rule.kind {
            Kind::Wait if self.is_being_set_up(rule) => Standing::NotSetUp,
            Kind::Wait if rule.tier == Tier::Symptom && self.life.is_ready => Standing::BecameReady,
            Kind::Event => Standing::OffPath,
            Kind::Wait | Kind::State | Kind::Fatal => Standing::Uncleared,
        }
    }

    /// Whether provisioning failed or is under way, or the node booted too recently for `rule`.
    fn is_being_set_up(&self, rule: &Rule) -> bool {
        let seconds = self.observations.latest(names::UPTIME).and_then(|it| it.fact("seconds")?.parse().ok());
        let needed = rule.lasts.map_or(TIME_TO_BECOME_READY, |length| length.0);
        let is_young = seconds.and_then(TimeDelta::try_seconds).is_some_and(|age| age < needed);
        let is_provisioning =
            self.outcome.code.is_none() && self.outcome.trace.is_some() && !self.life.is_known();
        is_young || is_provisioning || self.outcome.failure.is_some()
    }

    /// Whether state is all that tells of the running node. Its logs then end long before the state was saved, and
    /// what they lack may have happened all the same.
    pub(super) fn has_only_state(&self) -> bool {
        self.has(LogKind::State) && !self.has(LogKind::System) && !self.has(LogKind::Kubelet)
    }

    /// Whether `success` is state, and so later than the logged `error`. What has recovered since it failed the
    /// provisioning is still the cause.
    pub(super) fn state_refutes(&self, success: &Observation<'_>, error: &Observation<'_>) -> bool {
        success.is_state() && !error.is_state() && self.outcome.failure.is_none()
    }
}

/// State that confirms a logged finding becomes more proof of it, and no cause of its own. An `event` in the state,
/// such as a counter that has risen since the boot, counts only if it explains a finding.
pub(super) fn join_with_logs(findings: &mut Vec<Finding<'_, '_>>) {
    let mut state: Vec<_> = findings.extract_if(.., |it| it.lead.is_state()).collect();
    state.retain(|fact| {
        let is_confirmed = |logged: &&mut Finding<'_, '_>| {
            logged.standing.counts() && fact.rule.confirms.iter().any(|id| glob(id, &logged.rule.id))
        };
        let may_confirm = fact.standing.counts() || fact.standing == Standing::OffPath;
        let confirmed = findings.iter_mut().filter(|_| may_confirm).find(is_confirmed);
        confirmed.map(|logged| logged.others.insert(0, fact.lead)).is_none()
    });
    findings.append(&mut state);

    let counted: Vec<_> = findings.iter().filter(|it| it.standing.counts()).map(|it| it.rule).collect();
    for event in findings.iter_mut().filter(|it| it.lead.is_state() && it.standing == Standing::OffPath) {
        if counted.iter().any(|other| event.rule.explains(other)) {
            event.standing = Standing::NearOutage;
        }
    }
}
