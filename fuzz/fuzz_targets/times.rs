//! Any bytes as the start of a log line.
#![no_main]

libfuzzer_sys::fuzz_target!(|line: &[u8]| {
    aks_triage::internals::times(line);
    aks_triage::internals::address(line);
});
