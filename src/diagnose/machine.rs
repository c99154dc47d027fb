//! What the logs say about the machine: its name, system, versions and settings.

use std::cell::LazyCell;

use super::identity::Identity;
use super::observation::Observations;
use super::roster::pool;
use crate::redact::Redacted;
use crate::report::Node;
use crate::rules::schema::{LogKind, names, template};
use crate::scan::NodeRecord;

pub(super) fn describe(record: &NodeRecord, identity: &Identity, observations: &Observations<'_>) -> Node {
    let mut lines: Vec<_> = observations.current(names::NODE_FACT).collect();
    // A configuration file beats a log, and a later line an earlier one.
    lines.sort_by_key(|it| {
        (it.kind != LogKind::Config, std::cmp::Reverse(it.last_time()), it.last.position())
    });
    // One line can give several facts, and redacting it is costly.
    let lines: Vec<_> =
        lines.iter().map(|line| (line, LazyCell::new(|| line.last.redacted_facts()))).collect();
    let values = |name: &'static str| {
        let lines = lines.iter().filter(move |(line, _)| line.fact(name).is_some());
        lines.filter_map(move |(line, facts)| Some((&line.last.file, composed(facts, name)?)))
    };
    let fact = |name| values(name).next().map(|(_, value)| value);
    let resolver_file =
        lines.iter().find(|(line, _)| line.fact("resolver").is_some()).map(|(line, _)| &line.last.file);
    let mut resolvers: Vec<_> = values("resolver")
        .filter(|(file, _)| Some(*file) == resolver_file)
        .map(|(_, it)| it.to_string())
        .collect();
    resolvers.dedup();
    let with_port = |(host, port): &(String, Option<String>)| {
        port.as_ref().map_or(host.clone(), |port| format!("{host}:{port}"))
    };
    let has_windows_log = record.files.iter().any(|file| file.kind == LogKind::Windows);
    Node {
        name: identity.name.as_deref().map(Redacted::new),
        pool: identity.name.as_deref().and_then(pool).map(Redacted::new),
        os: fact("os").or_else(|| has_windows_log.then(|| Redacted::new("Windows"))),
        image: fact("image"),
        kernel: fact("kernel"),
        kubernetes: fact("kubernetes"),
        runtime: fact("runtime"),
        resolver: resolver_file.map(|_| Redacted::new(&resolvers.join(", "))),
        proxy: identity.proxies.first().map(|proxy| Redacted::new(&with_port(proxy))),
        placement: crate::report::Placement::from_facts(fact),
    }
}

/// The fact `name`, which a signal may have set from others, as in `Ubuntu {release}`.
fn composed(facts: &[(&str, Redacted)], name: &str) -> Option<Redacted> {
    let get = |name: &str| facts.iter().find(|(known, _)| *known == name).map(|(_, value)| value);
    Some(Redacted::new(&template::fill(get(name)?, |inner| {
        get(inner.name).map(ToString::to_string).unwrap_or_default()
    })))
}
