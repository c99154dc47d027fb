//! Resource Manager's errors, which hold one detail for each instance of a scale set that failed.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Section, keys, value};

/// The details in `text[within]`, if they are about two instances or more.
pub(super) fn sections(text: &str, within: Range<usize>) -> Vec<Section> {
    let found = details(text, within);
    let names: BTreeSet<_> = found.iter().map(|section| &section.node).collect();
    if names.len() > 1 { found } else { Vec::new() }
}

/// An entry of a list, such as the activity log: its details, or all of it if it is about one instance.
pub(super) fn sections_of_entry(text: &str, entry: Range<usize>) -> Vec<Section> {
    let (found, whole) = (details(text, entry.clone()), &text[entry.clone()]);
    if found.len() > 1 {
        return found;
    }
    let by_id = || Some(name(whole, after(whole, "/virtualMachines/").filter(|it| is_number(it))?));
    let node = found.into_iter().next().and_then(|detail| detail.node).or_else(by_id);
    node.map(|node| Section::about(Some(&node), entry)).into_iter().collect()
}

/// A detail runs from its code to the next code, and its target is the instance's number.
fn details(text: &str, within: Range<usize>) -> Vec<Section> {
    let whole = &text[within.clone()];
    let codes = ["code", "Code"].into_iter().flat_map(|key| keys(whole, key));
    // The extension's own words hold a code too, but no name for it.
    let is_name =
        |rest: &str| rest.trim_start_matches([' ', '\\', '"', '\'']).starts_with(char::is_uppercase);
    let mut bounds: Vec<_> = codes.filter(|(_, rest)| is_name(rest)).map(|(at, _)| at).collect();
    bounds.sort_unstable();
    bounds.push(whole.len());
    let detail = |&[start, end]: &[usize; 2]| {
        let target = ["target", "Target"].iter().find_map(|key| value(&whole[start..end], &[key]))?;
        let node = name(whole, target.rsplit('/').next().filter(|it| is_number(it))?);
        Some(Section::about(Some(&node), within.start + start..within.start + end))
    };
    bounds.array_windows().filter_map(detail).collect()
}

/// As Azure names an instance: its scale set, and its number.
fn name(context: &str, number: &str) -> String {
    format!(
        "{}_{number}",
        after(context, "providers/Microsoft.Compute/virtualMachineScaleSets/").unwrap_or("instance")
    )
}

/// The segment of a resource id that follows `segment`.
fn after<'a>(text: &'a str, segment: &str) -> Option<&'a str> {
    text.split_once(segment)?.1.split(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it)).next()
}

fn is_number(text: &str) -> bool {
    text.parse::<u32>().is_ok()
}
