//! The key `check`: the names of tests for what a pattern cannot say.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Check {
    LosesWork,
    Secret,
    SecretShown,
    SecretPublished,
    MaskedValue,
    OtherWorktree,
    SqlImmutable,
    OwnSettings,
    OtherProjects,
    LeavesWorktree,
    Uncommitted,
    TasksUntouched,
    CommitStyle,
    ManyEdits,
    SourceWithoutTest,
    NoRowSecurity,
    Committed,
    LongFile,
}
