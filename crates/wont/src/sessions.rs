//! Which of a project's sessions are over, and which is the current one.

use jiff::{SignedDuration, Timestamp};
use wont_core::session::Session;
use wont_store::ledger::Ledger;

use crate::app::App;
use crate::process;

/// After this long a session counts as over where its process is unknown.
const IDLE_MEANS_OVER: SignedDuration = SignedDuration::from_mins(30);
/// After this long a running process of that number is more likely another program.
const PROCESS_TRUSTED_FOR: SignedDuration = SignedDuration::from_hours(72);

/// A client holds one session at a time, and those in `moved_on` have begun a later one.
pub fn is_over(session: &Session, client: Option<u32>, moved_on: &[u32], now: Timestamp) -> bool {
    match client {
        _ if session.ended => true,
        Some(client) if moved_on.contains(&client) => true,
        Some(client) => !process::is_running(client) || idle(session, now) > PROCESS_TRUSTED_FOR,
        None => idle(session, now) > IDLE_MEANS_OVER,
    }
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
