//! Finds out what one stream is, and sends it down its lane.

use std::io::{self, Read};
use std::sync::Arc;

use super::chunks::{Chunk, Chunks};
use super::{FileRecord, Findings, Log, Scan, Story, UNKNOWN_FAMILY, bulk, narrative};
use crate::layout::Place;
use crate::logs::journal::{self, JournalText};
use crate::logs::{nodes, records, sniff};
use crate::redact::Redacted;
use crate::rules::schema::LogKind;
use crate::source::Stream;

/// A document about several nodes is held whole, to be split.
const LARGEST_DOCUMENT: usize = 256 << 20;

impl Scan<'_> {
    pub(super) fn stream(self, file: Arc<str>, stream: Stream<'_>, findings: &Findings) -> io::Result<()> {
        let Stream { place, alone, bytes, .. } = stream;
        if let Some(place) = place.filter(|place| place.kind == LogKind::State) {
            return self.hold_state(file, place.family, bytes, findings);
        }
        let mut magic = Vec::new();
        let early_end = bytes.take(journal::MAGIC.len() as u64).read_to_end(&mut magic);
        let mut whole = magic.as_slice().chain(bytes);
        if magic == journal::MAGIC {
            self.text(file, place, alone, &mut JournalText::new(whole), findings)
        } else {
            early_end.and_then(|_| self.text(file, place, alone, &mut whole, findings))
        }
    }

    fn text(
        self,
        file: Arc<str>,
        place: Option<&Place>,
        alone: bool,
        text: &mut dyn Read,
        findings: &Findings,
    ) -> io::Result<()> {
        let mut text = records::open(text);
        let mut chunks = Chunks::new(&mut text, self.limits.max_line);
        let Some(first) = chunks.next(Chunk::default()) else { return chunks.finish() };
        if place.is_none() && !sniff::is_text(first.lines()) {
            return Ok(());
        }
        let sniffed = place.map_or_else(|| sniff::kind(first.lines()), |place| place.kind);
        // Whatever someone picked out meets every signal, and is unwrapped if it is of a size to be pasted.
        let is_picked = place.is_none() && alone && !matches!(sniffed, LogKind::Provision | LogKind::Windows);
        let kind = if is_picked { LogKind::Message } else { sniffed };
        let family = place.map_or(UNKNOWN_FAMILY, |place| place.family);
        let is_narrative = is_narrative(sniffed, family) || (is_picked && chunks.is_at_end());
        let stray = kind == LogKind::Message && !alone;
        if stray && !chunks.is_at_end() && memchr::memmem::find(first.lines(), b"exit status=").is_none() {
            return Err(io::Error::other(
                "it is large and of no known kind; name it as the input to have it read",
            ));
        }
        let is_cut_json = kind == LogKind::Status && chunks.is_at_end() && sniff::is_cut_json(first.lines());
        tracing::debug!(file = %Redacted::new(&file), %kind, "scanning");

        let log = Log {
            rules: self.rules,
            memos: &findings.memos,
            compares: self.compares,
            file,
            kind,
            family,
            alone,
        };
        if is_narrative {
            let stories = stories(&log, first, &mut chunks)?;
            for story in stories {
                let opening = if stray { String::new() } else { story.opening };
                findings.add(Story { stray, opening, ..story }, self.rules);
            }
        } else {
            bulk::scan(&log, first, &mut chunks, &findings.tallies);
        }
        let (bytes, content_hash) = (chunks.bytes, chunks.content_hash());
        let end = chunks.finish();
        findings.problems.lock().extend(text.problems(&log.file, kind, alone));
        findings.files.lock().push(FileRecord { name: log.file, kind, bytes, content_hash });
        end?;
        if is_cut_json { Err(io::Error::other("its JSON is cut short")) } else { Ok(()) }
    }
}

/// The story in a narrative log; or, if it speaks of several nodes, one for each.
fn stories(log: &Log<'_>, mut first: Chunk, chunks: &mut Chunks<'_>) -> io::Result<Vec<Story>> {
    if log.kind == LogKind::Message && (chunks.is_at_end() || nodes::may_be_document(first.lines())) {
        let too_large =
            || format!("it is a document of over {} MiB; export fewer nodes", LARGEST_DOCUMENT >> 20);
        first = chunks.extend_to_end(first, LARGEST_DOCUMENT).ok_or_else(|| io::Error::other(too_large()))?;
        let text = String::from_utf8_lossy(first.lines());
        let sections = nodes::sections(&text);
        if !sections.is_empty() {
            return Ok(narrative::scan_sections(log, &first, &text, sections));
        }
    }
    Ok(vec![narrative::scan(log, first, chunks)])
}

fn is_narrative(kind: LogKind, family: &str) -> bool {
    use LogKind::{CloudInit, Config, CseOutput, Handler, Message, Provision, Status, Windows};
    matches!(kind, Provision | CseOutput | Windows | Status | Handler | Config | Message)
        || (kind == CloudInit && family != "cloud-init")
}
