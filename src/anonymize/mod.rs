//! Swaps the customer's names, ids and addresses in a report for stable aliases, for public tickets.

mod addresses;
mod alias;
mod aliases;
mod hosts;
mod names;
mod nodes;
mod pattern;
#[cfg(test)]
mod tests;

use serde_json::Value;

use crate::report::{Redacted, Report};
pub(crate) use aliases::Aliases;
use names::Names;

/// Fields whose text is our own vocabulary. `cause` is a rule's id; where it is an object, its title is free text.
const OURS: [&str; 16] = [
    "verdict",
    "category",
    "confidence",
    "reason",
    "kind",
    "time",
    "start",
    "end",
    "rule",
    "cause",
    "docs",
    "fingerprint",
    "generation",
    "runs_on",
    "risk",
    "state",
];
const QUOTES: [&str; 3] = ["text", "before", "after"];

/// The same report about a customer who cannot be named. A value has the same alias in every report.
pub(crate) fn anonymize(report: Report) -> Report {
    let anonymized = serde_json::to_value(&report).and_then(|mut value| {
        let mut names = Names::of(&report);
        visit(&mut value, "", &mut |_, text| names.learn_resources(text));
        visit(&mut value, "", &mut |field, text| *text = rewrite(field, text, &names));
        serde_json::from_value(value)
    });
    // Only free text changes, so the report reads back in. If it ever does not, say less rather than leak.
    anonymized.unwrap_or_else(|_| verdict_only(&report))
}

/// Calls `action` with each free text and the name of its field.
fn visit(value: &mut Value, field: &str, action: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => action(field, text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, field, action)),
        Value::Object(members) => {
            for (name, member) in members {
                // Rules name their facts as they like.
                let is_ours = field != "facts" && OURS.contains(&name.as_str());
                if !is_ours || member.is_object() {
                    visit(member, name, action);
                }
            }
        }
        _ => {}
    }
}

fn rewrite(field: &str, text: &str, names: &Names) -> String {
    let text = match field {
        "input" => return names::input(text),
        "file" => names.in_file(text),
        _ => names.inputs_in(text),
    };
    // Wholes go before their parts: a host name may hold a GUID or a node's name.
    let swaps = [
        names::resources,
        hosts::emails,
        hosts::hosts,
        nodes::nodes,
        nodes::pools,
        addresses::guids,
        addresses::ipv6,
        addresses::ipv4,
    ];
    let text = names.in_text(&swaps.iter().fold(text, |text, swap| swap(&text)));
    if QUOTES.contains(&field) { Redacted::quote(&text).to_string() } else { text }
}

fn verdict_only(report: &Report) -> Report {
    Report {
        schema_version: report.schema_version,
        input: Redacted::new(&names::input(&report.input)),
        fingerprint: report.fingerprint.clone(),
        verdict: report.verdict,
        summary: Redacted::new("The details could not be anonymized and are left out."),
        time: report.time,
        ..Report::blank()
    }
}
