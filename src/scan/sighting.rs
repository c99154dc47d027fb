//! A signal that fired, with its facts: captured, found elsewhere on the line, or carried from above.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use crate::logs::{Address, Header, Stamp, task_table};
use crate::rules::schema::{HOST_FACTS, LogKind, Signal};
use crate::rules::{DOCUMENTATION_ROLE, Line, Match, OTHER_ROLE, Rules};

/// A trace names its culprit within this many bytes.
const LONGEST_TRACE: usize = 8 << 10;

/// What was observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Source {
    /// By its index in the rules.
    Signal(usize),
    /// A dated line, which shows how far its host's logs reach.
    Edge,
    /// A date with its year, in a log whose prefixes have none.
    FullDate,
    /// The content of `/etc/hostname`.
    HostName,
    /// A line of a shell trace.
    Trace,
    /// Any line that is an error by its form. To compare with a baseline, whatever a provisioning command prints.
    ErrorLine,
    /// One of the kubelet's flags. Kept only to compare with a baseline.
    KubeletFlag,
}

#[derive(Clone, Debug)]
pub(super) enum Value<'r> {
    Span(Range<usize>),
    Text(Cow<'r, str>),
}

impl Value<'_> {
    pub(super) fn bytes<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        match self {
            Self::Span(span) => text.get(span.clone()).unwrap_or_default(),
            Self::Text(value) => value.as_bytes(),
        }
    }

    pub(super) fn text<'a>(&'a self, text: &'a [u8]) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes(text))
    }
}

/// Ranges are offsets into the whole text being scanned.
#[derive(Clone, Debug)]
pub(super) struct Sighting<'r> {
    pub source: Source,
    pub span: Range<usize>,
    pub stamp: Option<Stamp>,
    pub facts: Vec<(&'r str, Value<'r>)>,
}

/// Facts that earlier lines of a narrative offer to later ones.
pub(super) type Carried = BTreeMap<String, String>;

impl<'r> Sighting<'r> {
    pub(super) fn new(source: Source, span: Range<usize>, stamp: Option<Stamp>) -> Self {
        Self { source, span, stamp, facts: Vec::new() }
    }

    pub(super) fn fact(&self, name: &str) -> Option<&Value<'r>> {
        self.facts.iter().find_map(|(known, value)| (*known == name).then_some(value))
    }

    /// Adds a fact, unless it is already known.
    pub(super) fn note(&mut self, name: &'r str, value: Value<'r>) {
        if self.fact(name).is_none() {
            self.facts.push((name, value));
        }
    }

    /// Adds the facts of `address`, whose ranges count from `offset` in `text`.
    pub(super) fn note_address(&mut self, address: &Address, role: &'r str, text: &[u8], offset: usize) {
        let span = |range: &Range<usize>| Value::Span(offset + range.start..offset + range.end);
        self.note("host", span(&address.host));
        self.note("role", Value::Text(role.into()));
        if let Some(port) = address.port {
            self.note("port", Value::Text(if port == 443 { "443".into() } else { port.to_string().into() }));
        }
        if !address.url.is_empty() {
            self.note("url", span(&address.url));
        }
        if let Some(artifact) = address.artifact(&text[offset..]) {
            self.note("artifact", span(&artifact));
        }
    }

    fn inherit(&mut self, names: impl IntoIterator<Item = &'r str>, carried: &Carried) {
        for name in names {
            if let Some(value) = carried.get(name) {
                self.note(name, Value::Text(value.clone().into()));
            }
        }
    }
}

/// The role of the host at `address` in `line`.
pub(super) fn role_of<'r>(rules: &'r Rules, address: &Address, line: &[u8]) -> &'r str {
    let part = |range: &Range<usize>| str::from_utf8(&line[range.clone()]).unwrap_or_default();
    rules.roles.of(part(&address.host), address.port, part(&address.path), line)
}

/// One line of a text, ready to be matched.
pub(super) struct Spot<'a> {
    pub text: &'a [u8],
    /// The line after its prefix.
    pub message: Range<usize>,
    pub header: Header<'a>,
}

impl<'a> Spot<'a> {
    pub(super) fn new(text: &'a [u8], line: Range<usize>) -> Self {
        let bytes = text[line.clone()].trim_ascii_end();
        let header = Header::parse(bytes);
        Self { text, message: line.start + header.message_start..line.start + bytes.len(), header }
    }

    pub(super) fn message(&self) -> &'a [u8] {
        &self.text[self.message.clone()]
    }

    pub(super) fn line(&self, kind: LogKind, traced: bool) -> Line<'a> {
        Line { kind, program: self.header.program, traced, message: self.message() }
    }

    pub(super) fn sighting<'r>(&self, rules: &'r Rules, found: &Match, carried: &Carried) -> Sighting<'r> {
        let signal = &rules.signals[found.signal];
        let absolute =
            |range: &Range<usize>| self.message.start + range.start..self.message.start + range.end;
        let mut sighting =
            Sighting::new(Source::Signal(found.signal), absolute(&found.span), self.header.stamp);
        sighting
            .facts
            .extend(rules.matcher.captures(found).map(|(name, range)| (name, Value::Span(absolute(&range)))));
        for (name, value) in &signal.set {
            sighting.note(name, Value::Text(value.into()));
        }
        if let Some((stamp, _)) = sighting.fact("time").and_then(|time| Stamp::parse(time.bytes(self.text))) {
            sighting.stamp = Some(stamp);
        }
        if signal.wants_host() {
            self.find_host(&mut sighting, rules, found.span.clone(), carried);
        }
        if let Some(culprit) = signal.opens_trace.then(|| self.culprit(rules)).flatten() {
            sighting.note("culprit", Value::Text(culprit.into()));
        }
        sighting.inherit(other_inherited(signal), carried);
        sighting
    }

    /// Who is to blame, by the kernel's table of processes above this line or its trace.
    fn culprit(&self, rules: &Rules) -> Option<String> {
        let (above, below) = self.text.split_at(self.message.start);
        if task_table::is_kill(self.message())
            && let Some((name, megabytes)) = task_table::largest_user(above)
        {
            return Some(format!("{name} ({megabytes} MiB)"));
        }
        // A panic that follows an oops has no trace of its own. The oops opens with its number, as in `[#1]`.
        let reach = above.len().saturating_sub(LONGEST_TRACE);
        let oops = memmem::find(self.message(), b"not syncing: Fatal exception")
            .and_then(|_| memmem::rfind(&above[reach..], b" [#"));
        let trace = oops.map_or(&below[..below.len().min(LONGEST_TRACE)], |at| &above[reach + at..]);
        let trace = String::from_utf8_lossy(trace);
        Some(rules.grammar().culprit(&trace.lines().collect::<Vec<_>>())?.to_string())
    }

    /// Tools often name the host and the error apart: a name beats an address, and this line beats the last.
    fn find_host<'r>(
        &self,
        sighting: &mut Sighting<'r>,
        rules: &'r Rules,
        error: Range<usize>,
        carried: &Carried,
    ) {
        let message = self.message();
        let captured = sighting.fact("host").map(|host| host.text(self.text).into_owned());
        let on_line = Address::of_error(message, error)
            .filter(|it| captured.as_ref().is_none_or(|host| host.as_bytes() == &message[it.host.clone()]))
            .map(|address| (role_of(rules, &address, message), address))
            .filter(|(role, _)| *role != DOCUMENTATION_ROLE);
        let carried_host = carried.get("host").filter(|host| captured.as_ref().is_none_or(|it| it == *host));
        match on_line {
            Some((role, address)) if carried_host.is_none() || !is_numeric(&address, message) => {
                sighting.note_address(&address, role, self.text, self.message.start);
            }
            _ if carried_host.is_some() => sighting.inherit(HOST_FACTS, carried),
            _ => {
                let port = sighting.fact("port").and_then(|port| port.text(self.text).parse().ok());
                let role = rules.roles.of(captured.as_deref().unwrap_or_default(), port, "", message);
                sighting.note("role", Value::Text(role.into()));
            }
        }
        sighting.note("role", Value::Text(OTHER_ROLE.into()));
    }
}

fn other_inherited(signal: &Signal) -> impl Iterator<Item = &str> {
    signal.inherits.iter().map(String::as_str).filter(|name| !HOST_FACTS.contains(name))
}

fn is_numeric(address: &Address, line: &[u8]) -> bool {
    address.url.is_empty()
        && line[address.host.clone()].iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
}
