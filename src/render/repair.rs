//! The way from a cause to a repair, in every format: its commands, its request to the network owner, the probe.

use chrono::{DateTime, TimeDelta, Utc};

use super::markdown::{Document, LONGEST_LIST};
use super::screen::{DIM, INNER, OUTER, Screen, YELLOW};
use super::words;
use crate::repair::state_now;
use crate::report::{
    Action, Category, Cause, Confidence, EventKind, Probe, ProbedHost, Report, Risk, RunsOn,
};

const NOT_LOGGED: &str = "not in the logs";
const FAILED_HOSTS_SHOWN: usize = 8;

/// "Drain it (on a workstation; disrupts)".
pub(super) fn heading(action: &Action) -> String {
    let place = if action.runs_on == RunsOn::Node { "on the node" } else { "on a workstation" };
    format!("{} ({place}; {})", action.purpose, action.risk)
}

/// The first cause's commands up to its first repair, so that they fit the screen and a drain never stands alone.
pub(super) fn text_actions(screen: &mut Screen, cause: &Cause, is_first: bool) {
    let usual = match &cause.actions[..] {
        _ if !is_first => 0,
        [first, ..] if first.command.starts_with("kubectl drain") => 2,
        _ => 1,
    };
    let shown = screen.limit(usual).min(cause.actions.len());
    for (index, action) in cause.actions.iter().take(shown).enumerate() {
        let hidden = cause.actions.len() - shown;
        let more = if index + 1 == shown && hidden > 0 {
            format!(" · -v lists {hidden} more")
        } else {
            String::new()
        };
        screen.row(INNER, if index == 0 { "Run" } else { "" }, &format!("{}{more}", heading(action)));
        if let Some(warning) = &action.warning {
            screen.hang(
                &" ".repeat(INNER.text),
                if action.risk == Risk::Disrupts { YELLOW } else { DIM },
                warning,
            );
        }
        screen.verbatim(INNER, "", &action.command);
    }
    if is_first && cause.is_on_the_network() && cause.fact("host").is_some() {
        screen.row(
            INNER,
            "Hosts",
            "aks-triage endpoints INPUT lists all that this node needs, for one request",
        );
    }
}

pub(super) fn markdown_actions(doc: &mut Document, cause: &Cause) {
    for action in &cause.actions {
        doc.field("Run", &format!("{}. {}", heading(action), action.warning.as_deref().unwrap_or_default()));
        doc.code("sh", &action.command);
    }
}

/// When and how the probe ran, and what it found.
pub(super) fn probe_summary(probe: &Probe) -> String {
    let time = probe.time.map(|time| format!(" at {}", words::minute(time, true))).unwrap_or_default();
    let proxy = probe.proxy.as_ref().map(|proxy| format!(" through {proxy}")).unwrap_or_default();
    format!("Probed{time}{proxy}: {}", state_now(probe))
}

/// A line for each host, those that fail first; with `all`, also for those that answer.
pub(super) fn probed_hosts(probe: &Probe, all: bool) -> Vec<String> {
    let mut hosts: Vec<&ProbedHost> = probe.hosts.iter().filter(|it| all || it.failure.is_some()).collect();
    hosts.sort_by_key(|it| it.failure.is_none());
    let line = |it: &ProbedHost| {
        let need = if it.required { "" } else { " (optional)" };
        let address = it.address.as_ref().map(|address| format!(", at {address}")).unwrap_or_default();
        let issuer =
            it.issuer.as_ref().map(|issuer| format!(", certificate from {issuer}")).unwrap_or_default();
        format!(
            "{}:{}{need}: {}{address}{issuer}",
            it.host,
            it.port,
            it.failure.as_deref().unwrap_or("answers")
        )
    };
    hosts.into_iter().map(line).collect()
}

pub(super) fn text_probe(screen: &mut Screen, report: &Report) {
    if let Some(probe) = &report.probe {
        screen.row(OUTER, "Now", &probe_summary(probe));
        screen.list(OUTER, "", &probed_hosts(probe, screen.verbose()), FAILED_HOSTS_SHOWN);
    }
}

pub(super) fn markdown_probe(doc: &mut Document, report: &Report) {
    if let Some(probe) = &report.probe {
        doc.heading(3, "The state now");
        doc.paragraph(&probe_summary(probe));
        doc.list("Hosts", &probed_hosts(probe, true), 2 * LONGEST_LIST);
    }
}

/// What whoever runs the network needs, complete enough to forward by itself.
pub(super) struct Request {
    pub question: String,
    pub fields: Vec<(&'static str, String)>,
}

impl Request {
    /// For one node. Nothing, unless `cause` lies on the way to a host.
    pub(super) fn of(report: &Report, cause: &Cause) -> Option<Self> {
        let mut request =
            Self::new(cause, report.node.name.as_deref().unwrap_or(NOT_LOGGED), times(report, cause))?;
        let address = report.node.placement.address.as_deref().unwrap_or(NOT_LOGGED);
        request.fields.insert(1, ("Source address", address.into()));
        request.fields.extend(report.node.proxy.as_ref().map(|proxy| ("Proxy", proxy.to_string())));
        Some(request)
    }

    pub(super) fn new(cause: &Cause, source: &str, when: Option<String>) -> Option<Self> {
        let host = cause.fact("host")?;
        let question = match cause.category {
            Category::Dns => "that the node's DNS servers can be reached and resolve this host",
            Category::Egress | Category::ApiServer => {
                "that routes, security groups and firewalls let the node's subnet reach this host"
            }
            Category::Proxy => "that the proxy is up, accepts the node and lets this traffic through",
            Category::Tls => {
                "which certificate the node is shown for this host, and whether anything inspects TLS on the way"
            }
            _ => return None,
        };
        let seen = match cause.confidence {
            Confidence::High => cause.title.to_string(),
            doubt => format!("{} (unconfirmed: {})", cause.title, words::confidence_meaning(doubt)),
        };
        let fields = vec![
            ("Source", source.to_owned()),
            ("Host", host.to_owned()),
            ("Resolved to", cause.fact("addresses").unwrap_or(NOT_LOGGED).to_owned()),
            ("Port", cause.fact("port").unwrap_or(NOT_LOGGED).to_owned()),
            ("When", when.unwrap_or_else(|| NOT_LOGGED.to_owned())),
            ("Seen", seen),
        ];
        Some(Self { question: format!("Please check {question}."), fields })
    }

    pub(super) fn write(&self, doc: &mut Document, cause: &Cause) {
        doc.heading(4, "Request to the network owner");
        doc.paragraph(&self.question);
        doc.fields(&self.fields);
        doc.quotes(cause.evidence.first());
    }
}

/// From the first try to the last, to the second, for whoever searches a firewall's log.
fn times(report: &Report, cause: &Cause) -> Option<String> {
    let events = &report.timeline.events;
    let own = events
        .iter()
        .filter(|it| it.kind == EventKind::Cause && it.title == cause.title && it.time.is_some());
    // A trace's lines have no times of their own, but the step that they are in has.
    let is_traced = cause.evidence.first().is_some_and(|quote| quote.time.is_none());
    let step = events.iter().filter(|it| it.kind == EventKind::FailedStep && is_traced);
    let edges = own.chain(step).flat_map(|event| {
        let length = TimeDelta::try_seconds(event.seconds.unwrap_or(0.0) as i64);
        [event.time, event.time.zip(length).and_then(|(start, length)| start.checked_add_signed(length))]
    });
    let all: Vec<_> = edges.chain(cause.evidence.iter().map(|quote| quote.time)).flatten().collect();
    let first = all.iter().min().copied().or(report.time)?;
    let second = |time: DateTime<Utc>| {
        format!("{} {} UTC", words::day(time, report.timeline.year_known), time.format("%H:%M:%S"))
    };
    let last = all.into_iter().max().filter(|last| last.timestamp() > first.timestamp());
    Some(second(first) + &last.map(|last| format!(" to {}", second(last))).unwrap_or_default())
}
