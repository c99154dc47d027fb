//! The small vocabularies that rules and reports share.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The kind of fault. Declared in the order in which a node comes to depend on each, so that the
/// earlier of two otherwise equal causes ranks first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Category {
    /// A disk is full, slow or damaged.
    Disk,
    /// The node or a critical process is out of memory.
    Memory,
    /// The metadata service, the wire server or Resource Manager.
    AzurePlatform,
    /// The kernel, sysctls, modules, units or the clock.
    Os,
    /// The HTTP proxy is down, refuses or is misconfigured.
    Proxy,
    /// A name does not resolve.
    Dns,
    /// A certificate is untrusted, expired or intercepted.
    Tls,
    /// Outbound traffic is dropped, reset or denied.
    Egress,
    /// Managed identity, service principal, token, RBAC or registry login.
    Identity,
    /// The host was reached; the artifact or image is missing or corrupt.
    Download,
    /// apt, dnf or dpkg.
    Packages,
    /// cloud-init.
    CloudInit,
    /// The guest agent or an extension handler.
    GuestAgent,
    /// etcd, on a self-managed master.
    Etcd,
    /// containerd or Docker.
    Runtime,
    /// The kubelet's own flags, configuration or labels.
    Kubelet,
    /// The API server resolves, but is unreachable or unhealthy.
    ApiServer,
    /// The pod network.
    Cni,
    /// The GPU or its driver.
    Gpu,
    /// A fault in a provisioning script, image or extension.
    Script,
    /// It failed; the input does not say why.
    Unknown,
}

/// How far the input supports a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confidence {
    /// The usual cause for this step; nothing in the input favours it.
    Low,
    /// Inferred.
    Medium,
    /// A line shows the reason, on the path that failed.
    High,
}

/// What sort of outage a node had. Of outages that overlap, the one declared first names the episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EpisodeKind {
    /// The machine went down and booted again.
    Reboot,
    /// The node was NotReady, had no kubelet, or could not reach the API server.
    NotReady,
    /// The kubelet or the runtime kept exiting.
    RestartLoop,
    /// The whole node ran out of memory, and the kernel killed a process.
    MemoryKill,
    /// The kubelet was short of disk, memory or process ids.
    Pressure,
}

/// What a log is, which decides how it is read and which signals apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LogKind {
    /// cluster-provision.log: the provisioning script's shell trace.
    Provision,
    /// cluster-provision-cse-output.log: the outbound check and cloud-init's verdict.
    CseOutput,
    /// CustomDataSetupScript.log: provisioning on Windows.
    Windows,
    /// syslog, messages or the whole journal.
    System,
    /// The kubelet's own log or journal.
    Kubelet,
    /// containerd's or Docker's own log or journal.
    Runtime,
    /// etcd's own log or journal.
    Etcd,
    /// dmesg, kern.log or the serial console.
    Kernel,
    /// Azure CNI, CNS, Cilium and Calico logs.
    Cni,
    /// The NVIDIA installer's and fabric manager's logs.
    Gpu,
    /// cloud-init.log and cloud-init-output.log.
    CloudInit,
    /// waagent.log and CommandExecution.log.
    Agent,
    /// The provisioning result: provision.json, the extension's N.status, and their Windows kin.
    Status,
    /// handler.log and the node controller's log.
    Handler,
    /// resolv.conf, os-release, hostname and the kubelet's flags: facts, never events.
    Config,
    /// The collector's listings of disks, pods, routes and units, as one line of facts for each thing.
    State,
    /// A pasted error or excerpt. Every signal applies to it.
    Message,
}

/// Displays an enum by the name that it has in JSON and TOML.
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )+};
}

display_as_serialized!(Category, Confidence, EpisodeKind, LogKind);
