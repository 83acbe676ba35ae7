//! What saving a note came to. The hook reads it back from the answer of the agent's `remember`.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
pub enum SaveOutcome {
    #[strum(serialize = "Saved")]
    Added,
    #[default]
    Updated,
    /// A note that says the same took over the new keys.
    #[strum(serialize = "Merged into")]
    Merged,
    #[strum(serialize = "Already known as")]
    Known,
}

impl SaveOutcome {
    /// With the note's id, from an answer that begins as in `Saved [use-pnpm]`.
    pub fn read_back(answer: &str) -> Option<(Self, &str)> {
        let (verb, rest) = answer.split_once(" [")?;
        Some((verb.lines().last()?.parse().ok()?, rest.split_once(']')?.0))
    }
}
