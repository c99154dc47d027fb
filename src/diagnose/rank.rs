//! Orders the findings, and puts each below whatever explains it.

use std::cmp::Reverse;

use chrono::TimeDelta;

use super::Case;
use super::finding::Finding;
use super::observation::Origin;
use crate::rules::schema::{Category, Impact, Step, Tier};

/// Logs are written a little out of order, so a symptom may seem to start this much before its cause.
const DISORDER: TimeDelta = TimeDelta::minutes(10);
/// Explaining is quadratic, and no report is better for more.
const MOST_FINDINGS: usize = 200;

/// A root cause, and what follows from it.
pub(super) struct Ranked<'o, 'a> {
    pub root: Root<'o, 'a>,
    /// Whether it accounts for the failed provisioning step.
    pub on_path: bool,
    pub symptoms: Vec<Finding<'o, 'a>>,
}

pub(super) enum Root<'o, 'a> {
    Finding(Finding<'o, 'a>),
    /// Nothing shows why the step failed.
    Step(&'a Step),
}

impl<'o, 'a> Case<'o, 'a> {
    pub(super) fn rank(&self, mut findings: Vec<Finding<'o, 'a>>) -> Vec<Ranked<'o, 'a>> {
        findings.sort_by_cached_key(|finding| self.order(finding));
        findings.truncate(MOST_FINDINGS);
        let roots = self.roots(&findings);
        let mut ranked: Vec<Ranked<'o, 'a>> = Vec::new();
        for (index, finding) in findings.iter().enumerate().filter(|(index, _)| roots[*index] == *index) {
            let symptoms = (0..findings.len()).filter(|&other| other != index && roots[other] == index);
            let symptoms: Vec<_> = symptoms.map(|other| findings[other].clone()).collect();
            // A cause takes the place of what it explains.
            let on_path = [finding]
                .into_iter()
                .chain(symptoms.iter().filter(|it| it.lead.origin == Origin::FailedStep))
                .any(|it| self.fits(it));
            match ranked.iter_mut().find_map(|it| it.for_rule(&finding.rule.id)) {
                Some((same_rule, its_symptoms)) => {
                    same_rule.others.extend(finding.observations());
                    its_symptoms.extend(symptoms);
                }
                None => ranked.push(Ranked { root: Root::Finding(finding.clone()), on_path, symptoms }),
            }
        }
        ranked.sort_by_key(|it| !it.on_path);
        if let Some(step) = self.outcome.step().filter(|_| !ranked.iter().any(|it| it.on_path)) {
            ranked.insert(0, Ranked { root: Root::Step(step), on_path: true, symptoms: Vec::new() });
        }
        self.fold_vague_causes(ranked)
    }

    /// Whether `finding` can be why the provisioning step failed.
    fn fits(&self, finding: &Finding<'_, '_>) -> bool {
        let Some(step) = self.outcome.step() else { return false };
        let (rule, lead) = (finding.rule, finding.lead);
        // Anything can use up the time.
        let is_open = step.category == Category::Unknown
            || (self.outcome.hit_time_limit() && rule.category != Category::Unknown);
        let is_plausible = is_open || step.category == rule.category || step.also.contains(&rule.category);
        match rule.tier {
            Tier::Specific => {
                is_plausible
                    || lead.origin == Origin::FailedStep
                    || lead.in_excerpt
                    || step.logs.contains(&lead.kind)
            }
            Tier::General => is_plausible,
            Tier::Symptom => false,
        }
    }

    /// On the path that failed; specific before general; then the earlier stage of the boot.
    fn order(&self, finding: &Finding<'_, '_>) -> impl Ord + use<> {
        let (rule, lead) = (finding.rule, finding.lead);
        // On a node that never ran, what stops it goes before what merely ails it. An excerpt is all about one thing.
        let merely_ails = self.outcome.failure.is_none()
            && self.life.ready.is_none()
            && !lead.in_excerpt
            && rule.verdict != Impact::Failed;
        let vagueness = (
            rule.tier == Tier::Symptom,
            !self.fits(finding),
            rule.category == Category::Unknown,
            merely_ails,
            rule.tier,
        );
        let place = (lead.origin != Origin::FailedStep, lead.origin == Origin::Passed);
        (
            vagueness,
            place,
            rule.category,
            Reverse(finding.last_time()),
            Reverse(lead.last.position()),
            Reverse(finding.count()),
        )
    }

    /// For each finding, the index of the one at the top of its chain of explanations.
    fn roots(&self, findings: &[Finding<'o, 'a>]) -> Vec<usize> {
        let mut roots: Vec<usize> = (0..findings.len()).collect();
        for (index, finding) in findings.iter().enumerate() {
            // Passing over a finding's own symptoms keeps the chains free of circles.
            let cause = (0..findings.len())
                .find(|&other| roots[other] != index && self.explains(&findings[other], finding));
            if let Some(root) = cause.map(|cause| roots[cause]) {
                roots.iter_mut().filter(|it| **it == index).for_each(|it| *it = root);
            }
        }
        roots
    }

    fn explains(&self, cause: &Finding<'_, '_>, effect: &Finding<'_, '_>) -> bool {
        let shares_a_line = || cause.shares_a_line_with(effect);
        // Of two readings of one line, the more specific is the cause.
        if cause.rule.explains(effect.rule) && !(cause.rule.tier > effect.rule.tier && shares_a_line()) {
            let starts_in_time = cause
                .first_time()
                .zip(effect.first_time())
                .is_none_or(|(cause, effect)| cause - effect <= DISORDER);
            let hosts = cause.lead.fact("host").zip(effect.lead.fact("host"));
            if starts_in_time
                && (cause.rule.any_host || hosts.is_none_or(|(a, b)| a.eq_ignore_ascii_case(&b)))
            {
                return true;
            }
        }
        let both = |test: fn(&Finding<'_, '_>) -> bool| test(cause) && test(effect);
        cause.rule.tier < effect.rule.tier
            && (!effect.rule.explains(cause.rule) || shares_a_line())
            && (self.fits(cause) || !self.fits(effect))
            && (cause.rule.category == effect.rule.category
                || both(|it| it.lead.origin == Origin::FailedStep)
                || both(|it| it.lead.in_excerpt)
                || shares_a_line())
    }

    /// Only the first cause may be vague: below it, a vague finding is one more symptom.
    fn fold_vague_causes(&self, ranked: Vec<Ranked<'o, 'a>>) -> Vec<Ranked<'o, 'a>> {
        let is_vague = |finding: &Finding<'_, '_>| {
            finding.rule.tier == Tier::Symptom
                || finding.rule.category == Category::Unknown
                || (finding.rule.tier == Tier::General
                    && (self.outcome.failure.is_some() || finding.lead.in_excerpt))
        };
        let mut causes: Vec<Ranked<'o, 'a>> = Vec::new();
        for cause in ranked {
            match (causes.first_mut(), cause.root) {
                (Some(first), Root::Finding(finding)) if is_vague(&finding) => {
                    first.symptoms.extend([finding].into_iter().chain(cause.symptoms));
                }
                (_, root) => causes.push(Ranked { root, ..cause }),
            }
        }
        causes
    }
}

impl<'o, 'a> Ranked<'o, 'a> {
    pub(super) fn finding(&self) -> Option<&Finding<'o, 'a>> {
        if let Root::Finding(finding) = &self.root { Some(finding) } else { None }
    }

    fn for_rule(&mut self, id: &str) -> Option<(&mut Finding<'o, 'a>, &mut Vec<Finding<'o, 'a>>)> {
        match &mut self.root {
            Root::Finding(finding) if finding.rule.id == id => Some((finding, &mut self.symptoms)),
            _ => None,
        }
    }
}
