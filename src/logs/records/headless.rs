//! A table as `az -o tsv` prints it: tabs and no headings, so each column is told by what it holds.

use super::clock::When;
use super::row::{Columns, Field};
use super::{Form, Head, dates, delimited};

/// `az` adds this to each row, as the name of the result's table.
const TABLE_NAME: &str = "PrimaryResult";
const SEVERITIES: [&str; 10] =
    ["emerg", "alert", "crit", "err", "error", "warn", "warning", "notice", "info", "debug"];
const FACILITIES: [&str; 7] = ["kern", "user", "daemon", "auth", "authpriv", "syslog", "cron"];
const CONSTANTS: [&str; 6] = [TABLE_NAME, "Linux", "Syslog", "KubeEvents", "OpsManager", "Unknown IP"];
const KINDS: [&str; 6] = ["Node", "Pod", "Deployment", "ReplicaSet", "DaemonSet", "Job"];

/// The values of one column in the first rows.
struct Column<'a>(Vec<&'a str>);

pub(super) fn detect(head: &Head<'_>) -> Option<Box<dyn Form>> {
    // A spreadsheet may have saved it with another separator.
    let is_named = memchr::memmem::find(head.bytes, TABLE_NAME.as_bytes()).is_some();
    let has_tabs = head.is_most(head.lines.iter().filter(|line| line.contains(&b'\t')).count());
    let mut separators =
        delimited::SEPARATORS.into_iter().filter(|it| is_named || (has_tabs && *it == b'\t'));
    separators.find_map(|separator| {
        let columns = Columns { fields: fields_between(head, separator)?, ..Columns::default() };
        Some(delimited::form(head, None, separator, columns))
    })
}

fn fields_between(head: &Head<'_>, separator: u8) -> Option<Vec<Option<Field>>> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(delimited::is_quoted(head, separator));
    let mut rows: Vec<_> =
        reader.from_reader(head.bytes).into_records().take(head.lines.len()).flatten().collect();
    // Titles, totals and broken rows say nothing of the columns.
    rows.retain(|row| row.iter().any(is_time));
    rows.sort_by_key(csv::StringRecord::len);
    let width =
        rows.get(rows.len() / 2).map(csv::StringRecord::len).filter(|width| (3..=64).contains(width))?;
    rows.retain(|row| row.len() == width);
    let has_value = |value: &&str| !matches!(*value, "" | "None");
    let column = |index| Column(rows.iter().map(|row| row[index].trim()).filter(has_value).collect());
    let columns: Vec<Column<'_>> = (0..width).map(column).collect();
    let is_telling = |it: &Column<'_>| it.is_among(&[TABLE_NAME]) || it.is_among(&SEVERITIES) || it.is_host();
    fields(&columns).filter(|_| head.is_most(rows.len() * 2) && columns.iter().any(is_telling))
}

fn is_time(value: &str) -> bool {
    value.contains(':') && dates::parse(value.as_bytes()).0 != When::Unknown
}

/// `az` prints the columns in the order of their names, which settles what their values do not.
fn fields(columns: &[Column<'_>]) -> Option<Vec<Option<Field>>> {
    let find = |from: usize, test: &dyn Fn(&Column<'_>) -> bool| {
        (from..columns.len()).find(|&it| test(&columns[it]))
    };
    let times: Vec<usize> = (0..columns.len()).filter(|&it| columns[it].all(is_time)).collect();
    let prose = (0..columns.len()).filter(|it| !times.contains(it) && !columns[*it].is_among(&CONSTANTS));
    let message = prose.max_by_key(|&it| columns[it].spaces()).filter(|&it| columns[it].spaces() > 0)?;
    let mut found = vec![(Field::Time, Some(*times.last()?)), (Field::Computer, find(0, &|it| it.is_host()))];
    let event_type = find(0, &|it| it.is_among(&["Normal", "Warning"]));
    let kind = find(0, &|it| it.0.iter().any(|value| KINDS.contains(value)));
    if event_type.is_some() || kind.is_some() {
        let reason =
            find(kind.or(event_type)? + 1, &|it| it.is_word(char::is_uppercase) && !it.is_among(&CONSTANTS));
        found.extend([
            (Field::LastSeen, times.iter().copied().rfind(|it| *it < message)),
            (Field::EventType, event_type),
            (Field::Kind, kind),
            (Field::Reason, reason),
            (Field::Name, find(message + 1, &|it| it.is_word(char::is_lowercase))),
            (Field::Reporter, reason.and_then(|at| find(at + 1, &|it| it.is_word(char::is_lowercase)))),
        ]);
    } else {
        let is_facility = |value: &str| FACILITIES.contains(&value) || value.starts_with("local");
        let is_program = |it: &Column<'_>| {
            it.is_word(char::is_alphabetic)
                && !(it.is_host()
                    || it.is_id()
                    || it.is_among(&SEVERITIES)
                    || it.is_among(&CONSTANTS)
                    || it.all(is_facility))
        };
        found.push((
            Field::Program,
            (0..message).rfind(|&it| is_program(&columns[it])).or_else(|| find(0, &is_program)),
        ));
        found.push((Field::Pid, find(0, &|it| it.all(|value| value.parse::<u32>().is_ok()))));
    }
    let mut fields = vec![None; columns.len()];
    for (field, index) in found.into_iter().chain([(Field::Message, Some(message))]) {
        if let Some(index) = index {
            fields[index] = Some(field);
        }
    }
    Some(fields)
}

impl Column<'_> {
    fn all(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.0.is_empty() && self.0.iter().all(|value| test(value))
    }

    fn is_among(&self, known: &[&str]) -> bool {
        self.all(|value| known.contains(&value))
    }

    /// AKS and aks-engine name their nodes so.
    fn is_host(&self) -> bool {
        self.all(|value| (value.starts_with("aks") || value.starts_with("k8s-")) && !value.contains(' '))
            && self.all(|value| value.contains(|c: char| c.is_ascii_digit()))
    }

    fn is_id(&self) -> bool {
        self.all(|value| value.len() == 36 && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
    }

    /// Whether no value has a space, and some value starts with such a letter.
    fn is_word(&self, first: fn(char) -> bool) -> bool {
        self.spaces() == 0 && self.0.iter().any(|value| value.starts_with(first))
    }

    fn spaces(&self) -> usize {
        self.0.iter().map(|value| value.matches(' ').count()).sum()
    }
}
