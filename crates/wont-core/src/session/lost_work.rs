//! Unsaved work that a call destroyed without being seen to.

use serde::{Deserialize, Serialize};

/// The built-in note that stands for the notice of such a loss.
pub const RESCUE_NOTE: &str = "rescue";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostWork {
    pub call: String,
    /// The subagent that made the call.
    pub subagent: Option<String>,
    pub files: usize,
    /// How many of them have a copy.
    pub copied: usize,
    pub for_agent: String,
    pub for_user: String,
}
