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
    FalseClaim,
    WeakenedTest,
    FailingTests,
    OtherSession,
}

impl Check {
    /// Whether it holds the agent to what sessions have recorded, which the `minimal` profile does not.
    pub fn reads_the_record(self) -> bool {
        matches!(
            self,
            Self::FalseClaim | Self::WeakenedTest | Self::FailingTests | Self::OtherSession
        )
    }
}
