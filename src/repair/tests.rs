use std::sync::LazyLock;

use super::*;
use crate::report::{Endpoint, EndpointState, Risk, Verdict};
use crate::{Input, Options};

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::builtin().unwrap());

const BAD_FLAG: &str = r#"kubelet[7]: E0304 10:00:10.1 7 run.go:74] "command failed" err="failed to parse kubelet flag: unknown flag: --network-plugin""#;
const LABELS: &str =
    "KUBELET_NODE_LABELS=kubernetes.azure.com/cluster=MC_shop-rg_shop_westeurope,agentpool=web";
const PROBE_START: &str =
    "aks-triage probe of 3 hosts at 2025-03-04T10:00:00Z on aks-web-12345678-vmss000001;";

fn examine(text: &str) -> (Report, Vec<Endpoint>) {
    let inputs = [Input::bytes("error.txt", text.into())];
    let (report, record) = crate::examine(&inputs, &RULES, &Options::default()).unwrap();
    let endpoints = endpoints(&report, &record, &RULES);
    (report, endpoints)
}

fn bad_flag_on(node: &str, more: &str) -> Report {
    examine(&format!("Mar  4 10:00:10 {node} {BAD_FLAG}\n{more}\n")).0
}

fn commands(report: &Report) -> Vec<&str> {
    report.causes[0].actions.iter().map(|action| action.command.as_str()).collect()
}

fn hosts(text: &str) -> Vec<String> {
    examine(text).1.iter().map(|it| it.host.to_string()).collect()
}

#[test]
fn a_command_names_the_machine_as_azure_knows_it() {
    for (node, command) in [
        (
            "aks-web-12345678-vmss00001a",
            "az vmss reimage -g MC_shop-rg_shop_westeurope -n aks-web-12345678-vmss --instance-ids 46",
        ),
        ("aksnpwin000003", "az vmss reimage -g MC_shop-rg_shop_westeurope -n aksnpwin --instance-ids 3"),
        ("aks-web-12345678-vms2", "az vm reimage -g MC_shop-rg_shop_westeurope -n aks-web-12345678-vms2"),
        ("worker7", "az vmss reimage -g MC_shop-rg_shop_westeurope -n <SCALE_SET> --instance-ids <INSTANCE>"),
    ] {
        assert_eq!(commands(&bad_flag_on(node, LABELS))[0], command);
    }
}

#[test]
fn a_value_that_is_ambiguous_or_misshapen_stays_a_placeholder() {
    let blocked = "Mar  4 10:00:10 aks-web-12345678-vmss000001 containerd[7]: Get https://mcr.microsoft.com/v2/: dial tcp 192.0.2.7:443: i/o timeout";
    let command = |group: &str| {
        let text = format!("{blocked}\nKUBELET_NODE_LABELS=kubernetes.azure.com/cluster={group},a=b\n");
        commands(&examine(&text).0)[0].to_owned()
    };
    assert_eq!(command("MC_shop-rg_shop_westeurope"), "az aks update -g shop-rg -n shop");
    assert_eq!(command("MC_--yes_shop_westeurope"), "az aks update -g <RESOURCE_GROUP> -n shop");
    for group in ["MC_shop_rg_shop_westeurope", "MC_$(reboot)_shop_westeurope"] {
        assert_eq!(command(group), "az aks update -g <RESOURCE_GROUP> -n <CLUSTER>");
    }
}

#[test]
fn a_control_plane_node_is_never_told_to_reimage() {
    let says = |node, words| serde_json::to_string(&bad_flag_on(node, "").causes).unwrap().contains(words);
    assert!(
        says("k8s-agent-12345678-0", "delete the VM") && says("aks-master-12345678-vmss000000", "eimage")
    );
    let master = |words| says("k8s-master-12345678-0", words);
    assert!(!master("eimage") && !master("delete the VM") && master("repair the node in place"));
}

#[test]
fn a_guess_disrupts_nothing() {
    for code in 1..=255 {
        let (report, _) = examine(&format!("Enable failed: command terminated with exit status={code}"));
        assert!(
            report.causes.iter().flat_map(|it| &it.actions).all(|it| it.risk != Risk::Disrupts),
            "{code}"
        );
    }
}

#[test]
fn redaction_leaves_every_command_whole() {
    let machine = Machine::of(&bad_flag_on("aks-web-12345678-vmss000001", LABELS), &[]);
    for action in RULES.catalogue.actions.iter() {
        let command = machine.fill(&action.command);
        assert_eq!(Redacted::new(&command).as_str(), command);
    }
}

#[test]
fn aliases_reach_the_commands() {
    let blocked = "Mar  4 10:00:10 aks-web-12345678-vmss000001 containerd[7]: Get https://mcr.microsoft.com/v2/: dial tcp 192.0.2.7:443: i/o timeout";
    let report = crate::anonymize::anonymize(examine(&format!("{blocked}\n{LABELS}\n")).0);
    let json = serde_json::to_string(&report).unwrap();
    assert!(json.contains("az aks update") && !json.contains("shop") && !json.contains("=web"), "{json}");
}

#[test]
fn aliases_reach_names_that_have_no_telling_shape() {
    let (report, endpoints) = examine(&format!(
        "Mar  4 10:00:10 aksnpwin000003 {BAD_FLAG}\n+ '[' -n sealed.azurecr.io/aks-managed-repository ']'\n"
    ));
    let endpoints = crate::anonymize::Aliases::of(&report).all(&endpoints).unwrap();
    let json = serde_json::to_string(&(crate::anonymize::anonymize(report), endpoints)).unwrap();
    assert!(
        json.contains("az vmss reimage") && !json.contains("npwin") && !json.contains("sealed"),
        "{json}"
    );
}

#[test]
fn the_hosts_follow_the_cloud_and_the_system() {
    let china = hosts("** server can't find shop-1.hcp.chinaeast2.cx.prod.service.azk8s.cn: NXDOMAIN");
    assert_eq!(china[0], "shop-1.hcp.chinaeast2.cx.prod.service.azk8s.cn");
    assert!(
        china.contains(&"management.chinacloudapi.cn".into())
            && !china.contains(&"management.azure.com".into())
    );
    let azure_linux = hosts(&format!("PRETTY_NAME=\"Microsoft Azure Linux 3.0\"\n{LABELS}"));
    assert_eq!(azure_linux[0], "*.hcp.westeurope.azmk8s.io");
    assert!(!azure_linux.iter().any(|host| host.contains("ubuntu") || host.contains("nvidia")));
}

#[test]
fn an_isolated_cluster_is_sent_to_no_public_registry() {
    let failure = "curl: (28) Failed to connect to packages.aks.azure.com port 443: Connection timed out";
    for sign in
        ["+ '[' -n sealed.azurecr.io/aks-managed-repository ']'", "command terminated with exit status=211"]
    {
        let hosts = hosts(&format!("{sign}\n{failure}\n")).join(" ");
        assert!(hosts.contains("sealed.azurecr.io") || hosts.contains("<BOOTSTRAP_REGISTRY>"), "{hosts}");
        assert!(["mcr", "packages.", "mirror", "ubuntu"].iter().all(|it| !hosts.contains(it)), "{hosts}");
    }
}

#[test]
fn only_a_later_success_at_the_same_layer_clears_a_failure() {
    let connected = "* Connected to mcr.microsoft.com (192.0.2.7) port 443";
    let state = |lines: &[&str]| {
        let (_, endpoints) = examine(&lines.join("\n"));
        endpoints.iter().find(|it| &*it.host == "mcr.microsoft.com").unwrap().state
    };
    let unresolved = "curl: (6) Could not resolve host: mcr.microsoft.com";
    let cut = "curl: (35) OpenSSL SSL_connect: SSL_ERROR_SYSCALL in connection to mcr.microsoft.com:443";
    assert_eq!(state(&[unresolved, connected]), EndpointState::Worked);
    assert_eq!(state(&[connected, unresolved]), EndpointState::Failed);
    assert_eq!(state(&[cut, connected]), EndpointState::Failed);
    assert_eq!(state(&[LABELS]), EndpointState::NotTried);
}

#[test]
fn the_probe_leaves_out_the_platform_and_fits_run_command() {
    let long = format!("{}.hcp.eastus.azmk8s.io", "a-b".repeat(20));
    let text = format!(
        "+ GPU_NODE=true\n+ nslookup {long}\nHTTPS_PROXY=http://user:hunter22@169.254.0.9:80/\n\
         curl: (28) Failed to connect to 169.254.169.254 port 80: Connection timed out\n\
         curl: (28) Failed to connect to 0xa9.0xfe.0xa9.0xfe port 80: Connection timed out\n"
    );
    let (report, endpoints) = examine(&text);
    let script = probe_script(&report, &endpoints).unwrap();
    assert!(script.len() <= 4096);
    assert!(["169.254", "168.63", "0xa9", "hunter22"].iter().all(|it| !script.contains(it)), "{script}");
    for endpoint in endpoints.iter().filter(|it| it.probed_as.is_some()) {
        assert!(script.contains(endpoint.probed_as.as_ref().unwrap()), "{script}");
    }
}

#[test]
fn a_probe_is_the_state_now_and_proves_no_health() {
    let report = |results: &[&str]| examine(&format!("{PROBE_START}\n{}\n", results.join("\n"))).0;
    let (ok, optional) =
        ("probe required mcr.microsoft.com:443 ok;", "probe optional security.ubuntu.com:80 timed-out;");
    let fixed = report(&[ok, optional, "probe required packages.aks.azure.com:443 ok;"]);
    assert_eq!((fixed.verdict, fixed.causes.len()), (Verdict::Inconclusive, 0));
    assert!(fixed.summary.starts_with("The state now: every required host"), "{}", fixed.summary);
    assert!(report(&[ok, optional]).summary.contains("missing"));
    let blocked =
        report(&[ok, optional, "probe required packages.aks.azure.com:443 untrusted issuer=(Inspector);"]);
    assert_eq!(&*blocked.causes[0].rule, "tls.untrusted-issuer");
    assert_eq!(&*blocked.summary, "The state now: 1 of 2 required hosts fails");
}

#[test]
fn a_wrong_action_is_refused_with_its_place() {
    let action = "[[action]]\nid = 'mine'\npurpose = 'p'\nruns_on = 'node'\n";
    for (rest, problem) in [
        ("rules = ['disk.full']\ncommand = 'x'\nrisk = 'disrupts'", "needs a warning"),
        ("rules = ['disk.full']\ncommand = 'rm {detail}'\nrisk = 'changes'", "{detail} is none of"),
        ("rules = ['dsik.*']\ncommand = 'x'\nrisk = 'changes'", "no entry has such an id"),
    ] {
        let error = Rules::with_file(&format!("{action}{rest}")).unwrap_err().to_string();
        assert!(error.starts_with("mine.toml:1") && error.contains(problem), "{error}");
    }
}
