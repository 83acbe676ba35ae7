//! Finding and mending damage to Wont's own files. What is damaged is set aside, never deleted.

mod folders;
mod history;
mod ledgers;

use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use wont_core::event::EventKind;
use wont_core::respond::Response;
use wont_core::text::excerpt;
use wont_store::{Database, files, pulse, repairs};

use crate::app::{self, App};
use crate::hook::Hook;
use crate::{background, setup};

/// Each finds one kind of damage. In the order of mending, since later mends use what earlier ones restore.
const INSPECTIONS: &[Inspection] = &[
    folders::blocked,
    history::database,
    history::impossible_times,
    folders::future_times,
    history::indexes,
    history::long_log,
    ledgers::unended,
    ledgers::oversized,
    folders::temporary_files,
    folders::stale_locks,
    folders::missing_archive,
    setup::stale_plugin,
];

const PULSE: &str = "repair";
const INTERVAL: SignedDuration = SignedDuration::from_hours(24);
const PATIENCE: Duration = Duration::from_secs(600);

type Inspection = fn(&App) -> Result<Option<Damage>>;
type Mend = Box<dyn FnOnce(&App) -> Result<()>>;

pub struct Damage {
    pub part: &'static str,
    pub finding: String,
    /// Ordinary use leaves such things behind, so they are no fault and no news.
    pub is_litter: bool,
    mend: Mend,
}

/// What came of one mend.
pub struct Repair {
    pub part: &'static str,
    pub finding: String,
    pub outcome: Result<()>,
}

impl Damage {
    pub fn fault(
        part: &'static str,
        finding: String,
        mend: impl FnOnce(&App) -> Result<()> + 'static,
    ) -> Self {
        Self { part, finding, is_litter: false, mend: Box::new(mend) }
    }

    fn litter(
        part: &'static str,
        finding: String,
        mend: impl FnOnce(&App) -> Result<()> + 'static,
    ) -> Self {
        Self { is_litter: true, ..Self::fault(part, finding, mend) }
    }
}

/// Changes nothing. What cannot be looked at is `doctor`'s to explain.
pub fn inspect(app: &App) -> Vec<Damage> {
    INSPECTIONS.iter().filter_map(|inspect| inspect(app).ok()?).collect()
}

/// For `doctor --fix`, which does its own telling.
pub fn mend_all(app: &App) -> Vec<Repair> {
    let _step = crate::progress::step("Repairing");
    let _lock = lock(app, PATIENCE);
    let repairs = mend(app).into_iter().map(|(repair, _)| repair).collect();
    repairs::take(&app.folders.data);
    repairs
}

/// Daily, and at once for a database that is plainly damaged.
pub fn run_if_due(app: &App) {
    let last = pulse::last(&app.folders, PULSE);
    let is_due = last.is_none_or(|last| app::now().duration_since(last).abs() > INTERVAL);
    if !(is_due || Database::looks_damaged(&app.folders.database())) {
        return;
    }
    let Ok(_lock) = lock(app, Duration::ZERO) else { return };
    for (Repair { part, finding, outcome }, is_litter) in mend(app) {
        let line = match outcome {
            _ if is_litter => continue,
            // The database tells of its own salvage, whoever came upon the damage.
            Ok(()) if finding == history::DAMAGED => continue,
            Ok(()) => format!("repaired its {part}: {finding}."),
            Err(error) => {
                format!("could not repair its {part} ({finding}): {error:#}. Run `wont doctor`.")
            }
        };
        repairs::record(&app.folders.data, &excerpt(&line, 400));
    }
}

/// At a start, sees that repair runs; then tells the user once of each that was made.
pub fn attend(hook: &Hook<'_>, response: &mut Response) {
    let app = hook.app;
    match hook.event.kind {
        EventKind::Start { .. } if !app::runs_background_jobs() => run_if_due(app),
        EventKind::Start { .. } if Database::looks_damaged(&app.folders.database()) => {
            background::start(app);
        }
        EventKind::Start { .. } | EventKind::Prompt { .. } => {}
        _ => return,
    }
    let made = repairs::take(&app.folders.data).into_iter().take(INSPECTIONS.len());
    response.reply.notices.extend(made.map(|line| format!("Wont {}", excerpt(&line, 400))));
}

/// Each repair, and whether it was of mere litter.
fn mend(app: &App) -> Vec<(Repair, bool)> {
    let found = INSPECTIONS.iter().filter_map(|inspect| inspect(app).ok()?);
    let mend = |Damage { part, finding, is_litter, mend }| {
        (Repair { part, finding, outcome: mend(app) }, is_litter)
    };
    let repairs = found.map(mend).collect();
    pulse::record(&app.folders, PULSE, app::now());
    repairs
}

fn lock(app: &App, patience: Duration) -> std::io::Result<std::fs::File> {
    files::lock(&app.folders.data.join("repair.lock"), patience)
}
