//! A fleet in each format, and the phrases that they share.

mod csv;
mod html;
mod markdown;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use csv::fleet_csv;
pub(crate) use html::fleet_html;
pub(crate) use markdown::fleet_markdown;
pub(crate) use text::fleet_text;

use super::words;
use crate::fleet::{Fleet, Group, Member};
use crate::report::Verdict;

/// This many groups are shown in full even if they are outliers, since they may be all there is.
const ALWAYS_IN_FULL: usize = 3;
const MOST_IN_FULL: usize = 10;
const MOST_POOLS: usize = 6;

/// The worst of the nodes' verdicts. Health needs every input to have been read.
fn verdict(fleet: &Fleet) -> Verdict {
    let unread = (!fleet.errors.is_empty()).then_some(Verdict::Inconclusive);
    fleet.nodes.iter().map(|node| node.verdict).chain(unread).min().unwrap_or(Verdict::Inconclusive)
}

/// "9 of 15 nodes have a problem, from 3 causes".
fn headline(fleet: &Fleet) -> String {
    let nodes = words::counted(fleet.totals.nodes, "node");
    match (fleet.totals.failed + fleet.totals.degraded, fleet.groups.len()) {
        _ if fleet.nodes.is_empty() => "No node was diagnosed".to_owned(),
        (0, _) => format!("No problem found in {nodes}"),
        (1, _) => format!("1 of {nodes} has a problem"),
        (count, 0) => format!("{count} of {nodes} have a problem"),
        (count, causes) => {
            format!("{count} of {nodes} have a problem, from {}", words::counted(causes, "cause"))
        }
    }
}

/// The totals that are not zero, with their labels.
fn totals(fleet: &Fleet) -> Vec<(usize, &'static str)> {
    let totals = &fleet.totals;
    let all = [
        (totals.failed, "failed"),
        (totals.degraded, "degraded"),
        (totals.inconclusive, "inconclusive"),
        (totals.healthy, "healthy"),
        (totals.errors, "unreadable"),
        (totals.duplicates, if totals.duplicates == 1 { "duplicate" } else { "duplicates" }),
    ];
    all.into_iter().filter(|&(count, _)| count > 0).collect()
}

fn totals_line(fleet: &Fleet) -> String {
    totals(fleet).iter().map(|(count, label)| format!("{count} {label}")).collect::<Vec<_>>().join(" · ")
}

/// How many of the leading groups a short report shows in full.
fn groups_in_full(fleet: &Fleet) -> usize {
    fleet.groups.iter().filter(|group| !group.outlier).count().clamp(ALWAYS_IN_FULL, MOST_IN_FULL)
}

/// "41 nodes" or "Outlier".
fn size(group: &Group) -> String {
    if group.outlier { "Outlier".to_owned() } else { words::counted(group.count, "node") }
}

fn period(group: &Group) -> Option<String> {
    let (first, last) = (words::minute(group.first?, true), words::minute(group.last?, true));
    Some(if first == last { first } else { format!("{first} to {last}") })
}

fn pools(group: &Group) -> Option<String> {
    let pools: Vec<_> = group.pools.iter().map(|pool| format!("{} ({})", pool.name, pool.count)).collect();
    (!pools.is_empty()).then(|| words::capped(&pools, MOST_POOLS).join(", "))
}

/// "41 of 41 use resolver 10.1.0.4; 0 of 212 healthy nodes do".
fn contrasts(group: &Group) -> Vec<String> {
    let sentences = group.distinguishing.iter().map(|it| {
        format!(
            "{} of {} use {} {}; {} of {} healthy nodes do",
            it.count, it.known, it.fact, it.value, it.healthy_count, it.healthy_known
        )
    });
    sentences.collect()
}

/// The example's confidence, and how many nodes have less: the best node must not vouch for the rest.
fn confidence(fleet: &Fleet, group: &Group) -> String {
    let best = group.example.cause.confidence;
    let weaker =
        fleet.members(group).filter_map(Member::grouping_cause).filter(|it| it.confidence < best).count();
    if weaker == 0 {
        best.to_string()
    } else {
        format!("{best} (lower on {})", words::counted(weaker, "node"))
    }
}

/// "The OS disk is full", for each cause after the first.
fn further_causes(member: &Member) -> String {
    member.causes.iter().skip(1).map(|cause| cause.title.as_str()).collect::<Vec<_>>().join("; ")
}

/// Everything outside the first `in_full` groups, other than healthy nodes, as labelled lists.
fn remainder(fleet: &Fleet, in_full: usize) -> Vec<(&'static str, Vec<String>)> {
    let (outliers, groups): (Vec<_>, Vec<_>) =
        fleet.groups.iter().skip(in_full).partition(|group| group.outlier);
    let ungrouped = |wanted: fn(Verdict) -> bool| {
        let nodes = fleet.nodes.iter().filter(|node| wanted(node.verdict) && node.grouping_cause().is_none());
        nodes.map(|node| format!("{}: {}", node.input, node.summary)).collect()
    };
    let lists: [(_, Vec<String>); 6] = [
        (
            "More groups",
            groups.iter().map(|it| format!("{}: {} ({})", size(it), it.title, it.rule)).collect(),
        ),
        (
            "Outliers",
            outliers.iter().map(|it| format!("{}: {} ({})", it.example.input, it.title, it.rule)).collect(),
        ),
        ("No cause", ungrouped(Verdict::is_problem)),
        ("Inconclusive", ungrouped(|verdict| verdict == Verdict::Inconclusive)),
        ("Unreadable", fleet.errors.iter().map(|it| format!("{}: {}", it.input, it.error)).collect()),
        (
            "Duplicates",
            fleet.duplicates.iter().map(|it| format!("{}: same logs as {}", it.input, it.same_as)).collect(),
        ),
    ];
    lists.into_iter().filter(|(_, items)| !items.is_empty()).collect()
}

/// A group's inputs, each with its further causes. Those that have some come first, so that a cap spares them.
fn roster(fleet: &Fleet, group: &Group) -> Vec<String> {
    let mut members: Vec<_> = fleet.members(group).collect();
    members.sort_by_key(|member| member.causes.len() == 1);
    let entry = |member: &Member| match further_causes(member).as_str() {
        "" => member.input.to_string(),
        further => format!("{} (also: {further})", member.input),
    };
    members.into_iter().map(entry).collect()
}
