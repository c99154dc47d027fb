use serde_json::json;

use super::pattern::{compile, replace};
use super::*;
use crate::report::samples::{crowded, failed, filled_with, text};

/// What becomes of `line` as a quote in the report on node aks-web-40318876-vmss000002.
fn quoted(line: &str) -> String {
    let mut report = failed();
    report.causes[0].evidence[0].text = text(line);
    anonymize(report).causes[0].evidence[0].text.to_string()
}

fn without_hashes(text: &str) -> String {
    replace(text, &compile(r"(-|pool)[0-9a-f]{8}\b"), |hash| Some(format!("{}#", hash.group(1))))
}

#[test]
fn swaps_what_is_the_customers() {
    for (line, expected) in [
        (
            "node \"aks-shop-12345678-vmss00000a\" agentpool=shop",
            "node \"aks-pool#-#-vmss00000a\" agentpool=pool#",
        ),
        ("akswin000001 k8s-master-14900000-0", "node-# k8s-master-#-0"),
        ("pool web serves the web", "pool pool# serves the web"),
        (
            "https://shop-dns-1a2b.hcp.eastus.azmk8s.io:443/healthz",
            "https://api-#.hcp.eastus.azmk8s.io:443/healthz",
        ),
        (
            "shop.0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0.privatelink.eastus.azmk8s.io",
            "api-#.privatelink.eastus.azmk8s.io",
        ),
        ("shop.hcp.chinaeast2.cx.prod.service.azk8s.cn", "api-#.hcp.chinaeast2.cx.prod.service.azk8s.cn"),
        ("pull contoso.azurecr.io/pause:3.6", "pull host-#.azurecr.io/pause:3.6"),
        ("NO_PROXY=localhost,.contoso.com,notmicrosoft.com", "NO_PROXY=localhost,.host-#,host-#"),
        (
            "http://u:p@squid:3128 lookup gw.hub.contoso on 10.1.0.4:53",
            "http://[redacted]@host-#:3128 lookup host-# on private-ip-#:53",
        ),
        (
            "dial 20.1.2.3:443, 4.150.2.9, [2603:1030::5]:443, fd00:1::4.",
            "dial public-ip-#:443, public-ip-#, [public-ip6-#]:443, private-ip6-#.",
        ),
        ("ask jo.doe@contoso.com about 0F1E2D3C-4B5A-6978-8796-A5B4C3D2E1F0", "ask email-# about id-#"),
        (
            "/resourceGroups/shop-rg/providers/Microsoft.Network/virtualNetworks/hub/subnets/nodes/join in shop-rg, 'hub'",
            "/resourceGroups/group-#/providers/Microsoft.Network/virtualNetworks/resource-#/subnets/resource-#/join in group-#, 'resource-#'",
        ),
        (
            "dial tcp squid:3128, HTTPS_PROXY=gw.contoso.sh:80, connect to bastion port 22",
            "dial tcp host-#:3128, HTTPS_PROXY=host-#:80, connect to host-# port 22",
        ),
        ("cluster=MC_shop_prod_eastus2", "cluster=group-#"),
    ] {
        assert_eq!(without_hashes(&quoted(line)), expected);
    }
}

#[test]
fn keeps_what_is_everyones() {
    for line in [
        "mcr.microsoft.com eastus.data.mcr.microsoft.com packages.aks.azure.com acs-mirror.azureedge.net k8s.gcr.io",
        "login.microsoftonline.com management.azure.com azure.archive.ubuntu.com https://aka.ms/aks/outbound",
        "Link privatelink.eastus.azmk8s.io and allow *.hcp.<region>.azmk8s.io and *.blob.core.windows.net",
        "168.63.129.16:53 http://169.254.169.254/metadata 127.0.0.53 [::1]:53 0.0.0.0/0 http://localhost:10248",
        "dial tcp localhost:8080, dial tcp 127.0.0.1:80, proxy=none, failed to connect to server: EOF",
        "kubelet.go:2183] cluster-provision.log cse_helpers.sh /etc/rc.local kubelet.service getty@tty1.service",
        "net.ipv4.ip_forward vm.max_map_count io.containerd.grpc.v1.cri kubernetes.azure.com/role dns.public-name",
        "WALinuxAgent-2.9.1.1 5.15.164.1-1.cm2 v1.29.4 10.0.17763.1935 version 12.1.0.3 containerd://1.7.15",
        "2024-06-13T07:20:04.123Z 0000:00:02.0 std::fs Microsoft.Compute/virtualMachineScaleSets System.Net.WebException",
    ] {
        assert_eq!(quoted(line), line);
    }
}

#[test]
fn aliases_are_the_same_in_every_field_report_and_release() {
    let node = anonymize(failed()).node;
    assert_eq!(node.name.unwrap().as_str(), "aks-pool22fd8ad0-422f987b-vmss000002");
    assert_eq!(quoted("aks-web-40318876-vmss000002"), "aks-pool22fd8ad0-422f987b-vmss000002");
    assert_eq!(node.pool.unwrap().as_str(), "pool22fd8ad0");
    assert_eq!(quoted("Proxy.Corp.Example:3128"), anonymize(crowded()).node.proxy.unwrap().as_str());
    assert_ne!(quoted("10.1.0.4"), quoted("10.1.0.5"));
}

#[test]
fn reaches_every_free_text() {
    let mut report = filled_with("proxy.contoso.com");
    report.causes[0].facts.insert(text("reason"), text("proxy.contoso.com"));
    let json = serde_json::to_string_pretty(&anonymize(report)).unwrap();
    let is_ours = |line: &&str| {
        ["rule", "cause", "fingerprint", "generation"]
            .iter()
            .any(|field| line.contains(&format!("\"{field}\":")))
    };
    let left: Vec<&str> =
        json.lines().filter(|line| line.contains("contoso") && !is_ours(line)).map(str::trim).collect();
    assert_eq!(left, ["\"proxy.contoso.com\""], "only the link to documentation stays");
    assert!(json.contains("\"causes\": [\n"));
}

#[test]
fn hides_the_inputs_path_and_an_unusual_node_name() {
    let mut report = failed();
    report.input = text("/home/jo/contoso outage.zip, /tmp/cluster-provision.log");
    report.node.name = Some(text("billing"));
    report.summary =
        text("contoso outage.zip: Jun 13 07:20:04 billing kubelet[1]: node \"billing\" not found");
    report.causes[0].evidence[0].file = text("aks/fabrikam/var/log/calico/cni.log");
    report.coverage.read[0].file = text("contoso outage.zip/inner.zip!/var/log/syslog");
    report.coverage.read[1].file = text("cluster-provision.log");
    let report = anonymize(report);
    assert_eq!(without_hashes(&report.input), "input-#");
    assert_eq!(
        without_hashes(&report.summary),
        "input-#: Jun 13 07:20:04 node-# kubelet[1]: node \"node-#\" not found"
    );
    assert_eq!(without_hashes(&report.coverage.read[0].file), "input-#/input-#!/var/log/syslog");
    assert_eq!(without_hashes(&report.causes[0].evidence[0].file), "aks/input-#/var/log/calico/cni.log");
    assert_eq!(report.coverage.read[1].file.as_str(), "cluster-provision.log");
    assert_eq!(names::input("/var/log"), "/var/log");
}

#[test]
fn a_quote_stays_within_its_limit() {
    let quote = quoted(&"10.1.0.4 ".repeat(44));
    assert_eq!(quote.chars().count(), 400);
    assert!(quote.ends_with('…') && !quote.contains("10.1"));
}

#[test]
fn reaches_episodes_nodes_and_unexplained_lines() {
    let names =
        ["aks-web-40318876-vmss000002", "billing-7", "akswin000001", "ledger.contoso.com", "shopset_3"];
    let title = format!("{} lost proxy.contoso.com", names.join(" and "));
    let cause = json!({"rule": "dns.contoso.io", "category": "dns", "confidence": "high", "title": title});
    let mut report = serde_json::to_value(failed()).unwrap();
    report["episodes"] = json!([{"kind": "not-ready", "start": "2024-06-13T03:08:11Z", "end": "2024-06-13T03:19:40Z", "title": title, "cause": cause}]);
    report["nodes"] = names.map(|name| json!({"name": name, "verdict": "failed", "cause": cause})).into();
    report["unexplained"] =
        json!([{"program": "sync@10.1.0.4", "evidence": report["causes"][0]["evidence"][0]}]);
    report["unexplained"][0]["evidence"]["text"] = title.into();
    let before: Report = serde_json::from_value(report).unwrap();
    let after = anonymize(before.clone());

    let aliases: Vec<&str> = after.nodes.iter().map(|node| node.name.as_str()).collect();
    assert_eq!(aliases[0], after.node.name.as_deref().unwrap());
    assert_eq!(without_hashes(&aliases[1..].join(" ")), "node-# node-# host-# node-#");
    let title = format!("{} lost {}", aliases.join(" and "), quoted("proxy.contoso.com"));
    let (episode, line) = (&after.episodes[0], &after.unexplained[0]);
    for cause in [&episode.cause, &after.nodes[1].cause].map(|cause| cause.as_ref().unwrap()) {
        assert_eq!((cause.rule.as_str(), cause.title.as_str()), ("dns.contoso.io", title.as_str()));
    }
    assert_eq!([episode.title.as_str(), line.evidence.text.as_str()], [&title, &title]);
    assert_eq!(without_hashes(line.program.as_ref().unwrap()), "sync@private-ip-#");
    assert_eq!((episode.start, episode.end), (before.episodes[0].start, before.episodes[0].end));
    assert_eq!(after.symptoms[0].cause, before.symptoms[0].cause);
}
