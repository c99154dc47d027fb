//! The grammars of node logs. They know how logs are written, and nothing of what makes a node fail.

mod address;
mod command;
mod envelope;
pub(crate) mod errors;
pub(crate) mod event;
mod header;
pub(crate) mod journal;
mod mask;
pub(crate) mod nodes;
pub(crate) mod records;
pub(crate) mod sniff;
mod source_lines;
pub(crate) mod state;
pub(crate) mod task_table;
mod time;
pub(crate) mod trace;
mod zone;

pub(crate) use address::Address;
pub(crate) use command::Command;
pub(crate) use envelope::Unwrapped;
pub(crate) use header::{Header, volatile_prefix};
pub(crate) use mask::mask;
pub(crate) use time::{PLACEHOLDER_YEAR, Stamp};
pub(crate) use zone::zone_offset;

/// Where each line of `text` is, without its line feed. What follows the last one is a line, even if empty.
fn line_ranges(text: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}
