//! Remembers what fired on a line, since logs say the same few things over and over.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

use parking_lot::Mutex;

use super::errors::ErrorLine;
use crate::rules::Match;

/// What a line is, wherever it stands.
pub(super) struct Meaning {
    pub matches: Vec<Match>,
    pub error: Option<ErrorLine>,
}

/// A map whose keys are hashes already.
pub(super) type ByLikeness<T> = HashMap<u64, T, BuildHasherDefault<AlreadyHashed>>;

#[derive(Default)]
pub(super) struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.first_chunk().map_or(0, |bytes| u64::from_ne_bytes(*bytes));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

const SHARDS: usize = 16;
const MOST_IN_A_SHARD: usize = 128;

/// Shared by the threads that scan one node. Forgetting costs only time.
#[derive(Default)]
pub(super) struct Memo([Mutex<ByLikeness<Arc<Meaning>>>; SHARDS]);

impl Memo {
    pub(super) fn recall(&self, likeness: u64, find: impl FnOnce() -> Meaning) -> Arc<Meaning> {
        let shard = &self.0[(likeness >> 32) as usize % SHARDS];
        if let Some(known) = shard.lock().get(&likeness) {
            return known.clone();
        }
        let found: Arc<Meaning> = find().into();
        let mut shard = shard.lock();
        if shard.len() == MOST_IN_A_SHARD {
            shard.clear();
        }
        shard.insert(likeness, found.clone());
        found
    }
}
