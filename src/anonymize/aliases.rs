//! The aliases of one node, for what is shown beside its report: log lines, and lists of files or hosts.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::names::Names;
use super::{rewrite, visit};
use crate::report::{Redacted, Report};

pub(crate) struct Aliases(Names);

impl Aliases {
    /// The same as those in the anonymized `report`.
    pub(crate) fn of(report: &Report) -> Self {
        let mut names = Names::of(report);
        if let Ok(mut value) = serde_json::to_value(report) {
            visit(&mut value, "", &mut |_, text| names.learn_resources(text));
        }
        Self(names)
    }

    pub(crate) fn file(&self, file: &Redacted) -> Redacted {
        Redacted::new(&rewrite("file", file, &self.0))
    }

    pub(crate) fn line(&self, line: &Redacted) -> Redacted {
        Redacted::new(&rewrite("line", line, &self.0))
    }

    /// `value` with aliases in each free text.
    pub(crate) fn all<T: Serialize + DeserializeOwned>(&self, value: &T) -> serde_json::Result<T> {
        let mut value = serde_json::to_value(value)?;
        visit(&mut value, "", &mut |field, text| *text = rewrite(field, text, &self.0));
        serde_json::from_value(value)
    }
}
