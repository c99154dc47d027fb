//! Any bytes as a zip that has lost its directory.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = aks_triage::internals::salvage_zip(bytes);
});
