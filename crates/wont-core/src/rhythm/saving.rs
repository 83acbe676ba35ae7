//! How much a session has to save, and the words that ask for it.

use serde::{Deserialize, Serialize};

use crate::config::Profile;
use crate::mutes::Mutes;
use crate::note::{Card, Kind};
use crate::session::Fact;
use crate::text::{count, excerpt};
use crate::world::World;

const FEWEST_STANDARD_CHANGES: usize = 6;
const FEWEST_DEEP_CHANGES: usize = 16;
const FEWEST_PROMPTS: usize = 15;
/// Past this, what gathers waits for wrap-up or for the next start.
const MOST_REQUESTS_A_CONTEXT: usize = 3;
const MOST_CONDITIONS: usize = 3;

/// The built-in note that stands for these requests, so that they can be muted like any rule.
pub const NOTE: &str = "saving";
/// What `show` takes for all that a deep review goes through.
pub const REVIEW: &str = "@review";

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
                "Wont [{NOTE}]: {amount} since the last save. `remember` what is new, as before."
            );
        }
        format!(
            "Wont [{NOTE}]: {amount} since the last save. Beside your next calls, and without remark, `remember` what will matter in a later session: \
             decisions (with the reason, `rejected` and `cites`), conventions, pages that are now out of date (on a module, or in topic `people` or `tools`), \
             a diary observation on how to work with this user (with `tags`), and open or finished tasks. If there is nothing, save nothing."
        )
    }

    /// For a context that did not see the work. `entry` is what `show` takes for its journal entry.
    pub fn request_from_history(&self, entry: &str) -> String {
        format!(
            "Unsaved: {} before this context. Beside your next calls, `show` {entry} and `remember` its decisions, conventions and open tasks.",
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

/// Whether the user wants the agent asked at all. It may load the notes, so it is asked last.
pub fn is_wanted(world: &dyn World, mutes: &Mutes) -> bool {
    let is_switched_off = |note: &Card| !note.is_active() && note.key() == NOTE;
    world.config().profile > Profile::Minimal
        && !mutes.silence(NOTE, None)
        && !world.notes().iter().any(is_switched_off)
}

/// What holds a wrap-up at which the agent passed over the request.
pub const LAST_CALL: &str = "Wont [saving]: nothing was saved. `remember` the decisions, conventions and open tasks that will matter in a later session, if there are any.";

pub fn deep_review(notes: &[&Card]) -> String {
    let opening = format!(
        "Deep review: also `show` {REVIEW}, tell the user of any decision that should be reopened, and mend what it finds in the memory's structure."
    );
    let decisions = notes.iter().filter(|note| !note.decision.revisit.is_empty());
    let conditions = decisions.filter_map(|note| conditions_to_judge(note));
    conditions.take(MOST_CONDITIONS).fold(opening, |text, line| format!("{text}\n{line}"))
}

/// A line with a decision's `revisit` conditions that no program can check.
pub fn conditions_to_judge(card: &Card) -> Option<String> {
    let conditions = card.decision.revisit.iter().filter(|it| it.is_for_the_agent());
    let conditions: Vec<&str> = conditions.map(|it| it.text.as_str()).collect();
    (card.is_active() && !conditions.is_empty())
        .then(|| format!("- Revisit {} if: {}", card.label(), excerpt(&conditions.join("; "), 160)))
}
