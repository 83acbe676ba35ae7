//! The rules that the user's agent has drafted, kept by what each came from.
//!
//! They are kept by passage, so that a later run sends only the sections that changed.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wont_core::spec::RuleSpec;
use wont_store::files;
use wont_store::log::OrLog;

use crate::app::App;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub spec: RuleSpec,
}

/// What came back for one passage or recurrence, which may be nothing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answered {
    pub drafts: Vec<Draft>,
    /// Drafts as they were given, each with its fault. The next request holds them, once.
    pub sent_back: Vec<(String, String)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Drafts(pub BTreeMap<String, Answered>);

impl Drafts {
    /// What cannot be read is asked for again.
    pub fn read(app: &App) -> Self {
        files::read_json_if_there(&app.folders.drafts(&app.project.id))
            .or_log("read the drafted rules")
            .flatten()
            .unwrap_or_default()
    }

    pub fn save(&self, app: &App) -> Result<()> {
        Ok(files::write_atomic(&app.folders.drafts(&app.project.id), &serde_json::to_vec(self)?)?)
    }

    pub fn of(&self, key: &str) -> &[Draft] {
        self.0.get(key).map_or(&[], |answered| &answered.drafts)
    }

    pub fn sent_back(&self, key: &str) -> &[(String, String)] {
        self.0.get(key).map_or(&[], |answered| &answered.sent_back)
    }

    /// Whether the agent has yet to have its last word on this.
    pub fn is_open(&self, key: &str) -> bool {
        self.0.get(key).is_none_or(|answered| !answered.sent_back.is_empty())
    }
}
