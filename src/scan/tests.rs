//! Holds the fast scanner to a plain one, which tries every pattern on every line of the whole text.

use std::sync::LazyLock;

use parking_lot::Mutex;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::chunks::{Chunk, Chunks};
use super::{Log, Memos, Source, Tallies, bulk};
use crate::Rules;
use crate::rules::schema::LogKind;

/// A short literal of the user's takes the prefilter's other path. The second pattern reads a klog prefix.
const SHORT: &str = r"[[signal]]
id = 'short'
patterns = ['oops (?<n>[a-c])', '\d{5} guard\.go']
matches = ['oops a', '12345 guard.go']
rejects = ['oops']";
static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::with_file(SHORT).unwrap());

static MEMOS: LazyLock<Memos> = LazyLock::new(Memos::default);

fn log() -> Log<'static> {
    Log {
        rules: &RULES,
        memos: &MEMOS,
        compares: false,
        file: "syslog".into(),
        kind: LogKind::System,
        family: "syslog",
        alone: false,
    }
}

/// Each tally's source, facts, count, and first and last line.
fn summary(tallies: &Tallies) -> Vec<(Source, Vec<u8>, u64, u64, u64)> {
    let signals = tallies.iter().filter(|(source, ..)| matches!(source, Source::Signal(_)));
    signals
        .map(|(source, key, it)| (source, key.facts().to_vec(), it.count, it.first.line, it.last.line))
        .collect()
}

fn fast(mut text: &[u8], block: usize, threads: usize) -> Tallies {
    let tallies = Mutex::default();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let mut chunks = Chunks::new(&mut text, block);
        let first = chunks.next(Chunk::default()).unwrap();
        bulk::scan(&log(), first, &mut chunks, &tallies);
    });
    tallies.into_inner()
}

fn plain(mut text: &[u8]) -> Tallies {
    let (tallies, whole) = (Mutex::default(), text.len() + 1);
    bulk::scan_chunk_plainly(
        &log(),
        &Chunks::new(&mut text, whole).next(Chunk::default()).unwrap(),
        &tallies,
    );
    tallies.into_inner()
}

/// Every line of every built-in example, so that each pattern meets text that it matches and nearly matches.
fn messages() -> Vec<String> {
    let catalogue = &RULES.catalogue;
    let signals = RULES.signals.iter().map(|it| (&it.matches, &it.rejects));
    let rules = catalogue.rules.iter().map(|it| (&it.matches, &it.rejects));
    let harmless = catalogue.harmless.iter().map(|it| (&it.matches, &it.rejects));
    let texts =
        signals.chain(rules).chain(harmless).flat_map(|(matches, rejects)| matches.iter().chain(rejects));
    texts.flat_map(|text| text.lines()).filter(|line| line.len() < 600).map(String::from).collect()
}

fn line() -> impl Strategy<Value = Vec<u8>> {
    let prefixes = [
        "",
        "Dec 31 23:59:58 aks-1 kubelet[7]: ",
        "Jan  1 00:00:01 aks-1 kernel: ",
        "Dec 31 23:59:57 pkrvm1 systemd[1]: ",
    ];
    let padding = prop::collection::vec(select(&b" x\xff\0"[..]), 0..4);
    (
        select(prefixes.to_vec()),
        padding,
        select(messages()),
        any::<bool>(),
        select(vec!["\n", "\r\n", "\n\n"]),
    )
        .prop_map(|(prefix, padding, message, shouts, end)| {
            let message = if shouts { message.to_ascii_uppercase() } else { message };
            [prefix.as_bytes(), &padding, message.as_bytes(), end.as_bytes()].concat()
        })
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_fast_scanner_sees_what_the_plain_one_does(
        lines in prop::collection::vec(line(), 1..60),
        block in 700_usize..3000,
        threads in 1_usize..4,
    ) {
        // Lines of the same shapes come first, and must not settle what the others mean.
        let renumbered = lines.concat().iter().map(|&byte| if byte == b'1' { b'7' } else { byte }).collect();
        let text = [renumbered, lines.concat(), lines.concat()].concat();
        prop_assert_eq!(summary(&fast(&text, block, threads)), summary(&plain(&text)));
    }
}

#[test]
fn the_prefilter_misses_no_example_at_any_alignment() {
    let messages = messages();
    for shift in 0..4 {
        let text: String =
            messages.iter().map(|message| format!("{}{message}\n", " ".repeat(shift))).collect();
        let seen = summary(&fast(text.as_bytes(), 1 << 16, 1));
        assert!(seen.len() > 50);
        assert_eq!(seen, summary(&plain(text.as_bytes())));
    }
}

#[test]
fn lines_are_not_folded_if_their_prefixes_have_other_shapes() {
    let line = |second: u8, pid: &str| format!("E0304 10:00:0{second}.000000   {pid} guard.go:1] stop\n");
    let (short, long) = (line(5, "  999"), line(4, "12345"));
    for (text, number) in [(format!("{short}{long}"), 2), (format!("{long}{short}"), 1)] {
        let seen = summary(&fast(text.as_bytes(), 4096, 1));
        assert_eq!(
            seen.iter().map(|(_, _, count, first, _)| (*count, *first)).collect::<Vec<_>>(),
            [(1, number)]
        );
    }
}

#[test]
fn a_match_is_found_wherever_an_overlong_line_is_cut() {
    for padding in (3900..4200).step_by(7) {
        let text = format!("first\n{} oops a {}\nlast\n", "x".repeat(padding), "y".repeat(9000));
        let seen = summary(&fast(text.as_bytes(), 4096, 1));
        assert_eq!(seen.iter().map(|(.., first, last)| (*first, *last)).collect::<Vec<_>>(), [(2, 2)]);
    }
}

#[test]
fn the_cap_keeps_the_api_server_among_many_hosts_in_any_order() {
    let refused = |url: String| format!("Get \"{url}\": dial tcp 10.0.0.1:80: connect: connection refused\n");
    let mut lines: Vec<_> =
        (0..500).map(|pod| refused(format!("http://10.244.{}.{}/", pod / 200, pod % 200))).collect();
    lines.insert(250, refused("https://z.hcp.eastus.azmk8s.io/".into()));
    let kept = |lines: &[String]| {
        let tallies = fast(lines.concat().as_bytes(), 4096, 3);
        assert_eq!(tallies.overflowed().count(), 1);
        tallies
            .iter()
            .filter_map(|(.., tally)| Some(tally.last.fact("host")?.into_owned()))
            .collect::<Vec<_>>()
    };
    let forwards = kept(&lines);
    lines.reverse();
    assert_eq!(forwards, kept(&lines));
    assert_eq!((forwards.len(), forwards[0].as_str()), (64, "z.hcp.eastus.azmk8s.io"));
}
