//! Names that the customer chose: nodes, pools, Azure resources and the input's path.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::alias::alias;
use super::hosts;
use super::nodes::{is_node, pool};
use super::pattern::{Pattern, compile, ends_with_any, replace};
use crate::layout;
use crate::report::Report;

/// A name in a resource id, after what says that it is one.
static RESOURCE: Pattern = Pattern::new(|| {
    compile(
        r"(resourceGroups(?:/|%2F))([\w.-]*[\w-])|(providers(?:/|%2F)Microsoft\.[\w.]+)((?:(?:/|%2F)[\w.-]*[\w-])+)",
    )
});

/// Directories that say nothing about their owner.
const COMMON_DIRECTORIES: [&str; 12] =
    ["", "-", ".", "..", "stdin", "host", "var", "log", "lib", "etc", "azure", "aks"];

/// What stands before a name that is also an ordinary word.
const INTRODUCTIONS: [&str; 10] =
    ["=", "\"", "'", "pool ", "node ", "group ", "cluster ", "-name ", " -g ", " -n "];

/// Names with no telling shape, learned from the places in a report where their meaning is plain.
pub(super) struct Names {
    /// By lower-case name, longest first.
    aliases: BTreeMap<(Reverse<usize>, String), String>,
    inputs: Vec<String>,
}

impl Names {
    pub(super) fn of(report: &Report) -> Self {
        let inputs =
            std::iter::once(&report.input).chain(report.baseline.iter().map(|baseline| &baseline.input));
        let inputs = inputs.flat_map(|input| input.split(", ")).map(str::to_owned).collect();
        let mut names = Self { aliases: BTreeMap::new(), inputs };
        let facts = report
            .causes
            .iter()
            .flat_map(|cause| &cause.facts)
            .map(|(name, value)| (name.as_str(), Some(value)));
        let differences = report.baseline.iter().flat_map(|baseline| &baseline.facts);
        let differences = differences
            .flat_map(|fact| [&fact.node, &fact.baseline].map(|value| (fact.name.as_str(), value.as_ref())));
        for (name, value) in [("node", report.node.name.as_ref())]
            .into_iter()
            .chain(report.nodes.iter().map(|node| ("node", Some(&node.name))))
            .chain(report.node.facts())
            .chain(report.node.placement.facts())
            .chain(facts)
            .chain(differences)
        {
            if let Some(value) = value {
                names.learn_fact(name, value);
            }
        }
        names
    }

    fn learn_fact(&mut self, name: &str, value: &str) {
        match name {
            // Resource Manager may know an instance by its number alone.
            "node" if value == "localhost" || value.bytes().all(|b| b.is_ascii_digit()) => {}
            "node" if !is_node(value) => self.learn(value, alias("node", value)),
            "pool" => self.learn(value, pool(value)),
            "cluster" => self.learn(value, alias("resource", value)),
            "scale set" if !is_node(value) => self.learn(value, alias("resource", value)),
            "bootstrap registry" => {
                let name = value.split(['.', '-']).next().unwrap_or(value);
                self.learn(name, alias("host", name));
            }
            "resource group" | "node resource group" => self.learn(value, alias("group", value)),
            "host" | "proxy" | "registry" => {
                let host = value.split(':').next().unwrap_or(value);
                if let Some(alias) = hosts::host(host).filter(|_| !value.contains(['/', '['])) {
                    self.learn(host, alias);
                }
            }
            _ => {}
        }
    }

    /// Learns the names in the resource ids of `text`, which an error often repeats in prose.
    pub(super) fn learn_resources(&mut self, text: &str) {
        for captures in RESOURCE.captures_iter(text.as_bytes()) {
            let group =
                |index| captures.get(index).and_then(|group| text.get(group.range())).unwrap_or_default();
            let names = group(4).split('/').skip(1).collect::<Vec<_>>();
            let typed = names.chunks_exact(2).filter_map(|pair| Some((*pair.first()?, *pair.last()?)));
            for (kind, name) in typed.chain([("resourceGroups", group(2))]) {
                if let Some(alias) = resource(kind, name) {
                    self.learn(name, alias);
                }
            }
        }
    }

    fn learn(&mut self, name: &str, alias: String) {
        if !name.is_empty() {
            self.aliases.entry((Reverse(name.len()), name.to_ascii_lowercase())).or_insert(alias);
        }
    }

    pub(super) fn in_text(&self, text: &str) -> String {
        self.aliases.iter().fold(text.to_owned(), |text, ((_, name), alias)| swap_name(&text, name, alias))
    }

    /// `text` without the inputs' paths and file names.
    pub(super) fn inputs_in(&self, text: &str) -> String {
        let spellings =
            self.inputs.iter().flat_map(|path| [Some(path.as_str()), components(path).next_back()]).flatten();
        spellings
            .filter(|name| name.contains(['/', '\\', '.']) && input(name) != *name)
            .fold(text.to_owned(), |text, name| swap_name(&text, name, &input(name)))
    }

    /// A path from the input's root, without the names of inputs, wrapper folders and inner archives.
    pub(super) fn in_file(&self, file: &str) -> String {
        let is_inputs = |part: &str| self.inputs.iter().any(|path| components(path).any(|name| name == part));
        let (mut parts, mut in_node) = (file.split('/').peekable(), false);
        let mut swapped = Vec::new();
        while let Some(part) = parts.next() {
            in_node =
                !part.ends_with('!') && (in_node || ["", "var", "etc", "run", "collect"].contains(&part));
            let is_wrapper = !in_node && parts.peek().is_some() && !COMMON_DIRECTORIES.contains(&part);
            swapped.push(match part.strip_suffix('!') {
                Some(archive) => input(archive) + "!",
                None if is_inputs(part) || is_wrapper => input(part),
                None => part.to_owned(),
            });
        }
        swapped.join("/")
    }
}

/// Swaps `name` where it stands whole. A pool called `system` is swapped only where a name is expected.
fn swap_name(text: &str, name: &str, alias: &str) -> String {
    let is_host = alias.starts_with("host-") && name != "proxy";
    let is_ordinary = !is_host && name.bytes().all(|b| b.is_ascii_alphabetic());
    let is_joined = |c: char| c.is_ascii_alphanumeric() || (is_ordinary && "-_".contains(c));
    let mut swapped = String::new();
    let mut copied = 0;
    for (start, _) in text.to_ascii_lowercase().match_indices(&name.to_ascii_lowercase()) {
        let (Some(before), Some(after)) = (text.get(..start), text.get(start + name.len()..)) else {
            continue;
        };
        let follows_time = before
            .strip_suffix(' ')
            .and_then(|head| head.rsplit(' ').next())
            .is_some_and(|word| word.matches(':').count() >= 2);
        let is_expected = (before.is_empty() && after.is_empty())
            || follows_time
            || ends_with_any(before, &INTRODUCTIONS)
            || after.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()));
        let is_dotted = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if !before.ends_with(is_joined)
            && !after.starts_with(is_joined)
            && (!is_ordinary || (is_expected && !is_dotted))
        {
            swapped.push_str(before.get(copied..).unwrap_or_default());
            swapped.push_str(alias);
            copied = start + name.len();
        }
    }
    swapped + text.get(copied..).unwrap_or_default()
}

fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !part.is_empty())
}

/// The alias of an input's path. A standard place, such as `/var/log` or `cluster-provision.log`, stays.
pub(super) fn input(path: &str) -> String {
    let patterns =
        || layout::places().iter().flat_map(|place| place.on_node.iter().flat_map(|name| components(name)));
    let is_standard = |part: &str| {
        COMMON_DIRECTORIES.contains(&part)
            || patterns().any(|pattern| pattern.replace('*', "").eq_ignore_ascii_case(part))
            || part.strip_suffix(".status").is_some_and(|number| number.parse::<u32>().is_ok())
    };
    if components(path).all(is_standard) { path.to_owned() } else { alias("input", path) }
}

/// The resource groups and resource names in Azure resource ids.
pub(super) fn resources(text: &str) -> String {
    replace(text, &RESOURCE, |found| {
        if let Some(group) = resource("resourceGroups", found.group(2)) {
            return Some(found.group(1).to_owned() + &group);
        }
        let path = found.group(4).replace("%2F", "/").replace("%2f", "/");
        let parts: Vec<&str> = components(&path).collect();
        let pairs = parts.chunks(2).map(|pair| match *pair {
            [kind, name] => format!("/{kind}/{}", resource(kind, name).as_deref().unwrap_or(name)),
            _ => format!("/{}", pair.concat()),
        });
        (!parts.is_empty()).then(|| found.group(3).to_owned() + &pairs.collect::<String>())
    })
}

/// The alias of a resource. Instance numbers, regions, extensions and nodes need none, or get theirs later.
fn resource(kind: &str, name: &str) -> Option<String> {
    let is_kind = |other: &str| kind.eq_ignore_ascii_case(other);
    let is_standard = ["locations", "extensions", "providers", "versions"].into_iter().any(is_kind);
    if is_standard || is_node(name) || name.bytes().all(|b| b.is_ascii_digit()) {
        None
    } else if is_kind("agentPools") {
        Some(pool(name))
    } else {
        Some(alias(if is_kind("resourceGroups") { "group" } else { "resource" }, name))
    }
}
