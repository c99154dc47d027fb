//! A fleet as text.

use crate::fleet::{Fleet, Group};
use crate::render::screen::{BOLD, Columns, INNER, OUTER, PLAIN, Screen, YELLOW, verdict_ink};
use crate::render::{Style, text, words};

const MOST_NAMED: usize = 4;
const MOST_INCIDENTS: usize = 5;
const MOST_COMMANDS: usize = 10;

pub(crate) fn fleet_text(fleet: &Fleet, style: Style) -> String {
    let mut screen = Screen::new(style);
    screen.hang("", verdict_ink(super::verdict(fleet)), &super::headline(fleet));
    screen.hang("", PLAIN, &super::totals_line(fleet));
    fleet.missing.iter().for_each(|gap| screen.hang("", YELLOW, &format!("Incomplete: {gap}")));
    screen.gap();
    incidents(&mut screen, fleet);
    let in_full = screen.limit(super::groups_in_full(fleet));
    for (index, group) in fleet.groups.iter().take(in_full).enumerate() {
        let tag = format!("{} · {}", super::confidence(fleet, group), group.rule);
        screen.tagged(
            &format!("{}. ", index + 1),
            BOLD,
            &format!("{}: {}", super::size(group), group.title),
            &tag,
        );
        details(&mut screen, fleet, group);
        screen.gap();
    }
    log_commands(&mut screen, fleet);
    for (label, items) in super::remainder(fleet, in_full, screen.limit(MOST_NAMED)) {
        screen.list(Columns { label: 0, text: 13 }, label, &items, 10);
    }
    screen.finish()
}

/// The largest few, in order of time.
fn incidents(screen: &mut Screen, fleet: &Fleet) {
    let mut shown: Vec<_> = fleet.incidents.iter().collect();
    shown.sort_by_key(|incident| std::cmp::Reverse(incident.count));
    shown.truncate(screen.limit(MOST_INCIDENTS));
    shown.sort_by_key(|incident| incident.first);
    for incident in &shown {
        screen.hang("Incident: ", BOLD, &super::incident_title(incident));
        screen.row(INNER, "Nodes", &words::capped(&incident.inputs, screen.limit(MOST_NAMED)).join(", "));
        super::incident_facts(incident).iter().for_each(|(label, text)| screen.row(INNER, label, text));
        screen.gap();
    }
    screen.more(0, fleet.incidents.len() - shown.len());
    screen.gap();
}

fn log_commands(screen: &mut Screen, fleet: &Fleet) {
    let commands = super::log_commands(fleet);
    if commands.is_empty() {
        return;
    }
    screen.row(OUTER, "Get logs", super::IF_IT_HANGS);
    let shown = screen.limit(MOST_COMMANDS);
    for (name, command) in commands.iter().take(shown) {
        screen.row(OUTER, "", name);
        screen.verbatim(Columns { text: OUTER.text + 2, ..OUTER }, "", command);
    }
    screen.more(OUTER.text, commands.len().saturating_sub(shown));
    screen.gap();
}

fn details(screen: &mut Screen, fleet: &Fleet, group: &Group) {
    screen.row(
        INNER,
        "Nodes",
        &words::capped(&super::roster(fleet, group), screen.limit(MOST_NAMED)).join(", "),
    );
    screen.list(INNER, "When", super::period(group).as_slice(), 1);
    screen.list(INNER, "Pools", super::pools(&group.pools).as_slice(), 1);
    screen.list(INNER, "Shared", &super::contrasts(group), usize::MAX);
    if !group.example.cause.evidence.is_empty() {
        screen.row(INNER, "Proof", &format!("from {}", group.example.input));
        screen.quotes(INNER.text, &group.example.cause.evidence, 1);
    }
    text::advice(screen, &group.example.cause);
}
