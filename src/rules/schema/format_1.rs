//! Translates rule format 1, which users' files may still be in. Nothing else knows that format.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde::Deserialize;

use super::rule::{Company, Filter, Length, Overrides, Test};
use super::{Category, Confidence, Kind, LogKind, Rule, Scope, Step, Tier, template};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OldRule {
    id: String,
    category: Category,
    title: String,
    why: String,
    #[serde(default)]
    when: Vec<String>,
    #[serde(default)]
    patterns: Vec<String>,
    #[serde(default)]
    unless: Vec<String>,
    #[serde(default)]
    logs: Vec<LogKind>,
    #[serde(default)]
    programs: Vec<String>,
    #[serde(default)]
    inherits: Vec<String>,
    #[serde(default, rename = "where")]
    only: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    except: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    with: Vec<String>,
    counts: Option<Counts>,
    #[serde(default)]
    persists: Persistence,
    #[serde(default)]
    cleared_by: Vec<String>,
    #[serde(default)]
    explains: Vec<String>,
    #[serde(default)]
    any_host: bool,
    #[serde(default)]
    tier: Tier,
    verdict: Option<Verdict>,
    confidence: Option<Confidence>,
    fix: Vec<String>,
    owner: String,
    next_check: String,
    #[serde(default)]
    docs: Vec<String>,
    matches: Vec<String>,
    rejects: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Counts {
    Always,
    IfPersistent,
    IfStuck,
    IfFailing,
    IfUncleared,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Persistence {
    count: Option<u64>,
    seconds: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
    Failed,
    Degraded,
    Inconclusive,
}

impl From<OldRule> for Rule {
    fn from(old: OldRule) -> Self {
        let length = Length(TimeDelta::seconds(old.persists.seconds.unwrap_or(180).into()));
        let (kind, lasts) = match old.counts {
            None | Some(Counts::Always) => (Kind::Fatal, None),
            Some(Counts::IfUncleared) => (Kind::Fatal, Some(length)),
            Some(Counts::IfPersistent) => (Kind::State, Some(length)),
            Some(Counts::IfStuck) => (Kind::Wait, Some(length)),
            Some(Counts::IfFailing) => (Kind::Event, None),
        };
        let mut only = Filter::default();
        for (facts, test) in [(old.only, Test::Is as fn(String) -> Test), (old.except, Test::IsNot)] {
            for (name, values) in facts {
                only.0.entry(name).or_default().extend(values.into_iter().map(test));
            }
        }
        let at_any_time = Some(Length(TimeDelta::MAX));
        Self {
            id: old.id,
            category: old.category,
            kind,
            scope: match old.verdict {
                None | Some(Verdict::Failed) => Scope::Startup,
                Some(Verdict::Degraded) => Scope::Node,
                Some(Verdict::Inconclusive) => Scope::Unsettled,
            },
            tier: old.tier,
            when: old.when,
            confirms: Vec::new(),
            patterns: old.patterns,
            unless: old.unless,
            logs: old.logs,
            programs: old.programs,
            only,
            with: (!old.with.is_empty()).then_some(Company { any: old.with, within: at_any_time }),
            lasts,
            cleared_by: old.cleared_by,
            explains: old.explains,
            confidence: old.confidence,
            subject: first_fact(&old.title),
            title: old.title,
            why: old.why,
            fix: old.fix,
            owner: old.owner,
            next_check: old.next_check,
            docs: old.docs,
            matches: old.matches,
            rejects: old.rejects,
            overrides: Overrides {
                times: old.persists.count.or(Some(3)),
                explains_any_host: Some(old.any_host),
                inherits: Some(old.inherits),
            },
        }
    }
}

pub(super) fn give_subject(step: &mut Step) {
    step.subject = step.subject.take().or_else(|| first_fact(&step.title));
}

fn first_fact(title: &str) -> Option<String> {
    template::placeholders(title).first().map(|placeholder| placeholder.name.into())
}
