//! Rules of the user's own, as the guide describes them.

use tempfile::TempDir;

use crate::support::{BUNDLE, command, finish, json, run, text_of};

fn folder_with(file: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.toml"), file).unwrap();
    folder
}

fn examples_in_the_guide() -> String {
    let guide = std::fs::read_to_string("docs/writing-rules.md").unwrap();
    guide.split("```toml").skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

#[test]
fn the_guides_examples_work() {
    let switched_off = "[[rule]]\nid = 'dns.localdns-unhealthy'\nenabled = false";
    let folder = folder_with(&(examples_in_the_guide() + switched_off));
    let rules = ["--rules", text_of(folder.path())];
    let tested = finish(command().args(rules).args(["rules", "test"]));
    assert!(!tested.stdout.contains("mine.toml"), "{}", tested.stdout);
    let list = finish(command().args(["rules", "list"]).args(rules)).stdout;
    assert!(list.contains("corp.agent-blocks-kubelet") && !list.contains("dns.localdns-unhealthy"));
    let run = finish(command().args(rules).arg("-").write_stdin("corp-guard: blocked execution of /bin/x"));
    assert!(run.stdout.contains("The security agent blocks /bin/x"));
}

#[test]
fn a_log_line_cannot_plant_a_command() {
    let folder = folder_with(&examples_in_the_guide());
    let line = "corp-guard: blocked execution of /x;$(reboot)";
    let run = finish(command().args(["--rules", text_of(folder.path()), "-"]).write_stdin(line));
    assert!(run.stdout.contains("Add FILE to the agent's list"), "{}", run.stdout);
}

#[test]
fn a_failing_example_fails_the_test() {
    let folder = folder_with(&examples_in_the_guide().replace("allowed execution", "blocked execution"));
    let run = run(&["rules", "test", "--rules", text_of(folder.path())]);
    assert!(
        run.status == 1
            && run.stdout.contains("mine.toml:4: corp.agent-blocks-kubelet: it is a cause in its near miss")
    );
}

#[test]
fn with_its_rule_off_a_baseline_still_finds_the_line() {
    let folder = folder_with("[[rule]]\nid = 'tls.untrusted-issuer'\nenabled = false");
    let report = json(&["--rules", text_of(folder.path()), BUNDLE, "--baseline", "testdata/nodes/healthy"]);
    assert_ne!(report["causes"][0]["rule"], "tls.untrusted-issuer");
    let first_three = &report["baseline"]["lines"].as_array().unwrap()[..3];
    assert!(
        first_three.iter().any(|line| line["text"].as_str().unwrap().contains("unable to get local issuer"))
    );
}

#[test]
fn a_broken_file_stops_the_run_at_its_line() {
    let folder = folder_with("\n\n[[rule]\n");
    let run = run(&["--rules", text_of(folder.path()), BUNDLE]);
    assert!(run.status == 2 && run.stderr.contains("mine.toml:3: "), "{}", run.stderr);
}

#[test]
fn a_users_rule_fires_whoever_seems_to_have_printed_the_line() {
    let folder = folder_with(&examples_in_the_guide().replace("\"os\"", "\"identity\""));
    let line = "corp-guard: blocked execution of /opt/bitnami/redis";
    let run = finish(command().args(["--rules", text_of(folder.path()), "-"]).write_stdin(line));
    assert!(run.status == 1 && run.stdout.contains("corp.agent-blocks-kubelet"), "{}", run.stdout);
}

#[test]
fn a_users_workload_speaks_in_a_nodes_log() {
    let folder = folder_with(
        "version = 2\n[[program]]\nid = 'corp.job'\nname = 'the job'\ntags = ['corp-job']\ndepth = 0\n\
         category = 'unknown'\nscope = 'workload'\nwhy = 'W.'\nfix = 'F.'\nnext_check = 'true'\n\
         matches = ['corp-job[7]: error: no luck']",
    );
    let line = "Mar  4 10:00:00 aks-1 corp-job[7]: error: open /data/a: permission denied";
    let run = finish(command().args(["--rules", text_of(folder.path()), "-"]).write_stdin(line));
    assert!(run.stdout.contains("The job is denied"), "{}", run.stdout);
}
