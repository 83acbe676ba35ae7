//! `wont statusline`: two lines for the foot of the client. It runs at every message, so it reads only
//! the session's ledger and small caches.

use std::io::{IsTerminal, Read, Write};

use wont_agents::claude::status_line::Request;
use wont_core::health::{Docs, Tests};
use wont_core::session::Session;
use wont_core::text::count;
use wont_guards::unfinished::left_uncommitted;
use wont_lib::app::App;
use wont_lib::failing_tests;
use wont_lib::live::LiveWorld;
use wont_store::snapshot::Snapshot;

use crate::system::{self, SYSTEM};

const PAYLOAD_LIMIT: u64 = 1 << 20;
const SEPARATOR: &str = " · ";

/// Whatever goes wrong, the client gets a line or nothing.
pub fn main() {
    let mut payload = Vec::with_capacity(4 << 10);
    if !std::io::stdin().is_terminal() {
        let _ = std::io::stdin().lock().take(PAYLOAD_LIMIT).read_to_end(&mut payload);
    }
    if let Ok(Some(text)) = std::panic::catch_unwind(|| lines(&Request::parse(&payload))) {
        let _ = std::io::stdout().lock().write_all(text.as_bytes());
    }
}

fn lines(request: &Request) -> Option<String> {
    if SYSTEM.is_off() {
        return Some("Wont is off\n".into());
    }
    let app = App::begun_in(
        &SYSTEM,
        system::folders().ok()?,
        request.project_folder.as_deref(),
        &request.cwd,
    );
    let ledger = match &request.session {
        Some(session) => Some(app.ledger(session)),
        None => app.find_ledger(None).ok()?,
    };
    let mutes = app.notes.mutes().in_session(request.session.as_deref().unwrap_or_default());
    let memory = if mutes.silence_all() { "Wont is muted".to_owned() } else { memory(&app) };
    let session = ledger.map(|ledger| ledger.peek()).unwrap_or_default();
    Some(format!("{}\n{memory}\n", work(&app, &session)))
}

fn work(app: &App, session: &Session) -> String {
    let mut parts = vec![count(session.edits, "edit")];
    if !session.commits.is_empty() {
        parts.push(count(session.commits.len(), "commit"));
    }
    // Git is asked only while the last stop found something, which the user may have committed since.
    if session.unmet.iter().any(|note| note == "gate-commit") {
        let files = left_uncommitted(&LiveWorld::of_session(app, session)).unwrap_or_default();
        if !files.is_empty() {
            parts.push(format!("{} not committed", count(files.len(), "file")));
        }
    }
    parts.extend(tests(app, session));
    if Docs::of(session, &app.config) == Docs::Due {
        parts.push("docs not updated".to_owned());
    }
    parts.join(SEPARATOR)
}

fn tests(app: &App, session: &Session) -> Option<String> {
    let branch = session.branch.clone().or_else(|| app.project.branch());
    let mut failing =
        failing_tests::on_branch(app, &app.project_ledger().state(), branch.as_deref());
    failing.retain(|it| !it.is_in_doubt);
    let failed: usize = failing.iter().map(|it| it.run.failures.count).sum();
    let words = match Tests::of(session, &app.config) {
        _ if failed > 0 => return Some(format!("{} failed", count(failed, "test"))),
        _ if !failing.is_empty() => "tests failed",
        Tests::Failed => "tests failed",
        Tests::NotNeeded => return None,
        Tests::NotRun => "tests not run",
        Tests::Unknown => "test result not seen",
        Tests::Passed => "tests passed",
    };
    Some(words.to_owned())
}

fn memory(app: &App) -> String {
    let Snapshot { health, standings, .. } = app.snapshot();
    let mut parts = vec![count(app.notes.active(), "note")];
    if standings.waiting > 0 {
        parts.push(format!("{} waiting in /wont:review", standings.waiting));
    }
    if health.caution.is_some() {
        parts.push("recent sessions went badly, see /wont:status".to_owned());
    }
    format!("Wont: {}", parts.join(SEPARATOR))
}
