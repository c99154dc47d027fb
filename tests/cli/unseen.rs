//! Errors that no rule knows, as people paste them.

use aks_triage::report::{Category, Verdict};

use crate::support::paste;

fn first_cause(text: &str) -> (Category, String) {
    let report = paste(text);
    let cause = report.causes.first().unwrap();
    (cause.category, cause.title.to_string())
}

#[test]
fn a_refusal_is_azures_whatever_part_of_a_node_it_names() {
    let message = "The CNI network plugin is not supported with this route table.";
    let (category, title) = first_cause(&format!("Code: NetworkPluginMismatch\nMessage: {message}"));
    assert_eq!(category, Category::AzurePlatform);
    assert!(title.ends_with(message), "{title}");
}

#[test]
fn a_message_is_found_past_empty_fields_and_quoted_without_its_link() {
    let (_, title) = first_cause(
        "\"code\": \"OddShape\",\n\"details\": null,\n\"message\": \"The pool is odd. Please see https://aka.ms/odd\",",
    );
    assert!(title.ends_with(": The pool is odd"), "{title}");
}

#[test]
fn a_warning_counts_if_it_gives_an_exact_reason() {
    let (category, _) =
        first_cause("W0301 10:00:00.000000 7 a.go:7] kubelet: system OOM, a process was killed");
    assert_eq!(category, Category::Memory);
}

#[test]
fn a_lone_warning_with_no_reason_is_shown_and_accuses_nobody() {
    let report = paste("W0301 10:00:00.000000 7 a.go:7] kubelet failed to polish the lamp");
    assert_eq!((report.causes.len(), report.unexplained.len()), (0, 1));
}

#[test]
fn a_kubelet_error_that_does_not_say_how_it_failed_is_shown_and_accuses_nobody() {
    let report = paste("E0301 10:00:00.000000 7 kubelet.go:7] \"Lamp\" err=\"the wick is short\"");
    assert_eq!((report.verdict, report.unexplained.len()), (Verdict::Inconclusive, 1));
}

#[test]
fn an_error_with_no_known_mode_keeps_all_its_words() {
    let words = "the lamp of this pod went out while it was being carried: the wick is much too short for a lamp of this size";
    let (_, title) = first_cause(&format!("calico-node[7]: level=error msg=\"{words}\""));
    assert!(title.ends_with(words), "{title}");
}

#[test]
fn a_path_names_the_speaker_if_nothing_else_does() {
    let (category, _) = first_cause("Error: open /etc/kubernetes/certs/etcdserver.key: permission denied");
    assert_eq!(category, Category::Etcd);
}

#[test]
fn an_error_of_a_program_that_sets_the_node_up_is_a_failure() {
    assert_eq!(paste("error execution phase lamp: permission denied").verdict, Verdict::Failed);
}

#[test]
fn a_bare_line_above_a_journal_is_not_the_units_last_word() {
    let (_, title) = first_cause(
        "Error: the lamp went out\nMar  1 10:00:00 n systemd[1]: etcd.service: Main process exited, code=exited, status=1/FAILURE",
    );
    assert!(title.starts_with("etcd exits") && !title.contains("lamp"), "{title}");
}

#[test]
fn an_impersonal_sentence_decides_nothing() {
    assert!(paste("Sometimes the kubelet cannot allocate memory after a few days").causes.is_empty());
}

#[test]
fn a_workloads_own_names_volumes_and_mounts_do_not_accuse_the_node() {
    for text in [
        "Error: dial tcp: lookup db.shop.svc.cluster.local on 10.0.0.10:53: no such host",
        "PANIC:  could not write to file \"pg_wal/xlogtemp.31\": No space left on device",
        "Error: failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create \
         failed: unable to start container process: error during container init: error mounting \"/var/lib/a\" to \
         rootfs at \"/etc/app/b\": create mountpoint for /etc/app/b mount: read-only file system: unknown",
    ] {
        let report = paste(text);
        assert_eq!((report.causes.len(), report.workload.len()), (0, 1), "{text}: {:?}", report.causes);
    }
}

#[test]
fn a_quoted_name_is_the_object_only_if_the_failure_speaks_of_it() {
    let title = |text| first_cause(text).1;
    assert!(title("Error: containerd failed to light \"lamp\": not found").contains("cannot find lamp:"));
    assert!(
        title("Error: containerd failed to light \"lamp\": cannot find a wick").contains("what it needs:")
    );
}

#[test]
fn a_quoted_path_keeps_its_first_slash() {
    for text in [
        "cp: cannot stat '/opt/lamp/wick': Permission denied",
        "cp: cannot stat \u{2018}/opt/lamp/wick\u{2019}: No such file or directory",
        "timeout: failed to run command '/opt/lamp/wick': Permission denied",
        "env: '/opt/lamp/wick': No such file or directory",
    ] {
        let (_, title) = first_cause(text);
        assert!(title.contains("/opt/lamp/wick"), "{title}");
    }
}

#[test]
fn a_local_socket_that_is_cut_blames_no_firewall() {
    let (category, _) = first_cause(
        "containerd: failed to start shim: read unix @->/run/lamp.sock: read: connection reset by peer",
    );
    assert_eq!(category, Category::Runtime);
}

#[test]
fn a_disks_resource_id_does_not_make_azure_the_speaker() {
    let (category, _) = first_cause(
        "E0301 10:00:00.000000 7 nestedpendingoperations.go:7] Operation failed: the lamp is in use for volume \
         \"kubernetes.io/azure-disk//subscriptions/1/resourceGroups/g/providers/Microsoft.Compute/disks/d\"",
    );
    assert_eq!(category, Category::Disk);
}

#[test]
fn an_exact_fault_of_the_workload_outranks_a_rule_that_only_says_what_broke() {
    for reason in [
        "invalid reference format",
        "pull access denied, repository does not exist: insufficient_scope: authorization failed",
    ] {
        let report =
            paste(format!("Warning  Failed  1m  kubelet  Failed to pull image \"shop/web:1\": {reason}"));
        assert_eq!((report.causes.len(), report.workload.len()), (0, 1), "{reason}: {:?}", report.causes);
    }
}

#[test]
fn an_indented_error_is_not_joined_to_the_line_above() {
    let report = paste(
        "    time=\"2025-03-04T10:00:08Z\" level=info msg=\"Lighting the lamp that stands in the hall\"\n    \
         time=\"2025-03-04T10:00:09Z\" level=error msg=\"The \\\"wick\\\" is short\"",
    );
    assert_eq!(report.unexplained.len(), 1);
}

#[test]
fn a_kill_for_memory_names_the_victim_and_who_held_the_memory() {
    let lines = [
        "[  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents oom_score_adj name",
        "[   4100]  1000  4100  9000000  1536000  4096000        0          -997 java",
        "[   4200]  1000  4200     9000     2560    40960        0          1000 nginx",
        "oom-kill:constraint=CONSTRAINT_NONE,nodemask=(null),global_oom,task=nginx,pid=4200,uid=1000",
        "Out of memory: Killed process 4200 (nginx) total-vm:36000kB, anon-rss:10240kB",
    ];
    for prefix in ["Mar  1 10:00:00 n kernel: [901.5] ", "[  901.512345] "] {
        let report = paste(lines.map(|line| format!("{prefix}{line}\n")).concat());
        let cause = &report.causes[0];
        assert!(cause.title.ends_with("killed nginx") && cause.why.contains("java (6000 MiB)"), "{cause:?}");
    }
}

const BUSY: &str = r#"E0301 10:00:00.000000 7 kubelet.go:7] "Failed to trim the wick" err="device or resource busy" pod="a/b""#;

#[test]
fn an_everyday_error_is_read_and_accuses_nobody() {
    for text in [
        BUSY,
        r#"time="2025-03-01T10:00:00Z" level=error msg="containerd: failed to trim the wick" error="file exists""#,
        "Mar  1 10:00:00 n kernel: lamp: probe failed: invalid argument",
    ] {
        let report = paste(text);
        assert_eq!((report.verdict, report.causes.len()), (Verdict::Inconclusive, 1), "{text}");
        assert!(report.causes[0].fix[0].starts_with("Act only if"), "{text}");
    }
}

#[test]
fn an_everyday_error_accuses_the_node_once_something_shows_harm() {
    for text in [
        BUSY.replacen('E', "F", 1),
        BUSY.replace("device or resource busy", "input/output error"),
        BUSY.replace("trim the wick", "create pod sandbox"),
        [BUSY; 3].join("\n"),
        format!("aks-web-1   NotReady   agent   25m   v1.29.4\n{BUSY}"),
        "Warning  Failed  2m  kubelet  containerd: failed to trim the wick: file exists".into(),
        "Error response from daemon: failed to trim the wick: file exists".into(),
    ] {
        assert!(paste(text.as_str()).verdict.is_problem(), "{text}");
    }
}

#[test]
fn a_routine_error_is_set_aside_unless_it_is_fatal() {
    let routine = BUSY.replace("device or resource busy", "context canceled");
    let report = paste(routine.as_str());
    assert_eq!((report.causes.len(), report.unexplained.len()), (0, 0));
    assert_eq!(&*report.dismissed[0].rule, "mode.routine");
    assert!(paste(routine.replacen('E', "F", 1)).dismissed.is_empty());
}

#[test]
fn a_title_has_the_words_of_a_structured_line_without_its_fields() {
    for (text, end) in [
        (BUSY, ": Failed to trim the wick: device or resource busy"),
        (
            &BUSY.replace("device or resource busy", "code = 5 desc = not found"),
            "wick: code = 5 desc = not found",
        ),
        (r#"level=fatal msg="Timeout while lighting \"a\"" subsys=lamp"#, r#": Timeout while lighting "a""#),
        (
            r#"level=fatal msg="Invalid wick" error="too short" size=2 subsys=lamp"#,
            ": Invalid wick: too short",
        ),
        (
            r#"E0301 10:00:00.000000 7 run.go:7] "command failed" err="failed to run Kubelet: no wick""#,
            ": no wick",
        ),
    ] {
        let (_, title) = first_cause(text);
        assert!(title.ends_with(end), "{title}");
    }
}

#[test]
fn calicos_prefix_gives_its_level_and_its_name() {
    assert_eq!(
        first_cause("2025-03-01 10:00:00.101 [FATAL][7] felix/lamp.go 7: The wick gave out").0,
        Category::Cni
    );
}

#[test]
fn a_pod_that_is_being_deleted_is_no_refusal_of_azures() {
    assert!(!paste(BUSY.replace("device or resource busy", "pod is being deleted")).verdict.is_problem());
}

#[test]
fn azures_layers_around_a_known_step_are_no_unknown_errors() {
    let report = paste(
        "(VMExtensionError_K8SAPIServerDNSLookupFail) Agents are unable to resolve Kubernetes API server name.\n\
         Code: VMExtensionError_K8SAPIServerDNSLookupFail\n\
         Message: Agents are unable to resolve Kubernetes API server name.",
    );
    assert_eq!((report.causes[0].category, report.unexplained.len()), (Category::Dns, 0));
}

#[test]
fn the_local_stub_is_not_named_as_the_dns_server() {
    for answer in ["no such host", "server misbehaving", "i/o timeout"] {
        let report = paste(format!("dial tcp: lookup mcr.microsoft.com on 127.0.0.53:53: {answer}"));
        let cause = &report.causes[0];
        assert!(!format!("{} {}", cause.title, cause.why).contains("127.0.0.53"), "{answer}");
    }
}

#[test]
fn a_pools_name_names_no_product() {
    for pool in ["arc", "hci", "capz"] {
        let report = paste(format!(
            "Mar  4 10:00:00 aks-{pool}-12345678-vmss000000 kubelet[7]: write /var/a: no space left on device"
        ));
        assert!(report.causes[0].fix[0].contains("reimage the node"), "{pool}");
    }
}

#[test]
fn a_full_disk_on_windows_gets_a_check_that_runs_there() {
    let report = paste(r"write C:\ProgramData\containerd\a: There is not enough space on the disk.");
    assert_eq!(report.causes[0].next_check.as_deref(), Some("Get-Volume"));
}

#[test]
fn a_pod_that_fits_nowhere_is_titled_by_the_reason_and_not_by_preemption() {
    let report = paste(
        "Warning  FailedScheduling  25s  default-scheduler  0/3 nodes are available: 3 Insufficient cpu. \
         preemption: 0/3 nodes are available: 3 No preemption victims found for incoming pod.",
    );
    assert!(report.workload[0].title.ends_with("3 Insufficient cpu"), "{}", report.workload[0].title);
}

#[test]
fn a_shells_own_exit_status_names_no_step() {
    let status = "VM has reported a failure when processing extension 'cse0'. Enable failed: failed to execute \
                  command: command terminated with exit status=2\n[stdout]\n\n[stderr]\n";
    let names_runtime =
        |text: String| format!("{:?}", paste(text).provisioning).contains("container runtime");
    assert!(names_runtime(status.into()));
    assert!(!names_runtime(format!("{status}/bin/sh: 1: Syntax error: Unterminated quoted string")));
}

#[test]
fn a_panic_takes_its_culprit_from_the_oops_above_it() {
    let oops = "[  80.100000] invalid opcode: 0000 [#1] SMP\n[  80.200000] RIP: 0010:scan_file+0x8e/0x1c0 [watcher]\n";
    let report = paste(format!("{oops}[  80.300000] Kernel panic - not syncing: Fatal exception"));
    assert_eq!(&*report.causes[0].title, "The kernel crashed in the module watcher");
}
