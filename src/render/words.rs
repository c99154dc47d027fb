//! Phrases and selections that the formats share, so that they all say the same thing.

use chrono::{DateTime, Utc};

use crate::report::{
    Cause, Comparison, Confidence, Coverage, Dismissal, Dismissed, Evidence, Problem, Redacted, Report,
    Symptom, Unexplained, Verdict,
};

/// "1 file", "2 files".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `limit` items, then "and 3 more".
pub(super) fn capped(items: &[impl ToString], limit: usize) -> Vec<String> {
    let more = (items.len() > limit).then(|| format!("and {} more", items.len() - limit));
    items.iter().take(limit).map(ToString::to_string).chain(more).collect()
}

/// " (120 times)", or nothing for once.
pub(super) fn repeats(count: u64) -> String {
    if count > 1 { format!(" ({count} times)") } else { String::new() }
}

/// "var/log/syslog:12 (3 times)".
pub(super) fn place(quote: &Evidence) -> String {
    format!("{}:{}{}", quote.file, quote.line, repeats(quote.count))
}

pub(super) fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => counted(bytes as usize, "byte"),
        1_000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// A length of time in at most two units, such as "14m02s".
pub(super) fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match whole {
        0 if seconds > 0.0 => "<1s".to_owned(),
        0..60 => format!("{whole}s"),
        60..3_600 => format!("{}m{:02}s", whole / 60, whole % 60),
        3_600..86_400 => format!("{}h{:02}m", whole / 3_600, whole % 3_600 / 60),
        _ => format!("{}d{:02}h", whole / 86_400, whole % 86_400 / 3_600),
    }
}

pub(super) fn day(time: DateTime<Utc>, year_known: bool) -> String {
    time.format(if year_known { "%Y-%m-%d" } else { "%b %-d" }).to_string()
}

pub(super) fn minute(time: DateTime<Utc>, year_known: bool) -> String {
    format!("{} {} UTC", day(time, year_known), time.format("%H:%M"))
}

/// "Failed".
pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Failed => "Failed",
        Verdict::Degraded => "Degraded",
        Verdict::Inconclusive => "Inconclusive",
        Verdict::Healthy => "Healthy",
    }
}

pub(super) fn node_name(report: &Report) -> &Redacted {
    report.node.name.as_ref().unwrap_or(&report.input)
}

/// The node's name, its OS and the time, as far as they are known.
pub(super) fn identity(report: &Report) -> Vec<String> {
    let mut parts = vec![node_name(report).to_string()];
    parts.extend(report.node.os.as_ref().map(Redacted::to_string));
    parts.extend(report.time.map(|time| minute(time, report.timeline.year_known)));
    parts
}

/// What is known of the machine and its provisioning, with labels.
pub(super) fn node_facts(report: &Report) -> Vec<(&'static str, String)> {
    let run = &report.provisioning;
    let texts = [("scripts", run.generation.as_ref()), ("failed step", run.failed_step.as_ref())];
    let known = report
        .node
        .facts()
        .into_iter()
        .chain(texts)
        .filter_map(|(label, value)| Some((label, value?.to_string())));
    let name = run.exit_name.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
    known.chain(run.exit_code.map(|code| ("exit code", format!("{code}{name}")))).collect()
}

/// How far a cause can be trusted, and the rule behind it.
pub(super) fn standing(cause: &Cause) -> String {
    format!("Confidence {}: {} · rule {}", cause.confidence, confidence_meaning(cause.confidence), cause.rule)
}

/// Whether a documentation link may become a live one: HTTPS, with nothing that could end it early.
pub(super) fn is_link(url: &str) -> bool {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "-._~/:?#=&%+,".contains(c);
    url.strip_prefix("https://").is_some_and(|rest| !rest.is_empty() && rest.chars().all(is_safe))
}

pub(super) fn confidence_meaning(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::High => "a log line shows the reason",
        Confidence::Medium => "inferred from the logs",
        Confidence::Low => "the logs do not show the reason",
    }
}

/// The symptoms of the cause at `index`; for `None`, those that name no listed cause.
/// When several causes share a rule, the first one gets them.
pub(super) fn symptoms_of(report: &Report, index: Option<usize>) -> Vec<&Symptom> {
    let cause_of = |symptom: &Symptom| report.causes.iter().position(|cause| cause.rule == symptom.cause);
    report.symptoms.iter().filter(|symptom| cause_of(symptom) == index).collect()
}

pub(super) fn titles<'a>(symptoms: &[&'a Symptom]) -> Vec<&'a Redacted> {
    symptoms.iter().map(|symptom| &symptom.title).collect()
}

pub(super) const UNEXPLAINED: &str = "Errors that no rule knows";

/// Whether the errors that no rule knows may be the best that the report has.
pub(super) fn shows_unexplained(report: &Report) -> bool {
    let has_answer = report.causes.iter().any(|cause| cause.confidence >= Confidence::Medium);
    !report.unexplained.is_empty() && !has_answer && report.verdict != Verdict::Healthy
}

/// "var/log/syslog:12 (3 times), from kubelet".
pub(super) fn said_by(line: &Unexplained) -> String {
    let from = line.program.as_ref().map(|program| format!(", from {program}")).unwrap_or_default();
    format!("{}{from}", place(&line.evidence))
}

/// It may as well be from a workstation's tool, or from a program that nothing identifies.
pub(super) fn workloads(fault: &Cause) -> String {
    format!("Not counted against the node: {}", fault.title)
}

pub(super) fn dismissal(reason: Dismissal) -> &'static str {
    match reason {
        Dismissal::Harmless => "harmless",
        Dismissal::Recovered => "recovered",
        Dismissal::ImageBuild => "from the image build",
    }
}

/// "14 alarming lines that are harmless or recovered".
pub(super) fn set_aside(dismissed: &[Dismissed]) -> String {
    let reasons: Vec<_> = [Dismissal::Harmless, Dismissal::Recovered, Dismissal::ImageBuild]
        .into_iter()
        .filter(|&reason| dismissed.iter().any(|line| line.reason == reason))
        .map(dismissal)
        .collect();
    let reasons = match reasons.as_slice() {
        [first, second, third] => format!("{first}, {second} or {third}"),
        fewer => fewer.join(" or "),
    };
    let verb = if dismissed.len() == 1 { "is" } else { "are" };
    format!("{} that {verb} {reasons}", counted(dismissed.len(), "alarming line"))
}

/// "23 files, 9.1 MB".
pub(super) fn amount_read(coverage: &Coverage) -> String {
    let bytes = coverage.read.iter().map(|file| file.bytes).fold(0, u64::saturating_add);
    format!("{}, {}", counted(coverage.read.len(), "file"), size(bytes))
}

/// Each loss as a sentence. The decisive ones come first, so that no cap hides them behind lesser ones.
pub(super) fn losses(coverage: &Coverage) -> Vec<String> {
    let mut problems: Vec<&Problem> = coverage.problems.iter().collect();
    problems.sort_by_key(|problem| !problem.decisive);
    let sentence = |problem: &Problem| {
        let weight = if problem.decisive { " (could hold the cause)" } else { "" };
        format!("{}{weight}: {}", problem.file, problem.what)
    };
    problems.into_iter().map(sentence).collect()
}

pub(super) fn missing(coverage: &Coverage) -> Vec<String> {
    coverage.missing.iter().map(|log| format!("{}: {}", log.file, log.why)).collect()
}

/// Where the two provisioning runs part.
pub(super) fn divergence(comparison: &Comparison) -> Option<String> {
    let parting = comparison.divergence.as_ref()?;
    let next = |step: &Option<Redacted>| {
        step.as_ref().map_or_else(|| "stopped".to_owned(), |step| format!("went on to \"{step}\""))
    };
    let start =
        parting.after.as_ref().map_or_else(|| "At the start".to_owned(), |step| format!("After \"{step}\""));
    Some(format!("{start}, this node {}; the baseline {}.", next(&parting.node), next(&parting.baseline)))
}

pub(super) fn or_absent(value: &Option<Redacted>) -> &str {
    value.as_deref().unwrap_or("not seen")
}

pub(super) fn compared_with(comparison: &Comparison) -> String {
    let warning =
        if comparison.has_problem { ", which is not healthy either: shared errors do not show" } else { "" };
    format!("Compared with {}{warning}", comparison.input)
}

/// Each fact on which the node and its baseline differ.
pub(super) fn differences(comparison: &Comparison) -> Vec<String> {
    let sentences = comparison.facts.iter().map(|fact| {
        format!(
            "{}: {} here, {} on the baseline",
            fact.name,
            or_absent(&fact.node),
            or_absent(&fact.baseline)
        )
    });
    sentences.collect()
}

pub(super) fn only_here(comparison: &Comparison) -> String {
    format!("{} that only this node has", counted(comparison.lines.len(), "error line"))
}

pub(super) const NO_DIFFERENCE: &str = "No fact, step or error line differs.";

pub(super) fn is_alike(comparison: &Comparison) -> bool {
    comparison.facts.is_empty() && comparison.divergence.is_none() && comparison.lines.is_empty()
}
