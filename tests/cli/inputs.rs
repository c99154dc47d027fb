//! However a node's logs are packed, and however they are read, the report is the same.

use serde_json::Value;

use crate::support::{
    BUNDLE, Files, HEALTHY, bundle, command, finish, gist, json, node, run, text_of, write_tree, zip,
};

fn without_input(mut report: Value) -> Value {
    report["input"].take();
    report
}

#[test]
fn threads_order_and_time_zone_do_not_show() {
    let folder = tempfile::tempdir().unwrap();
    let (mut files, reversed) = (node("out-of-memory"), folder.path().join("reversed.zip"));
    files.reverse();
    std::fs::write(&reversed, zip(&files)).unwrap();
    let expected = without_input(json(&["--jobs", "1", "testdata/nodes/out-of-memory"]));
    let elsewhere = [("TZ", "Pacific/Chatham"), ("LC_ALL", "tr_TR.UTF-8")];
    let run = finish(command().envs(elsewhere).args(["--jobs", "7", "--format", "json", text_of(&reversed)]));
    assert_eq!(without_input(serde_json::from_str(&run.stdout).unwrap()), expected);
}

#[test]
fn ordinary_repackings_give_the_same_diagnosis() {
    let files = node("bad-node-label");
    let renamed = |rename: fn(&str) -> String| {
        files.iter().map(|(name, bytes)| (rename(name), bytes.clone())).collect()
    };
    let recoded = |recode: fn(String) -> Vec<u8>| {
        let texts = files
            .iter()
            .filter_map(|(name, bytes)| Some((name.clone(), String::from_utf8(bytes.clone()).ok()?)));
        texts.map(|(name, text)| (name, recode(text))).collect()
    };
    let variants: [Files; 7] = [
        renamed(|name| format!("wrapper/{name}")),
        renamed(|name| name.replace('/', "\\").to_uppercase()),
        renamed(|name| name.rsplit('/').next().unwrap().into()),
        vec![("inner.zip".into(), zip(&files)), ("__MACOSX/._inner.zip".into(), vec![0, 5, 22, 7])],
        recoded(|text| text.replace('\n', "\r\n").into()),
        recoded(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        recoded(|text| (text + &"\0".repeat(4096)).into()),
    ];
    for (index, variant) in variants.iter().enumerate() {
        assert_eq!(gist(&bundle(variant)), gist(&bundle(&files)), "variant {index}");
    }
}

#[test]
fn a_line_in_both_syslog_and_messages_counts_once_and_rotations_add_up() {
    let count = |names: &[&str]| {
        let line = "Mar  4 10:00:09 aks-1 kernel: EXT4-fs (sda1): Remounting filesystem read-only\n";
        bundle(&names.iter().map(|name| (name.to_string(), line.repeat(2).into())).collect()).causes[0]
            .evidence[0]
            .count
    };
    assert_eq!(count(&["syslog", "messages"]), 2);
    assert_eq!(count(&["syslog", "syslog.1", "messages"]), 4);
}

#[test]
fn var_log_brings_its_siblings() {
    let root = "testdata/nodes/missing-identity-file";
    assert_eq!(without_input(json(&[&format!("{root}/var/log")])), without_input(json(&[root])));
}

#[test]
fn several_inputs_are_one_node() {
    let folder = tempfile::tempdir().unwrap();
    write_tree(
        folder.path(),
        &node("missing-identity-file").into_iter().filter(|(name, _)| name.ends_with("syslog")).collect(),
    );
    let run = finish(
        command()
            .args(["--format", "json", "-", text_of(&folder.path().join("var/log"))])
            .write_stdin("terminated with exit status=30"),
    );
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["provisioning"]["exit_code"], 30);
    assert_eq!(report["causes"][0]["category"], "identity");
    assert_eq!(
        report["causes"][0]["evidence"][0]["file"],
        format!("{}/var/log/syslog", folder.path().display())
    );
}

#[test]
fn a_bundle_can_come_on_stdin() {
    let run = finish(command().args(["--format", "json", "-"]).write_stdin(std::fs::read(BUNDLE).unwrap()));
    assert_eq!(without_input(serde_json::from_str(&run.stdout).unwrap()), without_input(json(&[BUNDLE])));
}

#[test]
fn a_stored_report_reads_back_in() {
    let folder = tempfile::tempdir().unwrap();
    let stored = folder.path().join("report.json");
    assert_eq!(run(&["--format", "json", "-o", text_of(&stored), BUNDLE]).status, 1);
    assert_eq!(run(&["-v", text_of(&stored)]).stdout, run(&["-v", BUNDLE]).stdout);
}

#[test]
fn bad_input_gets_one_sentence_and_status_2() {
    let folder = tempfile::tempdir().unwrap();
    write_tree(
        folder.path(),
        &vec![
            ("empty".into(), vec![]),
            ("shot".into(), b"\x89PNG\r\n\x1a\n\0\0".into()),
            ("docs/a.sh".into(), b"ls".into()),
        ],
    );
    for (name, expected) in [
        ("absent", "does not exist"),
        ("empty", "is empty"),
        ("shot", "image"),
        ("docs", "holds no node log"),
    ] {
        let run = run(&[text_of(&folder.path().join(name))]);
        assert_eq!((run.status, run.stdout.as_str(), run.stderr.lines().count()), (2, "", 1));
        assert!(run.stderr.contains(expected), "{}", run.stderr);
    }
    assert!(run(&["--max-bytes", "1K", BUNDLE]).stderr.contains("raise the limit with --max-bytes"));
    assert!(run(&["--format", "csv", BUNDLE]).stderr.contains("has no csv form"));
}

#[test]
fn no_arguments_print_help() {
    assert!(run(&[]).stderr.contains("Examples:"));
}

#[test]
fn several_nodes_are_not_blended_into_one() {
    for args in [&["testdata/nodes"][..], &[BUNDLE, HEALTHY]] {
        let run = run(args);
        assert!(run.status == 2 && run.stderr.contains("aks-triage batch"), "{}", run.stderr);
    }
    let trace = std::fs::read(format!("{HEALTHY}/var/log/azure/aks/cluster-provision.log")).unwrap();
    let earlier_copy = tempfile::tempdir().unwrap();
    std::fs::write(earlier_copy.path().join("cluster-provision.log"), &trace[..trace.len() / 2]).unwrap();
    assert_eq!(run(&[HEALTHY, text_of(earlier_copy.path())]).stderr, "");
}

#[test]
fn a_stored_report_is_never_scanned_as_a_log() {
    let stored = "testdata/stored/1/report.json";
    for args in [&[stored, BUNDLE][..], &[BUNDLE, "--baseline", stored]] {
        assert!(run(args).stderr.contains("report.json is a stored report"));
    }
    let rows = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&rows, r#"{"input":"a.zip","error":"it is empty"}"#).unwrap();
    assert!(run(&[text_of(rows.path())]).stderr.contains("use aks-triage merge"));
}

#[test]
fn a_baseline_that_failed_too_is_pointed_out() {
    let warns = |args: &[&str]| run(args).stdout.contains("not healthy either");
    assert!(warns(&[HEALTHY, "--baseline", BUNDLE]) && !warns(&[BUNDLE, "--baseline", HEALTHY]));
}
