//! A question on which search is scored.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub query: String,
    /// Any of them is right. None for a prompt that no history helps.
    pub sessions: Vec<String>,
    /// A `task` is also put to the prompt hook.
    #[serde(default)]
    pub style: String,
}
