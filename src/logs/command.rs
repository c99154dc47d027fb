//! A traced command, seen through the retry helpers and `timeout` that wrap it.

use super::Address;

/// Helpers that take limits and then the command to run.
const WRAPPERS: [&str; 7] = [
    "timeout",
    "time",
    "retrycmd",
    "retrycmd_if_failure",
    "retrycmd_if_failure_no_stats",
    "retrycmd_silent",
    "_retrycmd_internal",
];
const RETRY_PREFIXES: [&str; 7] =
    ["retrycmd", "apt_get_", "dnf_", "tdnf_", "systemctl_", "sysctl_reload", "wait_for_file"];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Command<'a> {
    /// The command without its wrappers: a suffix of the traced line.
    pub text: &'a str,
    /// Whether the line calls a retry helper, and so starts a new piece of work.
    pub opens_retries: bool,
}

impl<'a> Command<'a> {
    pub(super) fn parse(traced: &'a str) -> Self {
        let opens_retries = RETRY_PREFIXES.iter().any(|prefix| traced.starts_with(prefix));
        let mut text = traced;
        while let Some((first, mut rest)) = text.split_once(' ')
            && WRAPPERS.contains(&first)
        {
            while let Some((word, after)) = rest.split_once(' ')
                && is_limit(word)
            {
                rest = after;
            }
            text = rest;
        }
        Self { text, opens_retries }
    }

    pub(crate) fn program(&self) -> &'a str {
        let first = self.text.split(' ').find(|word| !word.contains('=')).unwrap_or_default();
        first.rsplit('/').next().unwrap_or(first).trim_start_matches("retrycmd_")
    }

    /// The host that the command talks to, as ranges of `text`.
    pub(crate) fn address(&self) -> Option<Address> {
        let text = self.text.as_bytes();
        let starts = memchr::memchr_iter(b' ', text).map(|space| space + 1);
        match self.program() {
            "nc" | "nslookup" | "dig" | "host" | "ping" | "telnet" => {
                let found =
                    starts.filter_map(|start| Address::bare(text, start)).find(|it| it.is_no_secret(text))?;
                let port =
                    self.text[found.host.end..].split_whitespace().next().and_then(|port| port.parse().ok());
                Some(Address { port, ..found })
            }
            "docker" | "ctr" | "crictl" | "img" | "oras" => {
                starts.filter_map(|start| Address::registry(text, start)).find(|it| it.is_no_secret(text))
            }
            _ => Address::last_url(text),
        }
    }

    /// A short name for the timeline. It leaves out options and their values, which may be secret.
    pub(crate) fn title(&self) -> String {
        let is_plain = |word: &&str| {
            word.len() <= 24
                && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
                && !word.starts_with('-')
        };
        let mut words = vec![self.program()];
        match self.address() {
            Some(address) => words.push(&self.text[address.host]),
            None => words.extend(
                self.text.split(' ').skip(1).skip_while(|it| is_number(it)).take_while(is_plain).take(2),
            ),
        }
        words.join(" ")
    }
}

/// A count, a duration, a switch, or an option of `timeout`.
fn is_limit(word: &str) -> bool {
    is_number(word) || word.starts_with('-') || matches!(word, "true" | "false")
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Command;

    #[test]
    fn wrappers_do_not_hide_the_command() {
        let helper = Command::parse("retrycmd_if_failure 50 1 5 curl -v https://mcr.microsoft.com/v2/");
        let attempt = Command::parse("timeout 5 curl -v https://mcr.microsoft.com/v2/");
        assert_eq!(helper.text, attempt.text);
        assert!(helper.opens_retries && !attempt.opens_retries);
        assert_eq!(helper.title(), "curl mcr.microsoft.com");
    }

    #[test]
    fn knows_where_each_program_takes_its_host() {
        assert_eq!(Command::parse("timeout 10 nc -vz api.example 443").address().unwrap().port, Some(443));
        assert_eq!(Command::parse("retrycmd_nslookup 1 15 300 api.example").title(), "nslookup api.example");
        assert_eq!(Command::parse("docker pull r.example/a:1").title(), "docker r.example");
        assert_eq!(Command::parse("tar -tzf cni.tgz").address(), None);
    }

    #[test]
    fn a_title_stops_at_the_first_option() {
        assert_eq!(Command::parse("docker login -u me -p hunter2").title(), "docker login");
    }
}
