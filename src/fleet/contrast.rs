//! Finds the facts that a group's nodes share and healthy nodes lack.
//!
//! Only nodes on which a fact is known are counted. It must be known on 3 of the group, on half of the
//! group and on 5 healthy nodes; then at least 90% of the former and at most 10% of the latter must have
//! the value. The smallest split that passes, 3 of 3 against 0 of 5, comes by chance once in 56.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Member;
use crate::report::{Node, Redacted};

const FEWEST_IN_GROUP: usize = 3;
const FEWEST_HEALTHY: usize = 5;
const NEARLY_ALL_PERCENT: usize = 90;
const NEARLY_NONE_PERCENT: usize = 10;

/// The one fact that a node can go without, so that silence in its logs means "none".
const OPTIONAL_FACT: &str = "proxy";

/// A value that `count` of `known` nodes in a group have, and `healthy_count` of `healthy_known` healthy ones.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Contrast {
    pub(crate) fact: &'static str,
    pub(crate) value: Redacted,
    pub(crate) count: usize,
    pub(crate) known: usize,
    pub(crate) healthy_count: usize,
    pub(crate) healthy_known: usize,
}

/// How the values of each fact are spread over some nodes.
pub(super) struct Census {
    size: usize,
    /// In the order of [`Node::facts`].
    facts: Vec<Spread>,
}

struct Spread {
    fact: &'static str,
    known: usize,
    values: BTreeMap<Redacted, usize>,
}

impl Census {
    pub(super) fn of(members: &[&Member]) -> Self {
        let spread = |(index, (fact, _))| {
            let value = |member| value_of(member, index);
            let is_known = |member| value(member).is_some() || (fact == OPTIONAL_FACT && member.has_logs);
            let known = members.iter().filter(|member| is_known(member)).count();
            Spread { fact, known, values: tally(members.iter().copied().filter_map(value)) }
        };
        Self {
            size: members.len(),
            facts: Node::default().facts().into_iter().enumerate().map(spread).collect(),
        }
    }

    pub(super) fn contrast_with(&self, healthy: &Self) -> Vec<Contrast> {
        let contrast = |(group, healthy): (&Spread, &Spread)| {
            let (value, &count) = group.values.iter().max_by_key(|(_, count)| **count)?;
            let healthy_count = healthy.values.get(value).copied().unwrap_or(0);
            let enough = group.known >= FEWEST_IN_GROUP
                && group.known * 2 >= self.size
                && healthy.known >= FEWEST_HEALTHY;
            let apart = count * 100 >= group.known * NEARLY_ALL_PERCENT
                && healthy_count * 100 <= healthy.known * NEARLY_NONE_PERCENT;
            (enough && apart).then(|| Contrast {
                fact: group.fact,
                value: value.clone(),
                count,
                known: group.known,
                healthy_count,
                healthy_known: healthy.known,
            })
        };
        self.facts.iter().zip(&healthy.facts).filter_map(contrast).collect()
    }
}

fn value_of(member: &Member, index: usize) -> Option<&Redacted> {
    member.node.facts().get(index).and_then(|&(_, value)| value)
}

pub(super) fn tally<'a>(values: impl Iterator<Item = &'a Redacted>) -> BTreeMap<Redacted, usize> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value.clone()).or_default() += 1;
    }
    counts
}
