//! What an error is about, found by its shape.

use std::net::Ipv4Addr;
use std::ops::Range;

use crate::rules::schema::grammar::ObjectKind;

const LONGEST: usize = 160;
const DOMAINS: [&str; 13] =
    ["com", "net", "io", "org", "cn", "us", "ms", "dev", "local", "internal", "example", "cloud", "corp"];
const UNITS: [&str; 6] = [".service", ".mount", ".socket", ".timer", ".device", ".target"];
const DEVICES: [&str; 8] = ["sd", "nvme", "dm-", "md", "eth", "enP", "ib", "loop"];
const NO_SUCH_COMMAND: [&str; 2] = [": command not found", "' is not recognized as"];

/// The thing of this kind that is nearest to `words`: the last before their end, or else the first after it.
pub(super) fn find(kind: ObjectKind, text: &str, words: &Range<usize>) -> Option<Range<usize>> {
    let mut found: Vec<&str> = Vec::new();
    if kind == ObjectKind::Quoted {
        let is_name = |part: &&str| !part.is_empty() && !part.contains([' ', ',', '{', '=']) && *part != ":";
        found.extend(text.split(['"', '\'']).skip(1).map(|part| part.trim_end_matches('\\')).filter(is_name));
        found.retain(|part| text[range_in(text, part).end..].starts_with(['"', '\'', '\\']));
    } else {
        let mut previous = "";
        for token in text.split(|c: char| c.is_whitespace() || "\"'`()[]{},;=<>".contains(c)) {
            let token = token.trim_end_matches([':', '.', '\\', '!']);
            if !token.is_empty() {
                found.extend(shaped(kind, previous, token));
                previous = token;
            }
        }
    }
    let places = found.iter().filter(|it| (1..=LONGEST).contains(&it.len())).map(|it| range_in(text, it));
    let (before, after): (Vec<_>, Vec<_>) = places.partition(|place| place.start < words.end);
    // A URL names the host that the address after it only numbers.
    let is_named = |place: &&Range<usize>| kind == ObjectKind::Host && text[..place.start].ends_with("://");
    before.iter().rfind(is_named).or(before.last()).or(after.first()).cloned()
}

/// Whether `words` are about `name`: they share a link of the chain, or are the whole next one, as in `pod "a": not found`.
pub(super) fn is_spoken_of(text: &str, name: &Range<usize>, words: &Range<usize>) -> bool {
    let between = text.get(name.end..words.start).unwrap_or_default();
    let rest_of_link = text[words.end..].split([':', '"', ',', ';']).next().unwrap_or_default();
    !between.contains(": ") || ![between, rest_of_link].iter().any(|it| it.contains(char::is_alphanumeric))
}

/// Each command that a shell or PowerShell says it could not find.
pub(super) fn missing_commands(text: &str) -> impl Iterator<Item = Range<usize>> {
    NO_SUCH_COMMAND.iter().flat_map(|words| text.match_indices(words)).filter_map(|(end, _)| {
        Some(range_in(text, text[..end].rsplit(|c: char| c.is_whitespace() || c == '\'').next()?))
    })
}

/// The part of `token` that is a thing of this kind.
fn shaped<'a>(kind: ObjectKind, previous: &str, token: &'a str) -> Option<&'a str> {
    let follows = |words: &[&str]| words.iter().any(|word| previous.eq_ignore_ascii_case(word));
    let fits = match kind {
        ObjectKind::Host => return host(token).filter(|_| !(follows(&["on"]) && token.ends_with(":53"))),
        ObjectKind::Resource if token.to_ascii_lowercase().contains("/providers/") => {
            return token.rsplit('/').next();
        }
        ObjectKind::Resource => token.starts_with("Standard_") || token.starts_with("Microsoft."),
        ObjectKind::Path => {
            let path = token.strip_prefix("unix://").unwrap_or(token);
            let is_unix = path.starts_with('/')
                && path.contains(char::is_alphanumeric)
                && !path.starts_with("/subscriptions/");
            return (is_unix || path.get(1..3) == Some(":\\")).then_some(path);
        }
        ObjectKind::Device => token.starts_with("/dev/") || is_device(token),
        ObjectKind::Module => follows(&["module", "insert"]) && token != "not",
        ObjectKind::Unit => UNITS.iter().any(|suffix| token.ends_with(suffix)),
        ObjectKind::Flag => token.starts_with("--") && token.len() > 2,
        ObjectKind::Image => follows(&["image", "reference"]) && token.contains([':', '/']),
        ObjectKind::Process if follows(&["task"]) => return Some(token.rsplit_once(':')?.0),
        ObjectKind::Process => {
            previous.len() > 1 && previous.bytes().all(|byte| byte.is_ascii_digit()) && !token.contains(':')
        }
        ObjectKind::Quoted => false,
    };
    fits.then_some(token)
}

fn host(token: &str) -> Option<&str> {
    let (is_url, rest) = token.split_once("://").map_or((false, token), |(_, rest)| (true, rest));
    // A URL may hold a login.
    let authority = rest.split('/').next()?.rsplit('@').next()?;
    let name = authority.split(':').next()?;
    let is_name = name.rsplit_once('.').is_some_and(|(_, last)| DOMAINS.contains(&last));
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    (is_plain && (is_url || is_name && !rest.contains('/') || name.parse::<Ipv4Addr>().is_ok()))
        .then_some(name)
}

fn is_device(token: &str) -> bool {
    DEVICES.iter().filter_map(|prefix| Some((*prefix, token.strip_prefix(prefix)?))).any(|(prefix, rest)| {
        let is_disk = prefix == "sd" && rest.trim_end_matches(|c: char| c.is_ascii_digit()).len() == 1;
        is_disk || rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// Where `part`, a slice of `text`, lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
