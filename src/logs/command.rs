//! A command: traced, and seen through the retry helpers and `timeout` that wrap it, or typed above its output.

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
const KUBECTL: [&str; 4] = ["kubectl", "kubectl.exe", "k", "kc"];
/// With these, a command in a pod runs on its node or reads its journal.
const WAYS_OUT: [&str; 3] = ["chroot", "nsenter", "journalctl"];
const PROMPTS: [&str; 6] = ["$ ", "# ", "% ", "> ", "❯ ", "➜ "];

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
        while let Some(inner) = wrapped(text) {
            text = inner;
        }
        Self { text, opens_retries }
    }

    /// The command that someone typed on `line`, if it has a prompt or starts with kubectl.
    pub(crate) fn typed(line: &'a str) -> Option<Self> {
        let line = line.trim().trim_matches('`');
        let after_prompt = || {
            let (at, mark) = PROMPTS.iter().filter_map(|mark| Some((line.find(mark)?, mark))).min()?;
            let is_prompt = line[..at].split(' ').count() <= 3 && !line[..at].contains(": ");
            is_prompt.then(|| line[at + mark.len()..].trim_start())
        };
        let text = if KUBECTL.contains(&first_word(line)) { line } else { after_prompt()? };
        is_program(first_word(text)).then_some(Self { text, opens_retries: false })
    }

    /// If it prints what runs in a pod, the words that select the pod.
    pub(crate) fn pod(&self) -> Option<String> {
        let (_, inner) = self.text.split_once(" -- ").unwrap_or_default();
        if inner.split([' ', '"', '\'', '/']).any(|word| WAYS_OUT.contains(&word)) {
            return None;
        }
        let mut words = self.text.split_whitespace().take_while(|word| !matches!(*word, "--" | "|" | ">"));
        words.find(|word| KUBECTL.contains(word))?;
        let is_verb = |word: &&str| matches!(*word, "logs" | "log" | "exec" | "run" | "attach");
        let (verbs, names): (Vec<_>, Vec<_>) = words.partition(is_verb);
        (!verbs.is_empty()).then(|| names.join(" "))
    }

    /// Only the first word can be it: any other is an argument, which may be secret.
    pub(crate) fn program(&self) -> &'a str {
        match first_word(self.text) {
            helper if WRAPPERS.contains(&helper) => helper,
            path if is_program(path) => {
                path.rsplit('/').next().unwrap_or(path).trim_start_matches("retrycmd_")
            }
            _ => "a command",
        }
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
            "oras" if self.text.starts_with("oras repo ") => {
                starts.filter_map(|start| Address::bare(text, start)).find(|it| it.is_no_secret(text))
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

/// The command that a wrapper runs, if `text` is a wrapper with its limits and then a program.
fn wrapped(text: &str) -> Option<&str> {
    let (wrapper, mut rest) = text.split_once(' ').filter(|(first, _)| WRAPPERS.contains(first))?;
    let skip = |text| str::split_once(text, ' ').map(|(_, rest)| rest);
    let most_limits = match wrapper {
        "time" => 0,
        "timeout" => 1,
        _ => 3,
    };
    while wrapper == "timeout" && rest.starts_with('-') {
        let takes_value = matches!(first_word(rest), "-k" | "-s" | "--kill-after" | "--signal");
        rest = if takes_value {
            skip(skip(rest)?)?
        } else {
            skip(rest).filter(|it| !is_program(first_word(it)))?
        };
    }
    for _ in 0..most_limits {
        if is_number(first_word(rest)) {
            rest = skip(rest)?;
        }
    }
    // Its last parameter says whether to log.
    if wrapper == "_retrycmd_internal" {
        rest = skip(rest).filter(|_| matches!(first_word(rest), "true" | "false"))?;
    }
    is_program(first_word(rest)).then_some(rest)
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

/// A name or a path, as opposed to an option, a number, an assignment or quoted text.
fn is_program(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || "_./".contains(c))
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_./+-".contains(&byte))
}

/// A count or a duration.
fn is_number(word: &str) -> bool {
    let digits = word.strip_suffix(['s', 'm', 'h']).unwrap_or(word);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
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
    fn no_argument_is_taken_for_the_program() {
        for (traced, program) in [
            ("retrycmd_if_failure 1 1 1 --encryption-key hunter", "retrycmd_if_failure"),
            ("retrycmd_if_failure 1 1 1 7up hunter", "retrycmd_if_failure"),
            ("retrycmd_if_failure 1 1 1 'KEY=a hunter' tool", "retrycmd_if_failure"),
            ("timeout 5 --key hunter", "timeout"),
            ("timeout --key hunter", "timeout"),
            ("timeout -s KILL --foreground 0.5s /usr/bin/tool hunter", "tool"),
            ("timeout 5 true hunter", "true"),
            ("_retrycmd_internal 9 5 20 false oras login hunter", "oras"),
            ("--key=a hunter", "a command"),
            ("'https://me:pw@a.example/hunter'", "a command"),
        ] {
            assert_eq!(Command::parse(traced).program(), program, "{traced}");
        }
    }

    #[test]
    fn a_listing_names_its_registry_with_no_path() {
        assert_eq!(Command::parse("timeout 60 oras repo ls r.example --debug").title(), "oras r.example");
    }

    #[test]
    fn only_a_command_that_shows_a_pods_output_names_the_pod() {
        let pod = |line| Command::typed(line).map(|command| command.pod());
        assert_eq!(pod("me@pc:~$ kubectl -n shop logs web-0 | tail"), Some(Some("-n shop web-0".into())));
        assert_eq!(pod("k exec db-0 -- login hunter"), Some(Some("db-0".into())));
        assert_eq!(pod(r"PS C:\src> kubectl describe pod web-0"), Some(None));
        assert_eq!(pod("Error: 90% of the disk is used"), None);
    }

    #[test]
    fn a_title_stops_at_the_first_option() {
        assert_eq!(Command::parse("docker login -u me -p hunter2").title(), "docker login");
    }
}
