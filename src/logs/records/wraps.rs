//! A system log whose lines a terminal, a mail or a ticket broke at one width.
//!
//! Each of its lines starts with a time, so what does not is the rest of the line above. Other wrapped text
//! gives no such sign, and is left to `envelope`.

use super::block::Block;
use super::text::LONGEST_RECORD;
use super::{Form, Head, Text, is_marker};
use crate::logs::Stamp;

const WIDTHS: std::ops::RangeInclusive<usize> = 40..=260;

#[derive(Default)]
struct Wraps {
    width: usize,
    /// Whether lines were cut without regard for words.
    is_cut: bool,
    joined: Vec<u8>,
    /// Where the last part of `joined` starts.
    last_part: usize,
    number: u64,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    let first = head.lines.iter().take(10).position(|line| starts_entry(line))?;
    let lines = &head.lines[first..];
    let breaks: Vec<_> =
        lines.array_windows().filter(|[_, next]| !starts_entry(next) && !is_marker(next)).collect();
    let hosts: Vec<_> = lines.iter().filter_map(|line| host(line)).collect();
    // After a pipeline's time stands any word, seldom the same twice.
    let repeats = hosts.array_windows().filter(|[above, below]| above == below).count();
    if breaks.len() < 2 || repeats * 2 < hosts.len() || breaks.len() > hosts.len() * 20 {
        return None;
    }
    // A word longer than the margin overhangs it, and so may a few lines that someone edited.
    let spaced = lines.iter().filter(|line| line.trim_ascii().contains(&b' '));
    let mut widths: Vec<_> = spaced.map(|line| width_of(line)).collect();
    widths.sort_unstable();
    let margins = widths.iter().rev().take(1 + lines.len() / 10).filter(|width| WIDTHS.contains(width));
    let mut forms = margins.map(|&width| {
        let is_cut = breaks.iter().all(|[line, _]| width_of(line) + 1 >= width);
        Wraps { width, is_cut, ..Wraps::default() }
    });
    let wrapped = |form: &Wraps| breaks.iter().filter(|[line, next]| form.overflows(line, next)).count();
    Some(Box::new(forms.find(|form| wrapped(form) * 10 >= breaks.len() * 9)?))
}

fn starts_entry(line: &[u8]) -> bool {
    host(line).is_some()
}

/// The word after the time that starts `line`. A time in a message, klog's included, has no such word after it.
fn host(line: &[u8]) -> Option<&[u8]> {
    let is_klog = matches!(line, [b'A'..=b'Z', b'0'..=b'9', ..]);
    let word = words(Stamp::parse(line)?.1.strip_prefix(b" ")?).next()?;
    (!is_klog && word.first()?.is_ascii_lowercase()).then_some(word)
}

fn width_of(line: &[u8]) -> usize {
    line.iter().filter(|byte| **byte & 0xc0 != 0x80).count()
}

fn words(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(|byte| *byte == b' ')
}

impl Wraps {
    /// Whether the first word of `next` would not have fitted on `line`. Some wrappers leave room for a gap.
    fn overflows(&self, line: &[u8], next: &[u8]) -> bool {
        const WIDEST_GAP: usize = 5;
        width_of(line) + WIDEST_GAP + words(next.trim_ascii_start()).next().map_or(0, width_of) > self.width
    }

    fn lost_a_space(&self, line: &[u8], next: &[u8]) -> bool {
        if self.is_cut {
            return width_of(line) < self.width;
        }
        let word = words(line).next_back().map_or(0, width_of) + words(next).next().map_or(0, width_of);
        let splits_word = width_of(line) == self.width && word > self.width;
        let splits_at_hyphen = matches!(line, [.., before, b'-'] if before.is_ascii_alphanumeric());
        !line.ends_with(b" ") && !splits_word && !splits_at_hyphen
    }
}

impl Form for Wraps {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let (number, line) = text.next_line();
        let above = &self.joined[self.last_part..];
        let goes_on = !line.is_empty() && !starts_entry(line) && self.overflows(above, line);
        if !goes_on || !starts_entry(&self.joined) || self.joined.len() > LONGEST_RECORD {
            self.finish(block);
            self.number = number;
        } else if self.lost_a_space(above, line) {
            self.joined.push(b' ');
        }
        self.last_part = self.joined.len();
        self.joined.extend_from_slice(line);
    }

    fn finish(&mut self, block: &mut Block) {
        if !self.joined.is_empty() {
            block.line(self.number, &self.joined);
        }
        self.joined.clear();
    }
}
