//! Turning what has happened into evidence. Each source is read again only when it has changed.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use wont_core::learning::confidence::{Evidence, EvidenceKind};
use wont_core::learning::interventions::Effect;
use wont_core::learning::kinship::Wording;
use wont_core::learning::mining::{self, MinedLesson};
use wont_core::learning::{date_of, record};
use wont_core::note::{Card, Kind, Note, NoteText, Scope};
use wont_core::redacted::Redacted;
use wont_core::session::Entry;
use wont_core::spec::Action;
use wont_core::world::DetachedWorld;
use wont_store::Database;
use wont_store::evidence::{ConductRow, EvidenceRow, NoteName, Study};
use wont_store::ledger::Ledger;
use wont_store::log::OrLog;
use wont_store::notes::Catalog;

use super::NotesWithEvidence;
use crate::app::App;

/// Each note's conduct in each live session.
pub fn ledgers(app: &App, database: &Database, catalog: &Catalog) -> Result<()> {
    const KIND: &str = "ledger";
    /// Raised when a study yields more than it did, so that each ledger is read again.
    const FORMAT: i64 = 1;
    let known = database.study_versions(&app.project.id, KIND)?;
    // A private note comes first in the catalog, and so last here.
    let cards: HashMap<&str, &Card> =
        catalog.cards.iter().rev().map(|card| (&*card.id, card)).collect();
    let mut studies = Vec::new();
    let earlier = LazyCell::new(|| {
        let rows = database.conduct_rows(&app.project.id).or_log("read what notes did");
        HashMap::<_, _>::from_iter(
            rows.into_iter().flatten().map(|it| (it.note, it.conduct.is_advice)),
        )
    });
    let was_advice = |note: &str| earlier.get(note).copied();
    for ledger in Ledger::all_of(&app.folders, &app.project.id) {
        let Ok(file) = File::open(ledger.path()) else { continue };
        let session = ledger.session_id();
        let version = (FORMAT << 48) + file.metadata()?.len().cast_signed();
        if known.get(session) != Some(&version) {
            let study =
                Study { kind: KIND, subject: session.to_owned(), version, ..Study::default() };
            studies.push(read_ledger(app, &cards, &was_advice, file, study));
        }
    }
    Ok(database.keep_studies(&app.project.id, &studies)?)
}

/// `was_advice` answers for a note that is gone, if an earlier study has met it.
fn read_ledger(
    app: &App,
    cards: &HashMap<&str, &Card>,
    was_advice: &dyn Fn(&str) -> Option<bool>,
    file: File,
    mut study: Study,
) -> Study {
    let mut began = None;
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(&line).ok());
    let mut notes = record::study(entries.inspect(|entry| began = began.or(Some(entry.at))));
    let mutes = app.notes.mutes().0.into_iter();
    for note in mutes
        .filter(|mute| mute.session.as_ref() == Some(&study.subject))
        .filter_map(|mute| mute.note)
    {
        notes.entry(note).or_default().overridden += 1;
    }
    for (id, mut conduct) in notes {
        let Some(at) = conduct.used.or(began) else { continue };
        let card = cards.get(&*id);
        if card.is_none() && conduct.fired == 0 {
            continue;
        }
        conduct.is_advice = match card {
            Some(card) => card.rule.is_some() && !card.can_be_broken(),
            // Where nothing tells, a reminder is not counted as a mistake stopped.
            None => was_advice(&id).unwrap_or(conduct.action < Action::Ask),
        };
        // Advice fires at every call that it concerns, and a gate at every stop, with nothing to show.
        let is_built_in_gate =
            card.is_some_and(|it| it.role.is_some() && it.scope == Scope::Builtin);
        if is_built_in_gate || conduct.is_advice {
            conduct.interventions.retain(|it| it.effect != Effect::LetThrough);
        }
        let Some(card) = card else {
            // What a deleted rule did stays done.
            study.conduct.push((NoteName::in_project(&id), at, conduct));
            continue;
        };
        let note = conduct.used.and_then(|_| Note::parse(&app.notes.text_of(card).ok()?).ok());
        let sign = note.and_then(|note| conduct.sign(card, &note));
        study
            .findings
            .extend(sign.map(|sign| finding(NoteName::of(card), at, sign, &study.subject)));
        study.conduct.push((NoteName::of(card), at, conduct));
    }
    study
}

/// For a note that is about to be deleted, after which nothing tells what kind of rule it was.
pub fn keep_conduct(app: &App, catalog: &Catalog) -> Result<()> {
    let database = Database::open_to_read(&app.folders.database())?;
    database.set_patience(Duration::ZERO)?;
    ledgers(app, &database, catalog)
}

/// What notes did in this project's sessions, oldest first. Where the database cannot be written, the latest
/// are left out.
pub fn conduct_here(app: &App, database: &Database) -> Result<Vec<ConductRow>> {
    ledgers(app, database, &app.notes.catalog()).or_log("read the sessions' logs");
    let mut rows = database.conduct_rows(&app.project.id)?;
    rows.retain(|row| row.project == app.project.id);
    Ok(rows)
}

/// Mistaken commands in the project's history.
pub(crate) fn history(app: &App, database: &Database) -> Result<()> {
    const KIND: &str = "history";
    let known = database.study_versions(&app.project.id, KIND)?;
    let mut studies = Vec::new();
    for session in database.sessions(&app.project.id)? {
        let version = session.revision.cast_signed();
        if known.get(&session.id) != Some(&version) {
            let world = DetachedWorld {
                root: session.root,
                purpose_of: Some(wont_agents::purpose_of),
                ..DetachedWorld::default()
            };
            let mined_lessons = mining::in_session(&database.events(&session.id)?, &world);
            let findings = mined_lessons.into_iter().map(|it| sighted(it, &session.id)).collect();
            studies.push(Study {
                kind: KIND,
                subject: session.id,
                version,
                findings,
                ..Study::default()
            });
        }
    }
    Ok(database.keep_studies(&app.project.id, &studies)?)
}

/// Files that keep needing fixes.
pub(crate) fn git_log(app: &App, database: &Database) -> Result<()> {
    let worktree = app.project.worktree.as_ref();
    let Some(log) = worktree.and_then(|it| wont_git::query(&it.root, &mining::log_arguments()))
    else {
        return Ok(());
    };
    let size_of = |path: &str| Some(app.project.root.join(path).metadata().ok()?.len());
    let mined_lessons = mining::in_git_log(&log, &size_of, app.now(), &app.config.learning);
    let findings = mined_lessons.into_iter().map(|it| {
        let day = format!("git, {}", date_of(it.at));
        sighted(it, &day)
    });
    keep_for_project(app, database, "git", findings.collect())
}

/// Starts the clock of each note that decays or ripens, and that came by another way than the agent's hook.
pub(crate) fn newcomers(survey: &NotesWithEvidence<'_>) -> Result<()> {
    let is_new = |card: &&Card| {
        matches!(card.kind, Kind::Lesson | Kind::Correction)
            && survey.track_record(card).evidence.is_empty()
    };
    let study = |card| {
        let dated = survey.text(card).filter(|text| text.has("date"));
        let at = dated.map_or(survey.now, |text| day_of(card, &text).min(survey.now));
        once(survey.app, NoteName::of(card), EvidenceKind::Began, "", at)
    };
    let studies: Vec<Study> = survey.catalog.cards.iter().filter(is_new).map(study).collect();
    Ok(survey.database.keep_studies(&survey.app.project.id, &studies)?)
}

/// What other notes say of this project's: its corrections, and the lessons of `all` projects.
pub(crate) fn relations(survey: &NotesWithEvidence<'_>, all: &[KnownLesson]) -> Result<()> {
    let project = &survey.app.project.id;
    let mut findings = Vec::new();
    for (correction, corrected) in survey.corrections() {
        let at = survey.began(correction);
        findings.push(finding(
            NoteName::of(corrected),
            at,
            EvidenceKind::Contradicted,
            &correction.id,
        ));
    }
    for ours in all.iter().filter(|lesson| lesson.project == *project) {
        let is_twin = |theirs: &&KnownLesson| {
            theirs.project != *project
                && (ours.is_mined && ours.id == theirs.id
                    || ours.wording.is_like(&theirs.wording, survey.thresholds))
        };
        findings.extend(all.iter().find(is_twin).map(|theirs| {
            let (source, at) =
                (format!("{}/{}", theirs.project, theirs.id), ours.began.max(theirs.began));
            finding(NoteName::in_project(&ours.id), at, EvidenceKind::FoundElsewhere, &source)
        }));
    }
    keep_for_project(survey.app, survey.database, "relations", findings)
}

pub(crate) struct KnownLesson {
    project: String,
    id: String,
    is_mined: bool,
    wording: Wording,
    began: Timestamp,
}

impl NotesWithEvidence<'_> {
    /// Each active correction with the note that it `corrects`.
    pub fn corrections(&self) -> impl Iterator<Item = (&Card, &Card)> {
        self.active().filter(|card| card.kind == Kind::Correction).filter_map(|card| {
            let corrected = self.catalog.find(&self.text(card)?.list("corrects").pop()?)?;
            (corrected.is_active() && corrected.path != card.path).then_some((card, corrected))
        })
    }

    /// Those that another project could share. Two projects' files are not the same files.
    pub(crate) fn known_lessons(&self) -> Vec<KnownLesson> {
        let may_be_shared = |card: &&Card| {
            let is_mined_file =
                card.is_mined() && card.rule.as_ref().is_some_and(|rule| rule.files().count() > 0);
            card.kind == Kind::Lesson && card.scope == Scope::Project && !is_mined_file
        };
        let known = |card: &Card| KnownLesson {
            project: self.app.project.id.clone(),
            id: card.id.clone(),
            is_mined: card.is_mined(),
            wording: Wording::of(&card.summary),
            began: self.began(card),
        };
        self.active().filter(may_be_shared).map(known).collect()
    }
}

/// Evidence that no source could yield again, such as the user's approval.
pub fn record_once(
    survey: &NotesWithEvidence<'_>,
    note: NoteName,
    sign: EvidenceKind,
    source: &str,
) -> Result<()> {
    let study = once(survey.app, note, sign, source, survey.now);
    Ok(survey.database.keep_studies(&survey.app.project.id, &[study])?)
}

fn once(app: &App, note: NoteName, sign: EvidenceKind, source: &str, at: Timestamp) -> Study {
    let home = if note.is_global { "global" } else { &app.project.id };
    let subject = format!("{sign} {} {home}/{}", wont_store::files::digest(source), note.id);
    Study {
        kind: "once",
        subject,
        findings: vec![finding(note, at, sign, source)],
        ..Study::default()
    }
}

pub(crate) fn keep_for_project(
    app: &App,
    database: &Database,
    kind: &'static str,
    findings: Vec<EvidenceRow>,
) -> Result<()> {
    let study = Study { kind, subject: app.project.id.clone(), findings, ..Study::default() };
    Ok(database.keep_studies(&app.project.id, &[study])?)
}

pub(crate) fn finding(
    note: NoteName,
    at: Timestamp,
    sign: EvidenceKind,
    source: &str,
) -> EvidenceRow {
    EvidenceRow {
        note,
        evidence: Evidence { at, sign, source: source.to_owned(), times: 1 },
        draft: None,
    }
}

fn sighted(MinedLesson { id, at, times, draft }: MinedLesson, source: &str) -> EvidenceRow {
    let evidence = Evidence { at, sign: EvidenceKind::Occurred, source: source.to_owned(), times };
    EvidenceRow { note: NoteName::in_project(&id), evidence, draft: draft.map(Redacted::new) }
}

/// The note's `date`, or else the day on which its file last changed.
pub(crate) fn day_of(card: &Card, text: &NoteText) -> Timestamp {
    let changed = Timestamp::from_second(card.modified).unwrap_or_default();
    let date = text.list("date").pop().and_then(|date| date.parse::<Date>().ok());
    TimeZone::UTC.to_timestamp(date.unwrap_or(date_of(changed)).into()).unwrap_or(changed)
}
