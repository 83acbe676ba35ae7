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
    /// What it finds, as a clause to follow "if".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::LosesWork => "something would be lost for good",
            Self::Secret => "a credential would get into git",
            Self::SecretShown => "a credential would be shown to the model",
            Self::SecretPublished => "a credential would be published",
            Self::MaskedValue => "Wont's marker would take the place of a real value",
            Self::OtherWorktree => "a subagent would change another checkout than its own",
            Self::SqlImmutable => "PostgreSQL would reject a function as not immutable",
            Self::OwnSettings => "the agent would change Wont's rules or settings",
            Self::OtherProjects => "the agent would read another project's memory",
            Self::LeavesWorktree => "an unattended run would leave its worktree",
            Self::Uncommitted => "edits are uncommitted",
            Self::TasksUntouched => "a task from an earlier session was left untouched",
            Self::CommitStyle => "the message is unlike the repository's others",
            Self::ManyEdits => "many edits have gone by without a commit",
            Self::SourceWithoutTest => "source changes without a test",
            Self::NoRowSecurity => "a new table lacks row-level security",
            Self::Committed => "the file is already committed",
            Self::LongFile => "a long file would be rewritten whole",
            Self::FalseClaim => "the agent claims what did not happen",
            Self::WeakenedTest => "a failing test would be weakened",
            Self::FailingTests => "tests are failing on the branch",
            Self::OtherSession => "another session is working on the file",
        }
    }

    /// Whether it holds the agent to what sessions have recorded, which the `minimal` profile does not.
    pub fn reads_the_record(self) -> bool {
        matches!(
            self,
            Self::FalseClaim | Self::WeakenedTest | Self::FailingTests | Self::OtherSession
        )
    }
}
