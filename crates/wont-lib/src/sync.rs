//! `wont sync`: the private notes, in step between machines.

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use serde::Serialize;
use wont_core::secrets::redact;
use wont_core::text::{ago, excerpt};
use wont_store::sync::{Attendance, Outcome, Settings, SyncLock};
use wont_store::{Database, files, repairs};

use crate::app::App;
use crate::{backup, purge};

/// A laptop may well be offline over a weekend.
const LONGEST_APART: SignedDuration = SignedDuration::from_hours(72);
pub const KEEPS_PURGED: &str = "The remote refused a forced push, so its history still holds what you purged; \
    delete its branch `wont-notes` and sync again.";

pub struct Request {
    pub remote: Option<String>,
    pub is_automatic: Option<bool>,
    pub attendance: Attendance,
}

#[derive(Serialize)]
pub struct SyncReport {
    pub remote: String,
    pub automatic: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
}

pub fn run(app: &App, request: Request) -> Result<SyncReport> {
    let waiting = app.step("Waiting for another sync or a purge");
    let turn = SyncLock::take(&app.folders)?;
    drop(waiting);
    let mut settings = match request.remote {
        Some(remote) => {
            let earlier = Settings::read(&app.folders).ok().flatten().unwrap_or_default();
            Settings { remote: checked_remote(app, remote)?, ..earlier }
        }
        None => Settings::read(&app.folders)?.context(
            "name a private git repository once, as in `wont sync git@example.com:me/notes.git`",
        )?,
    };
    settings.is_automatic = request.is_automatic.unwrap_or(settings.is_automatic);
    turn.save(&settings)?;

    let mut outcome = Outcome::default();
    let doing = format!("Syncing with {}", settings.remote);
    // Git may ask a person for a password, so their line stands still.
    let step = match request.attendance {
        Attendance::Attended => {
            (app.system.warn)(&format!("{doing}…"));
            None
        }
        Attendance::Unattended => Some(app.step(&doing)),
    };
    let result = turn.sync(&settings.remote, request.attendance, &mut outcome);
    drop(step);
    settings.trouble = match &result {
        Ok(()) => outcome.remote_keeps_purged.then(|| KEEPS_PURGED.to_owned()),
        Err(error) => Some(excerpt(&redact(&error.to_string()), 300)),
    };
    settings.last_success = result.is_ok().then(|| app.now()).or(settings.last_success);
    turn.save(&settings)?;
    drop(turn);

    purge::finish_if_begun(app)?;
    if outcome.received.total() > 0 || outcome.followed_a_purge {
        backup::take_in_notes(app, &Database::open(&app.folders.database())?)?;
    }
    let Settings { remote, is_automatic, .. } = settings;
    result.with_context(|| {
        format!(
            "could not sync with {remote}; your notes are safe here, and the next sync catches up"
        )
    })?;
    Ok(SyncReport { remote, automatic: is_automatic, outcome })
}

/// For the background job. The next job tries again, so only a trouble that lasts is told.
pub fn run_if_automatic(app: &App) {
    let Ok(Some(Settings { is_automatic: true, last_success, .. })) = Settings::read(&app.folders)
    else {
        return;
    };
    let request = Request { remote: None, is_automatic: None, attendance: Attendance::Unattended };
    let is_overdue = last_success.is_none_or(|last| app.now().duration_since(last) > LONGEST_APART);
    let trouble = match run(app, request) {
        Ok(report) => report.outcome.remote_keeps_purged.then(|| format!("synced. {KEEPS_PURGED}")),
        Err(error) => is_overdue.then(|| format!("cannot sync: {error:#}")),
    };
    repairs::track(&app.folders, "sync", trouble);
}

pub fn disconnect(app: &App) -> Result<&'static str> {
    SyncLock::take(&app.folders)?.disconnect()?;
    Ok("Sync is off. The notes stay here and on the remote.")
}

pub fn describe(app: &App, settings: &Settings) -> String {
    let when = settings.last_success.map_or("never".to_owned(), |then| ago(then, app.now()));
    let how = if settings.is_automatic { "automatic" } else { "by hand" };
    format!("{}, {how}; last synced: {when}", settings.remote)
}

/// The remote as it is stored: a path is made absolute, since sync runs from any folder.
fn checked_remote(app: &App, remote: String) -> Result<String> {
    ensure!(!remote.trim().is_empty(), "the remote is empty; give a git URL or a path");
    ensure!(
        redact(&remote) == remote,
        "the URL holds a credential, which Wont would have to store; use SSH or a git credential helper"
    );
    let path = app.cwd.join(&remote);
    let is_path = !remote.contains(':') || path.exists();
    let url = if is_path { files::resolve(&path).display().to_string() } else { remote.clone() };
    ensure!(
        !app.project.has_remote(&remote) && !app.project.has_remote(&url),
        "that is this project's own repository, and sync would put every project's private notes in it; \
         name a private one, or share a note with `wont remember --shared`"
    );
    // A mistyped word must not take the place of a remote that works.
    ensure!(!is_path || path.exists(), "`{remote}` is neither a git URL nor a path that exists");
    Ok(url)
}
