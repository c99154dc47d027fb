//! What `show`, `grep` and `inspect` share: inputs that can be read twice, and log lines as they are printed.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::common::{Common, Format, input};
use super::output::Output;
use super::status::{Failure, note};
use crate::Input;
use crate::anonymize::Aliases;
use crate::look::Line;
use crate::report::{Problem, Redacted};

pub(super) const FORMATS: [Format; 3] = [Format::Text, Format::Json, Format::Jsonl];
/// Output waits for no more than this, nor past the end of a file.
const BATCH: usize = 32 << 10;
/// Unredacted logs go to no temporary file, so a second reading of stdin needs it in memory.
const MOST_STDIN: u64 = 1 << 30;

/// The inputs at `paths`. With `twice`, they can be read again.
pub(super) fn inputs(paths: &[PathBuf], twice: bool, common: &Common) -> Result<Vec<Input>, Failure> {
    let most = MOST_STDIN.min(common.options().limits.max_bytes);
    let kept = |name: &str, stream: io::Result<Box<dyn Read>>| {
        let mut bytes = Vec::new();
        match stream.and_then(|stream| stream.take(most + 1).read_to_end(&mut bytes)) {
            Ok(count) if count as u64 <= most => Ok(Input::bytes(name, bytes)),
            Ok(_) => {
                Err(Failure(format!("{name} must be read twice and is over {most} bytes; save it to a file")))
            }
            Err(error) => Err(Failure(format!("cannot read {name}: {error}"))),
        }
    };
    let each = |path: &PathBuf| match path.metadata() {
        _ if twice && path == Path::new("-") => kept("stdin", Ok(Box::new(io::stdin()))),
        Ok(kind) if twice && !kind.is_file() && !kind.is_dir() => {
            kept(&path.to_string_lossy(), std::fs::File::open(path).map(|pipe| Box::new(pipe) as _))
        }
        _ => Ok(input(path)),
    };
    paths.iter().map(each).collect()
}

/// With `--anonymize`, the aliases of the node's report. Only a diagnosis can tell which words are its names.
pub(super) fn aliases(inputs: &[Input], common: &Common) -> Result<Option<Aliases>, Failure> {
    if !common.anonymize {
        return Ok(None);
    }
    let (report, _) = crate::examine(inputs, common.load_rules()?, &common.options())?;
    Ok(Some(Aliases::of(&report)))
}

/// Prints lines or counts as they come: as grep does, as JSON Lines, or as one JSON object.
pub(super) struct Listing {
    output: Output,
    format: Format,
    aliases: Option<Aliases>,
    /// The name of the list in the JSON object.
    key: &'static str,
    /// Whether `--` stands between lines that are apart.
    pub marks_gaps: bool,
    pending: String,
    last: Option<(Redacted, u64)>,
    failure: Option<Failure>,
}

impl Listing {
    pub(super) fn new(output: Output, format: Format, aliases: Option<Aliases>, key: &'static str) -> Self {
        Self {
            output,
            format,
            aliases,
            key,
            marks_gaps: false,
            pending: String::new(),
            last: None,
            failure: None,
        }
    }

    /// `file` as it is printed.
    pub(super) fn name(&self, file: &Redacted) -> Redacted {
        self.aliases.as_ref().map_or_else(|| file.clone(), |aliases| aliases.file(file))
    }

    /// Whether anyone still reads the output.
    pub(super) fn is_open(&self) -> bool {
        self.failure.is_none() && !self.output.is_closed()
    }

    pub(super) fn line(&mut self, file: &Redacted, Line { number, text, is_match }: Line) {
        let text = self.aliases.as_ref().map(|aliases| aliases.line(&text)).unwrap_or(text);
        let entry = if self.format == Format::Text {
            let is_apart = self.last.as_ref().is_some_and(|last| (&last.0, last.1 + 1) != (file, number));
            let (gap, mark) =
                (if self.marks_gaps && is_apart { "--\n" } else { "" }, if is_match { ':' } else { '-' });
            let ink = match (self.output.style.color, is_match) {
                (false, _) => Style::new(),
                (true, true) => AnsiColor::Cyan.on_default(),
                (true, false) => Style::new().dimmed(),
            };
            format!("{gap}{ink}{file}{mark}{number}{mark}{ink:#}{text}")
        } else {
            json!({"file": file, "line": number, "text": text, "match": is_match}).to_string()
        };
        self.add(file, number, &entry);
    }

    pub(super) fn count(&mut self, file: &Redacted, count: u64) {
        let entry = match self.format {
            Format::Text => format!("{file}:{count}"),
            _ => json!({"file": file, "count": count}).to_string(),
        };
        self.add(file, 0, &entry);
    }

    fn add(&mut self, file: &Redacted, number: u64, entry: &str) {
        self.pending += &match (self.format, &self.last) {
            (Format::Json, None) => format!("{{\"{}\": [\n{entry}", self.key),
            (Format::Json, Some(_)) => format!(",\n{entry}"),
            _ => format!("{entry}\n"),
        };
        self.last = Some((file.clone(), number));
        if self.pending.len() > BATCH {
            self.flush();
        }
    }

    pub(super) fn flush(&mut self) {
        if self.is_open() && !self.pending.is_empty() {
            self.failure = self.output.write(&self.pending).err();
        }
        self.pending.clear();
    }

    /// Ends the output, and tells of each part of the input that could not be read.
    pub(super) fn finish(mut self, problems: &[Problem]) -> Result<(), Failure> {
        self.flush();
        for problem in problems {
            note(&format!("{}: {}", self.name(&problem.file), problem.what));
        }
        let ending = match (self.format, &self.last) {
            (Format::Json, None) => format!("{{\"{}\": []}}\n", self.key),
            (Format::Json, Some(_)) => "\n]}\n".into(),
            _ => String::new(),
        };
        self.failure.map_or_else(|| self.output.finish(&ending), Err)
    }
}
