//! When something kept occurring. Spans merge as a union, so the order of arrival cannot show.

use chrono::{DateTime, TimeDelta, Utc};

/// A longer pause ends a span, until there are too many.
pub(super) const SHORTEST_PAUSE: TimeDelta = TimeDelta::minutes(1);
const MOST_SPANS: i64 = 8192;

/// A time, and the line that orders it within its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub time: DateTime<Utc>,
    pub line: u64,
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

    pub(crate) fn length(self) -> TimeDelta {
        self.end.time - self.start.time
    }
}

/// Spans in order, each more than `pause` from the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spans {
    all: Vec<Span>,
    pause: TimeDelta,
    /// Their lengths together, each with a pause added. Unlike their number it never falls as lines arrive, so
    /// it reaches the cap in any order or in none.
    cover: TimeDelta,
}

impl Default for Spans {
    fn default() -> Self {
        Self { all: Vec::new(), pause: SHORTEST_PAUSE, cover: TimeDelta::zero() }
    }
}

impl Spans {
    pub(crate) fn all(&self) -> &[Span] {
        &self.all
    }

    pub(crate) fn add(&mut self, span: Span) {
        self.insert(span);
        while self.cover.num_seconds() > MOST_SPANS * self.pause.num_seconds() {
            self.coarsen(self.pause * 2);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        if other.pause > self.pause {
            self.coarsen(other.pause);
        }
        other.all.into_iter().for_each(|span| self.add(span));
    }

    fn insert(&mut self, mut span: Span) {
        let from = self.all.partition_point(|known| span.start.time - known.end.time > self.pause);
        let to = self.all.partition_point(|known| known.start.time - span.end.time <= self.pause);
        for known in self.all.drain(from..to) {
            self.cover -= known.length() + self.pause;
            span = span.joined(known);
        }
        self.cover += span.length() + self.pause;
        self.all.insert(from, span);
    }

    fn coarsen(&mut self, pause: TimeDelta) {
        let fine = std::mem::replace(self, Self { pause, ..Self::default() });
        fine.all.into_iter().for_each(|span| self.insert(span));
    }
}

impl FromIterator<Span> for Spans {
    fn from_iter<T: IntoIterator<Item = Span>>(all: T) -> Self {
        let mut spans = Self::default();
        all.into_iter().for_each(|span| spans.add(span));
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: impl IntoIterator<Item = i64>) -> Spans {
        let moment = |second| Moment { time: DateTime::from_timestamp(second, 0).unwrap(), line: 1 };
        seconds.into_iter().map(moment).map(Span::at).collect()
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
        assert_eq!(odd, at(times()));
        assert!(odd.pause > SHORTEST_PAUSE && odd.all().len() as i64 <= MOST_SPANS);
        assert_eq!(odd.all().iter().map(|span| span.count).sum::<u64>(), 20_000);
    }
}
