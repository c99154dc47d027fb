//! A line kept from the scan, raw and with its surroundings, until it is known whether the report quotes it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::sighting::{Sighting, Source, Value};
use super::spans::Moment;
use crate::logs::errors::Severity;
use crate::logs::records::SourceLines;
use crate::logs::{Header, Stamp, Unwrapped, event};
use crate::redact::{Passage, Redacted};
use crate::report::Evidence;

pub(super) const CONTEXT_BEFORE: usize = 2048;
const CONTEXT_AFTER: usize = 1024;
const LONGEST_FOCUS: usize = 1024;
/// An error is kept whole up to this length. Of a longer one the end is kept, which gives the reason.
const LONGEST_ERROR: usize = 8 << 10;
/// A quote that starts this far before the end of its match still holds all of it.
const LONGEST_LEAD: usize = 390;
/// A secret is known by what stands within this many lines of it.
const REACH_OF_A_SECRET: usize = 3;
/// A shell trace sets a variable well before it prints its value again.
const REACH_IN_A_TRACE: usize = 40;
/// Lines shown on each side of a quote.
const NEIGHBOURS: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub file: Arc<str>,
    /// In the text with its export undone. `file_line` is the one to show.
    pub line: u64,
    file_lines: SourceLines,
    pub stamp: Option<Stamp>,
    /// For a pasted row of kubectl's events, how many seconds ago it happened.
    pub age: Option<u64>,
    /// Where in the line the match starts, to order the matches of one pasted line.
    column: usize,
    window: Box<[u8]>,
    focus: Range<usize>,
    facts: Vec<(String, Value<'static>)>,
    /// For a line about a unit, the source line of each above it, where unwrapping has made them differ.
    source_lines: Vec<u64>,
    /// In a line joined from many, where the source line above the match starts. No quote reaches further back.
    earliest: usize,
}

impl Example {
    /// Keeps what `sighting` saw in `text`, on line `line` of `file`.
    pub(super) fn new(
        file: &Arc<str>,
        line: u64,
        file_lines: &SourceLines,
        text: &[u8],
        sighting: &Sighting<'_>,
    ) -> Self {
        let (focus, window) = bounds(text, sighting);
        let inside = |at: usize| at.clamp(window.start, window.end) - window.start;
        let facts = sighting.facts.iter().map(|(name, value)| {
            let value = match value {
                Value::Span(span) => Value::Span(inside(span.start)..inside(span.end)),
                Value::Text(text) => Value::Text(text.to_string().into()),
            };
            (name.to_string(), value)
        });
        Self {
            file: file.clone(),
            line,
            file_lines: file_lines.near(line),
            stamp: sighting.stamp,
            age: None,
            column: 0,
            focus: inside(focus.start)..inside(focus.end),
            facts: facts.collect(),
            window: text[window].into(),
            source_lines: Vec::new(),
            earliest: 0,
        }
    }

    pub(super) fn in_unwrapped(file: &Arc<str>, unwrapped: &Unwrapped, sighting: &Sighting<'_>) -> Self {
        let text = unwrapped.text.as_bytes();
        let (focus, window) = bounds(text, sighting);
        let later_starts =
            memchr::memchr_iter(b'\n', &text[window.start..focus.start]).map(|at| window.start + at + 1);
        let starts =
            [window.start].into_iter().chain(later_starts).take_while(|_| sighting.fact("unit").is_some());
        let source_lines = starts.map(|at| unwrapped.line_at(at)).collect();
        let line = unwrapped.line_at(sighting.span.start);
        let earliest = unwrapped.start_of(line.saturating_sub(1)).saturating_sub(window.start);
        let example = Self::new(file, line, &unwrapped.file_lines, text, sighting);
        let age = str::from_utf8(&example.window[example.own_line()]).ok().and_then(event::age);
        Self { age, column: sighting.span.start, source_lines, earliest, ..example }
    }

    /// The line of the file itself.
    pub(crate) fn file_line(&self) -> u64 {
        self.file_lines.of(self.line)
    }

    /// Orders examples of one file.
    pub(crate) fn position(&self) -> (u64, usize) {
        (self.line, self.column)
    }

    /// Orders all examples, earliest first.
    pub(super) fn order(&self) -> impl Ord {
        (self.stamp, Reverse(self.age), &self.file, self.position())
    }

    pub(super) fn moment(&self) -> Option<Moment> {
        Some(Moment::new(self.stamp?.time, self.line))
    }

    /// Whether both are on one line, even after unwrapping.
    pub(crate) fn shares_line_with(&self, other: &Self) -> bool {
        let start_of_line = |it: &Self| it.column.saturating_sub(it.focus.start - it.own_line().start);
        self.file == other.file && self.line == other.line && start_of_line(self) == start_of_line(other)
    }

    fn own_line(&self) -> Range<usize> {
        let (before, after) = self.window.split_at(self.focus.start);
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        start..before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())
    }

    /// A fact as the log gave it: for reasoning, never for showing.
    pub(crate) fn fact(&self, name: &str) -> Option<Cow<'_, str>> {
        self.facts.iter().find(|(known, _)| known == name).map(|(_, value)| value.text(&self.window))
    }

    /// The line after its prefix, as the log gave it: for reasoning, never for showing.
    pub(crate) fn message(&self) -> Cow<'_, str> {
        let line = &self.window[self.own_line()];
        String::from_utf8_lossy(&line[Header::parse(line).message_start..])
    }

    /// The program that the line's prefix names.
    pub(crate) fn program(&self) -> Option<Cow<'_, str>> {
        Header::parse(&self.window[self.own_line()]).program.map(String::from_utf8_lossy)
    }

    /// How strongly an error line says that something failed.
    pub(crate) fn severity(&self) -> Option<Severity> {
        Severity::GRAVEST_FIRST.get(self.fact("grade")?.parse::<usize>().ok()?).copied()
    }

    /// The signals that fired on an error line.
    pub(crate) fn signals(&self) -> impl Iterator<Item = usize> {
        let list = self.fact("signals").unwrap_or_default();
        list.split(' ').filter_map(|signal| signal.parse().ok()).collect::<Vec<_>>().into_iter()
    }

    /// An error with its further lines, as one: for reasoning, never for showing.
    pub(crate) fn whole_error(&self) -> String {
        same_length_text(&self.window[self.focus.clone()]).replace('\n', " ")
    }

    /// The same error with these facts, quoted around `clause`. All ranges are in `whole_error`.
    pub(crate) fn about(
        &self,
        facts: impl Iterator<Item = (&'static str, Range<usize>)>,
        clause: Range<usize>,
    ) -> Self {
        let moved = |range: Range<usize>| self.focus.start + range.start..self.focus.start + range.end;
        let mut facts: Vec<_> = facts.map(|(name, range)| (name.into(), Value::Span(moved(range)))).collect();
        facts.extend(
            self.program().map(|program| ("program".into(), Value::Text(program.to_string().into()))),
        );
        let focus = Some(moved(clause))
            .filter(|clause| clause.start < self.own_line().end)
            .unwrap_or(self.focus.clone());
        Self { facts, column: self.column + (focus.start - self.focus.start), focus, ..self.clone() }
    }

    /// Every fact, fit to show.
    pub(crate) fn redacted_facts(&self) -> Vec<(&str, Redacted)> {
        if self.facts.iter().all(|(_, value)| matches!(value, Value::Text(_))) {
            return self
                .facts
                .iter()
                .map(|(name, value)| (name.as_str(), Redacted::new(&value.text(&[]))))
                .collect();
        }
        let spans = self
            .facts
            .iter()
            .filter_map(|(_, value)| if let Value::Span(span) = value { Some(span) } else { None });
        let own = self.own_line();
        let last = spans.map(|span| span.end).max().unwrap_or(0).max(own.end);
        let (lines, index, start) =
            self.lines(memchr::memchr_iter(b'\n', &self.window[own.end..last]).count());
        let passage = Passage::new(&lines);
        // An error can go on below its line.
        let parts = |span: &Range<usize>| {
            let starts = lines[index..]
                .iter()
                .scan(start, |at, line| Some(std::mem::replace(at, *at + line.len() + 1)));
            let places = (index..).zip(starts).map(|(index, at)| (index, at..at + lines[index].len()));
            let touched = places.filter(|(_, line)| line.start < span.end && span.start < line.end);
            let part = |(index, line): (usize, Range<usize>)| {
                passage
                    .part(index, span.start.saturating_sub(line.start)..span.end.min(line.end) - line.start)
            };
            touched.map(part).collect::<Vec<_>>()
        };
        let redact = |value: &Value<'_>| match value {
            Value::Span(span) => match &parts(span)[..] {
                [one] => one.clone(),
                several => Redacted::new(&several.iter().map(|it| it.trim()).collect::<Vec<_>>().join(" ")),
            },
            Value::Text(text) => Redacted::new(text),
        };
        self.facts.iter().map(|(name, value)| (name.as_str(), redact(value))).collect()
    }

    /// The line as evidence, with no time or count yet.
    pub(crate) fn quote(&self, with_neighbours: bool) -> Evidence {
        let (lines, index, start) = self.lines(if with_neighbours { NEIGHBOURS } else { 0 });
        let passage = Passage::new(&lines);
        let neighbours = |range: Range<usize>| {
            let shown = range
                .filter(|&index| with_neighbours && lines.get(index).is_some_and(|it| !it.trim().is_empty()));
            shown.map(|index| passage.excerpt(index, 0..0)).collect()
        };
        let text = if self.earliest > start && self.focus.end - self.earliest < LONGEST_LEAD {
            passage.part(index, self.earliest - start..self.own_line().len())
        } else {
            passage.excerpt(index, self.focus.start - start..self.focus.end - start)
        };
        Evidence {
            file: Redacted::new(&self.file),
            line: self.file_line(),
            text,
            time: None,
            count: 1,
            before: neighbours(index.saturating_sub(NEIGHBOURS)..index),
            after: neighbours(index + 1..index + 1 + NEIGHBOURS),
        }
    }

    /// The nearest line above this one that `choose` accepts, given its header and message. Its message
    /// becomes the fact `detail`.
    pub(crate) fn line_above(&self, choose: impl Fn(&Header<'_>, &[u8]) -> bool) -> Option<Self> {
        let above = &self.window[..self.own_line().start];
        let mut end = above.len();
        (1..).zip(above.strip_suffix(b"\n")?.rsplit(|&byte| byte == b'\n')).find_map(|(distance, line)| {
            end -= line.len() + 1;
            let header = Header::parse(line);
            let focus = end + header.message_start..end + line.len();
            let index = memchr::memchr_iter(b'\n', &above[..end]).count();
            choose(&header, &line[header.message_start..]).then(|| Self {
                line: self
                    .source_lines
                    .get(index)
                    .copied()
                    .unwrap_or(self.line.saturating_sub(distance).max(1)),
                stamp: header.stamp,
                column: self.column.saturating_sub(self.focus.start - focus.start),
                facts: vec![("detail".into(), Value::Span(focus.clone()))],
                focus,
                earliest: 0,
                ..self.clone()
            })
        })
    }

    /// The lines needed to show this example's own and `neighbours` on each side, the index of its own, and
    /// that line's offset in the window.
    fn lines(&self, neighbours: usize) -> (Vec<String>, usize, usize) {
        let is_trace = memchr::memmem::find(&self.window, b"\n+ ").is_some();
        let reach = if is_trace { REACH_IN_A_TRACE } else { REACH_OF_A_SECRET };
        let (start, margin) = (self.own_line().start, neighbours + reach);
        let above = memchr::memchr_iter(b'\n', &self.window[..start]).count();
        let index = above.min(margin);
        let lines = self.window.split(|&byte| byte == b'\n').skip(above - index).take(index + 1 + margin);
        (lines.map(same_length_text).collect(), index, start)
    }
}

/// One character for each stray byte keeps the offsets true.
fn same_length_text(bytes: &[u8]) -> String {
    bytes.utf8_chunks().flat_map(|it| [it.valid(), &"????"[..it.invalid().len()]]).collect()
}

/// The part of `span` to keep, and the window around it. The window never ends inside a word, where half a
/// secret would no longer look like one, unless the word is too long to be quoted whole anyway.
fn bounds(text: &[u8], sighting: &Sighting<'_>) -> (Range<usize>, Range<usize>) {
    let span = &sighting.span;
    let focus = match sighting.source {
        Source::ErrorLine => span.start.max(span.end.saturating_sub(LONGEST_ERROR))..span.end,
        _ => span.start..span.end.min(span.start + LONGEST_FOCUS),
    };
    let (mut start, mut end) =
        (focus.start.saturating_sub(CONTEXT_BEFORE), text.len().min(focus.end + CONTEXT_AFTER));
    if start > 0 {
        let before = &text[start..focus.start];
        start +=
            memchr::memchr(b'\n', before).or_else(|| memchr::memchr(b' ', before)).map_or(0, |at| at + 1);
    }
    if end < text.len() {
        let after = &text[focus.end..end];
        end = memchr::memrchr(b'\n', after)
            .or_else(|| memchr::memrchr(b' ', after))
            .map_or(end, |at| focus.end + at);
    }
    (focus, start..end)
}
