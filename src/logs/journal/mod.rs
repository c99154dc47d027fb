//! Reads a binary systemd journal as text, from a forward-only stream and in bounded memory.
//!
//! A journal is a header and then objects in the order of writing: each distinct `FIELD=value` once, and
//! entries that refer back to those by offset. The indexes between them are skipped. The layout is described
//! at <https://systemd.io/JOURNAL_FILE_FORMAT/>.

mod decompress;
mod fields;
mod line;
mod objects;
#[cfg(test)]
mod tests;
mod window;

use std::io::{self, Read};

use decompress::Decompressor;
use fields::Fields;
use line::LineWriter;
use objects::{Object, Objects};

/// The first bytes of every journal.
pub(crate) const MAGIC: &[u8] = b"LPKSHHRH";

/// The longest field that is read in full.
const MAX_FIELD_BYTES: usize = 1 << 20;

/// How much text is made at a time.
const BATCH_BYTES: usize = 32 << 10;

/// A journal as text, one line per entry: `2025-03-04T10:00:09.123456+00:00 HOST IDENT[PID]: MESSAGE`.
///
/// The message of a boot's first entry starts with `-- Boot <id> -- `. If anything was lost, the last read,
/// after all that is readable, is an error that says what.
pub(crate) struct JournalText<R: Read> {
    objects: Objects<R>,
    decompressor: Decompressor,
    fields: Fields,
    writer: LineWriter,
    text: io::Cursor<Vec<u8>>,
    lost_messages: u64,
    cut_messages: u64,
    /// How the journal ended, once it has.
    end: Option<io::Result<()>>,
}

impl<R: Read> JournalText<R> {
    pub(crate) fn new(journal: R) -> Self {
        Self {
            objects: Objects::new(journal),
            decompressor: Decompressor::default(),
            fields: Fields::default(),
            writer: LineWriter::default(),
            text: io::Cursor::default(),
            lost_messages: 0,
            cut_messages: 0,
            end: None,
        }
    }

    /// Appends a batch of lines to `text`. Returns whether the journal goes on.
    fn fill(&mut self) -> io::Result<bool> {
        while self.text.get_ref().len() < BATCH_BYTES {
            match self.objects.next()? {
                None => return Ok(false),
                Some(Object::Data(data)) => match self.decompressor.payload(data.compression, data.payload) {
                    Some(payload) => self.fields.keep(data.offset, data.uses, payload),
                    None => self.fields.mark_unreadable(data.offset),
                },
                Some(Object::Entry(entry)) => {
                    let values = self.fields.values(entry.items());
                    self.lost_messages += u64::from(values.message_is_lost());
                    self.cut_messages += u64::from(values.message_is_cut());
                    self.writer.write(&entry, &values, self.text.get_mut());
                    self.fields.release(entry.items());
                }
            }
        }
        Ok(true)
    }

    fn losses(&self) -> io::Result<()> {
        let mut losses = Vec::from_iter(self.objects.loss());
        if self.lost_messages > 0 {
            let why = if self.fields.overflowed() {
                "too many repeated messages to remember"
            } else {
                "damaged or oversized data"
            };
            losses.push(format!(
                "the message is missing from {} of the journal's entries ({why})",
                self.lost_messages
            ));
        }
        if self.cut_messages > 0 {
            losses.push(format!(
                "the message is cut at 1 MiB in {} of the journal's entries",
                self.cut_messages
            ));
        }
        if losses.is_empty() {
            Ok(())
        } else {
            Err(io::Error::new(io::ErrorKind::InvalidData, losses.join("; ")))
        }
    }
}

impl<R: Read> Read for JournalText<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if let Some(end) = &mut self.end {
                return std::mem::replace(end, Ok(())).map(|()| 0);
            }
            self.text.get_mut().clear();
            self.text.set_position(0);
            self.end = match self.fill() {
                Ok(true) => None,
                Ok(false) => Some(self.losses()),
                Err(error) => Some(Err(error)),
            };
        }
    }
}
