//! From a finished report to a repair: commands to run, hosts to allow, and a probe that checks them. Pure.

mod actions;
mod endpoints;
mod machine;
mod probe;
mod script;
#[cfg(test)]
mod tests;
mod traffic;

use crate::redact::Redacted;
use crate::report::Report;
use crate::rules::Rules;
use crate::scan::NodeRecord;
pub(crate) use endpoints::endpoints;
use machine::Machine;
pub(crate) use probe::{add_probe, state_now};
pub(crate) use script::probe_script;

/// Adds to `report` the node's cluster, each cause's actions and addresses, and the result of a probe.
pub(crate) fn complete(report: &mut Report, record: &NodeRecord, rules: &Rules) {
    let lines = traffic::lines(record, rules, report);
    machine::place(report, &lines);
    probe::read(report, &lines);
    if report.causes.is_empty() {
        return;
    }
    let machine = Machine::of(report, &lines);
    for cause in &mut report.causes {
        let resolve = |host| traffic::addresses(&lines, host, report.node.proxy.as_deref());
        let addresses = cause.fact("host").map(resolve).unwrap_or_default();
        if !addresses.is_empty() {
            cause.facts.insert(Redacted::new("addresses"), Redacted::new(&addresses.join(", ")));
        }
        actions::add(cause, &machine, rules);
    }
}
