//! Errors that no rule accounts for. The grammar reads the most telling one, and the rest are shown as they are.

use std::cmp::Reverse;

use super::finding::Finding;
use super::judge::{Decision, Judge};
use super::observation::{Observation, Origin};
use super::rank::Ranked;
use super::reading::{Read, Setting};
use super::standing::{LEAD_UP, Standing};
use super::weigh::REPEATS;
use crate::logs::errors::Severity;
use crate::redact::Redacted;
use crate::report::{Category, Unexplained};
use crate::rules::schema::{LogKind, Rule, Scope, Tier, names};
use crate::scan::Source;

/// Reading a line takes far longer than matching it.
const MOST_READ: usize = 48;
const MOST_SHOWN: usize = 8;
/// A line that says what an error cost: a pod, the runtime or the program itself.
const WORK_FAILED: &str = "node.work-failed";

/// An error line, and the reading by which it is routine.
pub(super) type Routine<'o, 'a> = (&'o Rule, &'o Observation<'a>);

impl<'o, 'a> Judge<'o, 'a> {
    /// The best reading of the errors that count, unless a rule among `findings` names the reason.
    pub(super) fn best_reading(&self, findings: &[Finding<'o, 'a>]) -> Option<Finding<'o, 'a>> {
        let names_reason = |it: &Finding<'_, '_>| {
            let is_relevant = self.outcome.failure.is_none() || self.fits(it);
            it.standing.counts()
                && it.rule.tier == Tier::Specific
                && it.rule.scope != Scope::Workload
                && is_relevant
        };
        if findings.iter().any(names_reason) {
            return None;
        }
        // What a rule has set aside stays so. Where it only passes the line on, the grammar may say more.
        let is_open = |line: &&'o Observation<'a>| {
            let (counted, set_aside): (Vec<_>, Vec<_>) =
                findings.iter().filter(|it| fired_on(it, line)).partition(|it| it.standing.counts());
            (set_aside.is_empty() || !counted.is_empty())
                && counted.iter().all(|it| is_catch_all(it.rule) || self.reads_deeper(line, it.rule))
        };
        let standing = |line: &'o Observation<'a>| {
            let of_rule =
                findings.iter().find(|it| it.standing.counts() && fired_on(it, line)).map(|it| it.standing);
            Some((line, of_rule.or_else(|| self.standing_of_error(line))?))
        };
        let mut open: Vec<_> = self
            .error_lines()
            .filter(|it| is_open(it) && !self.is_wrapper(it))
            .filter_map(standing)
            .collect();
        open.sort_by_key(|(line, _)| (line.origin, Reverse((line.last.severity(), line.recency()))));
        let readings: Vec<_> = open
            .into_iter()
            .take(MOST_READ)
            .filter_map(|(line, standing)| Some((line, standing, self.read(line)?)))
            .collect();
        let &(lead, standing, read) = readings
            .iter()
            .max_by_key(|(line, _, read)| (read.matters, Reverse(line.origin), read.rank, line.recency()))?;
        let burst = self.last_burst(&read.rule, &[lead]);
        // Of a rule and a reading that are equally vague, the rule was written for its line.
        let is_outdone = findings.iter().any(|it| {
            let says_nothing = it.rule.category == Category::Unknown && read.rule.tier != Tier::Symptom;
            it.standing.counts()
                && it.rule.scope != Scope::Workload
                && it.rule.tier <= read.rule.tier
                && !says_nothing
                && it.rule.tier != Tier::Specific
        });
        let rule =
            read.unsettled.as_ref().filter(|_| !self.shows_harm(findings, &readings)).unwrap_or(&read.rule);
        (read.matters && !is_outdone).then(|| Finding { rule, standing, lead, others: Vec::new(), burst })
    }

    /// The words that Azure puts around an exit code say less than the code.
    fn is_wrapper(&self, line: &Observation<'_>) -> bool {
        self.outcome.step().is_some_and(|step| step.category != Category::Unknown)
            && line.origin == Origin::Logged
            && (line.kind == LogKind::Status || (line.latest.is_none() && line.last.program().is_none()))
    }

    /// Whether the input holds more against the node than an everyday error or two at its end.
    fn shows_harm(
        &self,
        findings: &[Finding<'_, '_>],
        readings: &[(&Observation<'_>, Standing<'_>, &Read)],
    ) -> bool {
        let errors = || readings.iter().filter(|(.., read)| read.matters && read.rule.scope <= Scope::Node);
        let is_near_failed_work = |line: &Observation<'_>| {
            let times = |work: &Observation<'_>| work.last_time().zip(line.last_time());
            self.observations
                .current(WORK_FAILED)
                .any(|work| times(work).is_none_or(|(a, b)| (a - b).abs() <= LEAD_UP))
        };
        self.outcome.failure.is_some()
            || self.life.down.is_some()
            || self.life.never_joined
            || self.life.lost_at_reboot
            || findings.iter().any(|it| it.standing.counts() && it.rule.scope <= Scope::Node)
            || errors().map(|(line, ..)| line.count).sum::<u64>() >= REPEATS
            || errors().any(|(line, standing, read)| {
                read.unsettled.is_none()
                    || *standing != Standing::LastWord
                    || line.is_in_setup()
                    || is_near_failed_work(line)
            })
    }

    /// The errors that no rule knows, and those that the grammar knows as routine.
    pub(super) fn leftovers(&self, decision: &Decision<'o, 'a>) -> (Vec<Unexplained>, Vec<Routine<'o, 'a>>) {
        let (mut unexplained, mut routine) = (Vec::new(), Vec::new());
        for line in self.unaccounted(decision).into_iter().take(MOST_READ) {
            match self.read(line) {
                Some(read) if read.is_routine => routine.push((&read.rule, line)),
                read => {
                    let speaker = || Some(read?.speaker.clone()?.into());
                    let program = line.last.program().or_else(speaker).map(|name| Redacted::new(&name));
                    unexplained
                        .push(Unexplained { program, evidence: line.quote(self.clock, self.all_neighbours) });
                }
            }
            if unexplained.len() == MOST_SHOWN {
                break;
            }
        }
        (unexplained, routine)
    }

    /// Those that bear on a failure come first, then the gravest, then the latest.
    fn unaccounted(&self, decision: &Decision<'o, 'a>) -> Vec<&'o Observation<'a>> {
        let shown =
            decision.causes.iter().chain(&decision.workload).filter_map(Ranked::finding).map(|it| it.lead);
        let shown: Vec<_> = shown.collect();
        let is_known = |line: &Observation<'_>| {
            let mut named = decision.findings.iter().filter(|it| it.rule.category != Category::Unknown);
            named.any(|it| fired_on(it, line)) || shown.iter().any(|it| it.last.shares_line_with(line.last))
        };
        // Azure gives a result several times over, in layers that each say only that it failed.
        let is_result = |line: &Observation<'_>| {
            self.outcome.failure.as_ref().is_some_and(|failure| {
                let mut signals = line.last.signals().filter_map(|it| self.rules.signals.get(it));
                let says_the_same =
                    signals.any(|it| [names::WORDING, names::ERROR_NAME].contains(&it.observation()));
                let is_layer = |it: &Finding<'_, '_>| it.rule.tier == Tier::Symptom && fired_on(it, line);
                failure.evidence.shares_line_with(line.last)
                    || (self.is_wrapper(line) && (says_the_same || decision.findings.iter().any(is_layer)))
            })
        };
        // Someone who pastes nothing but warnings is asking about those.
        let has_only_warnings = decision.findings.is_empty()
            && !self.life.is_ready
            && self.error_lines().all(|it| it.last.severity() == Some(Severity::Mention));
        let is_explicit = |line: &Observation<'_>| {
            line.last.severity() > Some(Severity::Mention)
                || (has_only_warnings && line.kind == LogKind::Message)
        };
        let mut lines: Vec<_> =
            self.error_lines().filter(|it| is_explicit(it) && !is_known(it) && !is_result(it)).collect();
        lines.sort_by_cached_key(|line| {
            (
                self.standing_of_error(line).is_none(),
                line.origin,
                Reverse((line.last.severity(), line.recency())),
            )
        });
        lines
    }

    /// A rule that names only what broke yields to an exact reason, on its own line, that lies elsewhere.
    fn reads_deeper(&self, line: &'o Observation<'a>, rule: &Rule) -> bool {
        let is_deeper = |read: &Read| {
            read.rule.tier == Tier::Specific
                && ![rule.category, Category::Unknown].contains(&read.rule.category)
        };
        rule.tier == Tier::General && rule.scope != Scope::Workload && self.read(line).is_some_and(is_deeper)
    }

    fn error_lines(&self) -> impl Iterator<Item = &'o Observation<'a>> {
        self.observations.named("").iter().filter(|it| {
            it.source == Source::ErrorLine
                && it.origin <= Origin::Logged
                && it.last.severity().is_some()
                && it.last_time().is_none_or(|time| self.period.contains(time))
        })
    }

    /// Healthy nodes log errors all the time, so one that no rule knows is an event. `None` if it does not count.
    fn standing_of_error(&self, line: &Observation<'_>) -> Option<Standing<'a>> {
        // A log that shows the machine's own boot or provisioning is full of errors that came once.
        let is_whole = self.outcome.trace.is_some() || self.observations.latest(names::BOOTED).is_some();
        let is_blip = is_whole && line.count < REPEATS && line.last.severity() < Some(Severity::Fatal);
        Some(self.weigh_event(line)).filter(|it| it.counts() && !(is_blip && *it == Standing::LastWord))
    }

    fn read(&self, line: &'o Observation<'a>) -> Option<&'o Read> {
        let read = line.read.get_or_init(|| {
            let (grammar, opening) = (self.rules.grammar(), self.opening_of(line));
            let speaker = self.speaker.get_or_init(|| opening.and_then(|text| grammar.subject(text)));
            let setting = Setting {
                product: self.product(),
                is_windows: self.is_windows(),
                speaker: speaker.filter(|_| line.kind == LogKind::Message),
            };
            Read::of(grammar, line.last, line.author, setting).map(Box::new)
        });
        read.as_deref()
    }

    fn opening_of(&self, line: &Observation<'_>) -> Option<&'a str> {
        self.outcome
            .stories
            .iter()
            .find(|story| story.file == line.last.file)
            .map(|story| story.opening.as_str())
    }
}

fn is_catch_all(rule: &Rule) -> bool {
    rule.scope != Scope::Workload
        && (rule.tier == Tier::Symptom || (rule.tier == Tier::General && rule.title.contains("{detail")))
}

/// Whether `finding` is about the same lines as the error `line`.
fn fired_on(finding: &Finding<'_, '_>, line: &Observation<'_>) -> bool {
    finding.observations().any(|it| match it.source {
        Source::Signal(signal) => line.last.signals().any(|fired| fired == signal),
        _ => false,
    })
}
