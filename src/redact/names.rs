//! Which names of keys, variables, flags and headers stand for a secret.

use super::syntax::{byte_before, has_before, is_any, skip_back, slice};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// May be an ordinary word.
    Password,
    /// Made by a machine, and often named in prose.
    Token,
    /// Means a secret in an assignment or as a quoted key, and little in prose.
    Parameter,
    /// Means a secret only if the value looks like one.
    Doubtful,
    /// A header, whose value starts with a scheme.
    Authorization,
    /// A header, whose value is a list of assignments.
    Cookie,
}

/// How names end, even where nothing parts their words: in lower case, and letters only.
#[rustfmt::skip]
const ENDINGS: [(Kind, &[&str]); 6] = [
    (Kind::Password, &[
        "password", "passwd", "passphrase", "passcode", "clientsecret", "dbpass", "dbpwd", "sshpass", "storepass",
        "keypass", "requirepass", "masterauth", "bindpw", "rootpw",
    ]),
    (Kind::Token, &[
        "secret", "token", "accesskey", "accountkey", "agentkey", "apikey", "authkey", "clientkey", "privatekey",
        "secretkey", "sharedkey", "subscriptionkey", "workspacekey", "keydata", "customdata", "protectedsettings",
        "secretcontent", "principalfilecontent", "clientassertion", "identityheader",
        "authcode", "accesscode", "activationcode", "activationkey",
    ]),
    (Kind::Parameter, &["signature"]),
    (Kind::Doubtful, &["connectionstring", "connstr", "passwords", "secrets", "tokens", "sessionid", "bearer"]),
    (Kind::Authorization, &["authorization"]),
    (Kind::Cookie, &["cookie"]),
];

/// Last words that are too short to count at the end of just any word.
const PASSWORDS: [&str; 3] = ["pass", "pwd", "pw"];
const TOKENS: [&str; 7] = ["pat", "psk", "pin", "salt", "pepper", "sas", "jwt"];
const DOUBTFUL: [&str; 9] =
    ["auth", "cred", "creds", "credential", "credentials", "keys", "dsn", "license", "otp"];

/// Web servers pass a request on with `proxy_pass` and its kin.
const UPSTREAMS: [&str; 6] = ["proxy", "fastcgi", "uwsgi", "scgi", "grpc", "memcached"];

/// What a key is for, if that makes it a secret, and if that makes it none.
#[rustfmt::skip]
const SECRET_KEYS: [&str; 20] = [
    "admin", "app", "application", "crypto", "deploy", "encrypt", "encryption", "function", "functions", "hmac",
    "instrumentation", "jwt", "license", "master", "sas", "secondary", "session", "sign", "signing", "storage",
];
#[rustfmt::skip]
const OPEN_KEYS: [&str; 17] = [
    "annotation", "cache", "config", "foreign", "gpg", "idempotency", "label", "object", "partition", "pub",
    "public", "registry", "routing", "row", "sort", "taint", "topology",
];

/// Last words that make a name tell about a secret, as `SECRET_NAME` does, and those that still hold it.
#[rustfmt::skip]
const ABOUT: [&str; 24] = [
    "algorithm", "at", "dir", "endpoint", "error", "expiry", "failed", "file", "hash", "id", "label", "method", "mode",
    "name", "names", "namespace", "path", "provider", "ref", "type", "uri", "url", "vault", "version",
];
const CONTENTS: [&str; 5] = ["value", "base", "plain", "plaintext", "encoded"];

/// Of a longer run, only the ending is a name.
const LONGEST: usize = 64;

pub(super) fn kind_of(name: &[u8]) -> Option<Kind> {
    // Many words of a log are numbers.
    name.iter().find(|b| b.is_ascii_alphabetic())?;
    if let Some(kind) = kind_by_ending(name) {
        return Some(kind);
    }
    let mut words = words_from_last(name);
    let last = words.next().filter(|_| name.len() <= LONGEST)?;
    let Some(qualifier) = words.next() else { return kind_of_word(last) };
    if is_any(last, &PASSWORDS) {
        let is_upstream = is_any(qualifier, &UPSTREAMS) && !is_variable(name);
        Some(if is_upstream { Kind::Doubtful } else { Kind::Password })
    } else if is_any(last, &["key"]) {
        let is_secret = is_variable(name) || is_any(qualifier, &SECRET_KEYS);
        (!is_any(qualifier, &OPEN_KEYS)).then_some(if is_secret { Kind::Token } else { Kind::Doubtful })
    } else if (is_any(last, &TOKENS) || is_any(last, &["webhook"])) && is_variable(name) {
        Some(Kind::Token)
    } else if is_any(last, &TOKENS) || is_any(last, &DOUBTFUL) {
        Some(Kind::Doubtful)
    } else {
        // `DB_PASSWORD_PROD`, `SECRET_KEY_BASE`
        let is_telling = |word| is_any(word, &["password", "passwd", "pass", "secret", "token", "key"]);
        let is_secret = (is_telling(qualifier) || words.any(is_telling)) && !is_any(last, &ABOUT);
        is_secret.then(|| if is_any(last, &CONTENTS) { Kind::Token } else { Kind::Doubtful })
    }
}

fn kind_of_word(word: &[u8]) -> Option<Kind> {
    if is_any(word, &["sig", "auth", "pwd", "pass"]) {
        return Some(Kind::Parameter);
    }
    let ends_with = |ending: &&str| has_before(word, word.len(), ending);
    let is_doubtful = ["key", "pw", "pwd", "pass"].iter().any(ends_with)
        || is_any(word, &TOKENS)
        || is_any(word, &DOUBTFUL);
    is_doubtful.then_some(Kind::Doubtful)
}

fn kind_by_ending(name: &[u8]) -> Option<Kind> {
    let mut buffer = [0; 24];
    let mut start = buffer.len();
    for letter in name.iter().rev().filter(|b| b.is_ascii_alphabetic()).take(buffer.len()) {
        start -= 1;
        buffer[start] = letter.to_ascii_lowercase();
    }
    let letters = &buffer[start..];
    // Nearly every word fails on its last letter, which is far quicker to compare.
    let fits =
        |ending: &&str| ending.as_bytes().last() == letters.last() && letters.ends_with(ending.as_bytes());
    ENDINGS.iter().find(|(_, endings)| letters.len() >= 5 && endings.iter().any(fits)).map(|(kind, _)| *kind)
}

/// The words of `snake_case`, `SCREAMING_CASE`, `kebab-case` or `camelCase`, without digits.
fn words_from_last(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = name.len();
    std::iter::from_fn(move || {
        let end = skip_back(name, start, |b| !b.is_ascii_alphabetic());
        start = match skip_back(name, end, |b| b.is_ascii_lowercase()) {
            small if small < end => small - usize::from(byte_before(name, small).is_ascii_uppercase()),
            _ => skip_back(name, end, |b| b.is_ascii_uppercase()),
        };
        (start < end).then(|| slice(name, start..end))
    })
}

/// Whether `name` is written as an environment variable, and so is no word of a sentence.
pub(super) fn is_variable(name: &[u8]) -> bool {
    name.contains(&b'_') && name.iter().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || *b == b'_')
}

/// Whether `name` is written as an HTTP header of someone's own: `X-Api-Key`, `PRIVATE-TOKEN`.
pub(super) fn is_header(name: &[u8]) -> bool {
    name.contains(&b'-') && (name.starts_with(b"x-") || name.first().is_some_and(u8::is_ascii_uppercase))
}

/// In a query string more names mean a secret, and any name may hold one.
pub(super) fn kind_in_query(name: &[u8]) -> Option<Kind> {
    if is_any(
        name,
        &["code", "key", "pw", "jwt", "sas", "otp", "hmac", "ticket", "sid", "session", "sessionid"],
    ) {
        return Some(Kind::Parameter);
    }
    let is_about = words_from_last(name).next().is_some_and(|last| is_any(last, &ABOUT));
    kind_of(name).or((!is_about).then_some(Kind::Doubtful))
}
