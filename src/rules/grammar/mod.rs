//! Reads any error as who said it, how it failed and on what. `docs/grammar.md` describes the tables.

mod author;
mod clause;
mod culprit;
mod objects;
mod reading;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use super::schema::grammar::{Mode, ObjectKind, Product, Program, Scope, Xid};
use super::schema::{Category, PackedTables};
use crate::logs::errors::{azure_code, azure_message};
pub(crate) use author::Author;
pub(crate) use reading::{Rank, Reading};
use words::Words;

/// Of a longer message only the end is read, since a chain ends with its reason.
const LONGEST_MESSAGE: usize = 8 << 10;
/// The most that is repeated of a message from Azure.
const LONGEST_REMEDY: usize = 400;
/// An error code with one of these in it may carry another program's error as its message.
const CARRIERS: [&str; 7] = ["Extension", "Provisioning", "VMAgent", "Fail", "Error", "Ready", "Conflict"];
const HELP_SITES: [&str; 5] = [
    "http://aka.ms/",
    "https://aka.ms/",
    "https://learn.microsoft.com/",
    "https://docs.microsoft.com/",
    "https://kubernetes.io/docs/",
];

/// The scheduler repeats its verdict after this, for pods that it could evict.
const PREEMPTION: &str = " preemption: ";

/// The tables, ready to use: there is nothing to compile.
#[derive(Clone, Copy)]
pub(crate) struct Grammar<'a>(pub &'a PackedTables);

impl<'a> Grammar<'a> {
    /// Reads an explicit error. `None` if neither who said it nor how it failed is known.
    pub(crate) fn read(self, program: Option<&str>, message: &str) -> Option<Reading<'a>> {
        Some(self.reading(program, None, message)).filter(|it| it.speaker.is_some() || it.mode.is_some())
    }

    /// Reads an error that `author` printed, whatever other programs it names.
    pub(crate) fn read_as(self, author: &'a Program, message: &str) -> Reading<'a> {
        self.reading(None, Some(author), message)
    }

    fn reading(self, program: Option<&str>, author: Option<&'a Program>, message: &str) -> Reading<'a> {
        let message = message.split_once(PREEMPTION).map_or(message, |(verdict, _)| verdict);
        let skipped = message.ceil_char_boundary(message.len().saturating_sub(LONGEST_MESSAGE));
        let text = &*without_help_links(&message[skipped..]);
        let words = Words::new(text);
        let code = azure_code(text);
        // What a refusal's message names is the subject of the request, and not who speaks.
        let refusal =
            code.as_ref().filter(|code| !CARRIERS.iter().any(|it| text[(*code).clone()].contains(it)));
        let naming = without_missing_commands(&text[..refusal.map_or(text.len(), |code| code.start)]);
        let fewer = (naming != text).then(|| Words::new(&naming));
        let speaker =
            author.or_else(|| self.speaker(program, fewer.as_ref().unwrap_or(&words), code.as_ref()));
        let stated = self.mode(speaker, &words);

        // The links are part of the remedy.
        let remedy = azure_message(&message[skipped..]);
        let said = remedy
            .clone()
            .map(|remedy| clause::shortened(text, clause::without_pointer(text, remedy), LONGEST_REMEDY / 2));
        let is_code =
            |place: &Range<usize>| code.as_ref().is_some_and(|code| code.contains(&(place.end - 1)));
        let clause = match (&stated, said) {
            // Azure's message says it better than its code.
            (Some((_, place)), Some(said)) if said.contains(&place.start) || is_code(place) => said,
            (Some((_, place)), _) => clause::around(text, place.clone()),
            (None, said) => said.unwrap_or_else(|| clause::innermost(text)),
        };
        let object = stated.as_ref().and_then(|(mode, place)| {
            mode.objects.iter().find_map(|kind| {
                // A chain quotes many names, and only those near the failure are about it.
                let is_near = |found: &Range<usize>| {
                    *kind != ObjectKind::Quoted
                        || clause.contains(&found.start) && objects::is_spoken_of(text, found, place)
                };
                Some((*kind, objects::find(*kind, text, place).filter(is_near)?))
            })
        });
        let whole = |range: Range<usize>| range.start + skipped..range.end + skipped;
        Reading {
            speaker,
            mode: stated.map(|(mode, _)| mode),
            xid: culprit::xid_number(text).and_then(|number| self.xid(number)),
            object: object.map(|(kind, place)| (kind, whole(place))),
            clause: whole(clause),
            code: code.map(whole),
            message: remedy.map(|remedy| whole(clause::shortened(text, remedy, LONGEST_REMEDY))),
            is_stranger: speaker.map_or(program.is_some(), |speaker| speaker.scope == Scope::Bystander),
            is_windows: ["C:\\", "c:\\", "Win32", "hcsshim", ".ps1", ".exe"]
                .iter()
                .any(|it| text.contains(it)),
        }
    }

    /// The program that a pasted `text` speaks of most, or else whose files it names. A line of it that names none is likely this one's.
    pub(crate) fn subject(self, text: &str) -> Option<&'a Program> {
        let text = without_help_links(&text[..text.floor_char_boundary(LONGEST_MESSAGE)]);
        let text = without_missing_commands(&text);
        let words = Words::new(&text);
        let counts = |program: &Program| {
            let anywhere = program.words.iter().flat_map(|phrase| words.find(phrase));
            let in_paths = anywhere.filter(|place| text[..place.start].ends_with(['/', '\\']));
            (places(&words, &program.words).count(), in_paths.count())
        };
        let named = self.insiders().map(|it| (it, counts(it))).filter(|(_, counts)| *counts > (0, 0));
        named.max_by_key(|(program, (outright, _))| (*outright, program.depth)).map(|(program, _)| program)
    }

    /// The product that `text` speaks of, or else the default one.
    pub(crate) fn product(self, text: &str) -> Option<&'a Product> {
        let text = without_pool_names(&text[..text.floor_char_boundary(LONGEST_MESSAGE)]);
        let words = Words::new(&text);
        let products = || self.0.products.iter();
        products().rfind(|it| words.has_any(&it.words)).or_else(|| products().rfind(|it| it.words.is_empty()))
    }

    /// A command that looks into a fault of `category` on Windows.
    pub(crate) fn windows_check(self, category: Category) -> Option<&'a str> {
        let mut alike = self.insiders().filter(|it| it.category == category && category != Category::Unknown);
        alike.find_map(|it| it.windows_check.as_deref())
    }

    /// Each example that is not read as the entry that gives it: the id, the example, and the id read instead.
    pub(crate) fn failed_examples(self) -> Vec<(&'a str, &'a str, Option<&'a str>)> {
        let mut failed = Vec::new();
        let mut check =
            |id: &'a String, examples: &'a [String], read: &dyn Fn(&str) -> Option<&'a String>| {
                for example in examples.iter().filter(|example| read(example) != Some(id)) {
                    failed.push((id.as_str(), example.as_str(), read(example).map(String::as_str)));
                }
            };
        let read = |example: &str| {
            let header = crate::logs::Header::parse(example.as_bytes());
            let message = example.get(header.message_start..)?;
            match self.author(message) {
                Some(Author::Outsider(author)) => Some(self.read_as(author, message)),
                _ => self
                    .read(header.program.and_then(|tag| str::from_utf8(tag).ok()), message)
                    .map(|reading| reading.or_from(self.unknown_author())),
            }
        };
        for program in self.0.programs.iter() {
            check(&program.id, &program.matches, &|example| Some(&read(example)?.speaker?.id));
        }
        for mode in self.0.modes.iter() {
            check(&mode.id, &mode.matches, &|example| Some(&read(example)?.mode?.id));
        }
        for product in self.0.products.iter() {
            check(&product.id, &product.matches, &|example| Some(&self.product(example)?.id));
        }
        failed
    }

    /// The deepest program that the line names, and of those the innermost. The prefix is the outermost.
    fn speaker(self, tag: Option<&str>, words: &Words, code: Option<&Range<usize>>) -> Option<&'a Program> {
        let tag = tag.and_then(|tag| tag.rsplit('/').next());
        let named = self.insiders().filter_map(|program| {
            let is_tagged = tag.is_some_and(|tag| program.has_tag(tag));
            let coded = code.filter(|_| program.has_codes).map(|code| code.end);
            let end = innermost(words, &program.words).map(|place| place.end);
            Some((program, end.max(coded).or(is_tagged.then_some(0))?))
        });
        named.max_by_key(|(program, end)| (program.depth, *end)).map(|(program, _)| program)
    }

    /// The most precise mode that the line states, and of those the innermost, and of those the longest.
    fn mode(self, speaker: Option<&Program>, words: &Words) -> Option<(&'a Mode, Range<usize>)> {
        let applies = |mode: &&Mode| {
            (mode.programs.is_empty() || speaker.is_some_and(|speaker| mode.programs.contains(&speaker.id)))
                && (mode.with.is_empty() || words.has_any(&mode.with))
        };
        let modes: Vec<&Mode> = self.0.modes.iter().filter(applies).collect();
        let stated = modes.iter().filter_map(|mode| {
            let place = innermost(words, &mode.words)?;
            Some((*modes.iter().rfind(|other| other.refines.contains(&mode.id)).unwrap_or(mode), place))
        });
        stated.max_by_key(|(mode, place)| (mode.precision, place.end, place.len()))
    }

    fn xid(self, number: u16) -> Option<&'a Xid> {
        self.0.xids.iter().rfind(|xid| xid.numbers.contains(&number))
    }
}

/// `text` with blanks for its links to documentation, whose hosts and words are not what failed.
fn without_help_links(text: &str) -> String {
    let links = HELP_SITES.iter().flat_map(|site| text.match_indices(site)).map(|(start, _)| {
        let length =
            text[start..].bytes().take_while(|byte| byte.is_ascii_graphic() && *byte != b'"').count();
        start..start + length
    });
    blanked(text, links)
}

/// `text` with blanks for the commands that were not found: what never ran said nothing.
fn without_missing_commands(text: &str) -> String {
    blanked(text, objects::missing_commands(text))
}

/// `text` with blanks for the pool in names such as `aks-arc-12345678-vmss`: people call a pool anything.
fn without_pool_names(text: &str) -> String {
    let pools = text.match_indices("aks-").filter_map(|(at, opening)| {
        let start = at + opening.len();
        let end = start + text[start..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        let id = text[end..].strip_prefix('-')?.get(..8)?;
        id.bytes().all(|byte| byte.is_ascii_digit()).then_some(start..end)
    });
    blanked(text, pools)
}

/// `text` with no word in any of `places`. Offsets stay true.
fn blanked(text: &str, places: impl Iterator<Item = Range<usize>>) -> String {
    let mut blanked = text.to_string();
    for place in places {
        blanked.replace_range(place.clone(), &"~".repeat(place.len()));
    }
    blanked
}

fn innermost(words: &Words, phrases: &[String]) -> Option<Range<usize>> {
    places(words, phrases).max_by_key(|place| (place.end, place.len()))
}

/// Where `phrases` stand. In a path or name, only a phrase with punctuation counts.
fn places(words: &Words, phrases: &[String]) -> impl Iterator<Item = Range<usize>> {
    phrases.iter().flat_map(|phrase| {
        let counts = |place: &Range<usize>| !words.is_in_name(place) || phrase.contains(['/', '-', '.', ':']);
        words.find(phrase).filter(counts)
    })
}
