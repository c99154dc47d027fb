//! The tables by which any error is read: who said it, how it failed, and what the product calls the remedy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Category, glob, template};

/// Facts that come from the line.
const LINE_FACTS: [&str; 5] = ["object", "clause", "program", "error_code", "message"];
/// Words that come from the tables.
const TABLE_WORDS: [&str; 5] = ["who", "meaning", "replace", "configure", "retry"];

/// Every table in force. Of two entries that fit equally well, the later wins.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tables {
    pub programs: Vec<Program>,
    pub modes: Vec<Mode>,
    pub products: Vec<Product>,
    pub xids: Vec<Xid>,
}

/// Who an error is from, or about: a program, a part of one, or a service that it calls.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Program {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// What a sentence calls it.
    pub name: String,
    /// Its names in a line's prefix. `*` is a wildcard.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Phrases that give it away. Case, spaces and inner punctuation are ignored; `*` ends a word freely, and
    /// `...` skips a few words.
    #[serde(default)]
    pub words: Vec<String>,
    /// Any error code in Azure's form gives it away too.
    #[serde(default)]
    pub has_codes: bool,
    /// How deep it lies in a chain of errors, from 0 for one that mostly passes on what others say. The deepest
    /// in a line is the speaker.
    pub depth: u8,
    /// The kind of fault, unless the mode has one.
    pub category: Category,
    /// Whose trouble its errors are, unless the mode says.
    #[serde(default)]
    pub scope: Scope,
    /// It sets the node up, so its errors keep a node from starting.
    #[serde(default)]
    pub sets_up: bool,
    /// What depends on it, in a sentence.
    pub why: String,
    /// What to do about it, after the mode's fix.
    pub fix: String,
    /// One read-only command that shows its log or state.
    pub next_check: String,
    /// The same on Windows, if it differs.
    pub windows_check: Option<String>,
    /// Links to documentation.
    #[serde(default)]
    pub docs: Vec<String>,
    /// Messages that must be read as this program's.
    pub matches: Vec<String>,
    /// It is a user's, and replaces no built-in one.
    #[serde(skip)]
    pub is_added: bool,
}

/// How something failed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mode {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// Phrases that state it, written as a program's.
    #[serde(default)]
    pub words: Vec<String>,
    /// Modes whose words state this one too. It takes their place where `programs` and `with` allow.
    #[serde(default)]
    pub refines: Vec<String>,
    /// The speaker must be one of these.
    #[serde(default)]
    pub programs: Vec<String>,
    /// One of these phrases must also stand in the message.
    #[serde(default)]
    pub with: Vec<String>,
    /// How much the words say.
    #[serde(default)]
    pub precision: Precision,
    /// The kind of fault, if it is the same whoever speaks.
    pub category: Option<Category>,
    /// Whose trouble it is, if that is the same whoever speaks.
    pub scope: Option<Scope>,
    /// The kinds of thing that `{object}` may be, best first.
    #[serde(default)]
    pub objects: Vec<ObjectKind>,
    /// What is wrong. The decisive clause is put after it.
    pub title: String,
    /// What the words mean.
    pub why: String,
    /// What to do, in order.
    pub fix: Vec<String>,
    /// Who can do it, if not the owner of the scope.
    pub owner: Option<String>,
    /// One read-only command, if it shows more than the program's. On Windows only `az` and `kubectl` count.
    pub next_check: Option<String>,
    /// Links to documentation, in place of the program's.
    #[serde(default)]
    pub docs: Vec<String>,
    /// Messages that must be read as this mode.
    pub matches: Vec<String>,
}

/// Whose trouble an error is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// Nobody's: programs log it in the normal course of things.
    Routine,
    /// That of a program that the node does not depend on.
    Bystander,
    /// A workload's own.
    Workload,
    /// That of a request that Azure or the cluster refused.
    Request,
    /// The node's.
    #[default]
    Node,
}

/// How much a mode's words say. A more precise mode wins wherever it stands in the line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Precision {
    /// Only that something ended or gave up.
    Vague,
    /// The manner of failure, such as not found.
    General,
    /// The reason.
    #[default]
    Exact,
}

/// What an error can be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ObjectKind {
    /// A file or directory.
    Path,
    /// A host name or address.
    Host,
    /// A block or network device.
    Device,
    /// A kernel module.
    Module,
    /// A systemd unit.
    Unit,
    /// A process that the kernel names.
    Process,
    /// A command-line flag.
    Flag,
    /// A container image.
    Image,
    /// An Azure resource or VM size.
    Resource,
    /// Whatever stands in quotes.
    Quoted,
}

/// What makes and manages nodes. Each text completes a sentence of advice.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Product {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// Phrases that give it away. The product without any is the default.
    #[serde(default)]
    pub words: Vec<String>,
    /// `{replace}`: how to get a fresh node.
    pub replace: String,
    /// `{configure}`: where a node's settings are kept.
    pub configure: String,
    /// `{retry}`: how to run a failed operation again.
    pub retry: String,
    /// Messages that must be read as this product's.
    pub matches: Vec<String>,
}

/// What NVIDIA's driver means by an error number.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Xid {
    /// Unique among all entries; an entry with a built-in id replaces the built-in one.
    pub id: String,
    /// The numbers that mean this.
    pub numbers: Vec<u16>,
    /// `{meaning}`: what happened.
    pub meaning: String,
    /// Whose trouble it usually is.
    #[serde(default)]
    pub scope: Scope,
}

impl Tables {
    pub(crate) fn retire(&mut self, id: &str) {
        self.programs.retain(|program| program.id != id);
        self.modes.retain(|mode| mode.id != id);
        self.products.retain(|product| product.id != id);
        self.xids.retain(|xid| xid.id != id);
    }

    /// Checks the entries that are new. An error is an id and what is wrong with it.
    pub(crate) fn validate(
        &self,
        is_new: impl Fn(&str) -> bool,
        is_retired: impl Fn(&str) -> bool,
    ) -> Result<(), (&str, String)> {
        for program in self.programs.iter().filter(|it| is_new(&it.id)) {
            program.check().map_err(|problem| (program.id.as_str(), problem))?;
        }
        for mode in self.modes.iter().filter(|it| is_new(&it.id)) {
            mode.check(self, &is_retired).map_err(|problem| (mode.id.as_str(), problem))?;
        }
        for product in self.products.iter().filter(|it| is_new(&it.id)) {
            common(&product.words, &[], &product.matches)
                .map_err(|problem| (product.id.as_str(), problem))?;
        }
        match self.xids.iter().find(|xid| xid.numbers.is_empty()) {
            Some(xid) => Err((&xid.id, "it needs a number".into())),
            None => Ok(()),
        }
    }
}

impl Category {
    /// Whether any program can fail this way by itself, on a node that is well.
    pub(crate) fn is_anyones(self) -> bool {
        use Category::{ApiServer, Dns, Download, Egress, Identity, Packages, Proxy, Script, Tls};
        matches!(self, Dns | Egress | Proxy | Tls | ApiServer | Identity | Download | Packages | Script)
    }
}

impl Program {
    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|known| glob(known, tag))
    }

    /// Whether it is a workload that writes its own log, and so stands in no chain of a node's errors. In a
    /// user's new entry, the same keys describe a workload that may speak anywhere.
    pub(crate) fn is_outsider(&self) -> bool {
        self.scope == Scope::Workload && self.depth == 0 && !self.is_added
    }

    /// Whether it is a service or tool that workloads use as much as nodes do. A resolver only speaks on a node.
    pub(crate) fn is_anyones(&self) -> bool {
        self.scope == Scope::Node && self.category.is_anyones() && self.category != Category::Dns
    }

    fn check(&self) -> Result<(), String> {
        if self.tags.is_empty() && self.words.is_empty() && !self.has_codes && !self.is_outsider() {
            return Err("it needs `tags` or `words`".into());
        }
        placeholders(
            [&self.name, &self.why, &self.fix, &self.next_check].into_iter().chain(&self.windows_check),
        )?;
        common(&self.words, &self.docs, &self.matches)
    }
}

impl Mode {
    pub(crate) fn is_workloads(&self) -> bool {
        self.scope == Some(Scope::Workload)
    }

    fn check(&self, tables: &Tables, is_retired: impl Fn(&str) -> bool) -> Result<(), String> {
        if self.words.is_empty() && self.refines.is_empty() {
            return Err("it needs `words` or `refines`".into());
        }
        if !self.refines.is_empty() && self.programs.is_empty() && self.with.is_empty() {
            return Err("it refines a mode, so it needs `programs` or `with`".into());
        }
        if self.fix.is_empty() {
            return Err("it needs a fix".into());
        }
        let is_program = |id: &String| tables.programs.iter().any(|program| program.id == *id);
        if let Some(id) = self.programs.iter().find(|id| !is_program(id) && !is_retired(id)) {
            return Err(format!("no program has the id '{id}'"));
        }
        let has_words =
            |id: &String| tables.modes.iter().any(|mode| mode.id == *id && !mode.words.is_empty());
        if let Some(id) = self.refines.iter().find(|id| !has_words(id) && !is_retired(id)) {
            return Err(format!("it refines '{id}', but no mode with words has that id"));
        }
        placeholders([&self.title, &self.why].into_iter().chain(&self.fix).chain(&self.next_check))?;
        phrases(&self.with)?;
        common(&self.words, &self.docs, &self.matches)
    }
}

fn common(words: &[String], docs: &[String], matches: &[String]) -> Result<(), String> {
    if matches.is_empty() {
        return Err("it needs an example in `matches`".into());
    }
    match docs.iter().find(|link| !link.starts_with("https://")) {
        Some(link) => Err(format!("the link '{link}' must start with https://")),
        None => phrases(words),
    }
}

fn phrases(words: &[String]) -> Result<(), String> {
    let is_sound = |part: &str| {
        let stem = part.strip_suffix('*').unwrap_or(part);
        stem.is_ascii() && stem.contains(|c: char| c.is_ascii_alphanumeric()) && !stem.contains('*')
    };
    match words.iter().find(|phrase| !phrase.split(" ... ").all(is_sound)) {
        Some(phrase) => Err(format!("'{phrase}' must be ASCII words, with `*` only last or before ` ... `")),
        None => Ok(()),
    }
}

fn placeholders<'a>(texts: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let mut used = texts.flat_map(|text| template::placeholders(text)).map(|placeholder| placeholder.name);
    match used.find(|name| !LINE_FACTS.contains(name) && !TABLE_WORDS.contains(name) && *name != "node") {
        Some(name) => Err(format!("the grammar offers no {{{name}}}; write {{{{ for a plain brace")),
        None => Ok(()),
    }
}
