//! What `wont doctor` found, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use wont_core::secrets::redact;
use wont_core::text::{ago, count};

use crate::app;

#[derive(Serialize)]
pub struct Report {
    pub(super) version: &'static str,
    pub(super) data: PathBuf,
    pub(super) checks: Vec<Check>,
    /// When each hook last fired.
    pub(super) hooks: BTreeMap<String, Option<Timestamp>>,
}

#[derive(Serialize)]
pub struct Check {
    part: &'static str,
    pub(super) state: State,
    finding: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    mend: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Ok,
    Fixed,
    /// Worth knowing, and possibly meant.
    Note,
    Fault,
}

impl Report {
    pub fn faults(&self) -> usize {
        self.checks.iter().filter(|check| check.state == State::Fault).count()
    }
}

impl Check {
    /// The report is meant for pasting into an issue, and a finding may quote a file.
    pub(super) fn new(part: &'static str, state: State, finding: impl fmt::Display) -> Self {
        Self { part, state, finding: redact(&finding.to_string()).into_owned(), mend: None }
    }

    pub(super) fn mend(self, mend: impl fmt::Display) -> Self {
        Self { mend: Some(mend.to_string()), ..self }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.part, self.finding)?;
        self.mend.iter().try_for_each(|mend| write!(out, "; {mend}"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Wont {}\n", self.version)?;
        for Check { part, state, finding, mend } in &self.checks {
            let state = match state {
                State::Ok => "ok",
                State::Fixed => "fixed",
                State::Note => "note",
                State::Fault => "FAULT",
            };
            writeln!(out, "{state:6} {part:9} {finding}")?;
            mend.iter().try_for_each(|mend| writeln!(out, "{:16} → {mend}", ""))?;
        }
        writeln!(out, "\n{:20} Last fired", "Hook")?;
        for (event, last) in &self.hooks {
            let when = last.map_or("never".to_owned(), |then| ago(then, app::now()));
            writeln!(out, "{event:20} {when}")?;
        }
        match self.faults() {
            0 => write!(out, "\nNo faults."),
            faults => write!(out, "\n{}.", count(faults, "fault")),
        }
    }
}
