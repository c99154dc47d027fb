//! `batch` and `merge`, through the binary.
#![cfg(test)]

#[path = "common/fleet.rs"]
mod fleet;

use std::collections::BTreeSet;
use std::fs;

use fleet::{Plant, generate, logs, zip};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A working directory, so that the paths in reports are short.
struct Desk(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `count` generated files in `in`.
    fn with_fleet(count: usize) -> Self {
        let desk = Self::new();
        generate(&desk.0.path().join("in"), count).unwrap();
        desk
    }

    fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn bundle(&self, file: &str, plant: Plant, number: usize) {
        self.write(file, zip("", &logs(plant, number)).unwrap());
    }

    fn tree(&self, folder: &str, plant: Plant, number: usize) {
        logs(plant, number).iter().for_each(|(file, text)| self.write(&format!("{folder}/{file}"), text));
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    fn pipe(&self, stdin: &str, arguments: &str) -> Run {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("aks-triage");
        let output =
            command.current_dir(&self.0).args(arguments.split(' ')).write_stdin(stdin).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, complaint: &str) {
        let run = self.run(arguments);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments}");
        assert!(run.stderr.contains(complaint), "{arguments}: {}", run.stderr);
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }
}

/// One field of each item, with Windows' separators turned round.
fn column(items: &Value, pointer: &str) -> Vec<String> {
    let text = |item: &Value| item.pointer(pointer).unwrap().as_str().unwrap().replace('\\', "/");
    items.as_array().unwrap().iter().map(text).collect()
}

#[test]
fn two_thousand_bundles_give_exactly_the_planted_incidents() {
    let desk = Desk::new();
    let planted = generate(&desk.0.path().join("in"), 2000).unwrap();
    let inputs = |plant| planted[&plant].iter().map(|name| format!("in/{name}")).collect::<Vec<_>>();
    let run = desk.run("batch in --format json");
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
    let report = run.json();
    assert_eq!(
        report["totals"],
        json!({"nodes": 1920, "failed": 540, "degraded": 0, "inconclusive": 0, "healthy": 1380, "errors": 40, "duplicates": 40, "filtered_out": 0})
    );
    assert_eq!(column(&report["errors"], "/input"), inputs(Plant::Corrupt));
    assert_eq!(column(&report["duplicates"], "/input"), inputs(Plant::Duplicate));

    let expected = [
        (Plant::PrivateName, "dns", "shop-4f2a.privatelink", Some(("resolver", "10.1.0.4"))),
        (Plant::InspectedMirror, "tls", "acs-mirror.azureedge.net", Some(("pool", "edge"))),
        (Plant::InspectedPackages, "tls", "packages.aks.azure.com", None),
        (Plant::Unknown, "unknown", "was withdrawn", Some(("kernel", "5.15.0-1049-azure"))),
    ];
    let groups = report["groups"].as_array().unwrap();
    assert_eq!(groups.len(), expected.len(), "{:?}", column(&report["groups"], "/title"));
    for (group, (plant, category, subject, fact)) in groups.iter().zip(expected) {
        assert_eq!(column(&group["inputs"], ""), inputs(plant));
        assert_eq!(group["category"], category);
        assert!(group["subject"].as_str().unwrap().contains(subject), "{}", group["subject"]);
        let count = planted[&plant].len();
        let contrast = fact.map(|(fact, value)| {
            json!({"fact": fact, "value": value, "count": count, "known": count, "healthy_count": 0, "healthy_known": 1380})
        });
        assert_eq!(group["distinguishing"], json!(contrast.as_slice()));
    }
    assert_eq!(groups[1]["rule"], groups[2]["rule"]);
    let in_edge = report["nodes"].as_array().unwrap().iter().filter(|node| node["node"]["pool"] == "edge");
    assert_eq!(BTreeSet::from_iter(in_edge.map(|node| node["exit_code"].as_u64().unwrap())), [31, 41].into());
}

#[test]
fn three_shards_merged_equal_one_run() {
    let desk = Desk::with_fleet(100);
    desk.tree("in/unpacked", Plant::Unknown, 25);
    let mut lines = 0;
    for shard in 0..3 {
        let run = desk.run(&format!("batch in --shard {shard}/3 --format jsonl --jobs {}", shard + 1));
        assert!(run.stdout.lines().count() > 15);
        lines += run.stdout.lines().count();
        desk.write(&format!("{shard}.jsonl"), run.stdout);
    }
    assert_eq!(lines, 101);
    for format in ["text", "json", "csv", "markdown", "html"] {
        let whole = desk.run(&format!("batch in --format {format}"));
        let merged = desk.run(&format!("merge 2.jsonl 0.jsonl 1.jsonl --format {format}"));
        assert_eq!(
            (merged.status, merged.stdout, merged.stderr),
            (1, whole.stdout, whole.stderr),
            "{format}"
        );
    }
}

#[test]
fn a_share_does_not_depend_on_where_the_folder_is_or_what_else_it_holds() {
    let desk = Desk::with_fleet(20);
    generate(&desk.0.path().join("mount/in"), 30).unwrap();
    let share = |folder| {
        column(&desk.run(&format!("batch {folder} --shard 1/2 --format json")).json()["nodes"], "/input")
    };
    let (here, there) = (share("in"), share("mount/in/").join(" ").replace("mount/", ""));
    assert!(!here.is_empty() && there.starts_with(&here.join(" ")), "{here:?} {there}");

    let empty = desk.run("batch in --shard 0/1000000 --format jsonl");
    assert_eq!((empty.status, empty.stdout.as_str()), (0, ""));
}

#[test]
fn the_exit_status_is_that_of_the_worst_row() {
    let desk = Desk::new();
    let statuses = || ["batch in", "batch in --exit-zero"].map(|arguments| desk.run(arguments).status);
    desk.bundle("in/healthy.zip", Plant::Healthy, 1);
    assert_eq!(statuses(), [0, 0]);
    desk.write("in/unsure.zip", zip("", &logs(Plant::Healthy, 2)[..3]).unwrap());
    assert_eq!(statuses(), [3, 0]);
    desk.write("in/empty.zip", "");
    assert_eq!(statuses(), [2, 0]);
    desk.bundle("in/failed.zip", Plant::PrivateName, 3);
    assert_eq!(statuses(), [1, 0]);
}

#[test]
fn csv_has_a_row_for_each_node_and_no_formula() {
    let desk = Desk::new();
    desk.bundle("=1+1.zip", Plant::PrivateName, 1);
    desk.bundle("a,b.zip", Plant::Healthy, 2);
    desk.write("empty.zip", "");
    let run = desk.run("batch a,b.zip empty.zip =1+1.zip --format csv");
    let mut table = csv::Reader::from_reader(run.stdout.as_bytes());
    let cells = |row: &csv::StringRecord| [0, 1, 5, 6].map(|column| row[column].to_owned());
    assert_eq!(cells(table.headers().unwrap()), ["input", "verdict", "exit_code", "category"]);
    let rows: Vec<_> = table.records().map(|row| cells(&row.unwrap())).collect();
    assert_eq!(
        rows,
        [
            ["'=1+1.zip", "failed", "52", "dns"],
            ["a,b.zip", "healthy", "0", ""],
            ["empty.zip", "error", "", ""]
        ]
    );
}

#[test]
fn a_folder_filled_by_hand_loses_nothing_and_counts_nothing_twice() {
    let desk = Desk::new();
    desk.bundle("in/a.zip", Plant::PrivateName, 1);
    desk.tree("in/a", Plant::PrivateName, 1);
    desk.bundle("in/b/aks_logs.zip", Plant::Healthy, 2);
    desk.tree("in/b", Plant::Healthy, 2);
    for number in [3, 4] {
        desk.write(&format!("in/lone/web{number}-cluster-provision.log"), &logs(Plant::Unknown, number)[1].1);
    }
    desk.write("in/error.txt", "Enable failed: command terminated with exit status=50");
    desk.write("in/README.md", "They fail with exit status=50.");
    desk.write("in/contacts.txt", "Ask the network team.");
    let both = [("x/cluster-provision.log", 5), ("y/cluster-provision.log", 6)];
    let both = both.map(|(name, number)| (name, logs(Plant::Unknown, number).swap_remove(1).1));
    desk.write("in/both.zip", zip("", &both).unwrap());

    let run = desk.run("batch in --format json");
    let report = run.json();
    assert_eq!(
        column(&report["nodes"], "/input"),
        [
            "in/a",
            "in/b/aks_logs.zip",
            "in/error.txt",
            "in/lone/web3-cluster-provision.log",
            "in/lone/web4-cluster-provision.log"
        ]
    );
    assert_eq!(column(&report["duplicates"], "/input"), ["in/a.zip"]);
    assert_eq!(
        column(&report["errors"], "/error"),
        ["it holds the logs of 2 nodes; unpack it and give the folder"]
    );
    for skipped in ["README.md (notes)", "contacts.txt (no sign of a node)", "log (unpacked from a zip"] {
        assert!(run.stderr.contains(skipped), "{}", run.stderr);
    }
}

#[test]
fn earlier_reports_in_the_folder_are_not_nodes_and_may_be_replaced() {
    let desk = Desk::new();
    desk.bundle("in/bad.zip", Plant::PrivateName, 1);
    desk.bundle("in/good.zip", Plant::Healthy, 2);
    desk.write("in/a.zip", "");
    let before = desk.run("batch in").stdout;
    let commands = [
        ("batch in", "text json jsonl csv markdown html"),
        ("batch in/good.zip --color always", "text"),
        ("in/bad.zip --color always", "text"),
        ("in/bad.zip", "text brief json markdown html"),
        ("in/good.zip", "text brief"),
        ("timeline in/bad.zip", "text json"),
    ];
    let runs = commands
        .iter()
        .flat_map(|(command, formats)| formats.split(' ').map(move |format| (command, format)));
    let count = (runs.enumerate())
        .map(|(number, (command, format))| {
            desk.run(&format!("{command} --format {format} -j1 -o in/{number}"))
        })
        .count();
    let after = desk.run("batch in -v").stderr;
    assert_eq!(after.matches("(a report from aks-triage)").count(), count, "{after}");
    assert_eq!(desk.run("batch in --output in/0").status, 1);
    assert_eq!(fs::read_to_string(desk.0.path().join("in/0")).unwrap(), before);
    desk.refuses("batch in --output in/bad.zip", "would be lost");
    assert!(desk.run("batch in/1").stdout.contains("use aks-triage merge"));
}

#[test]
fn an_oversized_bundle_is_a_row() {
    let desk = Desk::with_fleet(2);
    desk.write("in/big.zip", zip("", &[("syslog", "line\n".repeat(2000))]).unwrap());
    let report = desk.run("batch in --max-bytes 8K --format json").json();
    assert_eq!(report["totals"]["nodes"], 2);
    assert!(column(&report["errors"], "/error")[0].ends_with("raise the limit with --max-bytes"));
}

#[test]
fn batch_refuses_what_it_cannot_do() {
    let desk = Desk::with_fleet(1);
    desk.write("notes/list.txt", "milk");
    desk.write("pictures/a.png", b"\x89PNG");
    desk.refuses("batch notes --exit-zero", "notes holds no bundle");
    desk.refuses("batch pictures --shard 1/2", "pictures holds no bundle");
    desk.refuses("batch in typo", "typo does not exist");
    desk.refuses("batch in --baseline in", "--baseline is for one node");
    desk.refuses("batch in --shard 3/3", "K from 0");
    desk.refuses("batch in --format brief", "has no brief form");
    assert_eq!(column(&desk.run("batch in pictures --format json").json()["errors"], "/input"), ["pictures"]);
}

#[test]
fn anonymizing_hides_names_and_keeps_inputs_apart() {
    let desk = Desk::new();
    generate(&desk.0.path().join("contoso"), 100).unwrap();
    desk.write("contoso/cut.zip", &zip("contoso/", &logs(Plant::Healthy, 1)[1..]).unwrap()[..80]);
    let plain = desk.run("batch contoso --format jsonl").stdout;
    let hidden = desk.run("batch contoso --format json --anonymize");
    for name in ["contoso", "node-000", "40318876", "10.1.0.4", "shop-4f2a"] {
        assert!(plain.contains(name) && !hidden.stdout.contains(name), "{name}");
    }
    let (report, open) = (hidden.json(), desk.pipe(&plain, "merge - --format json").json());
    assert_eq!(report["totals"], open["totals"]);
    assert!(column(&report["errors"], "/error").iter().any(|reason| reason.starts_with("it is empty")));
    assert_eq!(column(&report["groups"], "/rule"), column(&open["groups"], "/rule"));
    let inputs =
        ["nodes", "errors", "duplicates"].into_iter().flat_map(|list| column(&report[list], "/input"));
    assert_eq!(BTreeSet::from_iter(inputs).len(), 101);
    assert_eq!(desk.pipe(&plain, "merge - --format json --anonymize").stdout, hidden.stdout);
}

#[test]
fn a_half_written_last_line_is_a_warning() {
    let desk = Desk::with_fleet(3);
    let lines = desk.run("batch in --format jsonl").stdout;
    for (lost, nodes) in [(1, 3), (2, 2), (200, 2)] {
        desk.write("cut.jsonl", &lines.as_bytes()[..lines.len() - lost]);
        let run = desk.run("merge cut.jsonl --format json");
        assert_eq!((run.status, &run.json()["totals"]["nodes"]), (1, &json!(nodes)));
        assert_eq!(run.stderr.contains("cut.jsonl:3 is half written"), nodes == 2, "{}", run.stderr);
    }
}

#[test]
fn merge_reads_whole_reports_and_what_powershell_writes() {
    let desk = Desk::with_fleet(2);
    let [first, second] = [0, 1].map(|number| format!("in/day-00/node-0000{number}.zip"));
    let whole = desk.run(&format!("batch {first} {second}")).stdout;
    let [first, second] = [first, second].map(|input| desk.run(&format!("{input} --format json")).stdout);
    assert_eq!(desk.pipe(&format!("{first}\n{second}"), "merge -").stdout, whole);
    let utf16 = format!("\u{feff}{}", second.replace('\n', "\r\n"));
    desk.write("second.json", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(desk.pipe(&first, "merge - second.json").stdout, whole);
}

#[test]
fn merge_refuses_other_damage_by_file_and_line() {
    let desk = Desk::with_fleet(1);
    let line = desk.run("batch in --format jsonl").stdout;
    for (text, complaint) in [
        (format!("{line}{}\n{line}", &line[..50]), "bad:2 is cut short"),
        (format!("{line}\nTerminated"), "bad:3 is not JSON"),
        (format!("{line}{{\"input\":\"a\"}}"), "bad:2 is not a node's report"),
        (format!("{line}{{\"schema_version\":2}}\n"), "bad:2 was written by a newer release; upgrade"),
        (desk.run("batch in --format json").stdout, "bad:1 is a whole fleet's report"),
        (String::new(), "no report to merge"),
    ] {
        desk.write("bad", text);
        desk.refuses("merge bad", complaint);
    }
    desk.refuses("merge typo", "cannot read typo");
}

#[test]
fn merge_says_which_shard_is_missing_or_short() {
    let desk = Desk::new();
    (0..12).for_each(|number| desk.bundle(&format!("in/{number}.zip"), Plant::Healthy, number));
    let shards =
        [0, 1, 2].map(|shard| desk.run(&format!("batch in --shard {shard}/3 --format jsonl")).stdout);
    let whole = desk.pipe(&shards.concat(), "merge -");
    assert_eq!((whole.status, whole.stderr.as_str()), (0, ""));

    let short = shards[1].split_once('\n').unwrap().1;
    for (middle, complaint) in [("", "shard 1/3 is missing"), (short, "shard 1/3 has only")] {
        let lines = [&shards[0], middle, &shards[2], &shards[2]].concat();
        for format in ["text", "json", "markdown", "html"] {
            let run = desk.pipe(&lines, &format!("merge - --format {format}"));
            assert!(
                run.stderr.contains(complaint) && run.stdout.replace('`', "").contains(complaint),
                "{}",
                run.stdout
            );
            assert_eq!(run.status, 2);
        }
    }
    let again = desk.pipe(&shards[0], "merge - --format jsonl").stdout;
    assert!(desk.pipe(&again, "merge -").stderr.contains("shards 1/3, 2/3 are missing"));
}

#[test]
fn a_shard_with_no_nodes_is_not_missing() {
    let desk = Desk::new();
    desk.bundle("in/only.zip", Plant::Healthy, 1);
    for shard in 0..3 {
        desk.run(&format!("batch in --shard {shard}/3 --format jsonl -o {shard}.jsonl"));
    }
    let run = desk.run("merge 0.jsonl 1.jsonl 2.jsonl");
    assert!(run.status == 0 && !run.stderr.contains("missing"), "{}", run.stderr);
}

#[test]
fn merge_reads_rows_in_any_layout_and_those_of_the_last_release() {
    let desk = Desk::with_fleet(5);
    desk.write("in/empty.zip", "");
    let whole = desk.run("batch in").stdout;
    let lines = desk.run("batch in --shard 0/1 --format jsonl").stdout;
    // A `Value` has its keys in order, as after `jq -S`.
    let rows: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        rows.iter().all(|row| row["input"].is_string()) && rows.iter().any(|row| row["error"].is_string())
    );
    let older = |row: &Value| {
        let mut row = row.clone();
        row.as_object_mut()
            .unwrap()
            .retain(|key, _| !["shard", "episodes", "nodes", "unexplained"].contains(&&**key));
        format!("{row}\n")
    };
    let layouts: [&dyn Fn(&Value) -> String; 3] =
        [&|row| format!("{row:#}\n"), &|row| format!("{row}\n"), &older];
    for layout in layouts {
        let run = desk.pipe(&rows.iter().map(layout).collect::<String>(), "merge -");
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (whole.as_str(), ""));
    }
}

#[test]
fn filters_narrow_the_report_and_keep_the_comparison() {
    let desk = Desk::with_fleet(100);
    let (lines, all) =
        (desk.run("batch in --format jsonl").stdout, desk.run("batch in --format json").json());
    for (filter, categories) in [
        ("--verdict failed,degraded --category DNS --category unknown", vec!["dns", "unknown"]),
        ("--pool Edge --anonymize", vec!["tls"]),
        ("--verdict healthy", vec![]),
    ] {
        let run = desk.run(&format!("batch in --format json {filter}"));
        let (report, count) = (run.json(), |report: &Value, name| report["totals"][name].as_u64().unwrap());
        assert_eq!(column(&report["groups"], "/category"), categories, "{filter}");
        assert_eq!(count(&report, "nodes") + count(&report, "filtered_out"), count(&all, "nodes"));
        assert_eq!(count(&report, "errors"), count(&all, "errors"));
        assert_eq!(desk.pipe(&lines, &format!("merge - --format json {filter}")).stdout, run.stdout);
        let kept = desk.pipe(&lines, &format!("merge - --format jsonl {filter}")).stdout.lines().count();
        assert_eq!(
            kept as u64,
            ["nodes", "errors", "duplicates"].map(|it| count(&report, it)).iter().sum::<u64>()
        );
    }
    assert_eq!(desk.run("batch in --format json --category dns").json()["groups"][0], all["groups"][0]);
    desk.refuses("batch in --pool egde", "the pools are api, edge");
    desk.refuses("batch in --verdict broken", "`failed`");
}

#[test]
fn the_recipes_use_options_that_exist() {
    let help = Desk::new().run("az --help").stdout + &Desk::new().run("batch --help").stdout;
    for recipe in
        [include_str!("../deploy/github-actions.yml"), include_str!("../deploy/azure-pipelines.yml")]
    {
        let commands = recipe.lines().filter(|line| line.trim().starts_with("aks-triage "));
        let options: Vec<_> =
            commands.flat_map(|line| line.split(' ')).filter(|it| it.starts_with("--")).collect();
        assert!(!options.is_empty() && options.iter().all(|it| help.contains(it)), "{options:?}");
    }
}

#[test]
fn the_jobs_arguments_cover_every_bundle_and_exit_with_zero() {
    let manifest = include_str!("../deploy/job.yaml");
    let after = |key| manifest.split_once(key).unwrap().1;
    let shards: usize = after("completions: ").split(' ').next().unwrap().parse().unwrap();
    let arguments: Vec<_> =
        after("args:").lines().skip(1).map_while(|it| it.trim().strip_prefix("- ")).collect();
    let arguments = arguments.join(" ").replace("/bundles", "in").replace("/reports/", "");

    let desk = Desk::with_fleet(30);
    for shard in 0..shards {
        let run = desk.run(&arguments.replace("$(JOB_COMPLETION_INDEX)", &shard.to_string()));
        assert_eq!(run.status, 0, "{}", run.stderr);
    }
    let files: String = (0..shards).map(|shard| format!(" shard-{shard}.jsonl")).collect();
    assert_eq!(desk.run(&format!("merge{files}")).stdout, desk.run("batch in").stdout);
}
