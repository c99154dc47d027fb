//! The known paths. `pattern` describes the syntax of `names`, which are in lower case, with no rotation
//! suffix or collector's prefix.

use super::Place;
use crate::rules::schema::LogKind::{self, *};

/// In capture order. The first place that fits a name wins.
pub(super) static PLACES: &[Place] = &[
    // The result and the provisioning run.
    Place {
        kind: Status,
        family: "provision.json",
        decisive: true,
        on_node: &["var/log/azure/aks/provision.json"],
        names: &["provision.json"],
    },
    // Before the extension's N.status, whose pattern also fits kubelet.service.status.
    Place {
        kind: System,
        family: "unit-status",
        decisive: false,
        on_node: &["var/log/azure/*-status.log"],
        names: &[
            "*-status.log",
            "kubelet-status.txt",
            "containerd-status.txt",
            "docker-status.txt",
            "*.service.status",
            "daemons/*.status",
        ],
    },
    Place {
        kind: Status,
        family: "status",
        decisive: true,
        on_node: &["var/lib/waagent/*/status/*.status", "Packages/Plugins/*/*/Status/*.status"],
        names: &["*.status"],
    },
    Place {
        kind: Status,
        family: "provision.complete",
        decisive: true,
        on_node: &["AzureData/provision.complete", "AzureData/CSEResult.log"],
        names: &["provision.complete", "cseresult.log"],
    },
    Place {
        kind: CseOutput,
        family: "cse-output",
        decisive: true,
        on_node: &[
            "var/log/azure/cluster-provision-cse-output.log",
            "var/log/azure/aks/cluster-provision-cse-output.log",
        ],
        names: &["*provision-cse-output.log"],
    },
    Place {
        kind: Provision,
        family: "provision",
        decisive: true,
        on_node: &["var/log/azure/cluster-provision.log", "var/log/azure/aks/cluster-provision.log"],
        names: &["cluster-provision.log"],
    },
    Place {
        kind: Windows,
        family: "windows-cse",
        decisive: true,
        on_node: &["AzureData/CustomDataSetupScript.log"],
        names: &["customdatasetupscript*.log", "cse.log"],
    },
    // Facts. Containers have files of these names too, so the folder matters.
    Place {
        kind: Config,
        family: "resolv.conf",
        decisive: false,
        on_node: &["etc/resolv.conf"],
        names: &[
            "etc/resolv.conf",
            "dns/virtualmachine",
            "/resolv.conf",
            "/*/resolv.conf",
            "/virtualmachine",
            "/*/virtualmachine",
        ],
    },
    Place {
        kind: Config,
        family: "os-release",
        decisive: false,
        on_node: &["etc/os-release"],
        names: &["etc/os-release", "usr/lib/os-release", "/os-release", "/*/os-release"],
    },
    Place {
        kind: Config,
        family: "hostname",
        decisive: false,
        on_node: &["etc/hostname"],
        names: &["etc/hostname", "/hostname", "/*/hostname"],
    },
    Place {
        kind: Config,
        family: "kubelet-flags",
        decisive: false,
        on_node: &["etc/default/kubelet"],
        names: &["default/kubelet"],
    },
    Place {
        kind: Config,
        family: "image",
        decisive: false,
        on_node: &["opt/azure/vhd-install.complete", "var/log/azure/aks/vhd-install.complete"],
        names: &["vhd-install.complete", "image_version", "image-version"],
    },
    // What ran before and around the script.
    Place {
        kind: CloudInit,
        family: "cloud-init-output",
        decisive: true,
        on_node: &["var/log/cloud-init-output.log*"],
        names: &["cloud-init-output.log"],
    },
    Place {
        kind: Handler,
        family: "handler",
        decisive: false,
        on_node: &["var/log/azure/*/handler.log"],
        names: &["handler.log"],
    },
    Place {
        kind: Handler,
        family: "node-controller",
        decisive: true,
        on_node: &["var/log/azure/aks-node-controller.log"],
        names: &["aks-node-controller.log"],
    },
    Place {
        kind: Handler,
        family: "node-controller-output",
        decisive: false,
        on_node: &["var/log/azure/aks-node-controller.output"],
        names: &["aks-node-controller.output"],
    },
    Place {
        kind: Handler,
        family: "secure-tls-bootstrap",
        decisive: false,
        on_node: &["var/log/azure/aks/secure-tls-bootstrap.log"],
        names: &["secure-tls-bootstrap.log"],
    },
    Place {
        kind: CloudInit,
        family: "cloud-init",
        decisive: true,
        on_node: &["var/log/cloud-init.log*"],
        names: &["cloud-init.log"],
    },
    Place {
        kind: Agent,
        family: "command-execution",
        decisive: false,
        on_node: &["var/log/azure/*/CommandExecution.log", "var/log/azure/*/*/CommandExecution.log"],
        names: &["commandexecution*.log"],
    },
    Place {
        kind: Agent,
        family: "waagent",
        decisive: false,
        on_node: &["var/log/waagent.log*", "WindowsAzure/Logs/WaAppAgent.log"],
        names: &["waagent.log", "waappagent.log"],
    },
    DMESG,
    Place {
        kind: Gpu,
        family: "nvidia",
        decisive: false,
        on_node: &["var/log/nvidia*.log", "var/log/azure/nvidia*.log", "var/log/fabricmanager.log"],
        names: &["nvidia*.log", "fabricmanager.log"],
    },
    // The running node.
    Place {
        kind: Kubelet,
        family: "kubelet",
        decisive: true,
        on_node: &["k/kubelet.log", "k/kubelet.err*.log"],
        names: &[
            "kubelet.log",
            "kubelet.*.log",
            "kubelet-2*.log",
            "kubelet.txt",
            "systemlogs/kubelet",
            "/kubelet",
            "/*/kubelet",
        ],
    },
    Place {
        kind: Runtime,
        family: "containerd",
        decisive: true,
        on_node: &["k/containerd.log", "k/containerd.err*.log"],
        names: &[
            "containerd.log",
            "containerd.*.log",
            "containerd-2*.log",
            "containerd.txt",
            "systemlogs/containerd",
        ],
    },
    Place {
        kind: Runtime,
        family: "docker",
        decisive: true,
        on_node: &[],
        names: &["docker.log", "docker.*.log", "systemlogs/docker", "/docker", "/*/docker"],
    },
    Place { kind: Etcd, family: "etcd", decisive: true, on_node: &[], names: &["etcd.log", "etcd.*.log"] },
    Place {
        kind: System,
        family: "syslog",
        decisive: true,
        on_node: &["var/log/syslog*"],
        names: &["syslog", "syslog.log", "syslog.txt"],
    },
    Place {
        kind: System,
        family: "messages",
        decisive: true,
        on_node: &["var/log/messages*"],
        names: &["messages", "messages.log"],
    },
    Place {
        kind: System,
        family: "journalctl",
        decisive: true,
        on_node: &[],
        names: &["journalctl", "journalctl.log", "journalctl.txt", "journal.log", "journal.txt"],
    },
    Place {
        kind: System,
        family: "unit-journal",
        decisive: false,
        on_node: &[],
        names: &["journalctl_*.txt"],
    },
    Place {
        kind: Kernel,
        family: "kern",
        decisive: true,
        on_node: &["var/log/kern.log*"],
        names: &["kern.log"],
    },
    Place {
        kind: Kernel,
        family: "serial-console",
        decisive: false,
        on_node: &[],
        names: &["serial-console*.log", "*serialconsole.log"],
    },
    Place {
        kind: Cni,
        family: "azure-vnet",
        decisive: false,
        on_node: &[
            "var/log/azure-vnet*.log*",
            "var/log/azure-cni*.log*",
            "var/log/azure-ipam*.log*",
            "k/azure-vnet*.log",
        ],
        names: &["azure-vnet*.log", "azure-cni*.log", "azure-ipam*.log"],
    },
    Place {
        kind: Cni,
        family: "azure-cns",
        decisive: false,
        on_node: &["var/log/azure-cns*.log*", "var/log/pods/kube-system_azure-cns-*/*/*.log*"],
        names: &["azure-cns*.log", "kube-system_azure-cns-*/*/*.log"],
    },
    Place {
        kind: Cni,
        family: "cilium",
        decisive: false,
        on_node: &["var/log/cilium-cni*.log*", "var/log/pods/kube-system_cilium-*/*/*.log*"],
        names: &["cilium-cni*.log", "cilium-*_kube-system_*.log", "kube-system_cilium-*/*/*.log"],
    },
    Place {
        kind: Cni,
        family: "calico",
        decisive: false,
        on_node: &["var/log/calico/cni/cni.log*", "var/log/pods/*-system_calico-node-*/*/*.log*"],
        names: &["calico/cni/*.log", "calico-node-*.log", "*-system_calico-node-*/*/*.log"],
    },
    DMESG_ROTATED,
    JOURNAL,
];

pub(super) const DMESG: Place = Place {
    kind: Kernel,
    family: "dmesg",
    decisive: false,
    on_node: &["var/log/dmesg"],
    names: &["dmesg", "dmesg.log", "dmesg.txt"],
};

/// Earlier boots, the image build among them, with no dates to tell them by.
pub(super) const DMESG_ROTATED: Place = Place {
    kind: Kernel,
    family: "dmesg-rotated",
    decisive: false,
    on_node: &["var/log/dmesg.*"],
    names: &[],
};

pub(super) const JOURNAL: Place = Place {
    kind: System,
    family: "journal",
    decisive: true,
    on_node: &["run/log/journal/*/system*.journal*", "var/log/journal/*/system*.journal*"],
    names: &["*.journal", "*.journal~"],
};

/// What desktops and tools leave beside the files, often under the same names.
pub(super) const LITTER: &[&str] = &["__macosx/", "._*", ".ds_store", "thumbs.db", ".git/"];

/// Folders in which only one kind of log counts. An application's errors say nothing about its node.
pub(super) const RESERVED: &[(&[&str], LogKind)] =
    &[(&["log/pods/", "aks/pods/", "pods/*_*/", "containers/*.log"], Cni), (&["etc/"], Config)];

/// Files that hold no events of a node's life. Scripts and settings quote error messages, and hold secrets.
#[rustfmt::skip]
pub(super) const NOT_LOGS: &[&str] = &[
    // Scripts, programs and their settings.
    "*.sh", "*.ps1", "*.psm1", "*.cmd", "*.py", "*.pyc", "*.exe", "*.dll", "*.egg", "bin/", "sbin/",
    "*.toml", "*.yaml", "*.yml", "*.xml", "*.conf", "*.conflist", "*.cfg", "*.ini", "*.service", "*.settings",
    "cloud-config.txt", "user-data.txt*", "customdata*", "azure.json", "*kubeconfig", "bootstrap-config",
    "dns/kubernetes", "var/lib/cloud/", "var/lib/containerd/", "var/lib/docker/", "var/lib/kubelet/",
    // Keys and certificates.
    "*.key", "*.pem", "*.prv", "*.crt", "*.pfx", "*.p7m", ".ssh/",
    // The guest agent's own state, packages and telemetry.
    "events/*.json", "events/*.tld", "waagent/*__*.zip", "walinuxagent-*/", "handlerstate", "handlerstatus",
    "handlerenvironment.json", "handlermanifest.json", "mrseq", ".kvp_pool_*",
    // Logins, audits and package history.
    "auth.log", "secure", "wtmp", "btmp", "lastlog", "faillog", "tallylog", "log/audit/", "kubeaudit/",
    "dpkg.log", "alternatives.log",
    // Listings that `state` does not name, and dumps.
    "proc/", "sys/", "collect/*.json", "file_listings.txt", "sysctl.txt", "ss.txt", "collect/ls*.txt",
    "collect/blkid.txt", "collect/diskinfo.txt", "collect/conntrack.txt", "collect/ip6tables.txt",
    "*.dmp", "*.etl", "*.evtx",
];
