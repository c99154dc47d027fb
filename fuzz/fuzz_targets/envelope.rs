//! Any bytes as a pasted error, from unwrapping to the rendered report.
#![no_main]

use std::sync::LazyLock;

use aks_triage::{Input, Rules, internals};

static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::builtin().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(record) = internals::scan(&RULES, Input::bytes("error.txt", bytes.into()), true) {
        let report = internals::diagnose(&RULES, &record, Some(&record));
        assert!(report.causes.iter().all(|cause| !cause.evidence.is_empty()));
        internals::render(&report);
    }
});
