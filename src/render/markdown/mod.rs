//! A node's report as Markdown, ready to paste into an issue.

mod document;

use chrono::{DateTime, Utc};
pub(super) use document::Document;

use super::{history, words};
use crate::report::{Category, Cause, Comparison, Confidence, Report};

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
        doc.list("Led to", &words::titles(&words::symptoms_of(report, Some(index))), LONGEST_LIST);
        let time = cause.evidence.iter().filter_map(|quote| quote.time).min().or(report.time);
        let source = report.node.name.as_deref().unwrap_or(NOT_LOGGED);
        network_request(&mut doc, cause, source, time.map(|time| second(time, report.timeline.year_known)));
    }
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

const NOT_LOGGED: &str = "not in the logs";

/// To the second, for whoever searches a firewall's log.
fn second(time: DateTime<Utc>, year_known: bool) -> String {
    format!("{} {} UTC", words::day(time, year_known), time.format("%H:%M:%S"))
}

/// What whoever runs the network needs, complete enough to forward by itself. Nothing for other causes.
pub(super) fn network_request(doc: &mut Document, cause: &Cause, source: &str, when: Option<String>) {
    let fact = |wanted| {
        cause.facts.iter().find(|(name, _)| name.as_str() == wanted).map(|(_, value)| value.as_str())
    };
    let Some(host) = fact("host") else { return };
    let question = match cause.category {
        Category::Dns => "that the node's DNS servers can be reached and resolve this host",
        Category::Egress | Category::ApiServer => {
            "that routes, security groups and firewalls let the node's subnet reach this host"
        }
        Category::Proxy => "that the proxy is up, accepts the node and lets this traffic through",
        Category::Tls => {
            "which certificate the node is shown for this host, and whether anything inspects TLS on the way"
        }
        _ => return,
    };
    doc.heading(4, "Request to the network owner");
    doc.paragraph(&format!("Please check {question}."));
    let seen = match cause.confidence {
        Confidence::High => cause.title.to_string(),
        doubt => format!("{} (unconfirmed: {})", cause.title, words::confidence_meaning(doubt)),
    };
    doc.fields(&[
        ("Source", source.to_owned()),
        ("Host", host.to_owned()),
        ("Port", fact("port").unwrap_or(NOT_LOGGED).to_owned()),
        ("When", when.unwrap_or_else(|| NOT_LOGGED.to_owned())),
        ("Seen", seen),
    ]);
    doc.quotes(cause.evidence.first());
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
