//! A rule, and the conditions that it and an outage are made of. The comments here become the JSON Schema.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Category, Confidence, EpisodeKind, LogKind, glob};

/// Concludes a cause from observations, or from patterns of its own.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// The kind of fault.
    pub category: Category,
    /// What kind of thing the line is, from which follows when it counts.
    pub kind: Kind,
    /// Whose fault it is, and what it stops.
    #[serde(default)]
    pub scope: Scope,
    /// How much the finding says.
    #[serde(default)]
    pub tier: Tier,
    /// Observations, any of which fires the rule.
    #[serde(default)]
    pub when: Vec<String>,
    /// Shorthand for a signal with these patterns that emits this rule's id.
    #[serde(default)]
    pub patterns: Vec<String>,
    /// As in a signal; goes with `patterns`.
    #[serde(default)]
    pub unless: Vec<String>,
    /// As in a signal; goes with `patterns`.
    #[serde(default)]
    pub logs: Vec<LogKind>,
    /// As in a signal; goes with `patterns`.
    #[serde(default)]
    pub programs: Vec<String>,
    /// What the line's facts must be.
    #[serde(default, rename = "where")]
    pub only: Filter,
    /// What else must have been seen on the node.
    pub with: Option<Company>,
    /// How long a `state` or a `wait` must last on a running node (default 3m; 0s means once), or how long a
    /// `fatal` line must stay uncleared.
    #[serde(rename = "for")]
    pub lasts: Option<Length>,
    /// Observations that clear the finding if they come later, for the same host, unit, image and object.
    #[serde(default)]
    pub cleared_by: Vec<String>,
    /// Rules whose findings follow from this one. `*` is a wildcard. A rule whose subject is a host explains
    /// only findings about that host, unless it is the proxy.
    #[serde(default)]
    pub explains: Vec<String>,
    /// For a rule about state files: rules that find the same fault in the logs. If one of them counts, this
    /// rule's line is quoted with it, and gives no cause of its own. `*` is a wildcard.
    #[serde(default)]
    pub confirms: Vec<String>,
    /// The most that the finding may claim; `medium` suits an inference.
    pub confidence: Option<Confidence>,
    /// The fact that the finding is about. Each value is a finding of its own, and an incident in a batch.
    pub subject: Option<String>,
    /// What is wrong. `{fact}` or `{fact|fallback}` inserts a fact.
    pub title: String,
    /// Why the evidence leads here, in a sentence or two.
    pub why: String,
    /// What to do, in order.
    pub fix: Vec<String>,
    /// Who can do it.
    pub owner: String,
    /// One read-only command that confirms the cause.
    pub next_check: String,
    /// Links to documentation.
    #[serde(default)]
    pub docs: Vec<String>,
    /// Texts that, pasted, must give this rule as the first cause.
    pub matches: Vec<String>,
    /// Near misses, which must not give it as a cause.
    pub rejects: Vec<String>,
    #[serde(skip)]
    pub overrides: Overrides,
}

/// What format 1 stated outright, and later formats derive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub times: Option<u64>,
    pub explains_any_host: Option<bool>,
    pub inherits: Option<Vec<String>>,
}

impl Rule {
    /// A rule with no words and no conditions, for a line that no written rule knows.
    pub(crate) fn event() -> Self {
        Self {
            id: String::new(),
            category: Category::Unknown,
            kind: Kind::Event,
            scope: Scope::Node,
            tier: Tier::Symptom,
            when: Vec::new(),
            patterns: Vec::new(),
            unless: Vec::new(),
            logs: Vec::new(),
            programs: Vec::new(),
            only: Filter::default(),
            with: None,
            lasts: None,
            cleared_by: Vec::new(),
            explains: Vec::new(),
            confirms: Vec::new(),
            confidence: None,
            subject: None,
            title: String::new(),
            why: String::new(),
            fix: Vec::new(),
            owner: String::new(),
            next_check: String::new(),
            docs: Vec::new(),
            matches: Vec::new(),
            rejects: Vec::new(),
            overrides: Overrides::default(),
        }
    }

    pub(crate) fn explains(&self, other: &Self) -> bool {
        self.id != other.id && self.explains.iter().any(|pattern| glob(pattern, &other.id))
    }

    pub(crate) fn is_about_a_host(&self) -> bool {
        self.subject.as_deref() == Some("host")
    }

    /// The facts that its own patterns take from the command or the lines above.
    pub(super) fn inherits(&self) -> Vec<String> {
        let names_a_host = self.title.contains("{host") || self.title.contains("{artifact");
        let captures_it = self.patterns.iter().any(|pattern| pattern.contains("<host>"));
        let derived = || Vec::from_iter((names_a_host && !captures_it).then(|| "host".into()));
        self.overrides.inherits.clone().unwrap_or_else(derived)
    }
}

/// What kind of thing a line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// Once is enough, until something shows success.
    Fatal,
    /// True while it keeps coming; over when it is cleared, or when the log goes on without it.
    State,
    /// A state that every start passes through. It counts only if it lasts, or the node is shown to fail.
    Wait,
    /// A moment, which healthy nodes log too. It explains a failure or an outage near it.
    Event,
}

/// Whose fault a finding is, and what it stops. The gravest comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// Azure refused a request. There may be no node at all.
    Request,
    /// A node cannot provision or join with it.
    Startup,
    /// It befalls a running node.
    #[default]
    Node,
    /// It shows neither failure nor health.
    Unsettled,
    /// A workload's own fault. It is shown, and is no cause.
    Workload,
}

/// How much a finding says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tier {
    /// It names the reason.
    #[default]
    Specific,
    /// It names what broke. It yields to a specific finding on the same line or step, in the same category, or
    /// at the same time.
    General,
    /// It says only that something is wrong. It yields to any other finding.
    Symptom,
}

/// Observations of which one must also have been made.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Company {
    /// Their names.
    pub any: Vec<String>,
    /// How close to the line, before or after. Without it, at any time up to 15 minutes after.
    pub within: Option<Length>,
}

/// Says which observations are an outage of the node. Its cause comes from the rules.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Outage {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// What sort of episode it is.
    pub kind: EpisodeKind,
    /// What happened.
    pub title: String,
    /// Observations, any of which shows it.
    pub when: Vec<String>,
    /// What the line's facts must be.
    #[serde(default, rename = "where")]
    pub only: Filter,
    /// How long it must last; 0s means once.
    #[serde(rename = "for")]
    pub lasts: Length,
    /// Observations that end it.
    #[serde(default)]
    pub cleared_by: Vec<String>,
    /// Texts that must give an episode with this title.
    pub matches: Vec<String>,
    /// Near misses, which must not.
    pub rejects: Vec<String>,
}

/// For each fact, the values that it may have: text with `*` as a wildcard, or `>=N` or `<N` for a number. A
/// value after `!` is one that it may not have.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Filter(#[schemars(with = "BTreeMap<String, Vec<String>>")] pub BTreeMap<String, Vec<Test>>);

impl Filter {
    /// The first fact whose value, as `fact` gives it, is not allowed.
    pub(crate) fn objects_to<S: AsRef<str>>(&self, fact: impl Fn(&str) -> Option<S>) -> Option<&str> {
        let is_allowed = |value: Option<&str>, tests: &[Test]| {
            let fits = |test: &Test| value.is_some_and(|value| test.fits(value));
            let mut wanted = tests.iter().filter(|test| !matches!(test, Test::IsNot(_))).peekable();
            let mut barred = tests.iter().filter(|test| matches!(test, Test::IsNot(_)));
            (wanted.peek().is_none() || wanted.any(fits)) && !barred.any(fits)
        };
        let mut failing =
            self.0.iter().filter(|(name, tests)| !is_allowed(fact(name).as_ref().map(S::as_ref), tests));
        failing.next().map(|(name, _)| name.as_str())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Test {
    Is(String),
    IsNot(String),
    AtLeast(f64),
    Below(f64),
}

impl Test {
    fn fits(&self, value: &str) -> bool {
        let number = || value.parse::<f64>().ok();
        match self {
            Self::Is(pattern) | Self::IsNot(pattern) => glob(pattern, value),
            Self::AtLeast(bound) => number().is_some_and(|number| number >= *bound),
            Self::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

impl TryFrom<String> for Test {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = |bound: &str| bound.trim().parse().map_err(|_| format!("'{text}' needs a number"));
        match (text.strip_prefix('!'), text.strip_prefix(">="), text.strip_prefix('<')) {
            (Some(pattern), ..) => Ok(Self::IsNot(pattern.into())),
            (_, Some(bound), _) => number(bound).map(Self::AtLeast),
            (.., Some(bound)) => number(bound).map(Self::Below),
            _ => Ok(Self::Is(text)),
        }
    }
}

impl From<Test> for String {
    fn from(test: Test) -> Self {
        match test {
            Test::Is(pattern) => pattern,
            Test::IsNot(pattern) => format!("!{pattern}"),
            Test::AtLeast(bound) => format!(">={bound}"),
            Test::Below(bound) => format!("<{bound}"),
        }
    }
}

/// A length of time, such as `90s`, `5m` or `2h`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Length(pub TimeDelta);

impl TryFrom<String> for Length {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let seconds = [('s', 1), ('m', 60), ('h', 3600)]
            .iter()
            .find_map(|(unit, size)| Some(i64::from(text.strip_suffix(*unit)?.parse::<u32>().ok()?) * size));
        let length = seconds.map(TimeDelta::seconds).map(Self);
        length.ok_or_else(|| format!("'{text}' is no length of time; write it as 90s, 5m or 2h"))
    }
}

impl From<Length> for String {
    fn from(length: Length) -> Self {
        format!("{}s", length.0.num_seconds())
    }
}

#[cfg(test)]
mod tests {
    use super::Filter;

    #[test]
    fn a_fact_must_fit_one_value_and_none_that_is_barred() {
        let filter: Filter =
            toml::from_str("host = ['*.io', '!a.*']\nport = ['!53']\nused = ['>=95']").unwrap();
        let objection = |facts: [Option<&'static str>; 3]| {
            filter.objects_to(|name| facts[["host", "port", "used"].iter().position(|it| *it == name)?])
        };
        assert_eq!(objection([Some("b.io"), None, Some("95")]), None);
        assert_eq!(objection([Some("a.io"), None, Some("95")]), Some("host"));
        assert_eq!(objection([None, None, Some("95")]), Some("host"));
        assert_eq!(objection([Some("b.io"), Some("53"), Some("95")]), Some("port"));
        assert_eq!(objection([Some("b.io"), None, Some("9")]), Some("used"));
    }
}
