//! The files in which the log collector saves the output of a command, or a copy from `/proc`.

use super::Place;
use crate::rules::schema::LogKind;

/// `logs::state` picks its reader by the family. None is a file on a live node.
const fn state(family: &'static str, names: &'static [&'static str]) -> Place {
    Place { kind: LogKind::State, family, decisive: false, on_node: &[], names }
}

/// A name that people give to other files too needs its folder.
pub(crate) static STATE: &[Place] = &[
    state("uptime", &["proc/uptime"]),
    state("meminfo", &["proc/meminfo"]),
    state("loadavg", &["proc/loadavg"]),
    state("mounts", &["proc/mounts"]),
    state("version", &["proc/version"]),
    state("crictl-version", &["crictl_version.txt"]),
    state("crictl-info", &["crictl_info.json"]),
    state("crictl-pods", &["crictl_pods.json"]),
    state("crictl-ps", &["crictl_ps.json"]),
    state("crictl-images", &["crictl_images.json"]),
    state("crictl-imagefsinfo", &["crictl_imagefsinfo.json"]),
    state("ip-addr", &["ip_4_addr.json"]),
    state("ip-route", &["ip_4_route.json"]),
    state("ip-neighbor", &["ip_4_neighbor.json"]),
    state("ip-link", &["ip_link.json"]),
    state("ip-rule", &["ip_rule.json"]),
    state("df-bytes", &["du_bytes.txt"]),
    state("df-inodes", &["du_inodes.txt"]),
    state("conntrack", &["conntrack_stats.txt"]),
    state("sockets", &["ss_stats.txt"]),
    state("units", &["collect/systemctl-status.txt"]),
    state("sysctl", &["collect/sysctl.txt"]),
    state("iptables", &["collect/iptables.txt"]),
    state("nftables", &["collect/nftables.txt"]),
];

/// The same listings for each pod, where no default route is no fault of the node.
pub(super) const OF_PODS: &[&str] = &["ip_netns_*/"];
