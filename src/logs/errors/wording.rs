//! How programs word a failure in a line that has no level.

use super::{Severity, head};

const KERNEL_STOPS: [&str; 6] = [
    "Kernel panic - ",
    "BUG: ",
    "kernel BUG at",
    "Oops: ",
    "general protection fault",
    "Unable to handle kernel",
];
const KERNEL_ERRORS: [&str; 17] = [
    "NVRM: Xid",
    "fallen off the bus",
    "blocked for more than",
    "ut of memory: Kill",
    "table full, dropping",
    "table overflow",
    "segfault at",
    "-fs error",
    "I/O error",
    " error, dev ",
    "FAILED Result",
    "[Hardware Error]",
    "detected stall",
    "NETDEV WATCHDOG",
    "unregister_netdevice: waiting",
    "apparmor=\"DENIED\"",
    "page allocation failure",
];

/// In lower case, as are the next two. Each counts anywhere in a line.
const FAILURES: &[&str] = &[
    "error: ",
    "error=",
    "err=\"",
    "error from ",
    "error response",
    "error occurred",
    "error message",
    "exception: ",
    "exception calling",
    "fullyqualifiederrorid",
    "categoryinfo ",
    "failed to ",
    "failed: ",
    "failed with",
    "failed for ",
    "failed in ",
    "failed (",
    "failed because",
    "failed due",
    "has failed",
    "reported a failure",
    "failure in",
    "unable to ",
    "could not ",
    "couldn't ",
    "cannot ",
    "can't ",
    "code=exited",
    "code=killed",
    "code=dumped",
    "active: failed",
    "entered failed state",
    "timed out",
    "i/o timeout",
    "handshake timeout",
    "deadline exceeded",
    "not responding",
    "connection refused",
    "connection reset",
    "no such ",
    "no space left",
    "permission denied",
    "access is denied",
    "not permitted",
    "not allowed",
    "too many open",
    "x509: ",
    "curl: (",
    "does not appear",
    "does not exist",
    "did not exist",
    "not supported",
    "unknown flag",
    "too quickly",
    "unauthorized",
    "mismatch",
    "is not healthy",
    "not found",
    "[error ",
    "watchdog timeout",
    "failure: ",
    "rejected: ",
    "not installed",
    "error while ",
    "error when ",
    "error during ",
    "failed while ",
    "failed after ",
    "failed on ",
    "failed, ",
    "failed! ",
    "no route to host",
    "network is unreachable",
    "read-only file system",
    "input/output error",
    "syntax error",
    "is forbidden",
    "is invalid",
    "is not valid",
    "has expired",
    "segmentation fault",
];
/// Words that healthy output has too. They earn a line a reading, which counts only if it gives an exact reason.
const HINTS: &str = "error|fail|denied|refus|reject|invalid|illegal|unknown|unsupported|unexpected|unhealthy\
    |unreachable|unavailable|unresponsive|exceed|exhaust|expired|missing|corrupt|insufficient|throttl|timeout\
    |too many|too long|out of|not |no |lost|stuck|killed|evict|blocked|pressure|overflow|full|restricted|compromised|shutdown|still exists";
const OPENINGS: [&str; 7] = ["e: ", "err:", "error ", "failed ", "failure ", "fatal: ", "invalid "];
const DENIALS: [&str; 7] = [
    "status=0/success",
    "error: <nil>",
    "error=<nil>",
    "error=\"<nil>\"",
    "error: none",
    "error: 0",
    "failed: 0",
];

/// The kernel's own forms, which are known with or without its prefix.
pub(super) fn of_kernel(text: &str, is_kernel: bool) -> Option<Severity> {
    let text = head(text, 200);
    let stands = |form: &&str| {
        text.contains(form) && text.match_indices(form).any(|(at, _)| !text[..at].ends_with("DE"))
    };
    if KERNEL_STOPS.iter().any(stands) {
        Some(Severity::Fatal)
    } else if KERNEL_ERRORS.iter().any(|form| text.contains(form)) {
        Some(Severity::Error)
    } else {
        let is_warning = is_kernel && (text.contains("WARNING:") || text.contains("NVRM: API mismatch"));
        (is_warning || text.contains("WARNING: CPU: ")).then_some(Severity::Warning)
    }
}

/// The first line of a Go panic, or the last of a Python traceback.
pub(super) fn is_crash(text: &str) -> bool {
    let name = text.split_once(": ").map_or("", |(name, _)| name);
    let is_class = !name.contains(' ')
        && ["Error", "Exception"].iter().any(|end| name.len() > end.len() && name.ends_with(end));
    is_class || matches!(name, "panic" | "fatal error" | "runtime/cgo" | "SIGSEGV" | "SIGABRT" | "SIGBUS")
}

pub(super) fn is_failure(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let opening = text.trim_start_matches(['-', '"', ' ']);
    let is_worded = OPENINGS.iter().any(|form| opening.starts_with(form))
        || is_cmdlet_error(opening)
        || FAILURES.iter().any(|form| text.contains(form))
        || text.trim_end_matches(['.', '!', '"']).ends_with(" failed");
    is_worded && !DENIALS.iter().any(|form| text.contains(form))
}

/// A hint must start a word: the name of a condition, such as `DiskPressure`, says nothing of its status.
pub(super) fn hints_at_failure(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let starts_word = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    let stands = |hint: &str| text.match_indices(hint).any(|(at, _)| starts_word(at));
    (HINTS.split('|').any(stands) || text.contains("n't "))
        && !stands("false")
        && !DENIALS.iter().any(|form| text.contains(form))
}

/// PowerShell puts the command before its error: `Start-Service : ...`.
fn is_cmdlet_error(text: &str) -> bool {
    let name = text.split_once(" : ").and_then(|(command, _)| command.split_once('-'));
    name.is_some_and(|(verb, noun)| {
        [verb, noun].iter().all(|word| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic()))
    })
}
