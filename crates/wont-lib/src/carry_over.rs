//! What earlier sessions in this worktree have left undone, by their records and by git.

use jiff::SignedDuration;
use wont_core::briefing::{Unmet, Work};
use wont_core::event::{Event, EventKind};
use wont_core::judge::{EventAnalysis, RuleBook};
use wont_core::machine::Machine;
use wont_core::mutes::Mutes;
use wont_core::outcome::Outcome;
use wont_core::respond::{RuleContext, left_undone};
use wont_core::session::Session;
use wont_core::world::World;
use wont_guards::Guards;
use wont_guards::unfinished::uncommitted_files;
use wont_store::ledger::Ledger;

use crate::live::LiveWorld;
use crate::process;
use crate::sessions::{idle, is_over};

pub const CARRIED_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);
const MOST_SESSIONS_TRIED: usize = 16;

/// A session that is over, with its id.
type Earlier = (String, Session);

/// The session's own work in progress, or else that of the last one on this branch that is over,
/// with what is still open from those before it.
pub fn work(world: &LiveWorld<'_>, start: &Event, mutes: &Mutes) -> Option<Work> {
    if world.session().has_work() {
        return Some(Work::new(world.session(), true, undone(world, start, mutes)));
    }
    let sessions = earlier_sessions(world, start);
    let (_, last) = sessions.first()?;
    let (open, open_sessions) = what_is_open(world, &sessions);
    let is_closed = !last.commits.is_empty()
        && world.app.project.worktree.as_ref().is_some_and(|worktree| {
            wont_git::is_merged_since(worktree, last.started.unwrap_or_default())
        })
        && uncommitted_files(&world.as_seen_by(&open)).is_none_or(|files| files.is_empty());
    if is_closed {
        return None;
    }
    let mut work = Work::new(last, false, undone(&world.as_seen_by(&open), start, mutes));
    work.open_sessions = open_sessions;
    Some(work)
}

/// The last one that worked on this branch in this worktree, and then those that ran beside it or
/// that were open at its start. So a start reads few ledgers, however long work has been left.
fn earlier_sessions(world: &LiveWorld<'_>, start: &Event) -> Vec<Earlier> {
    let (app, parent) = (world.app, process::parent());
    let branch = start.branch.as_deref().unwrap_or_default();
    let mut sessions: Vec<Earlier> = Vec::new();
    let workers =
        Ledger::worked_on(&app.folders, &app.project.id, &world.project_state().workers, branch);
    for (ledger, client) in workers.into_iter().take(MOST_SESSIONS_TRIED) {
        let session = ledger.peek();
        let is_before_last =
            sessions.first().is_some_and(|(_, last)| session.last_active < last.started);
        if is_before_last || idle(&session, start.at) > CARRIED_FOR {
            break;
        }
        if session.has_work()
            && is_over(&session, client, parent.as_slice(), start.at)
            && ran_here(world, &session)
        {
            sessions.push((ledger.session_id().to_owned(), session));
        }
    }
    let inherited = sessions.first().map(|(_, last)| last.inherited.clone());
    for id in inherited.unwrap_or_default() {
        let session = app.ledger(&id).peek();
        let is_new = sessions.iter().all(|(other, _)| *other != id);
        if is_new && session.has_work() && idle(&session, start.at) <= CARRIED_FOR {
            sessions.push((id, session));
        }
    }
    sessions
}

/// A folder that is gone may have been moved here, or have been a worktree of this branch.
fn ran_here(world: &LiveWorld<'_>, session: &Session) -> bool {
    let mut roots: Vec<_> = session.written.keys().map(|place| &place.root).collect();
    roots.dedup();
    roots.is_empty() || roots.iter().any(|root| *root == world.root() || !root.exists())
}

/// The latest session after each earlier one that left files uncommitted or tests failing, and the
/// ids of all that did.
fn what_is_open(world: &LiveWorld<'_>, sessions: &[Earlier]) -> (Session, Vec<String>) {
    let mut open = sessions[0].1.clone();
    let all = sessions[1..].iter().fold(open.clone(), |later, (_, session)| later.after(session));
    let uncommitted = uncommitted_files(&world.as_seen_by(&all)).unwrap_or_default();
    let is_failing = |session: &Session| {
        let mut tests =
            session.runs.iter().rev().filter(|run| world.config().is_test(&run.invocation));
        let last = tests.find(|run| run.outcome != Outcome::Unknown);
        last.is_some_and(|run| run.outcome == Outcome::Failed)
    };
    let (still_fails, mut ids) = (is_failing(&all), Vec::new());
    for (place, (id, session)) in sessions.iter().enumerate() {
        let is_uncommitted =
            session.written.keys().any(|it| uncommitted.binary_search(&it.path).is_ok());
        let is_open = is_uncommitted || (still_fails && is_failing(session));
        if is_open && ids.len() < MOST_SESSIONS_TRIED {
            ids.push(id.clone());
        }
        if place > 0 {
            // The tests of one whose changes are done with may have cleared an earlier failure.
            open =
                if is_open { open.after(session) } else { open.after(&Session::of_runs(session)) };
        }
    }
    (open, ids)
}

/// What the stop rules would find unmet if the world's session stopped now.
fn undone(world: &LiveWorld<'_>, start: &Event, mutes: &Mutes) -> Vec<Unmet> {
    let stop = start.with_kind(EventKind::Stop { reply: String::new(), held: false, busy: false });
    let book: RuleBook = world.app.notes.rules();
    left_undone(
        &EventAnalysis::new(&stop, world, &Guards),
        &RuleContext { book: &book, mutes, attended: true, can_record: true },
    )
}
