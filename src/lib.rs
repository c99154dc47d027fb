//! Tells you why an Azure Kubernetes node failed.

mod fleet;

mod redact;

mod render;

pub mod report;

mod rules;

mod anonymize;
mod error;
mod layout;
mod logs;
mod source;

pub use error::Error;
pub use source::{Input, Limits};
