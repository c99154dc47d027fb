//! Lays out labelled, wrapped and coloured lines for a terminal.

use anstyle::{AnsiColor, Style as Ink};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use super::{Style, words};
use crate::report::{Evidence, Verdict};

pub(super) const PLAIN: Ink = Ink::new();
pub(super) const BOLD: Ink = Ink::new().bold();
pub(super) const DIM: Ink = Ink::new().dimmed();
pub(super) const RED: Ink = AnsiColor::Red.on_default().bold();
pub(super) const YELLOW: Ink = AnsiColor::Yellow.on_default().bold();
pub(super) const GREEN: Ink = AnsiColor::Green.on_default().bold();
pub(super) const CYAN: Ink = AnsiColor::Cyan.on_default();

/// Text keeps this many columns, however narrow the terminal.
const NARROWEST_TEXT: usize = 20;

pub(super) fn verdict_ink(verdict: Verdict) -> Ink {
    match verdict {
        Verdict::Failed => RED,
        Verdict::Degraded | Verdict::Inconclusive => YELLOW,
        Verdict::Healthy => GREEN,
    }
}

/// The columns at which a row's label and its text start.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) label: usize,
    pub(super) text: usize,
}

/// The rows under a numbered heading.
pub(super) const INNER: Columns = Columns { label: 3, text: 10 };
/// The rows at the left margin.
pub(super) const OUTER: Columns = Columns { label: 0, text: 10 };

pub(super) struct Screen {
    out: String,
    style: Style,
}

impl Screen {
    pub(super) fn new(style: Style) -> Self {
        Self { out: String::new(), style }
    }

    pub(super) fn finish(self) -> String {
        format!("{}\n", self.out.trim_end())
    }

    pub(super) fn verbose(&self) -> bool {
        self.style.verbose
    }

    /// How many items of a list to show.
    pub(super) fn limit(&self, usual: usize) -> usize {
        if self.style.verbose { usize::MAX } else { usual }
    }

    pub(super) fn paint(&self, ink: Ink, text: &str) -> String {
        if self.style.color && !text.is_empty() { format!("{ink}{text}{ink:#}") } else { text.to_owned() }
    }

    pub(super) fn line(&mut self, text: &str) {
        self.out.push_str(text.trim_end());
        self.out.push('\n');
    }

    /// One empty line, however often it is asked for.
    pub(super) fn gap(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    /// `text` after `lead`, with further lines hanging under its start.
    pub(super) fn hang(&mut self, lead: &str, ink: Ink, text: &str) {
        self.wrap(lead, &" ".repeat(display_width(lead)), ink, text);
    }

    /// Like `hang`, with a dim `tag` at the end of the last line, or under it if there is no room.
    pub(super) fn tagged(&mut self, lead: &str, ink: Ink, text: &str, tag: &str) {
        self.hang(lead, ink, text);
        let used = self.out.lines().next_back().map_or(0, display_width);
        let tag = self.paint(DIM, tag);
        if used + 3 + display_width(&tag) <= self.style.width {
            self.out.pop();
            self.line(&format!("   {tag}"));
        } else {
            self.line(&format!("{}{tag}", " ".repeat(display_width(lead))));
        }
    }

    pub(super) fn row(&mut self, columns: Columns, label: &str, text: &str) {
        self.hang(&self.label(columns, label), PLAIN, text);
    }

    /// A row that is never wrapped, so that it can be pasted.
    pub(super) fn verbatim(&mut self, columns: Columns, label: &str, text: &str) {
        self.line(&format!("{}{}", self.label(columns, label), self.paint(CYAN, text)));
    }

    /// The first `usual` items under one label, and a count of the rest.
    pub(super) fn list(&mut self, columns: Columns, label: &str, items: &[impl ToString], usual: usize) {
        let bullet = if items.len() > 1 { "- " } else { "" };
        // A line that says "1 more" might as well be that one.
        let shown = if items.len() - usual.min(items.len()) == 1 { items.len() } else { self.limit(usual) };
        for (index, item) in items.iter().take(shown).enumerate() {
            let lead = self.label(columns, if index == 0 { label } else { "" });
            self.hang(&format!("{lead}{bullet}"), PLAIN, &item.to_string());
        }
        self.more(columns.text, items.len().saturating_sub(shown));
    }

    pub(super) fn more(&mut self, indent: usize, hidden: usize) {
        if hidden > 0 {
            self.hang(&" ".repeat(indent), DIM, &format!("and {hidden} more (-v lists them)"));
        }
    }

    pub(super) fn quotes(&mut self, indent: usize, quotes: &[Evidence], usual: usize) {
        for quote in quotes.iter().take(self.limit(usual)) {
            self.quote(indent, &words::place(quote), quote);
        }
    }

    /// Every line of a quote has the gutter, so that log text cannot pass for a row of the report.
    pub(super) fn quote(&mut self, indent: usize, heading: &str, quote: &Evidence) {
        let margin = " ".repeat(indent);
        let gutter = format!("{margin}{} ", self.paint(DIM, "│"));
        self.hang(&margin, DIM, heading);
        self.wrap(&gutter, &gutter, PLAIN, quote.text.trim());
    }

    fn label(&self, columns: Columns, label: &str) -> String {
        let padding = columns.text.saturating_sub(columns.label + label.len()).max(1);
        format!("{}{}{}", " ".repeat(columns.label), self.paint(BOLD, label), " ".repeat(padding))
    }

    fn wrap(&mut self, first: &str, rest: &str, ink: Ink, text: &str) {
        let room = self.style.width.saturating_sub(display_width(first)).max(NARROWEST_TEXT);
        let options = Options::new(room).break_words(false).word_splitter(WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(text, options).iter().enumerate() {
            self.line(&format!("{}{}", if index == 0 { first } else { rest }, self.paint(ink, line)));
        }
    }
}
