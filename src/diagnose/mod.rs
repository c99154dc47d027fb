//! From what the scan kept to a report for each node. Pure: no I/O, and no clock but the input's.
//!
//! `docs/architecture.md` walks through the steps, and has a glossary.

mod answer;
mod asides;
mod author;
mod baseline;
mod cause;
mod clock;
mod coverage;
mod episodes;
mod facts;
mod finding;
mod generation;
mod history;
mod identity;
mod judge;
mod life;
mod machine;
mod observation;
mod observer;
mod order;
mod outages;
mod outcome;
mod proof;
mod rank;
mod reading;
mod roster;
mod snapshot;
mod standing;
mod timeline;
mod unexplained;
mod verdict;
mod weigh;
mod why;

use crate::Error;
use crate::redact::Redacted;
use crate::report::{BriefCause, Category, NodeAnswer, Problem, Report};
use crate::rules::Rules;
use crate::scan::NodeRecord;
use crate::window::{Period, Window};
use clock::Clock;
use judge::Case;
use roster::Share;
pub(crate) use why::Account;

/// One scanned input, and the period of it that is asked about.
pub(crate) struct Diagnosis<'a> {
    record: &'a NodeRecord,
    rules: &'a Rules,
    clock: Clock,
    period: Period,
    all_neighbours: bool,
}

impl<'a> Diagnosis<'a> {
    pub(crate) fn of(record: &'a NodeRecord, rules: &'a Rules, window: Window) -> Result<Self, Error> {
        let clock = Clock::of(record);
        let period = window
            .period(clock.extent(record))
            .map_err(|why| Error::Window { input: Redacted::new(&record.input), why: Redacted::new(&why) })?;
        Ok(Self { record, rules, clock, period, all_neighbours: false })
    }

    pub(crate) fn with_all_neighbours(self, all_neighbours: bool) -> Self {
        Self { all_neighbours, ..self }
    }

    /// The worst node's report, with every node's answer if there are several.
    pub(crate) fn report(&self, baseline: Option<&NodeRecord>) -> Report {
        let baseline =
            baseline.map(|record| Case::of(record, self.rules, Clock::of(record), &Share::whole()));
        let mut reports = self.reports(baseline.as_ref());
        let nodes = reports.iter().filter(|_| reports.len() > 1).filter_map(answer).collect();
        Report { nodes, ..reports.swap_remove(0) }
    }

    /// A whole report for each node, the worst first.
    pub(crate) fn each(&self) -> Vec<Report> {
        self.reports(None)
    }

    /// For each node, why the entry `id` did or did not give a cause.
    pub(crate) fn why(&self, id: &str) -> Vec<Account> {
        self.shares().iter().map(|share| self.case(share).account(id, self.period)).collect()
    }

    /// At least one, the worst first.
    fn reports(&self, baseline: Option<&Case<'_>>) -> Vec<Report> {
        let mut reports: Vec<_> =
            self.shares().iter().map(|it| self.case(it).answer(self.period, baseline)).collect();
        reports.sort_by_key(|report| {
            let is_unexplained = report.causes.first().is_none_or(|it| it.category == Category::Unknown);
            (!report.verdict.is_problem(), is_unexplained, report.verdict)
        });
        let beyond = self.clock.extent(self.record).filter(|extent| self.period.reaches_past(*extent));
        for report in &mut reports {
            report.coverage.problems.extend(beyond.map(|extent| Problem {
                file: report.input.clone(),
                what: Redacted::new(&format!("the window reaches past the logs, which cover {extent}")),
                decisive: false,
            }));
        }
        reports
    }

    /// Lines that name no node go to the one whose bundle it is, or else to the only one that is sick. Failing
    /// both, they are judged by themselves.
    fn shares(&self) -> Vec<Share> {
        let names = std::rc::Rc::new(roster::names(self.record, self.rules, self.clock));
        let mut shares: Vec<_> = names.iter().map(|name| Share::among(&names, Some(name))).collect();
        if shares.len() < 2 {
            return vec![shares.pop().map_or_else(Share::whole, Share::with_the_rest)];
        }
        let is_sick = |share: &Share| {
            let case = self.case(share);
            case.judge(case.past(self.period).question, |judge| judge.decide().verdict.is_problem())
        };
        let stated = roster::stated_name(self.record);
        let owner = shares.iter().position(|share| stated.is_some() && share.name == stated).or_else(|| {
            let mut sick = (0..shares.len()).filter(|&index| is_sick(&shares[index]));
            sick.next().filter(|_| sick.next().is_none())
        });
        match owner {
            Some(index) => shares[index] = shares[index].clone().with_the_rest(),
            None => shares.extend(Some(Share::among(&names, None)).filter(is_sick)),
        }
        shares
    }

    fn case(&self, share: &Share) -> Case<'a> {
        let mut case = Case::of(self.record, self.rules, self.clock, share);
        case.all_neighbours = self.all_neighbours;
        case
    }
}

fn answer(report: &Report) -> Option<NodeAnswer> {
    let cause = report.causes.first().map(|cause| BriefCause {
        rule: cause.rule.clone(),
        category: cause.category,
        confidence: cause.confidence,
        title: cause.title.clone(),
    });
    Some(NodeAnswer { name: report.node.name.clone()?, verdict: report.verdict, cause })
}
