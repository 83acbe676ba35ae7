//! `wont maintain`: all upkeep, in every project, with no questions. Running it again changes nothing.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use wont_core::config::Profile;
use wont_core::learning::days_between;
use wont_store::{Database, last_run};

use crate::app::App;
use crate::learning::tending::{self, Acts};
use crate::learning::{NotesWithEvidence, diary, study};
use crate::{ingest, questions};

const JOB_NAME: &str = "maintain";

#[derive(Debug, Default, Serialize)]
pub struct UpkeepReport {
    /// By project, for those where anything changed.
    pub changes: BTreeMap<String, Acts>,
    /// The items of this project's review that call for the user.
    pub waiting: usize,
}

/// For the background job: upkeep once a day, and in between only what the hooks read of it.
pub fn maintain_if_due(app: &App) -> Result<()> {
    let now = app.now();
    if last_run::last(&app.folders, JOB_NAME)
        .is_none_or(|last| days_between(last.min(now), last.max(now)) > 0)
    {
        maintain(app)?;
    } else {
        publish(app, &Database::open(&app.folders.database())?)?;
    }
    Ok(())
}

pub fn maintain(app: &App) -> Result<UpkeepReport> {
    let _step = app.step("Checking how the notes were used");
    last_run::record(&app.folders, JOB_NAME, app.now());
    ingest::holding_history(app, |database| {
        let others = database.projects()?.into_iter().filter(|id| *id != app.project.id);
        let others =
            others.map(|id| app.of_other_project(database, id)).collect::<Result<Vec<_>>>()?;
        let learns = |app: &&App| app.config.profile > Profile::Minimal;
        // A project that learns nothing still keeps its rules' record, which outlives the ledgers.
        for project in others.iter().chain([app]) {
            study::ledgers(project, database, &project.notes.catalog())?;
        }
        let projects: Vec<&App> = others.iter().chain([app]).filter(learns).collect();
        let mut report = UpkeepReport::default();
        tend(app, &projects, database, &mut report)?;
        for project in projects {
            // This project comes last.
            report.waiting = publish(project, database)?;
        }
        Ok(report)
    })
}

/// Each step is done for all projects before the next, since a lesson's evidence may lie in another.
fn tend(
    app: &App,
    projects: &[&App],
    database: &Database,
    report: &mut UpkeepReport,
) -> Result<()> {
    for project in projects {
        study::history(project, database)?;
        study::git_log(project, database)?;
        crate::health::refresh(project, database)?;
        diary::study(&NotesWithEvidence::take(project, database)?)?;
        report.add(project, tending::apply(project, database, tending::add_notes)?);
        study::newcomers(&NotesWithEvidence::take(project, database)?)?;
    }
    // Tending changes which lessons are active, and so what they say of each other.
    for _ in 0..2 {
        let surveys = projects
            .iter()
            .map(|it| NotesWithEvidence::take(it, database))
            .collect::<Result<Vec<_>>>()?;
        let lessons: Vec<_> = surveys.iter().flat_map(NotesWithEvidence::known_lessons).collect();
        surveys.iter().try_for_each(|survey| study::relations(survey, &lessons))?;
        for project in projects {
            report.add(project, tending::apply(project, database, tending::tend_notes)?);
        }
    }
    ingest::retire_ledgers(app, database)
}

/// Hands the hooks what the evidence has come to, and returns how many items wait for the user.
pub fn publish(app: &App, database: &Database) -> Result<usize> {
    let survey = NotesWithEvidence::take(app, database)?;
    let mut standings = survey.standings();
    standings.waiting = questions::waiting(&survey)?;
    let waiting = standings.waiting;
    app.update_snapshot(|snapshot| snapshot.standings = standings);
    Ok(waiting)
}

impl UpkeepReport {
    fn add(&mut self, project: &App, acts: Acts) {
        for (act, ids) in acts {
            self.changes
                .entry(project.project.id.clone())
                .or_default()
                .entry(act)
                .or_default()
                .extend(ids);
        }
    }
}
