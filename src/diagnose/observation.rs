//! What was seen on one node, and when.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::clock::Clock;
use super::history::History;
use super::reading::Read;
use crate::report::Evidence;
use crate::rules::grammar::Author;
use crate::rules::schema::{LogKind, Signal};
use crate::scan::{Example, Moment, Source, Span};
use crate::window::Time;

/// Where in the node's story something was seen, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// In the step that ended the run.
    FailedStep,
    /// In the step where the trace ends, when nothing says how the run went.
    OpenStep,
    /// In a log, outside any step.
    Logged,
    /// In a step that the script went on past.
    Passed,
    /// In a status file's copy of the trace's tail.
    Echo,
    EarlierRun,
    ImageBuild,
}

/// A signal with its facts, and every time that it fired with them.
#[derive(Clone, Debug)]
pub(super) struct Observation<'a> {
    pub name: &'a str,
    pub source: Source,
    pub signal: Option<&'a Signal>,
    pub origin: Origin,
    pub kind: LogKind,
    pub author: Author<'a>,
    pub count: u64,
    pub first: &'a Example,
    pub last: &'a Example,
    /// `None` if its lines have no times.
    pub history: Option<Rc<History<'a>>>,
    /// When it was last seen, which in a window may be before its history ends.
    pub latest: Option<Moment>,
    /// For a command, what it printed last.
    pub output: Vec<&'a Example>,
    /// Facts that only the whole picture shows, such as that a host is the proxy.
    pub corrections: Vec<(&'static str, String)>,
    /// For an error line, what the grammar made of it, once it was asked.
    pub read: OnceCell<Option<Box<Read>>>,
}

impl Observation<'_> {
    pub(super) fn fact(&self, name: &str) -> Option<Cow<'_, str>> {
        let corrected = self.corrections.iter().find(|(known, _)| *known == name);
        corrected.map(|(_, value)| value.as_str().into()).or_else(|| self.last.fact(name))
    }

    pub(super) fn is_current(&self) -> bool {
        self.origin < Origin::EarlierRun
    }

    /// Whether its line reports something that holds until it is cleared.
    pub(super) fn is_condition(&self) -> bool {
        self.signal.is_some_and(|signal| signal.condition)
    }

    pub(super) fn is_in_setup(&self) -> bool {
        use LogKind::{CloudInit, CseOutput, Handler, Provision, Status, Windows};
        self.origin == Origin::OpenStep
            || matches!(self.kind, Provision | CseOutput | Windows | CloudInit | Handler | Status)
    }

    pub(super) fn first_time(&self) -> Option<Time> {
        self.spans().next().map(|span| span.start.time)
    }

    pub(super) fn last_time(&self) -> Option<Time> {
        self.latest.map(|moment| moment.time)
    }

    /// When it kept occurring, in order.
    pub(super) fn spans(&self) -> impl DoubleEndedIterator<Item = Span> {
        let until = self.last_time();
        self.history.iter().zip(until).flat_map(|(history, until)| history.spans_until(until))
    }

    /// As it stood at `time`; `None` if it had not been seen yet, or has no times.
    pub(super) fn until(&self, time: Time) -> Option<Self> {
        let history = self.history.as_ref()?;
        let latest = history.spans_until(time).next_back()?.end;
        let last = history.example_until(time).unwrap_or(self.first);
        Some(Self {
            latest: Some(latest),
            count: history.count_until(time),
            last,
            read: OnceCell::new(),
            ..self.clone()
        })
    }

    /// Orders observations by when they were last seen.
    pub(super) fn recency(&self) -> impl Ord + use<> {
        (self.latest, std::cmp::Reverse(self.last.age), self.last.position())
    }

    /// Whether this was last seen after `other` was. Within a second, or with no times, only one file can tell:
    /// by the ages of its events, or else by the order of its lines.
    pub(super) fn is_after(&self, other: &Self) -> bool {
        match self.latest.zip(other.latest) {
            Some((ours, theirs)) if ours.time.timestamp() != theirs.time.timestamp() => ours > theirs,
            _ if self.last.file != other.last.file => false,
            Some((ours, theirs)) if ours.line != theirs.line => ours > theirs,
            _ => match (self.last.age, other.last.age) {
                (Some(ours), Some(theirs)) if ours != theirs => ours < theirs,
                // A table of conditions shows the node as it is now, whatever events are listed below it.
                (Some(_), None) => false,
                _ => self.last.position() > other.last.position(),
            },
        }
    }

    /// Whether the two are about the same things, as far as both say.
    pub(super) fn shares_subject_with(&self, other: &Self) -> bool {
        let agree =
            |name| self.fact(name).zip(other.fact(name)).is_none_or(|(a, b)| a.eq_ignore_ascii_case(&b));
        ["host", "unit", "image", "object"].into_iter().all(agree)
    }

    /// Its last line, with what the grammar found in it.
    pub(super) fn shown(&self) -> &Example {
        self.read.get().and_then(Option::as_deref).map_or(self.last, |read| &read.line)
    }

    pub(super) fn quote(&self, clock: Clock, with_neighbours: bool) -> Evidence {
        let time = clock.shown(clock.time_of(self.last));
        Evidence { time, count: self.count, ..self.shown().quote(with_neighbours) }
    }
}

/// Everything observed on one node.
pub(super) struct Observations<'a> {
    /// Sorted by name, then by origin.
    all: Vec<Observation<'a>>,
}

impl<'a> Observations<'a> {
    pub(super) fn new(mut all: Vec<Observation<'a>>) -> Self {
        all.sort_by_key(|it| (it.name, it.origin));
        Self { all }
    }

    /// As they stood at `time`. Lines with no time cannot be placed, so the caller says which stay.
    pub(super) fn until(&self, time: Time, keeps_undated: impl Fn(&Observation<'_>) -> bool) -> Self {
        let then = |it: &Observation<'a>| {
            let stays = !it.is_state() && keeps_undated(it);
            if it.history.is_some() { it.until(time) } else { stays.then(|| it.clone()) }
        };
        Self { all: self.all.iter().filter_map(then).collect() }
    }

    pub(super) fn named(&self, name: &str) -> &[Observation<'a>] {
        let start = self.all.partition_point(|it| it.name < name);
        &self.all[start..start + self.all[start..].partition_point(|it| it.name == name)]
    }

    /// Those named `name` in this node's life.
    pub(super) fn current(&self, name: &str) -> impl Iterator<Item = &Observation<'a>> + use<'_, 'a> {
        self.named(name).iter().filter(|it| it.is_current())
    }

    /// The last one named `name` in this node's life.
    pub(super) fn latest(&self, name: &str) -> Option<&Observation<'a>> {
        self.current(name).max_by_key(|it| it.recency())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Observation<'a>> {
        self.all.iter()
    }
}
