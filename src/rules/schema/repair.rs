//! The entries that lead from a cause to a repair: commands to run, and hosts to allow.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Category, glob, template};

/// What a command or a host name may use. Each has a shape that its value must have.
#[rustfmt::skip]
pub(crate) const VALUES: [&str; 16] = [
    "node", "pool", "scale_set", "instance", "cluster", "resource_group", "node_resource_group", "region",
    "api_server", "private_zone", "registry", "registry_name", "registry_suffix", "resolver", "proxy", "runtime",
];

/// A command to offer with a cause. It is offered if any of `rules`, `categories`, `fix_says` and `after` fits.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Action {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// Ids of the causes that call for it. `*` is a wildcard.
    #[serde(default)]
    pub rules: Vec<String>,
    /// Kinds of cause that call for it.
    #[serde(default)]
    pub categories: Vec<Category>,
    /// Words that call for it when a cause's fix holds them. Case is ignored.
    #[serde(default)]
    pub fix_says: Vec<String>,
    /// Ids of earlier actions that call for it. `*` is a wildcard.
    #[serde(default)]
    pub after: Vec<String>,
    /// Each fact of the cause that is named here must have one of these values. `*` is a wildcard.
    #[serde(default, rename = "where")]
    pub facts: BTreeMap<String, Vec<String>>,
    /// The node must have all of these traits.
    #[serde(default)]
    pub only: Vec<Trait>,
    /// The node may have none of these traits.
    #[serde(default)]
    pub never: Vec<Trait>,
    /// What it does, in a few words.
    pub purpose: String,
    /// `{cluster}` and its kin insert a value, or `<CLUSTER>` if the input does not show one.
    pub command: String,
    /// Where to run it.
    pub runs_on: RunsOn,
    /// What it risks. What disrupts is never offered for a cause of low confidence.
    pub risk: Risk,
    /// What to know first. An action that disrupts needs one.
    pub warning: Option<String>,
}

/// A host that nodes need.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NeededHost {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// Ways to write its name. The first whose values are all known stands; with none, it is left out.
    pub names: Vec<String>,
    /// Its ports; 443 by default. A port in the name wins.
    #[serde(default)]
    pub ports: Vec<u16>,
    /// Whether it is reached over UDP as well as TCP.
    #[serde(default)]
    pub udp: bool,
    /// What the node needs it for.
    pub purpose: String,
    /// The node must have all of these traits.
    #[serde(default)]
    pub only: Vec<Trait>,
    /// The node may have none of these traits.
    #[serde(default)]
    pub never: Vec<Trait>,
    /// A node with any of these traits can join without it.
    #[serde(default)]
    pub optional_for: Vec<Trait>,
    /// For a name with a wildcard, a real host for the probe to try if the logs show none.
    pub sample: Option<String>,
    /// The probe leaves it out.
    #[serde(default)]
    pub unprobed: bool,
}

/// Something that is true of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Trait {
    /// It runs Windows.
    Windows,
    /// It runs Ubuntu, or a Linux that the input does not name.
    Ubuntu,
    /// It is a VM of its own, and no instance of a scale set.
    PlainVm,
    /// Its cluster was built by aks-engine or acs-engine, so `az aks` does not know it.
    SelfManaged,
    /// It is a control-plane node, which holds etcd.
    ControlPlane,
    /// It has joined the cluster, so pods may run on it.
    Joined,
    /// Its cluster is network-isolated, and takes everything from a private registry.
    Isolated,
    /// It has a GPU.
    Gpu,
    /// It is in Azure's China cloud.
    China,
    /// It is in Azure's US Government cloud.
    UsGovernment,
}

/// Where a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RunsOn {
    /// In a shell on the node.
    Node,
    /// Wherever `az` and `kubectl` are signed in.
    Workstation,
}

/// What a command risks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Risk {
    /// It changes nothing.
    ReadOnly,
    /// It changes a setting or a state, and workloads keep running.
    Changes,
    /// It can stop workloads or lose data.
    Disrupts,
}

impl fmt::Display for RunsOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Action {
    /// `ids` are those of all entries.
    pub(super) fn check<'a>(&self, ids: impl Iterator<Item = &'a String> + Clone) -> Result<(), String> {
        let mut patterns = self.rules.iter().chain(&self.after);
        if patterns.clone().next().is_none() && self.categories.is_empty() && self.fix_says.is_empty() {
            return Err("it needs `rules`, `categories`, `fix_says` or `after`".into());
        }
        if let Some(pattern) = patterns.find(|pattern| !ids.clone().any(|id| glob(pattern, id))) {
            return Err(format!("it names '{pattern}', but no entry has such an id"));
        }
        if self.risk == Risk::Disrupts && self.warning.is_none() {
            return Err("it disrupts, so it needs a warning".into());
        }
        known_values(&self.command)
    }
}

impl NeededHost {
    pub(super) fn check(&self) -> Result<(), String> {
        if self.names.is_empty() {
            return Err("it needs a name in `names`".into());
        }
        self.names.iter().chain(&self.sample).try_for_each(|name| known_values(name))
    }
}

fn known_values(text: &str) -> Result<(), String> {
    match template::placeholders(text).iter().find(|it| !VALUES.contains(&it.name)) {
        Some(unknown) => Err(format!("{{{}}} is none of {}", unknown.name, VALUES.join(", "))),
        None => Ok(()),
    }
}
