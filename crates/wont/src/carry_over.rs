//! What earlier sessions in this worktree have left undone, by their records and by git.

use jiff::SignedDuration;
use wont_core::briefing::Work;
use wont_core::checks::unfinished::uncommitted_files;
use wont_core::event::{Event, EventKind};
use wont_core::ground::Ground;
use wont_core::judge::Occasion;
use wont_core::mutes::Mutes;
use wont_core::outcome::Outcome;
use wont_core::respond::{Setting, left_undone};
use wont_core::rule::RuleBook;
use wont_core::session::Session;
use wont_core::world::World;
use wont_store::ledger::Ledger;

use crate::knowledge::MAIN_BRANCHES;
use crate::live::Live;
use crate::process;
use crate::sessions::{idle, is_over};

pub const CARRIED_FOR: SignedDuration = SignedDuration::from_hours(14 * 24);
const MOST_SESSIONS_TRIED: usize = 16;

/// The session's own work in progress, or else that of the last one on this branch that is over,
/// with what is still open from those before it.
pub fn work(world: &Live<'_>, start: &Event, mutes: &Mutes) -> Option<Work> {
    if world.session().has_work() {
        return Some(Work::new(world.session(), true, undone(world, start, mutes)));
    }
    let sessions = earlier_sessions(world, start);
    let last = sessions.first()?;
    let open = with_what_is_open(world, &sessions);
    let is_closed = !last.commits.is_empty()
        && is_merged(world, start, last)
        && uncommitted_files(&world.as_seen_by(&open)).is_none_or(|files| files.is_empty());
    (!is_closed).then(|| Work::new(last, false, undone(&world.as_seen_by(&open), start, mutes)))
}

/// Those that worked on this branch in this worktree and are over, the latest first.
fn earlier_sessions(world: &Live<'_>, start: &Event) -> Vec<Session> {
    let (app, parent) = (world.app, process::parent());
    let branch = start.branch.as_deref().unwrap_or_default();
    let mut sessions = Vec::new();
    for (ledger, client) in
        Ledger::worked_on(&app.folders, &app.project.id, branch).take(MOST_SESSIONS_TRIED)
    {
        let session = ledger.peek();
        if idle(&session, start.at) > CARRIED_FOR {
            break;
        }
        if session.has_work()
            && is_over(&session, client, parent.as_slice(), start.at)
            && ran_here(world, &session)
        {
            sessions.push(session);
        }
    }
    sessions
}

/// A folder that is gone may have been moved here, or have been a worktree of this branch.
fn ran_here(world: &Live<'_>, session: &Session) -> bool {
    let mut roots: Vec<_> = session.written.keys().map(|place| &place.root).collect();
    roots.dedup();
    roots.is_empty() || roots.iter().any(|root| *root == world.root() || !root.exists())
}

/// The latest session, after each earlier one that left files uncommitted or tests failing.
fn with_what_is_open(world: &Live<'_>, sessions: &[Session]) -> Session {
    let (mut open, earlier) = (sessions[0].clone(), &sessions[1..]);
    if earlier.is_empty() {
        return open;
    }
    let all = earlier.iter().fold(open.clone(), |later, session| later.after(session));
    let uncommitted = uncommitted_files(&world.as_seen_by(&all)).unwrap_or_default();
    let is_failing = |session: &Session| {
        let mut tests =
            session.runs.iter().rev().filter(|run| world.config().is_test(&run.invocation));
        tests
            .find(|run| run.outcome != Outcome::Unknown)
            .is_some_and(|it| it.outcome == Outcome::Failed)
    };
    let still_fails = is_failing(&all);
    for session in earlier {
        let is_uncommitted = session.written.keys().any(|place| uncommitted.contains(&place.path));
        open = if is_uncommitted || (still_fails && is_failing(session)) {
            open.after(session)
        } else {
            // Its changes are done with, but its tests may have cleared an earlier failure.
            open.after(&Session::of_runs(session))
        };
    }
    open
}

/// What the stop rules would find unmet if the world's session stopped now.
fn undone(world: &Live<'_>, start: &Event, mutes: &Mutes) -> Vec<String> {
    let stop = start.with_kind(EventKind::Stop { reply: String::new(), held: false, busy: false });
    let book: RuleBook = world.app.notes.rules();
    left_undone(
        &Occasion::new(&stop, world),
        &Setting { book: &book, mutes, attended: true, can_record: true },
    )
}

/// Whether this is a side branch that the main one already holds.
fn is_merged(world: &Live<'_>, start: &Event, session: &Session) -> bool {
    if start.branch.as_deref().is_none_or(|branch| MAIN_BRANCHES.contains(&branch)) {
        return false;
    }
    let references = MAIN_BRANCHES
        .map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")]);
    let began = session.started.unwrap_or_default();
    if !world
        .app
        .project
        .worktree
        .as_ref()
        .is_some_and(|it| it.may_have_moved(references.as_flattened(), began))
    {
        return false;
    }
    let mut args = vec!["for-each-ref", "--count=1", "--contains=HEAD"];
    args.extend(references.as_flattened().iter().map(String::as_str));
    world.git(world.root(), &args).is_some_and(|holders| !holders.is_empty())
}
