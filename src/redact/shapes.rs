//! Secrets that are known by their looks: tokens, PEM bodies, base64 and random strings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::Span;
use super::syntax::{
    self, alphanumerics_and, byte, byte_before, has, has_before, message_start, skip, skip_back, slice,
};

/// The shortest run that is looked at.
const MIN_TOKEN: usize = 8;
/// The shortest run that counts as a secret just for looking random.
const MIN_RANDOM: usize = 32;
/// The same, for base64 that is padded or decodes to text.
const MIN_BASE64: usize = 20;

pub(super) fn find(text: &[u8], found: &mut Vec<Span>) {
    static TOKEN: [bool; 256] = alphanumerics_and(b"+/_-~.");
    let mut masked_to = 0;
    for run in syntax::runs(text, |b| TOKEN[usize::from(b)]).filter(|run| run.len() >= MIN_TOKEN) {
        if is_public_hash(text, &run) {
            continue;
        }
        let follows_escape = has(text, run.start.saturating_sub(1), "\\n");
        let token = run.start + usize::from(follows_escape)..skip_back(text, run.end, |b| b == b'.');
        let bytes = slice(text, token.clone());
        let parts = |class: fn(u8) -> bool| {
            syntax::runs(bytes, class).map(|part| token.start + part.start..token.start + part.end)
        };
        found.extend(
            memchr::memchr_iter(b'.', bytes).filter_map(|dot| bootstrap_token(text, token.start + dot)),
        );
        found.extend(parts(is_url_safe).filter(|part| has_issuers_prefix(slice(text, part.clone()))));
        if token.len() >= MIN_RANDOM {
            found.extend(parts(is_url_safe).filter(|part| is_opaque_token(slice(text, part.clone()))));
        }
        for part in parts(is_base64) {
            if part.start >= masked_to
                && let Some(blob) = blob(text, part)
            {
                masked_to = run_on(text, blob, found);
            }
        }
    }
    for dashes in memchr::memmem::find_iter(text, "-----") {
        if has(text, dashes, "-----END ") {
            found.extend(last_pem_line(text, dashes));
        } else if has_before(text, dashes, " KEY") || has_before(text, dashes, " CERTIFICATE") {
            let body = skip(text, dashes + 5, |b| b == b' ');
            let line = body..skip(text, body, is_base64);
            if dashes >= masked_to && (line.len() >= 16 || byte(text, body) == b'\n') {
                masked_to = run_on(text, line, found);
            }
        }
    }
}

pub(super) fn is_base64(b: u8) -> bool {
    static BASE64: [bool; 256] = alphanumerics_and(b"+/");
    BASE64[usize::from(b)]
}

fn is_url_safe(b: u8) -> bool {
    syntax::is_name(b) || matches!(b, b'~' | b'.')
}

/// An SSH host key's fingerprint, or the name of a kubelet's certificate request.
fn is_public_hash(text: &[u8], run: &Span) -> bool {
    run.len() <= 53 && (has_before(text, run.start, "SHA256:") || has(text, run.start, "node-csr-"))
}

/// Kubernetes' six and sixteen lower-case letters or digits, around `dot`.
fn bootstrap_token(text: &[u8], dot: usize) -> Option<Span> {
    let class = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit();
    let (start, end) = (skip_back(text, dot, class), skip(text, dot + 1, class));
    let is_token = match (dot - start, end - dot - 1) {
        (6, 16) => {
            let is_host_name = byte(text, end) == b'.' && class(byte(text, end + 1));
            let is_event_name = byte_before(text, start) == b'-'
                && slice(text, dot + 1..end).iter().all(u8::is_ascii_hexdigit);
            !is_host_name && !is_event_name
        }
        // A status file keeps only a part of the trace, and may cut the test that holds the token.
        (..6, 16) => has(text, end, " ']'"),
        (6, 4..16) => has_before(text, start, "'[' -n ") && !has(text, end, " ']'"),
        _ => false,
    };
    is_token.then_some(start..end)
}

/// The tokens of GitHub, GitLab, Slack, Vault, Docker Hub, npm and Stripe.
fn has_issuers_prefix(token: &[u8]) -> bool {
    const PREFIXES: [&str; 12] = [
        "ghp_",
        "gho_",
        "ghs_",
        "github_pat_",
        "glpat-",
        "xoxb-",
        "xoxp-",
        "hvs.",
        "dckr_pat_",
        "npm_",
        "sk_live_",
        "sk_test_",
    ];
    token.len() >= MIN_BASE64
        && PREFIXES.iter().any(|prefix| token.starts_with(prefix.as_bytes()))
        && token.iter().any(u8::is_ascii_digit)
}

/// An Entra ID client secret, old or new, or a refresh token.
fn is_opaque_token(token: &[u8]) -> bool {
    let has_marker = || token.windows(3).any(|three| matches!(three, [b'7' | b'8', b'Q', b'~']));
    token.len() >= MIN_RANDOM && (has_marker() || is_random(token))
}

/// The secret that the base64 characters `run` belong to, if any.
fn blob(text: &[u8], run: Span) -> Option<Span> {
    let bytes = slice(text, run.clone());
    let with_tail = |start| start..skip(text, run.end, |b| is_base64(b) || syntax::is_name(b));
    for start in syntax::runs(bytes, |b| b != b'/').map(|segment| run.start + segment.start) {
        // `{"`, which opens a JSON web token.
        if syntax::rest(text, start).starts_with(b"eyJ") {
            let end = skip_back(text, skip(text, run.end, is_url_safe), |b| b == b'.');
            return (end - start >= MIN_TOKEN).then_some(start..end);
        }
        // "-----", which opens PEM. Some programs print it in upper case.
        if has(text, start, "LS0tLS1") {
            return Some(with_tail(start));
        }
    }
    if run.len() < MIN_BASE64 {
        return is_encoded_value(text, &run).then(|| with_tail(run.start));
    }
    let is_long_enough = run.len() >= MIN_RANDOM || byte(text, run.end) == b'=';
    let is_secret = decodes_to_text(bytes) || (is_long_enough && is_random(bytes)) || is_upper_cased(bytes);
    is_secret.then(|| with_tail(run.start))
}

/// Short base64 that is a key's whole value, as under a Kubernetes Secret's `data`, whatever the key is called.
fn is_encoded_value(text: &[u8], run: &Span) -> bool {
    let (bytes, end) = (slice(text, run.clone()), skip(text, run.end, |b| b == b'='));
    let is_whole = text.get(end).is_none_or(|next| b"\n\"".contains(next))
        && [": ", ": \"", "\":\""].iter().any(|key_end| has_before(text, run.start, key_end));
    is_whole && (end - run.start).is_multiple_of(4) && is_random(bytes) && decodes_to_text(bytes)
}

/// Random text changes between digits, capitals and small letters at every second character or so. Names and
/// paths change far less often, and hexadecimal keeps to one case.
pub(super) fn is_random(token: &[u8]) -> bool {
    let (mut case_changes, mut other_changes) = (0, 0);
    for three in token.windows(3) {
        match three {
            [_, b'a'..=b'z', b'A'..=b'Z'] | [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z'] => case_changes += 1,
            [_, b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z'] | [_, b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9'] => {
                other_changes += 1;
            }
            _ => {}
        }
    }
    let capitals = token.iter().filter(|b| b.is_ascii_uppercase()).count();
    case_changes * 14 >= token.len()
        && capitals * 6 >= token.len()
        && (case_changes + other_changes) * 7 >= token.len() * 2
}

/// Base64 in capitals, as against a thumbprint or a resource id in capitals.
fn is_upper_cased(token: &[u8]) -> bool {
    token.len() >= 40
        && !token.iter().any(u8::is_ascii_lowercase)
        && token.iter().any(|b| matches!(b, b'G'..=b'Z'))
        && token.iter().any(u8::is_ascii_digit)
        && memchr::memchr_iter(b'/', token).count() * 14 <= token.len()
}

/// Whether `token` is the base64 of printable ASCII. Words and paths all but never are.
pub(super) fn decodes_to_text(token: &[u8]) -> bool {
    let is_text = |groups: &[u8]| {
        STANDARD_NO_PAD
            .decode(groups)
            .is_ok_and(|bytes| bytes.iter().all(|b| matches!(b, b' '..=b'~' | b'\n' | b'\r')))
    };
    // Only whole groups decode wherever the text was cut. Words and paths fail in the first few.
    slice(token, 0..token.len() / 4 * 4).chunks(16).all(is_text)
}

/// Adds `blob` and the lines that it runs on over. Returns where it ends.
fn run_on(text: &[u8], mut blob: Span, found: &mut Vec<Span>) -> usize {
    loop {
        let end = skip(text, blob.end, |b| b == b'=');
        found.push(blob.start..end);
        if end > blob.end || text.get(end) != Some(&b'\n') {
            return end;
        }
        let start = message_start(text, end + 1);
        blob = start..skip(text, start, is_base64);
        let piece = slice(text, blob.clone());
        let next = byte(text, blob.end);
        let is_padded = next == b'=' && !is_base64(byte(text, blob.end + 1));
        let stands_alone = is_padded || matches!(next, b'\n' | b'"' | b'\'' | b'\\');
        if piece.is_empty()
            || syntax::is_word(piece)
            || !(stands_alone || (piece.len() >= 8 && is_random(piece)))
        {
            return end;
        }
    }
}

/// The line before the `-----END` at `end`: it may be too short to be known by its looks.
fn last_pem_line(text: &[u8], end: usize) -> Option<Span> {
    let line_start = skip_back(text, end, |b| b != b'\n');
    let opens_line = line_start > 0 && message_start(text, line_start) == end;
    let body_end = skip_back(text, if opens_line { line_start - 1 } else { end }, |b| b == b' ');
    let body = skip_back(text, body_end, |b| is_base64(b) || b == b'=')..body_end;
    (!syntax::is_word(slice(text, body.clone()))).then_some(body)
}
