use super::*;

fn family(name: &str) -> &'static str {
    match classify(name) {
        Classified::Known(place) => place.family,
        Classified::Unknown => "unknown",
        Classified::Ignored => "ignored",
    }
}

#[track_caller]
fn assert_all(expected: &str, names: &[&str]) {
    for name in names {
        assert_eq!(family(name), expected, "{name}");
    }
}

#[test]
fn every_layout_names_the_same_logs() {
    assert_all(
        "provision",
        &[
            "var/log/azure/aks/cluster-provision.log",
            "k8s-master-1/var/log/azure/k8s-cluster-provision.log",
            "nodelogs/var_log_azure_cluster-provision.log",
            "truncated_var_log_azure_aks_cluster-provision.log",
            "VAR\\LOG\\AZURE\\CLUSTER-PROVISION.LOG",
            "outer.zip!/cluster-provision.log.txt",
        ],
    );
    assert_all("cse-output", &["cluster-provision-cse-output.log", "provision-cse-output.log"]);
    assert_all(
        "kubelet",
        &["n/daemons/kubelet.service.log", "n/daemons/k8s-kubelet.log", "systemlogs/kubelet"],
    );
    assert_all("kubelet", &["kubelet.err.log", "k/kubelet.err-20250304T100012.123.log"]);
    assert_all("status", &["var/lib/waagent.zip!/Ext-2.1/status/12.status", "0.status"]);
    assert_all("unit-status", &["var/log/azure/kubelet-status.log", "n/daemons/etcd.service.status"]);
    assert_all("provision.complete", &["AzureData/provision.complete", "CSEResult.log"]);
    assert_all("windows-cse", &["CustomDataSetupScript.log", "cse.log"]);
    assert_all("journal", &["var/log/journal/0f/system.journal", "system@0005f-00a1.journal~"]);
}

#[test]
fn rotations_share_a_family() {
    assert_all("syslog", &["syslog.1", "var/log/syslog.2.gz", "truncated_var_log_syslog.1"]);
    assert_all("syslog", &["syslog.1.xz", "syslog-20250724.zst", "syslog.3.BZ2"]);
    assert_all("messages", &["messages-20240101", "messages-20240101.gz", "messages.1-2024010112"]);
    assert_all("cloud-init", &["cloud-init.log.1", "nodelogs/var_log_cloud-init.log"]);
}

#[test]
fn earlier_boots_of_dmesg_stand_apart() {
    assert_all("dmesg", &["var/log/dmesg", "dmesg.gz"]);
    assert_all("dmesg-rotated", &["var/log/dmesg.0", "dmesg.1.gz", "dmesg.old"]);
}

#[test]
fn only_the_nodes_own_resolver_file_counts() {
    assert_all("resolv.conf", &["node/etc/resolv.conf", "resolv.conf", "dns/virtualmachine"]);
    assert_all("ignored", &["dns/kubernetes", "var/lib/containerd/sandboxes/0f/resolv.conf"]);
}

#[test]
fn only_the_pod_networks_pods_count() {
    assert_all(
        "azure-cns",
        &["var/log/pods/kube-system_azure-cns-x2_0f/cns-container/0.log.20250304-100000.gz"],
    );
    assert_all("cilium", &["var/log/azure/aks/pods/cilium-x2_kube-system_cilium-agent-0f.log"]);
    assert_all("calico", &["n/containers/calico-node-x2_calico-system_calico-node-0f.log"]);
    assert_all(
        "ignored",
        &["var/log/pods/shop_cart-x2_0f/app/0.log", "var/log/containers/nvidia-demo_shop_app-0f.log"],
    );
}

#[test]
fn scripts_settings_and_litter_are_never_logs() {
    assert_all(
        "ignored",
        &[
            "__MACOSX/var/log/syslog",
            "var/log/._cluster-provision.log",
            "opt/azure/containers/provision.sh",
            "var/log/azure/aks/cloud-config.txt",
            "var/lib/waagent/Ext-2.1/config/0.settings",
            "var/lib/waagent/0F.prv",
            "var/log/azure/Microsoft.Azure.Extensions.CustomScript/events/1718376525195.json",
            "etc/containerd/config.toml",
            "etc/logrotate.d/syslog",
            "var/log/auth.log.2.gz",
            "proc/sys/kernel/hostname",
        ],
    );
    assert_all("unknown", &["error.json", "notes.txt", "var/lib/waagent.zip", "", "/", ".1"]);
}

#[test]
fn what_a_live_glob_finds_is_classified_as_its_place() {
    for place in places() {
        for glob in place.on_node {
            let name =
                glob.trim_end_matches('*').replace('*', "0") + if glob.ends_with(".*") { "0" } else { "" };
            assert_eq!(classify(&name), Classified::Known(place), "{name}");
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/*._-".contains(&byte);
            assert!(glob.bytes().all(is_plain), "a shell would misread {glob}");
        }
    }
}
