//! An error line as the grammar reads it, in the shape of a rule, so that it is judged and worded like one.

use crate::logs::errors::Severity;
use crate::rules::grammar::{Author, Grammar, Rank, Reading};
use crate::rules::schema::grammar::{self, Precision, Product, Program};
use crate::rules::schema::{Confidence, Rule, Scope, Tier};
use crate::scan::Example;

/// What surrounds a line: the product that made the node, its system, and the program that a paste is about.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    pub product: Option<&'a Product>,
    pub is_windows: bool,
    pub speaker: Option<&'a Program>,
}

#[derive(Clone, Debug)]
pub(super) struct Read {
    pub rule: Rule,
    /// The line, with the facts that the rule's texts use.
    pub line: Example,
    pub rank: (Rank, Severity),
    /// False for what is routine, or from a program that the node does not depend on.
    pub matters: bool,
    pub is_routine: bool,
    /// For an error of a kind that healthy nodes log daily: the rule to give if nothing shows that it did harm.
    pub unsettled: Option<Rule>,
    pub speaker: Option<String>,
}

impl Read {
    pub(super) fn of(
        grammar: Grammar<'_>,
        line: &Example,
        author: Author<'_>,
        setting: Setting<'_>,
    ) -> Option<Self> {
        let (severity, program) = (line.severity()?, line.program());
        let message = line.whole_error();
        let as_named = || grammar.read(program.as_deref(), &message);
        let reading = match author {
            Author::Outsider(author) => grammar.read_as(author, &message),
            Author::Node(_) if program.is_some() => as_named()?,
            Author::Node(in_pod) => as_named()?.or_from(in_pod.or(setting.speaker)),
            Author::Unknown => {
                let reading = as_named()?;
                let is_anyones = reading.scope() == grammar::Scope::Node && reading.category().is_anyones();
                let author = grammar.unknown_author().filter(|_| is_anyones);
                author.map_or(reading, |author| grammar.read_as(author, &message))
            }
        };
        let is_stated = severity > Severity::Mention || reading.precision() == Precision::Exact;
        // The kubelet and systemd log errors all day, so one of theirs must at least say how it failed.
        let is_chatter = severity < Severity::Fatal
            && reading.mode.is_none()
            && reading
                .speaker
                .is_some_and(|it| it.depth == 0 && it.scope == grammar::Scope::Node && !it.sets_up);
        let rule = as_rule(&reading, severity, setting);
        // An event or a command's answer reaches a person because something failed. A line in a log need not.
        let is_only_logged = severity == Severity::Error && (line.stamp.is_some() || program.is_some());
        let is_everyday = is_only_logged && rule.scope == Scope::Node && reading.is_everyday();
        Some(Self {
            unsettled: is_everyday.then(|| unsettled(rule.clone())),
            is_routine: severity < Severity::Fatal && reading.scope() == grammar::Scope::Routine,
            rule,
            line: line.about(reading.facts(), reading.clause.clone()),
            rank: (reading.rank(), severity),
            matters: is_stated && !is_chatter && reading.scope() > grammar::Scope::Bystander,
            speaker: reading.speaker.map(|speaker| speaker.name.clone()),
        })
    }
}

fn unsettled(mut rule: Rule) -> Rule {
    rule.why.push_str(" Healthy nodes log such errors too, and nothing here shows that this one did harm.");
    rule.fix.insert(0, "Act only if the node is NotReady, its pods fail or the error keeps coming.".into());
    Rule { scope: Scope::Unsettled, ..rule }
}

fn as_rule(reading: &Reading<'_>, severity: Severity, setting: Setting<'_>) -> Rule {
    let wording = reading.wording(setting.product, setting.is_windows);
    Rule {
        id: reading.id().into(),
        category: reading.category(),
        scope: match reading.scope() {
            grammar::Scope::Workload => Scope::Workload,
            grammar::Scope::Request => Scope::Request,
            _ if severity == Severity::Fatal || reading.stops_setup() => Scope::Startup,
            _ => Scope::Node,
        },
        tier: match reading.precision() {
            Precision::Exact => Tier::Specific,
            Precision::General => Tier::General,
            Precision::Vague => Tier::Symptom,
        },
        confidence: Some(Confidence::Medium),
        subject: reading.object.is_some().then(|| "object".into()),
        title: wording.title,
        why: wording.why,
        fix: wording.fix,
        owner: wording.owner.into(),
        next_check: wording.next_check,
        docs: wording.docs.to_vec(),
        ..Rule::event()
    }
}
