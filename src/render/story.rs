//! Measures a timeline for display: offsets, positions on a drawing, and where the time went.

use super::words;
use crate::report::{Event, EventKind, Timeline};

/// A quiet spell longer than this, such as the days between two boots, would flatten the rest of a drawing.
const LONGEST_PAUSE_SECONDS: f64 = 20.0 * 60.0;
/// What such a spell counts as instead.
const SKIPPED_PAUSE_SECONDS: f64 = 30.0;
const LONGEST_STEPS: usize = 3;

pub(super) struct Story<'a> {
    pub(super) moments: Vec<Moment<'a>>,
    /// The length of the provisioning run, in seconds.
    pub(super) run: f64,
    /// The width of a drawing, in seconds.
    pub(super) length: f64,
}

/// An event with its figures spelled out. Estimates start with `~`.
pub(super) struct Moment<'a> {
    pub(super) event: &'a Event,
    /// A heading, on the first event of each day and on the first without a time.
    pub(super) day: Option<String>,
    pub(super) clock: String,
    /// Since the first event.
    pub(super) offset: String,
    pub(super) took: String,
    /// Seconds from the left edge of a drawing, with long pauses skipped.
    pub(super) position: Option<f64>,
    /// The length of the pause that was skipped just before it.
    pub(super) pause: Option<String>,
}

impl<'a> Story<'a> {
    pub(super) fn new(timeline: &'a Timeline) -> Self {
        let origin = timeline.events.iter().filter_map(|event| event.time).min();
        let mut moments = Vec::new();
        let mut current_day = String::new();
        let (mut busy_until, mut skipped) = (0.0_f64, 0.0);
        for event in &timeline.events {
            let offset = event.time.zip(origin).map(|(time, origin)| (time - origin).as_seconds_f64());
            let pause = offset.map(|offset| offset - busy_until).filter(|&idle| idle > LONGEST_PAUSE_SECONDS);
            skipped += pause.map_or(0.0, |idle| idle - SKIPPED_PAUSE_SECONDS);
            busy_until = busy_until.max(offset.map_or(0.0, |offset| offset + step_seconds(event)));

            let day = event.time.map_or_else(
                || "Time unknown".to_owned(),
                |time| format!("{}, UTC", words::day(time, timeline.year_known)),
            );
            let is_new_day = std::mem::replace(&mut current_day, day.clone()) != day;
            let about = if event.estimated { "~" } else { "" };
            moments.push(Moment {
                event,
                day: is_new_day.then_some(day),
                clock: event
                    .time
                    .map(|time| format!("{about}{}", time.format("%H:%M:%S")))
                    .unwrap_or_default(),
                offset: offset
                    .map(|offset| format!("+{}", words::duration(offset.round())))
                    .unwrap_or_default(),
                took: seconds(event)
                    .map(|took| format!("{about}{}", words::duration(took)))
                    .unwrap_or_default(),
                position: offset.map(|offset| offset - skipped),
                pause: pause.map(words::duration),
            });
        }
        Self { run: run_seconds(&moments), length: busy_until - skipped, moments }
    }

    pub(super) fn has_estimates(&self) -> bool {
        self.moments.iter().any(|moment| moment.event.estimated)
    }

    /// The steps that took longest, each with its percentage of the run.
    pub(super) fn longest_steps(&self) -> Vec<(&Moment<'a>, f64)> {
        let mut steps: Vec<_> = (self.moments.iter())
            .filter(|moment| step_seconds(moment.event) >= 1.0)
            .map(|moment| (moment, 100.0 * step_seconds(moment.event) / self.run))
            .filter(|&(_, share)| share >= 1.0)
            .collect();
        steps.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        steps.truncate(LONGEST_STEPS);
        steps
    }
}

impl Moment<'_> {
    pub(super) fn title(&self) -> String {
        format!("{}{}", self.event.title, words::repeats(self.event.count))
    }

    /// The word that marks an event as part of the failure.
    pub(super) fn flag(&self) -> Option<&'static str> {
        match self.event.kind {
            EventKind::FailedStep => Some("Failed"),
            EventKind::Cause => Some("Cause"),
            EventKind::Symptom => Some("Symptom"),
            EventKind::Milestone | EventKind::Change | EventKind::Step => None,
        }
    }

    /// The file's own name, without its folders, and the line.
    pub(super) fn short_place(&self) -> String {
        format!("{}:{}", self.event.file.rsplit('/').next().unwrap_or_default(), self.event.line)
    }
}

fn seconds(event: &Event) -> Option<f64> {
    event.seconds.filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
}

fn is_step(event: &Event) -> bool {
    matches!(event.kind, EventKind::Step | EventKind::FailedStep)
}

/// How long a provisioning step took; zero for any other event.
fn step_seconds(event: &Event) -> f64 {
    seconds(event).filter(|_| is_step(event)).unwrap_or(0.0)
}

/// From the first step's start to the last one's end; the steps' sum where that is more, as when some have no time.
fn run_seconds(moments: &[Moment]) -> f64 {
    let steps = || moments.iter().filter(|moment| is_step(moment.event));
    let start = steps().filter_map(|step| step.position).fold(f64::INFINITY, f64::min);
    let end = steps().filter_map(|step| Some(step.position? + step_seconds(step.event))).fold(0.0, f64::max);
    steps().map(|step| step_seconds(step.event)).sum::<f64>().max(end - start)
}
