//! Any text as the collector's listings: every proof is a part of the text.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    assert!(aks_triage::internals::state(&text).into_iter().all(|proof| text.get(proof).is_some()));
});
