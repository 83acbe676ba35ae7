//! Putting what is stored through redaction again: after an upgrade to better rules, and after the
//! purge of a value. Each is marked as done only at its end, so one that was killed starts over.

use anyhow::Result;
use wont_core::redacted::{Redact, Redacted};
use wont_core::secrets::{SecretHashes, redact};
use wont_search::{Index, Indexes};
use wont_store::ledger::Ledger;
use wont_store::notes::Archive;
use wont_store::purged_values::PurgedValues;
use wont_store::{Database, cache};

use super::seen;
use crate::app::App;
use crate::{copies, project_secrets};

/// Returns the values that were purged. The caller holds history's lock.
pub fn if_due(app: &App, database: &mut Database) -> Result<SecretHashes> {
    if !database.has_current_redaction()? {
        with_current_rules(app, database)?;
    }
    let mut purged = PurgedValues::read(&app.folders)?;
    if purged.is_unfinished {
        finish_value_purge(app, database, &mut purged)?;
    }
    Ok(purged.values)
}

fn with_current_rules(app: &App, database: &mut Database) -> Result<()> {
    let _step = app.step("Redacting history with newer rules");
    // Where the old rules hid a value, only the transcript still knows what to look for elsewhere.
    let mut seen = seen::learn_from_all_read(app, database)?;
    let of_projects = project_secrets::ByFolder::new(app);
    database.rewrite_events(None, |event| {
        let seen = seen.entry(event.session.clone()).or_default();
        of_projects.around(&event.cwd).learn(event, seen);
        *event = Redacted::in_session(event.clone(), seen).into_inner();
    })?;
    database.rewrite_derived(|text| *text = redact(text).into_owned())?;
    let ledgers = ledgers(app);
    database.rewrite_ledgers(&ledgers, |ledger, entry| {
        let seen = seen.entry(ledger.session_id().to_owned()).or_default();
        *entry = Redacted::in_session(entry.clone(), seen).into_inner();
    })?;
    if !database.projects()?.is_empty() {
        wipe_old_text(app, database)?;
    }
    Ok(database.set_current_redaction()?)
}

/// Hides a session's secrets in what was stored of it before they were known. Returns whether the
/// database held any, whose old text is then still to be wiped.
pub(super) fn in_session<'a>(
    database: &Database,
    session: &str,
    ledgers: impl IntoIterator<Item = &'a Ledger>,
    secrets: &SecretHashes,
) -> Result<bool> {
    let changed = database.rewrite_events_of(session, |event| _ = event.hide_values(secrets))?;
    if changed > 0 {
        database.rewrite_derived(|text| _ = secrets.hide(text))?;
    }
    let mut holding = Vec::new();
    for ledger in ledgers {
        if ledger.session_id() == session {
            holding.push(ledger);
        }
    }
    if !holding.is_empty() {
        database.rewrite_ledgers(holding, |_, entry| _ = entry.hide_values(secrets))?;
    }
    Ok(changed > 0)
}

/// At how many places the values stand.
pub struct Places {
    pub history: usize,
    pub ledgers: usize,
    pub notes: usize,
    /// Versions of unsaved files.
    pub copies: usize,
}

pub fn count_values(app: &App, database: &Database, values: &SecretHashes) -> Result<Places> {
    let notes = Archive::lock(&app.folders)?.count_values(values, &app.project.shared_folder())?;
    let (mut history, mut in_ledgers) = (0, 0);
    database.rewrite_events(None, |event| history += event.clone().hide_values(values))?;
    database.rewrite_derived(|text| history += values.hide(&mut text.clone()))?;
    database.rewrite_ledgers(&ledgers(app), |_, entry| {
        in_ledgers += entry.clone().hide_values(values)
    })?;
    Ok(Places {
        history,
        ledgers: in_ledgers,
        notes,
        copies: copies::upkeep::count_values(app, values),
    })
}

/// Blanks the values wherever they stand, and keeps them from coming back.
pub fn purge_values(app: &App, database: &Database, values: &[String]) -> Result<()> {
    let mut purged = PurgedValues::read(&app.folders)?;
    values.iter().for_each(|value| purged.values.add(value));
    for name in
        Archive::lock(&app.folders)?.names_after(&purged.values, &app.project.shared_folder())?
    {
        purged.values.add(&name);
    }
    purged.is_unfinished = true;
    purged.write(&app.folders)?;
    finish_value_purge(app, database, &mut purged)
}

fn finish_value_purge(app: &App, database: &Database, purged: &mut PurgedValues) -> Result<()> {
    let (values, ledgers) = (&purged.values, ledgers(app));
    for ledger in &ledgers {
        // A session that is still running may well say the value again.
        let session = ledger.peek();
        if let Some(at) = session.last_active.filter(|_| !session.ended) {
            ledger.keeping_its_date(|| ledger.keep_hidden(values.clone(), at))?;
        }
    }
    database.rewrite_events(None, |event| _ = event.hide_values(values))?;
    database.rewrite_derived(|text| _ = values.hide(text))?;
    database.rewrite_ledgers(&ledgers, |_, entry| _ = entry.hide_values(values))?;
    Archive::lock(&app.folders)?.blank_values(values, &app.project.shared_folder())?;
    Indexes::new(&app.folders).remove_notes()?;
    copies::upkeep::purge_values(app, values)?;

    wipe_old_text(app, database)?;
    purged.is_unfinished = false;
    Ok(purged.write(&app.folders)?)
}

pub(super) fn ledgers(app: &App) -> Vec<Ledger> {
    Ledger::all(&app.folders).into_iter().map(|(_, ledger)| ledger).collect()
}

/// Replaced text lingers in the database's free pages and log, and in an index's deleted documents.
pub(super) fn wipe_old_text(app: &App, database: &Database) -> Result<()> {
    database.scrub()?;
    cache::clear(&app.folders)?;
    let indexes = Indexes::new(&app.folders);
    for folder in indexes.folders() {
        if folder.starts_with(indexes.history_folder("")) {
            Index::remove(&folder)?;
        }
    }
    Ok(indexes.history_vectors().keep_only(&indexes.all_history(database)?)?)
}
