//! The options that every command takes.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, ColorChoice, ValueEnum};

use super::status::Failure;
use crate::window::{TypedTime, Window};
use crate::{Input, Limits, Options, Rules};

#[derive(Args)]
pub(super) struct Common {
    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to FILE, whole or not at all
    #[arg(long, short, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Add the rule files in DIR, which may replace or switch off built-in rules
    #[arg(long, global = true, value_name = "DIR")]
    pub rules: Vec<PathBuf>,
    /// Compare with this healthy node
    #[arg(long, global = true, value_name = "INPUT")]
    pub baseline: Option<PathBuf>,
    /// Swap names, ids and addresses for stable aliases, for a public ticket
    #[arg(long, global = true)]
    pub anonymize: bool,
    /// Use up to N threads [default: one per core]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// When to use colour; auto means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// List all evidence and every line set aside; twice also logs each file to stderr
    #[arg(long, short, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// Answer as of TIME: 2024-06-13T03:10:00Z, '2024-06-13 03:10', 03:10, or 2h before the logs end. UTC
    /// unless it gives an offset
    #[arg(long, global = true, value_name = "TIME", conflicts_with = "until", help_heading = "Time")]
    at: Option<TypedTime>,
    /// Leave out what was over before TIME
    #[arg(long, global = true, value_name = "TIME", help_heading = "Time")]
    since: Option<TypedTime>,
    /// Leave out what came after TIME
    #[arg(long, global = true, value_name = "TIME", help_heading = "Time")]
    until: Option<TypedTime>,
    /// Refuse an input that unpacks to more than SIZE [default: 16G]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    max_bytes: Option<u64>,
    /// Refuse an input with more than N files
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().max_entries, help_heading = "Limits")]
    max_entries: u64,
    /// Refuse archives nested more than N deep
    #[arg(long, global = true, value_name = "N", default_value_t = Limits::default().max_nesting, help_heading = "Limits")]
    max_nesting: u32,
    /// Scan a line longer than SIZE in pieces [default: 256K]
    #[arg(long, global = true, value_name = "SIZE", value_parser = line_size, help_heading = "Limits")]
    max_line: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Brief,
    Json,
    Jsonl,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Html,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

impl Common {
    /// They live as long as the process, which is quicker to end than they are to free.
    pub(super) fn load_rules(&self) -> Result<&'static Rules, Failure> {
        Ok(Box::leak(Box::new(Rules::load(&self.rules)?)))
    }

    pub(super) fn options(&self) -> Options {
        let usual = Limits::default();
        let limits = Limits {
            max_bytes: self.max_bytes.unwrap_or(usual.max_bytes),
            max_entries: self.max_entries,
            max_nesting: self.max_nesting,
            max_line: self.max_line.unwrap_or(usual.max_line),
        };
        let baseline = self.baseline.as_deref().map(input);
        let all_neighbours = self.format == Format::Html;
        Options { limits, baseline, anonymize: self.anonymize, window: self.window(), all_neighbours }
    }

    pub(super) fn window(&self) -> Window {
        Window { since: self.since, until: self.at.or(self.until), is_moment: self.at.is_some() }
    }

    /// Refuses a format that `what` does not come in.
    pub(super) fn require_format(&self, what: &str, offered: &[Format]) -> Result<(), Failure> {
        if offered.contains(&self.format) {
            return Ok(());
        }
        let offered: Vec<_> = offered.iter().map(ToString::to_string).collect();
        Err(Failure(format!("{what} has no {} form; use --format {}", self.format, offered.join(", "))))
    }
}

pub(super) fn input(path: &Path) -> Input {
    if path == Path::new("-") { Input::stdin() } else { Input::path(path) }
}

/// A number of bytes, perhaps with K, M, G or T.
pub(super) fn size(text: &str) -> Result<u64, String> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|known| *known == unit.to_uppercase().trim_end_matches(['I', 'B']));
    let bytes = digits
        .parse::<u64>()
        .ok()
        .zip(power)
        .and_then(|(number, power)| number.checked_mul(1 << (10 * power)));
    bytes.ok_or_else(|| "give a whole number of bytes, or one with K, M, G or T, such as 32G".into())
}

fn line_size(text: &str) -> Result<usize, String> {
    let bytes = usize::try_from(size(text)?).ok().filter(|bytes| (16 << 10..=1 << 30).contains(bytes));
    bytes.ok_or_else(|| "give a size from 16K to 1G".into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_take_units() {
        assert_eq!(
            ["7", "2k", "3MiB", "1GB"].map(|text| super::size(text).unwrap()),
            [7, 2 << 10, 3 << 20, 1 << 30]
        );
        assert!(["", "1.5G", "-1", "99999999999T"].iter().all(|text| super::size(text).is_err()));
    }
}
