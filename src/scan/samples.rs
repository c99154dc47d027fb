//! A few examples spread over the time that a line kept occurring, so that a past moment has one to quote.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::example::Example;
use crate::logs::Stamp;

const MOST: usize = 24;

/// The earliest example in each slot of time. Slots double until few enough are taken, which happens in any
/// order of arrival or in none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Samples {
    doublings: u32,
    by_slot: BTreeMap<i64, Arc<Example>>,
}

impl Samples {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Example> {
        self.by_slot.values().map(|example| &**example)
    }

    /// Whether an example from `stamp` could be kept. Copying one out of its log is costly.
    pub(super) fn wants(&self, stamp: Stamp) -> bool {
        self.by_slot.get(&self.slot(stamp)).is_none_or(|known| Some(stamp) <= known.stamp)
    }

    pub(super) fn add(&mut self, example: Arc<Example>) {
        let Some(stamp) = example.stamp else { return };
        let known = self.by_slot.entry(self.slot(stamp)).or_insert_with(|| example.clone());
        if example.order() < known.order() {
            *known = example;
        }
        if self.by_slot.len() > MOST {
            self.widen_slots(self.doublings + 1);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        if other.doublings > self.doublings {
            self.widen_slots(other.doublings);
        }
        other.by_slot.into_values().for_each(|example| self.add(example));
    }

    fn widen_slots(&mut self, doublings: u32) {
        self.doublings = doublings;
        std::mem::take(&mut self.by_slot).into_values().for_each(|example| self.add(example));
    }

    fn slot(&self, stamp: Stamp) -> i64 {
        stamp.time.timestamp().div_euclid(60) >> self.doublings
    }
}
