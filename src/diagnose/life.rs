//! How far the node got, and how it stood when its logs end.

use chrono::TimeDelta;

use super::clock::Time;
use super::observation::{Observation, Observations};
use crate::rules::schema::names;

/// Every node starts NotReady, and stays so until its network pod runs.
const TIME_TO_BECOME_READY: TimeDelta = TimeDelta::minutes(5);

pub(super) struct Life<'o, 'a> {
    /// The last time that it registered or became Ready.
    pub joined: Option<&'o Observation<'a>>,
    pub ready: Option<&'o Observation<'a>>,
    /// Set if it was NotReady at the end, and not just starting.
    pub not_ready: Option<&'o Observation<'a>>,
    /// Whether the logs hold its attempt to join, and no success. Rotated-away logs show neither.
    pub never_joined: bool,
    /// Whether it had joined, rebooted, and has had time to join again without doing so.
    pub lost_at_reboot: bool,
    /// Its last boot, if it joined after that.
    pub good_boot: Option<Time>,
    /// When its logs end.
    pub now: Option<Time>,
}

impl<'o, 'a> Life<'o, 'a> {
    pub(super) fn of(observations: &'o Observations<'a>, provisioning_failed: bool) -> Self {
        let ready = observations.latest(names::READY);
        let joined =
            ready.into_iter().chain(observations.latest(names::REGISTERED)).max_by_key(|it| it.last_time);
        let now = observations.iter().filter(|it| it.is_current()).filter_map(|it| it.last_time).max();
        let lasting = observations.current(names::NOT_READY).filter(|not_ready| {
            let waited =
                not_ready.last_time.zip(now).is_none_or(|(since, now)| now - since > TIME_TO_BECOME_READY);
            // A table of conditions shows the node as it is now, whatever events are listed below it.
            let is_event =
                not_ready.last_time.is_some() || not_ready.last.message().contains("status is now");
            let recovered = observations
                .current(names::READY)
                .any(|ready| is_event && ready.is_after(not_ready) && ready.shares_subject_with(not_ready));
            ready.map_or(waited || (not_ready.in_excerpt && joined.is_none()), |_| !recovered)
        });
        let not_ready = lasting.max_by_key(|it| it.recency());
        let started = observations.latest(names::KUBELET_STARTED);
        // A kubelet that is stopped cannot say that its node is NotReady.
        let stopped = observations.latest(names::KUBELET_STOPPED).filter(|stop| {
            let waited =
                stop.last_time.zip(now).is_some_and(|(since, now)| now - since > TIME_TO_BECOME_READY);
            waited && !started.into_iter().chain(joined).any(|it| it.is_after(stop))
        });
        let last_boot = observations.latest(names::BOOTED).and_then(|boot| boot.last_time);
        let tried = provisioning_failed || started.is_some();
        let joined_at = joined.and_then(|it| it.last_time);
        let lost_at_reboot = joined_at
            .zip(last_boot)
            .zip(now)
            .is_some_and(|((joined, boot), now)| joined < boot && now - boot > TIME_TO_BECOME_READY);
        Self {
            lost_at_reboot,
            joined,
            ready,
            not_ready: not_ready.or(stopped),
            never_joined: tried && joined.is_none(),
            good_boot: last_boot.filter(|boot| joined_at > Some(*boot)),
            now,
        }
    }
}
