//! tools/upstream, on a made-up checkout. It needs Python 3.11.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a test's helpers should fail loudly too")]

use std::fs;
use std::process::Command;

const HELPERS: &str = r#"ERR_OUTBOUND_CONN_FAIL=50 # a known code
wait() {
    echo "Waiting, which is no failure"
    start || exit 4
    echo "containerd did not become ready" >&2
    return 1
}
# echo "A comment"; exit 1
"#;
const COLLECTOR: &str = "GLOBS+=(/var/log/syslog*)\nGLOBS+=(/etc/fstab)\n";
const WINDOWS: &str = "$global:WINDOWS_CSE_ERROR_UNKNOWN=1\n";

/// The exit status, and each line printed without its folder.
fn upstream(helpers: &str, collector: &str) -> (i32, Vec<String>) {
    let checkout = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("parts/linux/cloud-init/artifacts/cse_helpers.sh", helpers),
        ("parts/linux/cloud-init/artifacts/aks-log-collector.sh", collector),
        ("parts/windows/windowscsehelper.ps1", WINDOWS),
    ] {
        let path = checkout.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/upstream"));
    let output =
        command.arg(checkout.path()).args(["--binary", env!("CARGO_BIN_EXE_aks-triage")]).output().unwrap();
    let listed = String::from_utf8(output.stdout).unwrap().replace("parts/linux/cloud-init/artifacts/", "");
    (output.status.code().unwrap(), listed.lines().map(String::from).collect())
}

#[test]
fn what_is_known_or_excused_is_not_listed() {
    assert_eq!(upstream(HELPERS, COLLECTOR), (0, Vec::new()));
}

#[test]
fn a_new_code_file_or_message_is_listed_with_its_place() {
    let helpers =
        format!("{HELPERS}ERR_OUTBOUND_CONN_FAIL=250\necho \"Failed to align ${{part}}\"\nexit $ERR_FLUX\n");
    let (status, listed) =
        upstream(&helpers, &format!("{COLLECTOR}collectToZip collect/flux.json flux -j\n"));
    let expected = [
        "cse_helpers.sh:9: code: ERR_OUTBOUND_CONN_FAIL=250",
        "aks-log-collector.sh:3: file: collect/flux.json",
        "cse_helpers.sh:10: message: Failed to align ${part}",
    ];
    assert_eq!((status, listed), (1, expected.map(String::from).to_vec()));
}

#[test]
fn scripts_that_it_can_no_longer_read_are_no_clean_result() {
    assert_eq!(upstream(HELPERS, "collect --all\n"), (2, Vec::new()));
}
