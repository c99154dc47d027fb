//! Tells you why an Azure Kubernetes node failed, from its logs or its error message.
//!
//! ```
//! use aks_triage::{Input, Options, Rules, diagnose};
//!
//! let error = "Enable failed: failed to execute command: command terminated with exit status=52";
//! let input = Input::bytes("error.txt", error.into()); // or Input::path("aks_logs.zip")
//! let report = diagnose(&[input], &Rules::builtin()?, &Options::default())?;
//!
//! assert!(report.verdict.is_problem());
//! for cause in &report.causes {
//!     println!("{} ({}): {}", cause.category, cause.confidence, cause.title);
//! }
//! # Ok::<(), aks_triage::Error>(())
//! ```

mod anonymize;
mod az;
mod cli;
mod diagnose;
mod error;
mod examples;
mod fleet;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod layout;
mod logs;
mod look;
mod pending;
mod redact;
mod render;
mod repair;
pub mod report;
mod rules;
mod scan;
mod search;
mod source;
mod window;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::Error;
pub use rules::Rules;
pub use source::{Input, Limits};

/// How to diagnose. Start from the default, and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Bounds on each input.
    pub limits: Limits,
    /// A healthy node to compare with.
    pub baseline: Option<Input>,
    /// Swap the customer's names, ids and addresses for stable aliases.
    pub anonymize: bool,
    pub(crate) window: window::Window,
    /// Keep the lines around every quote, and not only around a cause's. A page can fold them away.
    pub(crate) all_neighbours: bool,
}

/// Diagnoses the node that `inputs` together describe. If they speak of several, the report is about the
/// worst, and has an answer for each in [`nodes`](report::Report::nodes).
///
/// It reads in parallel on the current rayon pool, and the report is the same for any number of threads.
/// Damage to part of an input is no error: it stands in the report's [`coverage`](report::Coverage).
pub fn diagnose(inputs: &[Input], rules: &Rules, options: &Options) -> Result<report::Report, Error> {
    let (report, _) = examine(inputs, rules, options)?;
    Ok(if options.anonymize { anonymize::anonymize(report) } else { report })
}

/// The report with no aliases yet, and all that the scan kept.
fn examine(
    inputs: &[Input],
    rules: &Rules,
    options: &Options,
) -> Result<(report::Report, scan::NodeRecord), Error> {
    let scan = scan::Scan { rules, limits: &options.limits, compares: options.baseline.is_some() };
    let record = scan.node(inputs)?;
    let baseline =
        options.baseline.as_ref().map(|input| scan.node(std::slice::from_ref(input))).transpose()?;
    let mut report = diagnosis(&record, rules, options)?.report(baseline.as_ref());
    repair::complete(&mut report, &record, rules);
    Ok((report, record))
}

fn diagnosis<'a>(
    record: &'a scan::NodeRecord,
    rules: &'a Rules,
    options: &Options,
) -> Result<diagnose::Diagnosis<'a>, Error> {
    Ok(diagnose::Diagnosis::of(record, rules, options.window)?.with_all_neighbours(options.all_neighbours))
}

/// A whole report for each node that `inputs` speak of.
fn diagnose_each(inputs: &[Input], rules: &Rules, options: &Options) -> Result<Vec<report::Report>, Error> {
    let record = scan::Scan { rules, limits: &options.limits, compares: false }.node(inputs)?;
    let mut reports = diagnosis(&record, rules, options)?.each();
    reports.iter_mut().for_each(|report| repair::complete(report, &record, rules));
    Ok(reports)
}
