//! Tells which signals fire on a line. A regex is compiled only once a line holds all of its literals.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use regex_automata::util::captures::Captures;
use regex_automata::{Anchored, Input};

use super::lazy_regex::{Haystack, LazyRegex};
use super::schema::{Candidate, Literals, LogKind, PackedList, Pattern, Patterns, Signal, glob, shape_of};

/// A flattened paste can hold many errors on one line; a log line holds one.
const MOST_MATCHES_IN_A_PASTED_LINE: usize = 32;

/// A signal that fired. Ranges are offsets into the message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Match {
    pub signal: usize,
    pub span: Range<usize>,
    pattern: usize,
    /// By the index of the group's name in the pattern.
    captures: Vec<(usize, Range<usize>)>,
}

/// The patterns of `candidates`, sorted and distinct.
pub(crate) fn patterns_of(candidates: &[Candidate]) -> Vec<usize> {
    let mut patterns: Vec<_> = candidates.iter().map(|it| it.pattern).collect();
    patterns.sort_unstable();
    patterns.dedup();
    patterns
}

/// A line, as far as signals care.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub kind: LogKind,
    pub program: Option<&'a [u8]>,
    /// Whether it is a command in a shell trace.
    pub traced: bool,
    pub message: &'a [u8],
}

pub(crate) struct Matcher {
    signals: PackedList<Signal>,
    patterns: Patterns,
    /// By pattern.
    regexes: Vec<OnceLock<Box<LazyRegex>>>,
    /// By signal, its `unless`.
    vetoes: Vec<OnceLock<Box<[LazyRegex]>>>,
}

impl Matcher {
    pub(super) fn new(signals: PackedList<Signal>, patterns: Patterns) -> Self {
        let regexes = patterns.all.iter().map(|_| OnceLock::new()).collect();
        let vetoes = signals.iter().map(|_| OnceLock::new()).collect();
        Self { signals, patterns, regexes, vetoes }
    }

    /// The places in the `shape` of a text that deserve a closer look, in order.
    pub(crate) fn candidates(&self, shape: &[u8], kind: LogKind) -> Vec<Candidate> {
        self.patterns.prefilter.find(shape, kind)
    }

    /// The patterns whose literals all stand in the `shape` of one whole message, sorted and distinct.
    pub(crate) fn patterns_for_message(&self, shape: &[u8], kind: LogKind) -> Vec<usize> {
        let lower_case = LazyCell::new(|| shape.to_ascii_lowercase());
        let holds = |literal: &[u8]| memmem::find(&lower_case, &shape_of(literal)).is_some();
        let mut candidates = self.candidates(shape, kind);
        candidates.retain(|candidate| {
            let literals = &self.patterns.all[candidate.pattern].literals;
            let must_open = literals.opens_line && literals.sought == [literals.opening.as_str()];
            !must_open || candidate.offset == 0
        });
        let mut patterns = patterns_of(&candidates);
        patterns.retain(|&index| holds_all(&self.patterns.all[index].literals, holds));
        patterns
    }

    /// The patterns that may match in `text`, sorted and distinct.
    pub(crate) fn patterns_for(&self, text: &[u8], kind: LogKind) -> Vec<usize> {
        patterns_of(&self.candidates(&shape_of(text), kind))
    }

    #[cfg(test)]
    pub(crate) fn has_second_pass(&self, kind: LogKind) -> bool {
        self.patterns.prefilter.has_second_pass(kind)
    }

    /// Those of `patterns` that care where a line starts or ends, and the harmless ones that can veto them.
    pub(crate) fn anchored(&self, patterns: &[usize]) -> Vec<usize> {
        let wanted = |it: &Pattern| it.literals.anchored || self.is_harmless(it.signal);
        patterns.iter().copied().filter(|&index| wanted(&self.patterns.all[index])).collect()
    }

    /// Every pattern, for the plain scanner that tests hold the prefilter to.
    #[cfg(test)]
    pub(crate) fn all_patterns(&self) -> Vec<usize> {
        (0..self.patterns.all.len()).collect()
    }

    /// What fires on `line`, left to right, among `patterns`, which are sorted and distinct.
    pub(crate) fn matches(&self, line: Line<'_>, patterns: &[usize]) -> Vec<Match> {
        if patterns.is_empty() {
            return Vec::new();
        }
        let most = if line.kind == LogKind::Message { MOST_MATCHES_IN_A_PASTED_LINE } else { 1 };
        let (text, mut found) = (Haystack::new(line.message), Vec::<Match>::new());
        let holds = |literal: &[u8]| memmem::find(&text.lower_case, literal).is_some();
        for (index, pattern) in patterns.iter().map(|&index| (index, &self.patterns.all[index])) {
            let already_fired = found.last().is_some_and(|last| last.signal == pattern.signal);
            if !already_fired && holds_all(&pattern.literals, holds) && self.admits(pattern, line) {
                self.search(index, &text, most, &mut found);
            }
        }
        if found.len() > 1 {
            let all = found.clone();
            found.retain(|it| !all.iter().any(|other| self.yields(it, other)));
            found.sort_by_key(|it| it.span.start);
        }
        found
    }

    /// Whether healthy nodes print what `signal` matches too.
    pub(crate) fn is_harmless(&self, signal: usize) -> bool {
        self.patterns.harmless_signals[signal]
    }

    /// The name and the place of each value that `found` captured.
    pub(crate) fn captures(&self, found: &Match) -> impl Iterator<Item = (&str, Range<usize>)> {
        let names = &self.patterns.all[found.pattern].literals.captures;
        found.captures.iter().map(|(nth, range)| (names[*nth].as_str(), range.clone()))
    }

    fn yields(&self, found: &Match, other: &Match) -> bool {
        let overlaps = other.span.start < found.span.end && found.span.start < other.span.end;
        let is_named = || self.signals[found.signal].yields_to.contains(&self.signals[other.signal].id);
        overlaps && ((self.is_harmless(other.signal) && !self.is_harmless(found.signal)) || is_named())
    }

    fn admits(&self, pattern: &Pattern, line: Line<'_>) -> bool {
        let signal = &self.signals[pattern.signal];
        let program = line.program.filter(|_| !signal.programs.is_empty());
        pattern.logs.has(line.kind)
            && (signal.traced || !line.traced)
            && program.is_none_or(|program| signal.programs.iter().any(|known| glob(known, program)))
    }

    fn search(&self, index: usize, text: &Haystack<'_>, most: usize, found: &mut Vec<Match>) {
        let (Pattern { signal, source, literals, .. }, before) = (&*self.patterns.all[index], found.len());
        let regex = || self.regexes[index].get_or_init(|| LazyRegex::new(source).into());
        let at = |span, captures| Match { signal: *signal, span, pattern: index, captures };
        if let Some(any_of) = literals.required.first().filter(|_| literals.is_plain) {
            found.extend(find_any(&text.lower_case, any_of).take(most).map(|span| at(span, Vec::new())));
        } else if let Some(start) = first_start(&text.lower_case, literals)
            && let Some((regex, text)) = regex().with(text)
        {
            let mut groups = if literals.captures.is_empty() {
                Captures::matches(regex.group_info().clone())
            } else {
                regex.create_captures()
            };
            // Nearly always it matches right there, and then nothing has to be searched backwards.
            let mut input = Input::new(text).range(start..).anchored(Anchored::Yes);
            while found.len() - before < most {
                regex.search_captures(&input, &mut groups);
                match groups.get_match() {
                    Some(whole) => {
                        let named = literals.captures.iter().map(|name| groups.get_group_by_name(name));
                        let captures = named.enumerate().filter_map(|(nth, span)| Some((nth, span?.range())));
                        found.push(at(whole.range(), captures.filter(|(_, it)| !it.is_empty()).collect()));
                        input.set_start(whole.end());
                    }
                    None if !input.get_anchored().is_anchored() => break,
                    None => {}
                }
                input.set_anchored(Anchored::No);
            }
        }
        let unless = || self.signals[*signal].unless.iter().map(|source| LazyRegex::new(source)).collect();
        if found.len() > before
            && self.vetoes[*signal].get_or_init(unless).iter().any(|veto| veto.is_match(text))
        {
            found.truncate(before);
        }
    }
}

/// The first place in `text` where a match can start. Many a regex is then never compiled.
fn first_start(text: &[u8], literals: &Literals) -> Option<usize> {
    let opening = literals.opening.as_bytes();
    if literals.opens_line { text.starts_with(opening).then_some(0) } else { memmem::find(text, opening) }
}

/// The places where a regex of the alternatives `any_of` would match.
fn find_any(text: &[u8], any_of: &[String]) -> impl Iterator<Item = Range<usize>> {
    let first_from = move |from: usize| {
        let find = |literal: &String| {
            memmem::find(&text[from..], literal.as_bytes()).map(|at| from + at..from + at + literal.len())
        };
        any_of.iter().filter_map(find).min_by_key(|span| span.start)
    };
    std::iter::successors(first_from(0), move |last| first_from(last.end))
}

/// Looking for a pattern's literals is cheaper than any regex.
fn holds_all(literals: &Literals, holds: impl Fn(&[u8]) -> bool) -> bool {
    literals.unproven.iter().all(|any_of| any_of.iter().any(|literal| holds(literal.as_bytes())))
}
