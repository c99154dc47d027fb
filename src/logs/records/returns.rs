//! Text whose lines end in a carriage return alone.

use super::block::Block;
use super::{Form, Head, Text};

struct Returns {
    /// The last line's number, if the file has no line feed to count.
    line: Option<u64>,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    // An editor may have added one line feed at the end.
    let text = head.bytes.trim_ascii_end();
    let has_only_returns = memchr::memchr(b'\n', text).is_none() && memchr::memchr(b'\r', text).is_some();
    has_only_returns.then(|| Box::new(Returns { line: (!head.bytes.contains(&b'\n')).then_some(0) }) as _)
}

impl Form for Returns {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let (number, line) = text.next_until(b'\r');
        self.line = self.line.map(|last| last + 1);
        block.line(self.line.unwrap_or(number), line);
    }
}
