//! Makes two lines equal if they differ only in ids, times and counts.

/// `text` with each word that holds a digit replaced by `#`. A short number stays where it is likely to be a
/// status or a code, since that is often the whole difference.
pub(crate) fn mask(text: &str) -> String {
    const BEFORE_A_CODE: [&str; 9] =
        ["(", "error: ", "status=", "status ", "code ", "code: ", "response ", "exit ", "HTTP/# "];
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let mut masked = String::with_capacity(text.len());
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
        let is_code = word.len() <= 3 && BEFORE_A_CODE.iter().any(|before| masked.ends_with(before));
        masked.push_str(if word.contains(|c: char| c.is_ascii_digit()) && !is_code { "#" } else { word });
        let (gap, after) = after.split_at(after.find(is_word).unwrap_or(after.len()));
        for character in gap.chars() {
            // The kernel pads its uptime.
            if character != ' ' || !masked.ends_with([' ', '[']) {
                masked.push(character);
            }
        }
        rest = after;
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn an_uptime_may_gain_a_digit() {
        assert_eq!(mask("[ 9000.000000] I/O error"), mask("[10000.000000] I/O error"));
    }

    #[test]
    fn ids_and_times_go_and_codes_stay() {
        assert_eq!(
            mask("E0304 10:00:10.1   21 pod web-7d9f on 10.0.0.4: gone"),
            "# #:#:# # pod # on #: gone"
        );
        assert_eq!(
            mask("curl: (22) The requested URL returned error: 404"),
            "curl: (22) The requested URL returned error: 404"
        );
    }
}
