//! Compares a node with a healthy sibling. This is how a failure with no rule gets found.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::judge::Judge;
use super::observation::{Observation, Origin};
use crate::logs::errors::is_alarming;
use crate::logs::mask;
use crate::redact::Redacted;
use crate::report::{Comparison, Divergence, Evidence, FactDifference};
use crate::rules::schema::LogKind;
use crate::scan::Source;

const MOST_LINES: usize = 12;

impl<'o, 'a> Judge<'o, 'a> {
    pub(super) fn compare(&self, healthy: &Judge<'_, '_>) -> Comparison {
        Comparison {
            input: Redacted::new(&healthy.record.input),
            has_problem: healthy.decide().verdict.is_problem(),
            lines: self.own_error_lines(healthy),
            divergence: divergence(&self.step_titles(), &healthy.step_titles()),
            facts: self.differing_facts(healthy),
        }
    }

    fn of_source(&self, source: Source) -> impl Iterator<Item = &'o Observation<'a>> {
        self.observations.iter().filter(move |it| it.source == source)
    }

    /// The failed step's last words and the logs' first take turns, since either may hold the reason.
    fn own_error_lines(&self, healthy: &Judge<'_, '_>) -> Vec<Evidence> {
        let its_own = healthy.of_source(Source::ErrorLine).filter(|it| it.is_current());
        let known: BTreeSet<_> = its_own.filter_map(|it| it.fact("masked")).collect();
        let own = self
            .of_source(Source::ErrorLine)
            .filter(|it| it.fact("masked").is_some_and(|line| !known.contains(&line)));
        let own =
            own.filter(|it| it.origin <= Origin::Logged && !self.is_over(it) && !self.repeats_the_result(it));
        let (mut in_step, mut logged): (Vec<_>, Vec<_>) = own.partition(|it| it.origin != Origin::Logged);

        let command = self.failed_command();
        let program = command.and_then(|it| it.fact("program")).map(|program| format!("{program}:"));
        let is_commands = |it: &Observation<'_>| {
            program.as_ref().is_some_and(|program| it.last.message().starts_with(program))
        };
        let sounds_bad = |it: &Observation<'_>| is_alarming(it.last.message().as_bytes());
        let is_last_output = |it: &Observation<'_>| {
            command.iter().flat_map(|it| &it.output).any(|line| line.shares_line_with(it.last))
        };
        in_step.retain(|it| {
            it.last.message().contains(' ') && (sounds_bad(it) || it.count > 1 || is_last_output(it))
        });
        in_step.sort_by_cached_key(|it| {
            (!is_commands(it), !sounds_bad(it), it.count == 1, Reverse(it.last.position()))
        });
        // What went wrong before the script started has seldom stopped it.
        let is_early =
            |it: &Observation<'_>| it.last_time().is_none() || it.last_time() < self.outcome.started;
        logged.sort_by_cached_key(|it| {
            (only_reports_a_failure(it), is_early(it), !is_vital(it), it.first_time(), it.first.position())
        });
        let (mut in_step, mut logged) = (in_step.into_iter(), logged.into_iter());
        let turns = (0..MOST_LINES).flat_map(|_| [in_step.next(), logged.next()]).flatten();
        turns.take(MOST_LINES).map(|it| it.quote(self.clock, self.all_neighbours)).collect()
    }

    /// Whether the node became Ready after the line's last appearance.
    fn is_over(&self, line: &Observation<'_>) -> bool {
        self.life.ready.is_some_and(|ready| ready.is_after(line))
    }

    fn repeats_the_result(&self, line: &Observation<'_>) -> bool {
        self.outcome.trace.is_some() && matches!(line.kind, LogKind::Status | LogKind::Handler)
    }

    fn step_titles(&self) -> Vec<&str> {
        let steps = self.outcome.trace.into_iter().flat_map(|trace| &trace.runs.last.steps.all);
        steps.map(|step| step.title.as_str()).collect()
    }

    fn differing_facts(&self, healthy: &Judge<'_, '_>) -> Vec<FactDifference> {
        let difference = |name: &str, node: Option<&Redacted>, baseline: Option<&Redacted>| {
            (node != baseline).then(|| FactDifference {
                name: Redacted::new(name),
                node: node.cloned(),
                baseline: baseline.cloned(),
            })
        };
        let facts = self.node.facts().into_iter().zip(healthy.node.facts());
        // A version that one node never got to log is no difference. A proxy that only one has is.
        let facts = facts
            .filter(|((name, ours), (_, theirs))| *name == "proxy" || (ours.is_some() && theirs.is_some()));
        let mut differences: Vec<_> =
            facts.filter_map(|((name, ours), (_, theirs))| difference(name, ours, theirs)).collect();
        let (ours, theirs) = (self.kubelet_flags(), healthy.kubelet_flags());
        if !ours.is_empty() && !theirs.is_empty() {
            let names: BTreeSet<_> =
                ours.keys().chain(theirs.keys()).filter(|name| !is_per_node(name)).collect();
            differences.extend(
                names.into_iter().filter_map(|name| {
                    difference(&format!("kubelet {name}"), ours.get(name), theirs.get(name))
                }),
            );
        }
        differences
    }

    fn kubelet_flags(&self) -> BTreeMap<String, Redacted> {
        let mut flags: Vec<_> = self.of_source(Source::KubeletFlag).filter(|it| it.is_current()).collect();
        flags.sort_by_key(|it| it.last_time());
        let texts = flags.into_iter().flat_map(|it| it.last.redacted_facts()).map(|(_, flag)| flag);
        texts
            .filter_map(|flag| {
                flag.split_once('=')
                    .map(|(name, value)| (name.into(), Redacted::new(value.trim_matches('"'))))
            })
            .collect()
    }
}

fn is_per_node(flag: &str) -> bool {
    matches!(flag, "--node-ip" | "--hostname-override" | "--provider-id")
}

/// systemd only reports that something else failed.
fn only_reports_a_failure(line: &Observation<'_>) -> bool {
    line.last.program().is_some_and(|program| program == "systemd")
}

fn is_vital(line: &Observation<'_>) -> bool {
    let is_vital =
        |program: Cow<'_, str>| matches!(&*program, "kubelet" | "containerd" | "dockerd" | "etcd" | "kernel");
    matches!(line.kind, LogKind::Kubelet | LogKind::Runtime | LogKind::Etcd)
        || line.last.program().is_some_and(is_vital)
}

/// Steps name hosts, which differ between clusters and mean the same.
fn divergence(ours: &[&str], theirs: &[&str]) -> Option<Divergence> {
    let shared = ours.iter().zip(theirs).take_while(|(a, b)| mask(a) == mask(b)).count();
    let title = |steps: &[&str], index: usize| steps.get(index).map(|title| Redacted::new(title));
    let parts = !ours.is_empty() && !theirs.is_empty() && shared < ours.len().max(theirs.len());
    parts.then(|| Divergence {
        after: shared.checked_sub(1).and_then(|last| title(ours, last)),
        node: title(ours, shared),
        baseline: title(theirs, shared),
    })
}
