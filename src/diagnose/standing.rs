//! Whether a finding counts against the node, and why. The rule says what kind of thing its line is; the rest
//! follows from what else the logs show.

use std::fmt;

use chrono::TimeDelta;

use crate::report::Dismissal;
use crate::rules::schema::Kind;

/// An error that kept coming this long before an outage has to do with it.
pub(super) const LEAD_UP: TimeDelta = TimeDelta::minutes(30);

/// What was decided about a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing<'a> {
    OnFailedPath,
    Uncleared,
    Persists,
    NearOutage,
    LastWord,

    ImageBuild,
    EarlierRun,
    Passed,
    Joined,
    Rebooted,
    BecameReady,
    /// By this observation.
    Cleared(&'a str),
    TooRecent,
    Starting,
    NotSetUp,
    Brief,
    Stopped,
    OffPath,
}

/// What the logs show about a finding that nothing has cleared.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    /// It is in the provisioning step that failed, or in a log of that step.
    pub on_failed_path: bool,
    /// Its line reports something that holds until it is cleared.
    pub is_condition: bool,
    /// It came as often and for as long as its rule asks.
    pub has_lasted: bool,
    /// The logs go on without it.
    pub has_stopped: bool,
    /// The logs end before it has had its time to clear.
    pub is_too_recent: bool,
    /// It came as the node went down, or kept coming while it was down.
    pub is_near_outage: bool,
    /// Nothing after it shows the node at work.
    pub is_last_word: bool,
    /// The node is down, or its provisioning failed and no trace shows where.
    pub node_is_failing: bool,
}

impl Standing<'_> {
    /// The first row that fits decides.
    pub(super) fn of(kind: Kind, signs: Signs) -> Self {
        let persists = signs.has_lasted && !signs.has_stopped;
        match kind {
            Kind::Fatal if signs.is_too_recent => Self::TooRecent,
            Kind::Fatal => Self::Uncleared,

            Kind::Wait if signs.is_condition && signs.node_is_failing => Self::Uncleared,
            Kind::Wait if signs.is_condition => Self::Starting,
            Kind::Wait if persists => Self::Persists,
            Kind::Wait if signs.node_is_failing && (signs.is_near_outage || signs.is_last_word) => {
                Self::NearOutage
            }
            Kind::Wait => Self::Starting,

            Kind::State | Kind::Event if signs.on_failed_path => Self::OnFailedPath,
            Kind::State if signs.is_condition => Self::Uncleared,
            Kind::State if persists => Self::Persists,
            Kind::State | Kind::Event if signs.is_near_outage => Self::NearOutage,
            Kind::State | Kind::Event if signs.is_last_word => Self::LastWord,
            Kind::State if signs.has_lasted => Self::Stopped,
            Kind::State => Self::Brief,
            Kind::Event => Self::OffPath,
        }
    }

    /// Why it is set aside; `None` if it counts.
    pub(super) fn dismissal(self) -> Option<Dismissal> {
        match self {
            Self::OnFailedPath | Self::Uncleared | Self::Persists | Self::NearOutage | Self::LastWord => None,
            Self::ImageBuild => Some(Dismissal::ImageBuild),
            Self::TooRecent | Self::Starting | Self::NotSetUp | Self::OffPath => Some(Dismissal::Harmless),
            _ => Some(Dismissal::Recovered),
        }
    }

    pub(super) fn counts(self) -> bool {
        self.dismissal().is_none()
    }
}

impl fmt::Display for Standing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OnFailedPath => "It lies on the path that failed.",
            Self::Uncleared => "Once is enough, and nothing later clears it.",
            Self::Persists => "It has lasted, and is still coming.",
            Self::NearOutage => "It came while the node was failing.",
            Self::LastWord => "Nothing after it shows the node at work.",
            Self::ImageBuild => "It was written before this node's life, or this boot, began.",
            Self::EarlierRun => "It is from an earlier run of the provisioning script.",
            Self::Passed => "The provisioning script went on past it.",
            Self::Joined => "The node joined the cluster all the same.",
            Self::Rebooted => "The node has rebooted and joined the cluster since.",
            Self::BecameReady => "The node became Ready afterwards.",
            Self::Cleared(_) => "The same thing worked later.",
            Self::TooRecent => "The logs end before they could show whether it cleared.",
            Self::Starting => "Every node prints this while it starts, and here it did not persist.",
            Self::NotSetUp => "Every node is in this state until it has been provisioned and has started.",
            Self::Brief => "It did not persist.",
            Self::Stopped => "It stopped, and the logs go on without it.",
            Self::OffPath => "It lies on no path that failed; healthy nodes log it too.",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Standing::*;
    use super::*;

    fn for_each_kind(signs: Signs) -> [Standing<'static>; 4] {
        [Kind::Fatal, Kind::State, Kind::Wait, Kind::Event].map(|kind| Standing::of(kind, signs))
    }

    #[test]
    fn one_line_on_a_node_that_goes_on_counts_only_if_it_is_fatal() {
        assert_eq!(for_each_kind(Signs::default()), [Uncleared, Brief, Starting, OffPath]);
    }

    #[test]
    fn an_error_with_nothing_after_it_stands_unless_every_start_prints_it() {
        let last = Signs { is_last_word: true, ..Signs::default() };
        assert_eq!(for_each_kind(last), [Uncleared, LastWord, Starting, LastWord]);
        assert_eq!(Standing::of(Kind::Wait, Signs { node_is_failing: true, ..last }), NearOutage);
    }

    #[test]
    fn a_state_counts_while_it_lasts() {
        let lasting = Signs { has_lasted: true, ..Signs::default() };
        assert_eq!(for_each_kind(lasting), [Uncleared, Persists, Persists, OffPath]);
        assert_eq!(
            for_each_kind(Signs { has_stopped: true, ..lasting }),
            [Uncleared, Stopped, Starting, OffPath]
        );
    }

    #[test]
    fn a_condition_holds_through_any_quiet() {
        let condition = Signs { is_condition: true, has_stopped: true, ..Signs::default() };
        assert_eq!(for_each_kind(condition)[1..3], [Uncleared, Starting]);
        assert_eq!(Standing::of(Kind::Wait, Signs { node_is_failing: true, ..condition }), Uncleared);
    }

    #[test]
    fn a_failure_makes_the_lines_near_it_count() {
        let near = Signs { is_near_outage: true, node_is_failing: true, ..Signs::default() };
        assert_eq!(for_each_kind(near), [Uncleared, NearOutage, NearOutage, NearOutage]);
        let in_step = Signs { on_failed_path: true, ..Signs::default() };
        assert_eq!(for_each_kind(in_step), [Uncleared, OnFailedPath, Starting, OnFailedPath]);
    }
}
