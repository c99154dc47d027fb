//! What an input holds: the node's facts, and its logs.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::screen::{BOLD, Columns, DIM, OUTER, Screen};
use super::{Style, words};
use crate::report::{Redacted, Report};
use crate::rules::schema::LogKind;

#[derive(Serialize)]
pub(crate) struct InspectedLog {
    pub file: Redacted,
    pub kind: LogKind,
    /// Unpacked; for a binary journal, as text.
    pub bytes: u64,
    pub start: Option<DateTime<Utc>>,
    pub end: Option<DateTime<Utc>>,
}

pub(crate) fn inspection(report: &Report, logs: &[InspectedLog], year_known: bool, style: Style) -> String {
    let mut screen = Screen::new(style);
    screen.hang("", BOLD, words::node_name(report));
    let placement = report.node.placement.facts().into_iter();
    let placement = placement.filter_map(|(label, value)| Some((label, value?.to_string())));
    let facts: Vec<_> = words::node_facts(report).into_iter().chain(placement).collect();
    let columns =
        Columns { label: 3, text: 5 + facts.iter().map(|(label, _)| label.len()).max().unwrap_or(0) };
    facts.iter().for_each(|(label, value)| screen.row(columns, label, value));
    screen.gap();

    let time = |time: Option<DateTime<Utc>>| {
        time.map_or("-".into(), |time| {
            format!("{} {}", words::day(time, year_known), time.format("%H:%M:%S"))
        })
    };
    let row = |[kind, size, start, end, file]: [&str; 5]| {
        format!("{kind:10}  {size:>9}  {start:19}  {end:19}  {file}")
    };
    screen.line(&screen.paint(DIM, &row(["KIND", "SIZE", "FROM (UTC)", "TO", "FILE"])));
    for log in logs {
        screen.line(&row([
            &log.kind.to_string(),
            &words::size(log.bytes),
            &time(log.start),
            &time(log.end),
            &log.file,
        ]));
    }
    screen.gap();
    screen.row(OUTER, "Read", &words::amount_read(&report.coverage));
    screen.list(OUTER, "Missing", &words::missing(&report.coverage), usize::MAX);
    screen.list(OUTER, "Not read", &words::losses(&report.coverage), usize::MAX);
    screen.finish()
}
