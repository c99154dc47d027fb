//! Which of two findings goes first: the first row of the table on which they differ.

use super::observation::Origin;
use crate::rules::schema::{Category, Tier};
use crate::window::Time;

/// What the order looks at in a finding.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traits {
    pub tier: Tier,
    pub category: Category,
    /// It can be why the provisioning step failed.
    pub fits_step: bool,
    /// It befalls running nodes, and this one never ran.
    pub is_beside_the_point: bool,
    pub origin: Origin,
    pub last_time: Option<Time>,
    pub position: (u64, usize),
    pub count: u64,
}

/// Why a finding goes first, and a measure on which it is then the smaller.
type Row = (&'static str, fn(&Traits) -> i128);

const ORDER: [Row; 10] = [
    ("says more than that something is wrong", |it| (it.tier == Tier::Symptom).into()),
    ("can account for the failed step", |it| (!it.fits_step).into()),
    ("names a kind of fault", |it| (it.category == Category::Unknown).into()),
    ("can keep a node from joining", |it| it.is_beside_the_point.into()),
    ("is more specific", |it| it.tier as i128),
    ("lies closer to the failed step", |it| match it.origin {
        Origin::FailedStep => 0,
        Origin::Passed => 2,
        _ => 1,
    }),
    ("is about something that a node needs earlier", |it| it.category as i128),
    ("was seen later", |it| it.last_time.map_or(i128::MAX, |time| -i128::from(time.timestamp_micros()))),
    ("stands further down", |it| -((i128::from(it.position.0) << 32) + it.position.1 as i128)),
    ("was seen more often", |it| -i128::from(it.count)),
];

impl Traits {
    pub(super) fn key(&self) -> [i128; ORDER.len()] {
        ORDER.map(|(_, measure)| measure(self))
    }

    /// Why this goes before `other`, if it does.
    pub(super) fn precedes(&self, other: &Self) -> Option<&'static str> {
        let (why, measure) = ORDER.iter().find(|(_, measure)| measure(self) != measure(other))?;
        (measure(self) < measure(other)).then_some(why)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Traits = Traits {
        tier: Tier::Specific,
        category: Category::Dns,
        fits_step: false,
        is_beside_the_point: false,
        origin: Origin::Logged,
        last_time: None,
        position: (5, 0),
        count: 1,
    };

    #[test]
    fn a_higher_row_decides_against_all_below_it() {
        let disk = Traits { category: Category::Disk, count: 9, position: (9, 0), ..PLAIN };
        for (first, second, why) in [
            (PLAIN, Traits { tier: Tier::Symptom, fits_step: true, ..disk }, ORDER[0].0),
            (Traits { tier: Tier::General, fits_step: true, ..PLAIN }, disk, ORDER[1].0),
            (
                Traits { tier: Tier::General, ..PLAIN },
                Traits { category: Category::Unknown, ..disk },
                ORDER[2].0,
            ),
            (
                Traits { tier: Tier::General, ..PLAIN },
                Traits { is_beside_the_point: true, ..disk },
                ORDER[3].0,
            ),
            (PLAIN, Traits { tier: Tier::General, origin: Origin::FailedStep, ..disk }, ORDER[4].0),
            (PLAIN, Traits { origin: Origin::Passed, ..disk }, ORDER[5].0),
            (disk, Traits { last_time: Some(Time::UNIX_EPOCH), ..PLAIN }, ORDER[6].0),
            (
                Traits { last_time: Some(Time::UNIX_EPOCH), ..PLAIN },
                Traits { position: (9, 0), ..PLAIN },
                ORDER[7].0,
            ),
            (Traits { position: (5, 1), ..PLAIN }, Traits { count: 9, ..PLAIN }, ORDER[8].0),
            (Traits { count: 2, ..PLAIN }, PLAIN, ORDER[9].0),
        ] {
            assert_eq!((first.precedes(&second), second.precedes(&first)), (Some(why), None));
            assert!(first.key() < second.key());
        }
    }
}
