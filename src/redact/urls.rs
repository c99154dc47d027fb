//! The user and password in a URL.

use super::Span;
use super::syntax::{self, byte, contains, has, has_before, skip, skip_back, slice};

/// The longest password with a space in it that is looked for.
const MAX_SPACED: usize = 64;

pub(super) fn find(text: &[u8], found: &mut Vec<Span>) {
    for at in memchr::memchr_iter(b'@', text) {
        let host_end = skip(text, at + 1, |b| syntax::is_name(b) || b == b'.');
        if (host_end > at + 1 || byte(text, host_end) == b'[') && !has(text, at, "@sha256:") {
            let has_port = byte(text, host_end) == b':' && byte(text, host_end + 1).is_ascii_digit();
            found.extend(userinfo(text, at, has_port));
        }
    }
}

/// The credentials that end at the `@` at `end`. People leave `/`, `@`, `#` and quotes in them unescaped.
fn userinfo(text: &[u8], end: usize, host_has_port: bool) -> Option<Span> {
    let line_start = skip_back(text, end, |b| b != b'\n');
    let after_scheme =
        memchr::memmem::rfind(slice(text, line_start..end), b"://").map(|at| line_start + at + 3);
    let in_url = after_scheme
        .map(|start| start..end)
        .filter(|span| is_userinfo(slice(text, span.clone()), host_has_port));
    in_url.or_else(|| {
        // A proxy setting needs no scheme.
        let word = skip_back(text, end, |b| !b" \n".contains(&b));
        let colon = skip(slice(text, 0..end), word, |b| b != b':');
        let user = skip_back(text, colon, |b| syntax::is_name(b) || b".\\".contains(&b));
        let is_proxy = host_has_port && user < colon && colon + 1 < end && !has_before(text, end, "]");
        (is_proxy && !contains(slice(text, word..end), "://")).then_some(user..end)
    })
}

fn is_userinfo(candidate: &[u8], host_has_port: bool) -> bool {
    let colon = skip(candidate, 0, |b| !b":/ \",[".contains(&b));
    if colon == candidate.len() {
        // A token in place of the user.
        return candidate.len() >= 16 && !syntax::is_word(candidate);
    }
    let port_end = skip(candidate, colon + 1, |b| b.is_ascii_digit());
    let is_port = port_end > colon + 1 && b"/ \"',;:)\\".contains(&byte(candidate, port_end));
    let is_one_word = !candidate.contains(&b' ');
    // A password may start like a port or hold a space, but a proxy's own port then follows it.
    let is_plausible = if is_one_word {
        host_has_port || !is_port
    } else {
        host_has_port && !is_port && candidate.len() - colon <= MAX_SPACED
    };
    byte(candidate, colon) == b':'
        && !contains(candidate, "\",\"")
        && is_plausible
        && !contains(candidate, ": ")
}
