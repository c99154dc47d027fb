//! Each limit admits an input at its value, and refuses one past it by name.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::*;

fn flag_of(bytes: &[u8], limits: Limits) -> Option<&'static str> {
    match read_within(&Input::bytes("logs", bytes.to_vec()), &limits) {
        Ok(_) => None,
        Err(Error::LimitExceeded { flag, .. }) => Some(flag),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn bytes_are_counted_unpacked_over_the_whole_input() {
    let half = vec![b'a'; 50_000];
    let files: Files<'_> = &[("syslog", &half), ("syslog.1.gz", &gzip(&half))];
    let streamed = Style { descriptors: true, ..Style::default() }.zip(files);
    let lone = half.repeat(2);
    for input in [zip_of(files), zip_of(&[("in.zip", &streamed)]), tar_of(files), gzip(&lone), lone] {
        assert_eq!(flag_of(&input, Limits { max_bytes: 100_000, ..Limits::default() }), None);
        assert_eq!(flag_of(&input, Limits { max_bytes: 99_999, ..Limits::default() }), Some("--max-bytes"));
    }
}

#[test]
fn a_bomb_in_an_ignored_file_counts_when_it_must_be_unpacked() {
    let files: Files<'_> = &[("a.sh", &[b'a'; 50_000])];
    let streamed = Style { descriptors: true, ..Style::default() }.zip(files);
    let limits = Limits { max_bytes: 10_000, ..Limits::default() };
    assert_eq!(flag_of(&streamed, limits), None);
    assert_eq!(flag_of(&gzip(&streamed), limits), Some("--max-bytes"));
    assert_eq!(flag_of(&gzip(&tar_of(files)), limits), Some("--max-bytes"));
}

#[test]
fn declared_sizes_are_refused_before_anything_is_unpacked() {
    let input = Input::bytes("a.zip", zip_of(&[("syslog", &[b'a'; 600]), ("messages", &[b'a'; 600])]));
    let was_read = AtomicBool::new(false);
    let each = |_: Stream<'_>| {
        was_read.store(true, Relaxed);
        Ok(())
    };
    let error = read(&input, &Limits { max_bytes: 1000, ..Limits::default() }, &each).unwrap_err();
    let expected =
        "a.zip is past the limit of 1000 bytes unpacked; if you trust it, raise the limit with --max-bytes";
    assert_eq!((error.to_string().as_str(), was_read.into_inner()), (expected, false));
}

#[test]
fn an_entry_stops_at_its_declared_size() {
    let mut zip = zip_of(&[("syslog", &[b'a'; 50_000])]);
    patch(&mut zip, b"PK\x01\x02", 24, &10u32.to_le_bytes());
    let outcome = read_bytes("a.zip", &zip).unwrap();
    assert_eq!((outcome.files["syslog"].len(), outcome.losses()), (10, vec![("syslog", true)]));
}

#[test]
fn ignored_entries_count_too() {
    let files: Files<'_> = &[("a.sh", b"1"), ("b.sh", b"2"), ("syslog", b"3")];
    for input in [zip_of(files), gzip(&zip_of(files)), tar_of(files)] {
        assert_eq!(flag_of(&input, Limits { max_entries: 3, ..Limits::default() }), None);
        assert_eq!(flag_of(&input, Limits { max_entries: 2, ..Limits::default() }), Some("--max-entries"));
    }
}

#[test]
fn archives_and_repeated_gzip_count_as_nesting() {
    type Wrap = fn(&[u8]) -> Vec<u8>;
    let wrappers: [Wrap; 3] =
        [|inner| zip_of(&[("in", inner)]), |inner| gzip(&tar_of(&[("in", inner)])), gzip];
    for wrap in wrappers {
        let nested = |levels| (0..levels).fold(gzip(b"line\n"), |inner, _| wrap(&inner));
        assert_eq!(flag_of(&nested(4), Limits::default()), None);
        assert_eq!(flag_of(&nested(5), Limits::default()), Some("--max-nesting"));
        assert_eq!(
            flag_of(&nested(65), Limits { max_nesting: u32::MAX, ..Limits::default() }),
            Some("--max-nesting")
        );
    }
}

#[test]
fn a_tar_header_cannot_fill_the_memory() {
    let tar = tar_of(&[("syslog", b"line\n"), (&"a".repeat(5 << 20), b"line\n")]);
    let outcome = read_bytes("logs", &tar).unwrap();
    assert_eq!((outcome.files.len(), outcome.losses()), (1, vec![("logs", true)]));
}
