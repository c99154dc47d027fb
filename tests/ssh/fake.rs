//! With an `ssh` that runs the script on this machine.

use std::io;
use std::os::unix::fs::symlink;

use super::*;

/// A folder of programs that comes first on the PATH, and is the working directory.
pub struct Fake(TempDir);

impl Fake {
    pub fn with_ssh(script: &str) -> Self {
        let fake = Self(tempfile::tempdir().unwrap());
        fake.program("ssh", script);
        fake.program("sudo", "exit 1");
        fake
    }

    pub fn program(&self, name: &str, script: &str) {
        // A file that this process has just written cannot be run while another test's child inherits it.
        let text = write(&self.0, "text", format!("#!/bin/sh\n{script}\n"));
        assert!(Command::new("install").arg(text).arg(self.path(name)).status().unwrap().success());
    }

    pub fn capture(&self, root: impl AsRef<Path>, arguments: &[&str]) -> Output {
        let mut command = aks_triage();
        command.env("PATH", format!("{}:/usr/bin:/bin", self.0.path().display())).current_dir(&self.0);
        command
            .args(["ssh", "--format", "json", "--root"])
            .arg(root.as_ref())
            .args(arguments)
            .output()
            .unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

/// Gives `root` the journal of a kubelet in a crash loop, behind an absolute link.
pub fn add_journal(root: &Path) {
    let mut journal = Vec::new();
    let packed = &include_bytes!("../../testdata/journal/crash-loop.journal.gz")[..];
    io::copy(&mut flate2::read::GzDecoder::new(packed), &mut journal).unwrap();
    write(root, "mnt/journal/0123/system.journal", journal);
    fs::create_dir_all(root.join("var/log")).unwrap();
    symlink("/mnt/journal", root.join("var/log/journal")).unwrap();
}

#[test]
fn banners_change_nothing() {
    let fake =
        Fake::with_ssh("printf 'Authorized use only'; echo 'Permission denied (ha)' >&2; sh; echo Bye");
    for tree in trees() {
        let captured = report(&fake.capture(&tree, &["node", "--save", "node.zip"]));
        assert_alike(&captured, &local(&tree));
        assert_alike(&captured, &local(fake.path("node.zip")));
    }
}

#[test]
fn an_interrupted_capture_leaves_no_file_behind() {
    let (fake, folder) = (Fake::with_ssh("kill -TERM $PPID"), tempfile::tempdir().unwrap());
    let zip = folder.path().join("node.zip");
    assert_eq!(fake.capture("/", &["node", "--save", zip.to_str().unwrap()]).status.code(), None);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn links_and_pipes_are_treated_as_in_a_local_run() {
    let (fake, root, outside) = (Fake::with_ssh("exec sh"), healthy_node(), tempfile::tempdir().unwrap());
    let link = |target: &Path, name: &str| symlink(target, root.path().join(name)).unwrap();
    write(&root, "var/log/azure/aks/cluster-provision.log", "+ exit 0\n");
    link("/var/log/azure/aks/cluster-provision.log".as_ref(), "var/log/azure/cluster-provision.log");
    write(&root, "data/agent/a b/status/1.status", "[]");
    fs::create_dir(root.path().join("var/lib")).unwrap();
    link("../../../../data/agent".as_ref(), "var/lib/waagent");
    link(&write(&outside, "secret", "not the node's"), "var/log/cloud-init.log");
    link("dmesg".as_ref(), "var/log/dmesg");
    assert!(Command::new("mkfifo").arg(root.path().join("var/log/kern.log")).status().unwrap().success());

    let (captured, expected) = (report(&fake.capture(&root, &["node"])), local(&root));
    assert_eq!(captured["coverage"]["read"], expected["coverage"]["read"]);
    assert!(files_read(&captured).contains(&"var/lib/waagent/a b/status/1.status"));
    assert_lost(&captured, "pipe");
    assert_lost(&captured, "not under the root");
}

#[test]
fn a_file_is_read_to_the_length_that_it_had() {
    let (fake, root) = (Fake::with_ssh("exec sh"), healthy_node());
    let expected = local(&root);
    fake.program("wc", "/usr/bin/wc \"$@\"; echo more >>var/log/syslog.1");
    write(&root, "var/log/syslog.1", "");
    let captured = report(&fake.capture(&root, &["node"]));
    assert_alike(&captured, &expected);
    let read = captured["coverage"]["read"].as_array().unwrap().last().unwrap()["bytes"].as_u64().unwrap();
    assert_eq!(read + 5, root.path().join("var/log/syslog.1").metadata().unwrap().len());
}

#[test]
fn a_stalled_node_is_diagnosed_in_part_and_replaces_no_saved_file() {
    // Everything arrives but the last frame, and then the line stays open.
    let (fake, root) = (Fake::with_ssh("sh | sed '$d'; exec sleep 600"), healthy_node());
    fs::write(fake.path("node.zip"), "an earlier capture").unwrap();
    let captured = report(&fake.capture(&root, &["node", "--timeout", "5", "--save", "node.zip"]));
    assert_lost(&captured, "time ran out");
    assert_eq!(fs::read(fake.path("node.zip")).unwrap(), b"an earlier capture");
    assert_alike(&local(fake.path("node.partial-1.zip")), &captured);
}

#[test]
fn a_journal_that_journalctl_cannot_open_is_sent_as_it_is() {
    let (fake, root) = (Fake::with_ssh("exec sh"), tempfile::tempdir().unwrap());
    fake.program("journalctl", "exit 1");
    add_journal(root.path());
    let captured = report(&fake.capture(&root, &["node"]));
    assert_eq!(files_read(&captured), ["var/log/journal/0123/system.journal"]);
    assert_eq!(captured["verdict"], local(&root)["verdict"]);
}

#[test]
fn a_failing_journalctl_is_a_loss() {
    let (fake, root) = (Fake::with_ssh("exec sh"), healthy_node());
    fake.program("journalctl", "[ \"$2\" = --lines=0 ]");
    add_journal(root.path());
    assert_lost(&report(&fake.capture(&root, &["node"])), "journalctl failed");
}

#[test]
#[cfg(target_os = "linux")]
fn state_is_taken_from_a_live_node_alone_and_no_command_can_stall_it() {
    let (fake, root) = (Fake::with_ssh("exec sh"), healthy_node());
    for program in ["ip", "systemctl", "sysctl", "cat", "crictl", "iptables", "nft", "conntrack"] {
        fake.program(program, &format!("echo \"{program} $*\" >>'{}'", fake.path("ran").display()));
    }
    fake.program("df", "[ \"$1\" = -ilP ] || echo '/dev/root 900 900 0 100% /'");
    fake.program("ss", "exec sleep 600");
    assert_eq!(report(&fake.capture(&root, &["node"]))["verdict"], "healthy");
    assert!(!fake.path("ran").exists());

    symlink("/proc", root.path().join("proc")).unwrap();
    let captured = report(&fake.capture(&root, &["node", "--save", "node.zip"]));
    assert_eq!(captured["causes"][0]["rule"], "disk.no-space-left");
    assert_eq!(captured["coverage"]["problems"][0]["what"], "its command took too long, and was stopped");
    assert_alike(&captured, &local(fake.path("node.zip")));
    let ran = fs::read_to_string(fake.path("ran")).unwrap();
    assert!(ran.contains("crictl pods -o json"), "{ran}");
    // This root shows no loaded module.
    assert!(["nft ", "conntrack -S", "iptables -L"].iter().all(|command| !ran.contains(command)), "{ran}");
}

#[test]
fn nothing_may_prompt_and_host_keys_stay_checked() {
    let (fake, root) = (Fake::with_ssh("echo \"$*\" >ssh.txt; exec sh"), healthy_node());
    fake.program("id", "echo 1000");
    fake.program("sudo", "echo \"$*\" >>sudo.txt; shift; exec \"$@\"");
    assert_eq!(fake.capture(&root, &["me@node", "--", "-p", "2222"]).status.code(), Some(0));
    let ssh = fs::read_to_string(fake.path("ssh.txt")).unwrap();
    assert!(ssh.starts_with("-p 2222 ") && ssh.ends_with("BatchMode=yes -T -- me@node sh\n"), "{ssh}");
    assert!(!ssh.contains("HostKey") && !ssh.contains("KnownHosts"), "{ssh}");
    assert_eq!(fs::read_to_string(fake.path("sudo.txt")).unwrap(), "-n sh -c :\n-n sh\n");
}

#[test]
fn failures_before_a_shell_have_their_advice() {
    let root = healthy_node();
    for (said, advice) in [
        ("ssh: Could not resolve hostname node: Name or service not known", "private IP address"),
        ("ssh: connect to host node port 22: Connection timed out", "port 22 is allowed"),
        ("ssh: connect to host node port 22: Connection refused", "--print-script"),
        ("something new", "ssh said: something new"),
    ] {
        assert_advises(
            &Fake::with_ssh(&format!("echo '{said}' >&2; exit 255")).capture(&root, &["node"]),
            advice,
        );
    }
    let without_ssh = aks_triage().env("PATH", root.path()).args(["ssh", "node"]).output().unwrap();
    assert_advises(&without_ssh, "install the OpenSSH client");
}

#[test]
fn a_bad_request_fails_before_ssh_runs() {
    let (fake, root) = (Fake::with_ssh("touch ran"), healthy_node());
    assert_advises(&fake.capture(&root, &["node", "--save", "no/such.zip"]), "folder does not exist");
    assert_advises(&fake.capture(&root, &["node", "--save", "a", "--output", "a"]), "another --output");
    assert_advises(&fake.capture(&root, &["node $(id)"]), "no SSH destination");
    assert!(!fake.path("ran").exists());
}

#[test]
fn an_anonymized_fleet_names_no_destination() {
    let fake = Fake::with_ssh("echo 'ssh: connect to host db.contoso.com port 22: Connection refused' >&2");
    let fleet = report(&fake.capture(healthy_node(), &["db.contoso.com", "contoso-2", "--anonymize"]));
    assert_eq!(fleet["totals"]["errors"], 2);
    assert!(!fleet.to_string().contains("contoso"), "{fleet}");
}

#[test]
fn several_nodes_are_captured_at_once_and_saved_apart() {
    // Each waits for the other.
    let meet = "for word; do host=$last last=$word; done; touch \"$host.came\"\n\
                until [ -e a.came ] && [ -e b:1.came ]; do sleep 0.1; done; exec sh";
    let (fake, root) = (Fake::with_ssh(meet), healthy_node());
    let output = fake.capture(&root, &["a", "b:1", "a", "not one", "--save", "logs"]);
    assert_eq!(
        ["healthy", "duplicates", "errors"].map(|key| report(&output)["totals"][key].clone()),
        [1, 1, 1]
    );
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(fs::read_dir(fake.path("logs")).unwrap().count(), 2);
    assert_eq!(local(fake.path("logs/b%3A1.zip"))["verdict"], "healthy");
}
