//! `aks-triage explain WHAT`

use super::args::Format;
use super::output::Output;
use super::{Common, Failure, Status};
use crate::render;

pub(super) fn run(what: &str, common: &Common) -> Status {
    common.require_format("an explanation", &[Format::Text])?;
    let (rules, output) = (common.load_rules()?, Output::open(common, &[])?);
    let text = render::manual::explain(what, rules, output.style).ok_or_else(|| {
        Failure(format!(
            "'{what}' is no known exit code, error name or rule; aks-triage rules list shows the rules"
        ))
    })?;
    output.finish(&text).map(|()| 0)
}
