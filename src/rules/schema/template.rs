//! Text with `{fact}` and `{fact|fallback}` in it. `{{` stands for a brace.

/// A place for a fact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placeholder<'a> {
    pub name: &'a str,
    pub fallback: Option<&'a str>,
}

/// `template` with each placeholder replaced by what `value` gives for it.
pub(crate) fn fill<'a>(template: &'a str, mut value: impl FnMut(Placeholder<'a>) -> String) -> String {
    let mut text = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        text.push_str(before);
        rest = if let Some((placeholder, after)) = placeholder(after) {
            text.push_str(&value(placeholder));
            after
        } else {
            text.push('{');
            after.strip_prefix('{').unwrap_or(after)
        };
    }
    text + rest
}

pub(crate) fn placeholders(template: &str) -> Vec<Placeholder<'_>> {
    let mut found = Vec::new();
    fill(template, |placeholder| {
        found.push(placeholder);
        String::new()
    });
    found
}

fn placeholder(after_brace: &str) -> Option<(Placeholder<'_>, &str)> {
    let (inside, rest) = after_brace.split_once('}')?;
    let (name, fallback) = inside.split_once('|').map_or((inside, None), |(name, text)| (name, Some(text)));
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    is_name.then_some((Placeholder { name, fallback }, rest))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_names_in_braces_are_replaced() {
        let filled = super::fill("{host} {port|443} '{.status}' %{{http_code}", |placeholder| {
            placeholder.fallback.unwrap_or("mcr").to_string()
        });
        assert_eq!(filled, "mcr 443 '{.status}' %{http_code}");
    }
}
