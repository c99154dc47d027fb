//! A fleet as Markdown, ready to paste into an issue.

use crate::fleet::{Fleet, Group};
use crate::render::markdown::{Document, LONGEST_LIST, advice, network_request};
use crate::render::words;

pub(crate) fn fleet_markdown(fleet: &Fleet) -> String {
    let mut doc = Document::default();
    doc.heading(2, &super::headline(fleet));
    doc.paragraph(&super::totals_line(fleet));
    let in_full = super::groups_in_full(fleet);
    for group in fleet.groups.iter().take(in_full) {
        section(&mut doc, fleet, group);
    }
    let remainder = super::remainder(fleet, in_full);
    if !remainder.is_empty() {
        doc.heading(3, "Other inputs");
    }
    for (label, items) in remainder {
        doc.list(label, &items, LONGEST_LIST);
    }
    doc.finish()
}

fn section(doc: &mut Document, fleet: &Fleet, group: &Group) {
    let cause = &group.example.cause;
    doc.heading(3, &format!("{}: {}", super::size(group), group.title));
    doc.paragraph(&format!("Confidence {} · rule {}", super::confidence(fleet, group), group.rule));
    let mut fields = vec![("Nodes", words::capped(&super::roster(fleet, group), LONGEST_LIST).join(", "))];
    fields.extend(super::period(group).map(|period| ("When", period)));
    fields.extend(super::pools(group).map(|pools| ("Pools", pools)));
    fields.extend(super::contrasts(group).into_iter().map(|contrast| ("Shared", contrast)));
    doc.fields(&fields);
    if !cause.evidence.is_empty() {
        doc.field("Proof", &format!("from {}", group.example.input));
        doc.quotes(cause.evidence.iter().take(3));
    }
    advice(doc, cause);
    let names: Vec<_> = fleet.members(group).map(|it| it.node.name.as_ref().unwrap_or(&it.input)).collect();
    network_request(doc, cause, &words::capped(&names, 3).join(", "), super::period(group));
}
