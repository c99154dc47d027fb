//! The table of processes that the kernel prints before it kills one for memory.

use std::collections::BTreeMap;

/// The line about the kill comes at most this far below the last row.
const LONGEST_GAP: usize = 3;
const MOST_LINES: usize = 4000;
const PAGES_IN_A_MEGABYTE: u64 = 256;

/// Whether `message` is one of the lines that follow the table and name the victim.
pub(crate) fn is_kill(message: &[u8]) -> bool {
    ["of memory: Kill", "oom-kill:"]
        .iter()
        .any(|mark| memchr::memmem::find(message, mark.as_bytes()).is_some())
}

/// The name under which processes held the most memory, and how many MiB, if `above` ends with a whole table.
/// The kernel kills by score, so its victim is often another.
pub(crate) fn largest_user(above: &[u8]) -> Option<(&str, u64)> {
    let lines = above.rsplit(|byte| *byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
    let gap = lines.clone().take(LONGEST_GAP + 1).position(|line| row(line).is_some())?;
    let mut pages = BTreeMap::<&str, u64>::new();
    for line in lines.skip(gap).take(MOST_LINES) {
        if line.contains("oom_score_adj name") {
            let (name, most) = pages.into_iter().max_by_key(|(_, pages)| *pages)?;
            return Some((name, most / PAGES_IN_A_MEGABYTE));
        } else if let Some((name, resident)) = row(line) {
            let sum = pages.entry(name).or_default();
            *sum = sum.saturating_add(resident);
        } else if line.contains("oom-kill") || line.contains("ut of memory") {
            break;
        }
    }
    None
}

/// `[ pid ] uid tgid total_vm rss ... oom_score_adj name`, whose middle columns vary with the kernel.
fn row(line: &str) -> Option<(&str, u64)> {
    const FEWEST_NUMBERS: usize = 7;
    line.match_indices("] ").find_map(|(at, mark)| {
        let columns = &line[at + mark.len()..];
        let name = columns.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '-');
        let numbers: Vec<_> = columns[..columns.len() - name.len()].split_whitespace().collect();
        let resident = numbers.get(3)?.parse().ok()?;
        (numbers.len() >= FEWEST_NUMBERS && !name.is_empty()).then_some((name.trim_end(), resident))
    })
}

#[cfg(test)]
mod tests {
    use super::largest_user;

    const HEADER: &str =
        "kernel: [9.1] [  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents oom_score_adj name\n";
    const ROWS: &str = "kernel: [9.1] [    801]     0   801   500000    76800   409600        0          -999 kubelet\n\
        kernel: [9.1] [   4100]  1000  4100   900000    51200   409600        0           999 php-fpm\n\
        kubelet[801]: a line from elsewhere\n\
        kernel: [9.1] [   4101]  1000  4101   900000    51200   409600        0           999 php-fpm\n\
        kernel: [9.2] oom-kill:constraint=CONSTRAINT_NONE,task=sh\n";

    #[test]
    fn processes_of_one_name_count_together() {
        assert_eq!(largest_user(format!("{HEADER}{ROWS}").as_bytes()), Some(("php-fpm", 400)));
    }

    #[test]
    fn a_part_of_a_table_names_nobody() {
        assert_eq!(largest_user(ROWS.as_bytes()), None);
        assert_eq!(largest_user(format!("{HEADER}{ROWS}{ROWS}").as_bytes()), None);
    }
}
