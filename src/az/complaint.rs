//! What `az` says when a call fails, as one sentence with the next step.

use std::time::Duration;

use crate::redact::Redacted;

pub(super) const NO_AZ: &str = "az is not installed, or not on PATH; install the Azure CLI (https://aka.ms/azure-cli), then run az login";

/// The first row with a sign in the complaint decides. `{call}` is the command, and `{action}` the permission.
const KNOWN: [(&[&str], &str); 8] = [
    (
        &["AuthorizationFailed", "(Forbidden)"],
        "your account lacks the permission {action} that {call} needs; ask for a role that has it, such as {role}",
    ),
    (
        &["TooManyRequests", "Too Many Requests", "Throttled", "too many 429", "too many requests"],
        "Azure is throttling {call}; wait a few minutes, then try again",
    ),
    (
        &["SubscriptionNotFound", "InvalidSubscriptionId", "Subscription '"],
        "that subscription is not one of this login's; see az account list, and name one with --subscription",
    ),
    (
        &["az login", "AADSTS", "AuthenticationToken", "AuthenticationFailed"],
        "az is not logged in, or its login has expired; run az login",
    ),
    (
        &["ResourceGroupNotFound"],
        "the resource group {name} is not in this subscription; check the name, or choose another with --subscription",
    ),
    (
        &["ResourceNotFound", "(NotFound)"],
        "{call} did not find {name}; check the name and the resource group",
    ),
    (
        &["CERTIFICATE_VERIFY_FAILED", "Certificate verification failed"],
        "az does not trust the certificate that it was shown; behind a proxy, set REQUESTS_CA_BUNDLE",
    ),
    (
        &[
            "Max retries exceeded",
            "Failed to establish a new connection",
            "Failed to resolve",
            "Connection aborted",
        ],
        "{call} cannot reach Azure; check this machine's network and proxy",
    ),
];

pub(super) fn explain(call: &str, complaint: &str) -> String {
    let Some((_, sentence)) = KNOWN.iter().find(|(signs, _)| signs.iter().any(|it| complaint.contains(it)))
    else {
        let line =
            complaint.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("it gave no reason");
        return format!("{call} failed: {}", Redacted::quote(line.trim_start_matches("ERROR: ")));
    };
    let quoted_after = |words: &str| complaint.split_once(words)?.1.split('\'').nth(1);
    let name = quoted_after("NotFound").and_then(|path| path.rsplit('/').next());
    let role = if is_run_command(call) { "Virtual Machine Contributor" } else { "Reader" };
    let action = quoted_after("to perform action").map(|action| format!("{action} ")).unwrap_or_default();
    let sentence = sentence.replace("{call}", call).replace("{role}", role).replace("{action} ", &action);
    sentence.replace("{name}", name.unwrap_or("that you named"))
}

pub(super) fn timed_out(call: &str, timeout: Duration) -> String {
    let advice = if is_run_command(call) {
        "its reply needs the guest agent and outbound 443, which may be the very fault, so try aks-triage ssh"
    } else {
        "try again, or raise --timeout"
    };
    format!("{call} gave no answer in {} seconds; {advice}", timeout.as_secs())
}

fn is_run_command(call: &str) -> bool {
    call.contains("run-command")
}
