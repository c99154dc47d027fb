use proptest::prelude::*;

use super::Severity::{Error, Fatal, Mention, Warning};
use super::*;
use crate::logs::Header;

fn severity(line: &str) -> Option<Severity> {
    let header = Header::parse(line.as_bytes());
    explicit(header.program, &line.as_bytes()[header.message_start..])
}

const LOGGED: [(&str, Severity); 13] = [
    ("kubelet[7]: E0301 10:00:00.000000 7 run.go:7] \"Lost it\"", Error),
    ("kubelet[7]: F1101 10:00:00.000000 7 run.go:7] gone", Fatal),
    ("containerd[8]: time=\"2024-03-01T10:00:00Z\" level=fatal msg=\"no INFO\"", Fatal),
    ("cns[9]: {\"level\": \"error\", \"msg\": \"pool\"}", Error),
    ("python3[5]: 2024-03-01T10:00:00Z ERROR ExtHandler goal state", Error),
    ("cloud-init[4]: util.py[CRITICAL]: stage", Fatal),
    ("systemd[1]: a.service: Main process exited, code=exited, status=1/FAILURE", Error),
    ("systemd[1]: Failed to start Kubelet.", Error),
    ("kernel: BUG: soft lockup - CPU#1 stuck for 23s!", Fatal),
    ("kernel: WARNING: CPU: 1 PID: 5 at net/core/dev.c:1 f+0x1/0x2", Warning),
    ("kernel: nf_conntrack: table full, dropping packet", Error),
    ("dockerd[3]: panic: assignment to entry in nil map", Fatal),
    ("python3[5]: KeyError: 'vmId'", Fatal),
];

#[test]
fn each_form_has_its_severity() {
    let pasted = [
        ("  Warning  FailedMount  3m  kubelet  volume \"a\"", Warning),
        ("  Ready   False   Fri, 01 Mar 2024   KubeletNotReady", Warning),
        ("  KernelDeadlock   True   Fri, 01 Mar 2024", Warning),
        ("(SubnetIsFull) Subnet a has 0 addresses", Error),
        ("ERROR CODE: SkuNotAvailable", Error),
        ("  \"code\": \"Conflict\",", Error),
        ("E: Broken packages", Error),
        ("    + FullyQualifiedErrorId : PathNotFound", Warning),
        ("Start-Service : The service did nothing.", Error),
        ("W0301 10:00:00.000000 7 a.go:7] failed to read: ERROR", Mention),
    ];
    for (line, expected) in LOGGED.into_iter().chain(pasted) {
        assert_eq!(severity(line), Some(expected), "{line}");
    }
    assert_eq!(severity("    + CategoryInfo : ObjectNotFound: (a) [], ItemNotFoundException"), Some(Warning));
}

#[test]
fn lines_that_only_look_alarming_are_not_errors() {
    for line in [
        "+ echo 'failed to download'",
        "  MemoryPressure  False  Fri, 01 Mar 2024  KubeletHasSufficientMemory",
        "  Normal  Pulled  3m  kubelet  image error: page",
        "systemd[1]: a.service: Main process exited, code=exited, status=0/SUCCESS",
        "I0301 10:00:00.000000 7 flags.go:64] FLAG: --stderrthreshold=ERROR",
        "DEBUG: starting",
        "\"code\": \"ProvisioningState/succeeded\",",
    ] {
        assert_eq!(severity(line), None, "{line}");
    }
}

#[test]
fn only_a_warning_or_bare_output_can_hint_at_a_failure() {
    for line in ["WARNING Daemon httplib does not support tunnels", "wal: max entry size limit exceeded"] {
        assert_eq!(hinted(line.as_bytes()), Some(Mention), "{line}");
    }
    for line in [
        "INFO Daemon timeout: 30",
        "$ grep error /var/log/syslog",
        "The disk is full",
        "state: up",
        "type: FilesystemCorruptionProblem",
        "KernelDeadlock=False: kernel has no deadlock",
    ] {
        assert_eq!(hinted(line.as_bytes()), None, "{line}");
    }
}

#[test]
fn every_logged_error_gets_a_closer_look() {
    for (line, _) in LOGGED {
        assert!(may_be_error(format!("Mar  1 10:00:00 n {line}").as_bytes()), "{line}");
    }
    assert!(may_be_error(b"Error: items[0]: it is odd"));
    assert!(!may_be_error(b"Mar  1 10:00:00 n systemd[1]: Started Session 4."));
}

#[test]
fn the_innermost_code_comes_with_its_message() {
    for text in [
        r#"{"code":"DeploymentFailed","message":"See below","details":[{"code":"NoRoom","message":"It is full."}]}"#,
        r#"StatusCode=400 -- Original Error: Code="NoRoom" Message="It is full." Target="a""#,
        "ERROR: (NoRoom) It is full.",
        "It is full. (Code: NoRoom)",
        "Code: NoRoom\nMessage: It is full.",
    ] {
        assert_eq!(&text[azure_code(text).unwrap()], "NoRoom", "{text}");
        assert_eq!(&text[azure_message(text).unwrap()], "It is full.", "{text}");
    }
    assert_eq!(azure_code("rpc error: code = Unavailable desc = gone"), None);
    assert!(continues("Code: NoRoom", "Message: It is full.") && !continues("Code: NoRoom", "Target: a"));
}

#[test]
fn people_write_prose_and_programs_do_not() {
    for line in [
        "> > I think the firewall failed to let it through",
        "We’re seeing no space left on device on two nodes",
        "Looks like DNS, could you check?",
        "Subject: RE: nodes cannot join",
        "Sometimes the kubelet cannot allocate memory after a few days",
        "Could the disk be full?",
        "Expected behavior: the kubelet should not report that it failed to start",
    ] {
        assert!(is_prose(line), "{line}");
    }
    for line in [
        "We are unable to serve this request due to an internal error",
        "Allocation failed. We do not have sufficient capacity for the requested VM size in this zone.",
        "The connection to the server a:443 was refused - did you specify the right host or port?",
        "Kubelet stopped posting node status.",
        "Mar  1 10:00:00 n app[3]: I cannot go on",
        "dial tcp 10.0.0.1:443: i/o timeout",
        "Failed to pull my image",
        "* TLSv1.3 (OUT), TLS handshake, Client hello (1):",
    ] {
        assert!(!is_prose(line), "{line}");
    }
}

#[test]
fn a_sentence_offers_the_output_that_it_quotes() {
    for line in ["I get `open /a: no such file` every time", "My node says: open /a: no such file"] {
        assert_eq!(&line[embedded_output(line).unwrap()], "open /a: no such file");
    }
    assert_eq!(embedded_output("I ran `kubectl get nodes` and it failed"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn ranges_lie_on_characters(text in "(Code|Message|NoRoom|I |error|[:=\"“”`()é \n]){0,24}") {
        for range in [azure_code(&text), azure_message(&text), embedded_output(&text)].into_iter().flatten() {
            prop_assert!(text.get(range).is_some());
        }
    }
}
