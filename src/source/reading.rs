//! What all threads share while one input is read: the consumer, the limits and the losses.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::limits::Limits;
use super::member::{self, Listed, Member};
use crate::error::Error;
use crate::layout::Place;
use crate::redact::Redacted;
use crate::report::Problem;

pub(super) const NEEDS_SUDO: &str = "permission denied; run with sudo to read it";
pub(super) const CUT_SHORT: &str = "it is cut short, and its rest is lost";

/// Each level of nesting takes stack, so no flag raises the limit past this.
const DEEPEST_NESTING: u32 = 64;

/// One file's content: unpacked and, unless it is a binary journal, decoded.
pub(crate) struct Stream<'a> {
    /// The path from the input's root, with `!/` between nested archives.
    pub name: String,
    /// Which log it is, if its path or its first bytes tell.
    pub place: Option<&'static Place>,
    /// Whether the input is just this file, or stdin.
    pub alone: bool,
    pub bytes: &'a mut dyn Read,
}

/// How an archive's reader hands on each file in it, which may be an archive again.
pub(super) type Unpack = fn(&Reading<'_>, &Member, &mut dyn Read);

/// Why nothing more is read. The reason is kept in the [`Reading`].
#[derive(Debug, thiserror::Error)]
#[error("the input was refused")]
pub(super) struct Refused;

impl From<Refused> for io::Error {
    fn from(refused: Refused) -> Self {
        Self::other(refused)
    }
}

pub(super) struct Reading<'a> {
    /// As the user named it.
    pub input: &'a str,
    limits: &'a Limits,
    each: &'a (dyn Fn(Stream<'_>) -> io::Result<()> + Sync),
    entries: AtomicU64,
    log_bytes: AtomicU64,
    /// Counted apart from the logs in them, so that a tar's files do not count twice.
    archive_bytes: AtomicU64,
    has_content: AtomicBool,
    encrypted: AtomicBool,
    refusal: OnceLock<Error>,
    /// Whether each loss, by file and sentence, is decisive.
    losses: Mutex<BTreeMap<(Redacted, Redacted), bool>>,
}

impl<'a> Reading<'a> {
    pub fn new(
        input: &'a str,
        limits: &'a Limits,
        each: &'a (dyn Fn(Stream<'_>) -> io::Result<()> + Sync),
    ) -> Self {
        Self {
            input,
            limits,
            each,
            entries: AtomicU64::new(0),
            log_bytes: AtomicU64::new(0),
            archive_bytes: AtomicU64::new(0),
            has_content: AtomicBool::new(false),
            encrypted: AtomicBool::new(false),
            refusal: OnceLock::new(),
            losses: Mutex::default(),
        }
    }

    pub fn deliver(&self, member: &Member, is_empty: bool, bytes: &mut dyn Read) -> io::Result<()> {
        if is_empty && member.alone {
            return Err(self.refuse(|input| Error::Empty { input }).into());
        }
        self.has_content.fetch_or(!is_empty, Relaxed);
        (self.each)(Stream { name: member.name.clone(), place: member.place, alone: member.alone, bytes })
    }

    /// Runs `read` on each file in parallel, unless their sizes alone pass the limit.
    pub fn read_all<T: Sync>(&self, mut files: Vec<Listed<T>>, read: impl Fn(&Listed<T>) + Sync) {
        member::schedule(&mut files);
        if self.expect_bytes(files.iter().fold(0, |sum, file| file.size.saturating_add(sum))).is_ok() {
            // Unlike a split range, a bridge starts the files in order.
            files.iter().take_while(|_| self.refusal.get().is_none()).par_bridge().for_each(&read);
        }
    }

    pub fn lose(&self, file: &str, what: &str, decisive: bool) {
        let key = (Redacted::new(file), Redacted::new(what));
        *self.losses.lock().entry(key).or_default() |= decisive;
    }

    pub fn lose_to_error(&self, file: &str, error: &io::Error, decisive: bool) {
        let what = match error.kind() {
            ErrorKind::PermissionDenied => NEEDS_SUDO,
            ErrorKind::NotFound => "it vanished before it could be read",
            ErrorKind::UnexpectedEof => CUT_SHORT,
            _ => &format!("it could not be read to its end ({error})"),
        };
        self.lose(file, what, decisive);
    }

    pub fn lose_to_encryption(&self, member: &Member) {
        self.encrypted.store(true, Relaxed);
        self.lose(&member.name, "it is encrypted; unpack the zip with its password", member.is_decisive());
    }

    /// Gives up on the whole input. The first reason stands.
    pub fn refuse(&self, error: impl FnOnce(Redacted) -> Error) -> Refused {
        self.refusal.get_or_init(|| error(Redacted::new(self.input)));
        Refused
    }

    pub fn count_entries(&self, count: u64) -> Result<(), Refused> {
        self.expect_entries(self.entries.fetch_add(count, Relaxed).saturating_add(count))
    }

    /// Refuses a declared number of entries before they cost anything.
    pub fn expect_entries(&self, count: u64) -> Result<(), Refused> {
        self.check(count, self.limits.max_entries, "entries", "--max-entries")
    }

    /// Refuses a declared size before it costs anything.
    pub fn expect_bytes(&self, size: u64) -> Result<(), Refused> {
        self.check(size, self.limits.max_bytes, "bytes unpacked", "--max-bytes")
    }

    /// Checks that `archive` is not nested too deeply to be opened.
    pub fn enter(&self, archive: &Member) -> Result<(), Refused> {
        let limit = self.limits.max_nesting.min(DEEPEST_NESTING);
        self.check(u64::from(archive.depth) + 1, limit.into(), "nested archives", "--max-nesting")
    }

    pub fn meter_log<R>(&self, bytes: R) -> Metered<'_, R> {
        Metered { bytes, reading: self, total: &self.log_bytes }
    }

    pub fn meter_archive<R>(&self, bytes: R) -> Metered<'_, R> {
        Metered { bytes, reading: self, total: &self.archive_bytes }
    }

    /// The losses; or an error, if the input was refused or the losses left nothing.
    pub fn finish(self) -> Result<Vec<Problem>, Error> {
        if let Some(error) = self.refusal.into_inner() {
            return Err(error);
        }
        let losses = self.losses.into_inner();
        let problems: Vec<_> =
            losses.into_iter().map(|((file, what), decisive)| Problem { file, what, decisive }).collect();
        let input = Redacted::new(self.input);
        match problems.iter().min_by_key(|problem| !problem.decisive) {
            Some(_) if self.has_content.into_inner() => Ok(problems),
            Some(_) if self.encrypted.into_inner() => Err(Error::Encrypted { input }),
            Some(worst) => Err(Error::Unreadable { why: total_loss(&input, worst), input }),
            None => Ok(problems),
        }
    }

    /// Also fails once any thread has refused the input, which stops the others.
    fn check(&self, used: u64, limit: u64, unit: &'static str, flag: &'static str) -> Result<(), Refused> {
        if used > limit || self.refusal.get().is_some() {
            return Err(self.refuse(|input| Error::LimitExceeded { input, limit, unit, flag }));
        }
        Ok(())
    }
}

pub(super) fn cannot_open(name: &str, error: &io::Error) -> Error {
    let input = Redacted::new(name);
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Error::NotFound { input },
        io::ErrorKind::PermissionDenied => Error::Unreadable { input, why: Redacted::new(NEEDS_SUDO) },
        _ => Error::Unreadable { input, why: Redacted::new(&format!("{error}; give a file or a directory")) },
    }
}

/// Words a loss that left nothing to diagnose. A loss that has advice gives it after a semicolon.
fn total_loss(input: &str, loss: &Problem) -> Redacted {
    let file = if input.ends_with(loss.file.as_str()) { String::new() } else { format!("{}: ", loss.file) };
    let advice = if loss.what.contains(';') { "" } else { "; get a fresh copy" };
    Redacted::new(&format!("{file}{}{advice}", loss.what.trim_end_matches('.')))
}

/// Counts what is read against `max_bytes`.
pub(super) struct Metered<'a, R> {
    bytes: R,
    reading: &'a Reading<'a>,
    total: &'a AtomicU64,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.reading
            .expect_bytes(self.total.fetch_add(count as u64, Relaxed).saturating_add(count as u64))?;
        Ok(count)
    }
}
