//! Writes Markdown in which no given text is markup.
//!
//! Backslashes are not enough: GitHub finds mentions, issue numbers and bare links after it removes them.
//! So any word that is not plainly a word becomes a code span, which also suits hosts, flags and paths.
//! There are no tables, because renderers disagree on what ends a cell inside a code span.

use crate::render::words;
use crate::report::Evidence;

#[derive(Default)]
pub(crate) struct Document(Vec<String>);

impl Document {
    pub(crate) fn finish(self) -> String {
        format!("{}\n", self.0.join("\n\n"))
    }

    pub(crate) fn heading(&mut self, level: usize, text: &str) {
        self.0.push(format!("{} {}", "#".repeat(level), inert(text)));
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        self.0.push(inert(text));
    }

    pub(crate) fn field(&mut self, label: &'static str, text: &str) {
        self.0.push(labelled(label, text));
    }

    pub(crate) fn fields(&mut self, fields: &[(&'static str, String)]) {
        self.bullets(fields.iter().map(|(label, text)| labelled(label, text)));
    }

    /// At most `limit` items under a label; nothing if there are none.
    pub(crate) fn list(&mut self, label: &'static str, items: &[impl ToString], limit: usize) {
        match items {
            [] => {}
            [item] => self.field(label, &item.to_string()),
            _ => {
                self.field(label, "");
                self.bullets(words::capped(items, limit).iter().map(|item| inert(item)));
            }
        }
    }

    pub(crate) fn link(&mut self, label: &'static str, url: &str) {
        if words::is_link(url) {
            self.0.push(format!("**{label}:** <{url}>"));
        } else {
            self.field(label, url);
        }
    }

    pub(crate) fn code(&mut self, language: &'static str, text: &str) {
        let fence = "`".repeat((longest_backtick_run(text) + 1).max(3));
        self.0.push(format!("{fence}{language}\n{text}\n{fence}"));
    }

    pub(crate) fn quotes<'a>(&mut self, quotes: impl IntoIterator<Item = &'a Evidence>) {
        let quotes: Vec<_> =
            quotes.into_iter().map(|quote| format!("{}\n  {}", words::place(quote), quote.text)).collect();
        if !quotes.is_empty() {
            self.code("text", &quotes.join("\n"));
        }
    }

    fn bullets(&mut self, items: impl Iterator<Item = String>) {
        self.0.push(items.map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n"));
    }
}

fn labelled(label: &str, text: &str) -> String {
    format!("**{label}:** {}", inert(text)).trim_end().to_owned()
}

fn inert(text: &str) -> String {
    let text = text.split_whitespace().map(inert_word).collect::<Vec<_>>().join(" ");
    // "1." or "1)" at the start of a line would open a list.
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    if !number.is_empty() && (rest.starts_with(". ") || rest == "." || rest.starts_with(')')) {
        format!("{number}\\{rest}")
    } else {
        text
    }
}

fn inert_word(word: &str) -> String {
    let unopened = word.trim_start_matches(['(', '"', '\'']);
    let core = unopened.trim_end_matches([')', '"', '\'', '.', ',', ';', ':', '?']);
    if is_plain(core) {
        return word.to_owned();
    }
    let opening = word.strip_suffix(unopened).unwrap_or_default();
    let closing = unopened.strip_prefix(core).unwrap_or_default();
    let ticks = "`".repeat(longest_backtick_run(core) + 1);
    let space = if core.contains('`') { " " } else { "" };
    format!("{opening}{ticks}{space}{core}{space}{ticks}{closing}")
}

/// A word such as "node's" or "read-only", or a figure such as "22.04" or "07:36".
fn is_plain(core: &str) -> bool {
    let is_word = core.chars().all(|c| c.is_alphanumeric() || "-'·".contains(c));
    let is_figure = core.chars().all(|c| c.is_ascii_digit() || "-.%".contains(c)) || is_clock(core);
    let is_issue_number =
        core.to_ascii_lowercase().contains("gh-") && core.ends_with(|c: char| c.is_ascii_digit());
    (is_word || is_figure) && !core.starts_with('-') && !is_issue_number
}

/// Other digits between colons can be an emoji's name.
fn is_clock(core: &str) -> bool {
    core.split(':').all(|part| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
