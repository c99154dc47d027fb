//! Any bytes as a binary journal.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = aks_triage::internals::journal(bytes, 16 << 20);
});
