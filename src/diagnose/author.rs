//! Whose a pasted line is. A node's own logs need no such step, but people paste errors from anywhere.

use std::collections::BTreeMap;

use super::judge::Judge;
use super::observation::Observation;
use super::observer::Observer;
use crate::logs::errors::is_prose;
use crate::rules::OTHER_ROLE;
use crate::rules::grammar::Author;
use crate::rules::schema::{LogKind, Rule, Scope, names};
use crate::scan::{Source, Story};

/// The prompt of a shell on a node.
const NODE_SHELL: &str = "node.shell";
/// Workloads call these as much as nodes do.
const SHARED_ROLES: [&str; 4] = ["api-server", "entra", "arm", "metadata"];
const WIRE_SERVER: &str = "wire-server";

impl<'a> Observer<'_, 'a> {
    /// The nearest sign decides: the line's prefix, the command above it, its own words, the rest of the paste.
    pub(super) fn attribute(&self, all: &mut [Observation<'a>]) {
        if self.outcome.failure.is_some() {
            return;
        }
        let grammar = self.rules.grammar();
        let was_seen = |name| all.iter().any(|it| it.name == name);
        let is_on_node = self.outcome.trace.is_some() || was_seen(NODE_SHELL);
        let needs_pastes = !is_on_node && !was_seen(names::NOT_READY);
        let stories = self.outcome.stories.iter().filter(|it| needs_pastes && !it.opening.is_empty());
        let pastes: BTreeMap<_, _> = stories.map(|it| (&it.file, self.author_of_paste(it))).collect();
        let may_accuse = |it: &&mut Observation<'_>| {
            it.kind == LogKind::Message && matches!(it.source, Source::Signal(_) | Source::ErrorLine)
        };
        for line in all.iter_mut().filter(may_accuse) {
            let by_prefix = line.last.program().and_then(|tag| grammar.author_of_tag(&tag));
            let stated = by_prefix.or_else(|| grammar.author_of_pod(&line.fact("printed_by")?));
            let by_words = || grammar.author(&line.last.message());
            let by_paste = || pastes.get(&line.last.file).copied();
            let inferred = || match by_words().or_else(by_paste)? {
                // The node's agents use an application's libraries. A tool with no pods runs on no node.
                Author::Outsider(it)
                    if !it.tags.is_empty() && self.calls_a_nodes_host(&line.last.message()) =>
                {
                    Some(Author::Node(None))
                }
                author => Some(author),
            };
            let author = if is_on_node { stated } else { stated.or_else(inferred) };
            line.author = author.unwrap_or(line.author);
        }
    }

    /// Whether `text` names a host that only nodes need, other than in an image's name or as a DNS server.
    fn calls_a_nodes_host(&self, text: &str) -> bool {
        let roles = &self.rules.roles;
        text.split(|c: char| !c.is_ascii_alphanumeric() && !"-.:/#".contains(c)).any(|word| {
            let address = word.split_once("://").and_then(|(_, url)| url.split('/').next()).unwrap_or(word);
            let mut parts = address.split([':', '#']);
            let host = parts.next().filter(|host| host.contains('.') && !host.contains('/'));
            let role = host.map(|host| roles.of(host.trim_end_matches('.'), None, "", b""));
            role.is_some_and(|it| {
                it == WIRE_SERVER || (roles.is_essential(it) && !SHARED_ROLES.contains(&it))
            }) && parts.next() != Some("53")
        })
    }

    fn author_of_paste(&self, story: &Story) -> Author<'a> {
        let (grammar, text) = (self.rules.grammar(), &story.opening);
        let output: Vec<_> = text.lines().filter(|line| !is_prose(line)).collect();
        let names_a_needed_host = || {
            let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c));
            words.any(|word| word.contains('.') && self.rules.roles.of(word, None, "", b"") != OTHER_ROLE)
        };
        grammar.author(&output.join("\n")).unwrap_or_else(|| {
            let is_placed = grammar.subject(text).is_some() || names_a_needed_host();
            if is_placed { Author::Node(None) } else { Author::Unknown }
        })
    }
}

impl Judge<'_, '_> {
    /// Whether what `rule` finds in `line` is the trouble of whoever printed it, and not the node's.
    pub(super) fn is_authors_own(&self, rule: &Rule, line: &Observation<'_>) -> bool {
        let is_authors = match line.author {
            Author::Node(_) => false,
            // A rule's own pattern knows its program's words. Every program words a failed connection alike.
            Author::Unknown => {
                rule.category.is_anyones()
                    && line.name != rule.id
                    && line.fact("role").is_some_and(|role| role == OTHER_ROLE)
            }
            Author::Outsider(_) if rule.scope == Scope::Workload => false,
            Author::Outsider(program) => {
                let mode = || self.rules.grammar().read_as(program, &line.last.message()).mode;
                rule.category.is_anyones()
                    || rule.scope == Scope::Request
                    || mode().is_some_and(|mode| mode.is_workloads())
            }
        };
        // Users know their own nodes, so their rules are taken at their word.
        is_authors && !self.rules.catalogue.from_users.contains(&rule.id)
    }
}
