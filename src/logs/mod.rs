//! The grammars of logs.

pub(crate) mod journal;
