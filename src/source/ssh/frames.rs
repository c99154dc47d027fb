//! The stream that `capture.sh` writes.
//!
//! A frame is a line that starts with a mark, which is random, so that no log or login banner holds it. A
//! file's bytes run up to the next mark: a declared length would go wrong when a file shrinks.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, Read};

use memchr::memmem;

use crate::source::lookahead::Lookahead;

const BUFFER: usize = 64 << 10;
const LONGEST_FRAME: u64 = 8 << 10;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Frame {
    Begin,
    /// The root is no folder that can be entered.
    Rootless,
    /// `size` bytes follow, or at most that many for `Part::Entries`.
    File {
        part: Part,
        size: u64,
        name: String,
    },
    Lost {
        reason: String,
        decisive: bool,
        name: String,
    },
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    Head,
    Tail,
    /// A command's output, after an empty line.
    Entries,
}

pub(super) fn random_mark() -> String {
    let random = || RandomState::new().hash_one(());
    format!("{:016x}{:016x}", random(), random())
}

/// Reading gives the bytes between the last frame and the next.
pub(super) struct Frames<'a, R> {
    bytes: Lookahead<R>,
    mark: &'a str,
}

impl<'a, R: Read> Frames<'a, R> {
    pub fn new(bytes: R, mark: &'a str) -> Self {
        Self { bytes: Lookahead::new(bytes, BUFFER), mark }
    }

    /// Skips to the next frame. `None` if the stream ends first, or is garbled.
    pub fn next_frame(&mut self) -> Option<Frame> {
        io::copy(self, &mut io::sink()).ok()?;
        let mut line = Vec::new();
        (&mut self.bytes).take(LONGEST_FRAME).read_until(b'\n', &mut line).ok()?;
        parse(String::from_utf8_lossy(&line).strip_prefix(self.mark)?.strip_prefix(' ')?.strip_suffix('\n')?)
    }

    /// Whether a frame comes next, which shows that the bytes before it are all there.
    pub fn is_at_frame(&mut self) -> bool {
        self.bytes.peek(self.mark.len()).starts_with(self.mark.as_bytes())
    }
}

impl<R: Read> Read for Frames<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mark = self.mark.as_bytes();
        let ahead = self.bytes.peek(mark.len());
        let ahead = &ahead[..ahead.len().min(buffer.len().saturating_add(mark.len()))];
        // The last bytes may be the start of a mark, unless the stream has ended.
        let safe = if ahead.len() < mark.len() { ahead.len() } else { ahead.len() - mark.len() + 1 };
        let count = (&ahead[..memmem::find(ahead, mark).unwrap_or(safe)]).read(buffer)?;
        self.bytes.consume(count);
        Ok(count)
    }
}

fn parse(line: &str) -> Option<Frame> {
    Some(match line.splitn(4, ' ').collect::<Vec<_>>()[..] {
        ["begin"] => Frame::Begin,
        ["rootless"] => Frame::Rootless,
        ["end"] => Frame::End,
        ["lost", reason, weight, name] => Frame::Lost {
            reason: reason.into(),
            decisive: weight != "minor",
            name: name.trim_end_matches('/').into(),
        },
        // The name goes into a zip that someone may unpack.
        ["file", _, _, name] if name.split(['/', '\\']).any(|part| part == "..") => return None,
        ["file", part, size, name] => {
            let part = match part {
                "whole" => Part::Whole,
                "head" => Part::Head,
                "tail" => Part::Tail,
                "entries" => Part::Entries,
                _ => return None,
            };
            Frame::File { part, size: size.parse().ok()?, name: name.into() }
        }
        _ => return None,
    })
}
