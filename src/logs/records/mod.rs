//! Undoes an export, so that nothing after this knows the form that a log came in.
//!
//! Each form is a small reader. Wrappings (mail, prefixes, hard wraps) yield the lines inside them, which are
//! looked at again. The other forms yield records, written as syslog: `TIME HOST PROGRAM[PID]: MESSAGE`.
//! Text in no such form, plain syslog included, passes through untouched.

mod aligned;
mod block;
mod clock;
mod dates;
mod delimited;
mod doubt;
mod headless;
mod journal;
mod json;
mod lines;
mod mail;
mod prefixes;
mod returns;
mod row;
#[cfg(test)]
mod tests;
mod text;
mod wraps;

use std::io::Read;

pub(crate) use super::source_lines::{Numbered, SourceLines};
use block::{Block, Order};
pub(crate) use text::Text;

/// A form is told from this many bytes at most.
const HEAD_BYTES: usize = 64 << 10;
/// And from this many lines.
const HEAD_LINES: usize = 200;
/// A mail of a pipeline's log of a pod's output is three.
const MOST_WRAPPINGS: usize = 5;

/// A reader of one form.
trait Form {
    /// Moves about one record from `text`, which is not at its end, into `block`. It consumes at least a byte.
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block);

    /// Adds what it still holds when the text has ended.
    fn finish(&mut self, _block: &mut Block) {}
}

/// The start of a text, by which its form is told.
struct Head<'a> {
    bytes: &'a [u8],
    /// The first lines that are not blank, without their ends.
    lines: Vec<&'a [u8]>,
}

impl<'a> Head<'a> {
    fn new(ahead: &'a [u8]) -> Self {
        let bytes = text::without_mark(&ahead[..ahead.len().min(HEAD_BYTES)]);
        let whole_lines = match memchr::memrchr(b'\n', bytes) {
            Some(end) if ahead.len() >= HEAD_BYTES => &bytes[..end],
            _ => bytes,
        };
        let lines = crate::logs::line_ranges(whole_lines).map(|line| text::without_end(&whole_lines[line]));
        Self { bytes, lines: lines.filter(|line| !line.trim_ascii().is_empty()).take(HEAD_LINES).collect() }
    }

    /// The lines that stand on their own.
    fn entries(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.lines.iter().copied().filter(|line| !line.starts_with(b"    ") && !is_marker(line))
    }

    /// Whether `count` lines are most of the entries. People leave a command or a remark around what they copy.
    fn is_most(&self, count: usize) -> bool {
        count * 2 > self.entries().count()
    }
}

/// journalctl's `-- Boot <id> --` and the like, and grep's `--` between matches.
fn is_marker(line: &[u8]) -> bool {
    line == b"--" || line.starts_with(b"-- ")
}

/// The text of `bytes` with its export undone.
pub(crate) fn open(bytes: &mut dyn Read) -> Text<'_> {
    let (mut text, mut order) = (Text::new(bytes), Order::AsWritten);
    for _ in 0..MOST_WRAPPINGS {
        let head = Head::new(text.ahead(HEAD_BYTES));
        let Some(form) = wrapping(&head, &mut order) else { break };
        text = text.undone(form, Order::AsWritten);
    }
    if let Some((form, order)) = records(&Head::new(text.ahead(HEAD_BYTES)), order) {
        text = text.undone(form, order);
    }
    text.undated = doubt::Undated::of(&Head::new(text.ahead(HEAD_BYTES)));
    text
}

fn wrapping(head: &Head<'_>, order: &mut Order) -> Option<Box<dyn Form>> {
    if let Some(form) = returns::detect(head).or_else(|| mail::detect(head)) {
        return Some(form);
    }
    if let Some(prefixes) = prefixes::detect(head) {
        *order = prefixes.order().max(*order);
        return Some(Box::new(prefixes));
    }
    wraps::detect(head)
}

fn records(head: &Head<'_>, order: Order) -> Option<(Box<dyn Form>, Order)> {
    let table =
        || delimited::detect(head).or_else(|| aligned::detect(head)).or_else(|| headless::detect(head));
    json::detect(head)
        .or_else(|| Some((journal::detect(head)?, order)))
        .or_else(|| Some((table()?, Order::ByTime)))
        .or_else(|| Some((lines::detect(head, order)?, order)))
}
