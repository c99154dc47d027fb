//! `aks-triage show INPUT... FILE:LINE`

use std::path::PathBuf;

use clap::Args;

use super::common::Common;
use super::listing::{self, Listing};
use super::output::Output;
use super::status::{Failure, Status};
use crate::look;
use crate::report::Redacted;

#[derive(Args)]
pub(super) struct Arguments {
    /// The same as for the report
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// As the report prints it above a quote. The end of the file's path will do
    #[arg(value_name = "FILE:LINE", value_parser = place)]
    place: (String, u64),
    /// Print N lines on each side
    #[arg(long, short = 'C', value_name = "N", default_value_t = 10)]
    context: u16,
}

/// `var/log/syslog:12`, perhaps with the ` (3 times)` that follows it in a report.
fn place(text: &str) -> Result<(String, u64), &'static str> {
    let text = text.trim();
    let text =
        text.strip_suffix(" times)").and_then(|it| it.rsplit_once(" (")).map_or(text, |(place, _)| place);
    let parts = text.trim_end_matches(':').rsplit_once(':');
    let place = parts.and_then(|(file, line)| Some((file.replace('\\', "/"), line.parse().ok()?)));
    place.filter(|(_, line)| *line > 0).ok_or("give a file and a line from 1, such as var/log/syslog:120")
}

pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    common.require_format("a log's lines", &listing::FORMATS)?;
    let output = Output::open(common, &arguments.inputs)?;
    let inputs = listing::inputs(&arguments.inputs, common.anonymize, common)?;
    let aliases = listing::aliases(&inputs, common)?;
    let (wanted, number) = (arguments.place.0.as_str(), arguments.place.1);

    // A whole name beats the end of another, which may come first. So the lines wait until all names are known.
    let (mut exact, mut similar, mut lookalikes) = (None, None, Vec::new());
    let mut problems = look::each_log(&inputs, &common.options().limits, |file, log| {
        let name = aliases.as_ref().map_or_else(|| file.clone(), |aliases| aliases.file(file));
        let is_exact = **file == *wanted || *name == *wanted;
        if exact.is_some() || !(is_exact || ends_with_path(file, wanted)) {
            return Ok(());
        }
        lookalikes.push(name.to_string());
        let (_, lines, last) =
            if is_exact { &mut exact } else { &mut similar }.insert((file.clone(), Vec::new(), None));
        *last = Some(look::around(log, number, arguments.context.into(), |line| lines.push(line))?);
        Ok(())
    })?;
    lookalikes.sort();
    let (file, lines, last) = match (exact, similar) {
        (Some(found), _) => found,
        (None, Some(found)) if lookalikes.len() == 1 => found,
        (None, Some(_)) => {
            lookalikes.truncate(5);
            return Err(Failure(format!(
                "several logs end in {wanted}; name one, such as {}",
                lookalikes.join(" or ")
            )));
        }
        (None, None) => {
            let lost = problems.iter().find(|it| ends_with_path(&it.file, wanted));
            let why = lost.map_or("aks-triage inspect lists the logs", |problem| &problem.what);
            return Err(Failure(format!("no log {wanted} could be read in the input: {why}")));
        }
    };
    problems.retain(|problem| problem.file == file);
    let mut listing = Listing::new(output, common.format, aliases, "lines");
    let name = listing.name(&file);
    if !lines.iter().any(|line| line.is_match) {
        let why = problems
            .first()
            .map_or_else(|| format!("it ends at line {}", last.unwrap_or(0)), |it| it.what.to_string());
        return Err(Failure(format!("{name} has no line {number}: {why}")));
    }
    lines.into_iter().for_each(|line| listing.line(&name, line));
    listing.finish(&problems).map(|()| 0)
}

fn ends_with_path(file: &Redacted, end: &str) -> bool {
    let end = end.trim_start_matches("./").trim_start_matches('/').to_lowercase();
    file.to_lowercase().strip_suffix(&end).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}
