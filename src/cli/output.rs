//! Where a report goes: stdout, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::AutoStream;
use clap::ColorChoice;
use serde::Serialize;

use super::common::Common;
use super::status::Failure;
use crate::pending;
use crate::render::Style;

/// The width of text that goes to no terminal, and the most that is pleasant to read on one.
const WIDTH: usize = 110;

pub(super) struct Output {
    sink: Sink,
    name: String,
    pub style: Style,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Pending(File, PathBuf),
    /// The reader has gone, as `head` does.
    Closed,
}

impl Output {
    /// Opens the output before any work is done, so that a bad path fails at once. It may not replace any of
    /// `inputs`, nor a file inside one.
    pub(super) fn open(common: &Common, inputs: &[PathBuf]) -> Result<Self, Failure> {
        let path = common.output.as_deref().filter(|path| *path != Path::new("-"));
        let on_terminal = path.is_none() && io::stdout().is_terminal();
        let color = match common.color {
            ColorChoice::Auto => {
                path.is_none() && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        };
        let columns =
            terminal_size::terminal_size().filter(|_| on_terminal).map(|(width, _)| usize::from(width.0));
        let style =
            Style { color, width: columns.unwrap_or(WIDTH).clamp(40, WIDTH), verbose: common.verbose > 0 };
        let Some(path) = path else {
            let stdout: Box<dyn Write + Send> =
                if color { Box::new(AutoStream::always(io::stdout())) } else { Box::new(io::stdout()) };
            return Ok(Self { sink: Sink::Stream(stdout), name: "the report".into(), style });
        };
        let name = path.display().to_string();
        if is_among(path, inputs.iter().chain(&common.baseline).chain(&common.rules)) {
            return Err(Failure(format!(
                "{name} is part of the input and would be lost; choose another --output"
            )));
        }
        let sink = file_sink(path).map_err(|error| cannot_write(&name, &error))?;
        Ok(Self { sink, name, style })
    }

    /// Whether the reader has gone.
    pub(super) fn is_closed(&self) -> bool {
        matches!(self.sink, Sink::Closed)
    }

    /// Writes and flushes `text`.
    pub(super) fn write(&mut self, text: &str) -> Result<(), Failure> {
        let writer: &mut dyn Write = match &mut self.sink {
            Sink::Stream(stream) => stream,
            Sink::Pending(file, _) => file,
            Sink::Closed => return Ok(()),
        };
        match writer.write_all(text.as_bytes()).and_then(|()| writer.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.sink = Sink::Closed,
            result => result.map_err(|error| cannot_write(&self.name, &error))?,
        }
        Ok(())
    }

    /// Writes the last of the text, and puts the file in its place.
    pub(super) fn finish(mut self, text: &str) -> Result<(), Failure> {
        self.write(text)?;
        let Sink::Pending(file, path) = self.sink else { return Ok(()) };
        let permissions = fs::metadata(&path).ok().map(|existing| existing.permissions());
        pending::publish(file, &path, permissions).map_err(|error| cannot_write(&self.name, &error))
    }
}

/// `value` as indented JSON.
pub(super) fn json(value: &impl Serialize) -> Result<String, Failure> {
    serde_json::to_string_pretty(value).map(|text| text + "\n").map_err(|error| Failure(error.to_string()))
}

/// `value` as one line of JSON Lines.
pub(super) fn json_line(value: &impl Serialize) -> Result<String, Failure> {
    serde_json::to_string(value).map(|text| text + "\n").map_err(|error| Failure(error.to_string()))
}

/// Whether `path` exists, and is one of `inputs` or lies inside one. A root of `/` is read only in part.
fn is_among<'a>(path: &Path, inputs: impl Iterator<Item = &'a PathBuf>) -> bool {
    let Some(path) = fs::canonicalize(path).ok().filter(|path| path.is_file()) else { return false };
    let read_places = |input: PathBuf| match input.parent() {
        None => ["var/log", "var/lib/waagent", "etc"].map(|place| input.join(place)).to_vec(),
        Some(_) => vec![input],
    };
    let named = inputs.map(|input| if input == Path::new("-") { Path::new("/dev/stdin") } else { input });
    named
        .filter_map(|input| fs::canonicalize(input).ok())
        .flat_map(read_places)
        .any(|input| path.starts_with(input))
}

fn file_sink(path: &Path) -> io::Result<Sink> {
    // Renaming would replace /dev/null, or a pipe.
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return Ok(Sink::Stream(Box::new(File::create(path)?)));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    Ok(Sink::Pending(pending::create(&path)?, path))
}

fn cannot_write(name: &str, error: &io::Error) -> Failure {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist; create that first".into(),
        io::ErrorKind::StorageFull => "the disk is full; free some space, or write elsewhere".into(),
        kind => format!("{kind}; write elsewhere with --output"),
    };
    Failure(format!("cannot write {name}: {reason}"))
}
