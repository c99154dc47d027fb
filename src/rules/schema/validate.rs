//! Checks a catalogue as a whole, so that a mistake shows when rules load and not as a missed cause.

use std::collections::{BTreeMap, BTreeSet};

use super::{Catalogue, HOST_FACTS, Literals, Rule, Signal, glob, literals, names, template};

const COMMAND_FACTS: [&str; 3] = ["command", "program", "detail"];
/// Any text may use these; they come from the node, its result, and the product that made it.
const NODE_FACTS: [&str; 7] = ["node", "resolver", "proxy", "code", "replace", "configure", "retry"];

type Facts<'a> = BTreeSet<&'a str>;
type Check = Result<(), String>;

/// Validates the entries of `catalogue` whose ids are new, and fills in the literals of their patterns. The
/// others were valid, and stay so because the names that were retired may still be mentioned.
pub(super) fn entries(catalogue: &mut Catalogue, is_new: impl Fn(&str) -> bool) -> Check {
    let implied = catalogue.implied_signals();
    let origins = &catalogue.origins;
    let at = |id: &str, check: Check| {
        check.map_err(|problem| format!("{}: {id}: {problem}", origins.get(id).map_or("?", String::as_str)))
    };
    for signal in catalogue.signals.iter().chain(&implied).filter(|it| is_new(&it.id)) {
        at(&signal.id, patterns(signal, &mut catalogue.literals))?;
    }

    let catalogue = &*catalogue;
    let command_facts: Facts = HOST_FACTS.into_iter().chain(COMMAND_FACTS).collect();
    let mut offered: BTreeMap<&str, Facts> =
        [names::FAILED_COMMAND, names::TIMED_OUT, names::UNFINISHED, names::IDLE_RERUN]
            .map(|name| (name, command_facts.clone()))
            .into();
    for signal in catalogue.signals.iter().chain(&implied) {
        offered.entry(signal.observation()).or_default().extend(facts_of(signal, catalogue));
    }

    for signal in catalogue.signals.iter().filter(|it| is_new(&it.id)) {
        let texts = signal.proves.iter().chain(&signal.event).chain(signal.set.values());
        at(&signal.id, placeholders(texts, &facts_of(signal, catalogue)))?;
        if let Some(id) = signal.yields_to.iter().find(|id| !catalogue.origins.contains_key(*id)) {
            return at(&signal.id, Err(format!("it yields to '{id}', but no signal has that id")));
        }
        at(&signal.id, examples(&signal.matches, &signal.rejects))?;
    }
    for rule in catalogue.rules.iter().filter(|it| is_new(&it.id)) {
        at(&rule.id, references(rule, &offered, catalogue))?;
        at(&rule.id, examples(&rule.matches, &rule.rejects))?;
        at(&rule.id, advice(&rule.fix, &rule.docs))?;
    }
    for outage in catalogue.outages.iter().filter(|it| is_new(&it.id)) {
        at(&outage.id, emitted(outage.when.iter().chain(&outage.cleared_by), &offered, catalogue))?;
        at(&outage.id, examples(&outage.matches, &outage.rejects))?;
    }
    for harmless in catalogue.harmless.iter().filter(|it| is_new(&it.id)) {
        at(&harmless.id, examples(&harmless.matches, &harmless.rejects))?;
    }
    for step in catalogue.steps.iter().filter(|it| is_new(&it.id)) {
        let texts = [&step.title, &step.why, &step.next_check].into_iter().chain(&step.fix);
        at(&step.id, placeholders(texts, &command_facts))?;
        at(&step.id, captured(step.subject.iter(), &command_facts))?;
        at(&step.id, examples(&step.matches, &step.rejects))?;
        at(&step.id, advice(&step.fix, &step.docs))?;
    }
    if let Err((id, problem)) = catalogue.grammar.validate(&is_new, |id| catalogue.retired.contains(id)) {
        return at(id, Err(problem));
    }
    for action in catalogue.actions.iter().filter(|it| is_new(&it.id)) {
        at(&action.id, action.check(catalogue.origins.keys()))?;
    }
    for host in catalogue.needed_hosts.iter().filter(|it| is_new(&it.id)) {
        at(&host.id, host.check())?;
    }
    cycle(&catalogue.rules, is_new).map_or(Ok(()), |path| {
        at(path[0], Err(format!("explains goes round in a circle: {}", path.join(" -> "))))
    })
}

fn patterns(signal: &Signal, known: &mut BTreeMap<String, Literals>) -> Check {
    if signal.patterns.is_empty() {
        return Err("it needs a pattern".into());
    }
    for pattern in &signal.patterns {
        if !known.contains_key(pattern) {
            known.insert(pattern.clone(), Literals::of(pattern)?);
        }
    }
    signal.unless.iter().try_for_each(|pattern| literals::parse(pattern).map(drop))
}

fn facts_of<'a>(signal: &'a Signal, catalogue: &'a Catalogue) -> Facts<'a> {
    let captured = signal.patterns.iter().filter_map(|pattern| catalogue.literals.get(pattern));
    let named =
        captured.flat_map(|literals| &literals.captures).chain(signal.set.keys()).chain(&signal.inherits);
    let mut facts: Facts = named.map(String::as_str).collect();
    if signal.wants_host() {
        facts.extend(HOST_FACTS);
    }
    facts.extend(signal.opens_trace.then_some("culprit"));
    facts.extend(signal.last_words.then_some("detail"));
    facts
}

fn references(rule: &Rule, offered: &BTreeMap<&str, Facts>, catalogue: &Catalogue) -> Check {
    if rule.when.is_empty() && rule.patterns.is_empty() {
        return Err("it needs `patterns` or `when`".into());
    }
    let retired = |name: &String| catalogue.retired.contains(name);
    let company = rule.with.iter().flat_map(|company| &company.any);
    emitted(rule.when.iter().chain(company).chain(&rule.cleared_by), offered, catalogue)?;
    let ids = || catalogue.rules.iter().map(|other| &other.id).chain(&catalogue.retired);
    if let Some(pattern) = rule.explains.iter().find(|pattern| !ids().any(|id| glob(pattern, id))) {
        return Err(format!("it explains '{pattern}', but no rule has such an id"));
    }
    if let Some(pattern) = rule.confirms.iter().find(|pattern| !ids().any(|id| glob(pattern, id))) {
        return Err(format!("it confirms '{pattern}', but no rule has such an id"));
    }
    if rule.when.iter().any(retired) {
        // The facts left with the signal that was switched off; the rule stays valid and silent.
        return Ok(());
    }
    let sources = rule.when.iter().chain([&rule.id]).filter_map(|name| offered.get(name.as_str()));
    let facts: Facts = sources.flatten().copied().collect();
    placeholders([&rule.title, &rule.why, &rule.next_check].into_iter().chain(&rule.fix), &facts)?;
    captured(rule.only.0.keys().chain(&rule.subject), &facts)
}

fn emitted<'a>(
    mut names: impl Iterator<Item = &'a String>,
    offered: &BTreeMap<&str, Facts>,
    catalogue: &Catalogue,
) -> Check {
    match names.find(|name| !offered.contains_key(name.as_str()) && !catalogue.retired.contains(*name)) {
        Some(name) => Err(format!("no signal emits '{name}'")),
        None => Ok(()),
    }
}

fn captured<'a>(mut names: impl Iterator<Item = &'a String>, facts: &Facts) -> Check {
    match names.find(|name| !facts.contains(name.as_str()) && !NODE_FACTS.contains(&name.as_str())) {
        Some(name) => Err(format!("it tests the fact '{name}', which nothing captures")),
        None => Ok(()),
    }
}

fn placeholders<'a>(texts: impl Iterator<Item = &'a String>, facts: &Facts) -> Check {
    let mut used = texts.flat_map(|text| template::placeholders(text)).map(|placeholder| placeholder.name);
    match used.find(|name| !facts.contains(name) && !NODE_FACTS.contains(name)) {
        Some(name) => Err(format!("nothing captures {{{name}}}; write {{{{ for a plain brace")),
        None => Ok(()),
    }
}

fn examples(matches: &[String], rejects: &[String]) -> Check {
    if matches.is_empty() || rejects.is_empty() {
        return Err("it needs an example in `matches` and a near miss in `rejects`".into());
    }
    Ok(())
}

fn advice(fix: &[String], docs: &[String]) -> Check {
    if fix.is_empty() {
        return Err("it needs a fix".into());
    }
    match docs.iter().find(|link| !link.starts_with("https://")) {
        Some(link) => Err(format!("the link '{link}' must start with https://")),
        None => Ok(()),
    }
}

/// A chain of rules that each explain the next and come back to the first. A rule never explains itself.
fn cycle(rules: &[Rule], is_new: impl Fn(&str) -> bool) -> Option<Vec<&str>> {
    fn visit<'a>(rule: &'a Rule, rules: &'a [Rule], path: &mut Vec<&'a str>, done: &mut Facts<'a>) -> bool {
        if let Some(start) = path.iter().position(|id| *id == rule.id) {
            path.drain(..start);
            path.push(&rule.id);
            return true;
        }
        if !done.insert(&rule.id) {
            return false;
        }
        path.push(&rule.id);
        let found =
            rules.iter().filter(|other| rule.explains(other)).any(|other| visit(other, rules, path, done));
        if !found {
            path.pop();
        }
        found
    }
    let (mut path, mut done) = (Vec::new(), BTreeSet::new());
    rules.iter().any(|rule| is_new(&rule.id) && visit(rule, rules, &mut path, &mut done)).then_some(path)
}
