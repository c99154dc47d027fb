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
        blames_no_node: bool,
    ) -> Coverage {
        let read = self
            .record
            .files
            .iter()
            .map(|file| FileRead { file: Redacted::new(&file.name), bytes: file.bytes });
        let is_settled =
            first_cause.is_some_and(|cause| cause.confidence == Confidence::High) || blames_no_node;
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
        let mut missing: Vec<Missing> = Vec::new();
        for (kind, why) in wanted.into_iter().filter(|(kind, _)| !self.has(*kind)) {
            let file = self.where_to_find(kind).filter(|file| missing.iter().all(|it| *it.file != **file));
            missing.extend(file.map(|file| Missing { file: Redacted::new(&file), why: Redacted::new(why) }));
        }
        missing
    }

    /// The file that holds a kind of log on this node's system, or the command that prints it.
    fn where_to_find(&self, kind: LogKind) -> Option<String> {
        let os = self.node.os.as_deref().unwrap_or_default();
        let has_only_the_journal = os.contains("Container Linux");
        let fixed = match kind {
            LogKind::Windows => r"C:\AzureData\CustomDataSetupScript.log",
            LogKind::Kubelet if self.is_windows() => r"C:\k\kubelet.err.log",
            LogKind::Runtime if self.is_windows() => r"C:\k\containerd.err.log",
            LogKind::Agent if self.is_windows() => r"C:\WindowsAzure\Logs\WaAppAgent.log",
            LogKind::Cni if self.is_windows() => r"C:\k\azure-vnet.log",
            _ if self.is_windows() => return None,
            // Their lines are in the system log too.
            LogKind::Kubelet | LogKind::Runtime if self.has(LogKind::System) => return None,
            LogKind::Kubelet => "journalctl -u kubelet",
            LogKind::Runtime => "journalctl -u containerd",
            LogKind::System if has_only_the_journal => "journalctl -b",
            LogKind::Kernel if has_only_the_journal => "journalctl -k",
            LogKind::System if os.contains("Azure Linux") => "/var/log/messages",
            LogKind::System => "/var/log/syslog",
            _ => return first_path_of(kind),
        };
        Some(fixed.into())
    }

    pub(super) fn has(&self, kind: LogKind) -> bool {
        // A system log can come under any name. What systemd said of one unit, there or in a trace, is none.
        let is_of_one_unit = |file: &str| {
            let place = layout::classify(file).place();
            place.is_some_and(|place| matches!(place.family, "unit-journal" | "units"))
        };
        let is_systems = |it: &Observation<'_>| {
            it.latest.is_some()
                && it.last.program().is_some_and(|it| it == "systemd" || it == "kernel")
                && !matches!(it.kind, LogKind::Provision | LogKind::CseOutput)
                && !is_of_one_unit(&it.last.file)
        };
        self.record.files.iter().any(|file| file.kind == kind && !is_of_one_unit(&file.name))
            || (kind == LogKind::System && self.observations.iter().any(is_systems))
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

fn first_path_of(kind: LogKind) -> Option<String> {
    let mut globs =
        layout::places().iter().filter(|place| place.kind == kind).flat_map(|place| place.on_node);
    globs.next().map(|glob| format!("/{}", glob.trim_end_matches('*')))
}
