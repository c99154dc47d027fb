use insta::assert_snapshot;

use super::*;
use crate::fleet::samples::{error, filled_with, fleet, named, row, rows};
use crate::render::tests::{PLAIN, VERBOSE, html_syntax, markdown_elements, unstyled};
use crate::report::Confidence;
use crate::report::samples::{self, HOSTILE};

#[test]
fn every_format() {
    let fleet = fleet(rows());
    assert_snapshot!("text", fleet_text(&fleet, PLAIN));
    assert_snapshot!("markdown", fleet_markdown(&fleet));
    assert_snapshot!("csv", fleet_csv(&fleet));
    let assets = [include_str!("../templates/fleet.css").trim_end(), include_str!("../templates/fleet.js")];
    assert_snapshot!(
        "html",
        assets.iter().fold(unstyled(&fleet_html(&fleet)), |page, it| page.replace(it, ""))
    );
}

#[test]
fn a_fleet_of_unreadable_inputs_claims_no_health() {
    let expected = "No node was diagnosed\n1 unreadable\n\nUnreadable   a.zip: It is empty.\n";
    assert_eq!(fleet_text(&fleet([error("a.zip", "It is empty.")]), PLAIN), expected);
    assert_eq!(
        verdict(&fleet([error("a.zip", "It is empty."), row(samples::healthy())])),
        Verdict::Inconclusive
    );
}

#[test]
fn many_outliers_stay_short_until_asked_for() {
    let fleet = fleet((100..300).map(|number| {
        let mut report = named(&format!("{number}.zip"), samples::failed());
        report.causes[0].subject = Some(report.input.clone());
        row(report)
    }));
    let short = fleet_text(&fleet, PLAIN);
    assert!(short.contains("Outliers     - 103.zip") && short.contains("and 187 more"), "{short}");
    assert!(fleet_text(&fleet, VERBOSE).contains("299.zip"));
}

#[test]
fn a_group_admits_its_less_certain_nodes() {
    let mut guess = named("a", samples::failed());
    guess.causes[0].confidence = Confidence::Low;
    assert!(
        fleet_text(&fleet([guess, samples::failed()].map(row)), PLAIN).contains("high (lower on 1 node)")
    );
}

#[test]
fn no_field_changes_the_structure_of_any_format() {
    let harmless = filled_with("word");
    // The prefix keeps the inputs in the same order.
    for payload in HOSTILE {
        let hostile = filled_with(&format!("word {payload}"));
        assert_eq!(
            markdown_elements(&fleet_markdown(&hostile)),
            markdown_elements(&fleet_markdown(&harmless))
        );
        assert_eq!(html_syntax(&fleet_html(&hostile)), html_syntax(&fleet_html(&harmless)), "{payload}");
        assert!(!fleet_text(&hostile, VERBOSE).contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn no_cell_starts_a_formula_with_either_separator() {
    for payload in HOSTILE.into_iter().chain(["+1", "-1", "@a", "\t=1", "a;\"=1", "＝1"]) {
        let fleet = filled_with(payload);
        let table = fleet_csv(&fleet);
        let records = |separator| {
            let mut reader = ::csv::ReaderBuilder::new();
            reader.delimiter(separator).flexible(separator == b';');
            reader.from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect::<Vec<_>>()
        };
        assert_eq!(records(b',').len(), fleet.totals.nodes + fleet.totals.errors);
        for cell in [records(b','), records(b';')].iter().flatten().flatten() {
            assert!(!cell.trim_start().starts_with(['=', '+', '-', '@', '＝']), "{cell}");
        }
    }
}
