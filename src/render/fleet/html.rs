//! A fleet as one offline page. It is whole without its script, which only filters and sorts.

use std::collections::BTreeSet;

use askama::Template;
use chrono::{DateTime, Utc};

use super::chart::Chart;
use crate::fleet::{Fleet, Logs, Member};
use crate::render::html::finish;
use crate::render::{fleet as phrases, words};

/// The page's policy lets only the script with this hash run. After a change to `fleet.js`, renew it with
/// `openssl sha256 -binary src/render/templates/fleet.js | base64`.
const SCRIPT_HASH: &str = "V+3TMPAdZ6t3jJVTTOjFakDsRM/EIM6YELKEaNGlk3o=";
const SCRIPT: &str = include_str!("../templates/fleet.js");

#[derive(Template)]
#[template(path = "fleet.html")]
struct FleetPage<'a> {
    fleet: &'a Fleet,
    in_full: usize,
    chart: Option<Chart>,
    rows: Vec<NodeRow<'a>>,
}

struct NodeRow<'a> {
    member: &'a Member,
    /// The ids of its group and its incidents.
    sets: Vec<String>,
}

pub(crate) fn fleet_html(fleet: &Fleet) -> String {
    let (in_full, chart) = (phrases::groups_in_full(fleet), Chart::of(fleet));
    finish(&FleetPage { fleet, in_full, chart, rows: rows(fleet) })
}

/// The worst nodes first, each verdict in order of name.
fn rows(fleet: &Fleet) -> Vec<NodeRow<'_>> {
    let mut rows: Vec<_> = fleet.nodes.iter().map(|member| NodeRow { member, sets: Vec::new() }).collect();
    let groups = (1..).zip(&fleet.groups).map(|(number, it)| (format!("group-{number}"), &it.members));
    let incidents =
        (1..).zip(&fleet.incidents).map(|(number, it)| (format!("incident-{number}"), &it.members));
    for (id, members) in groups.chain(incidents) {
        members.iter().for_each(|&index| rows[index].sets.push(id.clone()));
    }
    rows.sort_by_key(|row| (row.member.verdict, row.member.name()));
    rows
}

impl FleetPage<'_> {
    fn pools(&self) -> BTreeSet<&str> {
        self.fleet.nodes.iter().filter_map(|member| member.node.pool.as_deref()).collect()
    }

    fn verdicts(&self) -> Vec<String> {
        let verdicts: BTreeSet<_> = self.fleet.nodes.iter().map(|member| member.verdict).collect();
        verdicts.iter().map(ToString::to_string).collect()
    }

    fn categories(&self) -> BTreeSet<String> {
        self.rows.iter().map(NodeRow::category).filter(|category| !category.is_empty()).collect()
    }

    /// The table's heading says that it is UTC.
    fn when(&self, time: &Option<DateTime<Utc>>) -> String {
        time.map(|time| time.format("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
    }

    /// The inputs that are no row of the table.
    fn other_inputs(&self) -> Vec<(&'static str, Vec<String>)> {
        phrases::uncounted(self.fleet).into_iter().filter(|(_, items)| !items.is_empty()).collect()
    }
}

impl NodeRow<'_> {
    fn category(&self) -> String {
        self.member.causes.first().map(|cause| cause.category.to_string()).unwrap_or_default()
    }

    fn finding(&self) -> &str {
        self.member.grouping_cause().map_or(&self.member.summary, |cause| &cause.title)
    }
}
