//! What to do when ssh does not get as far as a shell.

use std::io::{self, ErrorKind};

const WITHOUT_SSH: &str = "`aks-triage ssh --print-script` needs no SSH";

/// What ssh says, and what that calls for. The first row that fits wins, since one failure leads to others.
const ADVICE: &[(&[&str], &str)] = &[
    (
        &["REMOTE HOST IDENTIFICATION HAS CHANGED", "has changed and you have requested"],
        "the host key has changed, as it does when an instance is reimaged or its address is reused; \
         compare the new fingerprint with the one in the instance's boot diagnostics, then drop the old key \
         with `ssh-keygen -R HOST`",
    ),
    (
        &["Host key verification failed"],
        "the host key is unknown; connect once with plain ssh and check its fingerprint, or add \
         `-- -o StrictHostKeyChecking=accept-new` to trust a first contact",
    ),
    (
        &["Permission denied (", "Too many authentication failures"],
        "the login was refused; name the cluster's admin user, usually as azureuser@HOST, and give its key \
         with `-- -i KEY`, or with ssh-add if it has a passphrase",
    ),
    (
        &["Could not resolve hostname", "Name or service not known"],
        "the name does not resolve; a node's name resolves only inside its virtual network, so give its \
         private IP address, with `-- -J JUMP_HOST` from outside",
    ),
    (
        &["timed out", "No route to host", "Network is unreachable"],
        "the connection timed out or has no route; check that the instance still exists and that port 22 \
         is allowed, or go through a jump host with `-- -J JUMP_HOST`",
    ),
    (
        &["Connection refused"],
        "the connection was refused; the node may be booting or have SSH disabled, and \
         `aks-triage ssh --print-script` needs no SSH",
    ),
    (
        &["is not recognized as"],
        "the node has no POSIX shell; on Windows, run collect-windows-logs.ps1 and give the zip that it makes",
    ),
];

pub(super) fn cannot_start(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => format!("ssh is not on the PATH; install the OpenSSH client ({WITHOUT_SSH})"),
        _ => format!("ssh does not start ({error}); check the OpenSSH client ({WITHOUT_SSH})"),
    }
}

/// `said` is ssh's stderr, and `waited` the seconds after which it was stopped, if it was.
pub(super) fn no_shell(said: &str, waited: Option<u64>) -> String {
    let lines = || said.lines().map(str::trim).filter(|line| !line.is_empty());
    let known = ADVICE.iter().find_map(|(signs, advice)| {
        Some((*advice, lines().rfind(|line| signs.iter().any(|sign| line.contains(sign)))?))
    });
    let quote = |line: &str| {
        let line = crate::redact::Redacted::new(line.trim_matches(['@', ' ']));
        format!(" (ssh said: {})", &line[..line.floor_char_boundary(200)])
    };
    match (known, waited) {
        (Some((advice, line)), _) => format!("{advice}{}", quote(line)),
        (None, Some(seconds)) => format!(
            "it timed out, with no answer in {seconds} s; check that plain ssh gets a shell there, or raise \
             --timeout ({WITHOUT_SSH})"
        ),
        (None, None) => format!(
            "ssh ended before the capture began; check that `ssh -v` gets a shell there{}",
            lines().next_back().map(quote).unwrap_or_default()
        ),
    }
}
