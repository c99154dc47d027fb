//! Rule files, read and merged. A later entry replaces or switches off an earlier one with its id.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::de::{DeArray, DeTable, DeValue, Deserializer, ValueDeserializer};

use super::format_1::{self, OldRule};
use super::{Endpoint, Harmless, Literals, LogKind, Outage, Rule, RuleFile, Signal, Step, names, validate};

const FORMAT_VERSION: u32 = 2;

/// Every entry in force.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Catalogue {
    pub signals: Vec<Signal>,
    pub rules: Vec<Rule>,
    pub outages: Vec<Outage>,
    pub harmless: Vec<Harmless>,
    pub steps: Vec<Step>,
    pub endpoints: Vec<Endpoint>,
    pub grammar: super::grammar::Tables,
    pub actions: Vec<super::Action>,
    pub needed_hosts: Vec<super::NeededHost>,
    /// `file:line` of each id.
    pub origins: BTreeMap<String, String>,
    /// Names that were replaced or switched off. Other entries may still mention them.
    pub retired: BTreeSet<String>,
    /// Entries whose format did not yet ask for an example of each pattern.
    pub in_format_1: BTreeSet<String>,
    /// Entries from files that were added to the built-in ones.
    pub from_users: BTreeSet<String>,
    /// By pattern.
    pub literals: BTreeMap<String, Literals>,
}

impl Catalogue {
    /// Adds every `.toml` file under `dir`, and validates the result. Errors start with `file:line`.
    pub(crate) fn add_dir(&mut self, dir: &Path) -> Result<(), String> {
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(dir).follow_links(true).sort_by_file_name() {
            let entry = entry.map_err(|error| format!("cannot read the rules: {error}"))?;
            if entry.file_type().is_file()
                && entry.path().extension().is_some_and(|found| found.eq_ignore_ascii_case("toml"))
            {
                let name = entry.path().display().to_string().replace('\\', "/");
                let text =
                    std::fs::read_to_string(entry.path()).map_err(|error| format!("{name}: {error}"))?;
                files.push((name, text));
            }
        }
        if files.is_empty() {
            return Err(format!("{} holds no .toml file; name a folder of rule files", dir.display()));
        }
        self.add_files(&files)
    }

    /// Adds files given as name and text. Within them an id may stand only once.
    pub(crate) fn add_files(&mut self, files: &[(String, String)]) -> Result<(), String> {
        let (mut seen, are_users) = (BTreeMap::new(), !self.origins.is_empty());
        for (name, text) in files {
            let (mut file, headings) = parse(name, text)?;
            for program in file.program.iter_mut().filter(|_| are_users) {
                program.is_added = self.grammar.programs.iter().all(|it| it.id != program.id || it.is_added);
            }
            for Heading { id, origin, enabled, is_bare } in headings {
                if let Some(earlier) = seen.insert(id.clone(), origin.clone()) {
                    return Err(format!("{origin}: the id '{id}' is already used at {earlier}"));
                }
                if !enabled && !self.origins.contains_key(&id) {
                    if is_bare {
                        return Err(format!(
                            "{origin}: there is no '{id}' to switch off; `rules list` gives the ids"
                        ));
                    }
                    self.retired.insert(id.clone());
                }
                self.retire(&id);
                if file.version != Some(FORMAT_VERSION) {
                    self.in_format_1.insert(id.clone());
                }
                self.from_users.extend(are_users.then(|| id.clone()));
                self.origins.insert(id, origin);
            }
            self.signals.extend(file.signal);
            self.rules.extend(file.rule);
            self.outages.extend(file.outage);
            self.harmless.extend(file.harmless);
            self.steps.extend(file.step);
            self.endpoints.extend(file.endpoint);
            self.grammar.programs.extend(file.program);
            self.grammar.modes.extend(file.mode);
            self.grammar.products.extend(file.product);
            self.grammar.xids.extend(file.xid);
            self.actions.extend(file.action);
            self.needed_hosts.extend(file.needed_host);
        }
        validate::entries(self, |id| seen.contains_key(id))
    }

    fn retire(&mut self, id: &str) {
        if self.origins.contains_key(id) {
            let emitted = self.signals.iter().filter(|signal| signal.id == id).map(Signal::observation);
            self.retired.extend(emitted.chain([id]).map(String::from));
            self.signals.retain(|signal| signal.id != id);
            self.rules.retain(|rule| rule.id != id);
            self.outages.retain(|outage| outage.id != id);
            self.harmless.retain(|harmless| harmless.id != id);
            self.steps.retain(|step| step.id != id);
            self.endpoints.retain(|endpoint| endpoint.id != id);
            self.grammar.retire(id);
            self.actions.retain(|action| action.id != id);
            self.needed_hosts.retain(|host| host.id != id);
        }
    }

    /// The signals that the patterns of rules, harmless lines and steps are shorthand for.
    pub(crate) fn implied_signals(&self) -> Vec<Signal> {
        let signal = |id: &String, patterns: &Vec<String>, logs: &[LogKind]| Signal {
            id: id.clone(),
            patterns: patterns.clone(),
            logs: logs.to_vec(),
            ..Signal::default()
        };
        let rules = self.rules.iter().map(|rule| Signal {
            unless: rule.unless.clone(),
            programs: rule.programs.clone(),
            inherits: rule.inherits(),
            opens_trace: [&rule.title, &rule.why].iter().any(|text| text.contains("{culprit")),
            ..signal(&rule.id, &rule.patterns, &rule.logs)
        });
        let harmless = self.harmless.iter().map(|line| signal(&line.id, &line.patterns, &line.logs));
        let steps = self.steps.iter().map(|step| Signal {
            emits: Some(names::WORDING.into()),
            ..signal(&step.id, &step.wording, &[LogKind::Status])
        });
        rules.chain(harmless).chain(steps).filter(|signal| !signal.patterns.is_empty()).collect()
    }
}

/// Where an entry stands, and whether it is switched on.
struct Heading {
    id: String,
    origin: String,
    enabled: bool,
    /// Whether it has no more than an id, and so can only mean another entry.
    is_bare: bool,
}

fn parse(name: &str, text: &str) -> Result<(RuleFile, Vec<Heading>), String> {
    let text = text.trim_start_matches('\u{feff}');
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let at = |offset: usize| format!("{name}:{}", line_ends.partition_point(|end| *end < offset) + 1);
    let located = |error: toml::de::Error| {
        format!("{}: {}", at(error.span().map_or(0, |span| span.start)), error.message())
    };
    let mut document = DeTable::parse(text).map_err(located)?;
    let version = document.get_ref().get("version").and_then(|it| it.get_ref().as_integer());
    let is_current = match version.map_or(Ok(1), |version| version.as_str().parse()) {
        Ok(version @ 1..=FORMAT_VERSION) => version == FORMAT_VERSION,
        _ => {
            return Err(format!(
                "{name}:1: this release reads rule formats 1 and {FORMAT_VERSION}; upgrade aks-triage"
            ));
        }
    };
    let (mut headings, mut old_rules) = (Vec::new(), Vec::new());
    for (kind, section) in document.get_mut().iter_mut() {
        let DeValue::Array(entries) = section.get_mut() else { continue };
        let mut kept = DeArray::new();
        for mut entry in std::mem::replace(entries, DeArray::new()) {
            let origin = at(entry.span().start);
            let mut enabled = true;
            if let DeValue::Table(table) = entry.get_mut() {
                if let Some(value) = table.remove("enabled") {
                    enabled =
                        value.get_ref().as_bool().ok_or(format!("{origin}: enabled is true or false"))?;
                }
                let id = table.get("id").and_then(|id| id.get_ref().as_str());
                let id = id.ok_or(format!("{origin}: this entry needs an id"))?.to_string();
                headings.push(Heading { id, origin, enabled, is_bare: table.len() == 1 });
            }
            let is_old_rule =
                !is_current && kind.get_ref() == "rule" && entry.get_ref().get("kind").is_none();
            if enabled && is_old_rule {
                old_rules
                    .push(Rule::from(OldRule::deserialize(ValueDeserializer::from(entry)).map_err(located)?));
            } else if enabled {
                kept.push(entry);
            }
        }
        *entries = kept;
    }
    let mut file = RuleFile::deserialize(Deserializer::from(document)).map_err(located)?;
    if !is_current {
        file.rule.extend(old_rules);
        file.step.iter_mut().for_each(format_1::give_subject);
    }
    Ok((file, headings))
}
