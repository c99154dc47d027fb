//! Rule types and their validation. Imports nothing of ours, so that `build.rs` can share it.

mod kinds;

pub use kinds::{Category, Confidence, LogKind};
