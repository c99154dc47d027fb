//! Whole reports, as their readers see them. `INSTA_UPDATE=always cargo test` accepts a change.

use crate::support::{BUNDLE, HEALTHY, json, run};

fn assert_report(name: &str, args: &[&str], status: i32) {
    let run = run(args);
    assert_eq!((run.status, run.stderr.as_str()), (status, ""));
    insta::assert_snapshot!(name, run.stdout);
}

#[test]
fn a_bundle() {
    assert_report("bundle", &[BUNDLE], 1);
    assert_report("bundle-verbose", &["-v", BUNDLE], 1);
    assert_report("bundle-timeline", &["timeline", BUNDLE], 1);
    assert_report("bundle-markdown", &["--format", "markdown", BUNDLE], 1);
}

#[test]
fn pasted_errors() {
    for name in ["exit-41", "exit-52", "exit-124"] {
        assert_report(name, &[&format!("testdata/errors/{name}.txt")], 1);
    }
}

#[test]
fn whole_nodes() {
    assert_report("healthy", &[HEALTHY], 0);
    for name in
        ["bad-node-label", "missing-identity-file", "out-of-memory", "silent-proxy", "unknown-command"]
    {
        assert_report(name, &[&format!("testdata/nodes/{name}")], 1);
    }
}

#[test]
fn a_binary_journal() {
    assert_report("journal", &["testdata/journal/crash-loop.journal.gz"], 1);
}

#[test]
fn where_the_time_went() {
    assert_report("time-limit-timeline", &["timeline", "testdata/nodes/silent-proxy"], 1);
    let timeline = json(&["timeline", "testdata/nodes/silent-proxy"]);
    let mut events = timeline["timeline"]["events"].as_array().unwrap().iter();
    assert_eq!(events.find(|event| event["kind"] == "failed-step").unwrap()["seconds"], 900.0);
}

#[test]
fn a_comparison() {
    assert_report("baseline", &["testdata/nodes/unknown-command", "--baseline", HEALTHY], 1);
}

#[test]
fn explanations() {
    assert_report("explain-124", &["explain", "124"], 0);
    assert_report("explain-name", &["explain", "err_cni_download_timeout"], 0);
    assert_report("explain-rule", &["explain", "dns.private-api-name"], 0);
    assert!(run(&["explain", "VMExtensionError_OutboundConnFail"]).stdout.contains("step.outbound-check"));
    assert_eq!(run(&["explain", "ERR_NO_SUCH_THING"]).status, 2);
}
