use insta::assert_snapshot;

use super::*;
use crate::report::samples::{self, HOSTILE};

pub(super) const PLAIN: Style = Style { color: false, width: 100, verbose: false };
pub(super) const VERBOSE: Style = Style { verbose: true, ..PLAIN };

#[test]
fn text_of_a_typical_failure_fits_one_screen() {
    let report = text(&samples::failed(), PLAIN);
    assert!(report.lines().count() <= 24);
    assert_snapshot!("text_failed", report);
}

#[test]
fn text_of_other_reports() {
    assert_snapshot!("text_crowded", text(&samples::crowded(), PLAIN));
    assert_snapshot!("text_verbose", text(&samples::crowded(), VERBOSE));
    assert_snapshot!("text_healthy", text(&samples::healthy(), PLAIN));
    assert_snapshot!("text_inconclusive", text(&samples::inconclusive(), PLAIN));
}

#[test]
fn a_failure_shows_its_set_aside_lines_only_when_they_are_few() {
    let mut report = samples::failed();
    assert!(!text(&report, PLAIN).contains("dev sr0"));
    report.dismissed.truncate(2);
    assert!(text(&report, PLAIN).contains("dev sr0"));
}

#[test]
fn a_symptom_shows_once_whatever_cause_it_names() {
    let mut report = samples::failed();
    for causes in [vec![samples::untrusted_issuer(); 2], vec![samples::full_disk()]] {
        report.causes = causes;
        assert_eq!(text(&report, PLAIN).matches("The kubelet never started").count(), 1);
    }
}

#[test]
fn a_decisive_loss_is_never_capped_away_by_lesser_ones() {
    let mut report = samples::crowded();
    let lesser = report.coverage.problems[0].clone();
    report.coverage.problems.splice(0..0, vec![lesser; 500]);
    assert!(text(&report, PLAIN).contains("and 494 more"));
    for output in [text(&report, PLAIN), brief(&report)] {
        assert!(output.contains("syslog.2.gz (could hold the cause)"));
    }
}

#[test]
fn prose_wraps_but_commands_and_links_do_not() {
    let report = samples::crowded();
    let output = text(&report, Style { width: 60, ..PLAIN });
    let too_long: Vec<_> = output.lines().filter(|line| line.chars().count() > 60).collect();
    let cause = &report.causes[0];
    let command = cause.next_check.as_ref().unwrap();
    assert_eq!(too_long, [format!("   Check  {command}"), format!("   Docs   {}", cause.docs[0])]);
    assert!(text(&report, Style { width: 0, ..PLAIN }).contains(command.as_str()));
}

#[test]
fn colour_changes_nothing_but_colour() {
    for render in [text, timeline] {
        let coloured = render(&samples::crowded(), Style { color: true, ..PLAIN });
        assert!(coloured.contains('\u{1b}'));
        assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), render(&samples::crowded(), PLAIN));
    }
}

#[test]
fn no_field_puts_a_control_character_on_the_terminal() {
    for report in HOSTILE.map(samples::filled_with) {
        for output in [text(&report, VERBOSE), timeline(&report, VERBOSE), brief(&report)] {
            assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
        }
    }
}

#[test]
fn timelines() {
    assert_snapshot!("timeline_crowded", timeline(&samples::crowded(), PLAIN));
    assert_snapshot!("timeline_empty", timeline(&samples::inconclusive(), PLAIN));
}

#[test]
fn a_placeholder_year_is_never_printed() {
    let mut report = samples::failed();
    report.timeline.year_known = false;
    for output in [text(&report, VERBOSE), timeline(&report, VERBOSE), brief(&report)] {
        assert!(output.contains("Jun 13") && !output.contains("2024-"), "{output}");
    }
}

#[test]
fn brief_is_framed_in_ascii() {
    let output = brief(&samples::crowded());
    assert!(output.is_ascii());
    assert_snapshot!("brief", output);
}

#[test]
fn brief_keeps_the_first_cause_within_its_bound() {
    for length in [1, 30, 60, 119, 120, 121, 2000] {
        let mut report = samples::filled_with(&"🔥".repeat(length));
        report.causes = vec![report.causes[0].clone(); 1 + length % 200];
        let output = brief(&report);
        assert!(output.len() <= 4096, "{} bytes for fields of {length}", output.len());
        for part in ["FAILED", "\n1. [high", "\n   Fix: ", "\nNot read: ", "\nRead: "] {
            assert!(output.contains(part), "no {part:?} for fields of {length}");
        }
        assert_eq!(output.contains("Shortened to fit"), length > 1);
    }
}

#[test]
fn brief_never_cuts_a_command() {
    let mut report = samples::failed();
    for (length, fits) in [(1000, true), (5000, false)] {
        let command = format!("ls {}", "a ".repeat(length / 2));
        report.causes[0].next_check = Some(samples::text(&command));
        let output = brief(&report);
        assert_eq!((output.contains("Check:"), output.contains(&command)), (fits, fits));
    }
}

#[test]
fn figures_round_into_the_next_unit() {
    assert_eq!(
        [0.0, 0.2, 59.6, 3599.7, 90_000.0].map(words::duration),
        ["0s", "<1s", "1m00s", "1h00m", "1d01h"]
    );
    assert_eq!([1, 999, 999_949, 999_950].map(words::size), ["1 byte", "999 bytes", "999.9 kB", "1.0 MB"]);
}
