//! Chooses the commands for a cause.

use super::machine::Machine;
use crate::redact::Redacted;
use crate::report::{Action, Cause, Confidence, Risk};
use crate::rules::Rules;
use crate::rules::schema::grammar::Product;
use crate::rules::schema::{self, Trait, glob};

const HOLDS_ETCD: &str = "This node holds etcd: keep its disks, and change one control-plane node at a time.";

pub(super) fn add(cause: &mut Cause, machine: &Machine, rules: &Rules) {
    if machine.has(Trait::ControlPlane) {
        spare_etcd(cause, rules);
    }
    let fix = cause.fix.iter().map(|it| it.to_ascii_lowercase()).collect::<Vec<_>>().join("\n");
    let mut chosen: Vec<&schema::Action> = Vec::new();
    for action in rules.catalogue.actions.iter() {
        let is_called_for = action.rules.iter().any(|id| glob(id, &*cause.rule))
            || action.categories.contains(&cause.category)
            || action.fix_says.iter().any(|words| advises(&fix, words))
            || action.after.iter().any(|id| chosen.iter().any(|earlier| glob(id, &earlier.id)));
        if is_called_for && suits(action, cause, machine) {
            chosen.push(action);
        }
    }
    let worded = chosen.into_iter().map(|action| Action {
        purpose: Redacted::new(&action.purpose),
        command: Redacted::new(&machine.fill(&action.command)),
        runs_on: action.runs_on,
        risk: action.risk,
        warning: action.warning.as_deref().map(Redacted::new),
    });
    cause.actions = worded.collect();
}

/// Whether `fix`, in lower case, says `words`, and not as something to avoid.
fn advises(fix: &str, words: &str) -> bool {
    let is_negated =
        |at: usize| ["not ", "never ", "n't "].iter().any(|negation| fix[..at].ends_with(negation));
    fix.match_indices(&words.to_ascii_lowercase()).any(|(at, _)| !is_negated(at))
}

fn suits(action: &schema::Action, cause: &Cause, machine: &Machine) -> bool {
    let has_value = |(name, values): (&String, &Vec<String>)| {
        cause.fact(name).is_some_and(|fact| values.iter().any(|value| glob(value, fact)))
    };
    let is_rash = action.risk == Risk::Disrupts && cause.confidence == Confidence::Low;
    let loses_etcd = machine.has(Trait::ControlPlane) && action.command.contains("reimage");
    machine.fits(&action.only, &action.never) && action.facts.iter().all(has_value) && !is_rash && !loses_etcd
}

/// Rules are written for nodes that can be thrown away. A control-plane node cannot.
fn spare_etcd(cause: &mut Cause, rules: &Rules) {
    let mut changed = false;
    for fix in &mut cause.fix {
        // Each product has its own words for throwing a node away.
        let in_common_words =
            |text: String, product: &Product| text.replace(&product.replace, "reimage the node");
        let mut text = rules.catalogue.grammar.products.iter().fold(fix.to_string(), in_common_words);
        if !advises(&text.to_ascii_lowercase(), "reimage") {
            continue;
        }
        for (reimage, repair) in [("reimage", "repair"), ("Reimage", "Repair")] {
            for object in [" the node", " this node", " that node", " it"] {
                text = text.replace(&format!("{reimage}{object}"), &format!("{repair}{object} in place"));
            }
            text = text.replace(reimage, repair);
        }
        (*fix, changed) = (Redacted::new(&text), true);
    }
    cause.fix.extend(changed.then(|| Redacted::new(HOLDS_ETCD)));
}
