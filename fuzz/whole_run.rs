//! What the targets for text share.

use std::sync::LazyLock;

use aks_triage::{Input, Rules, internals};

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::builtin().unwrap());

/// Takes `bytes`, as a file called `name`, from the scan to the rendered report.
pub fn diagnose_and_render(name: &str, bytes: &[u8]) {
    if let Ok(record) = internals::scan(&RULES, Input::bytes(name, bytes.into()), true) {
        let report = internals::diagnose(&RULES, &record, Some(&record)).unwrap();
        assert!(report.causes.iter().all(|cause| !cause.evidence.is_empty()));
        internals::render(&report);
    }
}
