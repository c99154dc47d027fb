use serde_json::{Value, json};

use super::machine::Address;
use super::*;
use crate::report::samples::{self, text};
use crate::rules::Rules;
use crate::rules::schema::glob;

const SCALE_SET: &str =
    "/subscriptions/1/resourceGroups/MC/providers/Microsoft.Compute/virtualMachineScaleSets/aks-web-1-vmss";

fn instances_in(resource: &str, operation: &str, error: Value) -> Vec<Option<u64>> {
    let event = json!({
        "resourceId": resource, "operationName": {"value": operation}, "status": {"value": "Failed"},
        "properties": {"statusMessage": json!({"error": error}).to_string()},
    });
    let number = |logged: &activity::Logged| match logged.address {
        Some(Address::Instance { instance, .. }) => Some(instance),
        _ => None,
    };
    activity::errors(&[event]).iter().map(number).collect()
}

#[test]
fn the_log_names_an_instance_in_four_ways() {
    let details = json!({"details": [{"details": [{"target": "7"}, {"target": "9"}]}]});
    assert_eq!(instances_in(SCALE_SET, "write", details), [Some(7), Some(9)]);
    assert_eq!(
        instances_in(SCALE_SET, "write", json!({"message": "VM 'aks-web-1-vmss_12' is silent"})),
        [Some(12)]
    );
    assert_eq!(
        instances_in(SCALE_SET, "write", json!({"message": "echo aks-web-1-vmss00001A, end"})),
        [Some(46)]
    );
    let own = format!("{SCALE_SET}/virtualMachines/3").to_uppercase();
    assert_eq!(instances_in(&own, "reimage/action", json!({})), [Some(3)]);
    assert_eq!(instances_in(&own, "runCommand/action", json!({})), []);
    assert_eq!(
        instances_in(SCALE_SET, "write", json!({"target": "sku", "message": "aks-web-1-vmss is full"})),
        [None]
    );
}

fn advice_for(rule: &str, cluster: Value) -> String {
    let mut cause = crate::report::Cause { rule: text(rule), fix: Vec::new(), ..samples::full_disk() };
    advice::sharpen(&mut cause, &reply::settings(&cluster));
    cause.fix.iter().map(|fix| fix.as_str()).collect()
}

#[test]
fn each_setting_sharpens_only_the_advice_that_it_bears_on() {
    let outbound = |kind| json!({"networkProfile": {"outboundType": kind}});
    assert!(
        advice_for("egress.dropped", outbound("managedNATGateway")).contains("is managedNATGateway. Check")
    );
    assert!(advice_for("api-server.unreachable", outbound("userDefinedRouting")).contains("route table"));
    assert_eq!(advice_for("disk.full", outbound("userDefinedRouting")), "");

    let zone = |private| json!({"apiServerAccessProfile": {"enablePrivateCluster": private, "privateDnsZone": "None"}});
    assert!(advice_for("dns.api-name", zone(true)).contains("no private DNS zone"));
    assert_eq!(advice_for("dns.api-name", zone(false)), "");

    let proxy = json!({"httpProxyConfig": {"httpProxy": "http://me:p@ss/word@proxy.example:3128/"}});
    assert!(advice_for("proxy.unreachable", proxy).contains("the proxy proxy.example:3128. "));
    assert!(advice_for("proxy.unreachable", json!({})).contains("has no proxy"));

    let overlay = json!({"networkProfile": {"networkPlugin": "azure", "networkPluginMode": "overlay"}});
    let advice = advice_for("cni.pod-subnet-starved", overlay);
    assert!(advice.contains("Overlay") && !advice.contains("no overlay"));
}

#[test]
fn the_advice_names_rules_that_exist() {
    let catalogue = Rules::builtin().unwrap().catalogue;
    assert!(!advice::TABLE.is_empty());
    for pattern in advice::TABLE.iter().flat_map(|advice| &advice.rules) {
        assert!(catalogue.origins.keys().any(|id| glob(pattern, id)), "{pattern}");
    }
}

#[test]
fn only_names_go_into_a_command() {
    let command = |group: &str, is_windows| {
        let (name, subscription, node_group) = ("shop".into(), "1".into(), group.into());
        let cluster =
            Cluster { name, subscription, node_group, settings: BTreeMap::new(), parts: Vec::new() };
        Machine { address: Address::Vm { vm: "aksw1".into() }, is_windows }.logs_command(&cluster)
    };
    assert!(
        command("MC_(old)", false).unwrap().contains(" -g \"MC_(old)\" -n aksw1 --command-id RunShellScript")
    );
    assert!(command("MC", true).unwrap().starts_with("az vm run-command"));
    for group in ["a b", "$(id)", "a;b", "--debug", "@file", "..", ""] {
        assert_eq!(command(group, false), None);
    }
}
