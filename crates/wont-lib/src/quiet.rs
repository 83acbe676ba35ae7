//! A built-in nudge or gate that session after session ignores does not suit this user's habits, and goes quiet.

use jiff::SignedDuration;
use wont_core::config::Profile;
use wont_core::note::{Card, Role, Scope};
use wont_core::rule::Trigger;
use wont_core::session::{Session, Step};
use wont_store::ledger::{ProjectFact, ProjectState};

use crate::app::App;

const SESSIONS_IN_A_ROW: usize = 3;
/// Habits change, so after this long it is tried once more.
const QUIET_FOR: SignedDuration = SignedDuration::from_hours(60 * 24);

pub fn is_quiet(app: &App, project: &ProjectState, note: &str) -> bool {
    app.config.profile != Profile::Strict
        && project.ignored.get(note).is_some_and(|(sessions, last)| {
            sessions.len() >= SESSIONS_IN_A_ROW && app.now().duration_since(*last) < QUIET_FOR
        })
}

/// Notes what a session that has ended made of the nudges and gates that it was given.
pub fn follow(app: &App, id: &str, session: &Session) {
    if session.told_at.is_empty() {
        return;
    }
    let mut facts = Vec::new();
    for card in app.notes.catalog().cards.iter().filter(|card| card.scope == Scope::Builtin) {
        let note = card.id.clone();
        match was_heeded(card, session) {
            Some(true) => facts.push(ProjectFact::Heeded { note }),
            Some(false) => {
                facts.push(ProjectFact::Ignored { note, session: id.to_owned(), at: app.now() })
            }
            None => {}
        }
    }
    app.record(&facts);
}

/// `None` if the session was not given it.
fn was_heeded(card: &Card, session: &Session) -> Option<bool> {
    let told = *session.told_at.get(&card.id)?;
    let commits_after =
        |step: Step| session.commits.iter().filter(|commit| commit.step > step).count();
    match card.role? {
        // A nudge is heeded by the next commit, apart from the one that it rode on.
        Role::Nudge => {
            let rode_on_one =
                card.rule.as_ref()?.triggers.iter().any(|it| matches!(it, Trigger::Commit));
            Some(commits_after(told) > usize::from(rode_on_one))
        }
        Role::Gate => {
            Some(!session.unmet.contains(&card.id) && !session.overridden.contains_key(&card.id))
        }
    }
}
