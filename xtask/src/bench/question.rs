//! A question on which search is scored.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Case {
    pub query: String,
    /// Any of them is right. None for a prompt that no history helps.
    pub sessions: Vec<String>,
    /// A `task` is also put to the prompt hook. An `absent` one asks about something that history does not hold.
    #[serde(default)]
    pub style: String,
}

impl Case {
    /// From a file with one a line.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let read = || -> Result<_> {
            let text = std::fs::read_to_string(path)?;
            Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
        };
        read().with_context(|| path.display().to_string())
    }
}
