//! A pasted error accuses the node only if something shows that it is the node's.

use aks_triage::report::{Category, Verdict};

use crate::support::{bundle, gist, paste};

const REFUSED: &str = "Error: dial tcp 10.1.2.3:7000: connect: connection refused";

/// The title under which `text` is shown, with the node not accused.
fn own_fault(text: &str) -> String {
    let report = paste(text);
    assert_eq!(gist(&report), "inconclusive -", "{text}");
    report.workload.first().map(|fault| fault.title.to_string()).unwrap_or_default()
}

fn nodes_fault(text: &str) -> Category {
    let report = paste(text);
    assert!(report.verdict.is_problem(), "{text}");
    report.causes[0].category
}

#[test]
fn an_error_is_named_for_the_kind_of_program_that_wrote_it() {
    for (text, title) in [
        (REFUSED, "A program cannot connect to 10.1.2.3"),
        ("Error: dial tcp 10.1.2.3:5432: i/o timeout", "An application cannot connect to 10.1.2.3"),
        ("java.lang.OutOfMemoryError: Metaspace", "An application has reached a limit of its own"),
        ("java.io.IOException: No space left on device", "An application cannot use its storage"),
        (
            "[error] 7#7: connect() failed (111: Connection refused) while connecting to upstream",
            "An ingress",
        ),
        (
            "ERROR Reconciler error: x509: certificate signed by unknown authority",
            "A controller or operator rejects",
        ),
        ("Unable to connect to the server: dial tcp 20.1.2.3:443: i/o timeout", "A tool on a workstation"),
        ("Error from server (NotFound): pods \"lamp\" not found", "A tool on a workstation"),
    ] {
        assert!(own_fault(text).starts_with(title), "{text}: {}", own_fault(text));
    }
}

#[test]
fn the_owner_of_a_workload_is_not_sent_to_repair_a_node() {
    let report = paste("$ kubectl logs lamp-0\nError: mkdir /wick: file exists");
    let fix = report.workload[0].fix.iter().map(|it| it.as_str()).collect::<String>();
    assert!(fix.contains("pod's spec") && !fix.contains("reimage"), "{fix}");
}

#[test]
fn a_pods_output_is_its_own_unless_the_node_depends_on_the_pod() {
    let below = |command: &str| format!("me@pc:~$ kubectl {command}\nstarting\n\n{REFUSED}");
    for command in ["logs lamp-0", "-n shop logs deploy/lamp -c wick", "exec lamp-0 -- nc -vz a 7000"] {
        assert!(own_fault(&below(command)).starts_with("An application"), "{command}");
    }
    for pod in ["azure-cns-a1", "cilium-a1", "kube-proxy-a1", "csi-blob-node-a1", "-l k8s-app=calico-node"] {
        nodes_fault(&below(&format!("logs -n kube-system {pod}")));
    }
}

#[test]
fn a_pods_shell_trace_is_no_provisioning() {
    own_fault(
        "$ kubectl logs lamp-0\n+ curl https://a.example/wick\ncurl: (6) Could not resolve host: a.example",
    );
}

#[test]
fn a_pods_output_ends_where_something_else_begins() {
    let error = "curl: (6) Could not resolve host: mcr.microsoft.com";
    own_fault(&format!("$ kubectl logs lamp-0\n{error}"));
    for between in ["$ ssh node\n", "And this is what I get on the node.\n\n", "containerd[7]: "] {
        assert_eq!(nodes_fault(&format!("$ kubectl logs lamp-0\nlit\n{between}{error}")), Category::Dns);
    }
}

#[test]
fn a_fault_of_the_machine_is_the_nodes_whoever_meets_it() {
    for (error, category) in [
        ("Error: inotify_init: too many open files", Category::Os),
        ("Failed to initialize NVML: Driver/library version mismatch", Category::Gpu),
    ] {
        assert_eq!(nodes_fault(&format!("$ kubectl logs lamp-0\n{error}")), category);
    }
}

#[test]
fn a_part_of_the_node_a_host_that_it_needs_or_its_shell_places_a_bare_line() {
    for text in [
        format!("containerd: {REFUSED}"),
        format!("root@aks-web-12345678-vmss000000:/# ./lamp\n{REFUSED}"),
        "Get \"https://mcr.microsoft.com/v2/\": dial tcp 20.1.2.3:443: i/o timeout".into(),
        "me@k8s-master-1-0:~$ kubectl get nodes\nUnable to connect to the server: dial tcp 20.1.2.3:443: i/o timeout".into(),
    ] {
        nodes_fault(&text);
    }
}

#[test]
fn a_node_that_names_a_workload_still_speaks_for_itself() {
    for (text, category) in [
        ("Out of memory: Killed process 41 (mysqld) total-vm:9000kB", Category::Memory),
        ("Failed to pull image \"redis\": x509: certificate signed by unknown authority", Category::Tls),
        (
            "Error: UPGRADE FAILED: timed out\n\nfailed to find plugin \"lamp\" in path [/opt/cni/bin]",
            Category::Cni,
        ),
        ("##[error](QuotaExceeded) It results in exceeding approved Cores quota.", Category::AzurePlatform),
    ] {
        assert_eq!(nodes_fault(text), category);
    }
}

#[test]
fn an_applications_own_api_is_not_the_clusters() {
    own_fault("Error: Get \"https://shop.example/api/v1/lamps\": dial tcp 20.1.2.3:443: i/o timeout");
}

#[test]
fn a_service_that_the_node_does_without_may_fail_to_reach_its_own_hosts() {
    own_fault(
        "Mar  4 10:00:00 aks-1 snapd[7]: error: Get \"https://a.example/\": dial tcp 20.1.2.3:443: i/o timeout",
    );
}

#[test]
fn cron_does_not_show_that_failed_heartbeats_are_over() {
    let line = |time: &str, text: &str| format!("Mar  4 {time}:00 aks-1 {text}\n");
    let failure = "kubelet[7]: \"Failed to update lease\" err=\"Put https://a.hcp.eastus.azmk8s.io:443/apis/a: \
                   dial tcp 20.1.2.3:443: i/o timeout\"";
    let outage = line("09:00", "kubelet[7]: event=\"NodeReady\"")
        + &["10:00", "10:02", "10:04"].map(|time| line(time, failure)).concat();
    let cron = line("11:17", "CRON[9]: (root) CMD (run-parts /etc/cron.hourly)");
    let at_work = line("11:00", "kubelet[7]: \"SyncLoop ADD\"");
    for (log, verdict) in [
        (format!("{outage}{cron}"), Verdict::Degraded),
        (format!("{outage}{}", cron.repeat(1900 / cron.len())), Verdict::Degraded),
        (format!("{outage}{at_work}{cron}"), Verdict::Healthy),
    ] {
        assert_eq!(paste(log.clone()).verdict, verdict);
        assert_eq!(bundle(&vec![("var/log/syslog".into(), log.into())]).verdict, verdict);
    }
}

#[test]
fn the_node_may_speak_below_a_pods_command() {
    let lookup = "dial tcp: lookup a.hcp.eastus.azmk8s.io: no such host";
    for (text, category) in [
        (format!("exec lamp-0 -- chroot /host cat a.log\nError: {lookup}"), Category::Dns),
        (format!("logs lamp-0\nlit\n\nkubelet log:\nE0304 10:00:10.1 21 a.go:9] {lookup}"), Category::Dns),
        (format!("logs lamp-0\nE0304 10:00:10.1 21 kubelet_node_status.go:9] {lookup}"), Category::Dns),
        (
            "logs lamp-0\nlit\n\nWarning  Failed  kubelet  mkdir /var/log/pods/a: no space left on device"
                .into(),
            Category::Disk,
        ),
        (format!("logs -l k8s-app=kube-dns\nError: {lookup}"), Category::Dns),
        (
            "exec lamp-0 -- sh\nOCI runtime exec failed: write /tmp/a: no space left on device".into(),
            Category::Disk,
        ),
    ] {
        assert_eq!(nodes_fault(&format!("$ kubectl {text}")), category, "{text}");
    }
    nodes_fault(
        "$ kubectl exec lamp-0 -- sh\nerror: Internal error occurred: error sending request: \
         Post \"https://10.1.2.3:10250/exec/a\": dial tcp 10.1.2.3:10250: i/o timeout",
    );
}

#[test]
fn a_pod_that_names_the_kubelet_or_lacks_a_shell_is_still_on_its_own() {
    own_fault(&format!("$ kubectl logs lamp-0\ncannot scrape the kubelet: {REFUSED}"));
    own_fault(
        "$ kubectl exec lamp-0 -- bash\nOCI runtime exec failed: exec failed: unable to start container process: \
         exec: \"bash\": executable file not found in $PATH: unknown",
    );
}

#[test]
fn a_host_that_only_nodes_need_outranks_an_applications_library() {
    let call = |host: &str| {
        format!(
            "requests.exceptions.ConnectionError: HTTPConnectionPool(host='{host}', port=80): Max retries \
             exceeded with url: /a (Failed to establish a new connection: [Errno 101] Network is unreachable)"
        )
    };
    for host in ["168.63.129.16", "mcr.microsoft.com"] {
        nodes_fault(&call(host));
    }
    for host in ["shop.example", "login.microsoftonline.com"] {
        own_fault(&call(host));
    }
    own_fault("redis: dial tcp: lookup a.example on 168.63.129.16:53: no such host");
    own_fault("failed to solve: Head \"https://mcr.microsoft.com/v2/a\": dial tcp 20.1.2.3:443: i/o timeout");
}

#[test]
fn a_file_in_an_image_does_not_make_the_runtimes_error_an_applications() {
    let full = "write /usr/src/app/node_modules/a.js: no space left on device";
    assert_eq!(nodes_fault(&format!("failed to register layer: {full}")), Category::Disk);
    own_fault(&format!("Error: {full}"));
}

#[test]
fn a_failure_to_start_is_no_everyday_error() {
    nodes_fault(
        "Mar  4 10:00:00 aks-1 systemd[4]: kubelet.service: Failed to execute /a/kubelet: Permission denied",
    );
    nodes_fault("Mar  4 10:00:00 aks-1 containerd[4]: containerd: mkdir /var/lib/a: permission denied");
    nodes_fault("Mar  4 10:00:00 aks-1 kubelet[4]: Error: open /var/lib/a: permission denied");
}

#[test]
fn a_masters_id_may_start_with_a_letter() {
    nodes_fault(
        "me@k8s-master-C0FFEE12-0:~$ kubectl get nodes\nUnable to connect to the server: dial tcp 20.1.2.3:443: i/o timeout",
    );
}
