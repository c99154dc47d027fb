//! The ideas that carry over from one failure to the next, each on a small made-up node.

use aks_triage::report::{Confidence, Dismissal, Report};

use crate::support::{bundle, gist, paste};

const OPENS: &str = "+ '[' -f /opt/azure/containers/provision.complete ']'\n";
const STARTS: &str = "+ echo Tue Dec 31 23:50:00 UTC 2024,aks-web-1, startcustomscript\n";
const SUCCEEDS: &str = "+ systemctl start kubelet\nCustom script finished.\n";
const NO_NAME: &str =
    "+ timeout 5 curl https://mcr.microsoft.com/v2/\ncurl: (6) Could not resolve host: mcr.microsoft.com\n";
const NOT_FOUND: &str = "+ timeout 5 curl https://packages.aks.azure.com/cni.tgz\ncurl: (22) The requested URL returned error: 404\n";

const BOOT: &str = "kernel: [    0.000000] Linux version 5.15.0-1064-azure";
const KUBELET: &str = "systemd[1]: Started Kubelet.";
const REGISTERED: &str = "kubelet[9]: \"Successfully registered node\"";
const READY: &str = "kubelet[9]: \"Recording event message for node\" event=\"NodeReady\"";
const API_TIMEOUT: &str =
    "kubelet[9]: Get \"https://a.hcp.eastus.azmk8s.io:443/api/v1/nodes\": dial tcp 20.1.2.3:443: i/o timeout";
const READ_ONLY: &str = "kernel: EXT4-fs (sda1): Remounting filesystem read-only";

/// A node with this trace, and a system log of these times and lines after some routine.
fn node(trace: &[&str], lines: &[(&str, &str)]) -> Report {
    let line = |(time, text): &(&str, &str)| {
        let host = if text.starts_with("packer") { "pkrvm1" } else { "aks-web-1" };
        format!("{time} {host} {text}\n")
    };
    let routine = line(&("Dec 31 23:49:00", "systemd[1]: Reached target Timers.")).repeat(300);
    let syslog = routine + &lines.iter().map(line).collect::<String>();
    bundle(&vec![("cluster-provision.log".into(), trace.concat().into()), ("syslog".into(), syslog.into())])
}

fn provisioned(lines: &[(&str, &str)]) -> Report {
    node(&[OPENS, STARTS, SUCCEEDS], lines)
}

#[test]
fn only_the_step_that_ended_the_run_is_blamed() {
    let report = node(&[OPENS, STARTS, NO_NAME, "+ break\n", NOT_FOUND, "+ exit 41\n"], &[]);
    assert_eq!(gist(&report), "failed 41 download.not-found");
    assert_eq!(report.causes[0].confidence, Confidence::High);
    assert_eq!(
        (&*report.dismissed[0].rule, report.dismissed[0].reason),
        ("dns.public-name", Dismissal::Recovered)
    );
}

#[test]
fn the_last_run_that_did_work_is_judged() {
    let failed = [OPENS, STARTS, NOT_FOUND, "+ exit 41\n"].concat();
    assert_eq!(
        gist(&node(&[&failed, OPENS, "Already ran to success exiting...\n+ exit 0\n"], &[])),
        "failed 41 download.not-found"
    );
    assert_eq!(gist(&node(&[&failed, OPENS, STARTS, SUCCEEDS], &[("Dec 31 23:55:00", READY)])), "healthy 0");
}

#[test]
fn a_child_scripts_exit_does_not_end_the_run() {
    assert_eq!(
        gist(&node(&[OPENS, STARTS, "+ ./child\n+ exit 0\n", NO_NAME, "+ exit 50\n"], &[])),
        "failed 50 dns.public-name"
    );
    assert_eq!(
        gist(&node(&[OPENS, STARTS, "+ ./child\n+ exit 1\n", SUCCEEDS], &[("Dec 31 23:55:00", READY)])),
        "healthy 0"
    );
}

#[test]
fn exit_0_alone_is_not_health() {
    assert_eq!(gist(&provisioned(&[])), "inconclusive 0");
}

#[test]
fn joining_before_a_reboot_is_not_health() {
    let lines = [("Dec 31 23:55:00", READY), ("Jan  2 10:05:00", BOOT), ("Jan  2 11:00:00", KUBELET)];
    assert_eq!(gist(&provisioned(&lines)), "inconclusive 0");
}

#[test]
fn an_error_must_persist_and_stay() {
    let (ready, routine) =
        (("Dec 31 23:51:00", READY), ("Jan  1 06:00:00", "systemd[1]: Finished Rotate log files."));
    let outage = [
        ("Dec 31 23:58:00", API_TIMEOUT),
        ("Jan  1 00:01:00", API_TIMEOUT),
        ("Jan  1 00:04:00", API_TIMEOUT),
    ];
    assert_eq!(gist(&provisioned(&[ready, outage[2]])), "healthy 0");
    assert_eq!(gist(&provisioned(&[&[ready], &outage[..], &[routine]].concat())), "healthy 0");
    let blips = [
        ("Jan  1 09:00:00", API_TIMEOUT),
        ("Jan  2 09:00:00", API_TIMEOUT),
        ("Jan  3 09:00:00", API_TIMEOUT),
    ];
    assert_eq!(gist(&provisioned(&[&[ready], &blips[..]].concat())), "healthy 0");
    let report = provisioned(&[&[ready], &outage[..]].concat());
    assert_eq!(gist(&report), "degraded 0 api-server.unreachable");
    assert_eq!(report.causes[0].evidence[0].time.unwrap().to_string(), "2025-01-01 00:04:00 UTC");
}

#[test]
fn later_is_by_time_and_not_by_line() {
    let errors = [
        ("Dec 31 23:51:02", API_TIMEOUT),
        ("Dec 31 23:51:01", API_TIMEOUT),
        ("Dec 31 23:51:00", API_TIMEOUT),
    ];
    let started = [("Dec 31 23:50:30", KUBELET)];
    assert_eq!(gist(&provisioned(&[&errors[..], &started].concat())), "failed 0 api-server.unreachable");
    assert_eq!(
        gist(&provisioned(&[&[("Dec 31 23:51:03", READY)], &errors[..], &started].concat())),
        "healthy 0"
    );
}

#[test]
fn the_image_build_and_earlier_boots_are_set_aside() {
    let built = provisioned(&[
        ("Nov 20 10:00:00", "packer[1]: curl: (6) Could not resolve host: mcr.microsoft.com"),
        ("Dec 31 23:55:00", READY),
    ]);
    assert_eq!((gist(&built).as_str(), built.dismissed[0].reason), ("healthy 0", Dismissal::ImageBuild));
    let broken = [("Dec 31 23:55:00", READY), ("Jan  2 10:00:00", READ_ONLY)];
    assert!(gist(&provisioned(&broken)).starts_with("degraded 0 disk."));
    assert_eq!(
        gist(&provisioned(&[&broken[..], &[("Jan  2 10:05:00", BOOT), ("Jan  2 10:06:00", READY)]].concat())),
        "healthy 0"
    );
}

#[test]
fn a_workloads_hosts_never_accuse_the_node() {
    let pull =
        "containerd[5]: Head \"https://quay.io/v2/app/manifests/1\": dial tcp 3.1.1.1:443: i/o timeout";
    let lines = [
        ("Dec 31 23:51:00", READY),
        ("Jan  1 01:00:00", pull),
        ("Jan  1 02:00:00", pull),
        ("Jan  1 03:00:00", pull),
    ];
    assert_eq!(gist(&provisioned(&lines)), "healthy 0");
}

#[test]
fn a_cause_outranks_what_it_explains_and_leaves_what_it_does_not() {
    let silent =
        "+ timeout 5 nslookup a.hcp.eastus.azmk8s.io\n;; no servers could be reached\n+ VALIDATION_ERR=52\n";
    let gpu =
        ("Dec 31 23:52:00", "kernel: NVRM: Xid (PCI:0001:00:00): 79, pid=0, GPU has fallen off the bus.");
    let report = node(
        &[OPENS, STARTS, silent, "+ mandb\n+ exit 52\n"],
        &[&[("Dec 31 23:51:00", API_TIMEOUT); 3][..], &[gpu]].concat(),
    );
    let categories: Vec<_> = report.causes.iter().map(|cause| cause.category.to_string()).collect();
    assert_eq!(categories, ["dns", "gpu"]);
    assert_eq!(
        (&*report.symptoms[0].rule, &*report.symptoms[0].cause),
        ("api-server.unreachable", "dns.resolver-silent")
    );
}

#[test]
fn the_program_that_died_gives_the_category_of_a_new_message() {
    let dies = [
        ("Dec 31 23:51:00", "containerd[5]: containerd: the flux capacitor is invalid"),
        (
            "Dec 31 23:51:00",
            "systemd[1]: containerd.service: Main process exited, code=exited, status=1/FAILURE",
        ),
    ];
    let report = node(&[OPENS, STARTS, "+ systemctl restart containerd\n+ exit 4\n"], &dies.repeat(3));
    assert_eq!(report.causes[0].category.to_string(), "runtime");
    assert!(report.causes[0].evidence[0].text.contains("flux capacitor"));
}

#[test]
fn a_fault_counts_however_long_after_provisioning() {
    for day in ["Mar 15", "Aug 15", "Nov 20"] {
        let report = provisioned(&[("Dec 31 23:55:00", READY), (&format!("{day} 10:00:00"), READ_ONLY)]);
        assert!(gist(&report).starts_with("degraded 0 disk."), "{day}");
        assert!(report.time.unwrap().to_string().starts_with("2025-"));
    }
}

#[test]
fn a_new_host_name_is_still_this_node() {
    let syslog = format!("Mar  4 10:00:00 aks-web-1 {READY}\n").repeat(300)
        + &format!("Mar  5 10:00:00 renamed {READ_ONLY}\n");
    let report = bundle(&vec![("etc/hostname".into(), "aks-web-1".into()), ("syslog".into(), syslog.into())]);
    assert!(gist(&report).starts_with("degraded - disk."));
}

#[test]
fn a_daemon_that_died_counts_until_it_starts_again() {
    let joined = [("Dec 31 23:51:00", KUBELET), ("Dec 31 23:51:10", REGISTERED), ("Dec 31 23:51:20", READY)];
    for (unit, starts, cause) in [
        ("kubelet", KUBELET, "kubelet.exits"),
        ("containerd", "systemd[1]: Started containerd container runtime.", "runtime.stays-down"),
    ] {
        let dies = format!("systemd[1]: {unit}.service: Failed with result 'signal'.");
        let then = |next| {
            let later = [
                ("Jan  1 09:00:00", &*dies),
                ("Jan  1 09:00:05", next),
                ("Jan  1 11:00:00", "cron[5]: tick"),
            ];
            gist(&provisioned(&[&joined[..], &later].concat()))
        };
        assert_eq!(then("cron[5]: tick"), format!("degraded 0 {cause}"));
        assert_eq!(then(starts), "healthy 0");
    }
}

#[test]
fn last_words_are_not_days_old() {
    let report = provisioned(&[
        ("Dec 31 23:51:00", "kubelet[9]: an old error"),
        ("Jan  2 09:00:00", "systemd[1]: Dependency failed for Kubelet."),
        (
            "Jan  2 09:00:00",
            "systemd[1]: kubelet.service: Job kubelet.service/start failed with result 'dependency'.",
        ),
    ]);
    assert_eq!(gist(&report), "failed 0 kubelet.gave-up");
    assert!(report.causes[0].evidence.iter().all(|quote| !quote.text.contains("an old error")));
}

#[test]
fn kubectls_default_address_accounts_for_a_step_and_yields_to_a_reason() {
    const REFUSED: &str = "The connection to the server localhost:8080 was refused\n";
    let first_cause = |text: &[&str]| paste(text.concat()).causes[0].rule.to_string();
    assert_eq!(
        first_cause(&["+ kubectl cluster-info\n", REFUSED, "+ exit 30\n"]),
        "api-server.no-kubeconfig-or-down"
    );
    assert_eq!(
        first_cause(&[REFUSED, "kubelet[1]: F0101 10:00:00.000 1 server.go:1] unknown flag: --foo\n"]),
        "kubelet.unknown-flag"
    );
}
