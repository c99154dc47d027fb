//! xz, zstd and bzip2 do all that gzip does.

use super::*;

/// [`numbers`], as each compressor's own program packs it.
const PACKED: [(&str, &[u8]); 3] = [
    ("syslog.1.xz", include_bytes!("../../../testdata/archives/numbers.xz")),
    ("syslog.1.zst", include_bytes!("../../../testdata/archives/numbers.zst")),
    ("syslog.1.bz2", include_bytes!("../../../testdata/archives/numbers.bz2")),
];

fn numbers() -> Vec<u8> {
    (1..=60_000).flat_map(|number| format!("{}\n", number / 100).into_bytes()).collect()
}

#[test]
fn a_rotation_is_read_through_all_its_streams() {
    for (name, packed) in PACKED {
        let outcome = read_zip(&zip_of(&[(name, &packed.repeat(2))]));
        assert!(outcome == Ok(Outcome::whole(&[(name, &numbers().repeat(2))])), "{name}");
    }
}

#[test]
fn zstd_frames_that_hold_no_data_are_skipped() {
    let (skippable, (name, packed)) = (&b"\x50\x2a\x4d\x18\x02\0\0\0ab"[..], PACKED[1]);
    let outcome = read_bytes(name, &[skippable, packed, skippable].concat());
    assert!(outcome == Ok(Outcome::whole(&[(name, &numbers())])));
}

#[test]
fn a_compressed_tar_is_read() {
    let tar = tar_of(&[("var/log/syslog", b"line\n")]);
    let zstd = ruzstd::encoding::compress_to_vec(&tar[..], ruzstd::encoding::CompressionLevel::Fastest);
    let mut bzip2 = Vec::new();
    bzip2::read::BzEncoder::new(&tar[..], Default::default()).read_to_end(&mut bzip2).unwrap();
    for packed in [zstd, bzip2] {
        assert_eq!(read_bytes("logs", &packed), Ok(Outcome::whole(&[("var/log/syslog", b"line\n")])));
    }
}

#[test]
fn a_cut_loses_only_the_rest() {
    for (name, packed) in PACKED {
        let outcome = read_bytes(name, &packed[..packed.len() - 30]).unwrap();
        let kept = &outcome.files[name];
        assert!(numbers().starts_with(kept) && kept.len() > 50_000, "{name}: {}", kept.len());
        assert!(outcome.problems[0].decisive && outcome.problems[0].what.contains("cut short"), "{name}");
    }
}

#[test]
fn damage_never_passes_in_silence() {
    let numbers = numbers();
    for (name, packed) in PACKED {
        for at in (10..packed.len()).step_by(packed.len() / 20) {
            let mut changed = packed.to_vec();
            changed[at] ^= 0x10;
            for outcome in [read_bytes(name, &changed), read_bytes(name, &packed[..at])].into_iter().flatten()
            {
                assert!(!outcome.problems.is_empty() || outcome.files[name] == numbers, "{name} at {at}");
            }
        }
    }
}

#[test]
fn unpacked_bytes_count_against_the_limit() {
    let limits = Limits { max_bytes: 100_000, ..Limits::default() };
    for (name, packed) in PACKED.into_iter().chain([("nuls.gz", &*gzip(&[0; 200_000]))]) {
        let outcome = read_within(&Input::bytes(name, packed.to_vec()), &limits);
        assert!(matches!(outcome, Err(Error::LimitExceeded { flag: "--max-bytes", .. })), "{name}");
    }
}

#[test]
fn a_window_that_would_fill_the_memory_is_refused() {
    // A frame that asks for 1 GiB, and one raw block.
    let error = read_bytes("syslog.zst", b"\x28\xb5\x2f\xfd\x00\xa0\x09\0\0a").unwrap_err().to_string();
    assert!(error.contains("window"), "{error}");
}
