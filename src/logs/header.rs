//! The start of a log line: when, on which host, by which program.

use super::Stamp;
use crate::redact::alphanumerics_and;

/// The program under which a Kubernetes event is written as a line.
pub(super) const EVENT_PROGRAM: &[u8] = b"kube-event";

/// A host if there is one, a program and a message.
type Tagged<'a> = (Option<&'a [u8]>, &'a [u8], &'a [u8]);

/// What a line's prefix says. Any part may be absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Header<'a> {
    pub stamp: Option<Stamp>,
    pub host: Option<&'a [u8]>,
    pub program: Option<&'a [u8]>,
    /// Where the program's own text starts.
    pub message_start: usize,
}

impl<'a> Header<'a> {
    pub(crate) fn parse(line: &'a [u8]) -> Self {
        // After a crash, the next boot's first line follows a run of NULs.
        let text = &line[line.iter().take_while(|byte| matches!(byte, 0 | b' ' | b'\t')).count()..];
        let (stamp, rest) = Stamp::parse(text).map_or((None, text), |(stamp, rest)| (Some(stamp), rest));
        if text.starts_with(b"+") {
            return Self { message_start: line.len() - text.len(), ..Self::default() };
        }
        let after_stamp = rest.trim_ascii_start();
        let tagged = if stamp.is_some() { Self::tagged(after_stamp) } else { without_host(after_stamp) };
        let from_kernel = || is_uptime(text).then_some((None, &b"kernel"[..], text));
        let (host, program, message) = tagged.or_else(from_kernel).unwrap_or((None, b"-", text));
        // As in RFC 5424, a dash stands for a part that is not known.
        let is_known = |name: &&[u8]| *name != b"-";
        Self {
            stamp: stamp.or_else(|| inner_stamp(message)),
            host: host.filter(is_known),
            program: Some(program).filter(is_known),
            message_start: line.len() - message.len(),
        }
    }

    /// The parts of `text`, which follows a time.
    pub(super) fn tagged(text: &'a [u8]) -> Option<Tagged<'a>> {
        let with_host = || {
            let (host, rest) = host(text)?;
            tag(rest).map(|(program, message)| (Some(host), program, message))
        };
        with_host().or_else(|| without_host(text))
    }

    /// Whether the line comes from a log, and is not some command's output.
    pub(crate) fn is_present(&self) -> bool {
        self.stamp.is_some() || self.program.is_some()
    }
}

fn without_host(text: &[u8]) -> Option<Tagged<'_>> {
    let (program, message) = tag(text)?;
    // On its own, `word: ` starts too many messages to be taken for a tag.
    let has_pid = text.get(program.len()) == Some(&b'[');
    (has_pid || program == b"kernel" || program == EVENT_PROGRAM).then_some((None, program, message))
}

fn host(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, rest) = name(text, &const { alphanumerics_and(b"-._") })?;
    // The guest agent puts a level here, and klog a process id.
    let is_level = matches!(name, b"INFO" | b"WARNING" | b"ERROR" | b"VERBOSE" | b"DEBUG");
    let rest = rest.strip_prefix(b" ").filter(|_| !is_level && !name.iter().all(u8::is_ascii_digit))?;
    Some((name, rest))
}

/// `kubelet[2100]: ` or `kernel: `
fn tag(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (program, mut rest) = name(text, &const { alphanumerics_and(b"-._/()@") })?;
    if let Some(pid) = rest.strip_prefix(b"[") {
        rest = pid[pid.iter().take_while(|byte| byte.is_ascii_digit()).count()..].strip_prefix(b"]")?;
    }
    match rest {
        [b':', b' ', message @ ..] | [b':', message @ ..] if rest.get(1).is_none_or(|next| *next == b' ') => {
            Some((program, message))
        }
        _ => None,
    }
}

fn name<'a>(text: &'a [u8], parts: &[bool; 256]) -> Option<(&'a [u8], &'a [u8])> {
    const LONGEST: usize = 128;
    let is_part = |byte: &&u8| parts[usize::from(**byte)];
    let length = text.iter().take(LONGEST).take_while(is_part).count();
    (length > 0).then(|| text.split_at(length))
}

/// `[   12.345678]`
fn is_uptime(text: &[u8]) -> bool {
    let Some(inside) = text.strip_prefix(b"[").map(<[u8]>::trim_ascii_start) else { return false };
    let length = inside.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
    length >= 8 && inside.get(length) == Some(&b']')
}

/// The length of the time, and the process id, with which a klog, logfmt or kernel message starts.
pub(crate) fn volatile_prefix(message: &[u8]) -> usize {
    let start = match message {
        [b'I' | b'W' | b'E' | b'F', b'0' | b'1', ..] | [b'[', ..] => 1,
        [b't', b'i', b'm', b'e', b'=', b'"', ..] => 6,
        _ => return 0,
    };
    let is_part = |byte: &&u8| {
        matches!(byte, b'0'..=b'9' | b' ' | b':' | b'.') || (start > 1 && matches!(byte, b'-' | b'T' | b'Z'))
    };
    start + message[start..].iter().take(40).take_while(is_part).count()
}

/// The time of a klog, logfmt or JSON line.
pub(super) fn inner_stamp(message: &[u8]) -> Option<Stamp> {
    let value = match message {
        [b'{', ..] => {
            let head = &message[..message.len().min(120)];
            let after = |key: &&[u8]| memchr::memmem::find(head, key).map(|at| &message[at + key.len()..]);
            [&b"\"ts\":\""[..], b"\"time\":\""].iter().find_map(after)?
        }
        _ => message.strip_prefix(b"time=\"").or_else(|| message.strip_prefix(b"time=")).unwrap_or(message),
    };
    Stamp::parse(value).map(|(stamp, _)| stamp)
}

#[cfg(test)]
mod tests {
    use super::Header;

    fn parts(line: &str) -> (bool, &str, &str, &str) {
        let header = Header::parse(line.as_bytes());
        let text = |part| str::from_utf8(Option::unwrap_or_default(part)).unwrap();
        (header.stamp.is_some(), text(header.host), text(header.program), &line[header.message_start..])
    }

    #[test]
    fn splits_journal_lines() {
        assert_eq!(parts("Mar  4 10:00:09 aks-1 kubelet[21]: text"), (true, "aks-1", "kubelet", "text"));
        assert_eq!(parts("\0\x002025-03-04T10:00:09+00:00 aks-1 kernel: x"), (true, "aks-1", "kernel", "x"));
        assert_eq!(parts("Tue 2025-03-04 10:00:09 CET aks-1 app[2]: x"), (true, "aks-1", "app", "x"));
        assert_eq!(parts("2025-03-04T10:00:09Z kube-event: Warning"), (true, "", "kube-event", "Warning"));
        assert_eq!(parts("2025-03-04T10:00:09Z - -: text"), (true, "", "", "text"));
        assert_eq!(parts("etcd[547]: open wal error"), (false, "", "etcd", "open wal error"));
        assert_eq!(parts("[   8.734997] EXT4-fs"), (false, "", "kernel", "[   8.734997] EXT4-fs"));
    }

    #[test]
    fn leaves_other_lines_whole() {
        for (line, dated) in [
            ("curl: (6) Could not resolve host", false),
            ("2025-03-04T10:00:07.1Z ERROR Daemon: failed", true),
            ("E0304 10:00:10.123456 2100 file.go:88] text", true),
            ("time=\"2025-03-04T10:00:08Z\" level=error", true),
            ("{\"level\":\"info\",\"ts\":\"2025-03-04T10:00:11.123Z\"}", true),
        ] {
            assert_eq!(parts(line), (dated, "", "", line));
        }
    }
}
