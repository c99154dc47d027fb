//! Lists of objects in JSON or YAML: Kubernetes' nodes and events, and Azure's instances.

use std::ops::Range;

use super::{Section, instances, keys, value};
use crate::logs::Stamp;

pub(super) fn sections(text: &str) -> Vec<Section> {
    let mut items = json_items(text);
    if items.is_empty() {
        items = yaml_items(text);
    }
    let of_item = |range: Range<usize>| {
        let item = &text[range.clone()];
        match event(item, range.clone()).or_else(|| Some(Section::about(Some(node(item)?), range.clone()))) {
            Some(section) => vec![section],
            None => instances::sections_of_entry(text, range),
        }
    };
    items.into_iter().flat_map(of_item).collect()
}

fn node(item: &str) -> Option<&str> {
    let is_node = || keys(item, "nodeInfo").next().is_some() || value(item, &["kind"]) == Some("Node");
    let of_instance = || value(item, &["computerName"]);
    let label = || value(item, &["kubernetes.io/hostname"]);
    of_instance().or_else(|| is_node().then(|| label().or_else(|| value(item, &["metadata", "name"])))?)
}

fn event(item: &str, range: Range<usize>) -> Option<Section> {
    let object = ["involvedObject", "regarding"].into_iter().find(|key| keys(item, key).next().is_some())?;
    let node = if value(item, &[object, "kind"]) == Some("Node") {
        value(item, &[object, "name"])
    } else {
        value(item, &["host"])
    };
    let times =
        ["lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime", "creationTimestamp"];
    let stamp = times.iter().find_map(|key| Some(Stamp::parse(value(item, &[key])?.as_bytes())?.0));
    Some(Section { stamp, ..Section::about(node, range) })
}

/// The objects in the list that a JSON text is or holds; or, with no list, the objects that follow each other.
fn json_items(text: &str) -> Vec<Range<usize>> {
    let (mut listed, mut outermost) = (Vec::new(), Vec::new());
    // The brackets that are open, and whether each is a list of items.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => (in_string, escaped) = (false, false),
            _ if in_string => (in_string, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\'),
            b'"' => in_string = !open.is_empty(),
            b'{' => open.push((at, false)),
            b'[' => {
                let key = || text[..at].trim_end_matches([' ', ':', '"']);
                let names_list =
                    || open.len() == 1 && (key().ends_with("\"items") || key().ends_with("\"value"));
                open.push((at, open.is_empty() || names_list()));
            }
            b'}' | b']' => match (open.pop(), open.last()) {
                (Some((start, _)), Some((_, true))) if byte == b'}' => listed.push(start..at + 1),
                (Some((start, _)), None) if byte == b'}' => outermost.push(start..at + 1),
                _ => {}
            },
            _ => {}
        }
    }
    // The text may be cut in the middle of an item.
    let cut = open.iter().rposition(|(_, is_list)| *is_list).and_then(|list| open.get(list + 1));
    listed.extend(cut.map(|(start, _)| *start..text.len()));
    let items = if listed.is_empty() { outermost } else { listed };
    // Braces in a line of prose or in an escaped message make no document.
    let opens_a_line = |item: &Range<usize>| {
        let line = text[..item.start].rsplit('\n').next().unwrap_or_default().trim_start();
        line.is_empty() || line.starts_with(['[', '{'])
    };
    let is_nested = items.array_windows().any(|[one, next]| next.start < one.end);
    if items.first().is_some_and(opens_a_line) && !is_nested { items } else { Vec::new() }
}

/// The entries of a YAML list at the margin, or its documents.
fn yaml_items(text: &str) -> Vec<Range<usize>> {
    if keys(text, "apiVersion").next().is_none() {
        return Vec::new();
    }
    let marks = ["\n- ", "\n---"].into_iter().flat_map(|mark| text.match_indices(mark));
    let mut bounds: Vec<_> = marks.map(|(at, _)| at + 1).chain([0, text.len()]).collect();
    bounds.sort_unstable();
    bounds.array_windows().map(|&[start, end]| start..end).collect()
}
