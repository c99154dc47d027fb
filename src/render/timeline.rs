//! The timeline as text.

use super::screen::{BOLD, Columns, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use super::story::{Moment, Story};
use super::{Style, history, text, words};
use crate::report::{EventKind, Report};

pub(crate) fn timeline(report: &Report, style: Style) -> String {
    let story = Story::new(&report.timeline);
    let mut screen = Screen::new(style);
    text::headline(&mut screen, report);
    history::episodes(&mut screen, report, usize::MAX);
    if story.moments.is_empty() {
        screen.hang("", PLAIN, "The input shows no events. A log bundle or the node's /var/log would.");
    } else {
        screen.line(&screen.paint(DIM, &figures("time", "offset", "took")));
    }
    for moment in &story.moments {
        event(&mut screen, moment);
    }
    if story.has_estimates() {
        screen.hang("", DIM, "~ marks an estimate between the nearest dated lines.");
    }
    screen.gap();
    screen.list(Columns { label: 0, text: 15 }, "Never reached", &report.timeline.never_reached, usize::MAX);
    screen.gap();
    where_the_time_went(&mut screen, &story);
    screen.finish()
}

fn figures(clock: &str, offset: &str, took: &str) -> String {
    format!("{clock:>9} {offset:>8} {took:>8}")
}

fn event(screen: &mut Screen, moment: &Moment) {
    if let Some(day) = &moment.day {
        screen.hang("", BOLD, day);
    }
    let (mark, ink) = match moment.event.kind {
        EventKind::Milestone => ("●", GREEN),
        EventKind::Change | EventKind::Step => ("·", PLAIN),
        EventKind::FailedStep => ("✗", RED),
        EventKind::Cause => ("!", RED),
        EventKind::Symptom => ("!", YELLOW),
    };
    let lead =
        format!("{}  {} ", figures(&moment.clock, &moment.offset, &moment.took), screen.paint(ink, mark));
    let place = if screen.verbose() {
        format!("{}:{}", moment.event.file, moment.event.line)
    } else {
        moment.short_place()
    };
    match moment.flag() {
        Some(flag) => {
            screen.tagged(&lead, ink, &format!("{}: {}", flag.to_uppercase(), moment.title()), &place)
        }
        None => screen.tagged(&lead, PLAIN, &moment.title(), &place),
    }
}

fn where_the_time_went(screen: &mut Screen, story: &Story) {
    let steps = story.longest_steps();
    if !steps.is_empty() {
        screen.hang(
            "",
            BOLD,
            &format!("Where the time went, of {} in provisioning", words::duration(story.run)),
        );
    }
    for (step, share) in steps {
        screen.hang(&format!("{:>9} {share:>4.0}%  ", step.took), PLAIN, &step.title());
    }
}
