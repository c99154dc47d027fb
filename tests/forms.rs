//! One story, written in every export form, gets one diagnosis, and each quote stands on the line that it names.
#![allow(clippy::unwrap_used)]

use std::sync::LazyLock;

use aks_triage::report::Report;
use aks_triage::{Input, Options, Rules};
use chrono::{DateTime, FixedOffset, TimeDelta, Utc};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const HOST: &str = "aks-web-40318876-vmss000002";
const COLUMNS: [&str; 6] =
    ["Computer", "ProcessID", "ProcessName", "SyslogMessage", "TableName", "TimeGenerated"];
const ISO: &str = "%FT%T%.3fZ";

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::builtin().unwrap());

/// What happens some time after the node has joined.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Quiet,
    BadFlag,
    NoDns,
    FullTable,
}

#[derive(Clone, Debug)]
struct Entry {
    time: DateTime<Utc>,
    uptime: i64,
    program: &'static str,
    message: String,
}

fn story(boot: DateTime<Utc>, quiet_minutes: i64, ending: Ending) -> Vec<Entry> {
    let mut entries = Vec::new();
    // A message is a format for its own time.
    let mut say = |uptime: i64, program, message: &str| {
        let time = boot + TimeDelta::seconds(uptime);
        entries.push(Entry { time, uptime, program, message: time.format(message).to_string() });
    };
    let klog = |level, text| format!("{level}%m%d %T%.6f    21 kubelet.go:70] {text}");
    let probe =
        klog('I', r#""SyncLoop (probe)" probe="readiness" status="ready" pod="kube-system/coredns-1""#);
    say(1, "kernel", "Linux version 5.15.0-1079-azure");
    say(30, "containerd", r#"time="%FT%TZ" level=info msg="containerd successfully booted in 0.06s""#);
    say(33, "systemd", "Started Kubelet.");
    say(40, "kubelet", &klog('I', r#""Successfully registered node""#));
    say(50, "kubelet", &klog('I', r#""Fast updating node status as it just became ready""#));
    for at in (0..12).map(|round| quiet_minutes * 60 + round * 90) {
        match ending {
            Ending::Quiet => say(at, "kubelet", &probe),
            Ending::BadFlag => {
                let error = r#""command failed" err="failed to parse kubelet flag: unknown flag: --old""#;
                say(at, "kubelet", &klog('E', error));
                say(at, "systemd", "kubelet.service: Main process exited, code=exited, status=1/FAILURE");
                say(at, "systemd", "kubelet.service: Failed with result 'exit-code'.");
            }
            Ending::NoDns => {
                let error = r#""Failed to ensure lease exists, will retry" err="Get \"https://web.hcp.westus.azmk8s.io:443/apis\": dial tcp: lookup web.hcp.westus.azmk8s.io on 10.40.0.4:53: no such host""#;
                say(at, "kubelet", &klog('E', error));
            }
            Ending::FullTable => say(at, "kernel", "nf_conntrack: nf_conntrack: table full, dropping packet"),
        }
    }
    entries
}

impl Entry {
    fn pid(&self) -> &'static str {
        if self.program == "kernel" { "" } else { "21" }
    }

    fn after(&self, time: impl std::fmt::Display) -> String {
        let pid = if self.pid().is_empty() { "" } else { "[21]" };
        format!("{time} {HOST} {}{pid}: {}\n", self.program, self.message)
    }

    /// As a syslog line, printed where the clock is `hours` ahead.
    fn line(&self, format: &str, hours: i32) -> String {
        self.after(self.time.with_timezone(&FixedOffset::east_opt(hours * 3600).unwrap()).format(format))
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        let values =
            [&self.time.timestamp_micros().to_string(), "b1", HOST, self.program, self.pid(), &self.message];
        let names = ["__REALTIME_TIMESTAMP", "_BOOT_ID", "_HOSTNAME", "SYSLOG_IDENTIFIER", "_PID", "MESSAGE"];
        names.into_iter().zip(values.map(String::from)).collect()
    }

    fn assignments(&self, indent: &str) -> String {
        self.fields().iter().map(|(name, value)| format!("{indent}{name}={value}\n")).collect()
    }

    fn object(&self) -> Value {
        Value::from_iter(self.fields())
    }

    fn row(&self, format: &str) -> [String; 6] {
        let time = self.time.format(format).to_string();
        [HOST, self.pid(), self.program, &self.message, "PrimaryResult", &time].map(String::from)
    }
}

fn journal_forms(story: &[Entry]) -> Vec<(&'static str, String)> {
    let each = |write: &dyn Fn(&Entry) -> String| story.iter().map(write).collect::<String>();
    let unit = |it: &Entry| {
        let program = match it.program {
            "systemd" => "init.scope",
            "kubelet" => "kubelet.service",
            other => other,
        };
        Entry { program, ..it.clone() }.line("%a %F %T UTC", 0)
    };
    let rfc_5424 =
        |it: &Entry| format!("<30>1 {} {HOST} {} - - - {}\n", it.time.format(ISO), it.program, it.message);
    vec![
        ("short", each(&|it| it.line("%b %d %T", 0))),
        ("short in local time", each(&|it| it.line("%b %d %T", -7))),
        ("short-precise", each(&|it| it.line("%b %d %T%.6f", 0))),
        ("short-iso", each(&|it| it.line("%FT%T%z", 9))),
        ("short-full", each(&|it| it.line("%a %F %T CEST", 2))),
        ("short-unix", each(&|it| it.line("%s%.6f", 0))),
        ("short-monotonic", each(&|it| it.after(format!("[{:5}.000000]", it.uptime)))),
        ("short-delta", each(&|it| it.after(format!("[{:5}.000000 <    1.000000 >]", it.uptime)))),
        ("with-unit", each(&unit)),
        (
            "verbose",
            each(&|it| format!("{} [s=1]\n{}", it.time.format("%a %F %T%.6f UTC"), it.assignments("    "))),
        ),
        ("export", each(&|it| format!("__CURSOR=s=1\n{}\n", it.assignments("")))),
        ("json", each(&|it| format!("{}\n", it.object()))),
        ("json-pretty", each(&|it| format!("{:#}\n", it.object()))),
        ("json-sse", each(&|it| format!("data: {}\n\n", it.object()))),
        ("json-seq", each(&|it| format!("\x1e{}\n", it.object()))),
        ("RFC 5424", each(&rfc_5424)),
    ]
}

fn table_forms(story: &[Entry]) -> Vec<(&'static str, String)> {
    let rows = |format| story.iter().map(|it| it.row(format)).collect::<Vec<_>>();
    let csv = |separator, format| {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(COLUMNS).unwrap();
        rows(format).iter().for_each(|row| writer.write_record(row).unwrap());
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    };
    let padded = |row: &[String; 6]| row.iter().map(|cell| format!("{cell:260}")).collect::<String>() + "\n";
    let top = [COLUMNS.map(String::from), COLUMNS.map(|name| "-".repeat(name.len()))];
    let objects = rows(ISO).into_iter().map(|row| Value::from_iter(COLUMNS.into_iter().zip(row)));
    let answer =
        json!({"tables": [{"columns": COLUMNS.map(|name| json!({"name": name})), "rows": rows(ISO)}]});
    vec![
        ("CSV", csv(b',', ISO)),
        (
            "the portal's CSV",
            format!("\u{feff}{}", csv(b',', "%-m/%-d/%Y, %-I:%M:%S%.3f %p").replace('\n', "\r\n")),
        ),
        ("a spreadsheet's CSV", format!("Outage;;\n;;\n{}", csv(b';', "%d/%m/%Y %T"))),
        ("a spreadsheet's tabs", csv(b'\t', "%d.%m.%Y %T")),
        ("az json", format!("{:#}", Value::from_iter(objects))),
        ("az table", top.iter().chain(&rows(ISO)).map(padded).collect()),
        ("az tsv", rows(ISO).iter().map(|row| row.join("\t") + "\n").collect()),
        ("the API", answer.to_string()),
        ("the API, indented", format!("{answer:#}")),
    ]
}

fn wrapped_forms(log: &str, width: usize) -> Vec<(&'static str, String)> {
    let each =
        |write: &dyn Fn(&str) -> String| log.lines().map(|line| write(line) + "\n").collect::<String>();
    let cut = |line: &str, width, between: &str| {
        line.as_bytes()
            .chunks(width)
            .map(|part| str::from_utf8(part).unwrap())
            .collect::<Vec<_>>()
            .join(between)
    };
    let quoted = |line: &str| cut(line, 60, "\0").replace('=', "=3D").replace('\0', "=\n");
    let by_word = textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let printed = "2031-01-01T00:00:00.1234567";
    vec![
        ("grep -n", each(&|line| format!("7:{line}"))),
        ("grep -H", each(&|line| format!("var/log/syslog.1:{line}"))),
        ("grep in colour", each(&|line| format!("\x1b[35m\x1b[Ksyslog\x1b[m\x1b[K:88:{line}"))),
        ("kubectl logs", each(&|line| format!("[pod/debugger-x7/shell] {printed}89Z {line}"))),
        ("the runtime", each(&|line| format!("{printed}89Z stdout F {line}"))),
        ("a pipeline", each(&|line| format!("{printed}Z {line}"))),
        ("gh run view", each(&|line| format!("deploy\tRead the logs\t{printed}Z {line}"))),
        ("carriage returns", log.replace('\n', "\r")),
        (
            "mail",
            format!("MIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable\n\n{}", each(&quoted)),
        ),
        ("cut", each(&|line| cut(line, width, "\n"))),
        ("wrapped by word", each(&|line| textwrap::fill(line, &by_word))),
    ]
}

fn diagnose(name: &str, text: &str) -> Report {
    aks_triage::diagnose(&[Input::bytes(name, text.into())], &RULES, &Options::default()).unwrap()
}

/// All of a diagnosis that a form must not change.
fn gist(report: &Report) -> String {
    let causes =
        report.causes.iter().map(|it| (&it.rule, it.confidence, it.evidence.first().map(|it| it.count)));
    format!(
        "{} {:?} {:?} {:?}",
        report.verdict,
        report.node.name,
        Vec::from_iter(causes),
        report.coverage.problems
    )
}

fn quotes_stand_in(report: &Report, text: &str) -> bool {
    let lines: Vec<_> = text.split(if text.contains('\n') { '\n' } else { '\r' }).collect();
    report.causes.iter().flat_map(|cause| &cause.evidence).all(|quote| {
        let last_word =
            quote.text.rsplit(|c: char| !c.is_ascii_alphabetic()).find(|word| word.len() > 3).unwrap();
        // A wrapped entry goes on below the line on which it starts.
        let reach = if text.contains("=\n") || lines.iter().all(|line| line.len() <= 120) { 5 } else { 1 };
        let near =
            lines.iter().skip(quote.line as usize - 1).take(reach).map(|line| line.trim_end_matches('='));
        near.collect::<String>().contains(last_word)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: RngSeed::Fixed(41),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn one_story_in_every_form_gets_one_diagnosis(
        minutes_into_2025 in 1440..500_000_i64,
        quiet_minutes in 30..600_i64,
        ending in prop::sample::select(&[Ending::Quiet, Ending::BadFlag, Ending::NoDns, Ending::FullTable][..]),
        width in 72..=120_usize,
        name in prop::sample::select(&["syslog", "query_data.csv", "saved.json"][..]),
    ) {
        let boot = DateTime::from_timestamp(1_735_689_600 + minutes_into_2025 * 60, 0).unwrap();
        let mut story = story(boot, quiet_minutes, ending);
        let plain: String = story.iter().map(|it| it.line("%FT%T%.6f%:z", 0)).collect();
        let expected = diagnose(name, &plain);
        prop_assert_eq!(expected.causes.is_empty(), ending == Ending::Quiet);
        for order in ["oldest first", "newest first"] {
            let log: String = story.iter().map(|it| it.line("%b %e %T", 0)).collect();
            for (form, text) in [journal_forms(&story), table_forms(&story), wrapped_forms(&log, width)].concat() {
                let report = diagnose(name, &text);
                prop_assert_eq!(gist(&report), gist(&expected), "{}, {}", form, order);
                prop_assert!(quotes_stand_in(&report, &text), "{}, {}", form, order);
            }
            story.reverse();
        }
    }
}

/// `journalctl -o cat` has no host and no program, and only the times that the messages hold.
#[test]
fn bare_messages_give_the_same_cause() {
    let story = story(DateTime::from_timestamp(1_741_082_400, 0).unwrap(), 120, Ending::NoDns);
    let plain: String = story.iter().map(|it| it.line(ISO, 0)).collect();
    let bare: String = story.iter().map(|it| format!("{}\n", it.message)).collect();
    assert_eq!(diagnose("kubelet.log", &bare).causes[0].rule, diagnose("kubelet.log", &plain).causes[0].rule);
}

#[test]
fn a_log_whose_times_cannot_be_read_is_never_healthy() {
    let story = story(DateTime::from_timestamp(1_741_082_400, 0).unwrap(), 120, Ending::Quiet);
    let verdict =
        |format| diagnose("syslog", &String::from_iter(story.iter().map(|it| it.line(format, 0)))).verdict;
    assert_eq!(verdict("%b %d %T").to_string(), "healthy");
    assert_eq!(verdict("März %d %T").to_string(), "inconclusive");
}
