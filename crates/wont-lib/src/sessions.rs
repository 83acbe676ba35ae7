//! Which of a project's sessions are over, which is the current one, and whose another is.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use wont_core::session::Session;
use wont_core::text::{count, some_of};
use wont_core::world::DetachedWorld;
use wont_store::ledger::{Ledger, ProjectState};
use wont_store::{Database, Project, history};

use crate::app::App;
use crate::process;

const SHORT_ID: usize = 8;
const SHORTEST_PREFIX: usize = 4;
/// After this long a session counts as over where its process is unknown.
const IDLE_MEANS_OVER: SignedDuration = SignedDuration::from_mins(30);
/// After this long a running process of that number is more likely another program.
const PROCESS_TRUSTED_FOR: SignedDuration = SignedDuration::from_hours(72);

/// The clients in `moved_on` have begun a later session. That ends the one before, unless the
/// client is a daemon that serves several terminals.
pub fn is_over(session: &Session, client: Option<u32>, moved_on: &[u32], now: Timestamp) -> bool {
    let agent = session.agent.as_deref().and_then(wont_agents::agent_named);
    let is_daemon = agent.is_some_and(|agent| agent.has_shared_daemon());
    match client {
        _ if session.ended => true,
        Some(client) if moved_on.contains(&client) && !is_daemon => true,
        Some(client) => !process::is_running(client) || idle(session, now) > PROCESS_TRUSTED_FOR,
        None => idle(session, now) > IDLE_MEANS_OVER,
    }
}

/// Those of the `wanted` sessions that are going on now, each with its id. The latest to begin comes first.
pub fn live(
    app: &App,
    project: &ProjectState,
    wanted: impl Fn(&str) -> bool,
) -> Vec<(String, Session)> {
    let mut live = Vec::new();
    for open in project.open.iter().rev() {
        if !wanted(&open.id) || !open.client.is_none_or(process::is_running) {
            continue;
        }
        let (session, now) = (app.ledger(&open.id).peek(), app.now());
        // A client that goes on to its next session stays in its worktree.
        let has_moved_on =
            open.is_followed && session.written.keys().all(|place| place.root == app.project.root);
        let moved_on = open.client.filter(|_| has_moved_on);
        // Only Claude Code always announces an end.
        let may_have_ended = session.agent.is_some() && idle(&session, now) > IDLE_MEANS_OVER;
        if session.started.is_some()
            && !may_have_ended
            && !is_over(&session, open.client, moved_on.as_slice(), now)
        {
            live.push((open.id.clone(), session));
        }
    }
    live
}

pub fn idle(session: &Session, now: Timestamp) -> SignedDuration {
    now.duration_since(session.last_active.unwrap_or(now))
}

/// The session that this process serves, or else the latest. The MCP server outlives `/clear`, so
/// the one in its environment may have ended.
pub fn current(app: &App) -> Option<Ledger> {
    let own = app.find_ledger(None).ok()?.filter(|ledger| !ledger.peek().ended);
    own.or_else(|| Ledger::all_of(&app.folders, &app.project.id).into_iter().next())
}

/// The name of the project, if it is another one, that has a session whose id begins so.
pub fn other_project_of(app: &App, prefix: &str) -> Option<String> {
    if prefix.is_empty() || prefix.starts_with('@') {
        return None;
    }
    let path = app.folders.database();
    let database = path.exists().then(|| Database::open_to_read(&path).ok()).flatten();
    let stored = database.and_then(|database| find_session(&database, prefix).ok().flatten());
    let with_ledger = || {
        let ledgers = Ledger::all(&app.folders).into_iter();
        let is_it =
            |id: &str| id == prefix || (prefix.len() >= SHORTEST_PREFIX && id.starts_with(prefix));
        let holders = ledgers.filter(|(_, ledger)| is_it(ledger.session_id()));
        holders.map(|(project, _)| project).min_by_key(|project| *project != app.project.id)
    };
    match stored.map(|session| session.project).or_else(with_ledger) {
        Some(project) if project == app.project.id => None,
        Some(project) => Some(Project::name_in(&project).to_owned()),
        // It may be in a transcript that `show` is about to read.
        None => looks_like_an_id(prefix).then(|| "a project that Wont has not read yet".to_owned()),
    }
}

fn looks_like_an_id(name: &str) -> bool {
    name.len() >= SHORTEST_PREFIX
        && name.contains(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

pub fn find_session(database: &Database, prefix: &str) -> Result<Option<history::StoredSession>> {
    let mut found = database.find_sessions(prefix)?;
    found.retain(|session| prefix.len() >= SHORTEST_PREFIX || session.id == prefix);
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().map(|session| &session.id).collect();
        bail!(
            "`{prefix}` matches {}; give more of the id: {}",
            count(ids.len(), "session"),
            some_of(&ids, 3)
        );
    }
    Ok(found.pop())
}

/// An id that begins with its time needs more to tell it from the next.
pub fn short_id(session: &str) -> &str {
    let begins_with_time = wont_agents::transcript::id_begins_with_time(session);
    &session[..session.floor_char_boundary(if begins_with_time { SHORT_ID + 5 } else { SHORT_ID })]
}

/// The world in which a stored session is played, before its first event.
pub fn world_of(app: &App, session: &history::StoredSession) -> DetachedWorld {
    DetachedWorld {
        home: Some(home_of(&session.root).unwrap_or_else(|| app.folders.home.clone())),
        root: session.root.clone(),
        ..detached_world(app)
    }
}

/// The world in which a session of this worktree is played again.
pub fn detached_world(app: &App) -> DetachedWorld {
    DetachedWorld {
        home: Some(app.folders.home.clone()),
        root: app.project.root.clone(),
        worktrees: Some(wont_agents::claude::WORKTREES.into()),
        purpose_of: Some(wont_agents::purpose_of),
        tasks: Some(app.task_files()),
        time_zone: Some(app.time_zone()),
        config: app.config.clone(),
        ..DetachedWorld::default()
    }
}

/// A session may have run on another machine, where `~` meant another folder.
fn home_of(root: &Path) -> Option<PathBuf> {
    root.ancestors()
        .find(|folder| {
            folder
                .parent()
                .is_some_and(|parent| parent == Path::new("/home") || parent.ends_with("Users"))
        })
        .map(Path::to_owned)
}

/// Reads the sessions on all cores, and gives what each share of them came to, in order.
pub fn in_shares<T: Send>(
    database: &Database,
    sessions: &[history::StoredSession],
    read: impl Fn(&Database, &[history::StoredSession]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let open = database.opener();
    // A connection a share, and enough shares that one long session does not leave a core idle.
    let share = sessions.len().div_ceil(rayon::current_num_threads() * 8).max(1);
    sessions.par_chunks(share).map(|share| read(&open()?, share)).collect()
}
