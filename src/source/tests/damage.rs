//! Damage costs only the damaged part, and never passes in silence.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

/// Its last entry is a zip, whose directory is the last one in the file once the outer one is cut off.
fn bundle(style: Style, lines: u32) -> Vec<u8> {
    let log = log_lines(lines);
    let inner = style.zip(&[("messages", &log)]);
    style.zip(&[
        ("syslog", &log),
        ("a.sh", &log),
        ("dmesg", b""),
        ("kern.log.1.gz", &gzip(&log)),
        ("in.zip", &inner),
    ])
}

/// Every stream of a cut input starts like the whole one, and any loss of a log is decisive.
#[track_caller]
fn assert_cut_is_reported(whole: &Outcome, cut: &[u8]) {
    let Ok(outcome) = read_bytes("logs", cut) else { return };
    assert!(!outcome.problems.is_empty(), "cut at {}", cut.len());
    // A few bytes of a signature pass for text.
    for (name, bytes) in outcome.files.iter().filter(|(_, bytes)| bytes.len() >= 4) {
        assert!(whole.files[name].starts_with(bytes), "{name}, cut at {}", cut.len());
    }
    let is_decisive = outcome.problems.iter().any(|problem| problem.decisive);
    assert!(is_decisive || outcome.files == whole.files, "cut at {}", cut.len());
}

#[test]
fn every_cut_of_a_small_zip_is_reported() {
    for style in Style::all() {
        let zip = bundle(style, 3);
        let whole = read_zip(&zip).unwrap();
        assert_eq!((whole.files.len(), whole.problems.len()), (4, 0));
        (4..zip.len()).for_each(|len| assert_cut_is_reported(&whole, &zip[..len]));
    }
}

#[test]
fn a_cut_zip_keeps_all_that_came_before_the_cut() {
    let log = log_lines(9000);
    for style in Style::all() {
        let zip = style.zip(&[("syslog", &log), ("messages", &log)]);
        let outcome = read_zip(&zip[..zip.len() * 3 / 4]).unwrap();
        assert_eq!(outcome.files["syslog"], log);
        assert!(outcome.files["messages"].len() > log.len() * 4 / 10, "{style:?}");
        assert!(outcome.losses().contains(&("logs.zip", true)));
    }
}

#[test]
fn a_cut_in_the_directory_loses_no_file() {
    let zip = zip_of(&[("syslog", b"one\n")]);
    let directory = find(&zip, b"PK\x01\x02");
    assert_eq!(read_zip(&zip[..directory + 10]).unwrap().losses(), [("logs.zip", false)]);
    // Without the start of the directory, nothing shows that the last entry was the last.
    assert_eq!(read_zip(&zip[..directory]).unwrap().losses(), [("logs.zip", true)]);
}

#[test]
fn the_entry_that_a_killed_writer_left_unsized_is_read() {
    let log = log_lines(100);
    let mut zip = zip_of(&[("syslog", &log)]);
    zip.truncate(find(&zip, b"PK\x01\x02"));
    patch(&mut zip, b"PK\x03\x04", 14, &[0; 12]);
    assert_eq!(read_zip(&zip).unwrap().files["syslog"], log);
}

#[test]
fn a_bad_checksum_costs_only_its_file() {
    for style in Style::all().into_iter().filter(|style| style.stored) {
        let mut zip = style.zip(&[("waagent.log", b"first\n"), ("syslog", b"second\n")]);
        patch(&mut zip, b"first", 0, b"F");
        let outcome = read_zip(&zip).unwrap();
        assert_eq!(
            outcome.files,
            Outcome::whole(&[("waagent.log", b"First\n"), ("syslog", b"second\n")]).files
        );
        assert_eq!(outcome.losses(), [("waagent.log", false)]);
    }
}

#[test]
fn entries_after_a_hole_are_read() {
    let log = log_lines(500);
    for style in Style::all().into_iter().filter(|style| !style.stored) {
        let mut zip = style.zip(&[("syslog", &log), ("kern.log", &log), ("messages", &log)]);
        let header = find(&zip, b"kern.log") - 30;
        zip[header - 200..header + 200].fill(0xff);
        for input in [gzip(&zip), zip] {
            let outcome = read_bytes("logs.zip", &input).unwrap();
            assert_eq!(outcome.files["messages"], log);
            assert!(outcome.losses().iter().any(|&(file, _)| file == "kern.log" || file == "logs.zip"));
        }
    }
}

#[test]
fn a_cut_gzip_loses_only_its_rest() {
    let log = log_lines(9000);
    let packed = gzip(&log);
    let outcome =
        read_zip(&zip_of(&[("syslog.2.gz", &packed[..packed.len() / 2]), ("syslog", &log)])).unwrap();
    assert!(
        log.starts_with(&outcome.files["syslog.2.gz"]) && outcome.files["syslog.2.gz"].len() > log.len() / 3
    );
    assert_eq!((&outcome.files["syslog"], outcome.losses()), (&log, vec![("syslog.2.gz", true)]));
}

#[test]
fn a_loss_that_leaves_nothing_is_an_error() {
    let error = read_bytes("in/logs.zip", &zip_of(&[("syslog", b"one\n")])[..20]).unwrap_err();
    let expected = "cannot read in/logs.zip: the zip is cut short, and any files past the cut are lost; get a fresh copy";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn encryption_is_an_error_unless_some_log_is_readable() {
    let encrypt_first = |other: &[u8]| {
        let mut zip = zip_of(&[("syslog", b"one\n"), ("dmesg", other)]);
        patch(&mut zip, b"PK\x03\x04", 6, &[1]);
        patch(&mut zip, b"PK\x01\x02", 8, &[1]);
        read_zip(&zip)
    };
    assert!(matches!(encrypt_first(b""), Err(Error::Encrypted { .. })));
    assert_eq!(encrypt_first(b"two\n").unwrap().losses(), [("syslog", true)]);
}

#[test]
fn the_consumers_error_costs_only_its_file() {
    let input = Input::bytes("a.zip", zip_of(&[("syslog", b"1"), ("waagent.log", b"2"), ("dmesg", b"3")]));
    let each = |stream: Stream<'_>| match stream.name.as_str() {
        "syslog" => Err(io::ErrorKind::PermissionDenied.into()),
        "waagent.log" => Err(io::Error::other("bad object")),
        _ => Ok(()),
    };
    let outcome =
        Outcome { problems: read(&input, &Limits::default(), &each).unwrap(), ..Outcome::default() };
    assert_eq!(outcome.losses(), [("syslog", true), ("waagent.log", false)]);
    assert!(outcome.problems[0].what.contains("sudo") && outcome.problems[1].what.contains("bad object"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(100)
    })]

    #[test]
    fn any_cut_of_a_zip_is_reported(style in select(Style::all()), lines in 1..3000u32, cut: Index) {
        let zip = bundle(style, lines);
        assert_cut_is_reported(&read_zip(&zip).unwrap(), &zip[..4 + cut.index(zip.len() - 4)]);
    }

    #[test]
    fn any_cut_of_a_tar_is_reported(lines in 1..100u32, cut: Index) {
        let tar = tar_of(&[("syslog", &log_lines(lines)), ("a.sh", b"true"), ("messages", &log_lines(lines))]);
        let (whole, packed) = (read_bytes("logs", &tar).unwrap(), gzip(&tar));
        // From the first header's end to the end marker's start.
        assert_cut_is_reported(&whole, &tar[..512 + cut.index(tar.len() - 1024 - 511)]);
        let cut = &packed[..2 + cut.index(packed.len() - 2)];
        prop_assert!(!read_bytes("logs", cut).is_ok_and(|outcome| outcome.problems.is_empty()));
    }

    #[test]
    fn changed_content_never_passes_in_silence(style in select(Style::all()), edits: [(Index, u8); 3]) {
        let mut zip = style.zip(&[("syslog", &log_lines(20)), ("messages", &log_lines(30))]);
        let whole = read_zip(&zip).unwrap();
        for (at, byte) in edits {
            *at.get_mut(&mut zip[4..]) = byte;
        }
        let _ = salvage_zip(&zip);
        for outcome in [read_bytes("a.zip", &zip), read_bytes("a.zip", &gzip(&zip))].into_iter().flatten() {
            for (name, bytes) in &outcome.files {
                prop_assert!(whole.files.get(name).is_none_or(|whole| whole == bytes) || !outcome.problems.is_empty());
            }
        }
    }
}
