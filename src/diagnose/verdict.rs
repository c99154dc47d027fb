//! The answer in a word, and in a sentence: the first row of the table that fits.

use crate::report::Verdict::{self, Degraded, Failed, Healthy, Inconclusive};
use crate::rules::schema::Scope;

/// All that the verdict depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct State {
    pub provisioning_failed: bool,
    /// The gravest scope among the findings that count.
    pub trouble: Option<Scope>,
    /// It has been a working node.
    pub has_run: bool,
    /// The logs show it trying to join, at first or after a reboot, and not getting there.
    pub cannot_join: bool,
    pub is_ready: bool,
    pub is_in_outage: bool,
    pub is_flapping: bool,
    /// A log that could show a fault is damaged.
    pub lost_a_log: bool,
}

impl State {
    fn has_trouble(&self) -> bool {
        self.trouble.is_some_and(|scope| scope <= Scope::Node)
    }
}

pub(super) struct Row {
    fits: fn(&State) -> bool,
    pub verdict: Verdict,
    pub summary: &'static str,
}

const fn row(fits: fn(&State) -> bool, verdict: Verdict, summary: &'static str) -> Row {
    Row { fits, verdict, summary }
}

#[rustfmt::skip]
const TABLE: [Row; 10] = [
    row(|it| it.provisioning_failed, Failed, "Provisioning failed"),
    row(|it| it.trouble == Some(Scope::Request), Failed, "Azure or the cluster refused the request; no node is at fault"),
    row(|it| it.has_trouble() && it.cannot_join, Failed, "The node has not joined the cluster since it booted"),
    row(|it| it.is_flapping, Degraded, "The node keeps going down and coming back"),
    row(|it| it.has_run && (it.has_trouble() || it.is_in_outage), Degraded, "The node ran; a problem came later and has not cleared"),
    row(|it| it.trouble == Some(Scope::Startup), Failed, "The input shows a failure that keeps a node from starting"),
    row(|it| it.has_trouble() || it.is_in_outage, Degraded, "The input shows a problem on a running node"),
    row(|it| it.trouble == Some(Scope::Unsettled), Inconclusive, "The logs do not settle whether the node is at fault"),
    row(|it| it.is_ready && it.lost_a_log, Inconclusive, "The node was Ready, but a log that could show a later problem was lost"),
    row(|it| it.is_ready, Healthy, "The node is Ready, and nothing is outstanding"),
];
const OTHERWISE: Row = row(|_| true, Inconclusive, "Nothing shows a fault of the node, or that it is Ready");

pub(super) fn of(state: &State) -> &'static Row {
    TABLE.iter().find(|row| (row.fits)(state)).unwrap_or(&OTHERWISE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ready() -> State {
        State { has_run: true, is_ready: true, ..State::default() }
    }

    #[test]
    fn health_takes_a_ready_node_and_whole_logs() {
        assert_eq!(of(&ready()).verdict, Healthy);
        for state in
            [State::default(), State { is_ready: false, ..ready() }, State { lost_a_log: true, ..ready() }]
        {
            assert_eq!(of(&state).verdict, Inconclusive);
        }
    }

    #[test]
    fn ready_at_the_end_hides_nothing() {
        for state in [
            State { is_flapping: true, ..ready() },
            State { is_in_outage: true, ..ready() },
            State { trouble: Some(Scope::Node), lost_a_log: true, ..ready() },
            State { trouble: Some(Scope::Startup), ..ready() },
        ] {
            assert_eq!(of(&state).verdict, Degraded);
        }
        assert_eq!(of(&State { provisioning_failed: true, ..ready() }).verdict, Failed);
    }

    #[test]
    fn the_scope_decides_only_when_the_nodes_life_is_unknown() {
        let verdicts = |life: State| {
            [Scope::Request, Scope::Startup, Scope::Node, Scope::Unsettled]
                .map(|scope| of(&State { trouble: Some(scope), ..life }).verdict)
        };
        assert_eq!(verdicts(State::default()), [Failed, Failed, Degraded, Inconclusive]);
        assert_eq!(
            verdicts(State { cannot_join: true, ..State::default() }),
            [Failed, Failed, Failed, Inconclusive]
        );
    }
}
