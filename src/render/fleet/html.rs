//! A fleet as one offline page.

use askama::Template;
use chrono::{DateTime, Utc};

use crate::fleet::Fleet;
use crate::render::html::finish;
use crate::render::{fleet as phrases, words};

const BUCKETS: usize = 48;
const MOST_CHARTED_GROUPS: usize = 8;

#[derive(Template)]
#[template(path = "fleet.html")]
struct FleetPage<'a> {
    fleet: &'a Fleet,
    in_full: usize,
    chart: Option<Chart>,
}

pub(crate) fn fleet_html(fleet: &Fleet) -> String {
    finish(&FleetPage { fleet, in_full: phrases::groups_in_full(fleet), chart: chart(fleet) })
}

/// Failures over time: a histogram for each of the largest groups, all on the same two scales.
struct Chart {
    first: DateTime<Utc>,
    last: DateTime<Utc>,
    /// The length of a bucket.
    step: String,
    /// The most nodes in any bucket.
    peak: usize,
    /// The nodes in each bucket, for each group in order.
    series: Vec<[usize; BUCKETS]>,
    undated: usize,
}

/// None when the failures span no time.
fn chart(fleet: &Fleet) -> Option<Chart> {
    let groups = || fleet.groups.iter().take(MOST_CHARTED_GROUPS);
    let first = groups().filter_map(|group| group.first).min()?;
    let last = groups().filter_map(|group| group.last).max().filter(|&last| last > first)?;
    let step = (last - first).as_seconds_f64() / BUCKETS as f64;
    let histogram = |group| {
        let mut buckets = [0; BUCKETS];
        for time in fleet.members(group).filter_map(|member| member.time) {
            buckets[(((time - first).as_seconds_f64() / step) as usize).min(BUCKETS - 1)] += 1;
        }
        buckets
    };
    let series: Vec<_> = groups().map(histogram).collect();
    let peak = series.iter().flatten().copied().max()?;
    let undated =
        groups().flat_map(|group| fleet.members(group)).filter(|member| member.time.is_none()).count();
    Some(Chart { first, last, step: words::duration(step), peak, series, undated })
}

impl Chart {
    /// As a percentage, and never so low that one node vanishes beside a thousand.
    fn height(&self, count: &usize) -> String {
        format!("{:.0}", (100.0 * *count as f64 / self.peak as f64).max(8.0))
    }
}
