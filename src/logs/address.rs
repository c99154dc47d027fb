//! Finds which host a line or a command is about.

use std::ops::Range;

use memchr::memmem;

use crate::redact::Redacted;

/// A host in a text, as ranges of that text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub host: Range<usize>,
    pub port: Option<u16>,
    /// Empty unless the host stood in a URL. It leaves out the query, where signatures live.
    pub url: Range<usize>,
    pub path: Range<usize>,
}

impl Address {
    /// The host that an error at `error` is about: the nearest URL, which names the host where a socket error
    /// has only its IP address; else the socket; else the registry of an image.
    pub(crate) fn of_error(line: &[u8], error: Range<usize>) -> Option<Self> {
        let before = line.get(..error.end)?;
        let url_at = |separator| Self::url(line, separator);
        let socket = || {
            let start = memmem::rfind(before, b"dial tcp ").map(|at| at + 9);
            Self::bare(line, start.or_else(|| memmem::rfind(before, b"->").map(|at| at + 2))?)
        };
        let image = || {
            let start = memmem::find(before, b"image ")? + 6;
            Self::registry(
                line,
                start + line[start..].iter().take_while(|byte| b"\\\"'".contains(byte)).count(),
            )
        };
        let later_url = || memmem::find(&line[error.end..], b"://").and_then(|at| url_at(error.end + at));
        memmem::rfind_iter(before, b"://").find_map(url_at).or_else(socket).or_else(image).or_else(later_url)
    }

    /// The last URL in `line`.
    pub(crate) fn last_url(line: &[u8]) -> Option<Self> {
        memmem::rfind_iter(line, b"://")
            .filter_map(|separator| Self::url(line, separator))
            .find(|it| !line.contains(&b'@') || it.is_no_secret(line))
    }

    /// A password can look like a host, and is safe to carry away from its line only if that line keeps it.
    pub(crate) fn is_no_secret(&self, line: &[u8]) -> bool {
        Redacted::new(&String::from_utf8_lossy(line))
            .contains(&*String::from_utf8_lossy(&line[self.host.clone()]))
    }

    /// The http or https URL whose `://` is at `separator`.
    fn url(text: &[u8], separator: usize) -> Option<Self> {
        let schemes = [(&b"https"[..], 443), (b"http", 80)];
        let (scheme, default_port) =
            schemes.into_iter().find(|(scheme, _)| text[..separator].ends_with(scheme))?;
        let start = separator + 3;
        let length = |from: usize, stops: &[u8]| {
            text[from..]
                .iter()
                .take(2048)
                .take_while(|byte| byte.is_ascii_graphic() && !stops.contains(byte))
                .count()
        };
        // A password may hold any character, so after `user:` the host follows the word's last `@`.
        let word = &text[start..start + length(start, b"")];
        let after_colon = word
            .iter()
            .position(|byte| b":/@[".contains(byte))
            .filter(|&at| word[at] == b':')
            .and_then(|at| word.get(at + 1));
        let has_password = after_colon.is_some_and(|byte| !byte.is_ascii_digit());
        let credentials = memchr::memrchr(b'@', word).filter(|_| has_password).unwrap_or(0);
        let authority_end = start + credentials + length(start + credentials, b"/?\"'\\)<>,");
        let host_start =
            memchr::memrchr(b'@', &text[start..authority_end]).map_or(start, |at| start + at + 1);
        let found = Self::host_and_port(text, host_start)?;
        let mut end = authority_end + length(authority_end, b"?\"'\\)<>,");
        while matches!(text[end - 1], b':' | b'.' | b';') {
            end -= 1;
        }
        let (url, path) = (separator - scheme.len()..end, authority_end.min(end)..end);
        Some(Self { port: found.port.or(Some(default_port)), url, path, ..found })
    }

    /// A dotted name or an address at `start`, with its port if it has one.
    pub(crate) fn bare(text: &[u8], start: usize) -> Option<Self> {
        Self::host_and_port(text, start).filter(|found| {
            let host = &text[found.host.clone()];
            host.contains(&b'.') || host.contains(&b':') || host == b"localhost"
        })
    }

    /// The registry of the image reference at `start`.
    pub(crate) fn registry(text: &[u8], start: usize) -> Option<Self> {
        let found = Self::bare(text, start)?;
        let after_port = text[found.host.end..].iter().find(|byte| !byte.is_ascii_digit() && **byte != b':');
        (after_port == Some(&b'/')).then(|| Self { port: found.port.or(Some(443)), ..found })
    }

    fn host_and_port(text: &[u8], start: usize) -> Option<Self> {
        let rest = text.get(start..)?;
        let (host, after) = if let Some(inside) = rest.strip_prefix(b"[") {
            let length =
                inside.iter().take(45).take_while(|byte| byte.is_ascii_hexdigit() || **byte == b':').count();
            (start + 1..start + 1 + length, inside[length..].strip_prefix(b"]")?)
        } else {
            let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
            let name = &rest[..rest.iter().take(255).take_while(is_part).count()];
            let length = name.strip_suffix(b".").unwrap_or(name).len();
            name.first().filter(|first| first.is_ascii_alphanumeric())?;
            (start..start + length, &rest[name.len()..])
        };
        let digits = after
            .strip_prefix(b":")
            .map(|port| &port[..port.iter().take_while(|it| it.is_ascii_digit()).count()]);
        let port = digits.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
        (!host.is_empty()).then_some(Self { host, port, url: 0..0, path: 0..0 })
    }

    /// The file that the URL names, if it names one.
    pub(crate) fn artifact(&self, text: &[u8]) -> Option<Range<usize>> {
        let start = self.path.start + memchr::memrchr(b'/', &text[self.path.clone()])? + 1;
        text[start..self.path.end].contains(&b'.').then_some(start..self.path.end)
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    fn blamed(line: &str, error: &str) -> Option<String> {
        let start = line.find(error).unwrap();
        let found = Address::of_error(line.as_bytes(), start..start + error.len())?;
        Some(format!("{}:{}{}", &line[found.host], found.port.unwrap_or(0), &line[found.path]))
    }

    #[test]
    fn the_nearest_url_names_the_host() {
        let line = r#"Get https://a.example/v2/x: Get \"https://me:pw@b.example:5000/token?sig=1\": dial tcp 10.1.1.1:5000: i/o timeout"#;
        assert_eq!(blamed(line, "i/o timeout").unwrap(), "b.example:5000/token");
        assert_eq!(blamed("denied for http://mirror.example/a.", "denied").unwrap(), "mirror.example:80/a");
    }

    #[test]
    fn sockets_and_images_serve_without_a_url() {
        assert_eq!(blamed("dial tcp [fd00::1]:443: refused", "refused").unwrap(), "fd00::1:443");
        assert_eq!(blamed("read tcp 10.0.0.4:5->20.1.1.1:443: reset", "reset").unwrap(), "20.1.1.1:443");
        assert_eq!(blamed("pull image \"r.example/app:1\": EOF", "EOF").unwrap(), "r.example:443");
        assert_eq!(blamed("pull image \"nginx:1.2\" unix:///run/x.sock: EOF", "EOF"), None);
    }
}
