use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::LazyLock;

use aks_triage::report::Report;
use aks_triage::{Error, Input, Options, Rules};
use assert_cmd::Command;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub const BUNDLE: &str = "testdata/aks_logs.zip";
pub const HEALTHY: &str = "testdata/nodes/healthy";

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::builtin().unwrap());

/// Names and contents.
pub type Files = Vec<(String, Vec<u8>)>;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn command() -> Command {
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("aks-triage");
    command.env_remove("CLICOLOR_FORCE");
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn run(args: &[&str]) -> Run {
    finish(command().args(args))
}

pub fn json(args: &[&str]) -> Value {
    serde_json::from_str(&finish(command().args(["--format", "json"]).args(args)).stdout).unwrap()
}

pub fn try_diagnose(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Report, Error> {
    aks_triage::diagnose(&[Input::bytes(name, bytes.into())], &RULES, &Options::default())
}

pub fn paste(text: impl Into<Vec<u8>>) -> Report {
    try_diagnose("error.txt", text).unwrap()
}

pub fn bundle(files: &Files) -> Report {
    try_diagnose("aks_logs.zip", zip(files)).unwrap()
}

/// The verdict, the exit code and the rules of the causes, as one line.
pub fn gist(report: &Report) -> String {
    let code = report.provisioning.exit_code.map_or("-".into(), |code| code.to_string());
    let rules: String = report.causes.iter().map(|cause| format!(" {}", cause.rule)).collect();
    format!("{} {code}{rules}", report.verdict)
}

/// The sample node `name`, in order of path.
pub fn node(name: &str) -> Files {
    let root = Path::new("testdata/nodes").join(name);
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    let file = |path: &Path| {
        (path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"), std::fs::read(path).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| file(entry.path())).collect()
}

pub fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn write_tree(root: &Path, files: &Files) {
    for (name, bytes) in files {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), bytes).unwrap();
    }
}

pub fn text_of(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(41), failure_persistence: None, ..Config::default() }
}
