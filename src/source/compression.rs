//! The compressors that logrotate and tar use. Each reader goes on through streams that were joined end to end.

use std::io::{self, BufRead, ErrorKind, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// How much compressed input is read at a time.
pub(super) const PACKED_BLOCK: usize = 64 << 10;

/// The most history that a decoder may keep: enough for `xz -9` and `zstd --long`.
const MAX_WINDOW: u32 = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Compression {
    Gzip,
    Xz,
    Zstd,
    Bzip2,
}

impl Compression {
    pub fn decoder<'a>(self, packed: impl BufRead + 'a) -> Box<dyn Read + 'a> {
        match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Self::Xz => Box::new(XzReader::new_mem_limit(packed, true, MAX_WINDOW >> 10)),
            Self::Bzip2 => Box::new(MultiBzDecoder::new(packed)),
            Self::Zstd => {
                let mut frame = FrameDecoder::new();
                frame.set_max_window_size(MAX_WINDOW.into());
                Box::new(ZstdFrames { packed, frame, damage: None })
            }
        }
    }
}

/// ruzstd's own reader stops after one frame, checks no sum, and drops its whole window at a cut.
struct ZstdFrames<R> {
    packed: R,
    frame: FrameDecoder,
    /// Held back until the bytes before it are read.
    damage: Option<io::Error>,
}

impl<R: BufRead> ZstdFrames<R> {
    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.packed) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => io::copy(&mut (&mut self.packed).take(length.into()), &mut io::sink()).map(drop),
            outcome => outcome.map_err(|error| self.explain(error)),
        }
    }

    fn decode_block(&mut self) -> io::Result<()> {
        /// An empty last block and a sum, at which the decoder gives up the window that it holds.
        const END: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        if let Err(error) = self.frame.decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1)) {
            self.damage = Some(self.explain(error));
            self.frame.decode_blocks(END, BlockDecodingStrategy::All).map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn explain(&mut self, error: FrameDecoderError) -> io::Error {
        match self.packed.fill_buf() {
            Ok([]) => ErrorKind::UnexpectedEof.into(),
            _ => io::Error::other(error),
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            let declared_sum = self.frame.get_checksum_from_data();
            if let Some(damage) = self.damage.take() {
                return Err(damage);
            } else if !self.frame.is_finished() {
                self.decode_block()?;
            } else if declared_sum.is_some() && declared_sum != self.frame.get_calculated_checksum() {
                return Err(io::Error::other("its checksum is wrong"));
            } else if self.packed.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.frame.read(buffer)
    }
}
