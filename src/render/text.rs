//! The text report: what happened, why, the proof and what to do, within one screen.

use super::screen::{BOLD, INNER, OUTER, PLAIN, Screen, verdict_ink};
use super::{Style, history, repair, words};
use crate::report::{Cause, Comparison, Coverage, Dismissal, Report, Symptom, Unexplained, Verdict};

pub(crate) fn text(report: &Report, style: Style) -> String {
    let mut screen = Screen::new(style);
    history::nodes(&mut screen, &report.nodes);
    headline(&mut screen, report);
    for (index, cause) in report.causes.iter().enumerate() {
        let tag = format!("{} · {}", cause.confidence, cause.rule);
        screen.tagged(&format!("{}. ", index + 1), BOLD, &cause.title, &tag);
        screen.quotes(INNER.label, &cause.evidence, if index == 0 { 3 } else { 1 });
        advice(&mut screen, cause);
        repair::text_actions(&mut screen, cause, index == 0);
        symptoms(&mut screen, "Led to", &words::symptoms_of(report, Some(index)));
        screen.gap();
    }
    symptoms(&mut screen, "Also", &words::symptoms_of(report, None));
    screen.gap();
    for fault in report.workload.iter().take(screen.limit(2)) {
        screen.tagged("", BOLD, &words::workloads(fault), &fault.rule);
        screen.quotes(INNER.label, &fault.evidence, 1);
        // Beside a fault of the node, it is only worth a mention.
        if report.causes.is_empty() || screen.verbose() {
            advice(&mut screen, fault);
        }
        screen.gap();
    }
    screen.more(0, report.workload.len().saturating_sub(screen.limit(2)));
    unexplained(&mut screen, report);
    history::latest_episodes(&mut screen, report);
    if let Some(comparison) = &report.baseline {
        baseline(&mut screen, comparison);
    }
    repair::text_probe(&mut screen, report);
    working(&mut screen, report);
    if report.verdict == Verdict::Healthy && !report.unexplained.is_empty() && !screen.verbose() {
        screen.row(OUTER, "Errors", "Some that no rule knows; none is outstanding (-v lists them)");
    }
    set_aside(&mut screen, report);
    coverage(&mut screen, &report.coverage);
    screen.finish()
}

pub(super) fn headline(screen: &mut Screen, report: &Report) {
    let verdict = format!("{}  ", report.verdict).to_uppercase();
    let lead = screen.paint(verdict_ink(report.verdict), &verdict);
    screen.hang(&lead, BOLD, &words::identity(report).join(" · "));
    screen.hang(&" ".repeat(verdict.len()), PLAIN, &report.summary);
    screen.gap();
}

pub(super) fn advice(screen: &mut Screen, cause: &Cause) {
    screen.row(INNER, "Why", &cause.why);
    screen.list(INNER, "Fix", &cause.fix, usize::MAX);
    if let Some(owner) = &cause.owner {
        screen.row(INNER, "Owner", owner);
    }
    if let Some(command) = &cause.next_check {
        screen.verbatim(INNER, "Check", command);
    }
    for (index, link) in cause.docs.iter().take(screen.limit(2)).enumerate() {
        screen.row(INNER, if index == 0 { "Docs" } else { "" }, link);
    }
}

fn symptoms(screen: &mut Screen, label: &str, symptoms: &[&Symptom]) {
    if screen.verbose() {
        for symptom in symptoms {
            screen.row(INNER, label, &symptom.title);
            screen.quotes(INNER.text, &symptom.evidence, 1);
        }
    } else {
        screen.list(INNER, label, &words::titles(symptoms), 3);
    }
}

fn unexplained(screen: &mut Screen, report: &Report) {
    let quoted =
        report.causes.first().map_or(&[][..], |cause| &cause.evidence[..cause.evidence.len().min(3)]);
    let is_new = |line: &&Unexplained| {
        !quoted.iter().any(|it| (&it.file, it.line) == (&line.evidence.file, line.evidence.line))
    };
    let lines: Vec<_> = report.unexplained.iter().filter(is_new).collect();
    if lines.is_empty() || !(words::shows_unexplained(report) || screen.verbose()) {
        return;
    }
    screen.hang("", BOLD, words::UNEXPLAINED);
    let shown = screen.limit(if report.causes.is_empty() { 5 } else { 3 });
    for line in lines.iter().take(shown) {
        screen.quote(INNER.label, &words::said_by(line), &line.evidence);
    }
    screen.more(INNER.label, lines.len().saturating_sub(shown));
    screen.gap();
}

fn baseline(screen: &mut Screen, comparison: &Comparison) {
    screen.hang("", BOLD, &words::compared_with(comparison));
    if words::is_alike(comparison) {
        screen.hang("   ", PLAIN, words::NO_DIFFERENCE);
    }
    screen.list(INNER, "Facts", &words::differences(comparison), 6);
    if let Some(sentence) = words::divergence(comparison) {
        screen.row(INNER, "Steps", &sentence);
    }
    if !comparison.lines.is_empty() {
        screen.row(INNER, "Lines", &words::only_here(comparison));
        screen.quotes(INNER.text, &comparison.lines, 3);
        screen.more(INNER.text, comparison.lines.len().saturating_sub(screen.limit(3)));
    }
    screen.gap();
}

fn working(screen: &mut Screen, report: &Report) {
    if screen.verbose() {
        for working in &report.working {
            screen.row(OUTER, "Works", &working.title);
            screen.quotes(OUTER.text, &working.evidence, 1);
        }
    } else {
        screen.list(OUTER, "Works", &report.working.iter().map(|it| &it.title).collect::<Vec<_>>(), 3);
    }
}

fn set_aside(screen: &mut Screen, report: &Report) {
    let dismissed = &report.dismissed;
    if dismissed.is_empty() {
        return;
    }
    // With little else to look at, the reader may have come because of one of these very lines.
    let are_few_and_harmless =
        dismissed.len() <= 3 && dismissed.iter().all(|it| it.reason == Dismissal::Harmless);
    let has_little_else =
        report.verdict != Verdict::Healthy && (are_few_and_harmless || report.causes.is_empty());
    let shown = screen.limit(if has_little_else { 3 } else { 0 });
    let hint = if shown == 0 { " (-v lists them)" } else { "" };
    screen.row(OUTER, "Set aside", &format!("{}{hint}", words::set_aside(dismissed)));
    let bullet = format!("{}- ", " ".repeat(OUTER.text));
    for line in dismissed.iter().take(shown) {
        screen.hang(&bullet, PLAIN, &format!("{}: {}", words::dismissal(line.reason), line.why));
        screen.quotes(bullet.len(), &line.evidence, 1);
    }
    if shown > 0 {
        screen.more(OUTER.text, dismissed.len().saturating_sub(shown));
    }
}

fn coverage(screen: &mut Screen, coverage: &Coverage) {
    let complete = coverage.missing.is_empty() && coverage.problems.is_empty();
    let remark = if complete { ". Missing: none that would change this" } else { "" };
    screen.row(OUTER, "Read", &format!("{}{remark}", words::amount_read(coverage)));
    if screen.verbose() {
        for read in &coverage.read {
            screen.row(OUTER, "", &format!("{} ({})", read.file, words::size(read.bytes)));
        }
    }
    screen.list(OUTER, "Missing", &words::missing(coverage), 3);
    screen.list(OUTER, "Not read", &words::losses(coverage), 8);
}
