//! The way back from a line of the undone text to the line of the file that it came from.

use std::io::Read;
use std::ops::Range;

/// A line is quoted from at most this far above a match.
const LINES_ABOVE: u64 = 64;

/// Text that knows where its lines came from.
pub(crate) trait Numbered: Read {
    /// The origins of `lines`, and of some above them. Later calls do not ask for earlier lines.
    fn source_lines(&mut self, _lines: Range<u64>) -> SourceLines {
        SourceLines::default()
    }
}

impl Numbered for &[u8] {}

/// The origins of a run of lines. It is empty where the text is the file itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceLines {
    first: u64,
    numbers: Box<[u64]>,
}

impl SourceLines {
    /// Asks `origin` about `lines` and those just above, in ascending order.
    pub(super) fn collect(lines: Range<u64>, origin: impl FnMut(u64) -> u64) -> Self {
        let first = Self::first_needed(lines.start);
        Self { first, numbers: (first..lines.end).map(origin).collect() }
    }

    pub(super) fn first_needed(line: u64) -> u64 {
        line.saturating_sub(LINES_ABOVE).max(1)
    }

    /// The file's line that `line` came from.
    pub(crate) fn of(&self, line: u64) -> u64 {
        let index = usize::try_from(line.saturating_sub(self.first)).unwrap_or(usize::MAX);
        self.numbers.get(index).or(self.numbers.last()).copied().unwrap_or(line)
    }

    /// The part that a quote of `line` may need.
    pub(crate) fn near(&self, line: u64) -> Self {
        if self.numbers.is_empty() {
            Self::default()
        } else {
            Self::collect(line..line + 1, |it| self.of(it))
        }
    }
}
