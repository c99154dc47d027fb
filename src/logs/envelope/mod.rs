//! Takes an error message out of whatever it was pasted in.
//!
//! There is no parser per tool. Three steps undo what all of them do, whether or not the JSON is whole:
//! take the frames off each line, join the lines that a terminal wrapped, and undo escapes to any depth.

mod escapes;
mod frames;
#[cfg(test)]
mod tests;
mod wraps;

use std::ops::Range;

use super::line_ranges;
use super::source_lines::SourceLines;
pub(super) use frames::strip as without_frames;

/// Text, and the source line that each part of it came from.
#[derive(Debug, Default)]
pub(crate) struct Unwrapped {
    pub text: String,
    /// Offsets in `text`, ascending, each with the source line that starts there.
    origins: Vec<(usize, u64)>,
    /// The file's own lines for those source lines, if the file was an export.
    pub file_lines: SourceLines,
}

impl Unwrapped {
    /// Unwraps `bytes`, whose first line has the number `first_line`.
    pub(crate) fn new(bytes: &[u8], first_line: u64) -> Self {
        let source = String::from_utf8_lossy(bytes);
        let lines: Vec<String> = source.split('\n').map(frames::strip).collect();
        let separators = wraps::separators(&lines);
        let mut joined = Self::default();
        for ((line, separator), number) in lines.iter().zip(separators).zip(first_line..) {
            joined.origins.push((joined.text.len(), number));
            joined.text.push_str(separator.trim(line));
            joined.text.push_str(separator.text());
        }
        escapes::undo(&joined)
    }

    /// Only splits `bytes` where a trace glues lines together. For logs that no one has pasted.
    pub(crate) fn plain(bytes: &[u8], first_line: u64) -> Self {
        let mut plain = Self { text: String::with_capacity(bytes.len() + 1), ..Self::default() };
        let source = String::from_utf8_lossy(bytes);
        for (line, number) in line_ranges(source.as_bytes()).map(|range| &source[range]).zip(first_line..) {
            plain.origins.push((plain.text.len(), number));
            match memchr::memchr3(0, 0x1b, b'\r', line.as_bytes()) {
                None => plain.push_line(line),
                Some(_) => frames::strip_controls(line).split('\r').for_each(|part| plain.push_line(part)),
            }
        }
        plain
    }

    fn push_line(&mut self, line: &str) {
        let (output, next) = line.split_at(super::trace::glued_line(line).unwrap_or(0));
        for part in [output, next].into_iter().filter(|part| !part.is_empty()) {
            self.text.push_str(part);
            self.text.push('\n');
        }
    }

    /// Where each line of the text is.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        line_ranges(self.text.as_bytes())
    }

    /// The source lines that were joined with a space to make `line`, if there are several.
    pub(crate) fn joined_parts(&self, line: Range<usize>) -> Vec<Range<usize>> {
        let inside = self.origins[self.origins.partition_point(|(start, _)| *start <= line.start)..].iter();
        let starts = inside.map(|(start, _)| *start).take_while(|start| *start < line.end);
        let mut bounds: Vec<_> = starts.filter(|start| self.text[..*start].ends_with(' ')).collect();
        if !bounds.is_empty() {
            bounds.insert(0, line.start);
            bounds.push(line.end);
        }
        bounds.array_windows().map(|&[start, end]| start..end).collect()
    }

    /// The offset at which source line `line` starts.
    pub(crate) fn start_of(&self, line: u64) -> usize {
        self.origins
            .get(self.origins.partition_point(|(_, known)| *known < line))
            .map_or(0, |(start, _)| *start)
    }

    /// The source line of the text at `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> u64 {
        let after = self.origins.partition_point(|(start, _)| *start <= offset);
        self.origins.get(after.saturating_sub(1)).map_or(1, |(_, line)| *line)
    }
}
