//! The collector's state files, through the whole diagnosis.
#![allow(clippy::unwrap_used, reason = "a test's helpers should fail loudly too")]

use serde_json::{Value, json};

type File = (&'static str, String);

const UBUNTU: &str = "Ubuntu 24.04.2 LTS";
const FLATCAR: &str = "Flatcar Container Linux by Kinvolk 4230.2.1 (Oklo)";

fn system(name: &str) -> File {
    ("etc/os-release", format!("PRETTY_NAME=\"{name}\"\n"))
}

fn provisioned(code: u8) -> File {
    ("var/log/azure/aks/provision.json", json!({"ExitCode": code.to_string(), "Output": ""}).to_string())
}

fn uptime(seconds: u32) -> File {
    ("proc/uptime", format!("{seconds}.41 900.07\n"))
}

fn pretty(name: &'static str, value: &Value) -> File {
    (name, serde_json::to_string_pretty(value).unwrap())
}

fn conditions(network: bool) -> File {
    let both = json!([{"type": "RuntimeReady", "status": true}, {"type": "NetworkReady", "status": network}]);
    pretty("collect/crictl_info.json", &json!({"status": {"conditions": both}}))
}

fn pods() -> File {
    let pod = json!({"state": "SANDBOX_READY", "annotations": {"kubernetes.io/config.source": "api"}});
    pretty("collect/crictl_pods.json", &json!({"items": [pod]}))
}

fn full_disk() -> File {
    let rows = "Filesystem 1K-blocks Used Available Use% Mounted on\nproc 0 0 0 - /proc\n/dev/sda9 900 900 0 100% /\n";
    ("collect/du_bytes.txt", rows.into())
}

/// A node that becomes Ready at 10:00, and logs `later` from 11:00 on, a minute apart.
fn syslog(later: &[&str]) -> File {
    let line = |(minute, text): (usize, &&str)| format!("2026-03-04T11:{minute:02}:00Z aks-web-1 {text}\n");
    let ready = "2026-03-04T10:00:00Z aks-web-1 kubelet[9]: \"Recording event\" event=\"NodeReady\"\n";
    ("var/log/syslog", ready.to_owned() + &later.iter().enumerate().map(line).collect::<String>())
}

fn diagnose(files: &[File], flags: &[&str]) -> Value {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(root.path().join(name), text).unwrap();
    }
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("aks-triage");
    let output = command.args(["--format", "json"]).args(flags).arg(root.path()).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The verdict, and the rules of the causes.
fn gist(report: &Value) -> String {
    let rules = report["causes"].as_array().unwrap().iter().map(|cause| &cause["rule"]);
    [&report["verdict"]].into_iter().chain(rules).map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn state_can_be_the_only_proof_and_is_quoted_from_its_file() {
    let report = diagnose(&[provisioned(0), conditions(true), pods(), full_disk()], &[]);
    assert_eq!(gist(&report), "degraded disk.no-space-left");
    let quote = &report["causes"][0]["evidence"][0];
    assert_eq!((&quote["file"], &quote["line"]), (&json!("collect/du_bytes.txt"), &json!(3)));
    assert_eq!(quote["text"], "/dev/sda9 900 900 0 100% /");
}

#[test]
fn running_pods_show_that_the_node_joined_but_not_that_its_kubelet_lives() {
    let report = diagnose(&[provisioned(0), uptime(4000), conditions(true), pods()], &[]);
    assert_eq!(gist(&report), "inconclusive");
    assert_eq!(report["working"].as_array().unwrap().len(), 3);
    assert_eq!(gist(&diagnose(&[syslog(&[]), conditions(true), pods()], &[])), "healthy");
}

#[test]
fn not_ready_is_normal_after_the_boot_and_after_a_failed_provisioning() {
    let at = |code, seconds| gist(&diagnose(&[provisioned(code), uptime(seconds), conditions(false)], &[]));
    assert_eq!(at(0, 4000), "degraded cni.network-down");
    assert_eq!(at(0, 120), "inconclusive");
    assert_eq!(at(50, 4000), "failed step.outbound-check");
}

#[test]
fn state_says_nothing_of_an_earlier_time() {
    let files = [syslog(&["systemd[1]: Finished Rotate log files."]), full_disk()];
    assert_eq!(gist(&diagnose(&files, &[])), "degraded disk.no-space-left");
    assert_eq!(gist(&diagnose(&files, &["--at", "2026-03-04T10:30:00Z"])), "healthy");
}

#[test]
fn state_that_confirms_a_log_is_proof_and_no_second_cause() {
    let log = syslog(&["containerd[7]: write /var/lib/containerd/meta.db: no space left on device"]);
    let report = diagnose(&[log, full_disk()], &[]);
    assert_eq!(gist(&report), "degraded disk.full");
    assert_eq!(report["causes"][0]["evidence"][1]["file"], "collect/du_bytes.txt");
}

#[test]
fn a_runtime_that_is_ready_refutes_its_logged_failure() {
    let error = "kubelet[9]: dial unix /run/containerd/containerd.sock: connect: connection refused";
    assert_eq!(gist(&diagnose(&[syslog(&[error; 6])], &[])), "degraded runtime.unreachable");
    assert_eq!(gist(&diagnose(&[syslog(&[error; 6]), conditions(true)], &[])), "healthy");
}

#[test]
fn the_last_lines_of_the_kubelets_unit_give_its_reason() {
    let status = "× other.service - Other\n     Active: failed (Result: exit-code)\n\n\
        Mar 04 10:00:00 aks-web-1 other[5]: write /tmp/x: no space left on device\n\n\
        × kubelet.service - Kubelet\n     Active: failed (Result: exit-code)\n\n\
        Mar 04 10:00:00 aks-web-1 kubelet[9]: E0304 10:00:00.000000 9 run.go:74] \"command failed\" \
        err=\"failed to parse kubelet flag: unknown flag: --old\"\n";
    let report = diagnose(&[provisioned(0), ("collect/systemctl-status.txt", status.into())], &[]);
    let [cause] = &report["causes"].as_array().unwrap()[..] else { unreachable!("{}", gist(&report)) };
    assert_eq!((&cause["facts"]["flag"], &cause["evidence"][0]["line"]), (&json!("--old"), &json!(9)));
}

#[test]
fn a_bundle_with_no_system_log_does_not_show_that_the_node_never_joined() {
    let trace =
        "+ systemctl status kubelet\nMar 04 10:00:00 aks-web-1 systemd[1]: Started Kubelet.\n+ exit 0\n";
    let error = "FATA[0000] rpc error: code = Unavailable desc = connect: connection refused\n";
    let files = [
        system(FLATCAR),
        provisioned(0),
        ("var/log/azure/aks/cluster-provision.log", trace.into()),
        ("collect/crictl_ps.json", error.into()),
    ];
    let report = diagnose(&files, &[]);
    assert_eq!(gist(&report), "degraded runtime.socket-down");
    assert_eq!(report["coverage"]["missing"][0]["file"], "journalctl -b");
}

#[test]
fn a_pods_routes_and_a_listing_that_is_cut_prove_nothing() {
    let files = [
        syslog(&[]),
        ("collect/ip_netns_cni-0f/ip_4_route.json", "[]".into()),
        ("collect/ip_6_addr.json", "Error: either \"dev\" is duplicate, or \"all\" is a garbage.".into()),
        ("collect/crictl_pods.json", "{\n\"items\": [".into()),
    ];
    let report = diagnose(&files, &[]);
    assert_eq!(gist(&report), "healthy");
    let problem =
        json!({"file": files[3].0, "what": "it is cut short, or its command failed", "decisive": false});
    assert_eq!(report["coverage"]["problems"], json!([problem]));
}

#[test]
fn each_system_is_named_and_asked_for_the_log_that_it_has() {
    let container_linux = "Microsoft Azure Container Linux 3.0.20260101";
    for (pretty_name, name, log) in [
        ("Ubuntu 22.04.5 LTS", "Ubuntu 22.04", "/var/log/syslog"),
        (UBUNTU, "Ubuntu 24.04", "/var/log/syslog"),
        ("CBL-Mariner/Linux", "Azure Linux 2.0 (CBL-Mariner)", "/var/log/messages"),
        ("Microsoft Azure Linux 3.0", "Microsoft Azure Linux 3.0", "/var/log/messages"),
        (FLATCAR, "Flatcar Container Linux by Kinvolk 4230.2.1", "journalctl -b"),
        (container_linux, container_linux, "journalctl -b"),
    ] {
        let no_entries = ("collect/journalctl_localdns.txt", "-- No entries --\n".into());
        let report = diagnose(&[system(pretty_name), provisioned(0), no_entries], &[]);
        assert_eq!(report["node"]["os"], name);
        assert_eq!(report["coverage"]["missing"][0]["file"], log);
    }
    for (line, name) in [
        ("Install Containerd with ContainerdURL: x, WindowsVersion: ltsc2022", "Windows Server 2022"),
        ("Starting the kubelet", "Windows"),
    ] {
        let log =
            ("AzureData/CustomDataSetupScript.log", format!("2026-03-04T10:00:00.0000000+00:00: {line}\n"));
        assert_eq!(diagnose(&[log], &[])["node"]["os"], name);
    }
}
