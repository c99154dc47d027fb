//! Rule types, their validation and their indexes. Imports nothing of ours, so that `build.rs` can share it.

mod advice;
mod catalogue;
mod compiled;
mod file;
mod format_1;
mod glob;
pub(crate) mod grammar;
mod kinds;
mod literals;
mod packed;
mod prefilter;
mod repair;
mod rule;
pub(crate) mod template;
mod validate;

pub(crate) use advice::Advice;
pub(crate) use catalogue::Catalogue;
pub(crate) use compiled::{Compiled, PackedTables, Parts, Pattern, Patterns};
pub(crate) use file::{Endpoint, Harmless, RuleFile, Signal, Step};
pub(crate) use glob::glob;
pub use kinds::{Category, Confidence, EpisodeKind, LogKind};
pub(crate) use literals::{LONG, Literals, ROUTINE_TEXT};
pub(crate) use packed::{Packed, PackedList};
pub(crate) use prefilter::{Candidate, shape_of};
pub(crate) use repair::{Action, NeededHost, Trait};
pub use repair::{Risk, RunsOn};
pub(crate) use rule::{Kind, Outage, Rule, Scope, Tier};

/// The facts that describe a host.
pub(crate) const HOST_FACTS: [&str; 5] = ["host", "port", "url", "artifact", "role"];

/// Names that the engine gives or looks for. `docs/writing-rules.md` describes them.
pub(crate) mod names {
    /// The command that ended the run.
    pub(crate) const FAILED_COMMAND: &str = "trace.failed-command";
    /// That command, when a time limit killed it.
    pub(crate) const TIMED_OUT: &str = "trace.timed-out";
    /// The last command of a run that has no result.
    pub(crate) const UNFINISHED: &str = "trace.unfinished";
    /// A run that did nothing, after one that failed.
    pub(crate) const IDLE_RERUN: &str = "trace.idle-rerun";

    /// The script's own `code`.
    pub(crate) const CODE: &str = "result.code";
    /// The `code` that the extension saw, which may be a wrapper's.
    pub(crate) const STATUS: &str = "result.status";
    /// The `name` of the code.
    pub(crate) const ERROR_NAME: &str = "result.name";
    /// Azure's words for a step's failure.
    pub(crate) const WORDING: &str = "result.wording";
    /// The `time` at which the script started.
    pub(crate) const STARTED: &str = "result.started";
    /// The `seconds` that it ran.
    pub(crate) const DURATION: &str = "result.duration";
    /// The extension handler's word that a run succeeded.
    pub(crate) const SUCCEEDED: &str = "result.succeeded";
    /// The `generations` that could have written a line, and perhaps a date that it came `before`.
    pub(crate) const GENERATION: &str = "result.generation";

    /// Facts about the machine.
    pub(crate) const NODE_FACT: &str = "node.fact";
    /// The `seconds` from the boot to when the node's state was saved.
    pub(crate) const UPTIME: &str = "node.uptime";
    pub(crate) const BOOTED: &str = "node.booted";
    pub(crate) const SHUTTING_DOWN: &str = "node.shutting-down";
    /// A sign, in one boot, that the one before it ended with no shutdown.
    pub(crate) const WAS_RESET: &str = "node.was-reset";
    pub(crate) const KUBELET_STARTED: &str = "node.kubelet-started";
    pub(crate) const KUBELET_STOPPED: &str = "node.kubelet-stopped";
    pub(crate) const REGISTERED: &str = "node.registered";
    pub(crate) const READY: &str = "node.ready";
    /// A pod starts, which shows a working node whose Ready line has been rotated away.
    pub(crate) const RUNS_PODS: &str = "node.runs-pods";
    pub(crate) const NOT_READY: &str = "node.not-ready";

    /// The step of a code that the table lacks.
    pub(crate) const UNSPECIFIED_STEP: &str = "step.unspecified";
}
