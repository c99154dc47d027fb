//! `aks-triage explain WHAT`

use super::common::{Common, Format};
use super::output::Output;
use super::status::{Failure, Status};
use crate::render::manual;
use crate::search;

pub(super) fn run(what: &str, common: &Common) -> Status {
    common.require_format("an explanation", &[Format::Text])?;
    let (rules, output) = (common.load_rules()?, Output::open(common, &[])?);
    // An unknown code or error name has no meaning that a search could find.
    let is_code = what.trim().parse::<u64>().is_ok() || what.trim().to_uppercase().starts_with("ERR_");
    let found = || manual::found(&search::search(what, rules), rules, output.style).filter(|_| !is_code);
    let text = manual::explain(what, rules, output.style).or_else(found).ok_or_else(|| {
        Failure(format!(
            "'{what}' is no known exit code, error name or rule, and no rule has those words; \
             aks-triage rules list shows the rules"
        ))
    })?;
    output.finish(&text).map(|()| 0)
}
