//! Any bytes as a pasted error, from unwrapping to the rendered report.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| aks_triage_fuzz::diagnose_and_render("error.txt", bytes));
