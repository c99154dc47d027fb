//! Adds to a cause's fix what the cluster's own settings say about it. The knowledge is in `advice.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::report::{Cause, Redacted};
use crate::rules::schema::glob;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Advice {
    pub(super) rules: Vec<String>,
    when: BTreeMap<String, String>,
    fix: String,
}

pub(super) static TABLE: LazyLock<Vec<Advice>> = LazyLock::new(|| {
    let file = toml::from_str::<BTreeMap<String, Vec<Advice>>>(include_str!("advice.toml"));
    // The tests hold the file to its form.
    file.unwrap_or_default().into_values().flatten().collect()
});

/// Puts the advice that fits before the rule's own, which has to allow for any cluster.
pub(super) fn sharpen(cause: &mut Cause, settings: &BTreeMap<String, String>) {
    let fitting = TABLE.iter().filter(|advice| {
        let holds = |(name, wanted): (&String, &String)| {
            settings.get(name).map_or(wanted.is_empty(), |value| glob(wanted, value))
        };
        advice.rules.iter().any(|rule| glob(rule, cause.rule.as_str())) && advice.when.iter().all(holds)
    });
    let filled = |advice: &Advice| {
        let fill =
            |fix: String, (name, value): (&String, &String)| fix.replace(&format!("{{{name}}}"), value);
        Redacted::new(&settings.iter().fold(advice.fix.clone(), fill))
    };
    let sharper: Vec<_> = fitting.map(filled).collect();
    cause.fix.splice(..0, sharper);
}
