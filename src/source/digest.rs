//! The few lines that `ssh/digest.sh` prints, bare or in run-command's JSON reply.
//!
//! Each line says where it stood in which log and how often, so the logs are rebuilt with blank lines for
//! what was left out. They are then judged as a node's logs are, and evidence has its true file and line.
//!
//! ```text
//! == var/log/syslog
//! 12|a line that stood once
//! 20-90*8@Jun 14 14:54:15|the last of eight like lines, with the time of the first
//! ```

use std::collections::BTreeMap;
use std::io::{self, Read};

use memchr::memmem;
use serde_json::Value;

use super::member::Member;
use super::reading::{Reading, Unpack};

const TITLE: &str = "aks-triage digest, version 1";
/// Far more than run-command returns.
const MAX_BYTES: u64 = 64 << 10;
/// What all the rebuilt logs may take. Repeats past it are left out.
const MAX_REBUILT: usize = 32 << 20;
const MAX_REPEATS: usize = 10_000;

const ONLY_A_DIGEST: &str =
    "it is a digest of a few lines from each log; if they do not settle it, get the whole logs";

/// One line of a digest.
struct Picked<'a> {
    first: usize,
    last: usize,
    count: usize,
    first_time: Option<&'a str>,
    text: &'a str,
}

pub(super) fn is_digest(head: &[u8]) -> bool {
    memmem::find(head, TITLE.as_bytes()).is_some()
}

pub(super) fn read(
    reading: &Reading<'_>,
    digest: &Member,
    bytes: &mut dyn Read,
    unpack: Unpack,
) -> io::Result<()> {
    let mut reply = Vec::new();
    bytes.take(MAX_BYTES).read_to_end(&mut reply)?;
    let reply = String::from_utf8_lossy(&reply);
    let text = unquoted(&reply).unwrap_or_else(|| reply.into_owned());
    let mut room = MAX_REBUILT;
    let mut has_lines = false;
    for section in text.split("\n== ").skip(1) {
        let mut lines = section.lines();
        let Some(log) = lines.next().and_then(|name| digest.entry(name.trim().as_bytes())) else { continue };
        reading.count_entries(1)?;
        // A known log is never taken for another digest.
        if log.place.is_some() {
            let rebuilt = rebuild(&lines.filter_map(Picked::parse).collect::<Vec<_>>(), room);
            room = room.saturating_sub(rebuilt.len());
            has_lines |= !rebuilt.is_empty();
            unpack(reading, &log, &mut rebuilt.as_bytes());
        }
    }
    let what = if has_lines { ONLY_A_DIGEST } else { "the digest holds no log lines; give the whole reply" };
    reading.lose(&digest.name, what, true);
    Ok(())
}

/// The JSON string in which the title stands, from the title on.
fn unquoted(reply: &str) -> Option<String> {
    let rest = reply.split_once(TITLE)?.1;
    let quoted = format!("\"{rest}");
    let mut values = serde_json::Deserializer::from_str(&quoted).into_iter::<Value>();
    Some(values.next()?.ok()?.as_str()?.to_owned())
}

impl<'a> Picked<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (place, text) = line.split_once('|')?;
        let (place, first_time) = place.split_once('@').map_or((place, None), |(it, time)| (it, Some(time)));
        let (span, count) = place.split_once('*').unwrap_or((place, "1"));
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        let (first, last, count) = (first.parse().ok()?, last.parse().ok()?, count.parse().ok()?);
        (first <= last).then_some(Self { first, last, count, first_time, text })
    }

    /// The line with the first time in place of its own, which has as many words.
    fn first_text(&self) -> String {
        let Some(time) = self.first_time else { return self.text.into() };
        let after_word = |text: &'a str| text.trim_start().trim_start_matches(|c| c != ' ');
        let rest = time.split_whitespace().fold(self.text, |rest, _| after_word(rest));
        format!("{time}{rest}")
    }

    /// Where the repeats between the first and the last stood, if they came at an even pace.
    fn between(&self) -> impl Iterator<Item = usize> {
        let gaps = self.count.clamp(1, MAX_REPEATS) - 1;
        let pace = (self.last - self.first) as f64 / gaps as f64;
        (1..gaps).map(move |step| self.first.saturating_add((pace * step as f64) as usize))
    }
}

/// The log that `picked` came from, in about `room` bytes at most.
fn rebuild(picked: &[Picked<'_>], room: usize) -> String {
    let firsts: Vec<_> = picked.iter().map(|line| (line.first, line.first_text())).collect();
    let mut lines: BTreeMap<usize, &str> = firsts.iter().map(|(at, text)| (*at, text.as_str())).collect();
    lines.extend(picked.iter().map(|line| (line.last, line.text)));
    let mut spare = room / 2;
    for line in picked {
        for at in line.between() {
            let Some(left) = spare.checked_sub(line.text.len() + 64) else { break };
            spare = left;
            if let Some(free) = (at..line.last).take(64).find(|at| !lines.contains_key(at)) {
                lines.insert(free, line.text);
            }
        }
    }
    let (mut log, mut previous, mut blanks) = (String::new(), 0, room / 2);
    for (number, text) in lines {
        let gap = (number - previous).saturating_sub(1).min(blanks);
        log.extend(std::iter::repeat_n('\n', gap).chain(text.chars()).chain(['\n']));
        (previous, blanks) = (number, blanks - gap);
    }
    log
}
