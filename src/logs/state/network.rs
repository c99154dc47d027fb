//! `ip -d -j`, `conntrack -S` and `ss -s`.

use super::json::{Item, Json};
use super::{Facts, Found, Snapshot};

/// How the names start of the interfaces that can hold the VM's own address: its NICs, and Azure CNI's bridge.
const UPLINKS: [&str; 3] = ["eth", "en", "azure"];
/// What `ip rule` prints of a rule that selects every packet.
const UNSELECTIVE: [&str; 5] = ["priority", "src", "action", "table", "protocol"];

/// The items, and the line to quote for what none of them is.
fn listing(text: &str) -> Option<(Vec<Item<'_>>, &str)> {
    let list = Json::in_output(text)?;
    Some((list.items()?, list.line_of(&[])))
}

pub(super) fn addresses(text: &str) -> Found<'_> {
    let (interfaces, whole) = listing(text)?;
    let (mut found, mut own) = (Vec::new(), 0);
    for interface in &interfaces {
        let name = interface.text("ifname");
        for address in interface.value["addr_info"].as_array().into_iter().flatten() {
            let Some(address) = address["local"].as_str() else { continue };
            let is_uplink = UPLINKS.iter().any(|start| name.starts_with(start));
            own += usize::from(is_uplink && !address.starts_with("169.254."));
            let facts = Facts::of("address").with("interface", name).with("address", address);
            found.push((facts, interface.json.line_of(&["ifname"])));
        }
    }
    found.push((Facts::of("addresses").with("own", own), whole));
    Some(found)
}

fn is_default(route: &Item<'_>) -> bool {
    // A VPN overrides the default with two halves.
    matches!(route.text("dst"), "default" | "0.0.0.0/0" | "0.0.0.0/1")
        && matches!(route.text("type"), "" | "unicast")
}

pub(super) fn routes(text: &str) -> Found<'_> {
    let (routes, whole) = listing(text)?;
    let each = routes.iter().map(|route| {
        let facts = Facts::of("route").with("to", route.text("dst")).with("type", route.text("type"));
        let facts = facts.with("gateway", route.text("gateway")).with("interface", route.text("dev"));
        (facts, route.json.line_of(&["dst"]))
    });
    let all =
        Facts::of("routes").with("count", routes.len()).with_flag("default", routes.iter().any(is_default));
    Some(each.chain([(all, whole)]).collect())
}

pub(super) fn links(text: &str) -> Found<'_> {
    let (links, _) = listing(text)?;
    let each = links.iter().map(|link| {
        let facts =
            Facts::of("link").with("interface", link.text("ifname")).with("state", link.text("operstate"));
        (facts.with_known("mtu", link.value["mtu"].as_u64()), link.json.line_of(&["operstate"]))
    });
    Some(each.collect())
}

pub(super) fn neighbours<'a>(text: &'a str, snapshot: &Snapshot<'_>) -> Found<'a> {
    let (routes, _) = snapshot.text("ip-route").and_then(listing).unwrap_or_default();
    let gateways: Vec<_> = routes.iter().filter(|it| is_default(it)).map(|it| it.text("gateway")).collect();
    let (neighbours, _) = listing(text)?;
    let each = neighbours.iter().map(|neighbour| {
        let facts = Facts::of("neighbour")
            .with("address", neighbour.text("dst"))
            .with("interface", neighbour.text("dev"))
            .with_known("state", neighbour.value["state"][0].as_str())
            .with_flag("gateway", gateways.contains(&neighbour.text("dst")));
        (facts, neighbour.json.line_of(&["dst"]))
    });
    Some(each.collect())
}

pub(super) fn policies(text: &str) -> Found<'_> {
    let (rules, _) = listing(text)?;
    let each = rules.iter().map(|rule| {
        let mut keys = rule.value.as_object().into_iter().flat_map(|members| members.keys());
        let takes_all = rule.text("src") == "all" && keys.all(|key| UNSELECTIVE.contains(&key.as_str()));
        let facts = Facts::of("policy")
            .with_known("priority", rule.value["priority"].as_u64())
            .with("action", rule.value["action"].as_str().unwrap_or("lookup"))
            .with_flag("all", takes_all);
        (facts, rule.json.line_of(&["priority"]))
    });
    Some(each.collect())
}

/// The counters of all CPUs together, since the boot.
pub(super) fn conntrack(text: &str) -> Found<'_> {
    let counter = |line: &str, name: &str| {
        let mut counters = line.split_whitespace().filter_map(|word| word.split_once('='));
        counters.find(|(key, _)| *key == name).and_then(|(_, count)| count.parse::<u64>().ok())
    };
    let worst = text.lines().filter(|line| line.starts_with("cpu=")).max_by_key(|it| counter(it, "drop"))?;
    let mut facts = Facts::of("conntrack");
    for name in ["drop", "early_drop", "insert_failed"] {
        facts =
            facts.with(name, text.lines().filter_map(|it| counter(it, name)).fold(0, u64::saturating_add));
    }
    Some(vec![(facts, worst)])
}

pub(super) fn sockets(text: &str) -> Found<'_> {
    let line = text.lines().find(|line| line.starts_with("TCP:"))?;
    let words: Vec<_> = line.split([' ', '\t', '(', ')', ',', '/']).filter(|it| !it.is_empty()).collect();
    let after = |label: &str| words.array_windows().find(|[word, _]| *word == label).map(|[_, count]| count);
    let facts = Facts::of("sockets")
        .with_known("tcp", after("TCP:"))
        .with_known("established", after("estab"))
        .with_known("orphaned", after("orphaned"))
        .with_known("timewait", after("timewait"));
    Some(vec![(facts, line)])
}
