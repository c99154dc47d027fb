//! What a rule file may hold. The comments here become the JSON Schema that editors show.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grammar::{Mode, Product, Program, Xid};
use super::{Category, LogKind, Outage, Rule};

/// A file of aks-triage rules.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleFile {
    /// The version of this format: 2. In a file without it, a rule that has no `kind` is in format 1.
    pub version: Option<u32>,
    #[schemars(with = "Vec<Entry<Signal>>")]
    pub signal: Vec<Signal>,
    #[schemars(with = "Vec<Entry<Rule>>")]
    pub rule: Vec<Rule>,
    #[schemars(with = "Vec<Entry<Outage>>")]
    pub outage: Vec<Outage>,
    #[schemars(with = "Vec<Entry<Harmless>>")]
    pub harmless: Vec<Harmless>,
    #[schemars(with = "Vec<Entry<Step>>")]
    pub step: Vec<Step>,
    #[schemars(with = "Vec<Entry<Endpoint>>")]
    pub endpoint: Vec<Endpoint>,
    #[schemars(with = "Vec<Entry<Program>>")]
    pub program: Vec<Program>,
    #[schemars(with = "Vec<Entry<Mode>>")]
    pub mode: Vec<Mode>,
    #[schemars(with = "Vec<Entry<Product>>")]
    pub product: Vec<Product>,
    #[schemars(with = "Vec<Entry<Xid>>")]
    pub xid: Vec<Xid>,
    #[schemars(with = "Vec<Entry<super::Action>>")]
    pub action: Vec<super::Action>,
    #[schemars(with = "Vec<Entry<super::NeededHost>>")]
    pub needed_host: Vec<super::NeededHost>,
}

/// Describes to editors the `enabled` key, which the loader takes off before it reads an entry.
struct Entry<T>(std::marker::PhantomData<T>);

impl<T: JsonSchema> JsonSchema for Entry<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut whole = T::json_schema(generator);
        let enabled = serde_json::json!({"type": "boolean", "description": "false switches this id off."});
        if let Some(serde_json::Value::Object(properties)) = whole.get_mut("properties") {
            properties.insert("enabled".into(), enabled);
        }
        let off =
            serde_json::json!({"properties": {"enabled": {"const": false}}, "required": ["id", "enabled"]});
        schemars::json_schema!({"anyOf": [whole, off]})
    }
}

/// Observes a line. Rules draw the conclusions.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signal {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// Regular expressions, any of which must match the line after its syslog prefix. Case is ignored. Named
    /// groups become facts.
    pub patterns: Vec<String>,
    /// Regular expressions that rule a line out.
    #[serde(default)]
    pub unless: Vec<String>,
    /// Signals that take precedence where their match overlaps this one's.
    #[serde(default)]
    pub yields_to: Vec<String>,
    /// The logs to look in; by default all but `config` and `state`. Pasted text is always searched.
    #[serde(default)]
    pub logs: Vec<LogKind>,
    /// If the line's prefix names a program, it must be one of these. `*` is a wildcard.
    #[serde(default)]
    pub programs: Vec<String>,
    /// Also look at the commands of a shell trace, and not just their output.
    #[serde(default)]
    pub traced: bool,
    /// The name of the observation, if it is not the id. Many signals may emit the same one.
    pub emits: Option<String>,
    /// Further facts, fixed or made of captured ones.
    #[serde(default)]
    pub set: BTreeMap<String, String>,
    /// Facts to take from the command or the lines above when this line lacks them. `host` brings `port`,
    /// `url`, `artifact` and `role`; every `net.*` observation inherits it.
    #[serde(default)]
    pub inherits: Vec<String>,
    /// Offer this signal's facts to later lines that inherit them.
    #[serde(default)]
    pub remembers: bool,
    /// Quote what the captured `unit` said last before this line, and offer it as `detail`.
    #[serde(default)]
    pub last_words: bool,
    /// The line opens a kernel trace or a Go panic, or gives an Xid. Offer who is to blame as `culprit`.
    #[serde(default)]
    pub opens_trace: bool,
    /// The line is no error in itself, so it is never listed as set aside.
    #[serde(default)]
    pub routine: bool,
    /// The line reports a condition, which holds until it is cleared though the line comes only once.
    #[serde(default)]
    pub condition: bool,
    /// What the line proves to work, for the report's list.
    pub proves: Option<String>,
    /// The line's title in the timeline.
    pub event: Option<String>,
    /// The event's place in a healthy boot; the timeline says so if it never comes.
    pub milestone: Option<u32>,
    /// Texts in which the signal must fire.
    pub matches: Vec<String>,
    /// Near misses, in which it must not.
    pub rejects: Vec<String>,
}

impl Signal {
    pub(crate) fn observation(&self) -> &str {
        self.emits.as_deref().unwrap_or(&self.id)
    }

    pub(crate) fn wants_host(&self) -> bool {
        self.observation().starts_with("net.") || self.inherits.iter().any(|fact| fact == "host")
    }
}

/// An alarming line that healthy nodes print too. No signal fires on the text that it matches.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Harmless {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// As in a signal.
    pub patterns: Vec<String>,
    /// As in a signal.
    #[serde(default)]
    pub logs: Vec<LogKind>,
    /// Why it does not matter.
    pub why: String,
    /// Texts that, pasted, must be set aside and give no cause.
    pub matches: Vec<String>,
    /// Near misses, which it must not set aside.
    pub rejects: Vec<String>,
}

/// A provisioning step: what an exit code proves, and what to say when nothing shows the reason.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// The step's name, to follow "stopped at the". Empty if its codes can come from anywhere.
    pub label: String,
    /// The names of its exit codes.
    #[serde(default)]
    pub names: Vec<String>,
    /// Regular expressions for the words that Azure uses for this failure.
    #[serde(default)]
    pub wording: Vec<String>,
    /// Its names in the trace. When the time limit ends a run, the step under way is the one that failed.
    #[serde(default)]
    pub tasks: Vec<String>,
    /// The usual kind of cause.
    pub category: Category,
    /// Other kinds of cause that can fail this step.
    #[serde(default)]
    pub also: Vec<Category>,
    /// Logs whose errors lie on this step's path.
    #[serde(default)]
    pub logs: Vec<LogKind>,
    /// The role of any unknown host that this step talks to.
    pub role: Option<String>,
    /// The fact that a batch groups its failures by.
    pub subject: Option<String>,
    /// What went wrong, as far as the code shows. May use the failed command's facts.
    pub title: String,
    /// The usual causes.
    pub why: String,
    /// What to do, in order.
    pub fix: Vec<String>,
    /// Who can do it.
    pub owner: String,
    /// One read-only command that shows the reason.
    pub next_check: String,
    /// Links to documentation.
    #[serde(default)]
    pub docs: Vec<String>,
    /// Texts that, pasted, must give this step as the first cause.
    pub matches: Vec<String>,
    /// Near misses, which must not give it as a cause.
    pub rejects: Vec<String>,
}

/// Gives hosts a role, which rules can ask for. A host with none has the role `other`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Endpoint {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// The role, such as `api-server` or `registry`.
    pub role: String,
    /// Whether a node needs these hosts. Trouble with any other role counts only as an `event`.
    #[serde(default)]
    pub essential: bool,
    /// Host names or addresses. `*` is a wildcard; the longest pattern that fits decides.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// Starts of URL paths that give the role to a host that no entry names.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Ports that give the role to a host that no entry names.
    #[serde(default)]
    pub ports: Vec<u16>,
    /// Words on the same line that give the role to a host that no entry names. Case matters.
    #[serde(default)]
    pub phrases: Vec<String>,
}
