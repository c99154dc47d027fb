//! Finds the rules that fit some words, or a phrase from an error.

use std::collections::BTreeSet;

use crate::rules::schema::Advice;
use crate::{Input, Options, Rules};

/// A rule must hold this share of the words, each weighed by how rare it is.
const ENOUGH: f64 = 0.5;
const FILLERS: &str =
    "a an and are at be by for from has have how i in is it my of on or the to was what when why with";

/// The ids of the rules and steps that fit `words`, best first. `rules` needs its examples.
pub(crate) fn search<'a>(words: &str, rules: &'a Rules) -> Vec<&'a str> {
    let catalogue = &rules.catalogue;
    let of_rules = catalogue.rules.iter().map(|it| Entry::new((&**it).into(), &it.matches, 1.0));
    // A step says only where the script stopped, so a rule with the same words comes first.
    let of_steps = catalogue.steps.iter().map(|it| Entry::new(it.into(), &it.names, 0.8));
    let entries: Vec<Entry<'a>> = of_rules.chain(of_steps).collect();

    let wanted: Vec<(String, f64)> = (stems(words).into_iter())
        .map(|stem| {
            let holders = entries.iter().filter(|entry| entry.weight(&stem) > 0.0).count();
            (stem, (1.0 + entries.len() as f64 / holders.max(1) as f64).ln())
        })
        .collect();
    let total: f64 = wanted.iter().map(|(_, rarity)| rarity).sum();
    let phrase = words.to_lowercase();
    let mut scored = Vec::new();
    for entry in &entries {
        let held: f64 =
            wanted.iter().filter(|(stem, _)| entry.weight(stem) > 0.0).map(|(_, rarity)| rarity).sum();
        if held > total * ENOUGH {
            let score: f64 = wanted.iter().map(|(stem, rarity)| entry.weight(stem) * rarity).sum();
            let bonus = if entry.text.contains(&phrase) { 1.5 } else { 1.0 };
            scored.push((score * held * bonus * entry.standing, entry.id));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.len(), a.1).cmp(&(b.1.len(), b.1))));

    // What the words would give as a pasted error beats any likeness.
    let report = crate::diagnose(&[Input::bytes("words", words.into())], rules, &Options::default());
    let causes = report.map(|report| report.causes).unwrap_or_default();
    let diagnosed = causes.iter().filter_map(|cause| entries.iter().find(|it| it.id == &*cause.rule));
    let mut seen = BTreeSet::new();
    diagnosed
        .map(|it| it.id)
        .chain(scored.into_iter().map(|(_, id)| id))
        .filter(|id| seen.insert(*id))
        .collect()
}

struct Entry<'a> {
    id: &'a str,
    /// The stems of each part, and what a word counts for there.
    parts: [(BTreeSet<String>, f64); 5],
    /// Its title and examples, in lower case.
    text: String,
    standing: f64,
}

impl<'a> Entry<'a> {
    fn new(advice: Advice<'a>, examples: &[String], standing: f64) -> Self {
        let (examples, fix) = (examples.join("\n"), advice.fix.join(" "));
        let parts = [(advice.id, 4.0), (advice.title, 3.0), (&examples, 1.5), (advice.why, 1.0), (&fix, 0.5)];
        let text = format!("{}\n{examples}", advice.title).to_lowercase();
        Self { id: advice.id, parts: parts.map(|(text, weight)| (stems(text), weight)), text, standing }
    }

    fn weight(&self, stem: &str) -> f64 {
        self.parts.iter().filter(|(stems, _)| stems.contains(stem)).map(|(_, weight)| weight).sum()
    }
}

/// The words of `text` without their endings, so that "expires" finds "expired".
fn stems(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let telling = words.filter(|word| word.len() > 1 && !FILLERS.split(' ').any(|filler| filler == *word));
    let stem = |word: &str| {
        let shorter = ["ing", "ed", "es", "s", "e"].iter().find_map(|ending| word.strip_suffix(ending));
        shorter.filter(|stem| stem.len() > 2).unwrap_or(word).to_owned()
    };
    telling.map(stem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_phrases_find_their_rule_first() {
        let rules = Rules::with_file("").unwrap();
        for (words, id) in [
            ("disk full", "disk.full"),
            ("Full DISKS", "disk.full"),
            ("conntrack", "os.conntrack-full"),
            ("x509: certificate signed by unknown authority", "tls.untrusted-issuer"),
            ("quota", "azure-platform.quota"),
        ] {
            assert_eq!(search(words, &rules).first(), Some(&id), "{words}");
        }
        assert!(search("purple disk elephants", &rules).is_empty() && search("the", &rules).is_empty());
    }
}
