//! Runs the examples that every rule carries, through the same scan and diagnosis as any input.

mod inputs;

use rayon::prelude::*;

use crate::diagnose::Diagnosis;
use crate::logs::{Header, Unwrapped};
use crate::redact::Redacted;
use crate::report::Report;
use crate::rules::schema::{Rule, Scope, Signal, Tier};
use crate::rules::{Haystack, LazyRegex};
use crate::scan::{NodeRecord, Scan, Source};
use crate::window::Window;
use crate::{Error, Limits, Rules};

/// What an entry's examples must show.
#[derive(Clone, Copy)]
enum Claim<'a> {
    Fires(usize),
    IsCause,
    /// For a finding that may never stand alone.
    IsCauseOrSymptom,
    IsWorkloads,
    IsHarmless,
    /// With this title.
    IsOutage(&'a str),
}

struct Test<'a> {
    id: &'a str,
    claim: Claim<'a>,
    text: &'a str,
    /// False for a near miss.
    holds: bool,
}

/// The result of running every example.
pub(crate) struct Tested {
    pub examples: usize,
    /// Each starts with the file and line of its entry.
    pub failures: Vec<Redacted>,
}

pub(crate) fn test(rules: &Rules) -> Tested {
    let examples = examples(rules);
    let failures = examples.par_iter().filter_map(|example| {
        let problem = example.problem(rules).unwrap_or_else(|error| Some(error.to_string()))?;
        let (origin, text) = (rules.origin(example.id), Redacted::quote(example.text));
        Some(Redacted::new(&format!("{origin}: {}: {problem}: {text}", example.id)))
    });
    let mut failures: Vec<_> = failures.collect();
    for (id, text, read_as) in rules.grammar().failed_examples() {
        let (origin, read_as) = (rules.origin(id), read_as.unwrap_or("nothing"));
        failures.push(Redacted::new(&format!(
            "{origin}: {id}: its example is read as {read_as}: {}",
            Redacted::quote(text)
        )));
    }
    failures.extend(idle_patterns(rules));
    let tables = &rules.catalogue.grammar;
    let of_grammar = tables
        .programs
        .iter()
        .map(|it| it.matches.len())
        .chain(tables.modes.iter().map(|it| it.matches.len()));
    let of_grammar: usize = of_grammar.chain(tables.products.iter().map(|it| it.matches.len())).sum();
    Tested { failures, examples: examples.len() + of_grammar }
}

/// A pattern that no example of its entry matches could be wrong, or deleted, and nothing would show it.
fn idle_patterns(rules: &Rules) -> Vec<Redacted> {
    let all = examples(rules);
    let idle_in = |signal: &Signal| {
        let texts = all
            .iter()
            .filter(|it| it.holds && it.id == signal.id)
            .map(|it| Unwrapped::new(it.text.as_bytes(), 1).text);
        let texts: Vec<_> = texts.collect();
        let lines = || texts.iter().flat_map(|text| text.lines()).map(|line| line.trim_end().as_bytes());
        let is_idle = |pattern: &&String| {
            let regex = LazyRegex::new(pattern);
            !lines().any(|line| regex.is_match(&Haystack::new(&line[Header::parse(line).message_start..])))
        };
        let (id, origin) = (&signal.id, rules.origin(&signal.id));
        let failure =
            |pattern| Redacted::new(&format!("{origin}: {id}: no example exercises the pattern {pattern}"));
        signal.patterns.iter().filter(is_idle).map(failure).collect::<Vec<_>>()
    };
    let checked = rules.signals.par_iter().filter(|signal| !rules.catalogue.in_format_1.contains(&signal.id));
    checked.flat_map_iter(|signal| idle_in(signal)).collect()
}

fn examples(rules: &Rules) -> Vec<Test<'_>> {
    let catalogue = &rules.catalogue;
    let signals = rules
        .signals
        .iter()
        .enumerate()
        .map(|(index, it)| (&it.id, Claim::Fires(index), &it.matches, &it.rejects));
    let claim = |rule: &Rule| match (rule.scope, rule.tier) {
        (Scope::Workload, _) => Claim::IsWorkloads,
        (_, Tier::Symptom) => Claim::IsCauseOrSymptom,
        _ => Claim::IsCause,
    };
    let causes = catalogue.rules.iter().map(|it| (&it.id, claim(it), &it.matches, &it.rejects));
    let outages =
        catalogue.outages.iter().map(|it| (&it.id, Claim::IsOutage(&it.title), &it.matches, &it.rejects));
    let steps = catalogue.steps.iter().map(|it| (&it.id, Claim::IsCause, &it.matches, &it.rejects));
    let harmless = catalogue.harmless.iter().map(|it| (&it.id, Claim::IsHarmless, &it.matches, &it.rejects));
    let entries = signals.chain(causes).chain(outages).chain(steps).chain(harmless);
    let examples = entries.flat_map(|(id, claim, matches, rejects)| {
        let texts = matches.iter().map(|text| (text, true)).chain(rejects.iter().map(|text| (text, false)));
        texts.map(move |(text, holds)| Test { id, claim, text, holds })
    });
    examples.collect()
}

impl Test<'_> {
    fn problem(&self, rules: &Rules) -> Result<Option<String>, Error> {
        let record =
            Scan { rules, limits: &Limits::default(), compares: false }.node(&inputs::of(self.text))?;
        if let Claim::Fires(signal) = self.claim {
            let problem =
                if self.holds { "it does not fire on its example" } else { "it fires on its near miss" };
            return Ok((fired(&record, signal) != self.holds).then(|| problem.into()));
        }
        let report = Diagnosis::of(&record, rules, Window::default())?.report(None);
        let is_set_aside = report.dismissed.iter().any(|line| *line.rule == *self.id);
        let rank = report.causes.iter().position(|cause| *cause.rule == *self.id);
        Ok(match (self.claim, self.holds) {
            (Claim::IsOutage(title), holds)
                if report.episodes.iter().any(|it| *it.title == *title) != holds =>
            {
                Some(
                    if holds { "its example gives no such episode" } else { "its near miss gives one" }
                        .into(),
                )
            }
            (Claim::IsWorkloads, true) if !report.causes.is_empty() => Some(gives(&report)),
            (Claim::IsWorkloads, holds) if report.workload.iter().any(|it| *it.rule == *self.id) != holds => {
                Some(
                    if holds { "it is not named in its example" } else { "it is named in its near miss" }
                        .into(),
                )
            }
            (Claim::IsHarmless, true) if !is_set_aside => Some("it does not set its example aside".into()),
            (Claim::IsHarmless, true) if !report.causes.is_empty() => Some(gives(&report)),
            (Claim::IsHarmless, false) if is_set_aside => Some("it sets its near miss aside".into()),
            (Claim::IsCauseOrSymptom, true) if report.symptoms.iter().any(|it| *it.rule == *self.id) => None,
            (Claim::IsCause | Claim::IsCauseOrSymptom, true) if rank != Some(0) => Some(gives(&report)),
            (Claim::IsCause | Claim::IsCauseOrSymptom, false) if rank.is_some() => {
                Some("it is a cause in its near miss".into())
            }
            _ => None,
        })
    }
}

fn fired(record: &NodeRecord, signal: usize) -> bool {
    let in_stories = record.stories.iter().flat_map(|story| story.current_tallies());
    record.tallies.iter().chain(in_stories).any(|(source, ..)| source == Source::Signal(signal))
}

fn gives(report: &Report) -> String {
    format!("its example gives {}", report.causes.first().map_or("no cause", |cause| &cause.rule))
}

#[cfg(test)]
mod tests {
    use crate::Rules;

    #[test]
    fn every_built_in_example_holds() {
        let super::Tested { examples, failures } = super::test(&Rules::builtin().unwrap());
        assert!(examples > 1000);
        assert!(failures.is_empty(), "{failures:#?}");
    }

    #[test]
    fn a_wrong_example_is_reported_with_its_place() {
        let file = "\n[[signal]]\nid = 'mine'\npatterns = ['widget jammed']\nmatches = ['fine']\nrejects = ['widget jammed']";
        let failures = super::test(&Rules::with_file(file).unwrap()).failures;
        let ours: Vec<&str> =
            failures.iter().map(|it| it.as_str()).filter(|it| it.starts_with("mine")).collect();
        assert_eq!(
            ours,
            [
                "mine.toml:2: mine: it does not fire on its example: fine",
                "mine.toml:2: mine: it fires on its near miss: widget jammed"
            ]
        );
    }
}
