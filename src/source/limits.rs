//! How much one input may cost.

/// Bounds on one input, set well above real use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of logs, unpacked (`--max-bytes`).
    pub max_bytes: u64,
    /// Files and folders, in all archives and directories together (`--max-entries`).
    pub max_entries: u64,
    /// Archives inside one another, the outermost included (`--max-nesting`). Values above 64 count as 64.
    pub max_nesting: u32,
    /// Bytes in a line; a longer one is scanned in pieces (`--max-line`).
    pub max_line: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: 16 << 30, max_entries: 100_000, max_nesting: 4, max_line: 256 << 10 }
    }
}
