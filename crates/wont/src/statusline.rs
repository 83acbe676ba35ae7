//! `wont statusline`: two lines for the foot of the client. It runs at every message, so it reads only
//! the session's ledger and small caches.

use std::io::{IsTerminal, Read, Write};

use wont_agents::claude::status_line::Request;
use wont_core::health::{Docs, Tests, Trend};
use wont_core::session::Session;
use wont_core::text::count;
use wont_lib::app::App;
use wont_lib::failing_tests;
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
    let branch = session.branch.clone().or_else(|| app.project.branch());
    let failing = failing_tests::on_branch(app, &app.project_ledger().state(), branch.as_deref());
    let sure = Vec::from_iter(failing.iter().filter(|it| !it.is_in_doubt));
    let failed: usize = sure.iter().map(|it| it.run.failures.count).sum();
    let failed_tests = format!("{} failed ✗", count(failed, "test"));
    let tests = match Tests::of(session, &app.config) {
        _ if failed > 0 => &failed_tests,
        _ if !sure.is_empty() => "tests ✗",
        Tests::NotNeeded if !failing.is_empty() => "tests ?",
        Tests::NotNeeded => "tests –",
        Tests::NotRun => "tests due",
        Tests::Unknown => "tests ?",
        Tests::Failed => "tests ✗",
        Tests::Passed => "tests ✓",
    };
    let docs = match Docs::of(session, &app.config) {
        Docs::NotNeeded => "docs –",
        Docs::Due => "docs due",
        Docs::Updated => "docs ✓",
    };
    [&count(session.edits, "edit"), &count(session.commits.len(), "commit"), tests, docs]
        .join(SEPARATOR)
}

fn memory(app: &App) -> String {
    let Snapshot { health: outlook, standings, .. } = app.snapshot();
    let trend = outlook.trend.map(|trend| match trend {
        Trend::Improving => format!("↗ {trend}"),
        Trend::Steady => format!("→ {trend}"),
        Trend::Declining => format!("↘ {trend}"),
    });
    let waiting = standings.waiting;
    let waiting = (waiting > 0).then(|| format!("{waiting} to review"));
    let mood = outlook.mood.map(|mood| mood.to_string());
    let parts = [mood, Some(count(app.notes.active(), "note")), waiting, trend];
    format!("Wont: {}", parts.into_iter().flatten().collect::<Vec<_>>().join(SEPARATOR))
}
