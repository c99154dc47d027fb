//! What an export leaves unknown, which the report must say.

use super::Head;
use crate::logs::Header;
use crate::logs::envelope::without_frames;
use crate::rules::schema::LogKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    MostUndated,
    SomeUndated,
    /// Dates such as 01/02/2024, in an order that depends on the reading.
    DateOrder,
    /// One such date throughout.
    Date,
    Zone,
    NoMessages,
    DamagedRows,
    DamagedMail,
    LargeMail,
    Attachment,
}

impl Doubt {
    pub(super) fn sentence(self) -> &'static str {
        match self {
            Self::MostUndated => {
                "most of its lines have no time that can be read, so they cannot be put in order; \
                 export it with ISO 8601 times, as journalctl -o short-iso does"
            }
            Self::SomeUndated => "some of its rows have no time that can be read; they are read without one",
            Self::DateOrder | Self::Date => {
                "its dates are ambiguous (01/02/2024 may be in January or February), and were read month first; \
                 export it with ISO 8601 times"
            }
            Self::Zone => {
                "its times are local, in a zone that it does not tell, so it cannot be put in order with logs \
                 in UTC; export it in UTC"
            }
            Self::NoMessages => "its rows have no messages; export it with the SyslogMessage column",
            Self::DamagedRows => {
                "some of its rows are damaged, cut short or longer than 1 MiB; export it again"
            }
            Self::DamagedMail => "part of the mail cannot be decoded; save its text and attachments as files",
            Self::LargeMail => "the mail is larger than 32 MiB; save its text and attachments as files",
            Self::Attachment => {
                "the mail has an attachment that is not text; save it, and give it as the input"
            }
        }
    }

    /// A shift of every line alike only misleads beside other logs.
    pub(super) fn is_decisive(self, alone: bool) -> bool {
        match self {
            Self::SomeUndated | Self::Attachment => false,
            Self::Date | Self::Zone => !alone,
            _ => true,
        }
    }
}

/// Whether most of a text's first lines lack a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Undated {
    No,
    /// As any pasted error or description does.
    Text,
    /// They name programs, or start with a time of day, as a system log does.
    Logged,
}

impl Undated {
    /// Fewer lines are a quotation.
    const FEWEST_LINES: usize = 8;

    pub(super) fn of(head: &Head<'_>) -> Self {
        // The kernel's own log counts from the boot.
        let is_dated = |header: Header<'_>| header.stamp.is_some() || header.program == Some(b"kernel");
        let undated = head.entries().filter(|line| {
            !is_dated(Header::parse(line))
                && !is_dated(Header::parse(without_frames(&String::from_utf8_lossy(line)).as_bytes()))
        });
        let undated: Vec<_> = undated.collect();
        let count = undated.len();
        if count < Self::FEWEST_LINES || !head.is_most(count) {
            return Self::No;
        }
        let logged = undated.iter().filter(|line| names_a_process(line) || starts_with_a_clock(line));
        if head.is_most(logged.count()) { Self::Logged } else { Self::Text }
    }

    pub(super) fn doubt(self, kind: LogKind) -> Option<Doubt> {
        let is_system_log = matches!(kind, LogKind::System | LogKind::Kubelet | LogKind::Runtime);
        let matters = match self {
            Self::No => false,
            Self::Text => is_system_log,
            Self::Logged => is_system_log || kind == LogKind::Message,
        };
        matters.then_some(Doubt::MostUndated)
    }
}

/// Whether `kubelet[21]: ` stands near the start.
fn names_a_process(line: &[u8]) -> bool {
    let start = &line[..line.len().min(160)];
    memchr::memmem::find(start, b"]: ").is_some_and(|at| start[..at].last().is_some_and(u8::is_ascii_digit))
}

fn starts_with_a_clock(line: &[u8]) -> bool {
    let is_clock = |text: &[u8; 5]| {
        matches!(text, [b'0'..=b'9', b':' | b'.', b'0'..=b'5', b'0'..=b'9', b':' | b'.' | b' '])
    };
    line[..line.len().min(32)].array_windows().any(is_clock)
}
