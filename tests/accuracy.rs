//! Scores the command on labelled cases, and prints the figures. `testdata/cases/README.md` describes the labels.
//!
//! `AKS_TRIAGE_CASES=DIR` scores another folder of cases.
#![allow(clippy::unwrap_used, reason = "a test's helpers should fail loudly too")]

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use aks_triage::report::{BriefCause, Cause, Confidence, Report};
use chrono::{DateTime, TimeDelta, Utc};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Label {
    #[serde(default)]
    args: Vec<String>,
    expect: Expected,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    verdicts: Vec<String>,
    exit_code: Option<u32>,
    exit_name: Option<String>,
    categories: Vec<String>,
    also: Vec<String>,
    complete: bool,
    mentions: Vec<String>,
    says: Vec<String>,
    never_says: Vec<String>,
    shows: Vec<String>,
    never_shows: Vec<String>,
    never: Vec<String>,
    demoted: Vec<String>,
    episodes: Option<Vec<ExpectedEpisode>>,
    nodes: BTreeMap<String, Expected>,
    secrets: Vec<String>,
}

#[derive(Deserialize)]
struct ExpectedEpisode {
    at: DateTime<Utc>,
    categories: Option<Vec<String>>,
}

/// How a report falls short of its label.
#[derive(Default)]
struct Faults(Vec<String>);

impl Faults {
    fn unless(&mut self, holds: bool, what: &str) {
        self.0.extend((!holds).then(|| what.to_string()));
    }

    fn each(&mut self, items: &[String], what: &str, holds: impl Fn(&str) -> bool) {
        self.0.extend(items.iter().filter(|item| !holds(item)).map(|item| format!("{what} {item}")));
    }
}

/// Every string inside `value`, in lower case.
fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_lowercase(),
        Value::Array(items) => items.iter().map(strings).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(strings).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    }
}

fn is_match(pattern: &str, text: &str) -> bool {
    fancy_regex::Regex::new(&format!("(?i){pattern}")).unwrap().is_match(text).unwrap()
}

fn category(cause: &Option<BriefCause>) -> String {
    cause.as_ref().map_or("unknown".into(), |cause| cause.category.to_string())
}

fn check_diagnosis(report: &Report, expect: &Expected, faults: &mut Faults) {
    let (run, first) = (&report.provisioning, report.causes.first());
    let categories: Vec<_> = report.causes.iter().map(|cause| cause.category.to_string()).collect();
    faults
        .unless(expect.verdicts.contains(&report.verdict.to_string()), &format!("it is {}", report.verdict));
    faults.unless(expect.exit_code.is_none() || expect.exit_code == run.exit_code, "the exit code is wrong");
    let name = run.exit_name.as_deref().map(String::from);
    faults.unless(expect.exit_name.is_none() || expect.exit_name == name, "the exit name is wrong");
    let fits = match categories.first() {
        None if expect.categories.is_empty() => !report.verdict.is_problem(),
        None => expect.categories.iter().any(|it| it == "unknown"),
        Some(category) => expect.categories.contains(category),
    };
    faults.unless(fits, &format!("the causes are {categories:?}"));
    faults.each(&expect.also, "no cause is", |wanted| categories.iter().any(|it| it == wanted));
    let is_extra = |cause: &Cause| {
        let is_expected =
            expect.categories.iter().chain(&expect.also).any(|it| *it == cause.category.to_string());
        cause.confidence == Confidence::High && !is_expected
    };
    let is_settled =
        first.is_none_or(|it| it.confidence > Confidence::Low) && !report.causes.iter().any(is_extra);
    faults.unless(!expect.complete || is_settled, "it is unsure, or sure of too much");
}

fn check_words(report: &Report, text: &str, expect: &Expected, faults: &mut Faults) {
    let first = report.causes.first();
    let quotes = first.map(|cause| cause.evidence.iter().map(|quote| &quote.text).collect::<Vec<_>>());
    let said = strings(&json!([first.map(|it| json!([it.title, it.facts, it.why])), quotes]));
    let own = strings(&json!(first.map(|it| json!([it.title, it.why, it.fix, it.next_check]))));
    let titles: Vec<_> = report.causes.iter().map(|cause| &cause.title).collect();
    let blamed = strings(&json!([report.provisioning.exit_name, titles]));
    let demoted = strings(&json!([report.symptoms, report.dismissed]));
    let screen = text.replace('│', " ").split_whitespace().collect::<Vec<_>>().join(" ");
    faults.each(&expect.mentions, "it does not mention", |it| said.contains(&it.to_lowercase()));
    faults.each(&expect.never, "it blames", |it| !blamed.contains(&it.to_lowercase()));
    faults.each(&expect.demoted, "it does not explain", |it| demoted.contains(&it.to_lowercase()));
    faults.each(&expect.says, "it does not say", |it| is_match(it, &own));
    faults.each(&expect.never_says, "it says", |it| !is_match(it, &own));
    faults.each(&expect.shows, "it does not show", |it| is_match(it, &screen));
    faults.each(&expect.never_shows, "it shows", |it| !is_match(it, &screen));
}

fn check_history(report: &Report, expect: &Expected, faults: &mut Faults) {
    let (mut left, slack) = (report.episodes.clone(), TimeDelta::minutes(3));
    faults.unless(left.is_empty() || !expect.episodes.as_ref().is_some_and(Vec::is_empty), "it has episodes");
    for ExpectedEpisode { at, categories } in expect.episodes.iter().flatten() {
        let found = left.iter().position(|it| {
            let is_then = it.start - slack <= *at && it.end.is_none_or(|end| *at <= end + slack);
            is_then && categories.as_ref().is_none_or(|all| all.contains(&category(&it.cause)))
        });
        faults.unless(found.map(|index| left.remove(index)).is_some(), &format!("no episode fits {at}"));
    }
    for (name, wanted) in &expect.nodes {
        let fits = report.nodes.iter().find(|node| node.name.ends_with(name)).is_some_and(|node| {
            let has_cause = wanted.categories.contains(&category(&node.cause));
            wanted.verdicts.contains(&node.verdict.to_string())
                && (has_cause || (wanted.categories.is_empty() && category(&node.cause) == "unknown"))
        });
        faults.unless(fits, &format!("the answer for {name} is wrong"));
    }
}

fn faults_of(case: &Path) -> Vec<String> {
    let Label { args, expect } =
        serde_json::from_slice(&std::fs::read(case.join("case.json")).unwrap()).unwrap();
    let input = if case.join("input").is_dir() { "input" } else { "input.txt" };
    let [data, text] = ["json", "text"].map(|format| {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("aks-triage");
        let output =
            command.current_dir(case).args(&args).args(["--format", format, input]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    });
    let Ok(report) = serde_json::from_str::<Report>(&data) else { return vec![data] };
    let mut faults = Faults::default();
    check_diagnosis(&report, &expect, &mut faults);
    check_words(&report, &text, &expect, &mut faults);
    check_history(&report, &expect, &mut faults);
    faults.unless(report.causes.iter().all(|cause| !cause.evidence.is_empty()), "a cause has no proof");
    faults.each(&expect.secrets, "it prints", |secret| !data.contains(secret) && !text.contains(secret));
    faults.0
}

#[test]
fn every_labelled_case_is_right() {
    let root = std::env::var_os("AKS_TRIAGE_CASES").map_or("testdata/cases".into(), PathBuf::from);
    let files = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let labels = files.filter(|file| file.file_name() == "case.json");
    let cases: Vec<_> = labels.map(|label| label.path().parent().unwrap().to_owned()).collect();
    let results: Vec<_> = cases.par_iter().map(|case| (case, faults_of(case))).collect();

    let mut table = String::from("\nAccuracy on the labelled cases\n");
    for folder in results.chunk_by(|(one, _), (other, _)| one.parent() == other.parent()) {
        let right = folder.iter().filter(|(_, faults)| faults.is_empty()).count();
        table += &format!("{right:>5} of {:<4} {}\n", folder.len(), folder[0].0.parent().unwrap().display());
    }
    // The test runner hides what `print!` writes.
    std::io::stderr().write_all(table.as_bytes()).unwrap();
    let wrong: BTreeMap<_, _> = results.into_iter().filter(|(_, faults)| !faults.is_empty()).collect();
    assert!(!cases.is_empty() && wrong.is_empty(), "{wrong:#?}");
}
