//! Reads off the logs what decides a finding's standing: what cleared it, how long it lasted, what came after.

use chrono::TimeDelta;

use super::finding::Finding;
use super::history::{self, LONGEST_QUIET, SHORTEST_QUIET};
use super::judge::Judge;
use super::observation::{Observation, Origin};
use super::standing::{LEAD_UP, Signs, Standing};
use crate::rules::schema::{Kind, LogKind, Rule, Scope, names};

/// How long a state must last if its rule does not say.
const USUAL_LENGTH: TimeDelta = TimeDelta::minutes(3);
/// Fewer sightings than this are blips, which healthy nodes have too.
pub(super) const REPEATS: u64 = 3;
/// A blip has to do with an outage only if it came this close to its start.
const AROUND_ONSET: TimeDelta = TimeDelta::minutes(10);
/// A working node says something else within this time.
const LONGEST_SILENCE: TimeDelta = TimeDelta::seconds(5);

impl<'o, 'a> Judge<'o, 'a> {
    /// What puts one observation out of the question, if anything does.
    pub(super) fn excuse(&self, rule: &Rule, observation: &Observation<'_>) -> Option<Standing<'a>> {
        let is_fatal = rule.kind == Kind::Fatal;
        let is_before_good_boot =
            observation.last_time().zip(self.life.good_boot).is_some_and(|(seen, boot)| seen < boot);
        // The order of a table's rows says nothing of what came first.
        let is_before_ready = self.life.ready.is_some_and(|ready| {
            (ready.latest.is_some() || ready.last.age.is_some()) && ready.is_after(observation)
        });
        match observation.origin {
            _ if observation.is_state() => None,
            Origin::ImageBuild => Some(Standing::ImageBuild),
            Origin::EarlierRun => Some(Standing::EarlierRun),
            Origin::Passed if !is_fatal || self.outcome.failure.is_none() => Some(Standing::Passed),
            _ if let Some(success) = self.success_after(rule, observation) => {
                Some(Standing::Cleared(success.name))
            }
            Origin::FailedStep => None,
            Origin::OpenStep if self.life.joined.is_some() => Some(Standing::Joined),
            // These logs tell only of the set-up, and a node has more than one way to join.
            _ if observation.kind == LogKind::Handler
                && self.outcome.failure.is_none()
                && (self.life.has_run() || self.life.joined.is_some()) =>
            {
                Some(Standing::Joined)
            }
            _ if rule.scope == Scope::Workload => None,
            _ if is_before_good_boot || self.is_from_an_earlier_boot(observation) => Some(Standing::Rebooted),
            _ if is_before_ready && !is_fatal && !observation.is_condition() => Some(Standing::BecameReady),
            _ => None,
        }
    }

    /// The observation that clears `observation` for `rule`, if one does.
    pub(super) fn success_after(
        &self,
        rule: &Rule,
        observation: &Observation<'_>,
    ) -> Option<&'o Observation<'a>> {
        let mut successes = rule.cleared_by.iter().flat_map(|name| self.observations.current(name));
        let is_later = |it: &Observation<'_>| it.is_after(observation) || self.state_refutes(it, observation);
        successes.find(|it| is_later(it) && it.shares_subject_with(observation))
    }

    /// A console gives no dates. It can show a later boot itself, or repeat a line that another log dates.
    fn is_from_an_earlier_boot(&self, observation: &Observation<'_>) -> bool {
        let Some(good_boot) = self.life.good_boot.filter(|_| observation.latest.is_none()) else {
            return false;
        };
        let mut dated = self.observations.current(observation.name).filter_map(Observation::last_time);
        self.observations.current(names::BOOTED).any(|boot| boot.is_after(observation))
            || dated.next().is_some_and(|seen| seen < good_boot && dated.all(|seen| seen < good_boot))
    }

    /// The standing of a line that no rule knows, taken as an event.
    pub(super) fn weigh_event(&self, lead: &Observation<'_>) -> Standing<'a> {
        let rule = &Rule::event();
        let burst = self.last_burst(rule, &[lead]);
        let finding = Finding { rule, standing: Standing::Uncleared, lead, others: Vec::new(), burst };
        self.excuse(rule, lead).unwrap_or_else(|| self.weigh(&finding))
    }

    pub(super) fn weigh(&self, finding: &Finding<'_, '_>) -> Standing<'a> {
        let (rule, lead) = (finding.rule, finding.lead);
        if rule.scope == Scope::Workload {
            return Standing::Uncleared;
        }
        if lead.is_state() {
            return self.weigh_state(rule);
        }
        // A workload can name any host, and fail to reach it, on a node that is well.
        let is_optional = lead.fact("role").is_some_and(|role| !self.rules.roles.is_essential(&role));
        let kind = if is_optional && rule.kind == Kind::State { Kind::Event } else { rule.kind };
        let quiet = self.now.zip(finding.last_time()).map(|(now, seen)| now - seen);
        let is_in_steps_log = self.outcome.step().is_some_and(|step| step.logs.contains(&lead.kind));
        let signs = Signs {
            on_failed_path: lead.origin == Origin::FailedStep
                || is_in_steps_log
                || (lead.origin == Origin::OpenStep && finding.count() >= REPEATS),
            is_condition: finding.observations().any(Observation::is_condition),
            has_lasted: self.has_lasted(finding),
            has_stopped: self.has_stopped(finding),
            is_too_recent: rule.lasts.is_some_and(|length| quiet.is_none_or(|quiet| quiet <= length.0)),
            is_near_outage: !is_optional && self.is_near_outage(finding, kind),
            is_last_word: self.is_last_word(finding, kind),
            node_is_failing: self.life.down.is_some() || self.onset.is_some() || self.failed_with_no_trace(),
        };
        Standing::of(kind, signs)
    }

    fn has_lasted(&self, finding: &Finding<'_, '_>) -> bool {
        let rule = finding.rule;
        let length = rule.lasts.map_or(USUAL_LENGTH, |length| length.0);
        let usual_times = if rule.kind == Kind::Wait { REPEATS } else { history::times_in(length) };
        let times = rule.overrides.times.unwrap_or(usual_times);
        // A node that is still trying to join has not had the time.
        let is_stuck = self.life.never_joined || self.life.lost_at_reboot;
        let length = if is_stuck && rule.kind == Kind::State { TimeDelta::zero() } else { length };
        match finding.burst {
            Some(burst) => history::has_lasted(burst, length, times),
            None => length < TimeDelta::minutes(1) && finding.count() >= times,
        }
    }

    fn has_stopped(&self, finding: &Finding<'_, '_>) -> bool {
        match finding.burst.zip(self.heard_until) {
            Some((burst, heard_until)) => history::has_stopped(burst, heard_until),
            None => self.life.is_ready && finding.observations().all(is_an_old_event),
        }
    }

    fn is_near_outage(&self, finding: &Finding<'_, '_>, kind: Kind) -> bool {
        let onset = self.onset.or(self.life.down.and_then(Observation::last_time));
        let Some((burst, onset)) = finding.burst.zip(onset) else {
            return self.life.down.is_some_and(|down| down.last.file == finding.lead.last.file);
        };
        let (lead, lag) = (onset - burst.end.time, burst.start.time - onset);
        match kind {
            // What healthy nodes log too must have begun with the outage.
            Kind::Event => lag.abs() <= AROUND_ONSET,
            Kind::Wait => lead <= SHORTEST_QUIET,
            _ if burst.count >= REPEATS => lead <= LEAD_UP,
            _ => lead <= AROUND_ONSET && (lag <= AROUND_ONSET || !self.has_stopped(finding)),
        }
    }

    fn is_last_word(&self, finding: &Finding<'_, '_>, kind: Kind) -> bool {
        let lead = finding.lead;
        let quiet = self.now.zip(finding.last_time()).map(|(now, seen)| now - seen);
        // Where the script's own log gives its result, a blip in another says nothing once that log goes on.
        let is_beside_result =
            self.outcome.code.is_some() && self.outcome.trace.is_some_and(|it| it.file != lead.last.file);
        let is_blip = quiet.is_none_or(|quiet| {
            finding.count() < REPEATS && (quiet > LONGEST_SILENCE || self.life.has_run())
        });
        if is_beside_result && is_blip {
            return false;
        }
        let Some(quiet) = quiet else {
            // A line with no time may be from long before the dated lines of another log.
            let is_elsewhere = |it: &Observation<'_>| it.latest.is_some() && it.last.file != lead.last.file;
            let can_be_placed = lead.kind == LogKind::Message || !self.observations.iter().any(is_elsewhere);
            return can_be_placed && !self.has_stopped(finding);
        };
        if self.life.has_run() {
            kind == Kind::State
                && quiet <= LONGEST_SILENCE
                && !self.has_only_state()
                && !self.life.ran_pods.is_some_and(|it| it.is_after(lead))
        } else {
            let has_got_further =
                self.life.started.into_iter().chain(self.life.joined).any(|it| it.is_after(lead));
            self.failed_with_no_trace()
                || (quiet <= SHORTEST_QUIET && !(kind == Kind::Event && has_got_further))
        }
    }

    /// Where nothing shows the node at work, a log that goes on to another error has not gone on without this one.
    pub(super) fn leads_up_to(&self, earlier: &Finding<'_, '_>, later: &Finding<'_, '_>) -> bool {
        let times = earlier.last_time().zip(later.first_time());
        !self.life.is_known()
            && self.outcome.code.is_none()
            && times.is_some_and(|(end, start)| start - end <= LEAD_UP)
    }

    fn failed_with_no_trace(&self) -> bool {
        self.outcome.failure.is_some() && self.outcome.trace.is_none()
    }
}

/// A row of kubectl's events, from longer ago than anything lasts unseen.
fn is_an_old_event(observation: &Observation<'_>) -> bool {
    observation.last.age.is_some_and(|age| age > LONGEST_QUIET.num_seconds().unsigned_abs())
}
