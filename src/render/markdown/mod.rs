//! A node's report as Markdown, ready to paste into an issue.

mod document;

pub(super) use document::Document;

use super::repair::{self, Request};
use super::{history, words};
use crate::report::{Cause, Comparison, Report};

/// Keeps a report on a ruined bundle within what an issue tracker accepts.
pub(super) const LONGEST_LIST: usize = 20;

pub(crate) fn markdown(report: &Report) -> String {
    let mut doc = Document::default();
    doc.heading(2, &format!("{}: {}", words::verdict(report.verdict), words::identity(report).join(" · ")));
    doc.paragraph(&report.summary);
    if !report.nodes.is_empty() {
        doc.heading(3, &history::census(&report.nodes));
        let sick = report.nodes.iter().filter(|node| node.verdict.is_problem()).count();
        doc.list("Nodes", &history::node_lines(&report.nodes), sick.max(LONGEST_LIST));
    }
    for (index, cause) in report.causes.iter().enumerate() {
        doc.heading(3, &format!("Cause {}: {}", index + 1, cause.title));
        doc.paragraph(&words::standing(cause));
        doc.quotes(&cause.evidence);
        advice(&mut doc, cause);
        repair::markdown_actions(&mut doc, cause);
        doc.list("Led to", &words::titles(&words::symptoms_of(report, Some(index))), LONGEST_LIST);
        if let Some(request) = Request::of(report, cause) {
            request.write(&mut doc, cause);
        }
    }
    repair::markdown_probe(&mut doc, report);
    for fault in &report.workload {
        doc.heading(3, &words::workloads(fault));
        doc.quotes(fault.evidence.first());
        advice(&mut doc, fault);
    }
    if words::shows_unexplained(report) {
        doc.heading(3, words::UNEXPLAINED);
        doc.quotes(report.unexplained.iter().map(|line| &line.evidence));
    }
    if !report.episodes.is_empty() {
        doc.heading(3, &history::outages(report));
        let label = if report.episodes.len() > LONGEST_LIST { "The latest" } else { "Episodes" };
        doc.list(label, &history::episode_lines(report, LONGEST_LIST), LONGEST_LIST);
    }
    if let Some(comparison) = &report.baseline {
        baseline(&mut doc, comparison);
    }
    doc.heading(3, "Context");
    let facts: Vec<_> =
        words::node_facts(report).iter().map(|(label, value)| format!("{label}: {value}")).collect();
    doc.list("Node", &facts, LONGEST_LIST);
    doc.list("Also seen", &words::titles(&words::symptoms_of(report, None)), LONGEST_LIST);
    doc.list("Works", &report.working.iter().map(|it| &it.title).collect::<Vec<_>>(), LONGEST_LIST);
    if !report.dismissed.is_empty() {
        doc.field("Set aside", &words::set_aside(&report.dismissed));
    }
    doc.field("Read", &format!("{} from {}", words::amount_read(&report.coverage), report.input));
    doc.list("Missing", &words::missing(&report.coverage), LONGEST_LIST);
    doc.list("Not read", &words::losses(&report.coverage), LONGEST_LIST);
    doc.finish()
}

pub(super) fn advice(doc: &mut Document, cause: &Cause) {
    doc.field("Why", &cause.why);
    doc.list("Fix", &cause.fix, LONGEST_LIST);
    if let Some(owner) = &cause.owner {
        doc.field("Owner", owner);
    }
    if let Some(command) = &cause.next_check {
        doc.field("Check", "");
        doc.code("sh", command);
    }
    for url in &cause.docs {
        doc.link("Docs", url);
    }
}

fn baseline(doc: &mut Document, comparison: &Comparison) {
    doc.heading(3, &words::compared_with(comparison));
    if words::is_alike(comparison) {
        doc.paragraph(words::NO_DIFFERENCE);
    }
    doc.list("Facts", &words::differences(comparison), LONGEST_LIST);
    if let Some(sentence) = words::divergence(comparison) {
        doc.field("Steps", &sentence);
    }
    if !comparison.lines.is_empty() {
        doc.field("Lines", &words::only_here(comparison));
        doc.quotes(comparison.lines.iter().take(LONGEST_LIST));
    }
}
