//! How much a session has done since the agent last saved what it learned.

use serde::{Deserialize, Serialize};

use super::Fact;
use crate::note::Kind;
use crate::text::count;

/// The built-in note that stands for these requests, so that they can be muted like any rule.
pub const SAVING_NOTE: &str = "saving";
const FEWEST_STANDARD_CHANGES: usize = 6;
const FEWEST_DEEP_CHANGES: usize = 16;
const FEWEST_PROMPTS: usize = 15;
/// Past this, what gathers waits for wrap-up or for the next start.
const MOST_REQUESTS_A_CONTEXT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// The journal is enough.
    Light,
    Standard,
    Deep,
}

/// What has happened since the agent last saved, or was asked to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unsaved {
    pub changes: usize,
    pub prompts: usize,
    /// Whether the agent was asked in this turn, and has saved nothing since.
    pub is_awaited: bool,
    /// Since the last compaction.
    pub requests: usize,
}

impl Unsaved {
    pub fn weight(&self) -> Weight {
        match self.changes {
            FEWEST_DEEP_CHANGES.. => Weight::Deep,
            FEWEST_STANDARD_CHANGES.. => Weight::Standard,
            _ if self.prompts >= FEWEST_PROMPTS => Weight::Standard,
            _ => Weight::Light,
        }
    }

    /// Whether to ask in the middle of the work.
    pub fn may_interrupt(&self) -> bool {
        self.requests < MOST_REQUESTS_A_CONTEXT
    }

    /// `9 changes`, or `15 prompts` where those are what weighs.
    pub fn amount(&self) -> String {
        if self.changes >= FEWEST_STANDARD_CHANGES {
            count(self.changes, "change")
        } else {
            count(self.prompts, "prompt")
        }
    }

    pub fn request(&self) -> String {
        let amount = self.amount();
        if self.requests > 0 {
            return format!(
                "Wont [{SAVING_NOTE}]: {amount} since the last save. `remember` what is new, as before."
            );
        }
        format!(
            "Wont [{SAVING_NOTE}]: {amount} since the last save. Along with your next calls, and without comment, `remember` what will matter in a later session: \
             decisions (with the reason, `rejected` and `cites`), conventions, pages that are now out of date (on a module, or in topic `people` or `tools`), \
             a diary observation on how to work with this user (with `tags`), and open or finished tasks. If there is nothing, save nothing."
        )
    }

    /// For a context that did not see the work. `entry` is what `show` takes for its journal entry.
    pub fn request_from_history(&self, entry: &str) -> String {
        format!(
            "Unsaved: {} before this context. Along with your next calls, `show` {entry} and `remember` its decisions, conventions and open tasks.",
            self.amount()
        )
    }

    pub(crate) fn follow(&mut self, fact: &Fact, is_subagents: bool) {
        match fact {
            Fact::Wrote { .. } => self.changes += 1,
            _ if is_subagents => {}
            Fact::Prompted { .. } => (self.prompts, self.is_awaited) = (self.prompts + 1, false),
            Fact::AskedToSave => {
                *self = Self { is_awaited: true, requests: self.requests + 1, ..Self::default() }
            }
            Fact::CaughtUp => *self = Self::default(),
            Fact::Forgot => self.requests = 0,
            // A correction or a lesson is saved at its own moment, and says nothing of the rest.
            Fact::Remembered {
                kind:
                    Some(Kind::Decision | Kind::Convention | Kind::Page | Kind::Diary | Kind::Task),
                ..
            } => *self = Self { requests: self.requests, ..Self::default() },
            Fact::Remembered { .. } | Fact::Held { .. } => self.is_awaited = false,
            _ => {}
        }
    }
}
