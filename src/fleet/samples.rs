//! Fleets for tests.

use super::{Fleet, FleetBuilder, Row};
use crate::report::samples::{self, text};
use crate::report::{Report, Verdict};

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
    rows.into_iter().for_each(|row| builder.add(row));
    builder.finish()
}

/// Two incidents and an outlier among healthy nodes, and one of each other kind of row.
pub(crate) fn rows() -> Vec<Row> {
    let node = |pool: &str, number: i64, base: Report| {
        let mut report = named(&format!("{pool}/{number}.zip"), base);
        report.node.name = Some(text(&format!("aks-{pool}-40318876-vmss00000{number}")));
        report.node.pool = Some(text(pool));
        report.time = samples::at(number * number * 200);
        report
    };
    let mut reports: Vec<_> = (0..5).map(|number| node("system", number, samples::healthy())).collect();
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
    let node = |number: usize| named(&format!("{payload}{number}"), samples::filled_with(payload));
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
    fleet(reports.into_iter().map(row).chain([error(payload, payload)]))
}
