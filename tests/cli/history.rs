//! A node over time, and several nodes in one input.

use aks_triage::report::Report;
use chrono::{DateTime, TimeDelta, Utc};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

use crate::support::{Files, bundle, command, finish, gist, paste, seeded};

const NODE: &str = "aks-web-1-vmss000000";
const OTHER: &str = "aks-web-1-vmss000001";

const BOOT: &str = "kernel: [    0.000000] Linux version 5.15.0-1064-azure";
const KUBELET: &str = "systemd[1]: Started Kubelet.";
const REGISTERED: &str = "kubelet[9]: \"Successfully registered node\"";
const READY: &str = "kubelet[9]: \"Recording event message for node\" event=\"NodeReady\"";
const NOT_READY: &str = "kubelet[9]: \"Recording event message for node\" event=\"NodeNotReady\"";
const PLEG: &str = "kubelet[9]: \"Skipping pod synchronization\" err=\"PLEG is not healthy: pleg was last seen active 3m5s ago\"";
const LEASE: &str = "kubelet[9]: \"Failed to update lease\" err=\"Put \\\"https://a.hcp.eastus.azmk8s.io:443/apis\\\": dial tcp 20.1.2.3:443: i/o timeout\"";
const TICK: &str = "systemd[1]: Finished Rotate log files.";

/// Seconds from the first boot, and a line.
type Lines = Vec<(i64, &'static str)>;

#[derive(Clone, Copy, Debug)]
enum Trouble {
    Runtime,
    ApiServer,
    Disk,
    PlannedReboot,
    Panic,
    Blip,
}

/// Five minutes of it.
fn lines_of(trouble: Trouble) -> Lines {
    let every_30s = |line| (0..10).map(move |nth| (nth * 30, line));
    let boot = [(200, BOOT), (230, KUBELET), (240, REGISTERED), (300, READY)];
    match trouble {
        Trouble::Runtime => every_30s(PLEG).chain([(10, NOT_READY), (300, READY)]).collect(),
        Trouble::ApiServer => every_30s(LEASE).chain([(300, READY)]).collect(),
        Trouble::Disk => vec![
            (0, "kubelet[9]: event=\"NodeHasDiskPressure\""),
            (300, "kubelet[9]: event=\"NodeHasNoDiskPressure\""),
        ],
        Trouble::PlannedReboot => {
            [(150, "systemd-logind[8]: System is rebooting.")].into_iter().chain(boot).collect()
        }
        Trouble::Panic => {
            [(150, "kernel: Kernel panic - not syncing: Fatal exception")].into_iter().chain(boot).collect()
        }
        Trouble::Blip => vec![(0, LEASE)],
    }
}

/// A node that joins, has these troubles `apart` seconds apart, and logs on for `then` from the start of the last.
fn life(troubles: &[Trouble], apart: i64, then: i64) -> Lines {
    let mut lines = vec![(0, BOOT), (30, KUBELET), (40, REGISTERED), (60, READY)];
    for (nth, trouble) in (1..).zip(troubles) {
        lines.extend(lines_of(*trouble).into_iter().map(|(time, line)| (nth * apart + time, line)));
    }
    let end = troubles.len() as i64 * apart + then;
    lines.retain(|(time, _)| *time < end);
    lines.push((end, TICK));
    lines.sort_by_key(|(time, _)| *time);
    lines
}

fn start() -> DateTime<Utc> {
    "2024-06-13T00:00:00Z".parse().unwrap()
}

fn written(lines: &Lines, host: &str, start: DateTime<Utc>, format: &str) -> Vec<String> {
    let time = |seconds| (start + TimeDelta::seconds(seconds)).format(format);
    lines.iter().map(|(seconds, line)| format!("{} {host} {line}\n", time(*seconds))).collect()
}

fn log(lines: &Lines) -> String {
    written(lines, NODE, start(), "%+").concat()
}

/// The verdict, the causes, and each episode's kind, cause, and start and end from `start`.
fn answer(report: &Report, start: DateTime<Utc>) -> String {
    let episodes = report.episodes.iter().map(|it| {
        let seconds = |time: DateTime<Utc>| (time - start).num_seconds();
        let cause = it.cause.as_ref().map_or("-", |cause| &cause.rule);
        format!("; {} {cause} {} {:?}", it.kind, seconds(it.start), it.end.map(seconds))
    });
    gist(report) + &episodes.collect::<String>()
}

fn ask(log: &str, args: &[&str]) -> (i32, Value, String) {
    let run = finish(command().args(["--format", "json"]).args(args).arg("-").write_stdin(log));
    (run.status, serde_json::from_str(&run.stdout).unwrap(), run.stderr)
}

#[test]
fn every_outage_has_its_times_and_its_cause() {
    use Trouble::*;
    let report = paste(log(&life(&[Runtime, Blip, ApiServer, Disk, PlannedReboot, Panic], 20_000, 30_000)));
    assert_eq!(
        answer(&report, start()).split("; ").collect::<Vec<_>>(),
        [
            "healthy -",
            "not-ready runtime.slow 20010 Some(20300)",
            "not-ready api-server.unreachable 60000 Some(60300)",
            "pressure disk.pressure 80000 Some(80300)",
            "reboot - 100150 Some(100300)",
            "reboot os.kernel-crash 120200 Some(120300)",
        ]
    );
    assert!(report.episodes[3].title.starts_with("Planned") && !report.episodes[4].title.contains("Planned"));
}

#[test]
fn flapping_is_degraded_until_a_long_quiet_settles_it() {
    for (trouble, cause) in
        [(Trouble::Runtime, "runtime.slow"), (Trouble::ApiServer, "api-server.unreachable")]
    {
        assert_eq!(gist(&paste(log(&life(&[trouble; 6], 500, 450)))), format!("degraded - {cause}"));
        assert_eq!(gist(&paste(log(&life(&[trouble; 6], 500, 9000)))), "healthy -");
    }
}

#[test]
fn a_kubelet_that_comes_up_between_its_crashes_is_in_a_loop() {
    const EXIT: &str =
        "systemd[1]: kubelet.service: Main process exited, code=exited, status=2/INVALIDARGUMENT";
    let crashes =
        (1..6).flat_map(|nth| [(nth * 400, EXIT), (nth * 400 + 5, REGISTERED), (nth * 400 + 9, READY)]);
    let until = |end| log(&[(0, READY)].into_iter().chain(crashes.clone()).chain([(end, TICK)]).collect());
    assert_eq!(
        answer(&paste(until(2300)), start()),
        "degraded - kubelet.exits; restart-loop kubelet.exits 400 None"
    );
    assert_eq!(gist(&paste(until(9000))), "healthy -");
}

#[test]
fn a_panic_that_only_the_console_shows_explains_the_reboot() {
    let mut lines = life(&[Trouble::Panic], 9000, 9000);
    lines.retain(|(_, line)| !line.contains("panic"));
    let console =
        "[ 9150.100000] Kernel panic - not syncing: Fatal exception\n[    0.000000] Linux version 5.15.0\n";
    let report =
        bundle(&vec![("syslog".into(), log(&lines).into()), ("serial-console.log".into(), console.into())]);
    assert_eq!(answer(&report, start()), "healthy -; reboot os.kernel-crash 9200 Some(9300)");
}

#[test]
fn a_last_word_of_not_ready_is_never_health() {
    let report = paste(log(&life(&[Trouble::Runtime], 9000, 15)));
    assert_eq!(answer(&report, start()), "degraded - runtime.slow; not-ready runtime.slow 9010 None");
    assert!(report.working.is_empty());
}

#[test]
fn the_window_decides_what_is_judged() {
    let log = log(&life(&[Trouble::Runtime, Trouble::Disk], 4 * 3600, 4 * 3600));
    for (args, status, cause, episodes) in [
        (&["--at", "03:00"][..], 0, Value::Null, 0),
        (&["--at", "04:04"], 1, "runtime.slow".into(), 1),
        (&["--at", "2024-06-13 10:02+02:00"], 1, "disk.pressure".into(), 2),
        (&["--since", "6h"], 0, Value::Null, 1),
        (&["--since", "08:01", "--until", "08:03"], 1, "disk.pressure".into(), 1),
    ] {
        let (found, report, _) = ask(&log, args);
        let count = report["episodes"].as_array().unwrap().len();
        assert_eq!((found, &report["causes"][0]["rule"], count), (status, &cause, episodes), "{args:?}");
    }
    let (status, error, message) = ask(&log, &["--at", "2024-06-14"]);
    assert!(
        status == 2 && message.contains("cover 2024-06-13 00:00:00 UTC to 2024-06-13 12:00:00 UTC"),
        "{message}"
    );
    assert!(message.contains(error["error"].as_str().unwrap()));
}

#[test]
fn why_names_what_cleared_a_finding_and_what_explains_it() {
    let log = log(&life(&[Trouble::ApiServer, Trouble::Runtime], 3600, 200));
    let why = |rule| finish(command().args(["rules", "why", rule, "-"]).write_stdin(&*log)).stdout;
    assert!(why("api-server.unreachable").contains("Set aside  The node became Ready afterwards."));
    assert!(why("api-server.unreachable").contains("It explains 1 of the node's outages"));
    assert!(why("runtime.slow").contains("It is the first cause."));
    assert!(why("unknown.node-not-ready").contains("It is explained by runtime.slow"));
    assert!(why("gpu.missing").contains("No line matches"));
}

#[test]
fn one_nodes_ready_clears_nothing_for_another() {
    let node = |name: &str, condition: &str| {
        format!(
            "Name:  {name}\nRoles:  agent\nConditions:\n  {condition}\n  Ready  True  KubeletReady  kubelet is posting ready status\n\n"
        )
    };
    let described = node(OTHER, "DiskPressure  False") + &node(NODE, "DiskPressure  True");
    let text = finish(command().arg("-").write_stdin(described)).stdout;
    let table: Vec<_> =
        text.lines().take(3).map(|line| line.split_whitespace().take(2).collect::<Vec<_>>()).collect();
    assert_eq!(table, [["2", "nodes:"], ["DEGRADED", NODE], ["HEALTHY", OTHER]]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_month_with_a_thousand_outages_takes_little_memory_and_one_screen() {
    let troubles = [Trouble::Runtime, Trouble::ApiServer, Trouble::Disk, Trouble::Panic].repeat(250);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log(&life(&troubles, 2590, 400))).unwrap();
    // The limit is on the heap and the threads' stacks, and so leaves out the program itself.
    let limited = "ulimit -d 28000 && exec \"$0\" --jobs 2 \"$1\"";
    let mut shell = assert_cmd::Command::new("sh");
    let run = finish(shell.args(["-c", limited, env!("CARGO_BIN_EXE_aks-triage")]).arg(file.path()));
    assert!(
        run.stdout.contains("1000 outages") && run.stdout.lines().count() <= 40,
        "{}{}",
        run.stdout,
        run.stderr
    );
}

fn lives() -> impl Strategy<Value = Lines> {
    use Trouble::*;
    let troubles =
        prop::collection::vec(select(vec![Runtime, ApiServer, Disk, PlannedReboot, Panic, Blip]), 1..5);
    (troubles, select(vec![700, 5000, 40_000]), select(vec![20, 220, 420, 30_000]))
        .prop_map(|(troubles, apart, then)| life(&troubles, apart, then))
}

fn usual_answer(lines: &Lines) -> String {
    answer(&paste(log(lines)), start())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn harmless_lines_change_no_answer(lines in lives(), count in select(vec![1, 250, 4000])) {
        let end = lines.last().unwrap().0;
        let mut padded: Lines = (0..count).map(|nth| (end * nth / count, TICK)).chain(lines.clone()).collect();
        padded.sort_by_key(|(time, _)| *time);
        prop_assert_eq!(usual_answer(&padded), usual_answer(&lines));
    }

    #[test]
    fn rotations_change_no_answer(lines in lives(), size in 1_usize..20) {
        let all = written(&lines, NODE, start(), "%+");
        let name = |age| if age == 0 { "var/log/syslog".into() } else { format!("var/log/syslog.{age}") };
        let files: Files = all.rchunks(size).enumerate().map(|(age, part)| (name(age), part.concat().into())).collect();
        prop_assert_eq!(answer(&bundle(&files), start()), usual_answer(&lines));
    }

    #[test]
    fn shifting_all_times_changes_no_answer(lines in lives(), shift in 0_i64..200_000, has_year: bool) {
        let start = "2024-12-30T12:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::seconds(shift);
        let report = paste(written(&lines, NODE, start, if has_year { "%+" } else { "%b %e %T" }).concat());
        prop_assert_eq!(answer(&report, report.timeline.start.unwrap()), usual_answer(&lines));
    }

    #[test]
    fn another_nodes_lines_change_no_answer(lines in lives(), others in lives()) {
        let mut mixed = [written(&lines, NODE, start(), "%+"), written(&others, OTHER, start(), "%+")].concat();
        mixed.sort_by_key(|line| line.split(' ').next().map(String::from));
        let (report, alone) = (paste(mixed.concat()), paste(log(&lines)));
        let node = report.nodes.iter().find(|node| *node.name == *NODE).unwrap();
        prop_assert_eq!(node.verdict, alone.verdict);
        prop_assert_eq!(node.cause.as_ref().map(|it| &it.rule), alone.causes.first().map(|it| &it.rule));
        if report.node.name == alone.node.name {
            prop_assert_eq!(answer(&report, start()), answer(&alone, start()));
        }
    }
}

#[test]
fn the_last_row_of_a_watch_decides() {
    let rows = |statuses: [&str; 2]| {
        let rows = statuses.map(|status| format!("{NODE}   {status}   agent   25m   v1.29.4\n"));
        paste(format!("NAME   STATUS   ROLES   AGE   VERSION\n{}", rows.concat())).verdict.to_string()
    };
    assert_eq!(rows(["NotReady", "Ready"]), "healthy");
    assert_eq!(rows(["Ready", "NotReady"]), "degraded");
    assert_eq!(rows(["Ready", "Unknown"]), "degraded");
}

#[test]
fn a_node_that_stays_away_after_a_reboot_is_degraded() {
    let until =
        |end| paste(log(&vec![(0, BOOT), (60, READY), (9000, BOOT), (end, TICK)])).verdict.to_string();
    assert_eq!([until(9060), until(14_000)], ["inconclusive", "degraded"]);
}
