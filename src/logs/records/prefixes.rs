//! What grep, kubectl, the container runtime and build pipelines put before each line of something else.

use std::borrow::Cow;

use anstream::adapter::strip_bytes;

use super::block::{Block, Order};
use super::text::LONGEST_RECORD;
use super::{Form, Head, Text, lines};
use crate::logs::{Stamp, trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Prefix {
    /// `[pod/web-1/app] `
    Pod,
    /// `2025-03-04T10:00:09.123456789Z stdout F `
    Runtime,
    /// The time at which the line was printed, from `kubectl logs --timestamps` or a pipeline.
    Printed,
    /// `var/log/syslog:88:`, or either half of it.
    Grep,
    /// `> ` in a reply.
    Quote,
    /// Only the codes that a terminal would have shown as colours.
    Colour,
}

pub(super) struct Prefixes {
    prefix: Prefix,
    /// The runtime splits a long line into parts.
    parts: Vec<u8>,
    number: u64,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Prefixes> {
    let plain: Vec<_> = head.lines.iter().map(|line| without_colours(line)).collect();
    let is_coloured = head.lines.iter().any(|line| line.trim_ascii_start().starts_with(b"\x1b["));
    let fits = |prefix: &Prefix| {
        let inner: Vec<&[u8]> = plain.iter().filter_map(|line| prefix.strip(line)).collect();
        head.is_most(inner.len())
            && match prefix {
                Prefix::Pod | Prefix::Grep => true,
                Prefix::Runtime | Prefix::Printed | Prefix::Quote => is_copied(&inner),
                Prefix::Colour => is_coloured && is_copied(&inner),
            }
    };
    let all = [Prefix::Pod, Prefix::Runtime, Prefix::Printed, Prefix::Grep, Prefix::Quote, Prefix::Colour];
    let prefix = all.into_iter().find(fits)?;
    Some(Prefixes { prefix, parts: Vec::new(), number: 0 })
}

/// Whether `lines` are a copy of some log or trace. If not, the time of printing is the time of what happened.
fn is_copied(lines: &[&[u8]]) -> bool {
    let text = lines.join(&b'\n');
    let head = Head::new(&text);
    let is_traced = |line: &&[u8]| str::from_utf8(line).ok().and_then(trace::traced).is_some();
    head.is_most(head.entries().filter(|line| lines::syslog(line).is_some() || grep(line).is_some()).count())
        || lines.iter().any(is_traced)
        || super::records(&head, Order::AsWritten).is_some()
}

fn without_colours(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(0x1b, line).is_some() { strip_bytes(line).into_vec().into() } else { line.into() }
}

impl Prefixes {
    /// grep lists a current log before its older rotation.
    pub(super) fn order(&self) -> Order {
        if self.prefix == Prefix::Grep { Order::ByTime } else { Order::AsWritten }
    }
}

impl Form for Prefixes {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let (number, line) = text.next_line();
        let line = without_colours(line);
        let inner = self.prefix.strip(&line).unwrap_or(&line);
        let is_part = self.prefix == Prefix::Runtime && line[..line.len() - inner.len()].ends_with(b" P ");
        if self.parts.is_empty() {
            self.number = number;
        }
        self.parts.extend_from_slice(inner);
        if !is_part || self.parts.len() > LONGEST_RECORD {
            block.line(self.number, &self.parts);
            self.parts.clear();
        }
    }

    fn finish(&mut self, block: &mut Block) {
        if !self.parts.is_empty() {
            block.line(self.number, &self.parts);
        }
    }
}

impl Prefix {
    fn strip(self, line: &[u8]) -> Option<&[u8]> {
        let rest = match self {
            Self::Pod => line.strip_prefix(b"[pod/").and_then(|rest| after(b']', rest))?,
            Self::Runtime => {
                let rest = Stamp::parse(line)?.1;
                let tagged = rest.strip_prefix(b" stdout ").or_else(|| rest.strip_prefix(b" stderr "))?;
                tagged.strip_prefix(b"F").or_else(|| tagged.strip_prefix(b"P"))?
            }
            // `gh run view --log` puts the job and the step first.
            Self::Printed => printed(line).or_else(|| printed(after(b'\t', after(b'\t', line)?)?))?,
            Self::Grep => return grep(line),
            Self::Quote => line.strip_prefix(b">")?,
            Self::Colour => return Some(line),
        };
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b" ") }
    }
}

fn after(byte: u8, text: &[u8]) -> Option<&[u8]> {
    memchr::memchr(byte, text).map(|at| &text[at + 1..])
}

fn printed(line: &[u8]) -> Option<&[u8]> {
    match super::text::without_mark(line) {
        [b'[', inside @ ..] => Stamp::parse(inside)?.1.strip_prefix(b"]"),
        line @ [b'0'..=b'9', ..] if lines::syslog(line).is_none() => Some(Stamp::parse(line)?.1),
        _ => None,
    }
}

/// Lines of context have `-` where matches have `:`.
fn grep(line: &[u8]) -> Option<&[u8]> {
    let is_start =
        |rest: &&[u8]| Stamp::parse(rest).is_some() || rest.starts_with(b"{\"") || rest.starts_with(b"+ ");
    if is_start(&line) {
        return None;
    }
    let word = &line[..line.iter().take(256).take_while(|byte| !b" \t\"{".contains(byte)).count()];
    let mut rests = memchr::memchr2_iter(b':', b'-', word).map(|at| &line[at + 1..]);
    // Before other text, only a path and a number together are no part of the line.
    let after_path_and_number = || {
        let (path, rest) = word.split_at(memchr::memchr(b':', word)?);
        let digits = rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_log = path.contains(&b'/') || path.ends_with(b"log");
        line[path.len() + 1 + digits..].strip_prefix(b":").filter(|_| digits > 0 && is_log)
    };
    let after_number = || {
        let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
        line[digits..]
            .strip_prefix(b":")
            .filter(|rest| digits > 0 && !rest.first().is_some_and(u8::is_ascii_digit))
    };
    rests.find(is_start).or_else(after_path_and_number).or_else(after_number)
}
