//! What `rules why` prints.

use super::Style;
use super::screen::{BOLD, Columns, Screen};
use crate::diagnose::Account;

const COLUMNS: Columns = Columns { label: 3, text: 14 };

pub(crate) fn why(accounts: &[Account], style: Style) -> String {
    let mut screen = Screen::new(style);
    for Account { node, rule, decisions, verdict, summary } in accounts {
        screen.hang("", BOLD, &node.as_ref().map_or(rule.to_string(), |node| format!("{rule} on {node}")));
        let shown = screen.limit(12);
        for remark in decisions.iter().take(shown) {
            screen.row(COLUMNS, remark.step, &remark.decided);
            screen.quotes(COLUMNS.text, &remark.evidence, 2);
        }
        screen.more(COLUMNS.text, decisions.len().saturating_sub(shown));
        screen.row(COLUMNS, "Verdict", &format!("{verdict}: {summary}."));
        screen.gap();
    }
    screen.finish()
}
