//! When something kept occurring. Spans merge as a union, so the order of arrival cannot show.

use chrono::{DateTime, TimeDelta, Utc};

/// A longer pause ends a span, until there are too many.
/// In seconds, like every pause here: subtracting whole times would be a good part of a scan.
pub(super) const SHORTEST_PAUSE: i64 = 60;
const MOST_SPANS: i64 = 8192;

/// A time, and the line that orders it within its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub time: DateTime<Utc>,
    /// Narrow, since spans are much of a scan's memory.
    pub line: u32,
}

impl Moment {
    pub(crate) fn new(time: DateTime<Utc>, line: u64) -> Self {
        Self { time, line: line.try_into().unwrap_or(u32::MAX) }
    }

    fn second(self) -> i64 {
        self.time.timestamp()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: Moment,
    pub end: Moment,
    pub count: u64,
}

impl Span {
    pub(crate) fn at(moment: Moment) -> Self {
        Self { start: moment, end: moment, count: 1 }
    }

    pub(crate) fn joined(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
            count: self.count + other.count,
        }
    }

    fn reaches(self, later: Self, pause: i64) -> bool {
        later.start.second() - self.end.second() <= pause
    }

    pub(crate) fn length(self) -> TimeDelta {
        self.end.time - self.start.time
    }
}

/// Spans that are more than `pause` apart. They arrive in any order, and are put in order now and then.
#[derive(Clone, Debug)]
pub(crate) struct Spans {
    all: Vec<Span>,
    pause: i64,
}

impl Default for Spans {
    fn default() -> Self {
        Self { all: Vec::new(), pause: SHORTEST_PAUSE }
    }
}

impl Spans {
    /// In order.
    pub(crate) fn all(&self) -> Vec<Span> {
        let mut spans = self.clone();
        spans.settle();
        spans.all
    }

    pub(crate) fn add(&mut self, span: Span) {
        let pause = self.pause;
        if let Some(last) =
            self.all.last_mut().filter(|last| last.start <= span.start && last.reaches(span, pause))
        {
            *last = last.joined(span);
            return;
        }
        if self.all.len() == self.all.capacity() {
            self.settle();
            self.all.reserve_exact(self.all.len() / 4 + 1);
        }
        self.all.push(span);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.pause = self.pause.max(other.pause);
        other.all.into_iter().for_each(|span| self.add(span));
    }

    /// Joins what is close. The cap is on the time covered, with a pause added to each span: unlike their number
    /// that never falls as lines arrive, so it is reached in any order or in none.
    fn settle(&mut self) {
        self.all.sort_by_key(|span| span.start);
        loop {
            let pause = self.pause;
            self.all.dedup_by(|next, last| {
                last.reaches(*next, pause).then(|| *last = last.joined(*next)).is_some()
            });
            let cover: i64 = self.all.iter().map(|it| it.end.second() - it.start.second() + pause).sum();
            if cover <= MOST_SPANS * pause {
                return;
            }
            self.pause *= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: impl IntoIterator<Item = i64>) -> Spans {
        let moment = |second| Moment { time: DateTime::from_timestamp(second, 0).unwrap(), line: 1 };
        let mut spans = Spans::default();
        seconds.into_iter().for_each(|second| spans.add(Span::at(moment(second))));
        spans
    }

    #[test]
    fn a_late_line_can_bridge_two_spans() {
        let spans = at([0, 100, 500, 50]);
        let summary: Vec<_> = spans.all().iter().map(|it| (it.length().num_seconds(), it.count)).collect();
        assert_eq!(summary, [(100, 3), (0, 1)]);
    }

    #[test]
    fn past_the_cap_they_coarsen_alike_in_any_order() {
        let times = || (0..20_000).map(|nth| nth * 170 + nth * nth % 160);
        let (mut odd, even) = (at(times().skip(1).step_by(2)), at(times().step_by(2)));
        odd.merge(even);
        assert_eq!(odd.all(), at(times()).all());
        assert!(odd.pause > SHORTEST_PAUSE && odd.all().len() as i64 <= MOST_SPANS);
        assert_eq!(odd.all().iter().map(|span| span.count).sum::<u64>(), 20_000);
    }
}
