//! What the rules know, with no logs at hand: `explain`, `rules list` and the rule reference.

use serde::Serialize;

use super::Style;
use super::screen::{BOLD, DIM, INNER, OUTER, PLAIN, Screen};
use crate::redact::Redacted;
use crate::report::Category;
use crate::rules::schema::{Advice, template};
use crate::rules::{ExitCode, GENERATIONS, Rules, exit_codes};

/// A cause that can be found.
#[derive(Serialize)]
pub(crate) struct Entry<'a> {
    id: &'a str,
    category: Category,
    title: Redacted,
    /// The file and line that define it.
    source: &'a str,
}

pub(crate) fn entries(rules: &Rules) -> Vec<Entry<'_>> {
    let entry = |it: Advice<'_>| (it.category, generic(it.title));
    let all = advice(rules).into_iter().map(|it| (it.id, entry(it)));
    all.map(|(id, (category, title))| Entry { id, category, title, source: rules.origin(id) }).collect()
}

pub(crate) fn list(entries: &[Entry<'_>]) -> String {
    let width = entries.iter().map(|entry| entry.id.len()).max().unwrap_or(0);
    entries
        .iter()
        .map(|it| format!("{:width$}  {:14}  {}\n", Redacted::new(it.id), it.category, it.title))
        .collect()
}

/// Rules by id, then steps by id.
fn advice(rules: &Rules) -> Vec<Advice<'_>> {
    let catalogue = &rules.catalogue;
    let mut all: Vec<_> = catalogue
        .rules
        .iter()
        .map(|it| Advice::from(&**it))
        .chain(catalogue.steps.iter().map(Advice::from))
        .collect();
    all.sort_by_key(|it| (it.id.starts_with("step."), it.id));
    all
}

/// A rule's text with no node in mind.
fn generic(text: &str) -> Redacted {
    Redacted::new(&template::fill(text, |it| match it.name {
        "replace" => "reimage or replace the node".into(),
        "configure" => "the node pool's settings".into(),
        "retry" => "run the operation again".into(),
        name => it.fallback.map_or_else(|| name.to_uppercase(), String::from),
    }))
}

/// What `what` means: an id, a code, an error name, or Azure's words for a step.
pub(crate) fn explain(what: &str, rules: &Rules, style: Style) -> Option<String> {
    let mut screen = Screen::new(style);
    let what = what.trim();
    let number = exit_code_in(what);
    let is_named =
        |name: &str| name.eq_ignore_ascii_case(what) || name.eq_ignore_ascii_case(&format!("ERR_{what}"));
    let mut codes: Vec<_> =
        exit_codes().filter(|row| Some(row.code) == number || row.name.is_some_and(is_named)).collect();
    codes.sort_by_key(|row| {
        (GENERATIONS.iter().position(|it| *it == row.generation), std::cmp::Reverse(row.from))
    });

    let mut found: Vec<Advice<'_>> =
        advice(rules).into_iter().filter(|it| it.id.eq_ignore_ascii_case(what)).collect();
    for step in codes.iter().filter_map(|row| rules.step_of(row)).chain(rules.steps_worded(what)) {
        if found.iter().all(|known| known.id != step.id) {
            found.push(step.into());
        }
    }
    codes.iter().for_each(|row| code_row(&mut screen, row, rules));
    found.iter().for_each(|it| section(&mut screen, it, rules));
    let harmless = rules.catalogue.harmless.iter().find(|line| line.id.eq_ignore_ascii_case(what));
    if let Some(line) = harmless {
        screen.tagged("", BOLD, "A harmless line", &Redacted::new(&line.id));
        screen.row(INNER, "Why", &Redacted::new(&line.why));
    }
    (!codes.is_empty() || !found.is_empty() || harmless.is_some()).then(|| screen.finish())
}

/// `52` or `exit status=52`, but not `port 53`.
fn exit_code_in(what: &str) -> Option<u32> {
    let (before, last) = what.rsplit_once([' ', '=']).unwrap_or(("", what));
    let before = before.trim_end_matches([' ', ':', '=']).to_lowercase();
    let is_announced = ["exit", "code", "status", "error", "cse"].iter().any(|word| before.ends_with(word));
    last.parse().ok().filter(|_| before.is_empty() || is_announced)
}

/// The rules that a search found: the best in full, and a line for each of the next.
pub(crate) fn found(ids: &[&str], rules: &Rules, style: Style) -> Option<String> {
    const OTHERS_SHOWN: usize = 9;
    let (all, mut screen) = (advice(rules), Screen::new(style));
    let found: Vec<_> = ids.iter().filter_map(|id| all.iter().find(|it| it.id == *id)).collect();
    let (best, others) = found.split_first()?;
    section(&mut screen, best, rules);
    screen.gap();
    let others: Vec<_> =
        others.iter().map(|it| format!("{}: {}", Redacted::new(it.id), generic(it.title))).collect();
    screen.list(OUTER, "Also fits", &others, OTHERS_SHOWN);
    Some(screen.finish().trim_start_matches('\n').into())
}

fn code_row(screen: &mut Screen, row: &ExitCode, rules: &Rules) {
    let until = row.until.map_or("now".into(), |date| date.to_string());
    let dates = screen.paint(DIM, &format!("{} to {until:10}", row.from));
    let step = rules.step_of(row).map_or("", |step| &step.id);
    screen.line(&format!(
        "exit {:<3}  {:18}  {dates}  {}  {}",
        row.code,
        row.generation,
        row.name.unwrap_or("(no name)"),
        screen.paint(DIM, step)
    ));
}

fn section(screen: &mut Screen, advice: &Advice<'_>, rules: &Rules) {
    screen.gap();
    screen.tagged(
        "",
        BOLD,
        &generic(advice.title),
        &Redacted::new(&format!("{} · {}", advice.category, advice.id)),
    );
    screen.row(INNER, "Why", &generic(advice.why));
    screen.list(INNER, "Fix", &advice.fix.iter().map(|fix| generic(fix)).collect::<Vec<_>>(), usize::MAX);
    screen.row(INNER, "Owner", &Redacted::new(advice.owner));
    screen.verbatim(INNER, "Check", &generic(advice.next_check));
    advice.docs.iter().for_each(|link| screen.verbatim(INNER, "Docs", &Redacted::new(link)));
    if screen.verbose() {
        screen.hang("   ", PLAIN, &Redacted::new(rules.origin(advice.id)));
    }
}

/// `docs/rules.md`
pub(crate) fn reference(rules: &Rules) -> String {
    let mut page = String::from(
        "# Rule reference\n\nEvery cause that aks-triage can name. Words in capitals stand for values from the logs.\n\
         A `step.*` entry is the answer when an exit code is all there is.\n\
         `aks-triage generate rule-reference` writes this page from `rules/`.\n",
    );
    let mut group = "";
    let prose = |text: &str| generic(text).replace('*', "\\*").replace('<', "\\<");
    for advice in advice(rules) {
        let prefix = advice.id.split('.').next().unwrap_or(advice.id);
        if std::mem::replace(&mut group, prefix) != prefix {
            page += &format!("\n## {prefix}\n");
        }
        page += &format!("\n### {}\n\n**{}.** {}\n\n", advice.id, prose(advice.title), prose(advice.why));
        page += &format!(
            "- Fix ({}): {}\n- Check: `{}`\n",
            advice.owner,
            prose(&advice.fix.join(" ")),
            generic(advice.next_check)
        );
        page.extend(advice.docs.iter().map(|link| format!("- <{link}>\n")));
    }
    page += "\n## Harmless lines\n\n";
    page.extend(
        rules.catalogue.harmless.iter().map(|line| format!("- `{}`: {}\n", line.id, prose(&line.why))),
    );
    page
}
