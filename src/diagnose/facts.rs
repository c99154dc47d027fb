//! Fills a rule's texts with values from the logs.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::observation::Observation;
use crate::logs::Header;
use crate::logs::errors::is_alarming;
use crate::redact::Redacted;
use crate::rules::schema::grammar::Product;
use crate::rules::schema::template;
use crate::scan::Example;

/// A longer value is cut in prose; the evidence has the rest.
const LONGEST_VALUE: usize = 200;
/// What a unit said longer than this before it died has nothing to do with that.
const OLDEST_LAST_WORDS: TimeDelta = TimeDelta::minutes(10);
/// Facts that steer the engine, and tell a reader nothing.
const INTERNAL: [&str; 3] = ["printed_by", "provisions", "time"];

/// Redacted values by name.
#[derive(Clone, Default)]
pub(super) struct Facts {
    values: BTreeMap<String, String>,
    /// The rules' own words, such as how this product replaces a node. They need no guard.
    phrases: Vec<(&'static str, String)>,
}

impl Facts {
    pub(super) fn of(observation: &Observation<'_>) -> Self {
        let mut facts = Self::default();
        for (name, value) in &observation.corrections {
            facts.add(name, &Redacted::new(value));
        }
        let last_words = last_words(observation);
        let printed = observation.output.last().copied();
        for line in [observation.shown()].into_iter().chain(last_words.as_ref()).chain(printed) {
            for (name, value) in
                line.redacted_facts().into_iter().filter(|(name, _)| !INTERNAL.contains(name))
            {
                facts.add(name, &value);
            }
        }
        facts
    }

    /// Adds a fact, unless it is already known.
    pub(super) fn add(&mut self, name: &str, value: &Redacted) {
        let value = value.trim();
        let cut = match name {
            "message" => value.into(),
            "clause" | "detail" => shortened(&without_fields(value)),
            _ => shortened(value),
        };
        if !cut.is_empty() {
            self.values.entry(name.into()).or_insert(cut);
        }
    }

    pub(super) fn with_phrases_of(self, product: Option<&Product>) -> Self {
        let phrases =
            product.map(|it| [("replace", &it.replace), ("configure", &it.configure), ("retry", &it.retry)]);
        Self {
            phrases: phrases.into_iter().flatten().map(|(name, words)| (name, words.clone())).collect(),
            ..self
        }
    }

    fn phrase(&self, name: &str) -> Option<&str> {
        self.phrases.iter().find(|(known, _)| *known == name).map(|(_, words)| words.as_str())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub(super) fn to_report(&self) -> BTreeMap<Redacted, Redacted> {
        self.values.iter().map(|(name, value)| (Redacted::new(name), Redacted::new(value))).collect()
    }

    pub(super) fn prose(&self, template: &str) -> Redacted {
        Redacted::new(&template::fill(template, |placeholder| {
            let fallback = || {
                placeholder.fallback.map_or_else(|| format!("an unnamed {}", placeholder.name), String::from)
            };
            self.phrase(placeholder.name).or(self.get(placeholder.name)).map_or_else(fallback, String::from)
        }))
    }

    /// For text that people paste into a shell: a value goes in only if it is one plain word, so that a log
    /// line cannot plant a command or an option.
    pub(super) fn advice(&self, template: &str) -> Redacted {
        Redacted::new(&template::fill(template, |placeholder| {
            let fallback =
                || placeholder.fallback.map_or_else(|| placeholder.name.to_uppercase(), String::from);
            let is_safe = |value: &&str| {
                is_plain_word(value) && (placeholder.name == "flag" || !value.starts_with('-'))
            };
            self.phrase(placeholder.name)
                .or(self.get(placeholder.name).filter(is_safe))
                .map_or_else(fallback, String::from)
        }))
    }
}

/// Words cut from a structured line, without its quotes and other fields: `a" err="b" pod="c"` is `a: b`.
fn without_fields(value: &str) -> String {
    let joined = [" err=\"", " error=\""].iter().find_map(|key| {
        let (message, reason) = value.split_once(key)?;
        let message = up_to_closing_quote(message.strip_prefix('"').unwrap_or(message))?;
        Some(format!("{message}: {}", up_to_closing_quote(reason).unwrap_or(reason)))
    });
    let unopened = || value.strip_prefix('"').filter(|rest| !rest.contains('"'));
    joined.unwrap_or_else(|| up_to_closing_quote(value).or_else(unopened).unwrap_or(value).into())
}

/// `text` up to the end of the quoted field that it starts in, if only other fields follow.
fn up_to_closing_quote(text: &str) -> Option<&str> {
    let is_key = |key: &str| {
        key.starts_with(|c: char| c.is_ascii_lowercase())
            && is_plain_word(key)
            && !["err", "error", "msg", "message"].contains(&key)
    };
    let ends_field = |rest: &str| {
        rest.is_empty()
            || rest.strip_prefix(' ').and_then(|it| it.split_once('=')).is_some_and(|it| is_key(it.0))
    };
    // Quotes inside the field come in pairs.
    let (end, _) = text.match_indices('"').step_by(2).find(|(at, _)| ends_field(&text[at + 1..]))?;
    Some(text[..end].trim_end_matches(['\\', '.', ' ']))
}

/// A long value loses its middle, since an error ends with its reason.
fn shortened(value: &str) -> String {
    if value.len() <= LONGEST_VALUE {
        return value.into();
    }
    let start = &value[..value.floor_char_boundary(LONGEST_VALUE / 3)];
    let end = &value[value.ceil_char_boundary(value.len() - LONGEST_VALUE * 2 / 3)..];
    let (start, end) =
        (start.rsplit_once(' ').map_or(start, |it| it.0), end.split_once(' ').map_or(end, |it| it.1));
    format!("{start} ... {end}")
}

fn is_plain_word(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._/:@+".contains(&byte))
}

/// What a unit said before it died, if its signal asks for that.
pub(super) fn last_words(observation: &Observation<'_>) -> Option<Example> {
    observation.signal.filter(|signal| signal.last_words)?;
    let unit = observation.fact("unit")?;
    let unit = unit.strip_suffix(".service").unwrap_or(&unit).as_bytes();
    let is_old = |header: &Header<'_>| {
        header
            .stamp
            .zip(observation.last.stamp)
            .is_some_and(|(said, died)| (died.time - said.time).abs() > OLDEST_LAST_WORDS)
    };
    let is_journal = observation.last.program().is_some() && observation.last.stamp.is_some();
    let is_units = |header: &Header<'_>, message: &[u8]| match header.program {
        _ if is_old(header) => false,
        Some(program) => program.starts_with(unit),
        // A bare line above a journal's was pasted from elsewhere.
        None if is_journal => false,
        // Without a prefix, only systemd's own lines can be told from the unit's.
        None => !message.is_empty() && !message.strip_prefix(unit).is_some_and(|rest| rest.starts_with(b".")),
    };
    let last = observation.last;
    // klog opens a long reason with `err=<`, and gives it on the next line.
    let says_why =
        |message: &[u8]| message.starts_with(b"#011") || message.starts_with(b"\t") || is_alarming(message);
    last.line_above(|header, message| is_units(header, message) && says_why(message))
        .or_else(|| last.line_above(is_units))
}
