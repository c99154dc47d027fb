//! `aks-triage grep PATTERN INPUT...`

use std::path::PathBuf;

use clap::Args;

use super::common::Common;
use super::listing::{self, Listing};
use super::output::Output;
use super::status::{Failure, Status, TROUBLE, note};
use crate::look::{self, Pattern, Search, Spans};
use crate::window::Window;

#[derive(Args)]
pub(super) struct Arguments {
    /// A regular expression, as for grep -E. It sees each line after redaction. Put -- before one that starts with -
    pattern: String,
    /// A bundle, a directory, a log, or - for stdin
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Ignore the case of ASCII letters
    #[arg(long, short)]
    ignore_case: bool,
    /// Take PATTERN as plain text
    #[arg(long, short = 'F')]
    fixed_strings: bool,
    /// Print FILE:COUNT for each file that has a match
    #[arg(long, short)]
    count: bool,
    /// Print N lines on each side of a match
    #[arg(long, short = 'C', value_name = "N", default_value_t = 0, hide_default_value = true)]
    context: u16,
    /// Print N lines before a match
    #[arg(long, short = 'B', value_name = "N")]
    before_context: Option<u16>,
    /// Print N lines after a match
    #[arg(long, short = 'A', value_name = "N")]
    after_context: Option<u16>,
    /// What grep's -E, -n and -r ask for is always so
    #[arg(short = 'E', short_aliases = ['n', 'r'], hide = true, action = clap::ArgAction::Count)]
    _as_ever: u8,
}

/// Exits as grep does: 0 with a match, 1 with none, and 2 if a log that matters could not be read.
pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    common.require_format("a search", &listing::FORMATS)?;
    let Arguments { pattern, count, context, .. } = arguments;
    let pattern = &Pattern::new(pattern, arguments.fixed_strings, arguments.ignore_case).map_err(|why| {
        Failure(format!(
            "the pattern is no regular expression ({why}); add -F to search for it as plain text"
        ))
    })?;
    if common.verbose == 1 {
        note("-v means verbose here, and does not invert the match");
    }
    let output = Output::open(common, &arguments.inputs)?;
    let (window, limits) = (common.window(), common.options().limits);
    let has_window = window != Window::default();
    let inputs = listing::inputs(&arguments.inputs, has_window || common.anonymize, common)?;
    let spans = has_window.then(|| Spans::of(&inputs, &limits)).transpose()?;
    let period = window
        .period(spans.as_ref().and_then(Spans::extent))
        .map_err(|why| Failure(format!("cannot search the input: {why}")))?;
    let lines = |own: Option<u16>| if *count { 0 } else { own.unwrap_or(*context).into() };
    let (before, after) = (lines(arguments.before_context), lines(arguments.after_context));
    let search = Search { pattern, before, after, period: spans.as_ref().map(|spans| (period, spans)) };

    let key = if *count { "counts" } else { "matches" };
    let mut listing = Listing::new(output, common.format, listing::aliases(&inputs, common)?, key);
    listing.marks_gaps = before + after > 0;
    let (mut total, mut undated) = (0, 0);
    let problems = look::each_log(&inputs, &limits, |file, log| {
        if !listing.is_open() {
            return Ok(());
        }
        let (name, mut matches) = (listing.name(file), 0);
        let outcome = search.run(log, &mut undated, |line| {
            matches += u64::from(line.is_match);
            if !count {
                listing.line(&name, line);
            }
            listing.is_open()
        });
        if *count && matches > 0 {
            listing.count(&name, matches);
        }
        total += matches;
        listing.flush();
        outcome
    })?;
    listing.finish(&problems)?;
    if undated > 0 {
        note(&format!("matches with no time are left out ({undated}); search without a time to see them"));
    }
    Ok(if problems.iter().any(|problem| problem.decisive) { TROUBLE } else { u8::from(total == 0) })
}
