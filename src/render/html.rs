//! A node's report as one offline page. The templates escape every value.

use askama::Template;

use super::history::{self, Strip};
use super::story::{Moment, Story};
use super::{repair, words};
use crate::report::{EventKind, Report};

#[derive(Template)]
#[template(path = "node.html")]
struct NodePage<'a> {
    report: &'a Report,
    story: Story<'a>,
}

pub(crate) fn html(report: &Report) -> String {
    finish(&NodePage { report, story: Story::new(&report.timeline) })
}

pub(super) fn finish(page: &impl Template) -> String {
    // A template fails only when a value's `Display` does, and none of ours can.
    page.render().unwrap_or_else(|error| format!("The page could not be written: {error}")) + "\n"
}

impl NodePage<'_> {
    fn lost_a_decisive_log(&self) -> bool {
        self.report.coverage.problems.iter().any(|problem| problem.decisive)
    }

    /// The left edge and the width of an event's bar, as percentages.
    fn bar(&self, moment: &Moment) -> Option<(String, String)> {
        let percent = |seconds: f64| (100.0 * seconds / self.story.length.max(1.0)).clamp(0.0, 100.0);
        let start = moment.position?;
        let (left, right) = (percent(start), percent(start + moment.event.seconds.unwrap_or(0.0)));
        Some((format!("{left:.1}"), format!("{:.1}", (right - left).max(0.0))))
    }

    fn class(&self, moment: &Moment) -> &'static str {
        match moment.event.kind {
            EventKind::Milestone => "milestone",
            EventKind::Change => "change",
            EventKind::Step => "step",
            EventKind::FailedStep => "failed-step",
            EventKind::Cause => "cause",
            EventKind::Symptom => "symptom",
        }
    }
}
