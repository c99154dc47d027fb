//! Hands each arriving file to the scan and to the saved bundle, and words what did not arrive.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read};

use super::bundle::Bundle;
use super::frames::{Frame, Frames, Part};
use super::script::Bounds;
use crate::layout;
use crate::source::capture::{self, Loss};
use crate::source::member::Member;
use crate::source::reading::Reading;
use crate::source::unpack;

/// How the stream ended.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// The script never ran.
    Unbegun,
    Rootless,
    /// With the file that was under way, if one was.
    Cut(Option<String>),
    /// The scan wants no more.
    Refused,
    Complete,
}

pub(super) struct Receiver<'a> {
    reading: &'a Reading<'a>,
    bounds: Bounds,
    bundle: Option<&'a mut Bundle>,
    progress: &'a dyn Fn(&str, u64),
    sizes: HashMap<String, u64>,
    dangling: Vec<Member>,
    losses: BTreeSet<Loss>,
}

impl<'a> Receiver<'a> {
    pub fn new(
        reading: &'a Reading<'a>,
        bounds: Bounds,
        bundle: Option<&'a mut Bundle>,
        progress: &'a dyn Fn(&str, u64),
    ) -> Self {
        let (sizes, dangling, losses) = Default::default();
        Self { reading, bounds, bundle, progress, sizes, dangling, losses }
    }

    pub fn receive(&mut self, frames: &mut Frames<'_, impl Read>) -> Ending {
        if frames.next_frame() != Some(Frame::Begin) {
            return Ending::Unbegun;
        }
        loop {
            match frames.next_frame() {
                Some(Frame::End) => return Ending::Complete,
                Some(Frame::Rootless) => return Ending::Rootless,
                Some(Frame::Begin) | None => return Ending::Cut(None),
                Some(_) if self.reading.count_entries(1).is_err() => return Ending::Refused,
                Some(Frame::Lost { reason, decisive, name }) => self.note_lost(&reason, decisive, &name),
                Some(Frame::File { part, size, name }) => {
                    let Some(member) = Member::in_tree(&name) else { continue };
                    if !self.is_copy(&member, size) && !self.file(&member, part, size, frames) {
                        return Ending::Cut(Some(member.name));
                    }
                }
            }
        }
    }

    pub fn lose(&mut self, file: &str, what: &str, decisive: bool) {
        self.losses.insert(Loss { file: file.into(), what: what.into(), decisive });
    }

    /// Reports the losses, and stores them beside the logs.
    pub fn finish(mut self, ending: &Ending) {
        let families: Vec<_> =
            self.sizes.keys().filter_map(|name| Some(layout::classify(name).place()?.family)).collect();
        for link in std::mem::take(&mut self.dangling) {
            if !link.place.is_some_and(|place| families.contains(&place.family)) {
                self.lose(&link.name, "it links to a file that is not under the root", link.is_decisive());
            }
        }
        for loss in &self.losses {
            self.reading.lose(&loss.file, &loss.what, loss.decisive);
        }
        let Some(bundle) = self.bundle.filter(|_| !self.sizes.is_empty()) else { return };
        if !self.losses.is_empty() {
            bundle.start_file(capture::LOSS_LIST);
            self.losses.iter().for_each(|loss| bundle.write(loss.line().as_bytes()));
        }
        if *ending == Ending::Complete {
            bundle.note_complete();
        }
    }

    /// A directory and a zip are read without such copies too.
    fn is_copy(&self, member: &Member, size: u64) -> bool {
        self.sizes.contains_key(&member.name)
            || layout::linked_original(&member.name).and_then(|name| self.sizes.get(&name)) == Some(&size)
    }

    /// Returns whether the stream goes on after the file.
    fn file(&mut self, member: &Member, part: Part, size: u64, frames: &mut Frames<'_, impl Read>) -> bool {
        let mut bytes = BufReader::new(&mut *frames);
        // A line that lost its start may have lost the word that marks a secret.
        let starts_mid_line = matches!(part, Part::Tail | Part::Entries);
        let skipped = if starts_mid_line { bytes.skip_until(b'\n').unwrap_or(0) as u64 } else { 0 };
        let (mut received, mut lines) = (skipped, 0);
        if (part == Part::Whole && size == 0) || bytes.fill_buf().is_ok_and(|start| !start.is_empty()) {
            self.sizes.insert(member.name.clone(), size);
            self.bundle.iter_mut().for_each(|bundle| bundle.start_file(&member.name));
            let mut bytes = Watched(bytes, |block: &[u8]| {
                received += block.len() as u64;
                lines += memchr::memchr_iter(b'\n', block).count() as u64;
                self.bundle.iter_mut().for_each(|bundle| bundle.write(block));
                (self.progress)(&member.name, block.len() as u64);
            });
            unpack::stream(self.reading, member, &mut bytes);
            // The bundle gets the rest of a file that the scan put down. `Frames` gives no errors.
            let _ = io::copy(&mut bytes, &mut io::sink());
        }
        let goes_on = frames.is_at_frame();
        let amount = indicatif::BinaryBytes(size);
        let what = match part {
            Part::Entries if received < size && lines < self.bounds.journal_entries => return goes_on,
            Part::Entries => format!("only its last {lines} lines were captured"),
            _ if goes_on && received < size => {
                "it shrank or failed while it was read, so lines may be missing; run again".into()
            }
            Part::Tail => format!("only its last {amount} were captured, and line numbers count from there"),
            Part::Head => format!("only its first {amount} were captured"),
            Part::Whole => return goes_on,
        };
        self.lose(&member.name, &what, member.is_decisive());
        goes_on
    }

    fn note_lost(&mut self, reason: &str, decisive: bool, name: &str) {
        let what = match reason {
            "dangling" => return self.dangling.extend(Member::in_tree(name)),
            "denied" => "permission denied; log in as a user who may use sudo without a password",
            "special" => "it is a pipe, socket or device",
            "vanished" => "it vanished before it could be read",
            "journalctl" => "journalctl failed or took too long, so entries may be missing",
            "slow" => "its command took too long, and was stopped",
            "budget" => "the capture had no room left for it; run aks-triage on the node to read it all",
            _ => "it was not captured",
        };
        self.lose(name, what, decisive);
    }
}

/// Shows each block that is read to a function.
struct Watched<R, F>(R, F);

impl<R: Read, F: FnMut(&[u8])> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        (self.1)(&buffer[..count]);
        Ok(count)
    }
}
