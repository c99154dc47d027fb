//! Any bytes as a provisioning trace, from its grammar to the rendered report.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| aks_triage_fuzz::diagnose_and_render(
    "cluster-provision.log",
    bytes
));
