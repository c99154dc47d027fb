//! Finds when a node that had joined was out of order.

use chrono::TimeDelta;

use super::history::{self, LONGEST_QUIET, SHORTEST_QUIET};
use super::life::TIME_TO_BECOME_READY;
use super::observation::{Observation, Observations};
use crate::rules::schema::{self, EpisodeKind, names};
use crate::scan::{Moment, Span};
use crate::window::Time;

/// Outages this close together are one.
const SLACK: TimeDelta = TimeDelta::minutes(1);
/// A shutdown is over within this time, and several logs show one boot within it.
const TIME_TO_SHUT_DOWN: TimeDelta = TimeDelta::minutes(2);
/// A node that goes down this often, each time within `FLAP_INTERVAL` of the last, is flapping.
const FLAPS: usize = 3;
const FLAP_INTERVAL: TimeDelta = TimeDelta::hours(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Outage<'a> {
    pub kind: EpisodeKind,
    pub title: &'a str,
    pub start: Time,
    /// `None` while it lasts.
    pub end: Option<Time>,
    /// For a reboot, how the boot before it ended, and the last moment that is known of that boot.
    pub reboot: Option<(Ending, Time)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Shutdown,
    /// The next boot had to recover.
    Reset,
    /// The logs show neither.
    Unknown,
}

impl Outage<'_> {
    pub(super) fn was_planned(&self) -> bool {
        self.reboot.is_some_and(|(ending, _)| ending == Ending::Shutdown)
    }
}

/// Every outage up to `now`, in order. Only the quiet up to `heard_until` can show that one is over.
pub(super) fn find<'a>(
    observations: &Observations<'a>,
    kinds: &'a [schema::Outage],
    now: Time,
    heard_until: Time,
) -> Vec<Outage<'a>> {
    let Some(joined) = first_joined(observations) else { return Vec::new() };
    let mut all = reboots(observations);
    all.extend(kinds.iter().flat_map(|kind| of_kind(observations, kind, now, heard_until)));
    all.retain(|outage| outage.start >= joined);
    all.sort_by_key(|outage| (outage.start, outage.kind));
    merge(all)
}

/// Whether the last of `outages` came back so often that it will again: the quiet since is short beside its rhythm.
pub(super) fn is_flapping(outages: &[Outage<'_>], now: Time) -> bool {
    let recent: Vec<_> = outages.iter().rev().filter(|it| !it.was_planned()).take(FLAPS).collect();
    let gap = |&[later, earlier]: &[&Outage<'_>; 2]| later.start - earlier.end.unwrap_or(later.start);
    let Some(longest_gap) = recent.array_windows().map(gap).max() else { return false };
    let quiet = recent[0].end.map_or(TimeDelta::zero(), |end| now - end);
    recent.len() == FLAPS && longest_gap <= FLAP_INTERVAL && quiet <= (longest_gap * 2).max(LONGEST_QUIET)
}

/// When it was first a working node. Logs that begin after its first boot can show only that it already was.
fn first_joined(observations: &Observations<'_>) -> Option<Time> {
    let first = |name| observations.current(name).filter_map(Observation::first_time).min();
    let working = first(names::READY).into_iter().chain(first(names::RUNS_PODS)).min();
    let starting =
        [names::BOOTED, names::KUBELET_STARTED, names::REGISTERED].into_iter().filter_map(first).min();
    let not_ready = first(names::NOT_READY).filter(|time| starting.is_none_or(|start| *time < start));
    match working.into_iter().chain(not_ready).min() {
        Some(time) if starting.is_none_or(|start| time < start) => Some(Time::MIN_UTC),
        time => time,
    }
}

/// The known moments of the observations with these names, in order.
fn moments<'n>(observations: &Observations<'_>, names: impl IntoIterator<Item = &'n str>) -> Vec<Moment> {
    let spans = names.into_iter().flat_map(|name| observations.current(name)).flat_map(Observation::spans);
    let mut moments: Vec<_> = spans.flat_map(|span| [span.start, span.end]).collect();
    moments.sort_unstable();
    moments.dedup();
    moments
}

fn next_after(moments: &[Moment], moment: Moment) -> Option<Time> {
    moments.get(moments.partition_point(|it| *it <= moment)).map(|it| it.time)
}

fn of_kind<'a>(
    observations: &Observations<'a>,
    kind: &'a schema::Outage,
    now: Time,
    heard_until: Time,
) -> Vec<Outage<'a>> {
    let named = kind.when.iter().flat_map(|name| observations.current(name));
    let shown = named.filter(|it| kind.only.objects_to(|name| it.fact(name)).is_none());
    let (conditions, states): (Vec<_>, Vec<_>) = shown.partition(|it| it.is_condition());
    let ends = moments(observations, kind.cleared_by.iter().map(String::as_str));
    let outage = |start, end| Outage { kind: kind.kind, title: &kind.title, start, end, reboot: None };

    let begun = conditions.into_iter().flat_map(Observation::spans).flat_map(|span| [span.start, span.end]);
    let held = begun.map(|start| outage(start.time, next_after(&ends, start)));
    let held = held.filter(|it| it.end.unwrap_or(now) - it.start >= kind.lasts.0);

    // A daemon can come up between its crashes. A node that comes up between failures has had two outages.
    let is_loop = kind.kind == EpisodeKind::RestartLoop;
    let mut spans: Vec<_> = states.into_iter().flat_map(Observation::spans).collect();
    spans.sort_by_key(|span| span.start);
    let are_one = |a: &Span, b: &Span| is_loop || next_after(&ends, a.start) == next_after(&ends, b.start);
    let pause = if is_loop { LONGEST_QUIET } else { SHORTEST_QUIET };
    let bursts = spans.chunk_by(are_one).flat_map(|spans| history::bursts(spans.to_vec(), pause));
    let lasting = bursts.filter(|it| history::has_lasted(*it, kind.lasts.0, history::times_in(kind.lasts.0)));
    let end_of = |burst: Span| {
        let cleared = next_after(&ends, burst.end).filter(|end| *end - burst.end.time <= LONGEST_QUIET);
        let is_between_crashes = is_loop && now - burst.end.time <= history::usual_gap(burst) * 2;
        cleared
            .filter(|_| !is_between_crashes)
            .or((history::has_stopped(burst, heard_until) && !is_between_crashes).then_some(burst.end.time))
    };
    held.chain(lasting.map(|burst| outage(burst.start.time, end_of(burst)))).collect()
}

fn reboots<'a>(observations: &Observations<'a>) -> Vec<Outage<'a>> {
    let boots = observations.current(names::BOOTED).flat_map(Observation::spans).collect();
    let (shutdowns, resets) =
        (moments(observations, [names::SHUTTING_DOWN]), moments(observations, [names::WAS_RESET]));
    let working = moments(observations, [names::READY, names::RUNS_PODS]);
    let mut previous = Time::MIN_UTC;
    let reboot = |boot: Span| {
        let (booted, since) = (boot.start.time, std::mem::replace(&mut previous, boot.end.time));
        let before = &shutdowns[..shutdowns.partition_point(|it| *it < boot.start)];
        let last = before
            .last()
            .filter(|it| it.time > since && next_after(&working, **it).is_none_or(|at| at >= booted));
        let shutdown = last.and_then(|last| {
            before.iter().rev().take_while(|it| last.time - it.time <= TIME_TO_SHUT_DOWN).last()
        });
        let was_reset = next_after(&resets, boot.start).is_some_and(|at| at - booted <= TIME_TO_BECOME_READY);
        let (ending, title) = match shutdown {
            Some(_) => (Ending::Shutdown, "Planned reboot, after an orderly shutdown"),
            None if was_reset => (Ending::Reset, "Unplanned reboot: the machine crashed or was reset"),
            None => (Ending::Unknown, "Reboot with no shutdown in the logs"),
        };
        let start = shutdown.map_or(booted, |it| it.time);
        let end = next_after(&working, boot.end);
        Outage {
            kind: EpisodeKind::Reboot,
            title,
            start,
            end,
            reboot: Some((ending, start - TimeDelta::milliseconds(1))),
        }
    };
    history::bursts(boots, TimeDelta::seconds(20)).into_iter().map(reboot).collect()
}

/// Joins outages that overlap. A reboot that ends an older outage is an episode of its own.
fn merge(all: Vec<Outage<'_>>) -> Vec<Outage<'_>> {
    let mut merged: Vec<Outage<'_>> = Vec::new();
    for next in all {
        let Some(last) =
            merged.last_mut().filter(|last| last.end.is_none_or(|end| next.start - end <= SLACK))
        else {
            merged.push(next);
            continue;
        };
        let is_over = last.end.is_some_and(|end| end <= next.start)
            && last.kind == next.kind
            && last.start < next.start;
        let is_new_boot =
            next.reboot.is_some() && (last.reboot.is_some() || next.start - last.start > TIME_TO_SHUT_DOWN);
        if is_new_boot || is_over {
            last.end = Some(last.end.map_or(next.start, |end| end.min(next.start)));
            merged.push(next);
        } else {
            let end = last.end.zip(next.end).map(|(ours, theirs)| ours.max(theirs));
            *last = Outage { start: last.start, end, ..if next.kind < last.kind { next } else { *last } };
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(minutes: i64) -> Time {
        Time::from_timestamp(minutes * 60, 0).unwrap()
    }

    fn outage(kind: EpisodeKind, start: i64, end: Option<i64>) -> Outage<'static> {
        let reboot = (kind == EpisodeKind::Reboot).then_some((Ending::Shutdown, at(start)));
        Outage { kind, title: "", start: at(start), end: end.map(at), reboot }
    }

    #[test]
    fn overlapping_outages_are_one_of_the_gravest_kind() {
        let all = vec![outage(EpisodeKind::Pressure, 0, Some(9)), outage(EpisodeKind::NotReady, 2, Some(5))];
        assert_eq!(merge(all), [outage(EpisodeKind::NotReady, 0, Some(9))]);
    }

    #[test]
    fn two_lines_about_one_moment_are_one_outage() {
        let blip = outage(EpisodeKind::NotReady, 5, Some(5));
        assert_eq!(merge(vec![blip, blip]), [blip]);
    }

    #[test]
    fn a_reboot_ends_an_old_outage_and_takes_in_a_new_one() {
        let (reboot, starting) =
            (outage(EpisodeKind::Reboot, 60, Some(63)), outage(EpisodeKind::NotReady, 62, Some(63)));
        assert_eq!(
            merge(vec![outage(EpisodeKind::Pressure, 0, None), reboot, starting]),
            [outage(EpisodeKind::Pressure, 0, Some(60)), reboot]
        );
    }

    #[test]
    fn flapping_is_settled_by_a_quiet_that_is_long_beside_its_rhythm() {
        let every =
            |kind, minutes: i64| [0, 1, 2].map(|nth| outage(kind, nth * minutes, Some(nth * minutes + 2)));
        let hourly = every(EpisodeKind::NotReady, 60);
        assert!(is_flapping(&hourly, at(200)) && !is_flapping(&hourly, at(300)));
        assert!(!is_flapping(&hourly[1..], at(123)));
        assert!(!is_flapping(&every(EpisodeKind::NotReady, 1440), at(2883)));
        assert!(!is_flapping(&every(EpisodeKind::Reboot, 60), at(123)));
    }
}
