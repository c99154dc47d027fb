//! Any bytes as an export: every line that comes out is from a line that went in.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_, origins) = aks_triage::internals::records(bytes).unwrap();
    let lines = 1 + bytes.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count() as u64;
    assert!(origins.iter().all(|line| (1..=lines).contains(line)));
});
