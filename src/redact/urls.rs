//! The user and password in a URL or a data source name, and the path of a webhook.

use super::syntax::{self, byte, contains, has, has_before, skip, skip_back, slice};
use super::{Span, values};

/// The longest password with a space in it that is looked for.
const MAX_SPACED: usize = 64;

/// Whoever knows the rest of such a URL can post to it.
const WEBHOOKS: [&str; 4] = [
    "hooks.slack.com/services/",
    "webhook.office.com/webhookb2/",
    "discord.com/api/webhooks/",
    "api.telegram.org/",
];

pub(super) fn find(text: &[u8], found: &mut Vec<Span>) {
    let mut masked_to = 0;
    for path in memchr::memchr_iter(b'/', text).map(|slash| slash + 1) {
        if path > masked_to && WEBHOOKS.iter().any(|webhook| has_before(text, path, webhook)) {
            masked_to = skip(text, path, |b| syntax::is_name(b) || b"/@:".contains(&b));
            found.push(path..masked_to);
        }
    }
    for at in memchr::memchr_iter(b'@', text) {
        found.extend(data_source_password(text, at));
        let host_end = skip(text, at + 1, |b| syntax::is_name(b) || b == b'.');
        if (host_end > at + 1 || byte(text, host_end) == b'[') && !has(text, at, "@sha256:") {
            let has_port = byte(text, host_end) == b':' && byte(text, host_end + 1).is_ascii_digit();
            found.extend(userinfo(text, at, has_port));
        }
    }
}

/// What ends at the `@` at `end` in MySQL's `user:password@tcp(host)/db`, in Oracle's `user/password@host`, or in
/// any `user:password@host` with no scheme.
fn data_source_password(text: &[u8], end: usize) -> Option<Span> {
    let word = skip_back(text, end, |b| !b" \n\"'".contains(&b));
    let before = slice(text, word..end);
    if contains(before, "://") || has(text, end, "@sha256:") || b" \n".contains(&byte(text, end + 1)) {
        return None;
    }
    let after =
        |separator: u8| memchr::memchr(separator, before).filter(|&at| at > 0).map(|at| word + at + 1..end);
    let is_mysql = ["@tcp(", "@tcp6(", "@unix(", "@(", "@/"].iter().any(|network| has(text, end, network));
    let password = if contains(before, "jdbc:oracle:") {
        after(b'/')
    } else if is_mysql && before.contains(&b':') {
        after(b':')
    } else {
        let is_made_up = |password: &[u8]| values::looks_made_up(password) && !password.contains(&b'/');
        let is_user = |span: &Span| !slice(text, word..span.start).contains(&b'.');
        [after(b':'), after(b'/').filter(is_user)]
            .into_iter()
            .flatten()
            .find(|span| is_made_up(slice(text, span.clone())))
    };
    password.filter(|span| !values::is_placeholder(slice(text, span.clone())))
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
        return (candidate.len() >= 16 && !syntax::is_word(candidate)) || values::looks_made_up(candidate);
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
