//! Every host that a node needs, and what its logs show of each.

use super::machine::{Machine, is_host, is_remote_host};
use super::traffic::{self, Line};
use crate::redact::Redacted;
use crate::report::{Category, Cause, Confidence, Endpoint, EndpointState, Evidence, Report, Verdict};
use crate::rules::Rules;
use crate::rules::schema::{NeededHost, Trait, glob, names};
use crate::scan::NodeRecord;

const DNS_PORT: u16 = 53;

/// How far a request got. A success at one layer says nothing of a failure above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Name,
    Connection,
    Answer,
}

/// The layer that `line` is about, whether that worked, and in what words.
fn outcome(line: &Line<'_>) -> Option<(Layer, bool, &'static str)> {
    use Layer::{Answer, Connection, Name};
    Some(match line.name.strip_prefix("net.").unwrap_or(line.name) {
        "resolved" => (Name, true, "its name resolves"),
        "connected" => (Connection, true, "connects"),
        "verified" | "answered" => (Answer, true, "answers"),
        names::REGISTERED => (Answer, true, "the node registered"),
        "http-error" if line.fact("status").as_deref() == Some("470") => {
            (Answer, false, "denied by the firewall")
        }
        "http-error" => (Answer, true, "answers, with an HTTP error"),
        "no-such-name" | "proxy-unresolved" => (Name, false, "its name does not resolve"),
        "resolver-silent" => (Name, false, "the DNS server does not answer"),
        "resolver-error" => (Name, false, "the DNS server answers with an error"),
        "timed-out" | "slow" => (Connection, false, "times out"),
        "refused" => (Connection, false, "connection refused"),
        "unreachable" | "proxy-unreachable" => (Connection, false, "unreachable"),
        "reset" => (Answer, false, "connection cut"),
        "handshake-timed-out" => (Answer, false, "the TLS handshake stalls"),
        "untrusted" => (Answer, false, "untrusted certificate"),
        "expired" | "not-yet-valid" => (Answer, false, "certificate out of date"),
        "wrong-name" | "no-alternative-name" => (Answer, false, "certificate for another name"),
        "proxy-refusal" => (Answer, false, "refused by the proxy"),
        "not-tls" => (Answer, false, "answers without TLS"),
        _ => return None,
    })
}

/// The hosts that failed come first.
pub(crate) fn endpoints(report: &Report, record: &NodeRecord, rules: &Rules) -> Vec<Endpoint> {
    let lines = traffic::lines(record, rules, report);
    let machine = Machine::of(report, &lines);
    let mut all: Vec<Endpoint> = Vec::new();
    for needed in rules.catalogue.needed_hosts.iter().filter(|it| machine.fits(&it.only, &it.never)) {
        for endpoint in expand(needed, &machine, &lines) {
            if !all.iter().any(|known| known.host == endpoint.host && known.port == endpoint.port) {
                all.push(endpoint);
            }
        }
    }
    // A pool may download from a host of its owner's. An isolated cluster must be sent to no public one.
    for cause in report.causes.iter().filter(|it| it.is_on_the_network() && !machine.has(Trait::Isolated)) {
        if let Some(host) = cause.fact("host").filter(|host| is_remote_host(host))
            && !all.iter().any(|known| glob(&*known.host, host))
        {
            let port = cause.fact("port").and_then(|port| port.parse().ok()).unwrap_or(443);
            all.push(Endpoint {
                probed_as: Some(host.into()),
                ..untried(host, port, "Named by the diagnosis")
            });
        }
    }
    for endpoint in &mut all {
        judge(endpoint, report, &machine, &lines);
    }
    all.sort_by_key(|it| (it.state != EndpointState::Failed, !it.required));
    all
}

fn expand(needed: &NeededHost, machine: &Machine, lines: &[Line<'_>]) -> Vec<Endpoint> {
    let hosts: Vec<String> = if needed.names == ["{resolver}"] {
        // The node's own cache is on no firewall's list.
        machine.resolvers.iter().map(ToString::to_string).filter(|it| is_remote_host(it)).collect()
    } else {
        needed.names.iter().find_map(|name| machine.fill_wholly(name)).into_iter().collect()
    };
    let mut endpoints = Vec::new();
    for name in &hosts {
        let with_port = name.split_once(':').and_then(|(host, port)| Some((host, vec![port.parse().ok()?])));
        let usual_ports = if needed.ports.is_empty() { vec![443] } else { needed.ports.clone() };
        let (host, ports) = with_port.unwrap_or((name, usual_ports));
        let seen = lines.iter().rfind(|line| line.is_about(host, None)).and_then(|line| line.fact("host"));
        let sample = needed.sample.as_deref().and_then(|sample| machine.fill_wholly(sample));
        let real_host =
            [Some(host.into()), seen.map(String::from), sample].into_iter().flatten().find(|it| is_host(it));
        endpoints.extend(ports.into_iter().map(|port| Endpoint {
            udp: needed.udp,
            required: !needed.optional_for.iter().any(|it| machine.has(*it)),
            probed_as: real_host.clone().filter(|host| !needed.unprobed && is_remote_host(host)),
            ..untried(host, port, &needed.purpose)
        }));
    }
    endpoints
}

fn untried(host: &str, port: u16, purpose: &str) -> Endpoint {
    Endpoint {
        host: Redacted::new(host),
        port,
        udp: false,
        purpose: Redacted::new(purpose),
        required: true,
        state: EndpointState::NotTried,
        detail: None,
        addresses: Vec::new(),
        evidence: None,
        probed_as: None,
    }
}

/// A probe beats the diagnosis, which beats a single line.
fn judge(endpoint: &mut Endpoint, report: &Report, machine: &Machine, lines: &[Line<'_>]) {
    let (host, port) = (endpoint.host.to_string(), endpoint.port);
    let addresses = traffic::addresses(lines, &host, report.node.proxy.as_deref());
    endpoint.addresses = addresses.iter().map(|it| Redacted::new(it)).collect();
    let is_api_server = report.node.placement.api_server.as_deref() == Some(&host) || glob("*.hcp.*", &host);
    let about = lines
        .iter()
        .filter(|it| it.is_about(&host, Some(port)) || (is_api_server && it.name == names::REGISTERED));
    let (successes, failures): (Vec<_>, Vec<_>) =
        about.filter_map(|line| Some((line, outcome(line)?))).partition(|(_, (_, worked, _))| *worked);
    let best = successes.iter().max_by_key(|(_, (layer, ..))| *layer);
    let cause = report.causes.iter().find(|cause| accuses(cause, endpoint, is_api_server));
    // The script goes on only once a step has worked, and a healthy node has got over its errors.
    let is_cleared = |failure: &Line<'_>, layer| {
        let is_later = |line: &Line<'_>| line.is_after(failure) || report.verdict == Verdict::Healthy;
        cause.is_none() && successes.iter().any(|(line, (reached, ..))| *reached >= layer && is_later(line))
    };
    let standing = failures.iter().filter(|(line, (layer, ..))| !is_cleared(line, *layer));
    let failure = standing.max_by_key(|(line, _)| (line.name != "net.slow", line.count));
    let quote = |line: &Line<'_>| Some(Evidence { count: line.count, ..line.example.quote(false) });
    let probed = report
        .probe
        .iter()
        .flat_map(|probe| &probe.hosts)
        .rfind(|it| glob(&host, &*it.host) && it.port == port);

    let (state, detail, evidence) = match (probed, failure, cause, best) {
        (Some(now), ..) => match &now.failure {
            Some(how) => (EndpointState::Failed, format!("now: {how}"), None),
            None => (EndpointState::Worked, "now: answers".into(), None),
        },
        (_, Some((line, (.., how))), ..) => (EndpointState::Failed, how.to_string(), quote(line)),
        (_, _, Some(cause), _) => {
            let quote = cause.evidence.first().map(|it| Evidence {
                before: Vec::new(),
                after: Vec::new(),
                ..it.clone()
            });
            (EndpointState::Failed, cause.title.to_string(), quote)
        }
        (.., Some((line, (Layer::Name, _, how)))) => (EndpointState::NotTried, how.to_string(), quote(line)),
        (.., Some((line, (.., how)))) => (EndpointState::Worked, how.to_string(), quote(line)),
        _ => return,
    };
    // What stopped this node is not optional for it.
    endpoint.required |= cause.is_some() && !machine.has(Trait::Isolated);
    (endpoint.state, endpoint.detail, endpoint.evidence) = (state, Some(Redacted::new(&detail)), evidence);
}

fn accuses(cause: &Cause, endpoint: &Endpoint, is_api_server: bool) -> bool {
    if endpoint.port == DNS_PORT {
        return cause.rule.starts_with("dns.resolver-")
            && cause.fact("server").map_or(is_remote_host(&endpoint.host), |it| it == &*endpoint.host);
    }
    let is_implied = is_api_server && cause.category == Category::ApiServer;
    let is_about = cause.fact("host").map_or(is_implied, |host| glob(&*endpoint.host, host))
        && cause.fact("port").is_none_or(|port| port.parse() == Ok(endpoint.port));
    let is_unreached = cause.is_on_the_network()
        || cause.rule.ends_with("-unreachable") && cause.category == Category::AzurePlatform;
    is_about && is_unreached && cause.confidence > Confidence::Low
}
