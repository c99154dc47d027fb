//! The parts of a report that lead to a repair: where the node is in Azure, commands, and the state now.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Category, Cause, Evidence, Redacted};
use crate::rules::schema::{Risk, RunsOn};

/// Where a node is in Azure and in its network.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Placement {
    /// Its own IP address.
    pub address: Option<Redacted>,
    /// Its cluster's name.
    pub cluster: Option<Redacted>,
    /// The resource group of the cluster.
    pub resource_group: Option<Redacted>,
    /// The resource group of the cluster's machines.
    pub node_resource_group: Option<Redacted>,
    /// Its scale set.
    pub scale_set: Option<Redacted>,
    /// Its number in the scale set.
    pub instance: Option<u32>,
    /// Its Azure region.
    pub region: Option<Redacted>,
    /// Its Azure cloud, such as `AzureChinaCloud`.
    pub cloud: Option<Redacted>,
    /// The host name of its API server.
    pub api_server: Option<Redacted>,
    /// The registry from which a network-isolated cluster takes everything.
    pub bootstrap_registry: Option<Redacted>,
    /// The maker of its GPU.
    pub accelerator: Option<Redacted>,
}

impl Placement {
    /// `fact` gives the node's fact of a name.
    pub(crate) fn from_facts(fact: impl Fn(&'static str) -> Option<Redacted>) -> Self {
        Self {
            address: fact("node_address"),
            cluster: fact("cluster"),
            resource_group: fact("resource_group"),
            node_resource_group: fact("node_resource_group"),
            scale_set: None,
            instance: None,
            region: fact("region"),
            cloud: fact("cloud"),
            api_server: fact("api_server"),
            bootstrap_registry: fact("bootstrap_registry"),
            accelerator: fact("accelerator"),
        }
    }

    /// Each fact with its label in reports.
    pub(crate) fn facts(&self) -> [(&'static str, Option<&Redacted>); 10] {
        [
            ("address", self.address.as_ref()),
            ("cluster", self.cluster.as_ref()),
            ("resource group", self.resource_group.as_ref()),
            ("node resource group", self.node_resource_group.as_ref()),
            ("scale set", self.scale_set.as_ref()),
            ("region", self.region.as_ref()),
            ("cloud", self.cloud.as_ref()),
            ("API server", self.api_server.as_ref()),
            ("bootstrap registry", self.bootstrap_registry.as_ref()),
            ("GPU", self.accelerator.as_ref()),
        ]
    }

    pub(crate) fn is_unknown(&self) -> bool {
        *self == Self::default()
    }
}

/// A command that helps with a cause. The tool never runs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Action {
    /// What it does.
    pub purpose: Redacted,
    /// Ready to paste, but for each `<PLACEHOLDER>` that the input does not show.
    pub command: Redacted,
    /// Where to run it.
    pub runs_on: RunsOn,
    /// What it risks.
    pub risk: Risk,
    /// What to know first.
    pub warning: Option<Redacted>,
}

impl Cause {
    pub(crate) fn fact(&self, wanted: &str) -> Option<&str> {
        self.facts.iter().find(|(name, _)| name.as_str() == wanted).map(|(_, value)| value.as_str())
    }

    /// Whether it lies on the way between the node and some host.
    pub(crate) fn is_on_the_network(&self) -> bool {
        use Category::{ApiServer, Dns, Egress, Proxy, Tls};
        matches!(self.category, Dns | Egress | Proxy | Tls | ApiServer)
    }
}

/// What the probe found on the node: the state when it ran, which may differ from the state in the logs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Probe {
    /// When it ran, by the node's clock.
    pub time: Option<DateTime<Utc>>,
    /// The proxy that it went through.
    pub proxy: Option<Redacted>,
    /// How many hosts it set out to try, unless the start of its output is lost.
    pub expected: Option<usize>,
    /// Each host whose result arrived.
    pub hosts: Vec<ProbedHost>,
}

/// One host, as the probe found it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProbedHost {
    /// Its name.
    pub host: Redacted,
    /// Its port.
    pub port: u16,
    /// False if the node can join without it.
    pub required: bool,
    /// How it failed; null if it answered.
    pub failure: Option<Redacted>,
    /// The address that its name gave.
    pub address: Option<Redacted>,
    /// Who issued its certificate.
    pub issuer: Option<Redacted>,
}

/// A host and port that a node needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    /// `*` is a wildcard.
    pub host: Redacted,
    pub port: u16,
    /// Whether it is reached over UDP as well as TCP.
    pub udp: bool,
    pub purpose: Redacted,
    /// False if the node can join without it.
    pub required: bool,
    pub state: EndpointState,
    /// How it failed, or what else the logs show.
    pub detail: Option<Redacted>,
    /// What its name resolved to.
    pub addresses: Vec<Redacted>,
    pub evidence: Option<Evidence>,
    /// The host that the probe tries for it.
    #[serde(skip)]
    pub probed_as: Option<String>,
}

/// What the logs show of a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum EndpointState {
    Failed,
    Worked,
    NotTried,
}
