//! What stands in for a value.

use xxhash_rust::xxh3::xxh3_64;

/// `kind` and eight hexadecimal digits. Azure and DNS ignore case, so the hash does too.
pub(super) fn alias(kind: &str, value: &str) -> String {
    format!("{kind}-{}", digest(value))
}

pub(super) fn digest(value: &str) -> String {
    format!("{:08x}", xxh3_64(value.to_ascii_lowercase().as_bytes()) >> 32)
}
