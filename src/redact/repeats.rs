//! A secret that is known in one place is a secret wherever else it stands, as when a shell traces a variable's use.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::syntax::{self, byte, byte_before, slice};
use super::{MASK, Span};

/// Shorter values turn up by chance, and longer ones are known by their looks.
const LENGTHS: std::ops::RangeInclusive<usize> = 4..=256;
/// Few secrets are sought one by one, which takes no set-up.
const FEW: usize = 16;

/// Adds every other place where one of the secrets in `found` stands.
pub(super) fn find(text: &[u8], found: &mut Vec<Span>) {
    let mut secrets = BTreeSet::new();
    for whole in found.iter().map(|span| slice(text, span.clone())) {
        let password = whole.splitn(2, |b| *b == b':').nth(1);
        for secret in [Some(whole), password].into_iter().flatten() {
            if LENGTHS.contains(&secret.len()) && !syntax::contains(secret, MASK) {
                // Bash traces the right side of a comparison with a backslash before each character.
                secrets.insert(secret.iter().flat_map(|&b| [b'\\', b]).collect());
                secrets.insert(secret.to_vec());
            }
        }
    }
    found.extend(places(text, &secrets).into_iter().filter(|span| stands_apart(text, span)));
}

fn places(text: &[u8], secrets: &BTreeSet<Vec<u8>>) -> Vec<Span> {
    if secrets.len() > FEW
        && let Ok(searcher) = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(secrets)
    {
        return searcher.find_iter(text).map(|place| place.range()).collect();
    }
    let places_of = |secret| memchr::memmem::find_iter(text, secret).map(|at| at..at + Vec::len(secret));
    secrets.iter().flat_map(places_of).collect()
}

/// A password that is a word, such as `postgres`, is not that word in a host name, a path or a key.
fn stands_apart(text: &[u8], span: &Span) -> bool {
    let (before, after) = (byte_before(text, span.start), byte(text, span.end));
    if !syntax::is_word(slice(text, span.clone())) {
        return span.len() >= 8 || !(before.is_ascii_alphanumeric() || after.is_ascii_alphanumeric());
    }
    let goes_on =
        b"=[".contains(&after) || (b"./:".contains(&after) && !b" \n".contains(&byte(text, span.end + 1)));
    !(syntax::is_name(before) || b"./".contains(&before) || syntax::is_name(after) || goes_on)
}
