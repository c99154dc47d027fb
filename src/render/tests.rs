use insta::assert_snapshot;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;
use crate::report::Category;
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
    report.dismissed.truncate(1);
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
    for output in
        [text(&report, VERBOSE), timeline(&report, VERBOSE), brief(&report), markdown(&report), html(&report)]
    {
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

#[test]
fn absurd_figures_are_no_trouble() {
    let mut report = samples::crowded();
    report.coverage.read.iter_mut().for_each(|file| file.bytes = u64::MAX);
    let times = [chrono::DateTime::<chrono::Utc>::MAX_UTC, chrono::DateTime::<chrono::Utc>::MIN_UTC];
    for seconds in [f64::MAX, f64::NAN, f64::INFINITY, -1.0, 0.0] {
        for (event, time) in report.timeline.events.iter_mut().zip(times.iter().cycle()) {
            (event.seconds, event.time) = (Some(seconds), Some(*time));
        }
        for output in [timeline(&report, PLAIN), html(&report)] {
            assert!(!output.contains("NaN") && !output.contains("inf%"), "{output}");
        }
    }
}

#[test]
fn markdown_of_a_crowded_report() {
    assert_snapshot!("markdown", markdown(&samples::crowded()));
}

#[test]
fn only_a_network_cause_with_a_host_asks_the_network_owner() {
    let asks = |category, has_host: bool| {
        let mut report = samples::failed();
        report.causes[0].category = category;
        report.causes[0].facts.retain(|name, _| has_host || name.as_str() != "host");
        markdown(&report).contains("Request to the network owner")
    };
    for category in [Category::Dns, Category::Egress, Category::Proxy, Category::Tls, Category::ApiServer] {
        assert!(asks(category, true) && !asks(category, false), "{category}");
    }
    assert!(!asks(Category::Download, true));
}

/// The elements that a Markdown renderer makes, but for code spans. Fails on text that GitHub would act on.
pub(super) fn markdown_elements(markdown: &str) -> Vec<String> {
    let options = Options::all() - Options::ENABLE_SMART_PUNCTUATION;
    let mut in_fence = false;
    let mut elements = vec![];
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Text(text) if !in_fence && !text.starts_with("https://learn.microsoft.com/") => {
                assert!(
                    !["@", "#", "://", "www.", ":smile:"].iter().any(|live| text.contains(live)),
                    "{text}"
                );
            }
            Event::Text(_) | Event::Code(_) => {}
            element => {
                in_fence |= matches!(element, Event::Start(Tag::CodeBlock(_)));
                in_fence &= element != Event::End(TagEnd::CodeBlock);
                elements.push(format!("{element:?}"));
            }
        }
    }
    elements
}

/// The characters that open and close tags and attributes.
pub(super) fn html_syntax(html: &str) -> String {
    html.chars().filter(|c| "<>\"'".contains(*c)).collect()
}

#[test]
fn no_field_changes_the_structure_of_markdown_or_html() {
    let harmless = samples::filled_with("word");
    for payload in HOSTILE {
        let report = samples::filled_with(payload);
        assert_eq!(
            markdown_elements(&markdown(&report)),
            markdown_elements(&markdown(&harmless)),
            "{payload}"
        );
        assert_eq!(html_syntax(&html(&report)), html_syntax(&html(&harmless)), "{payload}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        cases: 2000,
        ..Default::default()
    })]

    #[test]
    fn any_text_comes_through_markdown_unchanged(text in "[!-/:-@\\[-`{-~a1 ]{1,12}") {
        let mut doc = markdown::Document::default();
        doc.paragraph(&text);
        let mut shown = String::new();
        for event in Parser::new_ext(&doc.finish(), Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Text(part) | Event::Code(part) => shown.push_str(&part),
                other => assert!(matches!(other, Event::Start(Tag::Paragraph) | Event::End(_)), "{other:?}"),
            }
        }
        assert_eq!(shown, text.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}

#[test]
fn only_https_documentation_becomes_a_link() {
    for (url, live) in [
        ("https://example.com/a?b=c#d", true),
        ("http://example.com", false),
        ("javascript:alert(1)//https://example.com", false),
        ("https://example.com@evil.example", false),
        ("//example.com", false),
    ] {
        let mut report = samples::failed();
        report.causes[0].docs = vec![samples::text(url)];
        assert_eq!(html(&report).contains("<a href"), live, "{url}");
        assert_eq!(Parser::new(&markdown(&report)).any(|it| it == Event::End(TagEnd::Link)), live, "{url}");
    }
}

/// A page without its style sheet, which a snapshot would only repeat.
pub(super) fn unstyled(html: &str) -> String {
    html.replace(include_str!("templates/page.css").trim_end(), "")
}

#[test]
fn html_of_a_crowded_report() {
    assert_snapshot!("html", unstyled(&html(&samples::crowded())));
}
