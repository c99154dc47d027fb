//! Builds inputs, and reads them as the scanner would.

mod compressors;
mod damage;
mod formats;
mod limits;
mod trees;

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek, Write};

use parking_lot::Mutex;

use ::zip::write::SimpleFileOptions;
use ::zip::{CompressionMethod, ZipWriter};
use flate2::write::GzEncoder;

use super::*;

type Files<'a> = &'a [(&'a str, &'a [u8])];

#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// What each stream gave, up to any error.
    files: BTreeMap<String, Vec<u8>>,
    problems: Vec<Problem>,
}

impl Outcome {
    fn whole(files: Files<'_>) -> Self {
        let files = files.iter().map(|&(name, bytes)| (name.to_owned(), bytes.to_vec())).collect();
        Self { files, problems: Vec::new() }
    }

    fn losses(&self) -> Vec<(&str, bool)> {
        self.problems.iter().map(|problem| (problem.file.as_str(), problem.decisive)).collect()
    }
}

fn read_within(input: &Input, limits: &Limits) -> Result<Outcome, Error> {
    let files = Mutex::new(BTreeMap::new());
    let problems = read(input, limits, &|stream| {
        let mut bytes = Vec::new();
        let outcome = stream.bytes.read_to_end(&mut bytes);
        files.lock().insert(stream.name, bytes);
        outcome.map(drop)
    })?;
    Ok(Outcome { files: files.into_inner(), problems })
}

fn read_bytes(name: &str, bytes: &[u8]) -> Result<Outcome, Error> {
    read_within(&Input::bytes(name, bytes.to_vec()), &Limits::default())
}

/// Reads a zip by its directory and, behind gzip, in order; the two must agree.
#[track_caller]
fn read_zip(zip: &[u8]) -> Result<Outcome, Error> {
    let outcome = read_bytes("logs.zip", zip);
    assert_eq!(outcome, read_bytes("logs.zip", &gzip(zip)));
    outcome
}

fn log_lines(count: u32) -> Vec<u8> {
    let line = |n: u32| format!("kubelet[{n}]: synced pod {:08x}\n", n.wrapping_mul(2_654_435_761));
    (0..count).flat_map(|n| line(n).into_bytes()).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar_of(files: Files<'_>) -> Vec<u8> {
    let mut builder = ::tar::Builder::new(Vec::new());
    for &(name, bytes) in files {
        let mut header = ::tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

/// The ways in which writers lay an entry out.
#[derive(Clone, Copy, Debug, Default)]
struct Style {
    stored: bool,
    descriptors: bool,
    zip64: bool,
}

impl Style {
    fn all() -> Vec<Self> {
        (0..8)
            .map(|bits| Self { stored: bits & 1 != 0, descriptors: bits & 2 != 0, zip64: bits & 4 != 0 })
            .collect()
    }

    fn zip(self, files: Files<'_>) -> Vec<u8> {
        if self.descriptors {
            self.write(ZipWriter::new_stream(Vec::new()), files).into_inner()
        } else {
            self.write(ZipWriter::new(Cursor::new(Vec::new())), files).into_inner()
        }
    }

    fn write<W: Write + Seek>(self, mut writer: ZipWriter<W>, files: Files<'_>) -> W {
        let method = if self.stored { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        let options = SimpleFileOptions::default().compression_method(method).large_file(self.zip64);
        for &(name, bytes) in files {
            writer.start_file(name, options).unwrap();
            writer.write_all(bytes).unwrap();
        }
        writer.finish().unwrap()
    }
}

fn zip_of(files: Files<'_>) -> Vec<u8> {
    Style::default().zip(files)
}

fn find(bytes: &[u8], needle: &[u8]) -> usize {
    memchr::memmem::find(bytes, needle).unwrap()
}

/// Overwrites bytes at `offset` in the first record that has `signature`.
fn patch(zip: &mut [u8], signature: &[u8], offset: usize, bytes: &[u8]) {
    let at = find(zip, signature) + offset;
    zip[at..at + bytes.len()].copy_from_slice(bytes);
}
