//! What one file is, by its name and its first bytes.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::kind::{Kind, skipped};
use super::ownership::{self, name_of};
use crate::layout::{self, Classified};
use crate::rules::schema::LogKind;
use crate::source::format::{self, Format};
use crate::source::text;

pub(super) const SETTINGS: &str = "a script or settings";

const HEAD: usize = 4096;

/// Whatever such a file holds, it was meant as a bundle, so its damage must show.
const ARCHIVE_ENDINGS: [&str; 11] =
    [".zip", ".tar", ".tgz", ".txz", ".tzst", ".tbz", ".tbz2", ".tar.gz", ".tar.xz", ".tar.zst", ".tar.bz2"];

/// Zips by content.
const DOCUMENT_ENDINGS: [&str; 6] = [".docx", ".xlsx", ".pptx", ".vsdx", ".odt", ".ods"];

/// People quote errors in these, which would count a node twice.
const NOTES: [&str; 3] = ["readme", "notes", "todo"];

const ERROR_MARKS: [&str; 2] = ["exit status=", "VMExtension"];

/// How each format of this tool's reports begins.
const REPORT_STARTS: &str = r#"(?x) \A (?:\x1b\[[0-9;]*m)* (?:
      \{ \s* "schema_version": | \{"input":"[^\n]*","error":" | \{ \s* "input": [^\n]* \s* "schema_version":
    | \{ \s* (?: "baseline": | "episodes": | "error": \s* "[^\n]*", \s* "(?:input|schema_version)": )
    | [0-9]+\ nodes:\ [0-9]+\ (?:failed|degraded|inconclusive|healthy)
    | input,verdict,
    | <!doctype\ html> (?s:.*) ·\ aks-triage</title>
    | \#\#\ (?:Failed|Degraded|Healthy|Inconclusive):
    | (?:HEALTHY|INCONCLUSIVE)\ .
    | (?:FAILED|DEGRADED)\ (?: \ .* \n \ {8} | .* \n .* \n 1\.\ \[ )
    | (?:\#\#\ )? (?:[0-9,]+\ of\ [0-9,]+\ nodes?\ ha(?:s|ve)\ a\ problem | No\ problem\ found\ in | No\ node\ was\ diagnosed)
)"#;

/// `None` for what desktops and tools leave behind, which nobody would miss.
pub(super) fn kind(path: &Path) -> io::Result<Option<Kind>> {
    let name = name_of(path);
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    if name.starts_with("._") || name == "thumbs.db" {
        return Ok(None);
    } else if ends_with_any(&ARCHIVE_ENDINGS) {
        return Ok(Some(Kind::Archive));
    } else if ends_with_any(&DOCUMENT_ENDINGS) {
        return Ok(Some(skipped("a document")));
    }
    let (format, text) = head(path)?;
    let folder = path.parent().map(name_of).unwrap_or_default();
    let place = layout::classify(&format!("{folder}/{name}")).place();
    Ok(Some(match (format, place) {
        (Some(Format::Zip | Format::Tar), _)
        | (Some(Format::OtherArchive(_) | Format::Compressed(_)), None) => Kind::Archive,
        _ if name.starts_with('.') => return Ok(None),
        (Some(Format::Foreign(what)), _) => skipped(what),
        (None, _) if text.is_empty() && path.metadata()?.len() < HEAD as u64 => skipped("empty"),
        _ if starts_a_report(&text) => skipped("a report from aks-triage"),
        (_, Some(place)) if place.kind == LogKind::Config => {
            Kind::Fact { up: ownership::levels_up(path, place) }
        }
        (_, Some(place)) => Kind::Log { up: ownership::levels_up(path, place) },
        (None, None) if format::is_binary(text.as_bytes()) => skipped("binary data"),
        _ if layout::classify(&name) == Classified::Ignored => skipped(SETTINGS),
        _ if NOTES.iter().any(|start| name.starts_with(start)) => skipped("notes"),
        _ if ERROR_MARKS.iter().any(|mark| text.contains(mark)) => Kind::SavedError,
        _ => Kind::Text,
    }))
}

/// Whether `path` is a file that this tool wrote. Diagnosing it would only find its quotes again.
pub(super) fn is_report(path: &Path) -> bool {
    path.is_file() && head(path).is_ok_and(|(_, text)| starts_a_report(&text))
}

fn starts_a_report(text: &str) -> bool {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(REPORT_STARTS).ok());
    PATTERN.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// The format and the first text, under one compressed layer, unless that layer gives nothing.
fn head(path: &Path) -> io::Result<(Option<Format>, String)> {
    let mut bytes = Vec::with_capacity(HEAD);
    let mut file = File::open(path)?;
    (&mut file).take(HEAD as u64).read_to_end(&mut bytes)?;
    if let Some(Format::Compressed(compression)) = format::sniff(&bytes) {
        let mut unpacked = Vec::new();
        let outcome = compression
            .decoder(BufReader::new(bytes.chain(file)))
            .take(HEAD as u64)
            .read_to_end(&mut unpacked);
        if outcome.is_ok() || !unpacked.is_empty() {
            bytes = unpacked;
        }
    }
    let mut start = Vec::new();
    text::decode(bytes.as_slice()).read_to_end(&mut start)?;
    Ok((format::sniff(&bytes), String::from_utf8_lossy(&start).into_owned()))
}
