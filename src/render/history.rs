//! Episodes and the answers for several nodes, in the words and measures that the formats share.

use chrono::{DateTime, Utc};

use super::screen::{BOLD, DIM, PLAIN, Screen, verdict_ink};
use super::words;
use crate::report::{BriefCause, Episode, EpisodeKind, NodeAnswer, Report, Verdict};

/// The text report shows the latest few.
const USUAL_EPISODES: usize = 4;
/// It names every sick node, and this many of the others.
const USUAL_WELL_NODES: usize = 6;
/// Past this many sick nodes, those with one cause share a row.
const MOST_SICK_ROWS: usize = 12;

/// "3 outages, 41m00s in all; the last ended 5h10m before the logs do".
pub(super) fn outages(report: &Report) -> String {
    let total: f64 = report.episodes.iter().filter_map(|episode| seconds(report, episode)).sum();
    let count = words::counted(report.episodes.len(), "outage");
    let all = if report.episodes.len() > 1 {
        format!(", {} in all", words::duration(total))
    } else {
        String::new()
    };
    let which = if report.episodes.len() > 1 { "the last" } else { "it" };
    match report.episodes.last().map(|last| (last.end, report.timeline.end)) {
        Some((None, _)) => format!("{count}{all}; {which} has not ended"),
        Some((Some(end), Some(now))) => {
            format!(
                "{count}{all}; {which} was followed by {} without one",
                words::duration((now - end).as_seconds_f64())
            )
        }
        _ => format!("{count}{all}"),
    }
}

fn seconds(report: &Report, episode: &Episode) -> Option<f64> {
    Some((episode.end.or(report.timeline.end)? - episode.start).as_seconds_f64().max(0.0))
}

pub(super) fn start(report: &Report, episode: &Episode) -> String {
    words::minute(episode.start, report.timeline.year_known)
}

pub(super) fn length(report: &Report, episode: &Episode) -> String {
    episode.end.and(seconds(report, episode)).map_or("ongoing".into(), words::duration)
}

/// What happened and why, in a sentence or two.
pub(super) fn what(episode: &Episode) -> String {
    match &episode.cause {
        Some(cause) => format!("{}. {}", episode.title, cause.title),
        None if episode.kind == EpisodeKind::Reboot => episode.title.to_string(),
        None => format!("{}. The logs do not show why", episode.title),
    }
}

/// One line for each of the last `most` episodes.
pub(super) fn episode_lines(report: &Report, most: usize) -> Vec<String> {
    let line = |it: &Episode| format!("{}, {}: {}", start(report, it), length(report, it), what(it));
    report.episodes[report.episodes.len().saturating_sub(most)..].iter().map(line).collect()
}

pub(super) fn episodes(screen: &mut Screen, report: &Report, usual: usize) {
    if report.episodes.is_empty() {
        return;
    }
    screen.hang("", BOLD, &outages(report));
    let earlier = report.episodes.len().saturating_sub(screen.limit(usual));
    if earlier > 0 {
        screen.hang("   ", DIM, &format!("{earlier} earlier (-v lists them)"));
    }
    for episode in &report.episodes[earlier..] {
        let lead = format!("   {} {:>7}  ", start(report, episode), length(report, episode));
        screen.hang(&lead, PLAIN, &what(episode));
    }
    screen.gap();
}

pub(super) fn latest_episodes(screen: &mut Screen, report: &Report) {
    episodes(screen, report, USUAL_EPISODES);
}

/// "3 nodes: 1 degraded, 2 healthy".
pub(super) fn census(nodes: &[NodeAnswer]) -> String {
    let verdicts = [Verdict::Failed, Verdict::Degraded, Verdict::Inconclusive, Verdict::Healthy];
    let counts = verdicts.map(|verdict| (nodes.iter().filter(|it| it.verdict == verdict).count(), verdict));
    let parts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, it)| format!("{count} {it}")).collect();
    format!("{}: {}", words::counted(nodes.len(), "node"), parts.join(", "))
}

pub(super) fn cause_title(cause: &Option<BriefCause>) -> &str {
    cause.as_ref().map_or("", |cause| &cause.title)
}

pub(super) fn node_lines(nodes: &[NodeAnswer]) -> Vec<String> {
    let line = |it: &NodeAnswer| format!("{}: {}. {}", it.name, it.verdict, cause_title(&it.cause));
    nodes.iter().map(|it| line(it).trim_end_matches(['.', ' ']).into()).collect()
}

pub(super) fn nodes(screen: &mut Screen, nodes: &[NodeAnswer]) {
    if nodes.is_empty() {
        return;
    }
    screen.hang("", BOLD, &census(nodes));
    let (sick, well): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| node.verdict.is_problem());
    let shown = well.len().min(screen.limit(USUAL_WELL_NODES));
    let lead = |screen: &Screen, verdict: Verdict| {
        format!(
            "   {}  ",
            screen.paint(verdict_ink(verdict), &format!("{:<12}", verdict.to_string().to_uppercase()))
        )
    };
    let is_crowded = sick.len() > screen.limit(MOST_SICK_ROWS);
    if is_crowded {
        let mut by_cause = sick.clone();
        by_cause.sort_by_key(|node| (node.verdict, cause_title(&node.cause)));
        for alike in
            by_cause.chunk_by(|a, b| (a.verdict, cause_title(&a.cause)) == (b.verdict, cause_title(&b.cause)))
        {
            let names: Vec<_> = alike.iter().map(|node| node.name.as_str()).collect();
            let text = format!("{}: {}", cause_title(&alike[0].cause), names.join(", "));
            screen.hang(&lead(screen, alike[0].verdict), PLAIN, text.trim_start_matches([':', ' ']));
        }
    }
    let rows = || sick.iter().filter(|_| !is_crowded).chain(&well[..shown]);
    let width = rows().map(|node| node.name.chars().count()).max().unwrap_or(0).min(40);
    for node in rows() {
        screen.hang(
            &format!("{}{:<width$}  ", lead(screen, node.verdict), node.name.as_str()),
            PLAIN,
            cause_title(&node.cause),
        );
    }
    screen.more(3, well.len() - shown);
    screen.gap();
}

/// The stretch of time that a strip of episodes covers.
pub(super) struct Strip {
    pub(super) start: DateTime<Utc>,
    pub(super) end: DateTime<Utc>,
}

impl Strip {
    pub(super) fn of(report: &Report) -> Option<Self> {
        let (first, last) = report.episodes.first().zip(report.episodes.last())?;
        let start = report.timeline.start.map_or(first.start, |start| start.min(first.start));
        Some(Self { start, end: report.timeline.end.unwrap_or(last.end.unwrap_or(last.start)) })
    }

    /// The left edge and the width of an episode, as percentages.
    pub(super) fn bar(&self, episode: &Episode) -> (String, String) {
        let whole = (self.end - self.start).as_seconds_f64().max(1.0);
        let percent =
            |time: DateTime<Utc>| (100.0 * (time - self.start).as_seconds_f64() / whole).clamp(0.0, 100.0);
        let (left, right) = (percent(episode.start), percent(episode.end.unwrap_or(self.end)));
        (format!("{left:.2}"), format!("{:.2}", (right - left).max(0.0)))
    }
}
