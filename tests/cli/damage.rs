//! Damage costs only the damaged part, and never makes a node look well.

use aks_triage::report::Verdict;
use proptest::prelude::*;

use crate::support::{bundle, gist, node, paste, seeded, try_diagnose, zip};

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn no_truncation_of_a_bundle_makes_it_healthy(
        name in prop::sample::select(vec!["out-of-memory", "bad-node-label", "silent-proxy"]),
        rotation in 0_usize..12,
        kept in any::<prop::sample::Index>(),
    ) {
        let mut files = node(name);
        files.rotate_left(rotation);
        let mut bytes = zip(&files);
        bytes.truncate(kept.index(bytes.len()));
        let verdict = try_diagnose("aks_logs.zip", bytes).map(|report| report.verdict);
        prop_assert_ne!(verdict, Ok(Verdict::Healthy));
    }

    #[test]
    fn no_corruption_of_a_log_panics(
        file in any::<prop::sample::Index>(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..200),
    ) {
        let mut files = node("bad-node-label");
        let (_, bytes) = file.get_mut(&mut files);
        for (at, byte) in edits {
            *at.get_mut(bytes) = byte;
        }
        prop_assert!(bundle(&files).causes.iter().all(|cause| !cause.evidence.is_empty()));
    }
}

#[test]
fn a_zip_without_its_directory_gives_the_same_causes() {
    let files = node("silent-proxy");
    let mut bytes = zip(&files);
    bytes.truncate(bytes.len() - 200);
    let report = try_diagnose("aks_logs.zip", bytes).unwrap();
    assert_eq!(report.causes, bundle(&files).causes);
    assert_eq!(report.coverage.problems.len(), 1);
}

#[test]
fn a_lost_system_log_is_never_health() {
    let mut files = node("healthy");
    assert_eq!(gist(&bundle(&files)), "healthy 0");
    files.push(("var/log/syslog.2.gz".into(), b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xed\xc1".into()));
    assert_eq!(gist(&bundle(&files)), "inconclusive 0");
}

#[test]
fn json_of_any_depth_is_read() {
    let text = format!("{}\"terminated with exit status=52\"", "{\"a\":[".repeat(100_000));
    assert_eq!(gist(&paste(text)), "failed 52 step.api-lookup");
}

#[test]
fn a_cut_result_and_a_large_unknown_file_are_reported() {
    let mut files = node("healthy");
    files.retain(|(name, _)| !name.ends_with("provision.json"));
    files.extend([
        ("provision.json".into(), b"{\"ExitCode\": \"".into()),
        ("notes.txt".into(), b"word word\n".repeat(40_000)),
    ]);
    let report = bundle(&files);
    let lost: Vec<_> = report.coverage.problems.iter().map(|it| (it.file.as_str(), it.decisive)).collect();
    assert_eq!(
        (lost, report.verdict),
        (vec![("notes.txt", false), ("provision.json", true)], Verdict::Inconclusive)
    );
}
