//! Holds the generated documents, and the README's report, to the code.

use serde_json::Value;

use crate::support::{BUNDLE, HEALTHY, json, run};

fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn validator(path: &str) -> jsonschema::Validator {
    jsonschema::validator_for(&serde_json::from_str(&read(path)).unwrap()).unwrap()
}

#[test]
fn generated_documents_are_current() {
    for (what, path) in [
        ("rule-reference", "docs/rules.md"),
        ("rule-schema", "docs/rule-file.schema.json"),
        ("report-schema", "docs/report.schema.json"),
    ] {
        assert!(
            run(&["generate", what]).stdout == read(path),
            "run: cargo run -- generate {what} --output {path}"
        );
    }
}

#[test]
fn the_readme_shows_the_real_report() {
    assert!(
        read("README.md").contains(&run(&[BUNDLE]).stdout),
        "paste the report on {BUNDLE} into README.md"
    );
}

#[test]
fn real_reports_fit_their_schema() {
    let schema = validator("docs/report.schema.json");
    let inputs = ["testdata/nodes", "testdata/errors"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap());
    for input in inputs.map(|entry| entry.unwrap().path()) {
        let mut report = json(&[input.to_str().unwrap(), "--baseline", HEALTHY]);
        schema.validate(&report).unwrap();
        report["verdict"] = "fine".into();
        assert!(!schema.is_valid(&report));
    }
}

#[test]
fn rule_files_fit_their_schema() {
    let schema = validator("docs/rule-file.schema.json");
    let as_json = |text: &str| toml::from_str::<Value>(text).unwrap();
    let files = walkdir::WalkDir::new("rules").into_iter().map(|entry| entry.unwrap().into_path());
    for path in files.filter(|path| path.extension().is_some_and(|it| it == "toml")) {
        schema.validate(&as_json(&read(path.to_str().unwrap()))).unwrap();
    }
    assert!(schema.is_valid(&as_json("[[rule]]\nid = 'a'\nenabled = false")));
    assert!(!schema.is_valid(&as_json("[[rule]]\nid = 'a'")));
}
