//! Walks a journal's objects in file order, and finds the next sound one after damage.

use std::io::{self, Read};

use super::window::Window;
use super::{MAGIC, MAX_FIELD_BYTES};

/// The header of the oldest journals. Later ones add to it.
const MIN_HEADER_BYTES: usize = 208;
const MAX_HEADER_BYTES: u64 = 4096;
const COMPACT_FLAG: u64 = 16;
/// xz, lz4, keyed hashes, zstd and compact.
const KNOWN_FLAGS: u64 = 31;

const ALIGNMENT: u64 = 8;
const OBJECT_HEADER_BYTES: usize = 16;
/// Where a data object's payload, or an entry's list of items, starts.
const BODY: usize = 64;
const DATA: u8 = 1;
const ENTRY: u8 = 3;
const LAST_KIND: u8 = 7;
/// Compressed data is never longer than the original, so this much holds any field that is read in full.
const MAX_READ_BYTES: usize = BODY + 8 + MAX_FIELD_BYTES + 1;

pub(super) enum Object<'a> {
    Data(Data<'a>),
    Entry(Entry<'a>),
}

/// One `FIELD=value`.
pub(super) struct Data<'a> {
    pub(super) offset: u64,
    /// How many entries refer to it.
    pub(super) uses: u64,
    pub(super) compression: u8,
    pub(super) payload: &'a [u8],
}

pub(super) struct Entry<'a> {
    /// Microseconds since 1970.
    pub(super) realtime: u64,
    /// Microseconds since the boot.
    pub(super) monotonic: u64,
    pub(super) boot: u128,
    items: &'a [u8],
    is_compact: bool,
}

impl Entry<'_> {
    /// The offsets of its data objects.
    pub(super) fn items(&self) -> impl Iterator<Item = u64> {
        self.items.chunks_exact(if self.is_compact { 4 } else { 16 }).map(|item| match *item {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => number(item, 0),
        })
    }
}

#[derive(Clone, Copy)]
struct Header {
    is_compact: bool,
    /// The offset of the last object. An open journal has unused space after it, or grows while it is read.
    tail: u64,
    /// Where the space for objects ends.
    end: u64,
    entries: u64,
}

pub(super) struct Objects<R> {
    window: Window<R>,
    header: Option<Header>,
    offset: u64,
    entries: u64,
    /// Whether `offset` is a guess, after damage.
    is_searching: bool,
    is_damaged: bool,
    is_cut: bool,
}

impl<R: Read> Objects<R> {
    pub(super) fn new(journal: R) -> Self {
        Self {
            window: Window::new(journal),
            header: None,
            offset: 0,
            entries: 0,
            is_searching: false,
            is_damaged: false,
            is_cut: false,
        }
    }

    /// The next data object or entry.
    pub(super) fn next(&mut self) -> io::Result<Option<Object<'_>>> {
        let header = match self.header {
            Some(header) => header,
            None => self.read_header()?,
        };
        loop {
            let offset = self.offset;
            let is_complete = self.entries >= header.entries;
            if (is_complete && offset > header.tail) || !self.window.load(offset, OBJECT_HEADER_BYTES)? {
                self.is_cut = offset <= header.tail;
                return self.window.drain().map(|()| None);
            }
            let Some((kind, size)) = self.kind_and_size(header) else {
                // Past the last entry, a half-written object is no loss.
                self.is_damaged |= !is_complete;
                self.is_searching = true;
                self.offset += ALIGNMENT;
                continue;
            };
            let length = usize::try_from(size).map_or(MAX_READ_BYTES, |size| size.min(MAX_READ_BYTES));
            let is_wanted = matches!(kind, DATA | ENTRY);
            if is_wanted && !self.window.load(offset, length)? {
                self.is_cut = true;
                return Ok(None);
            }
            self.is_searching = false;
            self.offset = offset.saturating_add(size.next_multiple_of(ALIGNMENT));
            let is_unfinished =
                is_complete && self.window.get(offset, length).is_some_and(|bytes| number(bytes, 24) == 0);
            if kind == DATA || (kind == ENTRY && !is_unfinished) {
                self.entries += u64::from(kind == ENTRY);
                return Ok(self
                    .window
                    .get(offset, length)
                    .map(|bytes| parse(bytes, offset, header.is_compact)));
            }
        }
    }

    /// What is missing from the entries, once they have all been read.
    pub(super) fn loss(&self) -> Option<String> {
        let (read, total) = (self.entries, self.header?.entries);
        match (read < total, self.is_cut, self.is_damaged) {
            (true, true, false) => Some(format!(
                "the journal is cut off after {read} of its {total} entries; the newest are lost"
            )),
            (true, ..) => {
                Some(format!("the journal is damaged: only {read} of its {total} entries could be read"))
            }
            (false, _, true) => {
                Some("the journal is damaged: some of its messages may be missing".to_owned())
            }
            (false, _, false) => None,
        }
    }

    fn read_header(&mut self) -> io::Result<Header> {
        let refuse = |why: &str| {
            Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("{why}, so none of its entries could be read"),
            ))
        };
        self.window.load(0, MIN_HEADER_BYTES)?;
        let Some(bytes) = self.window.get(0, MIN_HEADER_BYTES) else {
            return refuse("the journal is cut off inside its header");
        };
        let (flags, size) = (number(bytes, 8) >> 32, number(bytes, 88));
        if !bytes.starts_with(MAGIC) || !(MIN_HEADER_BYTES as u64..MAX_HEADER_BYTES).contains(&size) {
            return refuse("the journal's header is damaged");
        }
        if flags & !KNOWN_FLAGS != 0 {
            return refuse("the journal has a newer format that only journalctl can export");
        }
        self.offset = size.next_multiple_of(ALIGNMENT);
        Ok(*self.header.insert(Header {
            is_compact: flags & COMPACT_FLAG != 0,
            tail: number(bytes, 136),
            end: size + number(bytes, 96).min(u64::MAX / 2),
            entries: number(bytes, 152),
        }))
    }

    /// The header of the object at `offset`, if it is a plausible one.
    fn kind_and_size(&self, header: Header) -> Option<(u8, u64)> {
        let bytes = self.window.get(self.offset, OBJECT_HEADER_BYTES)?;
        let [kind @ 1..=LAST_KIND, 0..=4, 0, 0, 0, 0, 0, 0, ..] = *bytes else { return None };
        let size = number(bytes, 8);
        let is_wanted = matches!(kind, DATA | ENTRY);
        let least = if is_wanted { BODY + 1 } else { OBJECT_HEADER_BYTES };
        // Small numbers inside other objects can pass for a header, but seldom with a small size after them.
        let most = match (self.is_searching, is_wanted) {
            (false, _) => header.end.saturating_sub(self.offset),
            (true, true) => u64::from(u16::MAX),
            (true, false) => 0,
        };
        (least as u64..=most).contains(&size).then_some((kind, size))
    }
}

fn parse(bytes: &[u8], offset: u64, is_compact: bool) -> Object<'_> {
    let from = |start| bytes.get(start..).unwrap_or_default();
    match *bytes {
        [DATA, compression, ..] => Object::Data(Data {
            offset,
            uses: number(bytes, 56),
            compression,
            payload: from(if is_compact { BODY + 8 } else { BODY }),
        }),
        _ => Object::Entry(Entry {
            realtime: number(bytes, 24),
            monotonic: number(bytes, 32),
            boot: from(40).first_chunk().map_or(0, |id| u128::from_be_bytes(*id)),
            items: from(BODY),
            is_compact,
        }),
    }
}

fn number(bytes: &[u8], at: usize) -> u64 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |number| u64::from_le_bytes(*number))
}
