//! The whole process beside its peers, as ratios of paired runs. Needs bash; rows whose tool is absent say so.
#![allow(clippy::print_stdout, reason = "the table is the result")]

mod data;

use std::fmt::Write as _;
use std::fs;
use std::io::{Cursor, Write as _};
use std::path::Path;
use std::process::Command;

use aks_triage::{Input, internals};
use data::{Log, Result};

const OURS: &str = concat!(env!("CARGO_BIN_EXE_aks-triage"), " --format json");
const RG: &str = "rg --no-unicode --dfa-size-limit 100M -a -c -f patterns.txt";
const READ_CSV: &str = "python3 -c 'import csv, sys; sum(1 for _ in csv.reader(open(sys.argv[1])))'";
const JOURNAL_REMOTE: &str = "/lib/systemd/systemd-journal-remote";

#[derive(Clone, Copy)]
enum Clock {
    Cpu,
    Wall,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    if let [_, command, path] = &arguments[..]
        && command == "inflate"
    {
        return Ok(internals::inflate(&Input::path(path))?);
    }
    let (work, rules) = (tempfile::tempdir()?, Path::new(env!("CARGO_MANIFEST_DIR")).join("rules"));
    std::env::set_current_dir(work.path())?;
    write_nodes()?;
    write_patterns(&rules)?;
    write_journal()?;
    write_exports()?;

    let (ours, inflate) =
        (format!("{OURS} --jobs 2"), format!("{} inflate", std::env::current_exe()?.display()));
    let rows = [
        ("pasted error, wall / rg", Clock::Wall, format!("{ours} paste.txt"), format!("{RG} paste.txt")),
        (
            "9 MB bundle, CPU / (unzip | rg)",
            Clock::Cpu,
            format!("{ours} typical.zip"),
            format!("unzip -p typical.zip | {RG}"),
        ),
        (
            "270 MB bundle, CPU / (unzip | rg)",
            Clock::Cpu,
            format!("{ours} large.zip"),
            format!("unzip -p large.zip | {RG}"),
        ),
        (
            "270 MB bundle, wall / unzip -t",
            Clock::Wall,
            format!("{ours} large.zip"),
            "unzip -tq large.zip".into(),
        ),
        (
            "270 MB bundle, CPU / inflate alone",
            Clock::Cpu,
            format!("{ours} large.zip"),
            format!("{inflate} large.zip"),
        ),
        ("270 MB tree, CPU / rg", Clock::Cpu, format!("{ours} large"), format!("{RG} large")),
        (
            "one 270 MB file, wall on 1 thread / on 2",
            Clock::Wall,
            format!("{OURS} --jobs 1 quiet/syslog"),
            format!("{ours} quiet/syslog"),
        ),
        (
            "40% crash loop, CPU / quiet log",
            Clock::Cpu,
            format!("{ours} crash/syslog"),
            format!("{ours} quiet/syslog"),
        ),
        (
            "twice the rules, CPU / built-in rules",
            Clock::Cpu,
            format!("{ours} --rules more large.zip"),
            format!("{ours} large.zip"),
        ),
        (
            "journal, CPU / journalctl",
            Clock::Cpu,
            format!("{ours} node.journal"),
            "journalctl -o cat --file node.journal".into(),
        ),
        ("JSON export, wall / jq", Clock::Wall, format!("{ours} export.json"), "jq empty export.json".into()),
        (
            "CSV export, wall / Python's csv",
            Clock::Wall,
            format!("{ours} export.csv"),
            format!("{READ_CSV} export.csv"),
        ),
        (
            "2,000 bundles, wall / 200",
            Clock::Wall,
            format!("{ours} batch fleet"),
            format!("{ours} batch fleet/0"),
        ),
        (
            "2,000 bundles, CPU / 2,000 single runs",
            Clock::Cpu,
            format!("{ours} batch fleet"),
            format!("for b in fleet/*/*; do {ours} $b; done"),
        ),
    ];
    for (name, clock, left, right) in rows {
        println!(
            "{name:44} {}",
            ratio(clock, &left, &right)
                .map_or_else(|error| format!("not measured: {error}"), |it| format!("{it:.2}"))
        );
    }
    for input in ["typical.zip", "large.zip", "large", "node.journal", "batch fleet"] {
        println!(
            "{:44} {}",
            format!("peak MB, {input}"),
            peak_megabytes(&format!("{ours} {input}")).map_or("not measured".into(), |it| format!("{it:.0}"))
        );
    }
    Ok(())
}

/// The median of paired runs: as many as fit in about five seconds, and at least three.
fn ratio(clock: Clock, left: &str, right: &str) -> Result<f64> {
    let (start, mut ratios) = (std::time::Instant::now(), Vec::new());
    while ratios.len() < 3 || (start.elapsed().as_secs() < 5 && ratios.len() < 51) {
        ratios.push(seconds(clock, left)? / seconds(clock, right)?);
    }
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[ratios.len() / 2])
}

fn seconds(clock: Clock, command: &str) -> Result<f64> {
    let script = format!("TIMEFORMAT='%3R %3U %3S'; time ( {command} ) >/dev/null");
    let printed =
        String::from_utf8(Command::new("bash").env("LC_ALL", "C").args(["-c", &script]).output()?.stderr)?;
    let times: Vec<f64> = printed.split_whitespace().map_while(|time| time.parse().ok()).collect();
    match (clock, &times[..]) {
        (Clock::Wall, [wall, _, _]) => Ok(*wall),
        (Clock::Cpu, [_, user, system]) => Ok(user + system),
        _ => Err(printed.lines().next().unwrap_or_default().into()),
    }
}

fn peak_megabytes(command: &str) -> Result<f64> {
    let output = Command::new("/usr/bin/time").args(["-f", "%M"]).args(command.split(' ')).output()?;
    Ok(String::from_utf8(output.stderr)?.lines().last().ok_or("no output")?.parse::<f64>()? / 1024.0)
}

fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    path.as_ref().parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, bytes)?)
}

fn write_nodes() -> Result<()> {
    write("paste.txt", include_str!("../testdata/errors/exit-52.txt"))?;
    write("typical.zip", data::zip(&data::node(1, 9_000_000))?)?;
    let large = data::node(30, 9_000_000);
    write("large.zip", data::zip(&large)?)?;
    large.iter().try_for_each(|(name, bytes)| write(format!("large/{name}"), bytes))?;
    write("quiet/syslog", Log::new(0).syslog(270_000_000))?;
    write("crash/syslog", Log::new(40).syslog(270_000_000))?;
    let small = data::zip(&data::node(1, 2_000_000))?;
    for index in 0..2000 {
        // One more file makes each bundle a node of its own.
        let mut bundle = zip::ZipWriter::new_append(Cursor::new(small.clone()))?;
        bundle.start_file("etc/resolv.conf", zip::write::SimpleFileOptions::default())?;
        writeln!(bundle, "# {index}")?;
        write(format!("fleet/{}/{index}.zip", index / 200), bundle.finish()?.into_inner())?;
    }
    Ok(())
}

/// The built-in patterns for ripgrep, and as many new signals that differ from them in one letter.
fn write_patterns(rules: &Path) -> Result<()> {
    let (mut patterns, mut more) = (String::new(), String::new());
    let files = walkdir::WalkDir::new(rules)
        .into_iter()
        .flatten()
        .filter(|it| it.path().extension().is_some_and(|it| it == "toml"));
    let (named_group, long_text) =
        (regex::Regex::new(r"\(\?<\w+>")?, regex::Regex::new("([a-z ]{6})[a-z]([a-z ]{5})")?);
    for file in files {
        let table: toml::Table = fs::read_to_string(file.path())?.parse()?;
        for entry in table.values().filter_map(toml::Value::as_array).flatten() {
            let listed = entry
                .get("patterns")
                .and_then(toml::Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(toml::Value::as_str);
            for pattern in listed.map(|pattern| named_group.replace_all(pattern, "(?:")) {
                writeln!(patterns, "(?i){pattern}")?;
                let twin = toml::Value::from(long_text.replace_all(&pattern, "${1}q${2}").as_ref());
                let logs = entry.get("logs").map_or("[]".into(), ToString::to_string);
                writeln!(
                    more,
                    "[[signal]]\nid = 'twin{}'\npatterns = [{twin}]\nlogs = {logs}\nmatches = ['-']\nrejects = ['-']",
                    more.len()
                )?;
            }
        }
    }
    write("patterns.txt", patterns)?;
    write("more/twins.toml", more)
}

fn write_journal() -> Result<()> {
    let (mut log, mut export) = (Log::new(0), String::new());
    for index in 1..=150_000 {
        let (micros, tag, message) = log.entry();
        let (program, boot) = (tag.split('[').next().unwrap_or(tag), "a".repeat(32));
        writeln!(
            export,
            "__REALTIME_TIMESTAMP={micros}\n__MONOTONIC_TIMESTAMP={index}\n_BOOT_ID={boot}\n_HOSTNAME={}",
            data::HOST
        )?;
        writeln!(export, "SYSLOG_IDENTIFIER={program}\n_PID=7\nPRIORITY=6\nMESSAGE={message}\n")?;
    }
    write("journal.export", export)?;
    // Without the tool there is no journal, and its rows say so.
    let _ = Command::new(JOURNAL_REMOTE).args(["--output=node.journal", "journal.export"]).output();
    Ok(())
}

/// The same lines as `journalctl -o json` and Log Analytics give them.
fn write_exports() -> Result<()> {
    let (mut log, mut json, mut table) = (Log::new(0), String::new(), csv::Writer::from_path("export.csv")?);
    table.write_record(["TimeGenerated", "Computer", "ProcessName", "SyslogMessage"])?;
    for _ in 0..300_000 {
        let (micros, tag, message) = log.entry();
        let program = tag.split('[').next().unwrap_or(tag);
        let time = chrono::DateTime::from_timestamp_micros(micros).unwrap_or_default().to_rfc3339();
        table.write_record([&time, data::HOST, program, &message])?;
        let entry = serde_json::json!({
            "__REALTIME_TIMESTAMP": micros.to_string(), "_HOSTNAME": data::HOST, "SYSLOG_IDENTIFIER": program,
            "_PID": "7", "PRIORITY": "6", "MESSAGE": message,
        });
        writeln!(json, "{entry}")?;
    }
    table.flush()?;
    write("export.json", json)
}
