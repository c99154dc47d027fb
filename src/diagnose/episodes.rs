//! A node's outages in a period, each with the cause that the judge gives for it.

use chrono::TimeDelta;

use super::judge::{Case, Judge, Question};
use super::outages::{self, Outage};
use super::standing::LEAD_UP;
use crate::redact::Redacted;
use crate::report::{BriefCause, Category, Episode};
use crate::rules::schema::Tier;
use crate::window::{Period, Time};

pub(super) struct Past {
    pub episodes: Vec<Episode>,
    /// What to ask about the period's end, given these episodes.
    pub question: Question,
    /// What showed the cause of the last episode, if it has one.
    pub last_explained: Option<Question>,
}

impl Case<'_> {
    pub(super) fn past(&self, period: Period) -> Past {
        let mut past = Past {
            episodes: Vec::new(),
            question: Question { period, ..Question::default() },
            last_explained: None,
        };
        let Some((now, heard_until)) = self.now(period).zip(self.heard_until(period)) else { return past };
        let earlier = period.until.map(|time| self.observations.until(time, |_| false));
        let mut outages = outages::find(
            earlier.as_ref().unwrap_or(&self.observations),
            &self.rules.catalogue.outages,
            now,
            heard_until,
        );
        outages.retain(|outage| period.contains(outage.end.unwrap_or(now)));

        let last_crash = outages.iter().rfind(|it| it.reboot.is_some() && !it.was_planned());
        let mut previous_end = None;
        for outage in &outages {
            let since = Some(outage.start - LEAD_UP).max(previous_end);
            let explained = questions(outage, since, period.until, Some(outage) == last_crash)
                .find_map(|question| Some((question, self.judge(question, first_cause)?)));
            past.last_explained = explained.as_ref().map(|(question, _)| *question);
            past.episodes.push(episode(outage, explained.map(|(_, cause)| cause)));
            previous_end = outage.end;
        }
        // A node that is still booting has not failed yet.
        let lasting = outages.last().filter(|last| last.end.is_none() && last.reboot.is_none());
        past.question.onset = lasting.map(|outage| outage.start);
        past.question.is_flapping = outages::is_flapping(&outages, now);
        past
    }
}

/// The moments at which to ask why. What ends an outage clears its cause, so the end is the last resort.
fn questions(
    outage: &Outage<'_>,
    since: Option<Time>,
    until: Option<Time>,
    is_last_crash: bool,
) -> impl Iterator<Item = Question> {
    let Outage { start, end, reboot, .. } = *outage;
    let moments = match (reboot, end) {
        _ if outage.was_planned() => vec![],
        (Some((_, last_alive)), _) => vec![Some(last_alive)],
        (None, None) => vec![until, Some(start)],
        (None, Some(end)) => {
            [start + (end - start) / 2, start, end - TimeDelta::seconds(1)].map(Some).to_vec()
        }
    };
    let ask = move |until| Question {
        period: Period { since, until },
        onset: Some(start),
        is_flapping: false,
        is_last_crash,
    };
    moments.into_iter().map(ask)
}

fn first_cause(judge: &Judge<'_, '_>) -> Option<BriefCause> {
    let decision = judge.decide();
    let finding = decision.causes.first()?.finding()?;
    let names_nothing = finding.rule.category == Category::Unknown && finding.rule.tier == Tier::Symptom;
    (!names_nothing).then(|| judge.brief_cause(finding))
}

fn episode(outage: &Outage<'_>, cause: Option<BriefCause>) -> Episode {
    Episode {
        kind: outage.kind,
        start: outage.start,
        end: outage.end,
        title: Redacted::new(outage.title),
        cause,
    }
}
