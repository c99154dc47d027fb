//! Follows a provisioning script through its log, to find where each run ended and what it was doing there.

use std::collections::{BTreeMap, VecDeque};

use super::example::Example;
use super::steps::Steps;
use super::tally::Tallies;
use crate::logs::Command;
use crate::logs::trace::{Cue, tells_of_error};

/// A failure's reason lies among the last few distinct commands: a retry loop has no more than this.
const RECENT_COMMANDS: usize = 6;
const LINES_OF_OUTPUT: usize = 3;
/// Where a log shows no commands, the reason lies within this many lines of the end.
const RECENT_LINES: u64 = 40;
const MOST_STOPS: usize = 8;
const MOST_EARLIER_RUNS: usize = 16;
const KILLED_BY_TIMEOUT: u32 = 124;

/// A command and its tries.
#[derive(Clone, Debug)]
pub(crate) struct Attempts {
    /// Its last try, with the facts `command`, `program` and those of its host.
    pub example: Example,
    pub tries: u64,
    /// Its first error and its last lines of output, each with the fact `detail`.
    pub output: VecDeque<Example>,
    status: Option<u32>,
    text: String,
    first_line: u64,
}

impl Attempts {
    fn new(command: &Command<'_>, example: Example, tries: u64, first_line: u64) -> Self {
        Self { example, tries, output: VecDeque::new(), status: None, text: command.text.into(), first_line }
    }

    /// The first test after a command is of its status; later ones may be of anything.
    fn note_status(&mut self, status: u32) {
        self.status.get_or_insert(status);
    }

    pub(crate) fn timed_out(&self) -> bool {
        self.status == Some(KILLED_BY_TIMEOUT)
    }

    /// Whether the trace itself shows that it did not work.
    pub(crate) fn is_failing(&self) -> bool {
        self.status.map_or(self.tries > 1, |status| status != 0)
    }
}

/// A place where the script gave up, or where its log ends.
#[derive(Debug, Default)]
pub(crate) struct Stop {
    /// The code and the line that gives it; `None` at the end of the log.
    pub exit: Option<(u32, Example)>,
    pub command: Option<Attempts>,
    /// The index of the step that was under way.
    pub step: Option<usize>,
    /// What was seen since the last thing that worked.
    pub tallies: Tallies,
}

/// One run of the script.
#[derive(Debug, Default)]
pub(crate) struct Run {
    /// Whether the log holds the run's start.
    pub opened: bool,
    /// Whether the script reached its end, or exited 0.
    pub finished: bool,
    pub steps: Steps,
    /// The script's own table of codes.
    pub code_names: BTreeMap<u32, String>,
    /// Child scripts and background jobs exit too, so there can be several. The result tells which one counts.
    pub stops: Vec<Stop>,
    pub tail: Stop,
    /// What the script went on past.
    pub passed: Tallies,
}

impl Run {
    /// The code that the trace alone gives for the run.
    pub(crate) fn exit(&self) -> Option<&(u32, Example)> {
        self.stops.last()?.exit.as_ref()
    }
}

#[derive(Default)]
pub(super) struct RunBuilder {
    run: Run,
    recent: VecDeque<Attempts>,
    /// What a retry helper last said that it ran, for a tail that shows no command.
    account: Option<Attempts>,
    /// Whether output now belongs to the last command.
    listening: bool,
    /// An `exit 0` that no command has followed yet.
    exited_well: bool,
    /// The failing status that the line before returned.
    returned: Option<u32>,
    idle: Option<Example>,
    line: u64,
    worked: bool,
}

impl RunBuilder {
    /// Where observations go until it is known whether their step passed.
    pub(super) fn window(&mut self) -> &mut Tallies {
        &mut self.run.tail.tallies
    }

    pub(super) fn has_worked(&self) -> bool {
        self.worked
    }

    pub(super) fn follow(&mut self, cue: Cue<'_>, text: &str, line: u64, example: impl FnOnce() -> Example) {
        self.line = line;
        self.run.steps.follow(&cue, line);
        self.worked |= matches!(cue, Cue::Runs(_) | Cue::Fails(_) | Cue::RunFinishes | Cue::RunIsIdle);
        let was_listening = std::mem::take(&mut self.listening);
        let returned = self.returned.take();
        match cue {
            Cue::RunOpens => self.run.opened = true,
            Cue::RunIsIdle => self.idle = Some(example()),
            Cue::RunFinishes => self.finish(),
            Cue::Fails(code) => self.fail(code, example()),
            Cue::ExitsWell => self.exited_well = true,
            Cue::Returns(status @ 1..) => self.returned = Some(status),
            Cue::Exits if let Some(code) = returned => self.fail(code, example()),
            Cue::DefinesCode(name, code) if code <= 255 => {
                self.run.code_names.entry(code).or_insert_with(|| name.chars().take(100).collect());
            }
            Cue::StepOpens(_) | Cue::Passes => self.pass(),
            Cue::Status(status) => {
                self.recent.back_mut().into_iter().for_each(|last| last.note_status(status))
            }
            Cue::Runs(command) => self.try_command(&command, example()),
            Cue::Tried(command, tries) => {
                self.account = Some(Attempts::new(&command, example(), tries.into(), line))
            }
            Cue::Shows => self.listening = true,
            Cue::Output if was_listening => self.hear(text, example),
            _ => {}
        }
    }

    fn try_command(&mut self, command: &Command<'_>, example: Example) {
        if command.opens_retries {
            self.pass();
        }
        let known =
            self.recent.iter().position(|it| it.text == command.text).and_then(|at| self.recent.remove(at));
        let (tries, first_line) = known.map_or((0, self.line), |known| (known.tries, known.first_line));
        let tries = tries + u64::from(!command.opens_retries);
        self.recent.push_back(Attempts::new(command, example, tries, first_line));
        if self.recent.len() > RECENT_COMMANDS {
            self.recent.pop_front();
        }
        (self.listening, self.exited_well) = (true, false);
    }

    fn hear(&mut self, text: &str, example: impl FnOnce() -> Example) {
        self.listening = true;
        // Progress meters and timings have hardly a word in them.
        let has_words =
            text.bytes().filter(u8::is_ascii_alphabetic).count() * 3 > text.len() && text.contains(' ');
        if let Some(last) = self.recent.back_mut().filter(|_| has_words) {
            last.output.push_back(example());
            if last.output.len() > LINES_OF_OUTPUT {
                // The first error gives the reason; what follows is often the script's account of it.
                let keeps_first = tells_of_error(&last.output[0].message());
                last.output.remove(usize::from(keeps_first));
            }
        }
    }

    fn pass(&mut self) {
        self.run.passed.merge(std::mem::take(&mut self.run.tail.tallies));
        self.recent.clear();
        self.account = None;
    }

    /// A script that notes a failure and carries on to its end still fails; it then exits with that code.
    fn finish(&mut self) {
        self.pass();
        self.run.finished = true;
    }

    fn fail(&mut self, code: u32, example: Example) {
        let repeats_last = self.run.exit().is_some_and(|(known, _)| *known == code);
        if repeats_last || self.run.finished {
            self.pass();
        } else if example.message().contains("check code") {
            // The check may lie out of sight of a pasted tail, which then shows only the clean-up after it.
            self.recent.retain(|it| it.example.fact("host").is_some());
        }
        self.run.finished = false;
        if let Some(last) = self.run.stops.last_mut().filter(|_| repeats_last) {
            last.exit = Some((code, example));
            return;
        }
        let stop = Stop { exit: Some((code, example)), ..self.stop() };
        self.run.stops.push(stop);
        if self.run.stops.len() > MOST_STOPS {
            let oldest = self.run.stops.remove(0);
            self.run.passed.merge(oldest.tallies);
        }
    }

    fn stop(&mut self) -> Stop {
        let mut recent = std::mem::take(&mut self.recent);
        let start = recent.iter().map(|it| it.first_line).min().filter(|_| recent.len() == RECENT_COMMANDS);
        let start =
            start.unwrap_or(if recent.is_empty() { self.line.saturating_sub(RECENT_LINES) } else { 0 });
        let mut tallies = std::mem::take(&mut self.run.tail.tallies);
        self.run.passed.merge(tallies.split_off_before(start));
        // A download loop also tests the archive, and a background job can have the last word.
        let talks = |it: &Attempts| it.tries > 1 && it.example.fact("host").is_some();
        let culprit = recent.iter().rposition(talks).or_else(|| recent.iter().rposition(|it| it.tries > 2));
        let command =
            culprit.and_then(|at| recent.remove(at)).or_else(|| recent.pop_back()).or(self.account.take());
        Stop { exit: None, command, step: self.run.steps.under_way(), tallies }
    }

    fn build(mut self) -> Run {
        self.run.tail = self.stop();
        self.run.finished |= self.exited_well && self.run.stops.is_empty();
        self.run
    }
}

/// The runs in one log.
#[derive(Debug, Default)]
pub(crate) struct Runs {
    /// The last one that did any work.
    pub last: Run,
    /// The latest of those before it, oldest first.
    pub earlier: VecDeque<Run>,
    /// The line with which a later run declined to work.
    pub idle_rerun: Option<Example>,
    any: bool,
}

impl Runs {
    pub(super) fn add(&mut self, mut builder: RunBuilder) {
        self.idle_rerun = builder.idle.take();
        if self.idle_rerun.is_some() || (self.any && !builder.worked) {
            return;
        }
        let previous = std::mem::replace(&mut self.last, builder.build());
        if std::mem::replace(&mut self.any, true) {
            self.earlier.push_back(previous);
        }
        if self.earlier.len() > MOST_EARLIER_RUNS {
            self.earlier.pop_front();
        }
    }

    pub(super) fn end_with(mut self, builder: RunBuilder) -> Self {
        self.add(builder);
        self
    }
}
