use std::path::Path;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::decompress::{LZ4, ZSTD};
use super::fields::MAX_KEPT_BYTES;
use super::*;

const STATE: usize = 16;
const TAIL: usize = 136;
const ENTRIES: usize = 152;

static VARIANTS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    ["compact-zstd", "regular-lz4", "regular-xz"].map(|name| testdata(&format!("{name}.journal")))
});

fn testdata(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("testdata/journal/{name}.gz"));
    let mut bytes = Vec::new();
    GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// journalctl's output with one line per entry. It leaves the first boot unmarked.
fn journalctl(name: &str) -> String {
    let mut boot = format!("-- Boot {} -- ", "b1".repeat(16));
    let mut text = String::new();
    for line in String::from_utf8(testdata(&format!("{name}.txt"))).unwrap().lines() {
        if line.starts_with("-- Boot") {
            boot = format!("{line} ");
        } else if line.starts_with(' ') {
            text = format!("{} {}\n", text.trim_end(), line.trim_start());
        } else {
            let prefix_end = format!(": {}", std::mem::take(&mut boot));
            text += &(line.replacen("+0000", "+00:00", 1).replacen(": ", &prefix_end, 1) + "\n");
        }
    }
    text
}

/// The text, and what the final error says.
fn read(journal: impl Read) -> (String, Option<String>) {
    let mut text = Vec::new();
    let error = JournalText::new(journal).read_to_end(&mut text).err();
    (String::from_utf8_lossy(&text).into_owned(), error.map(|error| error.to_string()))
}

fn position(journal: &[u8], text: &str) -> usize {
    memchr::memmem::find(journal, text.as_bytes()).unwrap()
}

fn tail(journal: &[u8]) -> usize {
    u64::from_le_bytes(*journal[TAIL..].first_chunk().unwrap()).try_into().unwrap()
}

/// Builds regular journals that systemd cannot be made to write in a small file.
struct Builder(Vec<u8>);

impl Builder {
    fn new() -> Self {
        let mut journal = Self(MAGIC.to_vec());
        journal.0.resize(208, 0);
        journal.set(88, 208);
        journal.set(96, 1 << 30);
        journal
    }

    fn set(&mut self, at: usize, number: u64) {
        self.0[at..at + 8].copy_from_slice(&number.to_le_bytes());
    }

    fn object(&mut self, kind_and_flags: [u8; 2], numbers: [u64; 6], body: &[u8]) -> u64 {
        let offset = self.0.len() as u64;
        let header = [u16::from_le_bytes(kind_and_flags).into(), 64 + body.len() as u64];
        self.0.extend(header.into_iter().chain(numbers).flat_map(u64::to_le_bytes));
        self.0.extend_from_slice(body);
        self.0.resize(self.0.len().next_multiple_of(8), 0);
        self.set(TAIL, offset);
        offset
    }

    fn data(&mut self, compression: u8, uses: u64, payload: impl AsRef<[u8]>) -> u64 {
        self.object([1, compression], [0, 0, 0, 0, 0, uses], payload.as_ref())
    }

    /// An entry from the first second of 1970, an hour into its boot.
    fn entry(&mut self, item: u64) {
        self.object([3, 0], [1, 1, 3_600_000_000, 0, 0, 0], &u128::from(item).to_le_bytes());
        self.0[ENTRIES] += 1;
    }
}

#[test]
fn reads_what_journalctl_reads() {
    for journal in &*VARIANTS {
        assert_eq!(read(journal.as_slice()), (journalctl("variety"), None));
    }
    assert_eq!(read(testdata("crash-loop.journal").as_slice()), (journalctl("crash-loop"), None));
}

#[test]
fn a_stream_may_come_in_any_pieces() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..61])
        }
    }
    assert_eq!(read(Trickle(&VARIANTS[0])), (journalctl("variety"), None));
}

#[test]
fn an_online_journal_loses_nothing_with_its_unused_space() {
    let mut journal = VARIANTS[0].clone();
    journal[STATE] = 1;
    for length in [journal.len(), tail(&journal) + 1000] {
        assert_eq!(read(&journal[..length]), (journalctl("variety"), None));
    }
}

#[test]
fn a_cut_journal_gives_its_start_and_then_says_what_is_lost() {
    let journal = &VARIANTS[0];
    let (text, error) = read(&journal[..position(journal, "no identifier")]);
    assert_eq!(text, journalctl("variety").split_inclusive('\n').take(6).collect::<String>());
    assert_eq!(error.unwrap(), "the journal is cut off after 6 of its 30 entries; the newest are lost");
    assert!(read(&journal[..100]).1.unwrap().contains("cut off inside its header"));
}

#[test]
fn reading_goes_on_after_a_hole() {
    let mut journal = VARIANTS[1].clone();
    let hole = position(&journal, "no identifier") - 72..position(&journal, "_HOSTNAME=node-b") - 64;
    journal[hole].fill(0);
    let (text, error) = read(journal.as_slice());
    assert_eq!(
        text,
        journalctl("variety")
            .split_inclusive('\n')
            .filter(|line| !line.contains("no identifier"))
            .collect::<String>()
    );
    assert_eq!(error.unwrap(), "the journal is damaged: only 29 of its 30 entries could be read");
}

#[test]
fn the_streams_own_error_comes_after_the_text() {
    struct Dropped;
    impl Read for Dropped {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("connection lost"))
        }
    }
    let (text, error) = read(VARIANTS[0][..position(&VARIANTS[0], "no identifier")].chain(Dropped));
    assert_eq!((text.lines().count(), error.unwrap().as_str()), (6, "connection lost"));
}

#[test]
fn an_entry_with_no_message_is_still_a_line() {
    let mut journal = Builder::new();
    let transport = journal.data(0, 1, "_TRANSPORT=kernel");
    journal.entry(transport);
    assert_eq!(
        read(journal.0.as_slice()),
        ("1970-01-01T00:00:00.000001+00:00 localhost kernel: \n".to_owned(), None)
    );
}

#[test]
fn only_messages_with_uses_left_count_against_the_cap() {
    const COUNT: usize = 100;
    let message = format!("MESSAGE={}", "x".repeat(MAX_KEPT_BYTES / 80));
    let journal = |uses| {
        let mut journal = Builder::new();
        let mut first_use = || {
            let offset = journal.data(0, uses, &message);
            journal.entry(offset);
            offset
        };
        let offsets: Vec<u64> = (0..COUNT).map(|_| first_use()).collect();
        offsets.into_iter().filter(|_| uses > 1).for_each(|offset| journal.entry(offset));
        journal.0
    };
    assert_eq!(read(journal(1).as_slice()).1, None);

    let (text, error) = read(journal(2).as_slice());
    let lost = text.lines().filter(|line| !line.ends_with('x')).count();
    assert_eq!(text.lines().count(), 2 * COUNT);
    assert!((20..COUNT / 2).contains(&lost));
    assert!(
        error.unwrap().contains(&format!("missing from {lost} of the journal's entries (too many repeated"))
    );
}

#[test]
fn unpacking_is_bounded() {
    // A frame with a 128 KiB window: a raw block, then a gigabyte in run-length blocks.
    let mut bomb = b"\x28\xb5\x2f\xfd\x00\x38\x40\x00\x00MESSAGE=".to_vec();
    bomb.extend(b"\x02\x00\x10x".repeat(8192));
    let mut journal = Builder::new();
    for (compression, payload) in [(ZSTD, bomb), (LZ4, [0xff; 16].to_vec())] {
        let offset = journal.data(compression, 1, payload);
        journal.entry(offset);
    }
    let (text, error) = read(journal.0.as_slice());
    assert_eq!(text.matches('x').count(), MAX_FIELD_BYTES + 1 - "MESSAGE=".len());
    assert_eq!(
        error.unwrap(),
        "the message is missing from 1 of the journal's entries (damaged or oversized data); \
         the message is cut at 1 MiB in 1 of the journal's entries"
    );
}

/// The header and the entries: the rest is hash tables and unused space.
fn places(journal: &[u8]) -> Vec<usize> {
    (0..256).chain(position(journal, "_HOSTNAME=") - 400..tail(journal) + 100).collect()
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_cut_gives_whole_lines_and_is_reported_if_it_loses_any(variant in 0..3_usize, cut: prop::sample::Index) {
        let journal = &VARIANTS[variant];
        let (text, error) = read(&journal[..*cut.get(&places(journal))]);
        let whole = journalctl("variety");
        prop_assert!(whole.starts_with(&text) && (text.is_empty() || text.ends_with('\n')));
        prop_assert_eq!(error.is_some(), text != whole);
    }

    #[test]
    fn flipped_bits_never_panic_or_loop(
        variant in 0..3_usize,
        flips in prop::collection::vec((any::<prop::sample::Index>(), 0..8_u8), 1..200),
    ) {
        let mut journal = VARIANTS[variant][..tail(&VARIANTS[variant]) + 1000].to_vec();
        let places = places(&journal);
        for (place, bit) in flips {
            journal[*place.get(&places)] ^= 1 << bit;
        }
        let (text, error) = read(journal.as_slice());
        prop_assert!(text.lines().count() >= 30 || error.is_some());
    }
}
