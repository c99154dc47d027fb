//! The built-in and the user's rules, compiled.

pub(crate) mod schema;
