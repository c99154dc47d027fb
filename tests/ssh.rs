//! `aks-triage ssh`, end to end. The tests that need a real OpenSSH server are ignored; `.ci/ssh` runs them.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "ssh/digest.rs"]
mod digest;
#[path = "ssh/fake.rs"]
mod fake;
#[path = "ssh/real.rs"]
mod real;
#[path = "ssh/server.rs"]
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const NAME: &str = "aks-web-12345678-vmss000001";

fn aks_triage() -> Command {
    Command::new(env!("CARGO_BIN_EXE_aks-triage"))
}

/// The sample nodes, and the trees under `AKS_TRIAGE_CASES`.
fn trees() -> Vec<PathBuf> {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/nodes");
    let folders = [samples].into_iter().chain(std::env::var_os("AKS_TRIAGE_CASES").map(PathBuf::from));
    let entries = folders.flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let roots =
        entries.flat_map(|entry| [entry.join("input"), entry]).filter(|root| root.join("var/log").is_dir());
    let roots: Vec<_> = roots.map(|root| root.canonicalize().unwrap()).collect();
    assert!(!roots.is_empty());
    roots
}

/// The root of a node that became Ready.
fn healthy_node() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("bin")).unwrap();
    write(&root, "etc/hostname", NAME);
    write(&root, "var/log/azure/aks/provision.json", r#"{ "ExitCode": "0", "Output": "" }"#);
    let ready =
        format!("Mar  4 10:00:09 {NAME} kubelet[7]: \"Recording event message\" event=\"NodeReady\"\n");
    write(&root, "var/log/syslog", ready);
    root
}

fn write(root: impl AsRef<Path>, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = root.as_ref().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no report: {}", stderr(output)))
}

fn local(input: impl AsRef<Path>) -> Value {
    report(&aks_triage().args(["--format", "json"]).arg(input.as_ref()).output().unwrap())
}

fn files_read(report: &Value) -> Vec<&str> {
    report["coverage"]["read"].as_array().unwrap().iter().map(|it| it["file"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_alike(a: &Value, b: &Value) {
    for key in ["verdict", "node", "provisioning", "causes", "symptoms"] {
        assert_eq!(a[key], b[key], "{key} of {} and {}", a["input"], b["input"]);
    }
    assert_eq!(a["coverage"]["problems"], b["coverage"]["problems"]);
}

#[track_caller]
fn assert_lost(report: &Value, words: &str) {
    let problems = report["coverage"]["problems"].as_array().unwrap();
    let says_so = |it: &Value| it["decisive"] == true && it["what"].as_str().unwrap().contains(words);
    assert!(problems.iter().any(says_so), "{problems:?}");
    assert_ne!(report["verdict"], "healthy");
}

#[track_caller]
fn assert_advises(output: &Output, words: &str) {
    assert_eq!(output.status.code(), Some(2), "{}", stderr(output));
    // Asked for JSON, it gives the error there too, and no report.
    assert!(output.stdout.is_empty() || report(output)["error"].as_str().unwrap().contains(words));
    assert!(stderr(output).contains(words), "{}", stderr(output));
}
