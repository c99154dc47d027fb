//! A fleet as CSV: a row for each node and each unreadable input.

use chrono::SecondsFormat;

use crate::fleet::{Finding, Fleet, Member, Unreadable};
use crate::report::{Node, Redacted};

/// The node's facts follow these.
const COLUMNS: [&str; 13] = [
    "input",
    "verdict",
    "error",
    "node",
    "time",
    "exit_code",
    "category",
    "rule",
    "subject",
    "confidence",
    "title",
    "further_causes",
    "summary",
];

/// What makes a spreadsheet read a cell as a formula, with the full-width forms that some locales accept.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(crate) fn fleet_csv(fleet: &Fleet) -> String {
    let facts = Node::default().facts().map(|(label, _)| label.to_lowercase().replace(' ', "_"));
    let header: Vec<String> = COLUMNS.map(str::to_owned).into_iter().chain(facts).collect();
    let width = header.len();
    let rows = [header]
        .into_iter()
        .chain(fleet.nodes.iter().map(node_row))
        .chain(fleet.errors.iter().map(error_row));
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut row in rows {
        row.resize(width, String::new());
        // Rows of one width, written to memory, cannot fail.
        _ = writer.write_record(row.iter().map(|cell| defused(cell)));
    }
    writer.into_inner().ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}

fn node_row(member: &Member) -> Vec<String> {
    let text = |value: Option<&Redacted>| value.map(Redacted::to_string).unwrap_or_default();
    let cause = |cell: &dyn Fn(&Finding) -> String| member.causes.first().map(cell).unwrap_or_default();
    let cells: [String; COLUMNS.len()] = [
        member.input.to_string(),
        member.verdict.to_string(),
        String::new(),
        text(member.node.name.as_ref()),
        member.time.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)).unwrap_or_default(),
        member.exit_code.map(|code| code.to_string()).unwrap_or_default(),
        cause(&|cause| cause.category.to_string()),
        cause(&|cause| cause.rule.to_string()),
        cause(&|cause| text(cause.subject.as_ref())),
        cause(&|cause| cause.confidence.to_string()),
        cause(&|cause| cause.title.to_string()),
        super::further_causes(member),
        member.summary.to_string(),
    ];
    cells.into_iter().chain(member.node.facts().map(|(_, value)| text(value))).collect()
}

fn error_row(unreadable: &Unreadable) -> Vec<String> {
    vec![unreadable.input.to_string(), "error".to_owned(), unreadable.error.to_string()]
}

/// Puts `'` before anything that could start a formula. In many locales a semicolon starts a new cell too.
pub(in crate::render) fn defused(cell: &str) -> String {
    let defuse = |part: &str| {
        let is_formula =
            part.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(FORMULA_STARTS);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    cell.split(';').map(defuse).collect::<Vec<_>>().join(";")
}
