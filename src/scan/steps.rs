//! The steps of a run and the few clock readings in its trace, for the timeline.

use crate::logs::Stamp;
use crate::logs::trace::Cue;

/// Real runs have under a hundred.
const MOST: usize = 1000;

/// A named step, or a retried command outside any.
#[derive(Debug)]
pub(crate) struct TracedStep {
    pub title: String,
    /// How many steps enclose it.
    pub depth: usize,
    pub line: u64,
    pub end_line: u64,
    pub start: Option<Stamp>,
    pub end: Option<Stamp>,
}

#[derive(Debug, Default)]
pub(crate) struct Steps {
    pub all: Vec<TracedStep>,
    /// Line numbers with the time there, in order.
    pub clocks: Vec<(u64, Stamp)>,
    /// The steps that have begun and not ended, outermost first.
    open: Vec<usize>,
    /// The step that ended last, until something shows that it worked.
    unproven: Option<usize>,
}

impl Steps {
    pub(super) fn follow(&mut self, cue: &Cue<'_>, line: u64) {
        if let Some(step) = self.open.last().and_then(|&index| self.all.get_mut(index)) {
            step.end_line = line;
        }
        match cue {
            Cue::StepOpens(name) => self.begin((*name).into(), line),
            Cue::Runs(command) if command.opens_retries && !self.in_timed_step() => {
                self.begin(command.title(), line)
            }
            Cue::Runs(_) if !self.in_timed_step() && self.open.is_empty() => self.unproven = None,
            Cue::StepStartedAt(stamp) => {
                self.innermost().into_iter().for_each(|step| step.start = Some(*stamp))
            }
            Cue::StepEndedAt(stamp) => {
                self.innermost().into_iter().for_each(|step| step.end = Some(*stamp));
                self.unproven = self.open.pop();
            }
            Cue::Passes | Cue::RunFinishes => self.end_untimed(),
            _ => {}
        }
        if let Cue::Clock(stamp) | Cue::StepStartedAt(stamp) | Cue::StepEndedAt(stamp) = cue
            && self.clocks.len() < 2 * MOST
        {
            self.clocks.push((line, *stamp));
        }
    }

    /// The index of the step that a failure here would belong to.
    pub(super) fn under_way(&self) -> Option<usize> {
        self.unproven.or(self.open.last().copied())
    }

    fn begin(&mut self, title: String, line: u64) {
        self.end_untimed();
        if self.all.len() < MOST {
            let (depth, title) = (self.open.len(), title.chars().take(200).collect());
            self.open.push(self.all.len());
            self.all.push(TracedStep { title, depth, line, end_line: line, start: None, end: None });
        }
    }

    /// A step with no clock of its own lasts until something works or the next one begins.
    fn end_untimed(&mut self) {
        self.unproven = None;
        if !self.in_timed_step() {
            self.open.pop();
        }
    }

    fn in_timed_step(&self) -> bool {
        self.open.last().and_then(|&index| self.all.get(index)).is_some_and(|step| step.start.is_some())
    }

    fn innermost(&mut self) -> Option<&mut TracedStep> {
        self.all.get_mut(*self.open.last()?)
    }
}
