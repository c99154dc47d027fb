//! Reads the probe's output, which tells the state now and not the state at the failure.

use super::traffic::Line;
use crate::redact::Redacted;
use crate::report::{Probe, ProbedHost, Report, Verdict};

/// Sets the report's probe, if the input holds the output of one.
pub(super) fn read(report: &mut Report, lines: &[Line<'_>]) {
    let start = lines.iter().rfind(|line| line.name == "probe.start");
    let is_of_last_run = |line: &&Line<'_>| {
        start.is_none_or(|start| start.example.file != line.example.file || line.is_after(start))
    };
    let results = lines.iter().filter(|line| line.name == "probe.result").filter(is_of_last_run);
    let mut hosts: Vec<_> = results.filter_map(probed_host).collect();
    if hosts.is_empty() && start.is_none() {
        return;
    }
    hosts.sort_by(|a, b| (!a.required, &a.host, a.port).cmp(&(!b.required, &b.host, b.port)));
    let probe = Probe {
        time: start.and_then(|line| line.fact("at")?.parse().ok()),
        proxy: start.and_then(|line| shown(line, "via")),
        expected: start.and_then(|line| line.fact("hosts")?.parse().ok()),
        hosts,
    };
    if report.coverage.read.len() == 1
        && report.provisioning.exit_code.is_none()
        && report.verdict != Verdict::Healthy
    {
        stand_alone(report, &probe);
    }
    report.probe = Some(probe);
}

/// Words a report whose only input is the probe.
fn stand_alone(report: &mut Report, probe: &Probe) {
    // The probe's own rows name every host, so one cause of each kind will do.
    let mut rules = Vec::new();
    report.causes.retain(|cause| {
        rules.push(cause.rule.clone());
        rules.iter().filter(|rule| **rule == cause.rule).count() == 1
    });
    let caveat =
        if report.verdict.is_problem() { "" } else { ". Only its logs can show that the node joined" };
    report.summary = Redacted::new(&format!("The state now: {}{caveat}", state_now(probe)));
    report.time = probe.time;
    report.timeline.year_known |= probe.time.is_some();
    report.coverage.missing.clear();
    report.unexplained.clear();
}

/// Adds `now`, the report on a probe, to the report on the same node's logs.
pub(crate) fn add_probe(report: &mut Report, now: Report) {
    if now.verdict.is_problem() && !report.verdict.is_problem() {
        (report.verdict, report.summary, report.causes) = (now.verdict, now.summary, now.causes);
    }
    report.probe = now.probe;
}

/// "2 of the 9 hosts that the node requires fail".
pub(crate) fn state_now(probe: &Probe) -> String {
    let required = || probe.hosts.iter().filter(|it| it.required);
    let (tried, failed) = (required().count(), required().filter(|it| it.failure.is_some()).count());
    let is_whole = probe.expected.is_some_and(|expected| expected <= probe.hosts.len());
    match failed {
        0 if is_whole => format!("every required host that the probe tried answers ({tried} of {tried})"),
        0 => "part of the probe's output is missing; run it again".into(),
        1 => format!("1 of {tried} required hosts fails"),
        _ => format!("{failed} of {tried} required hosts fail"),
    }
}

fn probed_host(line: &Line<'_>) -> Option<ProbedHost> {
    let result = shown(line, "result")?;
    let status = shown(line, "status").map(|status| format!(" {status}")).unwrap_or_default();
    Some(ProbedHost {
        host: shown(line, "host")?,
        port: line.fact("port")?.parse().ok()?,
        required: line.fact("need")? == "required",
        failure: (&*result != "ok").then(|| Redacted::new(&(result.replace('-', " ") + &status))),
        address: shown(line, "address"),
        issuer: shown(line, "issuer"),
    })
}

fn shown(line: &Line<'_>, name: &str) -> Option<Redacted> {
    line.example.redacted_facts().into_iter().find_map(|(known, value)| (known == name).then_some(value))
}
