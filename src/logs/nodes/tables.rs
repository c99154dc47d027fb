//! kubectl's text: descriptions of nodes, the table of nodes, and rows of events.

use std::collections::BTreeSet;

use super::Section;
use crate::logs::event;

/// The sections of `text`, if it names two nodes or more.
pub(super) fn sections(text: &str) -> Vec<Section> {
    let (mut sections, mut described) = (Vec::<Section>::new(), None);
    let (mut lines, mut start) = (text.split_inclusive('\n').peekable(), 0);
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("Name:") {
            described = lines.peek().is_some_and(|next| next.starts_with("Roles:")).then(|| name.trim());
        }
        let section = Section::about(described.or_else(|| node_of_row(line)), start..start + line.len());
        start = section.range.end;
        match sections.last_mut().filter(|last| last.node == section.node) {
            Some(last) => last.range.end = start,
            None => sections.push(section),
        }
    }
    let names: BTreeSet<_> = sections.iter().filter_map(|section| section.node.as_ref()).collect();
    if names.len() > 1 { sections } else { Vec::new() }
}

fn node_of_row(row: &str) -> Option<&str> {
    let mut columns = row.split_whitespace();
    let (name, status) = (columns.next()?, columns.next()?);
    let is_status = ["Ready", "NotReady", "Unknown"].contains(&status.split(',').next()?);
    let is_listed = is_status && columns.take(3).any(|column| column.starts_with("v1."));
    let of_event = || {
        let object = event::object(row)
            .and_then(|object| object.to_lowercase().starts_with("node/").then(|| &object[5..]));
        object.or_else(|| {
            row.split_once(" status is now: ")?.0.rsplit(' ').next().filter(|_| event::age(row).is_some())
        })
    };
    is_listed.then(|| name.trim_start_matches("node/")).or_else(of_event)
}
