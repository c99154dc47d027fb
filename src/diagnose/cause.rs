//! Puts a ranked cause into words.

use super::facts::Facts;
use super::finding::Finding;
use super::judge::Judge;
use super::observation::Origin;
use super::rank::{Ranked, Root};
use super::standing::Standing;
use crate::logs::mask;
use crate::redact::Redacted;
use crate::report::{BriefCause, Category, Cause, Confidence, Evidence, Symptom};
use crate::rules::schema::{Advice, Kind, LogKind, Tier, names};
use crate::scan::Source;

/// A check that starts with one of these cannot run on Windows.
const LINUX_TOOLS: [&str; 6] = ["df", "du", "dmesg", "free", "journalctl", "systemctl"];

impl<'o, 'a> Judge<'o, 'a> {
    pub(super) fn cause(&self, ranked: &Ranked<'o, 'a>, is_first: bool) -> Cause {
        let proof = self.proof(ranked, is_first);
        match ranked.root {
            Root::Finding(ref finding) => {
                let cause = self.worded(&finding.rule.into(), &Facts::of(finding.lead), proof);
                let why = format!("{} {}", cause.why, self.reasoning(finding, ranked.on_path));
                let confidence = self.confidence(finding, ranked.on_path, is_first);
                Cause { why: Redacted::new(why.trim_end()), confidence, ..cause }
            }
            Root::Step(step) => {
                self.worded(&step.into(), &self.failed_command().map(Facts::of).unwrap_or_default(), proof)
            }
        }
    }

    /// The cause in a line, which costs far less than its proof.
    pub(super) fn brief_cause(&self, finding: &Finding<'_, '_>) -> BriefCause {
        BriefCause {
            rule: Redacted::new(&finding.rule.id),
            category: finding.rule.category,
            confidence: self.confidence(finding, false, true),
            title: self.with_node_facts(&Facts::of(finding.lead)).prose(&finding.rule.title),
        }
    }

    fn worded(&self, texts: &Advice<'_>, own_facts: &Facts, evidence: Vec<Evidence>) -> Cause {
        let is_advised = texts
            .fix
            .iter()
            .any(|fix| ["{replace", "{configure", "{retry"].iter().any(|it| fix.contains(it)));
        let facts =
            self.with_node_facts(own_facts).with_phrases_of(is_advised.then(|| self.product()).flatten());
        let subject = texts.subject.and_then(|name| Some((name, facts.get(name)?)));
        let subject =
            subject.map(
                |(name, value)| if matches!(name, "detail" | "command") { mask(value) } else { value.into() },
            );
        // Unknown failures are alike if their failing lines are.
        let failing_line = own_facts.get("detail").filter(|_| texts.category == Category::Unknown).map(mask);
        let next_check = self.check_on_windows(texts, &evidence).unwrap_or(texts.next_check);
        Cause {
            rule: Redacted::new(texts.id),
            category: texts.category,
            confidence: Confidence::Low,
            title: facts.prose(texts.title),
            subject: failing_line.or(subject).as_deref().map(Redacted::new),
            facts: own_facts.to_report(),
            why: facts.prose(texts.why),
            evidence,
            fix: texts.fix.iter().map(|fix| facts.advice(fix)).collect(),
            owner: Some(Redacted::new(texts.owner)),
            next_check: Some(facts.advice(next_check)),
            docs: texts.docs.iter().map(|link| Redacted::new(link)).collect(),
            actions: Vec::new(),
        }
    }

    /// A rule that serves both systems gives Linux's check. The grammar has one for Windows.
    fn check_on_windows(&self, texts: &Advice<'_>, evidence: &[Evidence]) -> Option<&'a str> {
        let is_for_linux = texts.next_check.split(' ').next().is_some_and(|it| LINUX_TOOLS.contains(&it));
        let has_drive = |quote: &Evidence| [r"C:\", r"c:\", r"D:\"].iter().any(|it| quote.text.contains(it));
        let is_windows = self.is_windows() || evidence.first().is_some_and(has_drive);
        let is_misplaced = is_for_linux && is_windows && !self.rules.catalogue.from_users.contains(texts.id);
        is_misplaced.then(|| self.rules.grammar().windows_check(texts.category))?
    }

    pub(super) fn with_node_facts(&self, own: &Facts) -> Facts {
        let mut facts = own.clone();
        let first_resolver =
            self.node.resolver.as_deref().and_then(|all| all.split(',').next()).map(Redacted::new);
        let code = self.outcome.code.map(|code| Redacted::new(&code.to_string()));
        for (name, value) in [
            ("node", &self.node.name),
            ("resolver", &first_resolver),
            ("proxy", &self.node.proxy),
            ("code", &code),
        ] {
            value.iter().for_each(|value| facts.add(name, value));
        }
        facts
    }

    /// High takes a line that shows the reason, on the path that failed. With no result, the logs must show how the
    /// node fared.
    fn confidence(&self, finding: &Finding<'_, '_>, on_path: bool, is_first: bool) -> Confidence {
        let (rule, lead) = (finding.rule, finding.lead);
        let is_proven = match self.outcome.step() {
            Some(step) => {
                // A code that points nowhere is accounted for by any fatal line in the node's own logs.
                let is_fatal = rule.kind == Kind::Fatal && lead.kind != LogKind::Message;
                let is_usual = step.category == rule.category
                    || step.also.contains(&rule.category)
                    || (step.category == Category::Unknown && is_fatal);
                on_path
                    && (lead.origin == Origin::FailedStep
                        || (is_first && lead.origin == Origin::Logged && is_usual))
            }
            None => {
                let is_firm = matches!(finding.standing, Standing::Uncleared | Standing::Persists);
                is_first && is_firm && self.life.is_known() && lead.origin == Origin::Logged
            }
        };
        let earned = match rule.tier {
            Tier::Specific if is_proven => Confidence::High,
            Tier::Specific | Tier::General if rule.category != Category::Unknown => Confidence::Medium,
            _ => Confidence::Low,
        };
        rule.confidence.map_or(earned, |most| earned.min(most))
    }

    /// Why the finding ranks where it does.
    fn reasoning(&self, finding: &Finding<'_, '_>, on_path: bool) -> String {
        let lead = finding.lead;
        match (lead.origin, self.outcome.step()) {
            _ if lead.source == Source::Trace => String::new(),
            (Origin::FailedStep, _) if lead.count > 1 => {
                "The step that ended the run kept failing this way.".into()
            }
            (Origin::FailedStep, _) => "This is in the step that ended the run.".into(),
            (_, Some(_)) if on_path => "That accounts for the failed provisioning.".into(),
            (_, Some(_)) => "This is a fault of its own, apart from the failed step.".into(),
            _ if finding.standing == Standing::NearOutage
                && lead.latest.is_some()
                && !lead.is_condition() =>
            {
                "It came as the node went down.".into()
            }
            _ => String::new(),
        }
    }

    /// What follows from `cause`, once per rule. Another reading of a line that it quotes is no news.
    pub(super) fn symptoms(&self, ranked: &Ranked<'o, 'a>, cause: &Cause) -> Vec<Symptom> {
        let mut symptoms: Vec<Symptom> = Vec::new();
        for finding in &ranked.symptoms {
            let is_quoted = ranked.finding().is_some_and(|root| {
                root.observations().any(|it| it.last.shares_line_with(finding.lead.last))
            });
            let is_command = matches!(finding.lead.name, names::FAILED_COMMAND | names::TIMED_OUT);
            let says_nothing =
                is_command || (finding.rule.category == Category::Unknown && finding.last_time().is_none());
            if !is_quoted && !says_nothing && symptoms.iter().all(|known| *known.rule != finding.rule.id) {
                symptoms.push(Symptom {
                    rule: Redacted::new(&finding.rule.id),
                    title: self
                        .with_node_facts(&Facts::of(finding.lead))
                        .prose(headline(&finding.rule.title)),
                    cause: cause.rule.clone(),
                    evidence: vec![finding.lead.quote(self.clock, self.all_neighbours)],
                });
            }
        }
        symptoms
    }
}

/// A title without the line that it goes on to quote.
pub(super) fn headline(title: &str) -> &str {
    title.split(": {detail").next().unwrap_or(title)
}
