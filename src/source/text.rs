//! Bytes become text here, and nowhere else.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// `bytes` with no byte order mark and no NUL, and as UTF-8 if the mark said UTF-16. Other bytes pass as they are.
pub(super) fn decode(bytes: impl Read) -> impl Read {
    WithoutNuls(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

/// A crash leaves runs of NULs in a log. Without them, the ASCII of unmarked UTF-16 reads as ASCII too.
struct WithoutNuls<R>(R);

impl<R: Read> Read for WithoutNuls<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            let Some(first_nul) = memchr::memchr(0, &buffer[..count]) else { return Ok(count) };
            let mut kept = first_nul;
            for at in first_nul..count {
                buffer[kept] = buffer[at];
                kept += usize::from(buffer[at] != 0);
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
