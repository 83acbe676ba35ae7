//! A call that the user may stop, as far as a rule could be made of it.

use serde::{Deserialize, Serialize};

use crate::redacted::Redact;
use crate::secrets::{Found, may_hold_credentials};

/// A call, redacted and in the form of a `breaks` example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoppableCall {
    Run(String),
    Write { path: String, added: String },
    Tool(String),
}

impl Redact for StoppableCall {
    fn hide_by_context(&mut self, found: &mut Found) {
        match self {
            Self::Run(command) => found.in_command(command),
            Self::Write { path, added } if may_hold_credentials(path) => {
                found.in_credential_file(path, added)
            }
            Self::Write { .. } | Self::Tool(_) => {}
        }
    }

    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Run(text) | Self::Tool(text) => visit(text),
            Self::Write { path, added } => [path, added].into_iter().for_each(visit),
        }
    }
}
