//! The grammar of the provisioning logs: bash's trace of the Linux scripts, and the Windows script's log.

use super::{Command, Stamp};

/// What a line of a provisioning log says about the run.
#[derive(Debug, PartialEq)]
pub(crate) enum Cue<'a> {
    RunOpens,
    /// The run found the marker of an earlier one, and does nothing.
    RunIsIdle,
    /// The script reached its end.
    RunFinishes,
    /// The script gave up here, or noted the code that it will exit with.
    Fails(u32),
    /// `exit 0`, which child scripts print too.
    ExitsWell,
    /// `exit` with no code, which passes on the last status.
    Exits,
    /// A function returns this status.
    Returns(u32),
    DefinesCode(&'a str, u32),
    StepOpens(&'a str),
    StepStartedAt(Stamp),
    StepEndedAt(Stamp),
    Clock(Stamp),
    /// What came before has worked.
    Passes,
    /// The exit status of the last command.
    Status(u32),
    Runs(Command<'a>),
    /// A retry helper's account of a command, and how often it tried.
    Tried(Command<'a>, u32),
    /// Shell housekeeping whose output belongs to the last command, such as `cat` of curl's log.
    Shows,
    /// Other shell housekeeping.
    Housekeeping,
    Output,
}

const HOUSEKEEPING: &[&str] = &[
    "[",
    "'['",
    "[[",
    "((",
    ":",
    "for",
    "case",
    "sleep",
    "local",
    "shift",
    "continue",
    "date",
    "seq",
    "jq",
    "hostname",
    "grep",
    "tee",
    "set",
    "export",
    "declare",
    "true",
    "false",
    "tail",
    "head",
    "awk",
    "cut",
    "tr",
    "wc",
    "read",
    "test",
    "check_cse_timeout",
    "basename",
    "dirname",
    "ps",
    "trap",
    "eval",
    "sort",
];

/// The command of a traced line: what follows its plus signs.
pub(crate) fn traced(line: &str) -> Option<&str> {
    let command = line.strip_prefix('+')?.trim_start_matches('+').strip_prefix(' ')?;
    // PowerShell frames its errors with plus signs too.
    let is_powershell =
        ["~~", "CategoryInfo", "FullyQualified", " ", "..."].iter().any(|it| command.starts_with(it))
            || command.ends_with(" ...");
    (!is_powershell).then_some(command)
}

/// Whether a traced `command` stores what another printed, as in `output='Error: ...'`. Scripts that do so
/// show the error nowhere else.
pub(crate) fn stores_output(command: &str) -> bool {
    let name = command.split_once("='").map_or("", |(name, _)| name);
    let is_variable = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    is_variable && ["output", "Output", "result", "response", "out"].iter().any(|end| name.ends_with(end))
}

/// Whether a line of a failed command's output speaks of an error. The failure is known, so a word is enough.
pub(crate) fn tells_of_error(output: &str) -> bool {
    let lower = output.to_ascii_lowercase();
    ["error", "failed", "invalid", "cannot", "unable", "denied", "not found"]
        .iter()
        .any(|it| lower.contains(it))
}

/// Where a new line starts in the middle of `line`, after output that lacked its last line feed.
pub(crate) fn glued_line(line: &str) -> Option<usize> {
    const STARTS: [&str; 8] = ["'['", "[[ ", "exit", "break", "return ", "sleep ", "ret=", "echo "];
    if line.starts_with('+') {
        return None;
    }
    let after_progress_meter =
        memchr::memchr(b'*', line.as_bytes()).filter(|&at| line[..at].contains("--:--:--"));
    let mut pluses = memchr::memchr_iter(b'+', line.as_bytes());
    let starts_command = |at: &usize| {
        line[*at..].strip_prefix("+ ").is_some_and(|rest| STARTS.iter().any(|it| rest.starts_with(it)))
    };
    after_progress_meter.or_else(|| pluses.find(starts_command))
}

pub(crate) fn cue(line: &str) -> Cue<'_> {
    traced(line).map_or_else(|| output_cue(line), command_cue)
}

fn output_cue(line: &str) -> Cue<'_> {
    const FINISHED: [&str; 3] =
        ["Custom script finished", "CSE finished successfully", "Install complete successfully"];
    // `contains` is far quicker than a search that gives the place.
    let after = |marker: &str| {
        Some(line).filter(|line| line.contains(marker))?.split_once(marker).map(|(_, rest)| rest)
    };
    let number_after = |marker: &str| leading_number(after(marker)?.trim_start());
    if line.starts_with("Already ran to success") {
        Cue::RunIsIdle
    } else if let Some(code @ 1..) =
        number_after("connection check code:").or_else(|| number_after("Set ExitCode to"))
    {
        Cue::Fails(code)
    } else if let Some((command, rest)) =
        line.strip_prefix("Executed \"").and_then(|rest| rest.rsplit_once("\" "))
    {
        leading_number(rest).map_or(Cue::Output, |tries| Cue::Tried(Command::parse(command), tries))
    } else if FINISHED.iter().any(|marker| line.starts_with(marker)) {
        Cue::RunFinishes
    } else if let Some(code) = number_after(". ExitCode:").filter(|_| line.contains("CSE ExecutionDuration"))
    {
        if code == 0 { Cue::RunFinishes } else { Cue::Fails(code) }
    } else if after(r": .\CustomDataSetupScript.ps1").is_some() {
        Cue::RunOpens
    } else if line.contains(".service - ") {
        // The wrapper appends the kubelet's status to whatever the script printed last.
        Cue::Housekeeping
    } else {
        Cue::Output
    }
}

fn command_cue(text: &str) -> Cue<'_> {
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let stamp = |text: &str| Stamp::parse(text.as_bytes()).map(|(stamp, _)| stamp);
    if let Some((name, value)) = first.split_once('=') {
        return assignment_cue(name, leading_number(value));
    }
    match first {
        "exit" if rest.is_empty() => Cue::Exits,
        "exit" => match leading_number(rest) {
            Some(0) => Cue::ExitsWell,
            code => code.map_or(Cue::Housekeeping, Cue::Fails),
        },
        "return" => leading_number(rest).map_or(Cue::Housekeeping, Cue::Returns),
        "break" => Cue::Passes,
        // The script goes on to work that it hides, so a failure from here on is not the last command's.
        "set" if rest == "+x" => Cue::Passes,
        // Every step ends by writing its event there, whether it failed or not.
        "mkdir" if rest.trim_end_matches('/').ends_with("CustomScript/events") => Cue::Housekeeping,
        "logs_to_events" | "time_metric" => {
            let name = rest.split(' ').next().unwrap_or(rest).trim_matches(['\'', '"']);
            Cue::StepOpens(name.rsplit('.').next().unwrap_or(name))
        }
        "local" => {
            let time_of = |variable| rest.strip_prefix(variable).and_then(stamp);
            let started = time_of("'startTime=").map(Cue::StepStartedAt);
            started.or_else(|| time_of("'endTime=").map(Cue::StepEndedAt)).unwrap_or(Cue::Housekeeping)
        }
        "echo" => stamp(rest.trim_start_matches('\'')).map_or(Cue::Shows, Cue::Clock),
        "cat" | "printf" | "journalctl" => Cue::Shows,
        "systemctl" if rest.starts_with("status") || rest.starts_with("show") => Cue::Shows,
        "'['" | "[[" if rest.starts_with("-f /opt/azure/containers/provision.complete") => Cue::RunOpens,
        "'['" | "[[" => tested_status(rest).map_or(Cue::Housekeeping, Cue::Status),
        _ if first.is_empty() || HOUSEKEEPING.contains(&first) => Cue::Housekeeping,
        _ => Cue::Runs(Command::parse(text)),
    }
}

fn assignment_cue(name: &str, value: Option<u32>) -> Cue<'_> {
    match (name, value) {
        ("VALIDATION_ERR", Some(code @ 1..)) => Cue::Fails(code),
        ("ret", Some(0)) => Cue::Passes,
        ("exitStatus", Some(status)) => Cue::Status(status),
        (_, Some(code)) if name.starts_with("ERR_") => Cue::DefinesCode(name, code),
        _ => Cue::Housekeeping,
    }
}

/// `124 -ne 0 ']'` and its kin.
fn tested_status(test: &str) -> Option<u32> {
    let mut words = test.split(' ');
    let status = words.next()?.parse().ok()?;
    (matches!(words.next()?, "-eq" | "-ne" | "!=" | "==") && words.next()? == "0").then_some(status)
}

fn leading_number(text: &str) -> Option<u32> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_is_no_failure() {
        assert_eq!(cue("++ ERR_OUTBOUND_CONN_FAIL=50"), Cue::DefinesCode("ERR_OUTBOUND_CONN_FAIL", 50));
        assert_eq!(cue("+ VALIDATION_ERR=0"), Cue::Housekeeping);
        assert_eq!(cue("+ VALIDATION_ERR=52"), Cue::Fails(52));
    }

    #[test]
    fn the_closing_line_is_a_success_only_with_code_0() {
        assert_eq!(cue("Custom script finished. API server connection check code: 0"), Cue::RunFinishes);
        assert_eq!(cue("Custom script finished. API server connection check code: 51"), Cue::Fails(51));
        assert_eq!(cue("API server connection check code: 0"), Cue::Output);
    }

    #[test]
    fn a_steps_bookkeeping_is_no_work() {
        let events = "+ mkdir -p /var/log/azure/Microsoft.Azure.Extensions.CustomScript/events/";
        assert_eq!(cue(events), Cue::Housekeeping);
        assert!(matches!(cue("+ mkdir -p /etc/kubernetes"), Cue::Runs(_)));
    }

    #[test]
    fn a_loop_counter_is_no_status() {
        assert_eq!(cue("+ '[' 124 -ne 0 ']'"), Cue::Status(124));
        assert_eq!(cue("+ '[' 49 -eq 50 ']'"), Cue::Housekeeping);
    }

    #[test]
    fn only_some_variables_hold_output() {
        assert!(stores_output("output='Error: no such host'") && stores_output("curl_result='a b'"));
        assert!(!stores_output("echo output='a b'") && !stores_output("pattern='no such host'"));
    }

    #[test]
    fn powershell_frames_are_no_commands() {
        assert_eq!(cue("+ CategoryInfo : NotSpecified"), Cue::Output);
        assert_eq!(cue("+ New-AzResourceGroupDeployment -Name demo ..."), Cue::Output);
    }

    #[test]
    fn finds_a_line_glued_to_output() {
        assert_eq!(glued_line("{}+ break"), Some(2));
        assert_eq!(glued_line("0 --:--:-- 0*   Trying 10.0.0.1:443..."), Some(12));
        assert_eq!(glued_line("1s (kernel) + 2s (userspace)"), None);
    }
}
