//! The one wildcard that rules and the layout table use.

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters. Case is ignored.
pub(crate) fn glob(pattern: impl AsRef<[u8]>, text: impl AsRef<[u8]>) -> bool {
    let (mut pattern, mut text) = (pattern.as_ref(), text.as_ref());
    // Hosts and file names mostly differ at their ends, and this runs for every line of a crash loop.
    while let ([ours @ .., wanted], [theirs @ .., found]) = (pattern, text)
        && *wanted != b'*'
    {
        if !wanted.eq_ignore_ascii_case(found) {
            return false;
        }
        (pattern, text) = (ours, theirs);
    }
    let Some(pattern) = pattern.strip_suffix(b"*") else { return pattern.is_empty() && text.is_empty() };
    let mut pieces = pattern.split(|&byte| byte == b'*');
    let rest = without_prefix(text, pieces.next().unwrap_or_default());
    rest.and_then(|rest| pieces.try_fold(rest, after_first)).is_some()
}

fn without_prefix<'a>(text: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

fn after_first<'a>(text: &'a [u8], piece: &[u8]) -> Option<&'a [u8]> {
    (0..=text.len()).find_map(|skip| without_prefix(&text[skip..], piece))
}

#[cfg(test)]
mod tests {
    use super::glob;

    #[test]
    fn a_star_stands_for_any_run() {
        assert!(glob("*.hcp.*.azmk8s.io", "Web-1.HCP.eastus.azmk8s.io"));
        assert!(glob("dns.*", "dns.public-name") && glob("*", "") && glob("a**", "a"));
        assert!(!glob("*.azmk8s.io", "azmk8s.io.example.com"));
        assert!(!glob("dns", "dns.public-name") && !glob("name", "dns.public-name"));
    }

    #[test]
    fn every_piece_needs_room_of_its_own() {
        assert!(glob("a*b*c", "abc") && glob("a*b*c", "a-b-b-c"));
        assert!(!glob("ab*ba", "aba") && !glob("a*c*c", "ac") && !glob("ab", "b"));
    }

    #[test]
    fn many_stars_take_no_time() {
        assert!(!glob("*a".repeat(40) + "*b*", "a".repeat(10_000)));
    }
}
