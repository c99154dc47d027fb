//! A saved mail, or a quoted-printable body on its own: the text of each part, decoded.

use std::ops::Range;

use mailparse::body::Body;
use mailparse::{DispositionType, MailHeaderMap, ParsedMail};

use super::block::Block;
use super::doubt::Doubt;
use super::text::without_end;
use super::{Form, Head, Text};

/// A mail is parsed whole.
const LARGEST: usize = 32 << 20;
const BODY_HEADERS: &[u8] =
    b"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n";

struct Mail {
    has_headers: bool,
}

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    let is_header = |line: &&&[u8]| {
        let name = line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'-').count();
        line.starts_with(b"From ")
            || matches!(line[name..], [b':', ..]) && name > 0
            || matches!(line, [b' ' | b'\t', ..])
    };
    let names_encoding = |line: &&[u8]| {
        let starts_with =
            |name: &str| line.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()));
        starts_with("MIME-Version:") || starts_with("Content-Transfer-Encoding:")
    };
    let has_headers = head.lines.first()?.first()?.is_ascii_alphabetic()
        && head.lines.iter().take_while(is_header).any(names_encoding);
    let soft_breaks =
        head.lines.iter().filter(|line| (73..=76).contains(&line.len()) && line.ends_with(b"=")).count();
    let is_body = soft_breaks >= 2
        && head.lines.iter().all(|line| line.len() <= 78)
        && [b"=3D", b"=20"].iter().any(|code| memchr::memmem::find(head.bytes, *code).is_some());
    (has_headers || is_body).then(|| Box::new(Mail { has_headers }) as _)
}

impl Form for Mail {
    fn read(&mut self, text: &mut Text<'_>, block: &mut Block) {
        let first = text.source_line();
        let source = text.ahead(LARGEST + 1);
        if source.len() > LARGEST {
            block.doubts.insert(Doubt::LargeMail);
            text.skip(|_| true);
            return;
        }
        let with_headers;
        let (bytes, start) = if self.has_headers {
            (source, 0)
        } else {
            with_headers = [BODY_HEADERS, source].concat();
            (&with_headers[..], BODY_HEADERS.len())
        };
        let mut parts = Parts { bytes, counted: start, line: first, block };
        match mailparse::parse_mail(bytes) {
            Ok(mail) => {
                if let Some(subject) = mail.headers.get_first_header("Subject") {
                    let line = parts.line_of(subject.get_key_raw());
                    parts.block.line(line, format!("Subject: {}", subject.get_value()).as_bytes());
                    parts.block.line(line, b"");
                }
                parts.add(&mail);
            }
            Err(_) => drop(block.doubts.insert(Doubt::DamagedMail)),
        }
        let length = source.len();
        text.consume(length);
    }
}

/// Adds a mail's parts to a block, from the top down.
struct Parts<'a> {
    bytes: &'a [u8],
    /// The offset up to which lines are counted, and the line there.
    counted: usize,
    line: u64,
    block: &'a mut Block,
}

impl Parts<'_> {
    fn line_of(&mut self, part: &[u8]) -> u64 {
        let offset =
            part.first().and_then(|byte| self.bytes.element_offset(byte)).unwrap_or(0).max(self.counted);
        self.line += memchr::memchr_iter(b'\n', &self.bytes[self.counted..offset]).count() as u64;
        self.counted = offset;
        self.line
    }

    fn add(&mut self, part: &ParsedMail<'_>) {
        let kind = part.ctype.mimetype.as_str();
        if kind == "multipart/alternative" {
            // The plainest comes first.
            return part.subparts.iter().take(1).for_each(|it| self.add(it));
        }
        if !part.subparts.is_empty() {
            return part.subparts.iter().for_each(|it| self.add(it));
        }
        let is_attached = part.get_content_disposition().disposition == DispositionType::Attachment;
        if kind.starts_with("image/") && !is_attached {
            return;
        }
        // An attachment seldom says its character set.
        let says_charset = part.ctype.params.contains_key("charset");
        match if says_charset { part.get_body().map(String::into_bytes) } else { part.get_body_raw() } {
            Ok(body) if body.contains(&0) => drop(self.block.doubts.insert(Doubt::Attachment)),
            Ok(body) => self.add_body(part, &body),
            Err(_) => drop(self.block.doubts.insert(Doubt::DamagedMail)),
        }
    }

    fn add_body(&mut self, part: &ParsedMail<'_>, body: &[u8]) {
        let lines = body.split_inclusive(|byte| *byte == b'\n');
        let numbers: Vec<u64> = match part.get_body_encoded() {
            Body::QuotedPrintable(encoded) => line_starts(encoded.get_raw(), self.line_of(encoded.get_raw())),
            Body::Base64(encoded) => {
                let width = memchr::memchr2(b'\r', b'\n', encoded.get_raw()).unwrap_or(usize::MAX).max(1);
                let first = self.line_of(encoded.get_raw());
                let offsets = lines
                    .clone()
                    .scan(0, |offset, line| Some(std::mem::replace(offset, *offset + line.len())));
                offsets.map(|offset| first + (offset * 4 / 3 / width) as u64).collect()
            }
            Body::SevenBit(plain) | Body::EightBit(plain) => {
                (self.line_of(plain.get_raw())..).take(lines.clone().count()).collect()
            }
            Body::Binary(plain) => (self.line_of(plain.get_raw())..).take(lines.clone().count()).collect(),
        };
        let rest = self.bytes[self.counted..].trim_ascii_end();
        let last = self.line
            + memchr::memchr_iter(b'\n', &rest[..rest.len().min(part.raw_bytes.len())]).count() as u64;
        for (index, line) in lines.enumerate() {
            let number = numbers.get(index).or(numbers.last()).copied().unwrap_or(last).min(last);
            if part.ctype.mimetype == "text/html" {
                without_tags(line).lines().for_each(|line| self.block.line(number, line.as_bytes()));
            } else {
                let next = numbers.get(index + 1).copied().unwrap_or(number).min(last + 1);
                self.add_line(without_end(line), number..next.max(number));
            }
        }
    }

    /// An escaped trace is one line that takes up many of the mail's. It is broken where its commands start, so
    /// that a quote leads to its own part of them.
    fn add_line(&mut self, line: &[u8], numbers: Range<u64>) {
        let commands = memchr::memmem::find_iter(line, br"\n+ ").map(|at| at + 2);
        let mut start = 0;
        for end in commands.chain([line.len()]) {
            let below = (numbers.end - numbers.start) * start as u64 / line.len().max(1) as u64;
            self.block.line(numbers.start + below, &line[start..end]);
            start = end;
        }
    }
}

/// The line of quoted-printable text, counted from `first`, on which each decoded line starts.
fn line_starts(encoded: &[u8], first: u64) -> Vec<u64> {
    let mut starts = vec![first];
    for (number, line) in (first..).zip(encoded.split(|byte| *byte == b'\n')) {
        let line = line.trim_ascii_end();
        starts.extend(memchr::memmem::find_iter(line, b"=0A").map(|_| number));
        if !line.ends_with(b"=") {
            starts.push(number + 1);
        }
    }
    starts
}

/// The text of a line of HTML. `envelope` undoes the other entities.
fn without_tags(line: &[u8]) -> String {
    let html = String::from_utf8_lossy(line).replace("&nbsp;", " ");
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_string();
    for (tag, rest) in pieces.filter_map(|piece| piece.split_once('>')) {
        if ["br", "/p", "/div", "/tr"].iter().any(|name| tag.starts_with(name)) {
            text.push('\n');
        }
        text.push_str(rest);
    }
    text
}
