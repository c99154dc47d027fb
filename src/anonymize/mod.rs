//! Swaps the customer's names, ids and addresses in a report for stable aliases, for public tickets.

mod addresses;
mod hosts;
mod names;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::report::{Redacted, Report};
use names::Names;

/// Fields that hold our own vocabulary.
const OURS: [&str; 11] = [
    "verdict",
    "category",
    "confidence",
    "reason",
    "kind",
    "time",
    "rule",
    "cause",
    "docs",
    "fingerprint",
    "generation",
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
            // Rules name their facts as they like.
            for (name, member) in
                members.iter_mut().filter(|(name, _)| field == "facts" || !OURS.contains(&name.as_str()))
            {
                visit(member, name, action);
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
        names::nodes,
        names::pools,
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
        node: Default::default(),
        provisioning: Default::default(),
        causes: Vec::new(),
        symptoms: Vec::new(),
        dismissed: Vec::new(),
        working: Vec::new(),
        workload: Vec::new(),
        unexplained: Vec::new(),
        episodes: Vec::new(),
        nodes: Vec::new(),
        coverage: Default::default(),
        timeline: Default::default(),
        baseline: None,
    }
}

/// `kind` and eight hexadecimal digits. Azure and DNS ignore case, so the hash does too.
fn alias(kind: &str, value: &str) -> String {
    format!("{kind}-{}", digest(value))
}

fn digest(value: &str) -> String {
    format!("{:08x}", xxh3_64(value.to_ascii_lowercase().as_bytes()) >> 32)
}

/// An ASCII pattern that ignores case, compiled on first use.
type Pattern = LazyLock<Regex>;

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests compile each one")]
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build().expect("a valid pattern")
}

/// A match, with the text on either side.
struct Found<'a> {
    before: &'a str,
    text: &'a str,
    after: &'a str,
    captures: Captures<'a>,
}

impl Found<'_> {
    /// The group `index`, or nothing.
    fn group(&self, index: usize) -> &str {
        self.captures.get(index).and_then(|group| str::from_utf8(group.as_bytes()).ok()).unwrap_or_default()
    }
}

fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        let start = text.len().checked_sub(ending.len());
        start.and_then(|start| text.get(start..)).is_some_and(|end| end.eq_ignore_ascii_case(ending))
    })
}

/// `text` with each match of `pattern` replaced by what `swap` gives for it, if anything.
fn replace(text: &str, pattern: &Regex, swap: impl Fn(&Found) -> Option<String>) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for captures in pattern.captures_iter(text.as_bytes()) {
        let range = captures.get_match().range();
        if let (Some(before), Some(matched), Some(after)) =
            (text.get(..range.start), text.get(range.clone()), text.get(range.end..))
            && let Some(new) = swap(&Found { before, text: matched, after, captures })
        {
            replaced.push_str(before.get(copied..).unwrap_or_default());
            replaced.push_str(&new);
            copied = range.end;
        }
    }
    replaced + text.get(copied..).unwrap_or_default()
}
