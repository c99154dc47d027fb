//! A row of kubectl's events, which gives an age in place of a time.

/// How many seconds ago the event in `row` last happened.
pub(crate) fn age(row: &str) -> Option<u64> {
    columns(row)?.find_map(seconds)
}

/// What it happened to, such as `pod/web-1`. Events below a description leave that out.
pub(crate) fn object(row: &str) -> Option<&str> {
    columns(row)?.find(|column| ["pod/", "node/"].iter().any(|kind| column.starts_with(kind)))
}

/// The columns before the message, if `row` is an event.
fn columns(row: &str) -> Option<impl Iterator<Item = &str>> {
    let columns = row.split_whitespace().take(5);
    columns.clone().any(|column| matches!(column, "Normal" | "Warning")).then_some(columns)
}

/// `45s`, `8m27s` or `2d3h`
fn seconds(text: &str) -> Option<u64> {
    text.split_inclusive(|c: char| !c.is_ascii_digit()).try_fold(0_u64, |sum, part| {
        let (count, unit) = part.split_at_checked(part.len() - 1)?;
        let (_, length) = [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)].iter().find(|it| it.0 == unit)?;
        sum.checked_add(u64::from(count.parse::<u32>().ok()?) * length)
    })
}

#[cfg(test)]
mod tests {
    use super::age;

    #[test]
    fn the_age_stands_first_or_after_the_reason() {
        assert_eq!(age("2d3h  Normal  NodeReady  node/a"), Some(183_600));
        assert_eq!(age("  Warning  Failed  8m27s (x2 over 9m12s)  kubelet"), Some(507));
        assert_eq!(age("Normal  Scheduled  <unknown>  é 12"), None);
        assert_eq!(age("aks-web-1  Ready  agent  25m  v1.29.4"), None);
    }
}
