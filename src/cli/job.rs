//! One thing that a fleet's run diagnoses, and the rows that it gives.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::az::{self, Cluster, Part};
use crate::fleet::{Entry, Row};
use crate::report::{Node, Redacted, Report, Verdict};
use crate::source::discover::{Found, Role};
use crate::{Error, Input, Options, Rules};

const NO_SIGN: Outcome = Outcome::Skipped("no sign of a node");

pub(super) enum Job {
    Found(Found),
    /// A part of what Azure said of a cluster, just now or when it was saved in `folder`.
    Azure {
        cluster: Arc<Cluster>,
        part: Part,
        folder: PathBuf,
    },
}

pub(super) enum Outcome {
    Rows(Vec<Entry>),
    Skipped(&'static str),
}

impl Job {
    /// The jobs for what was found under `root`. A saved cluster claims its own files.
    pub(super) fn all(root: &Path, found: Vec<Found>) -> Vec<Self> {
        let (mut jobs, mut claimed) = (Vec::new(), HashSet::new());
        let mut indexes: Vec<_> =
            found.iter().map(|it| it.path.clone()).filter(|it| it.ends_with(az::INDEX)).collect();
        indexes.extend(Some(root.join(az::INDEX)).filter(|it| it.is_file() && !indexes.contains(it)));
        for index in indexes {
            let folder = index.parent().unwrap_or(root);
            match az::load(folder) {
                Ok(cluster) => jobs.extend(Self::of_cluster(cluster, folder)),
                Err(why) => {
                    jobs.push(Self::Found(Found { path: index.clone(), role: Role::Unreadable(why) }))
                }
            }
            claimed.insert(index);
        }
        claimed.extend(jobs.iter().flat_map(Self::files));
        jobs.extend(found.into_iter().filter(|it| !claimed.contains(&it.path)).map(Self::Found));
        jobs
    }

    pub(super) fn of_cluster(mut cluster: Cluster, folder: &Path) -> Vec<Self> {
        let parts = std::mem::take(&mut cluster.parts);
        let cluster = Arc::new(cluster);
        parts
            .into_iter()
            .map(|part| Self::Azure { cluster: cluster.clone(), part, folder: folder.into() })
            .collect()
    }

    pub(super) fn path(&self) -> PathBuf {
        match self {
            Self::Found(found) => found.path.clone(),
            Self::Azure { part, folder, .. } => folder.join(part.input()),
        }
    }

    /// What its row's input is called.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Found(found) => found.path.to_string_lossy().into_owned(),
            Self::Azure { part, .. } => part.input(),
        }
    }

    /// The files and folders that it reads.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Found(found) => found.inputs().to_vec(),
            Self::Azure { part, folder, .. } => part.files(folder),
        }
    }

    pub(super) fn is_skipped(&self) -> bool {
        matches!(self, Self::Found(Found { role: Role::Skipped(_), .. }))
    }

    pub(super) fn surely_gives_a_row(&self) -> bool {
        !matches!(self, Self::Found(Found { role: Role::Skipped(_) | Role::Candidate, .. }))
    }

    pub(super) fn run(&self, rules: &Rules, options: &Options) -> Outcome {
        match self {
            Self::Found(found) => diagnose(found, &Redacted::new(&self.name()), rules, options),
            Self::Azure { cluster, part, .. } => Outcome::Rows(vec![az::entry(cluster, part, |inputs| {
                crate::diagnose(inputs, rules, options)
            })]),
        }
    }
}

fn diagnose(found: &Found, name: &Redacted, rules: &Rules, options: &Options) -> Outcome {
    let only = |row: Row| Outcome::Rows(vec![row.named(name).into()]);
    let error = |text: &str| only(Row::Error { input: name.clone(), error: Redacted::new(text) });
    match &found.role {
        Role::Skipped(why) => return Outcome::Skipped(why),
        Role::Unreadable(why) => return error(why),
        Role::Node(_) | Role::Candidate => {}
    }
    let inputs: Vec<_> = found.inputs().iter().map(Input::path).collect();
    let is_candidate = found.role == Role::Candidate;
    let reports = match crate::diagnose_each(&inputs, rules, options) {
        Ok(reports) if is_candidate && reports.iter().all(shows_no_node) => return NO_SIGN,
        Err(Error::NoLogs { .. }) if is_candidate => return NO_SIGN,
        Err(Error::SeveralNodes { count, .. }) => {
            return error(&format!("it holds the logs of {count} nodes; unpack it and give the folder"));
        }
        Ok(reports) => reports,
        Err(reason) => return error(&reason.to_string()),
    };
    match <[Report; 1]>::try_from(reports) {
        Ok([report]) => match report.coverage.problems.first() {
            // All such reports have one fingerprint, and would count as copies of each other.
            Some(loss) if report.coverage.read.is_empty() => error(&loss.what),
            _ => only(Row::Report(Box::new(report))),
        },
        Err(several) => {
            Outcome::Rows(several.into_iter().map(|it| Row::one_of_several(it, name).into()).collect())
        }
    }
}

fn shows_no_node(report: &Report) -> bool {
    report.verdict == Verdict::Inconclusive
        && report.causes.is_empty()
        && report.provisioning.exit_code.is_none()
        && report.node == Node::default()
        && report.timeline.events.is_empty()
        && report.coverage.problems.is_empty()
}
