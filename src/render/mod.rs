//! A report or a fleet, in each format that people read.
//!
//! [`Redacted`](crate::report::Redacted) text holds no line break or terminal escape. Each format guards
//! against its own syntax on top of that, in every field: a stored report is untrusted as a whole.

mod brief;
#[cfg(test)]
mod browser_tests;
mod endpoints;
mod fleet;
mod history;
mod html;
mod inspection;
pub(crate) mod manual;
mod markdown;
mod repair;
mod screen;
mod story;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod why;
mod words;

pub(crate) use brief::brief;
pub(crate) use endpoints::{endpoints, endpoints_csv};
pub(crate) use fleet::{fleet_csv, fleet_html, fleet_markdown, fleet_text};
pub(crate) use html::html;
pub(crate) use inspection::{InspectedLog, inspection};
pub(crate) use markdown::markdown;
pub(crate) use text::text;
pub(crate) use timeline::timeline;
pub(crate) use why::why;

/// How text is laid out for a terminal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) color: bool,
    /// Prose wraps at this column. Commands, links and other long words never break.
    pub(crate) width: usize,
    /// List everything, where the default is what fits one screen.
    pub(crate) verbose: bool,
}
