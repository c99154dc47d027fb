//! What the diagnosis rests on, and which absent log would settle it.

use super::judge::Judge;
use super::observation::Observation;
use crate::layout;
use crate::redact::Redacted;
use crate::report::{Category, Cause, Confidence, Coverage, FileRead, Missing, Problem, Verdict};
use crate::rules::schema::LogKind;
use crate::scan::Source;

impl Judge<'_, '_> {
    pub(super) fn coverage(
        &self,
        verdict: Verdict,
        first_cause: Option<&Cause>,
        is_about_a_request: bool,
    ) -> Coverage {
        let read = self
            .record
            .files
            .iter()
            .map(|file| FileRead { file: Redacted::new(&file.name), bytes: file.bytes });
        let is_settled =
            first_cause.is_some_and(|cause| cause.confidence == Confidence::High) || is_about_a_request;
        Coverage {
            read: read.collect(),
            missing: if is_settled { Vec::new() } else { self.missing(verdict, first_cause) },
            problems: self.record.problems.iter().cloned().chain(self.overflows()).collect(),
        }
    }

    fn missing(&self, verdict: Verdict, first_cause: Option<&Cause>) -> Vec<Missing> {
        let on_windows = self.is_windows();
        let is_unexplained = first_cause.is_none_or(|cause| cause.category == Category::Unknown);
        let mut wanted = Vec::new();
        if self.outcome.failure.is_some()
            || (self.outcome.code.is_none() && is_unexplained && !self.life.has_run())
        {
            wanted.push((
                if on_windows { LogKind::Windows } else { LogKind::Provision },
                "the command that failed, and what it printed",
            ));
        }
        let steps_logs = self.outcome.step().into_iter().flat_map(|step| &step.logs);
        wanted.extend(steps_logs.map(|kind| (*kind, "the output of the step that failed")));
        let has_daemons = self.has(LogKind::Kubelet) && (self.has(LogKind::Kernel) || verdict.is_problem());
        if !on_windows && (self.outcome.failure.is_none() || is_unexplained) && !has_daemons {
            let whose = if self.has(LogKind::Kubelet) {
                "the kernel and systemd"
            } else {
                "the kubelet, the runtime and the kernel"
            };
            wanted.push((LogKind::System, whose));
        }
        let missing = wanted.into_iter().filter(|(kind, _)| !self.has(*kind));
        missing
            .filter_map(|(kind, why)| {
                Some(Missing { file: Redacted::new(&path_of(kind)?), why: Redacted::new(why) })
            })
            .collect()
    }

    fn has(&self, kind: LogKind) -> bool {
        // A system log can come under any name.
        let is_systems =
            |it: &Observation<'_>| it.last.program().is_some_and(|it| it == "systemd" || it == "kernel");
        self.record.files.iter().any(|file| file.kind == kind)
            || (kind == LogKind::System
                && self.observations.iter().any(|it| it.latest.is_some() && is_systems(it)))
    }

    fn overflows(&self) -> impl Iterator<Item = Problem> {
        self.record.tallies.overflowed().filter_map(|(source, tally)| {
            let what = match source {
                Source::Signal(index) => format!(
                    "{} fired for too many different subjects to keep them all",
                    self.rules.signals.get(index)?.id
                ),
                Source::ErrorLine => {
                    "there are too many different error lines to keep more than the gravest".into()
                }
                _ => return None,
            };
            Some(Problem {
                file: Redacted::new(&tally.last.file),
                what: Redacted::new(&what),
                decisive: false,
            })
        })
    }
}

fn path_of(kind: LogKind) -> Option<String> {
    match kind {
        LogKind::Windows => Some(r"C:\AzureData\CustomDataSetupScript.log".into()),
        LogKind::System => Some("/var/log/syslog".into()),
        _ => {
            let globs =
                layout::places().iter().filter(|place| place.kind == kind).flat_map(|place| place.on_node);
            globs.into_iter().next().map(|glob| format!("/{}", glob.trim_end_matches('*')))
        }
    }
}
