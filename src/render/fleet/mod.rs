//! A fleet in each format, and the phrases that they share.

#[cfg(test)]
mod browser_tests;
mod chart;
mod csv;
mod html;
mod markdown;
#[cfg(test)]
mod tests;
mod text;

pub(super) use csv::defused;
pub(crate) use csv::fleet_csv;
pub(crate) use html::fleet_html;
pub(crate) use markdown::fleet_markdown;
pub(crate) use text::fleet_text;

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use super::words;
use crate::fleet::{Fleet, Group, Incident, Logs, Member, Pool};
use crate::report::{EpisodeKind, Redacted, Verdict};

/// This many groups are shown in full even if they are outliers, since they may be all there is.
const ALWAYS_IN_FULL: usize = 3;
const MOST_IN_FULL: usize = 10;
const MOST_POOLS: usize = 6;
const MOST_CAUSES: usize = 3;
/// From this many on, nodes with the same summary share a line.
const FEWEST_FOLDED: usize = 3;

const IF_IT_HANGS: &str = "Run-command needs outbound 443 from the node. If it hangs, use aks-triage ssh.";

/// The worst of the nodes' verdicts. Health needs every input to have been read.
fn verdict(fleet: &Fleet) -> Verdict {
    let unread = (!fleet.errors.is_empty() || !fleet.missing.is_empty()).then_some(Verdict::Inconclusive);
    fleet.nodes.iter().map(|node| node.verdict).chain(unread).min().unwrap_or(Verdict::Inconclusive)
}

/// "9 of 15 nodes have a problem, from 3 causes".
fn headline(fleet: &Fleet) -> String {
    let nodes = words::counted(fleet.totals.nodes, "node");
    match (fleet.totals.failed + fleet.totals.degraded, fleet.groups.len()) {
        _ if fleet.nodes.is_empty() && fleet.totals.filtered_out > 0 => {
            "No node passes the filter".to_owned()
        }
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
        (totals.filtered_out, "filtered out"),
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

/// "2024-06-13 03:10 to 03:12 UTC".
fn between(first: DateTime<Utc>, last: DateTime<Utc>) -> String {
    let (from, to) = (words::minute(first, true), words::minute(last, true));
    if from == to {
        from
    } else if first.date_naive() == last.date_naive() {
        format!("{} to {} UTC", from.trim_end_matches(" UTC"), last.format("%H:%M"))
    } else {
        format!("{from} to {to}")
    }
}

fn outage(kind: EpisodeKind) -> &'static str {
    match kind {
        EpisodeKind::Reboot => "reboot",
        EpisodeKind::NotReady => "not ready",
        EpisodeKind::RestartLoop => "restart loop",
        EpisodeKind::MemoryKill => "memory kill",
        EpisodeKind::Pressure => "pressure",
    }
}

fn incident_title(incident: &Incident) -> String {
    format!("Outages began together on {} nodes, {}", incident.count, between(incident.first, incident.last))
}

/// What is known of an incident, with labels.
fn incident_facts(incident: &Incident) -> Vec<(&'static str, String)> {
    let kinds: Vec<_> =
        incident.kinds.iter().map(|it| format!("{} ({})", outage(it.value), it.count)).collect();
    let causes: Vec<_> =
        incident.causes.iter().map(|it| format!("{} ({})", it.value.title, it.count)).collect();
    let causes = if causes.is_empty() {
        "The logs show none".to_owned()
    } else {
        words::capped(&causes, MOST_CAUSES).join("; ")
    };
    let end = match incident.end {
        Some(end) => format!("All were over by {}", words::minute(end, true)),
        None => {
            format!("On {}, it lasts to the end of the logs", words::counted(incident.unrecovered, "node"))
        }
    };
    let mut facts = vec![("What", kinds.join(", ")), ("Cause", causes), ("End", end)];
    facts.extend(pools(&incident.pools).map(|pools| ("Pools", pools)));
    facts
}

fn example_name<'a>(fleet: &'a Fleet, group: &'a Group) -> &'a Redacted {
    let example = fleet.members(group).find(|member| member.input == group.example.input);
    example.map_or(&group.example.input, Member::name)
}

/// Each failed instance's name, with the command that gets its logs.
fn log_commands(fleet: &Fleet) -> Vec<(&Redacted, &Redacted)> {
    let commands = fleet.nodes.iter().filter_map(|member| match &member.logs {
        Some(Logs::OnInstance { command }) => Some((member.name(), command)),
        _ => None,
    });
    commands.collect()
}

fn pools(pools: &[Pool]) -> Option<String> {
    let pools: Vec<_> = pools.iter().map(|pool| format!("{} ({})", pool.name, pool.count)).collect();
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
fn remainder(fleet: &Fleet, in_full: usize, most_named: usize) -> Vec<(&'static str, Vec<String>)> {
    let (outliers, groups): (Vec<_>, Vec<_>) =
        fleet.groups.iter().skip(in_full).partition(|group| group.outlier);
    let ungrouped = |wanted: fn(Verdict) -> bool| {
        let nodes = fleet.nodes.iter().filter(|node| wanted(node.verdict) && node.grouping_cause().is_none());
        summaries(nodes, most_named)
    };
    let lists: [(_, Vec<String>); 4] = [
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
    ];
    lists.into_iter().chain(uncounted(fleet)).filter(|(_, items)| !items.is_empty()).collect()
}

/// The inputs that count as no node.
fn uncounted(fleet: &Fleet) -> [(&'static str, Vec<String>); 2] {
    let duplicates = fleet.duplicates.iter().map(|it| format!("{}: same logs as {}", it.input, it.same_as));
    [
        ("Unreadable", fleet.errors.iter().map(|it| format!("{}: {}", it.input, it.error)).collect()),
        ("Duplicates", duplicates.collect()),
    ]
}

/// A line for each node, or one for many that have the same summary, as a cluster's sound instances do.
fn summaries<'a>(nodes: impl Iterator<Item = &'a Member>, most_named: usize) -> Vec<String> {
    let mut by_summary = BTreeMap::<_, Vec<_>>::new();
    nodes.for_each(|node| by_summary.entry(&node.summary).or_default().push(&node.input));
    let mut lines = Vec::new();
    for (summary, inputs) in by_summary {
        if inputs.len() < FEWEST_FOLDED {
            lines.extend(inputs.iter().map(|input| format!("{input}: {summary}")));
        } else {
            lines.push(format!("{}: {summary}", words::capped(&inputs, most_named).join(", ")));
        }
    }
    lines.sort();
    lines
}

/// A group's inputs, each with its further causes. Those that have some come first, so that a cap spares them.
fn roster(fleet: &Fleet, group: &Group) -> Vec<String> {
    let mut members: Vec<_> = fleet.members(group).collect();
    members.sort_by_key(|member| member.causes.len() == 1);
    let entry = |member: &Member| {
        let deleted = if member.logs == Some(Logs::Deleted) { " (deleted)" } else { "" };
        match further_causes(member).as_str() {
            "" => format!("{}{deleted}", member.input),
            further => format!("{}{deleted} (also: {further})", member.input),
        }
    };
    members.into_iter().map(entry).collect()
}
