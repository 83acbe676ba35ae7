//! The coarsest test of whether an event can concern a rule.

use std::ops::BitOr;

use crate::rule::{Rule, Trigger};

/// The kinds of thing that an event holds, or that a rule's triggers are about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topics(pub(super) u8);

impl Topics {
    pub const RUN: Self = Self(1);
    pub const COMMIT: Self = Self(1 << 1);
    pub const WRITE: Self = Self(1 << 2);
    pub const READ: Self = Self(1 << 3);
    pub const TOOL: Self = Self(1 << 4);
    pub const FAIL: Self = Self(1 << 5);
    pub const PROMPT: Self = Self(1 << 6);
    pub const STOP: Self = Self(1 << 7);
    pub const ALL: Self = Self(u8::MAX);

    pub fn has(self, topic: Self) -> bool {
        self.0 & topic.0 != 0
    }

    pub(super) fn of(trigger: &Trigger, rule: &Rule) -> Self {
        match trigger {
            Trigger::Run(_) | Trigger::Line(_) => Self::RUN,
            Trigger::Commit | Trigger::CommitOf(_) => Self::COMMIT,
            // A note on files is also told when one of them is read.
            Trigger::Write(..) if rule.is_told_on_reading() => Self::WRITE | Self::READ,
            Trigger::Write(..) => Self::WRITE,
            // Any call may search a file, and that is worked out only for a rule that asks.
            Trigger::Read(_) => Self::READ | Self::TOOL,
            Trigger::Tool(_) => Self::TOOL,
            Trigger::Fail(_) => Self::FAIL,
            Trigger::Prompt => Self::PROMPT,
            Trigger::Stop => Self::STOP,
            Trigger::Start => Self::default(),
        }
    }
}

impl BitOr for Topics {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
