//! Tells you why an Azure Kubernetes node failed.

mod redact;

pub mod report;

mod rules;
