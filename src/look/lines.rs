//! Picks lines out of a log, and redacts them among their neighbours.

use std::collections::VecDeque;
use std::io;
use std::ops::{Range, RangeInclusive};

use super::blocks::{Block, Blocks, REACH};
use super::pattern::Pattern;
use super::spans::{Spans, stamp_of};
use crate::logs::Stamp;
use crate::redact::{Passage, Redacted};
use crate::window::Period;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Line {
    pub number: u64,
    pub text: Redacted,
    /// False for a line that only surrounds one that was asked for.
    pub is_match: bool,
}

/// Gives `emit` the line `wanted` and `context` lines on each side. Returns the number of the last line read.
pub(crate) fn around(
    log: Blocks<'_>,
    wanted: u64,
    context: usize,
    mut emit: impl FnMut(Line),
) -> io::Result<u64> {
    let numbers = wanted.saturating_sub(context as u64)..=wanted.saturating_add(context as u64);
    let mut last = 0;
    log.read(0, |block| {
        let lines = Lines::of(block);
        lines.redact(lines.own_among(&numbers), |index, text| {
            let number = lines.number(index);
            emit(Line { number, text, is_match: number == wanted });
        });
        last = lines.number(lines.own.end) - 1;
        last < *numbers.end()
    })?;
    Ok(last)
}

/// A search through logs.
pub(crate) struct Search<'a> {
    pub pattern: &'a Pattern,
    pub before: usize,
    pub after: usize,
    /// The time that a line must lie in, and what gives a time its year.
    pub period: Option<(Period, &'a Spans)>,
}

impl Search<'_> {
    /// Gives `emit` each match and its context, while it returns true. Adds to `undated` the matches that were
    /// left out because no line above them has a time.
    pub(crate) fn run(
        &self,
        log: Blocks<'_>,
        undated: &mut u64,
        mut emit: impl FnMut(Line) -> bool,
    ) -> io::Result<()> {
        let mut scratch = Vec::new();
        let log = if self.period.is_some() { log.with_export_undone() } else { log };
        let mut waiting: VecDeque<(u64, Line)> = VecDeque::new();
        // The number of the last line that was looked at, and of the last that is owed as context.
        let (mut seen, mut owed) = (0, 0);
        let mut stamp_above: Option<Stamp> = None;
        let mut goes_on = true;
        log.read(self.before, |block| {
            let candidates = self.pattern.candidates(block.own_text(), &mut scratch);
            if owed > seen || self.period.is_some() || candidates.as_ref().is_none_or(|it| !it.is_empty()) {
                let lines = Lines::of(block);
                let mut clock = (lines.own.start, stamp_above);
                for run in self.runs(&lines, candidates, seen, owed) {
                    lines.redact(run, |index, text| {
                        let number = lines.number(index);
                        let mut is_match = self.pattern.is_match(&text) && lines.own.contains(&index);
                        if let Some((period, spans)) = self.period.filter(|_| is_match) {
                            clock = (index + 1, lines.last_stamp(clock.0..index + 1).or(clock.1));
                            *undated += u64::from(clock.1.is_none());
                            is_match = clock.1.is_some_and(|stamp| period.contains(spans.time(stamp)));
                        }
                        seen = number;
                        waiting.push_back((
                            number,
                            Line { number: block.source_lines.of(number), text, is_match },
                        ));
                        while waiting
                            .pop_front_if(|(above, _)| *above + (self.before as u64) < number)
                            .is_some()
                        {}
                        if is_match {
                            owed = number + self.after as u64;
                        }
                        if number <= owed {
                            goes_on = goes_on && waiting.drain(..).all(|(_, line)| emit(line));
                        }
                    });
                }
                if self.period.is_some() {
                    stamp_above = lines.last_stamp(clock.0..lines.own.end).or(clock.1);
                }
            }
            goes_on
        })
    }

    /// The stretches of lines to redact: each candidate with its context, and what an earlier block still owes.
    fn runs(
        &self,
        lines: &Lines<'_>,
        candidates: Option<Vec<usize>>,
        seen: u64,
        owed: u64,
    ) -> Vec<Range<usize>> {
        let Some(candidates) = candidates else { return vec![lines.own.clone()] };
        let unseen = (seen + 1).saturating_sub(lines.block.first_line) as usize;
        let mut runs = vec![lines.own_among(&(0..=owed))];
        for offset in candidates {
            let index = lines.index_at(lines.block.body.start + offset);
            let run =
                index.saturating_sub(self.before).max(unseen)..lines.own.end.min(index + 1 + self.after);
            match runs.last_mut() {
                Some(last) if last.start == last.end => *last = run,
                Some(last) if run.start <= last.end + REACH => last.end = last.end.max(run.end),
                _ => runs.push(run),
            }
        }
        runs
    }
}

/// A block, with its lines by index.
struct Lines<'a> {
    block: &'a Block<'a>,
    starts: Vec<usize>,
    own: Range<usize>,
}

impl<'a> Lines<'a> {
    fn of(block: &'a Block<'a>) -> Self {
        let mut lines = Self { block, starts: block.starts(), own: 0..0 };
        lines.own = lines.index_at(block.body.start)..lines.index_at(block.body.end);
        lines
    }

    fn index_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    fn number(&self, index: usize) -> u64 {
        self.block.first_line + index as u64
    }

    fn raw(&self, index: usize) -> &[u8] {
        &self.block.text[self.starts[index]..self.starts[index + 1] - 1]
    }

    /// The block's own lines that have one of `numbers`.
    fn own_among(&self, numbers: &RangeInclusive<u64>) -> Range<usize> {
        let index = |number: u64| {
            number.saturating_sub(self.block.first_line).clamp(self.own.start as u64, self.own.end as u64)
                as usize
        };
        index(*numbers.start())..index(numbers.end().saturating_add(1))
    }

    fn last_stamp(&self, range: Range<usize>) -> Option<Stamp> {
        range.rev().find_map(|index| stamp_of(self.raw(index)))
    }

    fn redact(&self, range: Range<usize>, mut each: impl FnMut(usize, Redacted)) {
        if range.is_empty() {
            return;
        }
        let wider = range.start.saturating_sub(REACH)..(range.end + REACH).min(self.starts.len() - 1);
        let texts: Vec<String> =
            wider.clone().map(|index| String::from_utf8_lossy(self.raw(index)).into()).collect();
        let passage = Passage::new(&texts);
        range.for_each(|index| each(index, passage.line(index - wider.start)));
    }
}
