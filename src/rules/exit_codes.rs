//! The table of exit codes: a number names a step only within one generation of scripts, and for a time.

use chrono::NaiveDate;

/// The generations of provisioning scripts, the likeliest first.
pub(crate) const GENERATIONS: [&str; 4] = ["agentbaker", "aks-engine", "acs-engine", "agentbaker-windows"];

/// One meaning of a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExitCode {
    pub generation: &'static str,
    pub code: u32,
    pub name: Option<&'static str>,
    /// When the definition was merged.
    pub from: NaiveDate,
    /// When it was removed.
    pub until: Option<NaiveDate>,
    /// The step of a code that has no name.
    pub step: &'static str,
}

/// Every row of `rules/exit-codes.tsv`, oldest first for each code.
pub(crate) fn exit_codes() -> impl Iterator<Item = ExitCode> {
    rows().filter_map(parse)
}

/// The meanings of `code`. Reading the dates of every row would be a tenth of a short run.
pub(crate) fn meanings_of(code: u32) -> impl Iterator<Item = ExitCode> {
    rows()
        .filter(move |row| row.split('\t').nth(1).and_then(|it| it.parse().ok()) == Some(code))
        .filter_map(parse)
}

fn rows() -> impl Iterator<Item = &'static str> {
    include_str!("../../rules/exit-codes.tsv").lines().filter(|row| !row.starts_with('#'))
}

fn parse(row: &'static str) -> Option<ExitCode> {
    let mut cells = row.split('\t');
    Some(ExitCode {
        generation: cells.next()?,
        code: cells.next()?.parse().ok()?,
        name: Some(cells.next()?).filter(|name| *name != "-"),
        from: cells.next()?.parse().ok()?,
        until: cells.next()?.parse().ok(),
        step: cells.next().unwrap_or_default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;

    #[test]
    fn every_row_parses_and_names_a_step() {
        let rules = Rules::builtin().unwrap();
        assert_eq!(exit_codes().count(), rows().count());
        let orphans: Vec<_> = exit_codes()
            .filter(|row| row.code != 0 && rules.step_of(row).is_none())
            .map(|row| row.name.unwrap_or(row.step))
            .collect();
        assert!(orphans.is_empty(), "{orphans:?}");
        assert!(exit_codes().all(|row| GENERATIONS.contains(&row.generation)));
    }
}
