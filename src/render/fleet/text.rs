//! A fleet as text.

use crate::fleet::{Fleet, Group};
use crate::render::screen::{BOLD, Columns, INNER, PLAIN, Screen, verdict_ink};
use crate::render::{Style, text, words};

pub(crate) fn fleet_text(fleet: &Fleet, style: Style) -> String {
    let mut screen = Screen::new(style);
    screen.hang("", verdict_ink(super::verdict(fleet)), &super::headline(fleet));
    screen.hang("", PLAIN, &super::totals_line(fleet));
    screen.gap();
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
    for (label, items) in super::remainder(fleet, in_full) {
        screen.list(Columns { label: 0, text: 13 }, label, &items, 10);
    }
    screen.finish()
}

fn details(screen: &mut Screen, fleet: &Fleet, group: &Group) {
    screen.row(INNER, "Nodes", &words::capped(&super::roster(fleet, group), screen.limit(4)).join(", "));
    screen.list(INNER, "When", super::period(group).as_slice(), 1);
    screen.list(INNER, "Pools", super::pools(group).as_slice(), 1);
    screen.list(INNER, "Shared", &super::contrasts(group), usize::MAX);
    if !group.example.cause.evidence.is_empty() {
        screen.row(INNER, "Proof", &format!("from {}", group.example.input));
        screen.quotes(INNER.text, &group.example.cause.evidence, 1);
    }
    text::advice(screen, &group.example.cause);
}
