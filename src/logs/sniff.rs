//! Tells what a file is from its first bytes, when its name does not.

use super::{Header, trace};
use crate::rules::schema::LogKind;

/// Up to this many lines, someone picked them; beyond it, they are a log with all its noise.
pub(crate) const EXCERPT_LINES: u64 = 200;

/// The kind of log that starts with `head`, or `None` if it is not text.
pub(crate) fn kind(head: &[u8]) -> Option<LogKind> {
    let sample = &head[..head.len().min(64 * 1024)];
    let is_control = |byte: &&u8| matches!(byte, 1..=8 | 14..=26 | 28..=31);
    if sample.iter().filter(is_control).count() * 20 > sample.len() {
        return None;
    }
    if (memchr::memchr_iter(b'\n', head).count() as u64) < EXCERPT_LINES {
        return Some(LogKind::Message);
    }
    let text = String::from_utf8_lossy(sample);
    let share = |test: fn(&str) -> bool| {
        text.lines().filter(|line| test(line)).count() * 100 / text.lines().count().max(1)
    };
    Some(if text.contains("CustomDataSetupScript.ps1") && share(is_logged) > 10 {
        LogKind::Windows
    } else if text.starts_with("Cloud-init v.") {
        LogKind::CloudInit
    } else if share(|line| trace::traced(line).is_some()) > 25 {
        LogKind::Provision
    } else if share(is_logged) > 60 && !text.contains("exit status=") {
        LogKind::System
    } else {
        LogKind::Message
    })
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
    fn a_long_file_is_told_by_its_lines() {
        let journal = "Mar  4 10:00:09 aks-1 kubelet[2]: text\n";
        assert_eq!(kind(journal.repeat(300).as_bytes()), Some(LogKind::System));
        assert_eq!(kind("+ sleep 1\ndone\n".repeat(300).as_bytes()), Some(LogKind::Provision));
        assert_eq!(kind(journal.repeat(3).as_bytes()), Some(LogKind::Message));
        assert_eq!(kind(&[1, 2, 3, 4, b'a']), None);
    }
}
