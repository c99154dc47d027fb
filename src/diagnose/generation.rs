//! Which generation of scripts ran, and so what an exit code meant.

use chrono::{Days, NaiveDate};

use crate::rules::{ExitCode, GENERATIONS, exit_codes, meanings_of};
use crate::scan::Example;

/// Nodes go on running a script for months after its source changed.
const ROLL_OUT: Days = Days::new(120);

/// The generations that the input leaves possible, the likeliest first.
pub(super) struct Generations {
    possible: Vec<&'static str>,
    date: Option<NaiveDate>,
}

impl Generations {
    pub(super) fn from_clues<'a>(clues: impl Iterator<Item = &'a Example>, date: Option<NaiveDate>) -> Self {
        let mut generations = Self { possible: GENERATIONS.to_vec(), date };
        let mut clues: Vec<_> = clues.filter_map(|clue| Some((clue.fact("generations")?, clue))).collect();
        // Where clues disagree, the most specific one stands, unless it is marked as weak.
        clues.sort_by_key(|(named, clue)| (clue.fact("weak").is_some(), named.split(' ').count()));
        for (named, clue) in clues {
            generations.narrow(|generation| named.split(' ').any(|it| it == generation));
            if let Some(latest) =
                clue.fact("before").and_then(|date| date.parse::<NaiveDate>().ok()?.pred_opt())
            {
                generations.date = Some(generations.date.map_or(latest, |known| known.min(latest)));
            }
        }
        if let Some(date) = generations.date.filter(|_| generations.possible.len() > 1) {
            generations.narrow(|generation| {
                exit_codes().any(|row| row.generation == generation && was_in_use(&row, date))
            });
        }
        generations
    }

    fn narrow(&mut self, keep: impl Fn(&str) -> bool) {
        let kept: Vec<_> = self.possible.iter().copied().filter(|generation| keep(generation)).collect();
        if !kept.is_empty() {
            self.possible = kept;
        }
    }

    pub(super) fn certain(&self) -> Option<&'static str> {
        self.possible.first().copied().filter(|_| self.possible.len() == 1)
    }

    pub(super) fn code_named(&self, name: &str) -> Option<ExitCode> {
        let rows = exit_codes().filter(|row| row.code != 0 && row.name == Some(name));
        rows.min_by_key(|row| (self.rank(row).unwrap_or(usize::MAX), std::cmp::Reverse(row.from)))
    }

    /// What `code` meant. Where it also stood for a time limit, only a script that `exits_with_it` means the name.
    pub(super) fn meaning(&self, code: u32, exits_with_it: bool) -> Option<ExitCode> {
        // Windows has a table of its own, which takes a clue to choose.
        let is_allowed = |row: &ExitCode| !row.generation.ends_with("windows") || self.certain().is_some();
        let rows = meanings_of(code).filter(|row| is_allowed(row) && self.could_apply(row));
        let ranked = rows.filter_map(|row| Some((self.rank(&row)?, row)));
        let best = ranked.min_by_key(|(rank, row)| {
            let is_stale = self.date.map_or(row.until.is_some(), |date| !was_in_use(row, date));
            let is_future = self.date.is_some_and(|date| date < row.from);
            let misnames = row.name.is_some() != exits_with_it && code == 124;
            (is_stale, is_future, *rank, misnames, std::cmp::Reverse(row.from))
        });
        best.map(|(_, row)| row)
    }

    /// A meaning that is gone needs a date to bring it back, if it never had a name or lasted only days.
    fn could_apply(&self, row: &ExitCode) -> bool {
        let was_established = |until: NaiveDate| row.name.is_some() && (until - row.from).num_days() > 30;
        row.until.is_none_or(was_established) || self.date.is_some_and(|date| was_in_use(row, date))
    }

    fn rank(&self, row: &ExitCode) -> Option<usize> {
        self.possible.iter().position(|generation| *generation == row.generation)
    }
}

fn was_in_use(row: &ExitCode, date: NaiveDate) -> bool {
    row.from <= date
        && row.until.and_then(|until| until.checked_add_days(ROLL_OUT)).is_none_or(|end| date <= end)
}
