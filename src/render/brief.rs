//! The report cut to what `az vmss run-command` returns.

use super::{history, words};
use crate::report::{Cause, Report};

/// Run-command keeps only this many bytes, and drops the start of anything longer.
const MAX_BYTES: usize = 4096;
/// Small enough that all `Essential` lines fit together.
const MAX_LINE_BYTES: usize = 480;
const SHORTENED: &str = "(Shortened to fit. --format text has the rest.)\n";

/// The order in which lines get room. No line outranks the heading above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Essential,
    Important,
    Useful,
    Extra,
}

#[derive(Default)]
struct Lines(Vec<(Rank, String)>);

pub(crate) fn brief(report: &Report) -> String {
    let mut lines = Lines::default();
    let verdict = report.verdict.to_string().to_uppercase();
    lines.add(Rank::Essential, format!("{verdict} {}", words::identity(report).join(", ")));
    lines.add(Rank::Essential, report.summary.to_string());
    for (index, cause) in report.causes.iter().enumerate() {
        lines.cause(index, cause);
    }
    if !report.nodes.is_empty() {
        lines.add(Rank::Essential, history::census(&report.nodes));
    }
    for (node, line) in report.nodes.iter().zip(history::node_lines(&report.nodes)) {
        lines
            .add(if node.verdict.is_problem() { Rank::Important } else { Rank::Extra }, format!("   {line}"));
    }
    if !report.episodes.is_empty() {
        lines.add(Rank::Important, history::outages(report));
    }
    for line in history::episode_lines(report, 5) {
        lines.add(Rank::Useful, format!("   {line}"));
    }
    for line in report.unexplained.iter().take(3).filter(|_| words::shows_unexplained(report)) {
        lines.add(Rank::Important, format!("Unexplained: {} | {}", words::said_by(line), line.evidence.text));
    }
    for fault in &report.workload {
        lines.add(Rank::Useful, words::workloads(fault));
    }
    for (index, loss) in words::losses(&report.coverage).iter().enumerate() {
        lines.add(if index == 0 { Rank::Essential } else { Rank::Useful }, format!("Not read: {loss}"));
    }
    for log in words::missing(&report.coverage) {
        lines.add(Rank::Useful, format!("Missing: {log}"));
    }
    if let Some(comparison) = &report.baseline {
        let quotes = comparison.lines.iter().take(3).map(|line| format!("only here: {}", line.text));
        for sentence in
            words::divergence(comparison).into_iter().chain(words::differences(comparison)).chain(quotes)
        {
            lines.add(Rank::Extra, format!("Baseline: {sentence}"));
        }
    }
    for symptom in &report.symptoms {
        lines.add(Rank::Extra, format!("Symptom: {}", symptom.title));
    }
    for working in &report.working {
        lines.add(Rank::Extra, format!("Works: {}", working.title));
    }
    if !report.dismissed.is_empty() {
        lines.add(Rank::Useful, format!("Set aside: {}", words::set_aside(&report.dismissed)));
    }
    lines.add(Rank::Essential, format!("Read: {}", words::amount_read(&report.coverage)));
    lines.fit()
}

impl Lines {
    fn add(&mut self, rank: Rank, mut line: String) {
        if line.len() > MAX_LINE_BYTES {
            line.truncate(line.floor_char_boundary(MAX_LINE_BYTES - "...".len()));
            line.push_str("...");
        }
        line.push('\n');
        self.0.push((rank, line));
    }

    fn cause(&mut self, index: usize, cause: &Cause) {
        let (heading, main, rest) = match index {
            0 => (Rank::Essential, Rank::Essential, Rank::Important),
            _ => (Rank::Important, Rank::Useful, Rank::Extra),
        };
        let rank = |position| if position == 0 { main } else { rest.max(Rank::Useful) };
        self.add(heading, format!("{}. [{}, {}] {}", index + 1, cause.confidence, cause.rule, cause.title));
        for (position, quote) in cause.evidence.iter().take(3).enumerate() {
            self.add(rank(position), format!("   {} | {}", words::place(quote), quote.text));
        }
        self.add(rest, format!("   Why: {}", cause.why));
        for (position, fix) in cause.fix.iter().enumerate() {
            self.add(rank(position), format!("   Fix: {fix}"));
        }
        if let Some(owner) = &cause.owner {
            self.add(rest, format!("   Owner: {owner}"));
        }
        if let Some(command) = &cause.next_check {
            // Part of a command is a different command: it goes in whole or not at all.
            let rank = if command.len() > MAX_LINE_BYTES { Rank::Extra } else { rest };
            self.0.push((rank, format!("   Check: {command}\n")));
        }
    }

    /// Drops the least important lines, last first, until the rest fit.
    fn fit(mut self) -> String {
        let mut bytes: usize = self.0.iter().map(|(_, line)| line.len()).sum();
        let note = if bytes > MAX_BYTES { SHORTENED } else { "" };
        let mut by_rank: Vec<_> = self.0.iter_mut().collect();
        by_rank.sort_by_key(|(rank, _)| *rank);
        while bytes + note.len() > MAX_BYTES
            && let Some((_, line)) = by_rank.pop()
        {
            bytes -= std::mem::take(line).len();
        }
        self.0.iter().map(|(_, line)| line.as_str()).chain([note]).collect()
    }
}
