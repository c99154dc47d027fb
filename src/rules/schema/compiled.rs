//! A catalogue with its indexes, as a run uses it. For the built-in rules, the build makes it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::grammar::{Mode, Product, Program, Tables, Xid};
use super::prefilter::{Literal, Prefilter, shape_of};
use super::{
    Action, Catalogue, Endpoint, Harmless, Literals, LogKind, NeededHost, Outage, Packed, PackedList, Rule,
    Signal, Step,
};

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Compiled {
    pub rules: PackedList<Rule>,
    pub outages: Packed<Vec<Outage>>,
    pub harmless: Packed<Vec<Harmless>>,
    pub steps: Packed<Vec<Step>>,
    pub endpoints: Packed<Vec<Endpoint>>,
    pub grammar: PackedTables,
    pub actions: Packed<Vec<Action>>,
    pub needed_hosts: Packed<Vec<NeededHost>>,
    pub origins: Packed<BTreeMap<String, String>>,
    pub in_format_1: BTreeSet<String>,
    pub from_users: BTreeSet<String>,
    /// The title of each milestone of a healthy boot.
    pub milestones: BTreeMap<u32, String>,
    /// The hash of an observation's name and the index of a rule that it can fire, sorted.
    triggers: Vec<(u64, usize)>,
}

/// The grammar's tables, each unpacked when it is needed. Many a run needs only the products.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct PackedTables {
    pub programs: Packed<Vec<Program>>,
    pub modes: Packed<Vec<Mode>>,
    pub products: Packed<Vec<Product>>,
    pub xids: Packed<Vec<Xid>>,
}

impl From<Tables> for PackedTables {
    fn from(Tables { programs, modes, products, xids }: Tables) -> Self {
        Self { programs: programs.into(), modes: modes.into(), products: products.into(), xids: xids.into() }
    }
}

/// Every pattern, and the prefilter for them.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Patterns {
    /// In the order of their signals.
    pub all: PackedList<Pattern>,
    /// For each signal, whether healthy nodes print its lines too.
    pub harmless_signals: Vec<bool>,
    pub prefilter: Prefilter,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pattern {
    pub signal: usize,
    /// The kinds of log that it applies to.
    pub logs: LogKinds,
    pub source: String,
    pub literals: Literals,
}

/// A bit for each kind of log.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct LogKinds(pub(super) u32);

impl LogKinds {
    fn of(signal: &Signal) -> Self {
        let named = signal.logs.iter().fold(0, |bits, kind| bits | 1 << *kind as u32);
        let usual = !(1 << LogKind::Config as u32 | 1 << LogKind::State as u32);
        Self(1 << LogKind::Message as u32 | if signal.logs.is_empty() { usual } else { named })
    }

    pub(crate) fn has(self, kind: LogKind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }
}

/// The entries; the written signals, then the implied ones; and their patterns.
pub(crate) type Parts = (Compiled, PackedList<Signal>, Patterns);

impl Catalogue {
    pub(crate) fn compile(mut self) -> Parts {
        let mut signals = std::mem::take(&mut self.signals);
        signals.extend(self.implied_signals());
        let patterns = self.patterns(&signals);
        let names = self.rules.iter().map(|rule| rule.when.iter().chain([&rule.id]));
        let triggers: BTreeSet<_> =
            names.enumerate().flat_map(|(index, names)| names.map(move |name| (hash(name), index))).collect();
        let compiled = Compiled {
            rules: self.rules.into(),
            outages: self.outages.into(),
            harmless: self.harmless.into(),
            steps: self.steps.into(),
            endpoints: self.endpoints.into(),
            grammar: self.grammar.into(),
            actions: self.actions.into(),
            needed_hosts: self.needed_hosts.into(),
            origins: self.origins.into(),
            in_format_1: self.in_format_1,
            from_users: self.from_users,
            milestones: signals.iter().filter_map(|it| Some((it.milestone?, it.event.clone()?))).collect(),
            triggers: triggers.into_iter().collect(),
        };
        (compiled, signals.into(), patterns)
    }

    fn patterns(&self, signals: &[Signal]) -> Patterns {
        let mut all = Vec::new();
        for (index, signal) in signals.iter().enumerate() {
            let logs = LogKinds::of(signal);
            for (source, literals) in signal.patterns.iter().filter_map(|it| self.literals.get_key_value(it))
            {
                all.push(Pattern { signal: index, logs, source: source.clone(), literals: literals.clone() });
            }
        }
        let sought = all.iter().enumerate().flat_map(|(pattern, it)| {
            it.literals.sought.iter().map(move |text| Literal {
                text: shape_of(text.as_bytes()),
                pattern,
                logs: it.logs,
            })
        });
        let prefilter = Prefilter::new(sought.collect());
        let harmless_signals =
            signals.iter().map(|signal| self.harmless.iter().any(|line| line.id == signal.id)).collect();
        Patterns { all: all.into(), harmless_signals, prefilter }
    }
}

impl Compiled {
    /// In their order, the rules that observations with these names may fire.
    pub(crate) fn rules_fired_by<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
    ) -> impl Iterator<Item = &Rule> {
        let with_name = |name: u64| {
            let from = &self.triggers[self.triggers.partition_point(|(known, _)| *known < name)..];
            from.iter().take_while(move |(known, _)| *known == name).map(|(_, index)| *index)
        };
        names
            .map(hash)
            .flat_map(with_name)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|index| &*self.rules[index])
    }
}

/// The build and the program come from one compiler, so they agree on it.
fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}
