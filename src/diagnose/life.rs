//! How far the node got, and how it stood at the time that is judged.

use chrono::TimeDelta;

use super::observation::{Observation, Observations};
use crate::rules::schema::names;
use crate::window::Time;

/// Every node starts NotReady, and stays so until its network pod runs.
pub(super) const TIME_TO_BECOME_READY: TimeDelta = TimeDelta::minutes(5);

pub(super) struct Life<'o, 'a> {
    /// The last time that it registered or became Ready.
    pub joined: Option<&'o Observation<'a>>,
    pub ready: Option<&'o Observation<'a>>,
    /// The last time that it started a pod.
    pub ran_pods: Option<&'o Observation<'a>>,
    /// The last time that its kubelet started.
    pub started: Option<&'o Observation<'a>>,
    /// What shows it NotReady or without a kubelet, if it is so now and is not just starting.
    pub down: Option<&'o Observation<'a>>,
    /// Whether it became Ready, and has not been stopped, shut down or rebooted since.
    pub is_ready: bool,
    /// Whether the logs hold its attempt to join, and no success. Rotated-away logs show neither.
    pub never_joined: bool,
    /// Whether it had joined, rebooted, and has had time to join again without doing so.
    pub lost_at_reboot: bool,
    /// Whether the log that showed it joining shows that boot too, and so would show it coming back.
    pub stayed_away: bool,
    /// Its last boot, if it joined after that.
    pub good_boot: Option<Time>,
}

impl<'o, 'a> Life<'o, 'a> {
    pub(super) fn of(
        observations: &'o Observations<'a>,
        now: Option<Time>,
        provisioning_failed: bool,
    ) -> Self {
        let latest = |name| observations.latest(name);
        let has_waited = |since: &Observation<'_>| Some(now? - since.last_time()? > TIME_TO_BECOME_READY);
        let (ready, ran_pods, started) =
            (latest(names::READY), latest(names::RUNS_PODS), latest(names::KUBELET_STARTED));
        let joined = ready.into_iter().chain(latest(names::REGISTERED)).max_by_key(|it| it.recency());

        let not_ready = observations.current(names::NOT_READY).filter(|not_ready| {
            let is_starting =
                ready.is_none() && started.or(joined).is_some() && has_waited(not_ready) == Some(false);
            !is_starting && !has_recovered(observations, not_ready)
        });
        // A kubelet that is stopped cannot say that its node is NotReady.
        let stopped = latest(names::KUBELET_STOPPED)
            .filter(|stop| !started.into_iter().chain(joined).any(|it| it.is_after(stop)));
        let down =
            not_ready.max_by_key(|it| it.recency()).or(stopped.filter(|it| has_waited(it) == Some(true)));

        let boot = latest(names::BOOTED).filter(|boot| boot.latest.is_some());
        let joined_since = |event: &Observation<'_>| joined.is_some_and(|it| it.is_after(event));
        let is_interrupted = boot.into_iter().chain(latest(names::SHUTTING_DOWN)).any(|event| {
            let is_back = ready.into_iter().chain(ran_pods).any(|it| it.is_after(event));
            event.latest.is_some() && ready.is_some_and(|it| it.latest.is_some()) && !is_back
        });
        let lost_at = boot.filter(|boot| {
            joined.is_some_and(|it| it.latest.is_some())
                && !joined_since(boot)
                && has_waited(boot) == Some(true)
        });
        let is_silent_since = |boot: &Observation<'_>| {
            joined.is_some_and(|it| it.kind == boot.kind)
                && !ran_pods.into_iter().chain(started).any(|it| it.is_after(boot))
        };
        Self {
            joined,
            ready,
            ran_pods,
            started,
            down,
            is_ready: ready.is_some() && down.is_none() && stopped.is_none() && !is_interrupted,
            never_joined: (provisioning_failed || started.is_some())
                && joined.is_none()
                && ran_pods.is_none(),
            lost_at_reboot: lost_at.is_some(),
            stayed_away: lost_at.is_some_and(is_silent_since),
            good_boot: boot.filter(|boot| joined_since(boot)).and_then(Observation::last_time),
        }
    }

    /// Whether it has been a working node.
    pub(super) fn has_run(&self) -> bool {
        self.ready.is_some() || self.ran_pods.is_some()
    }

    /// Whether the logs show how it fared, as opposed to holding only errors.
    pub(super) fn is_known(&self) -> bool {
        self.has_run() || self.joined.is_some() || self.started.is_some()
    }
}

fn has_recovered(observations: &Observations<'_>, not_ready: &Observation<'_>) -> bool {
    // A table of conditions shows the node as it is now, whatever events are listed below it.
    let is_event = not_ready.latest.is_some()
        || not_ready.last.age.is_some()
        || not_ready.last.message().contains("status is now");
    let is_listed_ready = |ready: &Observation<'_>| {
        ready.latest.is_none() && ready.last.message().contains("posting ready status")
    };
    let follows = |ready: &Observation<'_>| {
        ready.is_after(not_ready) || (is_listed_ready(ready) && not_ready.last.age.is_some())
    };
    // `kubectl get nodes --watch` prints a node's row again when it changes.
    let is_row = |it: &Observation<'_>| it.fact("row").is_some();
    observations.current(names::READY).any(|ready| {
        (is_event || is_row(ready) && is_row(not_ready))
            && follows(ready)
            && ready.shares_subject_with(not_ready)
    })
}
