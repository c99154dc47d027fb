//! Orders the findings, and puts each below whatever explains it.

use chrono::TimeDelta;

use super::finding::Finding;
use super::judge::Judge;
use super::observation::Origin;
use super::order::Traits;
use super::standing::LEAD_UP;
use crate::rules::schema::{Category, Scope, Step, Tier};
use crate::scan::Source;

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

impl<'o, 'a> Judge<'o, 'a> {
    /// The node's causes, and the faults that are a workload's own.
    pub(super) fn rank(
        &self,
        mut findings: Vec<Finding<'o, 'a>>,
    ) -> (Vec<Ranked<'o, 'a>>, Vec<Ranked<'o, 'a>>) {
        findings.sort_by_cached_key(|finding| self.traits(finding).key());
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
        let is_workloads =
            |it: &Ranked<'_, '_>| it.finding().is_some_and(|it| it.rule.scope == Scope::Workload);
        let (workload, mut ranked): (Vec<_>, Vec<_>) = ranked.into_iter().partition(is_workloads);
        ranked.sort_by_key(|it| !it.on_path);
        if let Some(step) = self.outcome.step().filter(|_| !ranked.iter().any(|it| it.on_path)) {
            ranked.insert(0, Ranked { root: Root::Step(step), on_path: true, symptoms: Vec::new() });
        }
        (self.fold_vague_causes(ranked), workload)
    }

    /// Whether `finding` can be why the provisioning step failed.
    pub(super) fn fits(&self, finding: &Finding<'_, '_>) -> bool {
        let Some(step) = self.outcome.step() else { return false };
        let (rule, lead) = (finding.rule, finding.lead);
        // Anything can use up the time.
        let is_open = step.category == Category::Unknown
            || (self.outcome.hit_time_limit() && rule.category != Category::Unknown);
        let is_plausible = is_open || step.category == rule.category || step.also.contains(&rule.category);
        match rule.tier {
            Tier::Specific if lead.source == Source::ErrorLine => {
                is_plausible || lead.origin == Origin::FailedStep
            }
            Tier::Specific => {
                is_plausible
                    || lead.origin == Origin::FailedStep
                    || self.outcome.trace.is_none()
                    || step.logs.contains(&lead.kind)
            }
            Tier::General => is_plausible,
            Tier::Symptom => false,
        }
    }

    pub(super) fn traits(&self, finding: &Finding<'_, '_>) -> Traits {
        let (rule, lead) = (finding.rule, finding.lead);
        Traits {
            tier: rule.tier,
            category: rule.category,
            fits_step: self.fits(finding),
            is_beside_the_point: self.outcome.failure.is_none()
                && self.life.never_joined
                && rule.scope > Scope::Startup,
            origin: lead.origin,
            last_time: finding.last_time(),
            position: lead.last.position(),
            count: finding.count(),
        }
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
            let is_proxy = cause.lead.fact("role").is_some_and(|role| role == "proxy");
            let any_host =
                cause.rule.overrides.explains_any_host.unwrap_or(!cause.rule.is_about_a_host() || is_proxy);
            if starts_in_time && (any_host || hosts.is_none_or(|(a, b)| a.eq_ignore_ascii_case(&b))) {
                return true;
            }
        }
        if cause.rule.scope == Scope::Workload || effect.rule.scope == Scope::Workload {
            return cause.rule.tier < effect.rule.tier && shares_a_line();
        }
        let both = |test: fn(&Finding<'_, '_>) -> bool| test(cause) && test(effect);
        cause.rule.tier < effect.rule.tier
            && (!effect.rule.explains(cause.rule) || shares_a_line())
            && (self.fits(cause) || !self.fits(effect))
            && (cause.rule.category == effect.rule.category
                || both(|it| it.lead.origin == Origin::FailedStep)
                || are_together(cause, effect)
                || shares_a_line())
    }

    /// Only the first cause may be vague: below it, a vague finding is one more symptom.
    fn fold_vague_causes(&self, ranked: Vec<Ranked<'o, 'a>>) -> Vec<Ranked<'o, 'a>> {
        let is_vague = |finding: &Finding<'_, '_>, first: &Ranked<'_, '_>| {
            finding.rule.tier == Tier::Symptom
                || finding.rule.category == Category::Unknown
                || (finding.rule.tier == Tier::General
                    && (self.outcome.failure.is_some()
                        || first.finding().is_some_and(|first| are_together(first, finding))))
        };
        let mut causes: Vec<Ranked<'o, 'a>> = Vec::new();
        for cause in ranked {
            match (causes.first_mut(), cause.root) {
                (Some(first), Root::Finding(finding)) if is_vague(&finding, first) => {
                    first.symptoms.extend([finding].into_iter().chain(cause.symptoms));
                }
                (_, root) => causes.push(Ranked { root, ..cause }),
            }
        }
        causes
    }
}

/// Whether the two began at about the same time; or, where one has no time, stand in the same file.
fn are_together(one: &Finding<'_, '_>, other: &Finding<'_, '_>) -> bool {
    match one.first_time().zip(other.first_time()) {
        Some((one, other)) => (one - other).abs() <= LEAD_UP,
        None => one.lead.last.file == other.lead.last.file,
    }
}

impl<'o, 'a> Ranked<'o, 'a> {
    /// Its own finding, and those that follow from it.
    pub(super) fn findings(&self) -> impl Iterator<Item = &Finding<'o, 'a>> {
        self.finding().into_iter().chain(&self.symptoms)
    }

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
