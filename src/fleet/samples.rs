//! Fleets for tests.

use super::{Fleet, FleetBuilder, Logs, Row};
use crate::report::samples::{self, text};
use crate::report::{BriefCause, Category, Confidence, Episode, EpisodeKind, Report, Verdict};

/// `report` under a name and a fingerprint of its own.
pub(crate) fn named(input: &str, report: Report) -> Report {
    Report { input: text(input), fingerprint: text(&format!("print of {input}")), ..report }
}

pub(crate) fn row(report: Report) -> Row {
    Row::Report(Box::new(report))
}

pub(crate) fn error(input: &str, error: &str) -> Row {
    Row::Error { input: text(input), error: text(error) }
}

pub(crate) fn fleet(rows: impl IntoIterator<Item = Row>) -> Fleet {
    let mut builder = FleetBuilder::default();
    rows.into_iter().for_each(|row| builder.add(row.into()));
    builder.finish()
}

/// A node that is healthy now, and was not ready for ten minutes from each of `starts`, in seconds.
pub(crate) fn with_outages(input: &str, starts: &[i64]) -> Report {
    let episodes = starts.iter().map(|&start| outage(start)).collect();
    named(input, Report { episodes, ..samples::healthy() })
}

fn outage(start: i64) -> Episode {
    let (start, end) = (samples::at(start).unwrap(), samples::at(start + 600));
    Episode { kind: EpisodeKind::NotReady, start, end, title: text("The node was not ready"), cause: None }
}

/// Two groups and an outlier among healthy nodes, an incident, and one of each other kind of row.
pub(crate) fn rows() -> Vec<Row> {
    let node = |pool: &str, number: i64, base: Report| {
        let mut report = named(&format!("{pool}/{number}.zip"), base);
        report.node.name = Some(text(&format!("aks-{pool}-40318876-vmss00000{number}")));
        report.node.pool = Some(text(pool));
        report.time = samples::at(number * number * 200);
        report
    };
    let mut reports: Vec<_> = (0..5).map(|number| node("system", number, samples::healthy())).collect();
    for (number, report) in (0..3).zip(&mut reports) {
        report.episodes = vec![outage(3_000 + number * 50)];
    }
    for (number, pool) in (0..).zip(["web", "web", "api", "web", "web", "api"]) {
        let mut report = node(pool, number, if number == 3 { samples::crowded() } else { samples::failed() });
        report.node.resolver = Some(text("10.1.0.4"));
        reports.push(report);
    }
    let degraded = Report {
        verdict: Verdict::Degraded,
        summary: text("The node became Ready, then its disk filled."),
        causes: vec![samples::full_disk()],
        ..samples::healthy()
    };
    reports.extend([node("jobs", 6, degraded.clone()), node("jobs", 7, degraded)]);
    let mut outlier = node("gpu", 4, samples::failed());
    outlier.causes[0].subject = Some(text("nvidia.github.io"));
    outlier.causes[0].title =
        text("nvidia.github.io answers with a certificate that the node does not trust");
    reports.extend([outlier, named("error.txt", samples::inconclusive())]);
    reports.push(Report { input: text("web/copy.zip"), ..reports[5].clone() });
    reports
        .into_iter()
        .map(row)
        .chain([error("locked.zip", "The zip is encrypted. Unpack it first.")])
        .collect()
}

/// A fleet with every part present, in which every free text starts with `payload`.
pub(crate) fn filled_with(payload: &str) -> Fleet {
    let (rule, title) = (text(payload), text(payload));
    let cause = BriefCause { rule, category: Category::Dns, confidence: Confidence::High, title };
    let episodes = vec![Episode { cause: Some(cause), ..outage(0) }];
    let node = |number: usize| {
        named(
            &format!("{payload}{number}"),
            Report { episodes: episodes.clone(), ..samples::filled_with(payload) },
        )
    };
    let mut reports: Vec<_> = (0..3).map(node).collect();
    reports.extend((3..8).map(|number| named(&number.to_string(), samples::healthy())));
    reports.push(Report { verdict: Verdict::Inconclusive, ..node(8) });
    reports.push(Report { causes: vec![], ..node(9) });
    reports.push(Report { input: text(&format!("{payload}copy")), ..node(0) });
    for number in 10..15 {
        let mut outlier = node(number);
        outlier.causes[0].subject = Some(outlier.input.clone());
        reports.push(outlier);
    }
    let mut fleet = fleet(reports.into_iter().map(row).chain([error(payload, payload)]));
    fleet.missing.push(text(payload));
    for member in fleet.nodes.iter_mut().filter(|member| member.verdict.is_problem()) {
        member.logs = Some(Logs::OnInstance { command: text(payload) });
    }
    fleet
}
