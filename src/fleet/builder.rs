//! Folds rows into a fleet. Each choice between two rows takes the lesser by a total order, so the order
//! of arrival cannot show, and merged shards equal one run.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, btree_map};

use serde::Serialize;

use super::contrast::Census;
use super::incident::incidents;
use super::{Duplicate, Entry, Example, Finding, Fleet, Group, Logs, Member, Pool, Row, Totals, Unreadable};
use crate::report::{Cause, Redacted, Report, SCHEMA_VERSION, Verdict};

/// With fewer nodes than this, there is no crowd to stand out from.
const FEWEST_NODES_FOR_OUTLIERS: usize = 3;

/// A rule and a subject.
type GroupKey = (Redacted, Option<Redacted>);

#[derive(Default)]
pub(crate) struct FleetBuilder {
    /// By fingerprint. Boxed because the map's half-empty pages would otherwise double their size.
    nodes: BTreeMap<Redacted, Box<Member>>,
    /// The fingerprint and input of each row that lost to another with the same fingerprint.
    displaced: BTreeSet<(Redacted, Redacted)>,
    examples: BTreeMap<GroupKey, Example>,
    errors: BTreeSet<Unreadable>,
}

impl FleetBuilder {
    pub(crate) fn add(&mut self, Entry { row, logs, is_filtered_out, .. }: Entry) {
        match row {
            Row::Report(report) => self.add_report(*report, logs, is_filtered_out),
            Row::Error { input, error } => _ = self.errors.insert(Unreadable { input, error }),
        }
    }

    fn add_report(&mut self, report: Report, logs: Option<Logs>, is_filtered_out: bool) {
        let member = Box::new(Member {
            input: report.input.clone(),
            verdict: report.verdict,
            summary: report.summary,
            time: report.time.filter(|_| report.timeline.year_known),
            node: report.node,
            exit_code: report.provisioning.exit_code,
            causes: report.causes.iter().map(finding).collect(),
            has_logs: report.coverage.read.len() > 1,
            episodes: if report.timeline.year_known { report.episodes } else { Vec::new() },
            logs,
            is_filtered_out,
        });
        if let (Some(key), Some(cause)) = (group_key(&member), report.causes.into_iter().next())
            && !is_filtered_out
        {
            let example = Example { input: report.input, cause };
            keep_lesser(self.examples.entry(key), example, |a, b| {
                b.cause.confidence.cmp(&a.cause.confidence).then(a.input.cmp(&b.input))
            });
        }
        let entry = self.nodes.entry(report.fingerprint.clone());
        if let Some(loser) = keep_lesser(entry, member, |a, b| a.input.cmp(&b.input)) {
            self.displaced.insert((report.fingerprint, loser.input));
        }
    }

    pub(crate) fn finish(mut self) -> Fleet {
        let mut duplicates: Vec<_> = (self.displaced.into_iter())
            .filter_map(|(print, input)| {
                let counted = self.nodes.get(&print).filter(|member| !member.is_filtered_out)?;
                Some(Duplicate { input, same_as: counted.input.clone() })
            })
            .filter(|duplicate| duplicate.input != duplicate.same_as)
            .collect();
        duplicates.sort();

        let mut nodes: Vec<Member> = self.nodes.into_values().map(|member| *member).collect();
        let healthy = nodes.iter().filter(|node| node.verdict == Verdict::Healthy);
        let healthy = Census::of(&healthy.collect::<Vec<_>>());
        let filtered_out = nodes.extract_if(.., |node| node.is_filtered_out).count();
        nodes.sort_by(|a, b| a.input.cmp(&b.input));

        let mut by_key = BTreeMap::<GroupKey, Vec<usize>>::new();
        for (index, key) in
            nodes.iter().enumerate().filter_map(|(index, node)| Some((index, group_key(node)?)))
        {
            by_key.entry(key).or_default().push(index);
        }
        let with = |verdict| nodes.iter().filter(move |node| node.verdict == verdict);
        let mut groups: Vec<_> = (by_key.into_iter())
            .filter_map(|(key, members)| Some(group(self.examples.remove(&key)?, members, &nodes, &healthy)))
            .collect();
        groups.sort_by_key(|group| Reverse(group.count));

        let totals = Totals {
            nodes: nodes.len(),
            failed: with(Verdict::Failed).count(),
            degraded: with(Verdict::Degraded).count(),
            inconclusive: with(Verdict::Inconclusive).count(),
            healthy: with(Verdict::Healthy).count(),
            errors: self.errors.len(),
            duplicates: duplicates.len(),
            filtered_out,
        };
        let errors = self.errors.into_iter().collect();
        Fleet {
            schema_version: SCHEMA_VERSION,
            totals,
            groups,
            incidents: incidents(&nodes),
            missing: Vec::new(),
            errors,
            duplicates,
            nodes,
        }
    }
}

fn finding(cause: &Cause) -> Finding {
    Finding {
        category: cause.category,
        rule: cause.rule.clone(),
        subject: cause.subject.clone(),
        confidence: cause.confidence,
        title: cause.title.clone(),
    }
}

fn group_key(member: &Member) -> Option<GroupKey> {
    member.grouping_cause().map(|cause| (cause.rule.clone(), cause.subject.clone()))
}

/// Leaves the lesser value in the entry and returns the other. Their JSON breaks ties, as when
/// one input was diagnosed twice under different rules.
fn keep_lesser<K: Ord, V: Serialize>(
    entry: btree_map::Entry<K, V>,
    new: V,
    order: fn(&V, &V) -> Ordering,
) -> Option<V> {
    let json = |value: &V| serde_json::to_string(value).ok();
    match entry {
        btree_map::Entry::Vacant(slot) => {
            slot.insert(new);
            None
        }
        btree_map::Entry::Occupied(mut slot) => {
            let wins = order(&new, slot.get()).then_with(|| json(&new).cmp(&json(slot.get()))).is_lt();
            Some(if wins { slot.insert(new) } else { new })
        }
    }
}

fn group(example: Example, indices: Vec<usize>, nodes: &[Member], healthy: &Census) -> Group {
    let members: Vec<&Member> = indices.iter().filter_map(|&index| nodes.get(index)).collect();
    let times = || members.iter().filter_map(|member| member.time);
    Group {
        category: example.cause.category,
        rule: example.cause.rule.clone(),
        subject: example.cause.subject.clone(),
        title: example.cause.title.clone(),
        count: members.len(),
        outlier: members.len() == 1 && nodes.len() >= FEWEST_NODES_FOR_OUTLIERS,
        first: times().min(),
        last: times().max(),
        pools: Pool::tally(members.iter().copied()),
        distinguishing: Census::of(&members).contrast_with(healthy),
        example,
        inputs: members.iter().map(|member| member.input.clone()).collect(),
        members: indices,
    }
}
