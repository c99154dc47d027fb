//! Finds outages that begin together on many nodes.
//!
//! Among thousands of nodes, a few go down within any five minutes. So "many" is the fewest nodes that would
//! seldom coincide if each node's outages came at random, and never fewer than three.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::{Member, Pool};
use crate::report::{BriefCause, Episode, EpisodeKind, Redacted};

/// Nodes notice one fault at different times: a lease lasts 40 seconds, and a reboot takes minutes.
const TOGETHER: TimeDelta = TimeDelta::minutes(5);
const FEWEST_NODES: usize = 3;
/// How many incidents chance alone may put in a report.
const FALSE_INCIDENTS: f64 = 0.01;
/// The logs are taken to cover at least this long, however close their outages lie.
const SHORTEST_PERIOD: TimeDelta = TimeDelta::days(1);
/// A large incident raises the bar for a small one, so the search is repeated without it.
const ROUNDS: usize = 4;

/// Outages that began together.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Incident {
    pub(crate) count: usize,
    /// When the first outage began, and when the last.
    pub(crate) first: DateTime<Utc>,
    pub(crate) last: DateTime<Utc>,
    /// When the last one ended; null while any lasts.
    pub(crate) end: Option<DateTime<Utc>>,
    /// The nodes whose outage lasts to the end of their logs.
    pub(crate) unrecovered: usize,
    /// The commonest first.
    pub(crate) kinds: Vec<Share<EpisodeKind>>,
    pub(crate) causes: Vec<Share<BriefCause>>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) inputs: Vec<Redacted>,
    /// Indices into the fleet's `nodes`.
    #[serde(skip)]
    pub(crate) members: Vec<usize>,
}

/// A value, and how many of an incident's nodes have it.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Share<T> {
    pub(crate) value: T,
    pub(crate) count: usize,
}

#[derive(Clone, Copy)]
struct Outage<'a> {
    node: usize,
    episode: &'a Episode,
}

/// The incidents among `nodes`, oldest first.
pub(super) fn incidents(nodes: &[Member]) -> Vec<Incident> {
    let mut outages = Vec::new();
    for (node, member) in nodes.iter().enumerate() {
        outages.extend(member.episodes.iter().map(|episode| Outage { node, episode }));
    }
    outages.sort_by_key(|outage| outage.episode.start);
    let (Some(first), Some(last)) = (outages.first(), outages.last()) else { return Vec::new() };
    let period = (last.episode.start - first.episode.start).max(SHORTEST_PERIOD);
    let windows = period.as_seconds_f64() / TOGETHER.as_seconds_f64();

    let mut incidents = Vec::new();
    for _ in 0..ROUNDS {
        let (mut rest, mut taken) = (Vec::new(), 0);
        for burst in bursts(&outages, beyond_chance(&outages, windows)) {
            rest.extend_from_slice(&outages[taken..burst.start]);
            taken = burst.end;
            incidents.extend(incident(&outages[burst], nodes));
        }
        if taken == 0 {
            break;
        }
        rest.extend_from_slice(&outages[taken..]);
        outages = rest;
    }
    incidents.sort_by_key(|incident| incident.first);
    incidents
}

/// The fewest nodes whose outages would seldom begin within one of `windows` by chance.
fn beyond_chance(outages: &[Outage], windows: f64) -> usize {
    let mut counts = BTreeMap::<usize, f64>::new();
    outages.iter().for_each(|outage| *counts.entry(outage.node).or_default() += 1.0);
    // exactly[k] is the chance that k nodes begin an outage in one window.
    let mut exactly = vec![1.0];
    for count in counts.values() {
        let chance = 1.0 - (-count / windows).exp();
        exactly.push(0.0);
        for k in (1..exactly.len()).rev() {
            exactly[k] = exactly[k] * (1.0 - chance) + exactly[k - 1] * chance;
        }
        exactly[0] *= 1.0 - chance;
        // Keeps the time linear in the number of nodes.
        exactly.pop_if(|tail| *tail < 1e-18);
    }
    let mut at_least = 0.0;
    for (k, chance) in exactly.iter().enumerate().rev() {
        at_least += chance;
        // A window can open at any of its k outages, not only on a grid.
        if at_least * windows * k as f64 > FALSE_INCIDENTS {
            return FEWEST_NODES.max(k + 1);
        }
    }
    FEWEST_NODES
}

/// The stretches in which `fewest` nodes or more began an outage together. Stretches that overlap are one.
fn bursts(outages: &[Outage], fewest: usize) -> Vec<Range<usize>> {
    let mut bursts: Vec<Range<usize>> = Vec::new();
    let (mut in_window, mut oldest) = (BTreeMap::<usize, usize>::new(), 0);
    for (newest, outage) in outages.iter().enumerate() {
        in_window.insert(outage.node, newest);
        while outage.episode.start - outages[oldest].episode.start > TOGETHER {
            if in_window.get(&outages[oldest].node) == Some(&oldest) {
                in_window.remove(&outages[oldest].node);
            }
            oldest += 1;
        }
        match bursts.last_mut() {
            _ if in_window.len() < fewest => {}
            Some(burst) if oldest < burst.end => burst.end = newest + 1,
            _ => bursts.push(oldest..newest + 1),
        }
    }
    bursts
}

fn incident(outages: &[Outage], nodes: &[Member]) -> Option<Incident> {
    let members: BTreeSet<usize> = outages.iter().map(|outage| outage.node).collect();
    let affected = || members.iter().filter_map(|&index| nodes.get(index));
    let lasting = outages.iter().filter(|outage| outage.episode.end.is_none());
    let unrecovered = lasting.map(|outage| outage.node).collect::<BTreeSet<_>>().len();
    Some(Incident {
        count: members.len(),
        first: outages.first()?.episode.start,
        last: outages.last()?.episode.start,
        end: outages.iter().filter_map(|outage| outage.episode.end).max().filter(|_| unrecovered == 0),
        unrecovered,
        kinds: shares(outages, |episode| Some((episode.kind, &episode.kind))),
        causes: shares(outages, |episode| episode.cause.as_ref().map(|cause| (&cause.rule, cause))),
        pools: Pool::tally(affected()),
        inputs: affected().map(|member| member.input.clone()).collect(),
        members: members.into_iter().collect(),
    })
}

/// Counts the nodes under each key that `pick` gives. The first value for a key stands for the rest.
fn shares<'a, K: Ord, V: Clone + 'a>(
    outages: &[Outage<'a>],
    pick: impl Fn(&'a Episode) -> Option<(K, &'a V)>,
) -> Vec<Share<V>> {
    let mut by_key = BTreeMap::new();
    for outage in outages {
        if let Some((key, value)) = pick(outage.episode) {
            by_key.entry(key).or_insert((value, BTreeSet::new())).1.insert(outage.node);
        }
    }
    let mut shares: Vec<_> = by_key
        .into_values()
        .map(|(value, nodes)| Share { value: value.clone(), count: nodes.len() })
        .collect();
    shares.sort_by_key(|share| Reverse(share.count));
    shares
}
