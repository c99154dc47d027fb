//! The logs themselves, redacted: the lines at a place, the lines that match, and the time that each log covers.

mod blocks;
mod lines;
mod pattern;
mod spans;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use parking_lot::Mutex;

use crate::Error;
use crate::logs::journal::{self, JournalText};
use crate::redact::Redacted;
use crate::report::Problem;
use crate::scan::under;
use crate::source::{self, Input, Limits, Stream};
pub(crate) use blocks::Blocks;
pub(crate) use lines::{Line, Search, around};
pub(crate) use pattern::Pattern;
pub(crate) use spans::Spans;

/// Calls `each` with the name and the text of every log, one at a time and in a fixed order, so that what it
/// prints can stream. The names are those of a report's evidence. Returns the losses.
pub(crate) fn each_log(
    inputs: &[Input],
    limits: &Limits,
    each: impl FnMut(&Redacted, Blocks<'_>) -> io::Result<()> + Send,
) -> Result<Vec<Problem>, Error> {
    let (each, mut problems) = (Mutex::new((each, 0_usize)), Vec::new());
    for input in inputs {
        let name = input.name();
        let full_name =
            |file: &str| Redacted::new(&if inputs.len() == 1 { file.into() } else { under(&name, file) });
        let deliver = |stream: Stream<'_>| {
            let (each, count) = &mut *each.lock();
            *count += 1;
            let mut magic = Vec::new();
            stream.bytes.take(journal::MAGIC.len() as u64).read_to_end(&mut magic)?;
            let (file, mut whole) = (full_name(&stream.name), magic.as_slice().chain(stream.bytes));
            if magic == journal::MAGIC {
                each(&file, Blocks::new(&mut JournalText::new(whole), limits))
            } else {
                each(&file, Blocks::new(&mut whole, limits))
            }
        };
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|error| {
            Error::Unreadable { input: Redacted::new(&name), why: Redacted::new(&error.to_string()) }
        })?;
        let losses = one_thread.install(|| source::read(input, limits, &deliver))?;
        if std::mem::take(&mut each.lock().1) == 0 && losses.is_empty() {
            return Err(Error::no_logs(&name));
        }
        problems.extend(losses.into_iter().map(|it| Problem { file: full_name(&it.file), ..it }));
    }
    Ok(problems)
}
