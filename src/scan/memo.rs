//! Remembers what was found of a line, since logs say the same few things over and over.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::sync::Arc;

use foldhash::quality::RandomState;
use parking_lot::{Mutex, MutexGuard};

use super::errors::ErrorLine;
use crate::rules::Match;

/// What a line is, wherever it stands.
pub(super) struct Meaning {
    pub matches: Vec<Match>,
    pub error: Option<ErrorLine>,
}

/// A map whose keys are hashes already.
pub(super) type ByHash<T> = HashMap<u64, T, BuildHasherDefault<AlreadyHashed>>;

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

/// Answers by the hash of their question. One that is not asked for among `MOST` others may be forgotten, which
/// costs only time.
pub(super) struct Answers<T, const MOST: usize> {
    recent: ByHash<T>,
    older: ByHash<T>,
}

impl<T, const MOST: usize> Default for Answers<T, MOST> {
    fn default() -> Self {
        Self { recent: ByHash::default(), older: ByHash::default() }
    }
}

impl<T, const MOST: usize> Answers<T, MOST> {
    pub(super) fn recall(&mut self, hash: u64, find: impl FnOnce() -> T) -> &T {
        if self.recent.len() == MOST {
            std::mem::swap(&mut self.recent, &mut self.older);
            self.recent.clear();
        }
        self.recent.entry(hash).or_insert_with(|| self.older.remove(&hash).unwrap_or_else(find))
    }
}

/// The sizes fill a hash table just short of its growing.
#[derive(Default)]
pub(super) struct Memo {
    /// By a line's shape, the patterns that it may meet. `None` if it deserves no closer look.
    pub patterns: Answers<Option<Arc<[usize]>>, 3584>,
    /// By a line's likeness.
    pub meanings: Answers<Meaning, 448>,
}

/// A memo for each thread. A shared one would spend its gain on passing memory between cores.
pub(super) struct Memos {
    by_thread: Vec<Mutex<Memo>>,
    /// Random, so that no line can be written to pass for another.
    hashing: RandomState,
}

impl Default for Memos {
    fn default() -> Self {
        let by_thread = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self { by_thread, hashing: RandomState::default() }
    }
}

impl Memos {
    pub(super) fn of_this_thread(&self) -> MutexGuard<'_, Memo> {
        self.by_thread[rayon::current_thread_index().unwrap_or(0) % self.by_thread.len()].lock()
    }

    pub(super) fn hash(&self, text: &[u8]) -> u64 {
        let mut hasher = self.hashing.build_hasher();
        hasher.write(text);
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::Answers;

    #[test]
    fn what_is_asked_for_often_outlasts_what_is_asked_for_once() {
        let mut answers = Answers::<u64, 4>::default();
        for nth in 1..50 {
            assert_eq!(*answers.recall(0, || nth), 1);
            assert_eq!(*answers.recall(nth, || nth), nth);
        }
        assert_eq!(*answers.recall(1, || 0), 0);
    }
}
