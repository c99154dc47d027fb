//! The texts that a rule and a step both have.

use super::{Category, Rule, Step};

#[derive(Clone, Copy)]
pub(crate) struct Advice<'a> {
    pub id: &'a str,
    pub category: Category,
    pub subject: Option<&'a str>,
    pub title: &'a str,
    pub why: &'a str,
    pub fix: &'a [String],
    pub owner: &'a str,
    pub next_check: &'a str,
    pub docs: &'a [String],
}

impl<'a> From<&'a Rule> for Advice<'a> {
    fn from(Rule { id, category, subject, title, why, fix, owner, next_check, docs, .. }: &'a Rule) -> Self {
        Self {
            id,
            category: *category,
            subject: subject.as_deref(),
            title,
            why,
            fix,
            owner,
            next_check,
            docs,
        }
    }
}

impl<'a> From<&'a Step> for Advice<'a> {
    fn from(Step { id, category, subject, title, why, fix, owner, next_check, docs, .. }: &'a Step) -> Self {
        Self {
            id,
            category: *category,
            subject: subject.as_deref(),
            title,
            why,
            fix,
            owner,
            next_check,
            docs,
        }
    }
}
