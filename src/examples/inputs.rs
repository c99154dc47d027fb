//! Turns an example's text into the inputs that it stands for.

use chrono::{DateTime, TimeDelta};

use crate::Input;

/// The heading of lines that stand inside a healthy node's system log.
const INSIDE_HEALTHY: &str = "==> healthy node <==";

const BOOT: [&str; 4] = [
    "kernel: [    0.000000] Linux version 5.15.0-1064-azure",
    "systemd[1]: Started Kubelet.",
    "kubelet[9]: \"Successfully registered node\"",
    "kubelet[9]: \"Recording event message for node\" event=\"NodeReady\"",
];
const ROUTINE: &str = "systemd[1]: Finished Rotate log files.";

/// A paste; or, if it starts with a heading such as `==> var/log/syslog <==`, a file for each heading.
pub(super) fn of(text: &str) -> Vec<Input> {
    let mut files: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in text.lines() {
        match (line.strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <==")), files.last_mut()) {
            (Some(_), _) if line == INSIDE_HEALTHY => files.push((line, Vec::new())),
            (Some(name), _) => files.push((name, Vec::new())),
            (None, Some((_, lines))) => lines.push(line),
            (None, None) => return vec![Input::bytes("example", text.into())],
        }
    }
    let input = |(name, lines): (&str, Vec<&str>)| match name {
        INSIDE_HEALTHY => Input::bytes("var/log/syslog", inside_healthy_log(&lines).into()),
        _ => Input::bytes(name, (lines.join("\n") + "\n").into()),
    };
    files.into_iter().map(input).collect()
}

/// A node joins, and an hour later logs `lines` a minute apart. The log goes on for one more.
fn inside_healthy_log(lines: &[&str]) -> String {
    let later = (60..).zip(lines.iter().chain([&ROUTINE]));
    let line = |(minute, text): (i64, &&str)| {
        let time = DateTime::UNIX_EPOCH + TimeDelta::days(20_000) + TimeDelta::minutes(minute);
        format!("{} aks-web-1 {text}\n", time.to_rfc3339())
    };
    (0..).zip(&BOOT).chain(later).map(line).collect()
}
