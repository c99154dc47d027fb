//! The command, run as people run it.
#![allow(clippy::unwrap_used, reason = "a test's helpers should fail loudly too")]

mod authors;
mod damage;
mod documents;
mod history;
mod inputs;
mod output;
mod own_rules;
mod pastes;
mod reasoning;
mod reports;
mod secrets;
mod stored;
mod support;
mod unseen;
