//! The picture of a fleet over time: a histogram for each cause and each kind of outage, on one time axis.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};

use crate::fleet::{Fleet, Group, Member};
use crate::render::words;
use crate::report::EpisodeKind;

/// The style sheet's grid has as many columns.
const BUCKETS: usize = 48;
const BUCKETS_PER_TICK: usize = 12;
const MOST_GROUPS: usize = 8;
/// Round lengths for a bucket, in minutes. Past the last, any number of days will do.
const STEPS: [i64; 11] = [1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720];
const DAY: i64 = 86_400;

pub(super) struct Chart {
    axis: Axis,
    pub(super) series: Vec<Series>,
    /// The nodes with a problem and no date.
    pub(super) undated: usize,
    pub(super) groups_left_out: usize,
}

/// In seconds since 1970.
struct Axis {
    start: i64,
    step: i64,
}

pub(super) struct Series {
    pub(super) label: String,
    /// The number of its group; None for a kind of outage.
    pub(super) group: Option<usize>,
    /// "41 began at 03:10".
    pub(super) peak: String,
    pub(super) bars: Vec<Bar>,
}

pub(super) struct Bar {
    /// From 1.
    pub(super) column: usize,
    /// The nodes that went down in this bucket, and all that were down in it.
    began: usize,
    down: usize,
    /// As a percentage of the series' tallest bar.
    pub(super) height: usize,
    pub(super) title: String,
}

/// When a node was down. A failure is only a moment, and an outage with no end lasts to the edge.
struct Span {
    node: usize,
    start: DateTime<Utc>,
    end: Option<DateTime<Utc>>,
}

impl Chart {
    /// None if nothing has a date.
    pub(super) fn of(fleet: &Fleet) -> Option<Self> {
        let mut rows = Vec::new();
        for (number, group) in (1..).zip(&fleet.groups).take(MOST_GROUPS) {
            rows.push((format!("{number}. {}", group.title), Some(number), onsets(fleet, group)));
        }
        let kinds: BTreeSet<_> =
            fleet.nodes.iter().flat_map(|node| &node.episodes).map(|it| it.kind).collect();
        for kind in kinds {
            rows.push((format!("Outages: {}", super::outage(kind)), None, outages(&fleet.nodes, kind)));
        }
        let times = || {
            rows.iter().flat_map(|(_, _, spans)| spans).flat_map(|it| it.end.into_iter().chain([it.start]))
        };
        let axis = Axis::over(times().min()?.timestamp(), times().max()?.timestamp());
        let series = rows.into_iter().filter_map(|(label, group, spans)| {
            let (bars, peak) = axis.histogram(&spans)?;
            Some(Series { label, group, peak, bars })
        });
        Some(Self {
            series: series.collect(),
            axis,
            undated: fleet
                .nodes
                .iter()
                .filter(|node| node.verdict.is_problem() && node.time.is_none())
                .count(),
            groups_left_out: fleet.groups.len().saturating_sub(MOST_GROUPS),
        })
    }

    pub(super) fn step(&self) -> String {
        match self.axis.step {
            step @ ..3_600 => words::counted(step as usize / 60, "minute"),
            step @ ..DAY => words::counted(step as usize / 3_600, "hour"),
            step => words::counted((step / DAY) as usize, "day"),
        }
    }

    /// The time and the day at each of the axis' marks.
    pub(super) fn ticks(&self) -> Vec<(String, String)> {
        let times = (0..BUCKETS).step_by(BUCKETS_PER_TICK).map(|bucket| self.axis.time(bucket));
        times.map(|time| (time.format("%H:%M").to_string(), words::day(time, true))).collect()
    }
}

impl Bar {
    /// The part of the bar that stands for nodes that went down in it, as a percentage.
    pub(super) fn fresh(&self) -> usize {
        (100 * self.began).div_ceil(self.down)
    }
}

impl Axis {
    /// The finest axis that holds both times, with its marks on round times.
    fn over(first: i64, last: i64) -> Self {
        let with_step = |step: i64| {
            let round = (step * BUCKETS_PER_TICK as i64).min(DAY);
            Self { start: first - first.rem_euclid(round), step }
        };
        let fits = |axis: &Self| last < axis.start + axis.step * BUCKETS as i64;
        let days = ((last - first) / DAY + 1) / BUCKETS as i64 + 1;
        STEPS.into_iter().map(|minutes| with_step(minutes * 60)).find(fits).unwrap_or(with_step(days * DAY))
    }

    fn bucket(&self, time: DateTime<Utc>) -> usize {
        (((time.timestamp() - self.start) / self.step).max(0) as usize).min(BUCKETS - 1)
    }

    fn time(&self, bucket: usize) -> DateTime<Utc> {
        DateTime::from_timestamp(self.start + self.step * bucket as i64, 0).unwrap_or_default()
    }

    /// The bars, and a phrase for the one in which most nodes went down. None without spans.
    fn histogram(&self, spans: &[Span]) -> Option<(Vec<Bar>, String)> {
        let mut began = vec![BTreeSet::new(); BUCKETS];
        let mut down = began.clone();
        for span in spans {
            let first = self.bucket(span.start);
            let last = span.end.map_or(BUCKETS - 1, |end| self.bucket(end).max(first));
            began[first].insert(span.node);
            down[first..=last].iter_mut().for_each(|nodes| _ = nodes.insert(span.node));
        }
        let busiest = (0..BUCKETS).rev().max_by_key(|&bucket| began[bucket].len())?;
        let starts = || spans.iter().map(|span| span.start).filter(|&start| self.bucket(start) == busiest);
        let when = super::between(starts().min()?, starts().max()?);
        let tallest = down.iter().map(BTreeSet::len).max()?;
        let bar = |bucket: usize| {
            let (began, down) = (began[bucket].len(), down[bucket].len());
            let title =
                format!("From {}: {began} began, {down} down", words::minute(self.time(bucket), true));
            // Never so low that one node vanishes beside a thousand.
            (down > 0).then(|| Bar {
                column: bucket + 1,
                began,
                down,
                height: (100 * down / tallest).max(6),
                title,
            })
        };
        let peak = format!("peak: {}, {when}", words::counted(began[busiest].len(), "node"));
        Some(((0..BUCKETS).filter_map(bar).collect(), peak))
    }
}

fn onsets(fleet: &Fleet, group: &Group) -> Vec<Span> {
    let span =
        |(node, member): (usize, &Member)| member.time.map(|start| Span { node, start, end: Some(start) });
    fleet.members(group).enumerate().filter_map(span).collect()
}

fn outages(nodes: &[Member], kind: EpisodeKind) -> Vec<Span> {
    let mut spans = Vec::new();
    for (node, member) in nodes.iter().enumerate() {
        let episodes = member.episodes.iter().filter(|episode| episode.kind == kind);
        spans.extend(episodes.map(|episode| Span { node, start: episode.start, end: episode.end }));
    }
    spans
}
