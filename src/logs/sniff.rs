//! Tells what a file is from its first bytes, when its name does not.

use super::trace::Cue;
use super::{Header, trace};
use crate::rules::schema::LogKind;

const SAMPLE: usize = 64 * 1024;

pub(crate) fn is_text(head: &[u8]) -> bool {
    let sample = &head[..head.len().min(SAMPLE)];
    let is_control = |byte: &&u8| matches!(byte, 1..=8 | 14..=26 | 28..=31);
    sample.iter().filter(is_control).count() * 20 <= sample.len()
}

/// The kind of log that starts with `head`; `Message` if it is none in particular.
pub(crate) fn kind(head: &[u8]) -> LogKind {
    let text = String::from_utf8_lossy(&head[..head.len().min(SAMPLE)]);
    let share = |test: fn(&str) -> bool| {
        text.lines().filter(|line| test(line)).count() * 100 / text.lines().count().max(1)
    };
    let opens_run = || text.lines().take(20).any(|line| trace::cue(line) == Cue::RunOpens);
    if text.contains("exit status=") {
        LogKind::Message
    } else if text.contains("CustomDataSetupScript.ps1") && share(is_logged) > 10 {
        LogKind::Windows
    } else if text.starts_with("Cloud-init v.") {
        LogKind::CloudInit
    } else if share(|line| trace::traced(line).is_some()) > 25 && (opens_run() || head.len() > SAMPLE) {
        LogKind::Provision
    } else if share(is_logged) > 60 {
        LogKind::System
    } else {
        LogKind::Message
    }
}

/// Whether `text` opens as JSON and never closes.
pub(crate) fn is_cut_json(text: &[u8]) -> bool {
    let last = text.iter().rfind(|byte| !byte.is_ascii_whitespace() && **byte != 0);
    matches!(text.trim_ascii_start(), [b'{' | b'[', ..]) && !matches!(last, Some(b'}' | b']'))
}

fn is_logged(line: &str) -> bool {
    Header::parse(line.as_bytes()).is_present()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_told_by_its_lines_and_not_their_number() {
        let opening = "+ '[' -f /opt/azure/containers/provision.complete ']'\n";
        for times in [3, 300] {
            let journal = "Mar  4 10:00:09 aks-1 kubelet[2]: text\n".repeat(times);
            let tail = "+ sleep 1\ndone\n".repeat(times);
            assert_eq!(kind(journal.as_bytes()), LogKind::System);
            assert_eq!(kind(format!("{opening}{tail}").as_bytes()), LogKind::Provision);
            assert_eq!(kind(tail.as_bytes()), LogKind::Message);
        }
        assert!(!is_text(&[1, 2, 3, 4, b'a']));
    }
}
