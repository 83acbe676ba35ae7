//! One finding on a part of the installation, with its fix.

use std::fmt;

use serde::Serialize;
use wont_core::secrets::redact;

#[derive(Serialize)]
pub struct Check {
    pub part: &'static str,
    pub state: State,
    pub finding: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mend: Option<String>,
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

impl Check {
    /// The report is meant for pasting into an issue, and a finding may quote a file.
    pub(crate) fn new(part: &'static str, state: State, finding: impl fmt::Display) -> Self {
        Self { part, state, finding: redact(&finding.to_string()).into_owned(), mend: None }
    }

    pub(crate) fn mend(self, mend: impl fmt::Display) -> Self {
        Self { mend: Some(mend.to_string()), ..self }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.part, self.finding)?;
        self.mend.iter().try_for_each(|mend| write!(out, "; {mend}"))
    }
}
