//! Remembers the few fields that a line needs, each for as long as entries are still to refer to it.

use std::collections::BTreeMap;

use super::MAX_FIELD_BYTES;

/// The most that is remembered at once.
pub(super) const MAX_KEPT_BYTES: usize = 6 << 20;
/// About what a field costs beyond its value.
const OVERHEAD_BYTES: usize = 96;
/// Data objects are longer than this, so one bit for each such stretch of the file tells them apart.
const BYTES_PER_MARK: u64 = 64;
/// Marks cover 4 GiB, the most that journald writes to a file by default.
const MAX_MARK_WORDS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Message,
    Host,
    Identifier,
    Command,
    Pid,
    SyslogPid,
    Transport,
    SourceTime,
}

const NAMES: [(&[u8], Field); 8] = [
    (b"MESSAGE=", Field::Message),
    (b"_HOSTNAME=", Field::Host),
    (b"SYSLOG_IDENTIFIER=", Field::Identifier),
    (b"_COMM=", Field::Command),
    (b"_PID=", Field::Pid),
    (b"SYSLOG_PID=", Field::SyslogPid),
    (b"_TRANSPORT=", Field::Transport),
    (b"_SOURCE_REALTIME_TIMESTAMP=", Field::SourceTime),
];

struct Kept {
    field: Field,
    uses_left: u64,
    value: Box<[u8]>,
}

impl Kept {
    fn cost(&self) -> usize {
        self.value.len() + OVERHEAD_BYTES
    }
}

#[derive(Default)]
pub(super) struct Fields {
    /// By offset.
    kept: BTreeMap<u64, Kept>,
    kept_bytes: usize,
    /// Where wanted fields were. It spares most look-ups, and tells a lost message from an entry with none.
    marks: Vec<u64>,
    overflowed: bool,
}

impl Fields {
    /// Remembers the `FIELD=value` at `offset` for its `uses`, if lines need that field.
    pub(super) fn keep(&mut self, offset: u64, uses: u64, payload: &[u8]) {
        let Some((field, value)) =
            NAMES.iter().find_map(|(name, field)| Some((*field, payload.strip_prefix(*name)?)))
        else {
            return;
        };
        if self.kept_bytes + value.len() > MAX_KEPT_BYTES {
            self.make_room();
        }
        let kept = Kept { field, uses_left: uses, value: value.into() };
        self.kept_bytes += kept.cost();
        self.kept.insert(offset, kept);
        self.mark(offset);
    }

    /// Notes data that might have been a message.
    pub(super) fn mark_unreadable(&mut self, offset: u64) {
        self.mark(offset);
    }

    /// The fields of the entry that has these items.
    pub(super) fn values(&self, items: impl Iterator<Item = u64>) -> Values<'_> {
        let mut values = Values::default();
        for offset in items.filter(|&offset| is_marked(&self.marks, offset)) {
            match self.kept.get(&offset) {
                Some(kept) => _ = values.by_field[kept.field as usize].get_or_insert(&kept.value),
                None => values.has_gap = true,
            }
        }
        values
    }

    /// Counts one use of each item, and forgets those that have none left.
    pub(super) fn release(&mut self, items: impl Iterator<Item = u64>) {
        for offset in items.filter(|&offset| is_marked(&self.marks, offset)) {
            match self.kept.get_mut(&offset) {
                Some(kept) if kept.uses_left > 1 => kept.uses_left -= 1,
                _ => self.kept_bytes -= self.kept.remove(&offset).map_or(0, |kept| kept.cost()),
            }
        }
    }

    /// Whether anything was forgotten before its last use.
    pub(super) fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Frees a quarter of the space, giving up first the messages that serve the fewest entries per byte.
    fn make_room(&mut self) {
        self.overflowed = true;
        let worth = |kept: &Kept| {
            (kept.field != Field::Message, kept.uses_left.saturating_mul(1 << 20) / kept.cost() as u64)
        };
        let mut by_worth: Vec<_> = self.kept.iter().map(|(&offset, kept)| (worth(kept), offset)).collect();
        by_worth.sort_unstable();
        for (_, offset) in by_worth {
            if self.kept_bytes <= MAX_KEPT_BYTES / 4 * 3 {
                break;
            }
            self.kept_bytes -= self.kept.remove(&offset).map_or(0, |kept| kept.cost());
        }
    }

    fn mark(&mut self, offset: u64) {
        let Some((word, bit)) = mark_of(offset) else { return };
        if self.marks.len() <= word {
            self.marks.resize(word + 1, 0);
        }
        self.marks[word] |= bit;
    }
}

fn mark_of(offset: u64) -> Option<(usize, u64)> {
    let mark = offset / BYTES_PER_MARK;
    usize::try_from(mark / 64).ok().filter(|&word| word < MAX_MARK_WORDS).map(|word| (word, 1 << (mark % 64)))
}

/// Beyond the marks, any offset may hold a wanted field.
fn is_marked(marks: &[u64], offset: u64) -> bool {
    mark_of(offset).is_none_or(|(word, bit)| marks.get(word).is_some_and(|marks| marks & bit != 0))
}

/// The fields of one entry. Of a repeated field, the first.
#[derive(Default)]
pub(super) struct Values<'a> {
    by_field: [Option<&'a [u8]>; NAMES.len()],
    has_gap: bool,
}

impl Values<'_> {
    pub(super) fn get(&self, field: Field) -> Option<&[u8]> {
        self.by_field[field as usize]
    }

    pub(super) fn message_is_lost(&self) -> bool {
        self.has_gap && self.get(Field::Message).is_none()
    }

    pub(super) fn message_is_cut(&self) -> bool {
        self.get(Field::Message).is_some_and(|message| "MESSAGE=".len() + message.len() > MAX_FIELD_BYTES)
    }
}
