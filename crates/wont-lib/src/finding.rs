//! One finding on a part of the installation, with its fix.

use std::fmt;

use serde::Serialize;
use wont_core::secrets::redact;

#[derive(Serialize)]
pub struct Diagnosis {
    pub part: &'static str,
    pub state: State,
    pub finding: String,
    #[serde(rename = "mend", skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Ok,
    Fixed,
    /// Worth knowing, and possibly meant.
    Note,
    Fault,
}

impl Diagnosis {
    /// The report is meant for pasting into an issue, and a finding may quote a file.
    pub(crate) fn new(part: &'static str, state: State, finding: impl fmt::Display) -> Self {
        Self { part, state, finding: redact(&finding.to_string()).into_owned(), fix: None }
    }

    pub(crate) fn fix(self, fix: impl fmt::Display) -> Self {
        Self { fix: Some(fix.to_string()), ..self }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.part, self.finding)?;
        self.fix.iter().try_for_each(|fix| write!(out, "; {fix}"))
    }
}
