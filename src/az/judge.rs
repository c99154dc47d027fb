//! A part's row: the diagnosis of its replies, and what only Azure knows of it.

use xxhash_rust::xxh3::Xxh3;

use super::{Cluster, Part, State, advice};
use crate::error::Error;
use crate::fleet::{Entry, Logs, Row};
use crate::report::{Redacted, Report, Verdict};
use crate::source::Input;

pub(crate) fn entry(
    cluster: &Cluster,
    part: &Part,
    diagnose: impl Fn(&[Input]) -> Result<Report, Error>,
) -> Entry {
    let input = Redacted::new(&part.input());
    let replies = part.replies.iter().map(|reply| Input::bytes(reply.kind.file(), reply.text.clone()));
    let diagnosis = match &part.state {
        State::Unread(why) => Err(why.clone()),
        state if *state == State::Idle || part.replies.is_empty() => Ok(Report::blank()),
        _ => match diagnose(&replies.collect::<Vec<_>>()) {
            Err(Error::NoLogs { .. }) => Ok(Report::blank()),
            diagnosis => diagnosis.map_err(|error| error.to_string()),
        },
    };
    let mut report = match diagnosis {
        Ok(report) => Report { input, ..report },
        Err(why) => return Row::Error { input, error: Redacted::new(&why) }.into(),
    };
    identify(&mut report, cluster, part);
    weigh_state(&mut report, part);
    report.causes.iter_mut().for_each(|cause| advice::sharpen(cause, &cluster.settings));
    let logs = match (&part.state, &part.machine) {
        (State::Deleted, _) => Some(Logs::Deleted),
        (_, Some(machine)) if report.verdict.is_problem() => {
            machine.logs_command(cluster).map(|it| Logs::OnInstance { command: Redacted::new(&it) })
        }
        _ => None,
    };
    Entry { logs, ..Row::Report(Box::new(report)).into() }
}

fn identify(report: &mut Report, cluster: &Cluster, part: &Part) {
    // Two instances can fail in the very same words, and are still two.
    let mut hash = Xxh3::new();
    [&cluster.node_group, report.input.as_str(), &report.fingerprint]
        .iter()
        .for_each(|it| hash.update(it.as_bytes()));
    report.fingerprint = Redacted::new(&format!("{:016x}", hash.digest()));
    report.node.name = part.machine.as_ref().map(|_| Redacted::new(&part.name));
    report.node.pool = part.pool.as_deref().map(Redacted::new);
    if part.time.is_some() && (report.time.is_none() || !report.timeline.year_known) {
        report.time = part.time;
        report.timeline.year_known = true;
    }
}

/// What Azure calls failed has failed, whether or not its words give a reason.
fn weigh_state(report: &mut Report, part: &Part) {
    let has_failed = !matches!(part.state, State::Running | State::Idle);
    let summary = match &part.state {
        State::Idle => "It is stopped, or is being created or deleted".to_owned(),
        State::Running if report.verdict == Verdict::Inconclusive => {
            "Azure shows no failure, and cannot tell whether the node is Ready".to_owned()
        }
        State::FailedRequest if report.causes.is_empty() => {
            "It is Failed, and no reply says why; --hours looks further back".to_owned()
        }
        State::FailedRequest => "It is Failed, with an error that is about no single instance".to_owned(),
        _ if has_failed && !report.verdict.is_problem() => {
            "Azure marks it as failed, and gives no reason that is known".to_owned()
        }
        _ => return,
    };
    report.summary = Redacted::new(&summary);
    if has_failed {
        report.verdict = Verdict::Failed;
    }
}
