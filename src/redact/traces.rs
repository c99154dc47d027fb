//! Secrets that a shell trace prints with no name, since it shows every variable by its value.

use super::names::{self, Kind};
use super::syntax::{self, byte, byte_before, has, is_any, skip, skip_back, slice};
use super::{Span, values};

/// For how many lines a secret's name speaks: the rest of a pipeline comes before its result.
const NAMED_LINES: usize = 3;
const SHORTEST: usize = 8;

pub(super) fn find(text: &[u8], found: &mut Vec<Span>) {
    if !syntax::contains(text, "+ ") {
        return;
    }
    let (mut line_start, mut named_for) = (0, 0_usize);
    while line_start < text.len() {
        let line = slice(text, 0..syntax::line_end(text, line_start));
        let command = command_start(line, line_start);
        let is_named = command.is_some_and(|start| names_a_secret(syntax::rest(line, start)));
        let mut candidates = Vec::new();
        if let Some(start) = command {
            let words = words(line, start);
            candidates.extend(words.iter().skip(1).cloned());
            if is_named && has(line, start, "sed ") {
                let parts = syntax::runs(syntax::rest(line, start), |b| !b"/|' ".contains(&b));
                candidates.extend(parts.map(|part| start + part.start..start + part.end));
            }
            if named_for > 0 {
                candidates.extend(words.iter().take(3).find_map(|word| assigned(line, word)));
            }
        } else if named_for > 0 {
            candidates.push(syntax::message_start(line, line_start)..line.len());
        }
        found.extend(candidates.into_iter().filter(|span| is_secret(slice(text, span.clone()))));
        named_for = if is_named { NAMED_LINES } else { named_for.saturating_sub(1) };
        line_start = line.len() + 1;
    }
}

/// Scripts pass on many names with a digit in them, such as `configureK8s`, so it takes more than elsewhere.
fn is_secret(word: &[u8]) -> bool {
    if word.len() < SHORTEST {
        return false;
    }
    let word: Vec<u8> = word.iter().copied().filter(|b| *b != b'\\').collect();
    let is_symbol = |b: &u8| b"!#%&@^~".contains(b);
    let is_plain = word.iter().all(|b| syntax::is_name(*b) || is_symbol(b) || b".$*+".contains(b));
    let is_mixed = word.iter().filter(|b| b.is_ascii_digit() || is_symbol(b)).count() >= 2
        && word.iter().filter(|b| b.is_ascii_lowercase()).count() >= 2;
    let is_version = word.windows(3).any(|three| matches!(three, [b'0'..=b'9', b'.', b'0'..=b'9']));
    word.len() >= SHORTEST && is_plain && is_mixed && !is_version && values::looks_made_up(&word)
}

/// Where the command of a traced line begins. An error message may quote the trace after its own words.
fn command_start(line: &[u8], line_start: usize) -> Option<usize> {
    let mut pluses =
        memchr::memmem::find_iter(syntax::rest(line, line_start), "+ ").map(|at| line_start + at);
    let opens_word =
        |plus: &usize| b" \n\"'>".contains(&byte_before(line, skip_back(line, *plus, |b| b == b'+')));
    pluses.find(opens_word).map(|plus| plus + 2)
}

/// The words of a command, without their quotes.
fn words(line: &[u8], mut at: usize) -> Vec<Span> {
    let mut words = Vec::new();
    while at < line.len() {
        let word = syntax::value(line, at);
        at = skip(line, word.end.max(at), |b| b != b' ') + 1;
        words.push(word);
    }
    words
}

/// The value in `name=value`.
fn assigned(line: &[u8], word: &Span) -> Option<Span> {
    let equals = skip(line, word.start, syntax::is_name);
    let is_about = is_any(slice(line, equals.saturating_sub(4)..equals), &["name"]);
    (byte(line, equals) == b'=' && !is_about).then(|| syntax::value(slice(line, 0..word.end + 1), equals + 1))
}

/// Whether a command asks for a secret, as `jq -r .password` does. One that sets a secret says nothing of the next.
fn names_a_secret(command: &[u8]) -> bool {
    syntax::runs(command, syntax::is_name).any(|word| {
        byte(command, word.end) != b'='
            && matches!(
                names::kind_of(slice(command, word)),
                Some(Kind::Password | Kind::Token | Kind::Doubtful)
            )
    })
}
