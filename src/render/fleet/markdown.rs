//! A fleet as Markdown, ready to paste into an issue.

use crate::fleet::{Fleet, Group, Member};
use crate::render::markdown::{Document, LONGEST_LIST, advice};
use crate::render::repair::Request;
use crate::render::words;

pub(crate) fn fleet_markdown(fleet: &Fleet) -> String {
    let mut doc = Document::default();
    doc.heading(2, &super::headline(fleet));
    doc.paragraph(&super::totals_line(fleet));
    fleet.missing.iter().for_each(|gap| doc.field("Incomplete", gap));
    for incident in &fleet.incidents {
        doc.heading(3, &format!("Incident: {}", super::incident_title(incident)));
        let mut fields = vec![("Nodes", words::capped(&incident.inputs, LONGEST_LIST).join(", "))];
        fields.extend(super::incident_facts(incident));
        doc.fields(&fields);
    }
    let in_full = super::groups_in_full(fleet);
    for group in fleet.groups.iter().take(in_full) {
        section(&mut doc, fleet, group);
    }
    log_commands(&mut doc, fleet);
    let remainder = super::remainder(fleet, in_full, LONGEST_LIST);
    if !remainder.is_empty() {
        doc.heading(3, "Other inputs");
    }
    for (label, items) in remainder {
        doc.list(label, &items, LONGEST_LIST);
    }
    doc.finish()
}

fn log_commands(doc: &mut Document, fleet: &Fleet) {
    let commands = super::log_commands(fleet);
    if !commands.is_empty() {
        let lines: Vec<_> = commands.iter().map(|(name, command)| format!("# {name}\n{command}")).collect();
        doc.heading(3, "Get the logs");
        doc.paragraph(super::IF_IT_HANGS);
        doc.code("sh", &lines.join("\n"));
    }
}

fn section(doc: &mut Document, fleet: &Fleet, group: &Group) {
    let cause = &group.example.cause;
    doc.heading(3, &format!("{}: {}", super::size(group), group.title));
    doc.paragraph(&format!("Confidence {} · rule {}", super::confidence(fleet, group), group.rule));
    let mut fields = vec![("Nodes", words::capped(&super::roster(fleet, group), LONGEST_LIST).join(", "))];
    fields.extend(super::period(group).map(|period| ("When", period)));
    fields.extend(super::pools(&group.pools).map(|pools| ("Pools", pools)));
    fields.extend(super::contrasts(group).into_iter().map(|contrast| ("Shared", contrast)));
    doc.fields(&fields);
    if !cause.evidence.is_empty() {
        doc.field("Proof", &format!("from {}", group.example.input));
        doc.quotes(cause.evidence.iter().take(3));
    }
    advice(doc, cause);
    let names: Vec<_> = fleet.members(group).map(Member::name).collect();
    if let Some(request) = Request::new(cause, &words::capped(&names, 3).join(", "), super::period(group)) {
        request.write(doc, cause);
    }
}
