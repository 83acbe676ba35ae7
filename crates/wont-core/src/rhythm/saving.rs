//! How much a session has to save, and the words that ask for it.

use crate::config::Profile;
use crate::mutes::Mutes;
use crate::note::Card;
use crate::session::SAVING_NOTE;
use crate::text::excerpt;
use crate::world::World;

const MOST_CONDITIONS: usize = 3;

/// What `show` takes for all that a deep review goes through.
pub const REVIEW: &str = "@review";

/// Whether the user wants the agent asked at all. It may load the notes, so it is asked last.
pub fn is_wanted(world: &dyn World, mutes: &Mutes) -> bool {
    let is_switched_off = |note: &Card| !note.is_active() && note.key() == SAVING_NOTE;
    world.config().profile > Profile::Minimal
        && !mutes.silence(SAVING_NOTE, None)
        && !world.notes().iter().any(is_switched_off)
}

/// What holds a wrap-up at which the agent passed over the request.
pub const LAST_CALL: &str = "Wont [saving]: nothing was saved. `remember` the decisions, conventions and open tasks that will matter in a later session, if there are any.";

pub fn deep_review(notes: &[&Card]) -> String {
    let opening = format!(
        "Deep review: also `show` {REVIEW}, tell the user of any decision that should be reopened, and fix what it finds in the memory's structure."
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
