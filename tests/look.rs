//! `show`, `grep`, `inspect`, `endpoints` and `explain`, end to end. `.ci/probe` runs the probe itself.
#![allow(clippy::unwrap_used)]

use std::io::{Cursor, Write};

use serde_json::Value;

const BUNDLE: &str = "testdata/aks_logs.zip";
const JOURNAL: &str = "testdata/journal/crash-loop.journal.gz";
const DATED: &str = "2024-06-13T01:00:00Z web-7 app[1]: oops one\n  oops under one\n\
                     2024-06-13T03:00:00Z web-7 app[1]: oops two at 10.1.2.3\n2024-06-13T05:00:00Z web-7 app[1]: oops three\n";

/// The exit status, stdout and stderr.
fn run_with(args: &[&str], stdin: impl Into<Vec<u8>>) -> (i32, String, String) {
    let output =
        assert_cmd::cargo::cargo_bin_cmd!("aks-triage").args(args).write_stdin(stdin).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn run(args: &[&str]) -> (i32, String, String) {
    run_with(args, "")
}

fn json(args: &[&str]) -> Value {
    serde_json::from_str(&run(&[args, &["--format", "json"]].concat()).1).unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn show_finds_each_quote_of_a_report() {
    let several = ["testdata/nodes/out-of-memory", "testdata/journal/variety.txt.gz"];
    for args in [&[BUNDLE][..], &[JOURNAL], &several, &["testdata/nodes/bad-node-label", "--anonymize"]] {
        let quote = &json(args)["causes"][0]["evidence"][0];
        let place = format!("{}:{} (3 times)", quote["file"].as_str().unwrap(), quote["line"]);
        let (inputs, flags): (Vec<&str>, Vec<&str>) = args.iter().partition(|it| !it.starts_with('-'));
        let shown = json(&[&["show", "-C1"], &inputs[..], &[&place], &flags].concat());
        assert_eq!((&shown["lines"][1]["line"], &shown["lines"][1]["match"]), (&quote["line"], &true.into()));
        let text = quote["text"].as_str().unwrap().trim_matches('…');
        assert!(shown["lines"][1]["text"].as_str().unwrap().contains(text), "{shown} {quote}");
    }
}

#[test]
fn show_says_why_it_has_no_such_line() {
    let twins = zip(&[("a/syslog", b"one\n"), ("b/syslog", b"two\n")]);
    for (place, why) in [
        ("syslog:1", "such as a/syslog or b/syslog"),
        ("b/syslog:2", "it ends at line 1"),
        ("messages:1", "inspect lists the logs"),
        ("syslog", "a file and a line from 1"),
    ] {
        let (status, stdout, stderr) = run_with(&["show", "-", place], twins.clone());
        assert!(status == 2 && stdout.is_empty() && stderr.contains(why), "{stderr}");
    }
}

#[test]
fn grep_prints_and_exits_as_grep_does() {
    let nested = zip(&[("inner.zip", &zip(&[("var/log/syslog", b"a\nOops (1\nb\nc\nd\noops\n")]))]);
    let grep = |args: &[&str]| {
        let (status, stdout, _) = run_with(&[&["grep"], args, &["-"]].concat(), nested.clone());
        (status, stdout.replace("inner.zip!/var/log/syslog", "F"))
    };
    assert_eq!(grep(&["-rn", "oops"]), (0, "F:6:oops\n".into()));
    assert_eq!(grep(&["-iC1", "oops"]), (0, "F-1-a\nF:2:Oops (1\nF-3-b\n--\nF-5-d\nF:6:oops\n".into()));
    assert_eq!(grep(&["-ic", "oops"]), (0, "F:2\n".into()));
    assert_eq!(grep(&["-F", "s (1"]), (0, "F:2:Oops (1\n".into()));
    assert_eq!(grep(&["s (1"]), (2, String::new()));
    assert_eq!(grep(&["absent", "--format", "json"]), (1, "{\"matches\": []}\n".into()));
}

#[test]
fn grep_does_not_call_a_word_absent_from_a_log_that_it_could_not_read() {
    let bundle = std::fs::read(BUNDLE).unwrap();
    assert_eq!(run_with(&["grep", "absent-word", "-"], &bundle[..]).0, 1);
    let (status, _, stderr) = run_with(&["grep", "absent-word", "-"], &bundle[..bundle.len() / 2]);
    assert!(status == 2 && !stderr.is_empty());
}

#[test]
fn grep_keeps_to_a_window() {
    let grep = |args: &[&str]| {
        run_with(&[&["grep", "-c", "oops", "-"], args].concat(), format!("oops first\n{DATED}"))
    };
    assert_eq!(grep(&["--since", "02:00", "--until", "2024-06-13 04:00"]).1, "stdin:1\n");
    assert_eq!(grep(&["--since", "3h"]).1, "stdin:2\n");
    let (_, early, note) = grep(&["--until", "02:00"]);
    assert!(early == "stdin:2\n" && note.contains("no time are left out (1)"), "{early} {note}");
    assert!(grep(&["--since", "2025-01-01"]).2.contains("outside its logs"));
}

#[test]
fn no_way_of_looking_shows_a_secret_or_an_aliased_name() {
    let log = format!("{DATED}+ TLS_BOOTSTRAP_TOKEN=abc123.0123456789abcdef\n");
    for args in [&["grep", ".", "-"][..], &["show", "-", "stdin:3"], &["inspect", "-"], &["endpoints", "-"]] {
        let (status, stdout, _) = run_with(&[args, &["--anonymize"]].concat(), log.clone());
        assert_eq!(status, 0);
        assert!(["0123456789abcdef", "web-7", "10.1.2.3"].iter().all(|it| !stdout.contains(it)), "{stdout}");
    }
    assert_eq!(run_with(&["grep", "abc123.0", "-"], log).0, 1);
}

#[test]
fn inspect_gives_each_log_its_kind_and_span() {
    let inspection = json(&["inspect", BUNDLE]);
    let log =
        inspection["logs"].as_array().unwrap().iter().find(|it| it["file"] == "var/log/syslog.2.gz").unwrap();
    assert_eq!(
        [&log["kind"], &log["start"], &log["end"]],
        ["system", "2024-07-08T12:41:37Z", "2024-07-08T13:21:37Z"]
    );
    assert_eq!(inspection["node"]["placement"]["address"], "10.224.0.173");
}

#[test]
fn endpoints_come_as_json_and_csv() {
    let list = json(&["endpoints", BUNDLE]);
    let states = ["acs-mirror.azureedge.net", "mcr.microsoft.com", "management.azure.com"].map(|host| {
        list["endpoints"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["host"] == host && it["port"] == 443)
            .unwrap()["state"]
            .clone()
    });
    assert_eq!(states, ["failed", "worked", "not-tried"]);
    let csv = run(&["endpoints", BUNDLE, "--format", "csv"]).1;
    assert!(csv.starts_with("host,port,purpose,state,"));
    assert_eq!(
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).count(),
        list["endpoints"].as_array().unwrap().len()
    );
}

#[test]
fn the_request_names_both_ends_and_the_times() {
    for format in ["markdown", "html"] {
        let page = run(&[BUNDLE, "--format", format]).1;
        let request = page.split_once("Request to the network owner").unwrap().1;
        let parts = ["10.224.0.173", "152.199.21.175", "06:49:08 UTC to 2024-08-01 06:49:53 UTC"];
        assert!(parts.iter().all(|it| request.contains(it)), "{request}");
    }
}

#[test]
fn a_probe_reads_the_same_inside_a_run_command_reply() {
    let output = "aks-triage probe of 2 hosts at 2025-03-04T10:00:00Z on aks-web-12345678-vmss000001;\n\
                  probe required mcr.microsoft.com:443 ok address=192.0.2.1 issuer=(Some CA);\n\
                  probe required packages.aks.azure.com:443 timed-out address=192.0.2.2;\n";
    let reply = serde_json::json!({"value": [{"message": format!("Enable succeeded: \n[stdout]\n{output}\n[stderr]\n")}]});
    let [plain, wrapped] = [output.to_owned(), reply.to_string()]
        .map(|text| serde_json::from_str::<Value>(&run_with(&["-", "--format", "json"], text).1).unwrap());
    assert_eq!(plain["probe"]["hosts"][1]["failure"], "timed out");
    for field in ["probe", "summary", "verdict"] {
        assert_eq!(plain[field], wrapped[field]);
    }
}

#[test]
fn explain_takes_a_number_for_a_code_only_when_it_is_one() {
    assert!(run(&["explain", "exit", "status=53"]).1.starts_with("exit 53"));
    assert!(!run(&["explain", "DNS", "server", "port", "53"]).1.contains("exit 53"));
    assert!(run(&["explain", "disk", "full"]).1.lines().next().unwrap().ends_with("disk.full"));
}

#[test]
fn an_export_has_its_times_and_keeps_its_line_numbers() {
    let export = "TimeGenerated [UTC],Computer,ProcessName,SyslogMessage\n\
                  \"6/13/2024, 5:00:00.000 AM\",web-7,app,oops three\n\
                  \"6/13/2024, 3:00:00.000 AM\",web-7,app,oops two\n\
                  \"6/13/2024, 1:00:00.000 AM\",web-7,app,oops one\n";
    let (_, found, _) = run_with(&["grep", "oops", "-", "--since", "02:00", "--until", "04:00"], export);
    assert!(found.contains(":3:") && found.ends_with("oops two\n") && found.lines().count() == 1, "{found}");
    let (_, inspection, _) = run_with(&["inspect", "-", "--format", "json"], export);
    let log = &serde_json::from_str::<Value>(&inspection).unwrap()["logs"][0];
    assert_eq!([&log["start"], &log["end"]], ["2024-06-13T01:00:00Z", "2024-06-13T05:00:00Z"]);
}
