//! Whatever a release wrote, or a user wrote for it, must open whole in every later one.
//!
//! `testdata/stored/N` holds files in version N of the formats, as that release made or took them.

use serde_json::Value;

use crate::support::{command, finish, json, run};

const FIRST: &str = "testdata/stored/1";

fn assert_holds_all_of(opened: &Value, stored: &Value) {
    match stored {
        Value::Object(fields) => fields.iter().for_each(|(name, it)| assert_holds_all_of(&opened[name], it)),
        Value::Array(items) => {
            assert_eq!(opened.as_array().unwrap().len(), items.len());
            items.iter().enumerate().for_each(|(index, it)| assert_holds_all_of(&opened[index], it));
        }
        _ => assert_eq!(opened, stored),
    }
}

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{FIRST}/{name}")).unwrap()
}

#[test]
fn a_report_opens_whole_in_any_order_of_its_keys() {
    let stored: Value = serde_json::from_str(&read("report.json")).unwrap();
    assert_holds_all_of(&json(&[&format!("{FIRST}/report.json")]), &stored);
    let sorted = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&sorted, format!("{stored:#}")).unwrap();
    assert_holds_all_of(&json(&[sorted.path().to_str().unwrap()]), &stored);
}

#[test]
fn json_lines_merge_whole() {
    let rows =
        |text: &str| text.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()).collect::<Value>();
    let merged = run(&["merge", "--format", "jsonl", &format!("{FIRST}/rows.jsonl")]);
    assert_holds_all_of(&rows(&merged.stdout), &rows(&read("rows.jsonl")));
}

#[test]
fn a_capture_gives_the_diagnosis_of_its_node() {
    let (captured, node) =
        (json(&[&format!("{FIRST}/capture.zip")]), json(&["testdata/nodes/bad-node-label"]));
    assert_eq!(captured["causes"][0]["rule"], "kubelet.reserved-label");
    assert_eq!(
        (&captured["causes"], &captured["coverage"]["problems"]),
        (&node["causes"], &Value::Array(vec![]))
    );
}

#[test]
fn rule_files_give_their_results() {
    let rules = format!("{FIRST}/rules");
    let tested = run(&["--rules", &rules, "rules", "test"]);
    assert!(!tested.stdout.contains("corp."), "{}", tested.stdout);

    let diagnose = |times: u32| {
        let line = |nth| format!("Mar  4 10:0{nth}:00 aks-1 corp-audit[5]: the audit queue is full\n");
        let queue: String = (0..times).map(line).collect();
        let log = format!(
            "Mar  4 09:00:00 aks-1 kubelet[9]: event=\"NodeReady\"\n{queue}Mar  4 10:06:00 aks-1 cron[2]: tick\n"
        );
        finish(command().args(["--rules", &rules, "-"]).write_stdin(log))
    };
    assert_eq!(diagnose(4).status, 0);
    assert!(diagnose(5).stdout.starts_with("DEGRADED") && diagnose(5).stdout.contains("medium · corp.queue"));
}
