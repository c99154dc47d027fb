//! What kind of machine a node is, and the values by which Azure knows it.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use super::traffic::Line;
use crate::redact::Redacted;
use crate::report::{Category, Report, Verdict};
use crate::rules::schema::{Trait, glob, names, template};

const API_SERVERS: [&str; 3] =
    [".azmk8s.io", ".cx.prod.service.azk8s.cn", ".cx.aks.containerservice.azure.us"];
/// Only the script of a network-isolated cluster has these steps and exit codes.
const ISOLATED_RULES: [&str; 3] = ["*.bootstrap-registry", "step.bootstrap-*", "download.registry-cache"];
const ISOLATED_CODES: [u32; 4] = [207, 208, 211, 212];
const CONTROL_PLANE_RULES: [&str; 3] = ["step.etcd*", "api-server.control-plane-*", "api-server.bad-flag"];

type Shape = fn(&str) -> bool;

pub(super) struct Machine {
    traits: BTreeSet<Trait>,
    /// Each has the shape of its kind, so it is one harmless word in any shell.
    values: BTreeMap<&'static str, String>,
    pub resolvers: Vec<IpAddr>,
}

/// Fills in what follows from the facts that the logs state.
pub(super) fn place(report: &mut Report, lines: &[Line<'_>]) {
    let accused = report.causes.iter().filter(|it| it.fact("role") == Some("api-server"));
    let accused = accused.filter_map(|it| it.fact("host")).map(String::from);
    let seen = lines.iter().filter_map(|line| line.fact("host")).filter(|host| region_of(host).is_some());
    let mut api_servers = accused.chain(seen.map(String::from)).filter(|host| is_remote_host(host));

    let name = Name::parse(report.node.name.as_deref().unwrap_or_default());
    let placement = &mut report.node.placement;
    let fill = |field: &mut Option<Redacted>, value: Option<&str>| {
        *field = field.take().or_else(|| value.map(Redacted::new));
    };
    fill(&mut report.node.pool, name.pool.as_deref());
    fill(&mut placement.scale_set, name.scale_set.as_deref());
    placement.instance = name.instance;
    if placement.api_server.is_none() {
        fill(&mut placement.api_server, api_servers.next().as_deref());
    }
    fill(&mut placement.region, placement.api_server.as_deref().and_then(region_of));
    // AKS calls it MC_GROUP_CLUSTER_REGION. With a further underscore, no one can tell where the group ends.
    let parts: Vec<&str> = placement.node_resource_group.iter().flat_map(|it| it.split('_')).collect();
    if let ["MC" | "mc", group, cluster, region] = parts[..] {
        fill(&mut placement.resource_group, Some(group));
        fill(&mut placement.cluster, Some(cluster));
        fill(&mut placement.region, Some(region));
    }
}

fn region_of(api_server: &str) -> Option<&str> {
    API_SERVERS.iter().find_map(|domain| api_server.strip_suffix(domain)?.rsplit('.').next())
}

impl Machine {
    pub(super) fn of(report: &Report, lines: &[Line<'_>]) -> Self {
        let (node, placement) = (&report.node, &report.node.placement);
        let name = Name::parse(node.name.as_deref().unwrap_or_default());
        let instance = name.instance.map(|number| number.to_string());
        let registry = placement.bootstrap_registry.as_deref();
        let api_server = placement.api_server.as_deref();
        let mentions_docker = |text: &Redacted| text.to_ascii_lowercase().contains("docker");
        let quotes = report.causes.iter().flat_map(|cause| &cause.evidence).map(|quote| &quote.text);
        let has_docker =
            node.runtime.as_ref().map_or_else(|| quotes.clone().any(mentions_docker), mentions_docker);

        let candidates: [(_, Option<&str>, Shape); _] = [
            ("node", name.node.as_deref(), is_label),
            ("pool", name.pool.as_deref(), is_word),
            ("scale_set", name.scale_set.as_deref(), is_label),
            ("instance", instance.as_deref(), is_word),
            ("cluster", placement.cluster.as_deref(), is_resource),
            ("resource_group", placement.resource_group.as_deref(), is_resource),
            ("node_resource_group", placement.node_resource_group.as_deref(), is_resource),
            ("region", placement.region.as_deref(), is_word),
            ("api_server", api_server, is_host),
            ("private_zone", api_server.and_then(|it| Some(it.split_once('.')?.1)), is_host),
            ("registry", registry, is_host),
            ("registry_name", registry.and_then(|it| it.split(['.', '-']).next()), is_word),
            ("registry_suffix", registry.and_then(|it| Some(it.split_once('.')?.1)), is_host),
            ("proxy", node.proxy.as_deref(), is_host_and_port),
            ("runtime", Some(if has_docker { "docker" } else { "containerd" }), is_word),
        ];
        let shaped = candidates.into_iter().filter_map(|(name, value, has_shape)| {
            value.filter(|value| has_shape(value)).map(|value| (name, value.to_owned()))
        });
        let resolvers = node.resolver.iter().flat_map(|all| all.split(", "));
        let resolvers: Vec<IpAddr> = resolvers.filter_map(|it| it.parse().ok()).collect();
        let values = shaped.chain(resolvers.first().map(|it| ("resolver", it.to_string()))).collect();
        Self { traits: traits(report, &name, lines), values, resolvers }
    }

    pub(super) fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub(super) fn fits(&self, only: &[Trait], never: &[Trait]) -> bool {
        only.iter().all(|it| self.has(*it)) && !never.iter().any(|it| self.has(*it))
    }

    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// `text` with its values, and `<NAME>` for each that is unknown.
    pub(super) fn fill(&self, text: &str) -> String {
        template::fill(text, |it| {
            self.value(it.name).map_or_else(|| format!("<{}>", it.name.to_uppercase()), String::from)
        })
    }

    /// `text` with its values, if all are known.
    pub(super) fn fill_wholly(&self, text: &str) -> Option<String> {
        template::placeholders(text).iter().all(|it| self.value(it.name).is_some()).then(|| self.fill(text))
    }
}

fn traits(report: &Report, name: &Name, lines: &[Line<'_>]) -> BTreeSet<Trait> {
    let (node, placement) = (&report.node, &report.node.placement);
    let is =
        |value: &Option<Redacted>, pattern: &str| value.as_deref().is_some_and(|value| glob(pattern, value));
    let has_rule = |patterns: &[&str]| {
        report.causes.iter().any(|cause| patterns.iter().any(|pattern| glob(pattern, &*cause.rule)))
    };
    let has_category = |category| report.causes.iter().any(|cause| cause.category == category);
    let talks_to = |patterns: &[&str]| {
        let hosts = report.causes.iter().filter_map(|cause| cause.fact("host"));
        let mut hosts = hosts.chain(placement.api_server.as_deref());
        hosts.any(|host| patterns.iter().any(|pattern| glob(pattern, host)))
            || lines.iter().any(|line| patterns.iter().any(|pattern| line.is_about(pattern, None)))
    };
    // What a pod pulls from another cloud says less than the node's own cloud or region.
    let is_in = |cloud: &str, regions: &[&str], hosts: &[&str]| match (&placement.cloud, &placement.region) {
        (Some(_), _) => is(&placement.cloud, cloud),
        (None, Some(_)) => regions.iter().any(|region| is(&placement.region, region)),
        (None, None) => talks_to(hosts),
    };

    let generation = &report.provisioning.generation;
    let windows = is(generation, "*windows")
        || is(&node.os, "*windows*")
        || name.is_windows
        || has_rule(&["*.windows-*"]);
    let control_plane = is(&node.name, "k8s-master*")
        || (!is(&node.name, "aks*") && (has_category(Category::Etcd) || has_rule(&CONTROL_PLANE_RULES)));
    let has_registered = lines.iter().any(|line| line.name == names::REGISTERED);
    let has_isolated_code =
        report.provisioning.exit_code.is_some_and(|code| ISOLATED_CODES.contains(&code)) && !windows;
    let china = ["*.azk8s.cn", "*.azure.cn", "*.chinacloudapi.cn"];
    let government = ["*.azure.us", "*.usgovcloudapi.net", "*.microsoftonline.us"];
    let all = [
        (Trait::Windows, windows),
        (Trait::Ubuntu, !windows && (node.os.is_none() || is(&node.os, "ubuntu*"))),
        (Trait::PlainVm, name.is_plain_vm),
        (Trait::SelfManaged, control_plane || is(&node.name, "k8s-*")),
        (Trait::ControlPlane, control_plane),
        (Trait::Joined, report.verdict == Verdict::Degraded || has_registered),
        (
            Trait::Isolated,
            placement.bootstrap_registry.is_some() || has_isolated_code || has_rule(&ISOLATED_RULES),
        ),
        (
            Trait::Gpu,
            placement.accelerator.is_some()
                || has_category(Category::Gpu)
                || is(&report.provisioning.exit_name, "*GPU*"),
        ),
        (Trait::China, is_in("AzureChina*", &["china*"], &china)),
        (Trait::UsGovernment, is_in("AzureUSGov*", &["usgov*", "usdod*"], &government)),
    ];
    all.into_iter().filter_map(|(it, holds)| holds.then_some(it)).collect()
}

/// What a node's name tells.
#[derive(Debug, Default, PartialEq)]
struct Name {
    node: Option<String>,
    pool: Option<String>,
    scale_set: Option<String>,
    instance: Option<u32>,
    is_plain_vm: bool,
    is_windows: bool,
}

impl Name {
    /// An instance's host name is its scale set's, then its number as six digits of base 36. Resource Manager
    /// calls it `SCALE_SET_NUMBER`.
    fn parse(name: &str) -> Self {
        let name = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
        let of_host = name.split_at_checked(name.len().saturating_sub(6)).and_then(|(set, number)| {
            let is_windows = !set.contains('-') && number.starts_with('0');
            Some((
                set,
                u32::from_str_radix(number, 36).ok().filter(|_| is_windows || set.ends_with("-vmss"))?,
            ))
        });
        let of_resource = name.rsplit_once('_').and_then(|(set, number)| Some((set, number.parse().ok()?)));
        let instance =
            of_host.or(of_resource).filter(|(set, _)| set.starts_with("aks") || set.ends_with("-vmss"));
        let parts: Vec<&str> = name.split('-').collect();
        let linux_pool = match parts[..] {
            ["aks" | "k8s", pool, _, _] => Some(pool),
            _ => None,
        };
        let windows_pool = instance.and_then(|(set, _)| set.strip_prefix("aks")).filter(|it| is_word(it));
        Self {
            pool: linux_pool.or(windows_pool).map(String::from),
            scale_set: instance.map(|(set, _)| set.into()),
            instance: instance.map(|(_, number)| number),
            is_plain_vm: instance.is_none()
                && matches!(parts[..], ["aks" | "k8s", _, .., last] if !last.starts_with("vmss")),
            is_windows: windows_pool.is_some(),
            node: Some(name.clone()),
        }
    }
}

/// Starts with a letter or digit, so that it is no option, and goes on with those or with `others`.
fn is_made_of(text: &str, others: &str) -> bool {
    text.len() < 254
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn is_word(text: &str) -> bool {
    is_made_of(text, "")
}

fn is_label(text: &str) -> bool {
    is_made_of(text, "-")
}

fn is_resource(text: &str) -> bool {
    is_made_of(text, "-_.")
}

/// A name, or an address in the usual spelling: curl would read `0x7f.1` as an address too.
pub(super) fn is_host(text: &str) -> bool {
    let ends_in_a_name = text.rsplit('.').next().is_some_and(|it| it.starts_with(char::is_alphabetic));
    is_made_of(text, "-.") && (ends_in_a_name || text.parse::<IpAddr>().is_ok())
}

fn is_host_and_port(text: &str) -> bool {
    let (host, port) = text.split_once(':').unwrap_or((text, "80"));
    is_host(host) && port.parse::<u16>().is_ok()
}

/// Whether `text` is a host apart from the node and from Azure's own link to it.
pub(super) fn is_remote_host(text: &str) -> bool {
    let is_near = ["localhost*", "127.*", "0.*", "kubernetes.default*"].iter().any(|it| glob(it, text));
    is_host(text) && !is_near && !is_platform(text)
}

/// The metadata service, the wire server, and anything else on the link.
pub(super) fn is_platform(host: &str) -> bool {
    host.starts_with("169.254.") || host == "168.63.129.16"
}
