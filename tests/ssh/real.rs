//! With the real client and server, and the real tools of a node.

use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::fake::Fake;
use super::server::{Server, listen};
use super::*;

#[test]
#[ignore = "needs sshd"]
fn every_tree_is_diagnosed_as_it_is_locally() {
    let server = Server::start();
    for tree in trees() {
        let expected = local(&tree);
        for destination in ["node", "behind"] {
            assert_alike(&report(&server.capture(&tree, &[destination], &[])), &expected);
        }
    }
}

#[test]
#[ignore = "needs sshd"]
fn a_saved_capture_is_private_and_diagnosed_alike() {
    let (server, tree) = (Server::start(), &trees()[0]);
    let output = server.capture(tree, &["node", "--save", "node.zip"], &[]);
    let zip = server.folder.path().join("node.zip");
    assert!(stderr(&output).contains("unredacted"));
    assert_eq!(zip.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_alike(&local(&zip), &report(&output));
    assert_eq!(files_read(&local(&zip)), files_read(&report(&output)));
}

#[test]
#[ignore = "needs sshd"]
fn a_cut_connection_leaves_a_partial_diagnosis() {
    let (server, root) = (Server::start(), healthy_node());
    let line =
        |n: u64| format!("Mar  4 09:00:00 {NAME} cron[1]: {:x}\n", n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    write(&root, "var/log/syslog.1", (0..100_000).map(line).collect::<String>());
    assert_eq!(report(&server.capture(&root, &["node"], &[]))["verdict"], "healthy");

    let port = server.relay(200_000).to_string();
    let output = server.capture(&root, &["node", "--save", "cut.zip"], &["-p", &port]);
    let partial = report(&output);
    assert_eq!(output.status.code(), Some(3));
    assert_lost(&partial, "the connection dropped");
    assert_eq!(partial["coverage"]["problems"][0]["file"], "var/log/syslog.1");
    assert_eq!(partial["provisioning"]["exit_code"], 0);
    assert_alike(&local(server.folder.path().join("cut.zip")), &partial);
}

#[test]
#[ignore = "needs sshd"]
fn each_failure_to_log_in_has_its_advice() {
    let (server, root) = (Server::start(), healthy_node());
    let fails_with = |words| {
        for destination in ["node", "behind"] {
            assert_advises(&server.capture(&root, &[destination, "--save", "none.zip"], &[]), words);
        }
        assert!(!server.folder.path().join("none.zip").exists());
    };
    server.log_in_with("stranger");
    fails_with("the login was refused");
    server.log_in_with("user");
    server.trust("stranger");
    fails_with("the host key has changed");
    write(&server.folder, "known_hosts", "");
    fails_with("the host key is unknown");

    let silent = listen(|mut client| drop(io::copy(&mut client, &mut io::sink()))).to_string();
    assert_advises(&server.capture(&root, &["node", "--timeout", "1"], &["-p", &silent]), "timed out");
}

#[test]
#[ignore = "needs sshd"]
fn shell_syntax_stays_text() {
    let (server, root) = (Server::start(), healthy_node());
    let planted = server.folder.path().join("planted");
    let touch = format!("touch {}", planted.display());
    for text in [format!("node;{touch}"), format!("$({touch})"), format!("'`{touch}`'"), "-".into()] {
        assert_advises(&server.capture(&root, &[&text], &[]), "no SSH destination");
        assert_advises(&server.capture(&text, &["node"], &[]), "check --root");
    }
    let odd = server.folder.path().join("-a 'b' \"$(c)\" `d`;*\\\n");
    symlink(&root, &odd).unwrap();
    assert_eq!(report(&server.capture(&odd, &["node"], &[]))["verdict"], "healthy");
    assert!(!planted.exists());
}

#[test]
#[ignore = "needs sshd"]
fn several_nodes_give_a_fleet_report() {
    let (server, root) = (Server::start(), healthy_node());
    let fleet = report(&server.capture(&root, &["node", "behind", "no-such-user@node"], &[]));
    assert_eq!(["healthy", "duplicates", "errors"].map(|key| &fleet["totals"][key]), [1, 1, 1]);
}

#[test]
#[ignore = "needs busybox, dash and bash"]
fn the_scripts_run_under_other_shells_and_tools() {
    let tools = tempfile::tempdir().unwrap();
    assert!(Command::new("busybox").args(["--install", "-s"]).arg(tools.path()).status().unwrap().success());
    let only_busybox = format!("PATH={} sh", tools.path().display());
    for shell in [&only_busybox, "dash", "bash"] {
        // The script calls sh again.
        let fake = Fake::with_ssh("exec sh");
        fake.program("sh", &format!("exec env {shell}"));
        for tree in trees() {
            assert_alike(&report(&fake.capture(&tree, &["node"])), &local(&tree));
            assert_eq!(digest::printed_by(shell, &tree), digest::printed_by("sh", &tree), "{shell}");
        }
    }
}

#[test]
#[ignore = "needs journalctl"]
fn the_journal_comes_from_under_the_root() {
    let (fake, root) = (Fake::with_ssh("exec sh"), tempfile::tempdir().unwrap());
    fake::add_journal(root.path());
    let captured = report(&fake.capture(&root, &["node"]));
    assert!(files_read(&captured).iter().all(|file| file.starts_with("journalctl/")), "{captured}");
    assert!(files_read(&captured).contains(&"journalctl/kubelet.log"));
    assert!(files_read(&captured).contains(&"journalctl/journal.log"));
    let expected = local(&root);
    assert_eq!(captured["verdict"], expected["verdict"]);
    assert_eq!(captured["causes"][0]["rule"], expected["causes"][0]["rule"]);
}
