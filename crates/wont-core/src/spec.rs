//! The keys that make a note a rule, as people write them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleSpec {
    pub when: Vec<String>,
    /// The key `match`.
    pub pattern: Option<String>,
    pub unless: Option<String>,
    /// Within how many lines of a match `unless` counts.
    pub near: Option<usize>,
    /// The key `if`.
    pub conditions: Vec<String>,
    pub needs: Vec<String>,
    pub check: Option<String>,
    pub action: Action,
    pub breaks: Vec<String>,
    pub keeps: Vec<String>,
}

/// In order of strictness.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Action {
    #[default]
    Tell,
    Remind,
    Ask,
    Deny,
}
