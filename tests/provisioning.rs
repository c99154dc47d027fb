//! Today's provisioning, where a rule's own examples cannot show it: quotes, advice, paths and whole nodes.
#![allow(clippy::unwrap_used, reason = "a test's helpers should fail loudly too")]

use std::fs;
use std::process::Command;

use serde_json::Value;

const TRACE: &str = "var/log/azure/cluster-provision.log";
const OPENS: &str = "+ '[' -f /opt/azure/containers/provision.complete ']'\n";

fn report(files: &[(&str, &str)]) -> Value {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_aks-triage"));
    serde_json::from_slice(&command.args(["--format", "json"]).arg(root.path()).output().unwrap().stdout)
        .unwrap()
}

fn traced(trace: &str) -> Value {
    report(&[(TRACE, &format!("{OPENS}{trace}"))])
}

#[test]
fn the_tools_error_is_quoted_and_the_bookkeeping_is_not() {
    let report = traced(
        "+ timeout 10 networkctl up eth2\nFailed to resolve interface eth2: No such device\n\
         a hint that follows\nand one more hint\nand yet another hint\n+ return 1\n\
         + echo 'Failed to bring up eth2'\nFailed to bring up eth2\n+ return 243\n+ ret=243\n\
         + mkdir -p /var/log/azure/Microsoft.Azure.Extensions.CustomScript/events/\n+ exit 243\n",
    );
    let quotes = report["causes"][0]["evidence"].as_array().unwrap();
    let evidence: String = quotes.iter().map(|quote| quote["text"].as_str().unwrap()).collect();
    assert!(evidence.contains("No such device") && !evidence.contains("mkdir"), "{evidence}");
}

#[test]
fn a_bare_exit_passes_on_the_last_status() {
    let report = traced("+ checkServiceHealth kubelet\nkubelet is in a failed state\n+ return 1\n+ exit\n");
    assert_eq!(report["provisioning"]["exit_code"], 1);
    assert_eq!(report["causes"][0]["category"], "kubelet");
    assert_eq!(traced("+ tidy\n+ return 0\n+ exit\n")["provisioning"]["exit_code"], Value::Null);
}

#[test]
fn a_runtime_that_never_became_ready_is_blamed_under_any_code() {
    for code in [84, 119, 153, 233] {
        let report =
            traced(&format!("+ timeout 1 ctr version\ncontainerd did not become ready\n+ exit {code}\n"));
        assert_eq!(report["causes"][0]["category"], "runtime", "{code}");
    }
}

#[test]
fn an_argument_is_never_named_as_the_failed_step() {
    let report = traced("+ retrycmd_if_failure 1 1 1 --encryption-key swordfish\n+ exit 1\n");
    let named = format!("{} {}", report["summary"], report["provisioning"]["failed_step"]);
    assert!(named.contains("retrycmd_if_failure") && !named.contains("swordfish"), "{named}");
}

#[test]
fn only_the_provisioning_handlers_status_file_gives_a_code() {
    let status = r#"[{"status":{"formattedMessage":{"message":"command terminated with exit status=50"}}}]"#;
    let code = |handler: &str| {
        report(&[(&format!("var/lib/waagent/{handler}/status/0.status"), status)])["provisioning"]["exit_code"].clone()
    };
    assert_eq!(code("Microsoft.Azure.Extensions.CustomScript-2.1.10"), 50);
    assert_eq!(code("Microsoft.OSTCExtensions.CustomScriptForLinux-1.5.5"), Value::Null);
}

#[test]
fn an_isolated_cluster_is_never_told_to_open_a_public_host() {
    let errors = ["lookup HOST on 10.1.0.4:53: no such host", "dial tcp 20.1.2.3:443: i/o timeout", "EOF"];
    for host in ["team.azurecr.io", "mcr.microsoft.com", "packages.aks.azure.com"] {
        for error in errors.map(|error| error.replace("HOST", host)) {
            let report = traced(&format!(
                "+ oras_login_with_kubelet_identity team.azurecr.io 0 1\n+ ret=0\n\
                 + timeout 60 oras pull {host}/kubelet:1\nError: Get \"https://{host}/v2/\": {error}\n+ exit 207\n"
            ));
            let causes = report["causes"].as_array().unwrap();
            let is_for_isolated = |cause: &Value| cause["rule"].as_str().unwrap().starts_with("isolated.");
            assert!(!causes.is_empty() && causes.iter().all(is_for_isolated), "{host}: {error}: {causes:?}");
        }
    }
}

#[test]
fn a_failed_secure_bootstrap_matters_only_if_the_node_did_not_join() {
    let failure = (
        "var/log/azure/aks/secure-tls-bootstrap.log",
        r#"{"level":"error","msg":"failed to bootstrap","error":"GetCSRFailure: empty hostname is invalid"}"#,
    );
    let finished = format!("{OPENS}Custom script finished.\n");
    let ready =
        "Jun  3 10:00:00 aks-web-1 kubelet[9]: \"Recording event message for node\" event=\"NodeReady\"\n";
    assert_eq!(report(&[(TRACE, &finished), failure])["causes"][0]["rule"], "bootstrap.local-fault");
    assert_eq!(report(&[(TRACE, &finished), failure, ("var/log/syslog", ready)])["verdict"], "healthy");
}
