//! `aks-triage az` through the binary, with a stand-in for `az`. Its replies are those of the real azure-cli to
//! the mock in `real/`, which `.ci/az` runs.
#![cfg(test)]
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

const SHOP: &str = "az -g prod -n shop";
const LOG: &str = "log-MC_prod_shop_westeurope";
const WEB: &str = "aks-web-40318876-vmss";
const JOBS: &str = "aks-jobs-40318876-vmss";
const DENIED: &str =
    "ERROR: (AuthorizationFailed) The client 'a' does not have authorization to perform action 'X/read'";

/// A working directory with the stand-in and its replies.
struct Desk(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for folder in ["bin", "replies"] {
            fs::create_dir(desk.path(folder)).unwrap();
        }
        std::os::unix::fs::symlink(fs::canonicalize("tests/az/az.sh").unwrap(), desk.path("bin/az")).unwrap();
        for reply in fs::read_dir("tests/az/replies").unwrap().map(Result::unwrap) {
            fs::copy(reply.path(), desk.path("replies").join(reply.file_name())).unwrap();
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn reply(&self, file: &str, text: &str) {
        fs::write(self.path("replies").join(file), text).unwrap();
    }

    fn change(&self, key: &str, change: impl FnOnce(&mut Value)) {
        let mut reply = serde_json::from_str(&self.read(&format!("replies/{key}.json"))).unwrap();
        change(&mut reply);
        self.reply(&format!("{key}.json"), &reply.to_string());
    }

    fn run_with_path(&self, path: &str, arguments: &str) -> Run {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("aks-triage");
        let output =
            command.current_dir(&self.0).env("PATH", path).args(arguments.split(' ')).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn run(&self, arguments: &str) -> Run {
        self.run_with_path(&format!("{}:/usr/bin:/bin", self.path("bin").display()), arguments)
    }

    fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --format json"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
    }
}

impl Run {
    #[track_caller]
    fn is_refusal(&self, words: &str) {
        assert_eq!(
            (self.status, self.stdout.as_str(), self.stderr.lines().count()),
            (2, "", 1),
            "{}",
            self.stderr
        );
        assert!(self.stderr.contains(words), "{}", self.stderr);
    }
}

/// Each group's category, with the ends of its inputs.
fn groups(report: &Value) -> Vec<String> {
    let describe = |group: &Value| {
        let inputs = group["inputs"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        let ends: Vec<_> = inputs.map(|input| input.rsplit("vmss").next().unwrap()).collect();
        format!("{}: {}", group["category"].as_str().unwrap(), ends.join(" "))
    };
    report["groups"].as_array().unwrap().iter().map(describe).collect()
}

fn node<'a>(report: &'a Value, end: &str) -> &'a Value {
    report["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["input"].as_str().unwrap().ends_with(end))
        .unwrap()
}

#[test]
fn three_pools_two_failures_and_a_deleted_instance_give_two_groups() {
    let desk = Desk::new();
    let report = desk.json(SHOP);
    assert_eq!(groups(&report), ["dns: 000010 000011 000012", "egress: 000004"]);
    assert_eq!(node(&report, "000010")["logs"], json!({"state": "deleted"}));
    // The log has a failure of this one too, which it has since got over.
    assert_eq!(node(&report, "web-40318876-vmss000000")["verdict"], "inconclusive");

    let run = desk.run(&format!("{SHOP} -v"));
    assert_eq!(run.status, 1);
    for words in
        [&format!("-n {WEB} --instance-id 37 "), "000010 (deleted)", "private DNS zone is made by AKS"]
    {
        assert!(run.stdout.contains(words), "{words}: {}", run.stdout);
    }
    let calls = desk.read("calls");
    assert_eq!(run.stderr.lines().count() * 2, calls.lines().count());
    for call in calls.lines() {
        assert!(run.stderr.contains(&format!("aks-triage: az {call}\n")), "{call}");
        assert!(
            ["aks show ", "vmss list", "monitor activity-log list "].iter().any(|it| call.starts_with(it)),
            "{call}"
        );
    }
}

#[test]
fn a_saved_cluster_is_private_and_gives_the_same_report_in_every_format() {
    let desk = Desk::new();
    desk.reply(&format!("{JOBS}.error"), DENIED);
    assert!(desk.run(&format!("{SHOP} --save case/shop")).stderr.contains("unredacted"));
    for format in ["text", "json", "csv", "markdown", "html"] {
        let live = desk.run(&format!("{SHOP} --format {format}")).stdout;
        for folder in ["case/shop", "case"] {
            let saved = desk.run_with_path("", &format!("batch {folder} --format {format}"));
            assert_eq!((saved.status, &saved.stdout, saved.stderr.as_str()), (1, &live, ""));
        }
    }
    for entry in walkdir::WalkDir::new(desk.path("case")).into_iter().map(Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0);
        assert!(!fs::read_to_string(entry.path()).unwrap_or_default().contains("Tr0ub4dor"));
    }
    desk.run(&format!("{SHOP} --save case/shop")).is_refusal("holds a saved cluster");

    fs::write(desk.path("lines"), desk.run("batch case --format jsonl").stdout).unwrap();
    assert_eq!(desk.run("merge lines").stdout, desk.run(SHOP).stdout);
}

#[test]
fn damage_to_a_saved_cluster_is_named_and_costs_little() {
    let desk = Desk::new();
    desk.run(&format!("{SHOP} --save shop"));
    fs::remove_file(desk.path(&format!("shop/web/{WEB}000011/instance-view.json"))).unwrap();
    let report = desk.json("batch shop");
    assert_eq!(groups(&report), ["dns: 000010 000012", "egress: 000004"]);
    assert_eq!(report["errors"][0]["input"], format!("web/{WEB}000011"));

    let index = desk.read("shop/aks-cluster.json");
    for (from, to, words) in
        [("\"web\"", "\"..\"", "damaged"), ("\"version\": 1", "\"version\": 2", "newer release")]
    {
        fs::write(desk.path("shop/aks-cluster.json"), index.replace(from, to)).unwrap();
        let report = desk.json("batch shop");
        assert!(report["errors"][0]["error"].as_str().unwrap().contains(words));
        assert_eq!(report["totals"]["failed"], 3);
    }
}

#[test]
fn one_failed_call_loses_no_other() {
    for (key, expected) in [
        (LOG, vec!["dns: 000011 000012", "egress: 000004"]),
        (JOBS, vec!["dns: 000010 000011 000012"]),
        ("vmss-list", vec!["dns: 000000 000010 000011 000012"]),
    ] {
        let desk = Desk::new();
        desk.reply("log-prod.json", "[]");
        desk.reply(&format!("{key}.error"), DENIED);
        let report = desk.json(SHOP);
        assert_eq!(groups(&report), expected);
        assert!(report["errors"][0]["error"].as_str().unwrap().contains("lacks the permission X/read"));
        assert_eq!(
            report.to_string().contains("\"deleted\""),
            key == JOBS,
            "only a list can show a deletion"
        );
    }
}

#[test]
fn a_pool_narrows_the_calls_and_a_sound_one_is_not_called_healthy() {
    let desk = Desk::new();
    assert_eq!(desk.run(&format!("{SHOP} --nodepool SYSTEM")).status, 3);
    assert!(!desk.read("calls").contains(WEB));
    desk.reply(&format!("{LOG}.error"), DENIED);
    assert_eq!(desk.run(&format!("{SHOP} --nodepool system")).status, 2);
    desk.run(&format!("{SHOP} --nodepool wbe")).is_refusal("its pools are system, web, jobs");
}

#[test]
fn what_stops_everything_is_one_sentence() {
    let desk = Desk::new();
    desk.run_with_path("", SHOP).is_refusal("az is not installed");
    desk.reply("aks-show.json", "Welcome!");
    desk.run(SHOP).is_refusal("is not JSON");
    desk.reply("aks-show.json", "{}");
    desk.run(SHOP).is_refusal("names no node resource group");
    desk.reply("aks-show.error", "ERROR: Please run 'az login' to setup account.");
    desk.run(SHOP).is_refusal("run az login");
    desk.reply("aks-show.error", "\nERROR: new trouble with password=hunter2hunter2\nTraceback");
    let run = desk.run(SHOP);
    run.is_refusal("az aks show failed: new trouble");
    assert!(!run.stderr.contains("hunter2"));
    assert!(desk.run("az -g @secrets -n shop").stderr.contains("give the bare name"));
}

#[test]
fn a_run_command_that_hangs_costs_only_its_digest() {
    let desk = Desk::new();
    desk.reply("vmss-run-command.hangs", "");
    let start = Instant::now();
    let report = desk.json(&format!("{SHOP} --run-command --timeout 3"));
    assert!(start.elapsed() < Duration::from_secs(40));
    assert_eq!(groups(&report), ["dns: 000010 000011 000012", "egress: 000004"]);
    assert_eq!(
        (desk.read("calls").matches("run-command").count(), &report["totals"]["errors"]),
        (3, &json!(3))
    );
    assert!(report["errors"][0]["error"].as_str().unwrap().contains("outbound 443"));
}

#[test]
fn azures_own_state_weighs_on_the_verdict() {
    let desk = Desk::new();
    let silent = json!({"statuses": [{"code": "ProvisioningState/Unavailable", "message": "VM Agent is unresponsive."}]});
    desk.change(JOBS, |instances| {
        instances[0]["instanceView"] =
            json!({"vmAgent": silent, "statuses": [{"code": "PowerState/deallocated"}]});
        instances[1]["instanceView"] = json!({});
    });
    desk.change(WEB, |instances| instances[1]["instanceView"] = json!({}));
    let report = desk.json(SHOP);
    assert_eq!(node(&report, &format!("{JOBS}000000"))["verdict"], "inconclusive");
    assert_eq!(node(&report, "000004")["verdict"], "failed");
    assert_eq!(groups(&report), ["dns: 000010 000011 000012"], "the log gives what the view lacks");
}

#[test]
fn a_failed_pool_with_no_failed_instance_is_still_failed() {
    let desk = Desk::new();
    desk.reply(&format!("{JOBS}.json"), "[]");
    desk.reply("log-prod.json", "[]");
    let run = desk.run(&format!("{SHOP} --nodepool jobs"));
    assert!(run.status == 1 && run.stdout.contains("--hours"), "{}", run.stdout);

    // The log's only errors are of instances that are sound by now.
    desk.change(WEB, |it| *it = json!(["0", "36", "37", "38"].map(|number| json!({"instanceId": number}))));
    assert_eq!(node(&desk.json(SHOP), "web/node-pool")["verdict"], "failed");

    let error = json!({"code": "SkuNotAvailable", "message": "The requested VM size is currently not available in location 'westeurope'."});
    desk.change("aks-show", |cluster| {
        cluster["agentPoolProfiles"][2]["status"] = json!({"provisioningError": error})
    });
    assert_eq!(groups(&desk.json(&format!("{SHOP} --nodepool jobs"))), ["azure-platform: jobs/node-pool"]);
}

#[test]
fn anonymizing_hides_the_clusters_names() {
    let desk = Desk::new();
    let zone = "/subscriptions/5f0c3a1e-7b42-4d6a-9c18-2e8d41b7a690/resourceGroups/contoso-hub/providers/Microsoft.Network/privateDnsZones/contoso.privatelink.westeurope.azmk8s.io";
    desk.change("aks-show", |it| {
        it["apiServerAccessProfile"] = json!({"enablePrivateCluster": true, "privateDNSZone": zone})
    });
    desk.reply(
        &format!("{JOBS}.error"),
        &format!("ERROR: (ResourceNotFound) The Resource 'a/{JOBS}' was not found"),
    );
    let [plain, hidden] = ["", " --anonymize"].map(|flag| desk.json(&format!("{SHOP}{flag}")).to_string());
    for name in ["contoso", "5f0c3a1e", "MC_prod", "40318876", "shop"] {
        assert!(plain.contains(name) && !hidden.contains(name), "{name}: {hidden}");
    }
}
