//! The script for run-command, and its reply.

use super::*;

/// What the script prints for `root` when the command `shell` runs it.
pub fn printed_by(shell: &str, root: impl AsRef<Path>) -> String {
    let script = aks_triage().args(["ssh", "--print-script", "--root"]).arg(root.as_ref()).output().unwrap();
    let mut command = assert_cmd::Command::new("env");
    let output = command.args(shell.split(' ')).write_stdin(script.stdout).output().unwrap();
    assert_eq!(stderr(&output), "");
    assert!(output.stdout.len() < 4096 - "Enable succeeded: \n[stdout]\n\n[stderr]\n".len());
    String::from_utf8(output.stdout).unwrap()
}

fn diagnosed(digest: &str) -> Value {
    let message = format!("Enable succeeded: \n[stdout]\n{digest}\n[stderr]\n");
    let reply = serde_json::json!({"value": [{"code": "ProvisioningState/succeeded", "message": message}]});
    let mut command = assert_cmd::Command::from_std(aks_triage());
    report(&command.args(["-", "--format", "json"]).write_stdin(format!("{reply:#}")).output().unwrap())
}

#[test]
fn a_reply_gives_the_first_category_of_the_whole_tree() {
    for tree in trees() {
        let (whole, digest) = (local(&tree), diagnosed(&printed_by("sh", &tree)));
        assert_eq!(digest["causes"][0]["category"], whole["causes"][0]["category"], "{tree:?}");
        assert_lost(&digest, "digest");
        if whole["verdict"] == "healthy" {
            assert_eq!(digest["verdict"], "inconclusive", "{tree:?}");
        }
    }
}

#[test]
fn a_flood_of_errors_leaves_room_for_the_result() {
    let root = healthy_node();
    write(&root, "var/log/azure/aks/provision.json", r#"{ "ExitCode": "41", "Output": "" }"#);
    let lines = (1..500).map(|n| format!("error: {}\n", "é \"x\" ".repeat(n)));
    write(&root, "var/log/azure/cluster-provision.log", lines.collect::<String>() + "+ exit 41\n");
    let digest = printed_by("sh", &root);
    assert!(digest.contains("500|+ exit 41"), "{digest}");
    assert_eq!(diagnosed(&digest)["provisioning"]["exit_code"], 41);
}

#[test]
fn a_child_script_that_exits_well_does_not_end_the_run() {
    let root = healthy_node();
    write(&root, "var/log/azure/cluster-provision.log", "+ exit 0\n+ apt-get update\n");
    assert!(printed_by("sh", &root).contains("2|+ apt-get update"));
}

#[test]
fn secrets_are_masked_on_the_node() {
    let root = healthy_node();
    fs::remove_file(root.path().join("var/log/azure/aks/provision.json")).unwrap();
    let trace = "+ kubeadm join abc123.0123456789hidden\n\
                 + curl -x http://me:hidden@proxy.example:3128 https://a.example/b?sv=1&sig=hidden%3D\n\
                 + curl -H 'Authorization: Basic hidden' https://a.example\n\
                 + docker login -u me -p hidden registry.example\n\
                 + tool --client-secret=hidden --key LS0tLS1CRUdJTiBSU0EgUFJJhidden\n\
                 + echo a hidden word\n\
                 + PHRASE='a hidden word'\n\
                 error: {\"access_token\":\"hidden\"} for eyJhbGciOiJSUzI1NiJ9.hidden.x\n";
    write(&root, "var/log/azure/cluster-provision.log", trace);
    let digest = printed_by("sh", &root);
    assert!(!digest.contains("hidden"), "{digest}");
    assert_eq!(digest.lines().filter(|line| line.contains("***")).count(), 6, "{digest}");
}
