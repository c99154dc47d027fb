//! Unpacks a data object's payload, never to much more than the longest field that is kept.

use std::io::Read;

use lzma_rust2::XzReader;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::MAX_FIELD_BYTES;

pub(super) const XZ: u8 = 1;
pub(super) const LZ4: u8 = 2;
pub(super) const ZSTD: u8 = 4;

/// systemd compresses with a window of at most 2 MiB.
const MAX_WINDOW_KIB: u32 = 4 << 10;

#[derive(Default)]
pub(super) struct Decompressor {
    zstd: FrameDecoder,
    unpacked: Vec<u8>,
}

impl Decompressor {
    /// The payload, unless it cannot be unpacked. Of one that is too long, the limit and a byte more.
    pub(super) fn payload<'a>(&'a mut self, compression: u8, packed: &'a [u8]) -> Option<&'a [u8]> {
        let limit = MAX_FIELD_BYTES as u64 + 1;
        self.unpacked.clear();
        match compression {
            0 => return Some(packed),
            ZSTD => {
                self.zstd.set_max_window_size(u64::from(MAX_WINDOW_KIB) << 10);
                let decoder = StreamingDecoder::new_with_decoder(packed, &mut self.zstd).ok()?;
                decoder.take(limit).read_to_end(&mut self.unpacked).ok()?;
            }
            XZ => {
                let decoder = XzReader::new_mem_limit(packed, false, MAX_WINDOW_KIB);
                decoder.take(limit).read_to_end(&mut self.unpacked).ok()?;
            }
            LZ4 => {
                // A block cannot be unpacked in part.
                let (size, block) = packed.split_first_chunk()?;
                let size = usize::try_from(u64::from_le_bytes(*size))
                    .ok()
                    .filter(|&size| size <= MAX_FIELD_BYTES)?;
                self.unpacked.resize(size, 0);
                lz4_flex::block::decompress_into(block, &mut self.unpacked)
                    .ok()
                    .filter(|&length| length == size)?;
            }
            _ => return None,
        }
        Some(&self.unpacked)
    }
}
