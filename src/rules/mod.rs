//! The built-in and the user's rules, compiled.

mod exit_codes;
pub(crate) mod grammar;
mod lazy_regex;
mod matcher;
mod roles;
pub(crate) mod schema;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::Error;
use crate::redact::Redacted;
pub(crate) use exit_codes::{ExitCode, GENERATIONS, exit_codes, meanings_of};
pub(crate) use lazy_regex::{Haystack, LazyRegex};
pub(crate) use matcher::{Line, Match, Matcher, patterns_of};
pub(crate) use roles::{DOCUMENTATION_ROLE, OTHER_ROLE, Roles};
pub(crate) use schema::shape_of;
use schema::{Catalogue, Compiled, PackedList, Parts, Signal, Step};

static CATALOGUE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/catalogue"));
static COMPILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/compiled"));

/// What the tool knows about failures. Load it once, and share it between diagnoses.
pub struct Rules {
    pub(crate) catalogue: Compiled,
    /// The written signals, then the implied ones. A signal is known by its index here.
    pub(crate) signals: PackedList<Signal>,
    pub(crate) matcher: Matcher,
    pub(crate) roles: Roles,
}

impl Rules {
    /// The built-in rules.
    pub fn builtin() -> Result<Self, Error> {
        read(COMPILED).map(Self::of)
    }

    /// The built-in rules, with those in each of `dirs` added, replacing or switching them off.
    pub fn load<P: AsRef<Path>>(dirs: &[P]) -> Result<Self, Error> {
        if dirs.is_empty() {
            return Self::builtin();
        }
        let mut catalogue: Catalogue = read(CATALOGUE)?;
        for dir in dirs {
            catalogue.add_dir(dir.as_ref()).map_err(|problem| invalid(&problem))?;
        }
        Ok(Self::of(catalogue.compile()))
    }

    /// The built-in rules and one more file.
    #[cfg(test)]
    pub(crate) fn with_file(text: &str) -> Result<Self, Error> {
        let mut catalogue: Catalogue = read(CATALOGUE)?;
        catalogue.add_files(&[("mine.toml".into(), text.into())]).map_err(|problem| invalid(&problem))?;
        Ok(Self::of(catalogue.compile()))
    }

    fn of((catalogue, signals, patterns): Parts) -> Self {
        let roles = Roles::new(&catalogue.endpoints);
        Self { catalogue, matcher: Matcher::new(signals.clone(), patterns), signals, roles }
    }

    pub(crate) fn grammar(&self) -> grammar::Grammar<'_> {
        grammar::Grammar(&self.catalogue.grammar)
    }

    /// The file and line that define `id`.
    pub(crate) fn origin(&self, id: &str) -> &str {
        self.catalogue.origins.get(id).map_or("", String::as_str)
    }

    pub(crate) fn step(&self, id: &str) -> Option<&Step> {
        self.catalogue.steps.iter().find(|step| step.id == id)
    }

    /// The step that an error name belongs to. The user's steps come last, and win.
    pub(crate) fn step_named(&self, name: &str) -> Option<&Step> {
        self.catalogue
            .steps
            .iter()
            .rfind(|step| step.names.iter().any(|known| known.eq_ignore_ascii_case(name)))
    }

    /// The step that the trace calls `task`. A paste can end in the middle of the name.
    pub(crate) fn step_traced_as(&self, task: &str) -> Option<&Step> {
        const SHORTEST: usize = 5;
        let with = |fits: &dyn Fn(&String) -> bool| {
            self.catalogue.steps.iter().find(|step| step.tasks.iter().any(fits))
        };
        with(&|known| schema::glob(known, task))
            .or_else(|| with(&|known| task.len() >= SHORTEST && known.starts_with(task)))
    }

    /// The steps whose failure Azure describes with `words`.
    pub(crate) fn steps_worded(&self, words: &str) -> impl Iterator<Item = &Step> {
        let fits = move |pattern: &String| LazyRegex::new(pattern).is_match(&Haystack::new(words.as_bytes()));
        self.catalogue.steps.iter().filter(move |step| step.wording.iter().any(fits))
    }

    pub(crate) fn step_of(&self, code: &ExitCode) -> Option<&Step> {
        code.name.map_or_else(|| self.step(code.step), |name| self.step_named(name))
    }
}

impl std::fmt::Debug for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rules").field("entries", &self.catalogue.origins.len()).finish_non_exhaustive()
    }
}

fn read<T: serde::Deserialize<'static>>(stored: &'static [u8]) -> Result<T, Error> {
    postcard::from_bytes(stored)
        .map_err(|error| invalid(&format!("the built-in rules are damaged ({error}); reinstall aks-triage")))
}

fn invalid(problem: &str) -> Error {
    Error::Rules(Redacted::new(problem).to_string())
}
