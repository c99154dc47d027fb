use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn search(text: &str, pattern: &str, ignores_case: bool, (before, after): (usize, usize)) -> Vec<Line> {
    let pattern = &Pattern::new(pattern, false, ignores_case).unwrap();
    let (mut found, mut bytes) = (Vec::new(), text.as_bytes());
    let emit = |line| {
        found.push(line);
        true
    };
    let log = Blocks::new(&mut bytes, &Limits::default());
    Search { pattern, before, after, period: None }.run(log, &mut 0, emit).unwrap();
    found
}

fn numbers(text: &str, pattern: &str) -> Vec<u64> {
    search(text, pattern, false, (0, 0)).iter().map(|line| line.number).collect()
}

#[test]
fn no_pattern_tells_one_secret_from_another() {
    for pattern in
        ["hunter", "password=h", r"password=(hun|\[red)", r"hun|dact", r"=(h|\[)", r"\] ok", "[h]unter"]
    {
        let found =
            ["hunter22", "gatherer"].map(|secret| numbers(&format!("a\npassword={secret} ok\n"), pattern));
        assert_eq!(found[0], found[1], "{pattern}");
    }
    assert_eq!(numbers("a\npassword=hunter22\n", "redacted"), [2]);
}

#[test]
fn a_match_is_found_through_colours_tabs_and_any_line_end() {
    assert_eq!(numbers("a\nfai\x1b[31mled\tbadly", "failed badly"), [2]);
    assert_eq!(numbers("a\r\nfailed\r\n", "failed$"), [2]);
    assert_eq!(numbers("a\rb\rfailed\r", "^failed"), [3]);
    assert_eq!(numbers("a\ncafé\n", "é"), [2]);
}

#[test]
fn the_lines_around_a_place_may_span_blocks() {
    let text: String = (1..=500).map(|number| format!("line {number}\n")).collect();
    let mut found = Vec::new();
    around(Blocks::new(&mut text.as_bytes(), &Limits::default()), 250, 100, |line| found.push(line)).unwrap();
    assert_eq!(found.len(), 201);
    assert!(
        found.iter().all(|it| *it.text == format!("line {}", it.number) && it.is_match == (it.number == 250))
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(15), failure_persistence: None, cases: 200, ..Config::default() })]

    #[test]
    fn a_search_agrees_with_trying_every_line(
        lines in prop::collection::vec("(ok |fine |well |so |is |it |and |Oops |bad |é ){0,3}", 0..300),
        pattern in prop::sample::select(&["oops", "Oops bad", "bad.*ok|oops", "^$", "[O]o", "(bad )+é"][..]),
        ignores_case: bool,
        context in (0..40_usize, 0..40_usize).prop_map(|(a, b)| (a * a / 40, b * b / 40)),
    ) {
        let regex = regex::bytes::RegexBuilder::new(pattern).unicode(false).case_insensitive(ignores_case).build().unwrap();
        let hits: Vec<bool> = lines.iter().map(|line| regex.is_match(line.as_bytes())).collect();
        let is_shown = |at: &usize| hits[at.saturating_sub(context.1)..hits.len().min(at + context.0 + 1)].contains(&true);
        let line = |at: usize| Line { number: at as u64 + 1, text: Redacted::new(&lines[at]), is_match: hits[at] };
        let expected: Vec<Line> = (0..lines.len()).filter(is_shown).map(line).collect();
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        prop_assert_eq!(search(&text, pattern, ignores_case, context), expected);
    }
}
