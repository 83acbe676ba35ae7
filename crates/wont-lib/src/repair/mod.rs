//! Finding and fixing damage to Wont's own files. What is damaged is set aside, never deleted.

mod archive;
mod folders;
mod history;
mod ledgers;

use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use wont_core::advice::{Advice, Priority};
use wont_core::event::EventKind;
use wont_core::text::{count, excerpt};
use wont_store::{Database, Lock, files, last_run, purging, repairs};

pub use self::archive::commit as commit_edits_by_hand;
pub use self::history::drop_damaged_indexes;
use crate::app::App;
use crate::hook::Hook;
use crate::{leftovers, purge, setup};

/// Each finds one kind of damage. In the order of fixing, since later fixes use what earlier ones restore.
const INSPECTIONS: &[Inspection] = &[
    folders::blocked,
    history::database,
    history::impossible_times,
    folders::future_times,
    history::indexes,
    history::long_log,
    ledgers::unended,
    ledgers::oversized,
    archive::missing,
    archive::corrupt,
    unfinished_purge,
    temporary_files,
    stale_plugin,
];

const JOB_NAME: &str = "repair";
const INTERVAL: SignedDuration = SignedDuration::from_hours(24);
const PATIENCE: Duration = Duration::from_secs(600);

type Inspection = fn(&App) -> Result<Option<Damage>>;
type Fix = Box<dyn FnOnce(&App) -> Result<()>>;

pub struct Damage {
    pub part: &'static str,
    pub finding: String,
    /// Ordinary use leaves such things behind, so they are no fault and no news.
    pub is_litter: bool,
    /// The fix tells the user, since any command may come upon this damage and make it.
    tells_of_itself: bool,
    fix: Fix,
}

/// What came of one fix.
pub struct Repair {
    pub part: &'static str,
    pub finding: String,
    pub outcome: Result<()>,
}

impl Damage {
    pub fn fault(
        part: &'static str,
        finding: String,
        fix: impl FnOnce(&App) -> Result<()> + 'static,
    ) -> Self {
        Self { part, finding, is_litter: false, tells_of_itself: false, fix: Box::new(fix) }
    }

    fn litter(
        part: &'static str,
        finding: String,
        fix: impl FnOnce(&App) -> Result<()> + 'static,
    ) -> Self {
        Self { is_litter: true, ..Self::fault(part, finding, fix) }
    }

    fn telling_of_itself(self) -> Self {
        Self { tells_of_itself: true, ..self }
    }
}

/// Changes nothing. What cannot be looked at is `doctor`'s to explain.
pub fn inspect(app: &App) -> Vec<Damage> {
    found(app).collect()
}

/// For `doctor --fix`, which does its own telling.
pub fn fix_all(app: &App) -> Vec<Repair> {
    let _step = app.step("Repairing");
    let _lock = lock(app, PATIENCE);
    let fix = |Damage { part, finding, fix, .. }| Repair { part, finding, outcome: fix(app) };
    let repairs = found(app).map(fix).collect();
    last_run::record(&app.folders, JOB_NAME, app.now());
    repairs::take(&app.folders.data);
    repairs
}

/// Daily, and at once for a database that is plainly damaged or a purge that was cut short.
pub fn run_if_due(app: &App) {
    let folders = &app.folders;
    let last = last_run::last(folders, JOB_NAME);
    let is_due = last.is_none_or(|last| app.now().duration_since(last).abs() > INTERVAL)
        || Database::looks_damaged(&folders.database())
        || purging::has_begun(folders);
    if !is_due || files::probe(&folders.data).is_err() {
        return;
    }
    let Ok(_lock) = lock(app, Duration::ZERO) else { return };
    let mut failure = None;
    for Damage { part, finding, is_litter, tells_of_itself, fix } in found(app) {
        match fix(app) {
            Ok(()) if !is_litter && !tells_of_itself => {
                repairs::record(&folders.data, &format!("repaired its {part}: {finding}."));
            }
            Err(error) if !is_litter => {
                let line = format!(
                    "could not repair its {part} ({finding}): {error:#}. Run `wont doctor`."
                );
                failure.get_or_insert(line);
            }
            _ => {}
        }
    }
    repairs::track(folders, JOB_NAME, failure);
    last_run::record(folders, JOB_NAME, app.now());
}

/// Tells the user once of each repair that was made, and of each trouble of a job's.
pub fn tell_repairs(hook: &Hook<'_>) -> Vec<Advice> {
    if !matches!(hook.event.kind, EventKind::Start { .. } | EventKind::Prompt { .. }) {
        return Vec::new();
    }
    let lines = repairs::take(&hook.app.folders.data).into_iter().take(INSPECTIONS.len());
    lines
        .map(|line| Advice::to_user(Priority::Required, format!("Wont {}", excerpt(&line, 400))))
        .collect()
}

/// Each is looked for only once the one before has been dealt with.
fn found(app: &App) -> impl Iterator<Item = Damage> {
    INSPECTIONS.iter().filter_map(|inspect| inspect(app).ok()?)
}

fn lock(app: &App, patience: Duration) -> std::io::Result<std::fs::File> {
    app.folders.lock(Lock::Repair, patience)
}

fn unfinished_purge(app: &App) -> Result<Option<Damage>> {
    let damage =
        || Damage::litter("data", "a purge is not finished".into(), purge::finish_if_begun);
    Ok(purging::has_begun(&app.folders).then(damage))
}

fn temporary_files(app: &App) -> Result<Option<Damage>> {
    let stale = leftovers::find(app);
    let finding = format!("{} left behind", count(stale.len(), "temporary file"));
    Ok((!stale.is_empty())
        .then(|| Damage::litter("folders", finding, move |_| leftovers::remove(stale))))
}

fn stale_plugin(app: &App) -> Result<Option<Damage>> {
    let damage = || {
        Damage::fault(
            "plugin",
            "its files are from another version of Wont".into(),
            setup::rewrite_plugin,
        )
    };
    Ok(setup::has_stale_plugin(app)?.then(damage))
}
