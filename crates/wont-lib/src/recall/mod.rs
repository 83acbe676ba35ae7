//! Searching notes and history.

mod hit;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use wont_core::note::{Card, Kind};
use wont_search::{
    Index, Indexes, Match, Meaning, Period, Query, SearchError, Vectors, session_key,
};
use wont_store::history::StoredSession;
use wont_store::{Database, Project};

pub use self::hit::{Hit, Hits};
use crate::app::App;
use crate::{ingest, meaning};

/// A time named in a query is a guess, so it favours sessions rather than ruling any out.
const IN_PERIOD_FACTOR: f32 = 2.5;
pub const DEFAULT_LIMIT: usize = 8;
/// A task that reverses another is about the same thing, and so is found by the same words.
const SESSIONS_FOR_REVERSALS: usize = 16;
/// The best note comes no later than this, if it fits at all.
const BEST_NOTE_PLACE: usize = 2;
const FITTING_NOTE_SCORE: f32 = 0.15;
const CLOSED_NOTE_FACTOR: f32 = 0.5;
const ANY_WORK: [&str; 8] =
    ["work", "worked", "working", "happened", "done", "session", "sessions", "show"];

#[derive(Debug, Default)]
pub struct Request {
    pub query: String,
    pub limit: usize,
    /// Leaves the model out.
    pub words_only: bool,
    pub all_projects: bool,
    pub only: Option<Only>,
    /// Part of the path of a file that a session changed or a note cites.
    pub file: Option<String>,
    pub since: Option<Date>,
    pub until: Option<Date>,
    /// The session that asks. It holds the very words of the question, so it is listed last.
    pub asker: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Only {
    History,
    Notes,
    Kind(Kind),
}

struct Search<'a> {
    app: &'a App,
    request: &'a Request,
    query: Query,
    meaning: Option<Meaning>,
    period: Option<Period>,
    zone: TimeZone,
    indexes: Indexes,
}

/// Best first. Trouble with history does not keep notes from being found.
pub fn recall(app: &App, request: &Request) -> Result<Hits> {
    let _step = app.step("Searching");
    let zone = app.time_zone();
    let named = Period::find(&request.query, zone.to_datetime(app.now()).date());
    let mut words = request.query.clone();
    named.iter().for_each(|(_, span)| words.replace_range(span.clone(), " "));
    let period = named.map(|(period, _)| period);
    let plain = Query::literal(&words, |word| !ANY_WORK.contains(&word));
    // "What did we work on yesterday?" asks for no word.
    let query = if period.is_some() && plain.is_empty() {
        plain
    } else {
        Query::new(without_preamble(&words))
    };
    let mut found = Hits::default();
    let meaning = match request.words_only || query.is_empty() {
        true => None,
        false => meaning::of_query(app, without_preamble(&words)).unwrap_or_else(|error| {
            found.trouble = Some(format!("{error:#}"));
            None
        }),
    };
    let search =
        Search { app, request, query, meaning, period, zone, indexes: Indexes::new(&app.folders) };
    if request.only != Some(Only::History) {
        found.hits = search.notes()?;
    }
    if request.only.is_none_or(|only| only == Only::History) {
        match ingest::with_history(app, |database| search.history(database)) {
            Ok(hits) => found.hits.extend(hits),
            Err(error) if found.hits.is_empty() => return Err(error),
            Err(error) => found.trouble = Some(format!("history was not searched: {error:#}")),
        }
    }
    found.hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    lift_best_note(&mut found.hits);
    found.hits.truncate(request.limit);
    Ok(found)
}

/// Many sessions that asked a question must not crowd out the note that answers it.
fn lift_best_note(hits: &mut [Hit]) {
    let Some(place) = hits.iter().position(Hit::is_note) else { return };
    if place > BEST_NOTE_PLACE && hits[place].score >= FITTING_NOTE_SCORE {
        hits[BEST_NOTE_PLACE..=place].rotate_right(1);
        hits[BEST_NOTE_PLACE].score = hits[BEST_NOTE_PLACE + 1].score;
    }
}

/// "Find the session where" says that a search is wanted, not what for.
fn without_preamble(query: &str) -> &str {
    const LONGEST: usize = 24;
    let lower = query.to_ascii_lowercase();
    let ends = [
        "session where ",
        "session when ",
        "session in which ",
        "session about ",
        "conversation where ",
    ];
    let end_of = |end: &&str| {
        lower.find(end).filter(|start| *start < LONGEST).map(|start| start + end.len())
    };
    &query[ends.iter().find_map(end_of).unwrap_or(0)..]
}

impl Search<'_> {
    fn notes(&self) -> Result<Vec<Hit>> {
        let own = &self.app.project;
        let mut card_lists = vec![(None, self.app.notes.catalog().cards)];
        if self.request.all_projects {
            for id in Project::known(&self.app.folders).into_iter().filter(|id| *id != own.id) {
                let cards = self.app.notes.private_cards_of(&id);
                card_lists.push((Some(id), cards));
            }
        }
        let mut hits = Vec::new();
        for (other, cards) in &card_lists {
            // Not the index of the other project's own hooks, which holds its shared notes too.
            let name = &other.as_ref().map_or_else(|| own.id.clone(), |id| format!("{id}+private"));
            let vectors = self.indexes.note_vectors(other.as_ref().unwrap_or(&own.id));
            hits.extend(fixing(&[self.indexes.notes_folder(name)], || {
                let notes = self.indexes.notes(name, cards)?;
                let matches = notes.with_notes(self.matches(&notes.index, &vectors)?);
                let ranked = ranked(matches, |note, score| self.weigh_note(note, score));
                let best = ranked.iter().map(|(found, note)| (found, *note));
                let hit = |(found, card)| {
                    Hit::of_note(card, other.clone(), &notes.index, found, &self.query)
                };
                best.take(self.request.limit).map(hit).collect::<Result<Vec<_>, _>>()
            })?);
        }
        Ok(hits)
    }

    fn history(&self, database: &Database) -> Result<Vec<Hit>> {
        let projects = if self.request.all_projects {
            database.projects()?
        } else {
            vec![self.app.project.id.clone()]
        };
        let folders: Vec<_> =
            projects.iter().map(|project| self.indexes.history_folder(project)).collect();
        Ok(fixing(&folders, || {
            let (mut index, mut sessions) = (Index::default(), HashMap::new());
            for project in &projects {
                index.join(self.indexes.history(database, project)?);
                sessions.extend(
                    database
                        .sessions(project)?
                        .into_iter()
                        .map(|session| (session_key(&session.id), session)),
                );
            }
            let matches = self.matches(&index, &self.indexes.history_vectors())?.into_iter();
            let with_session = |found: Match| sessions.get(&found.head.key).map(|it| (found, it));
            let weigh = |session: &StoredSession, score| self.weigh_session(session, score);
            let (mut found, mut related) = (Vec::new(), Vec::new());
            for (each, _) in ranked(matches.filter_map(with_session).collect(), weigh) {
                if found.len() == self.request.limit.max(SESSIONS_FOR_REVERSALS) {
                    break;
                }
                let session = index.session(&each.head)?;
                if self.names_file(&session.files) {
                    found.push(each);
                    related.push(session);
                }
            }
            let best = found.iter().zip(&related).take(self.request.limit);
            best.map(|(found, session)| {
                Hit::of_session(self.app, session, &related, &index, found, &self.query)
            })
            .collect()
        })?)
    }

    /// With no word to look for, a filter or a time alone picks them. There are none if chance explains the best.
    fn matches(&self, index: &Index, vectors: &Vectors) -> Result<Vec<Match>, SearchError> {
        let Request { file, since, until, only, .. } = self.request;
        let has_filter =
            self.period.is_some() || file.is_some() || since.or(*until).is_some() || only.is_some();
        let mut matches = match &self.meaning {
            _ if self.query.is_empty() && has_filter => index.everything(),
            Some(meaning) => index.search_with_meaning(&self.query, meaning, vectors)?,
            None => index.search(&self.query)?,
        };
        // The asker holds the question's words, which says nothing for the others.
        let asker = self.request.asker.as_deref().map(session_key);
        let is_asker = |found: &Match| Some(found.head.key) == asker;
        if !index.has_answer_among(matches.iter().filter(|found| !is_asker(found))) {
            matches.retain(|found| is_asker(found) && !found.is_weak());
        }
        Ok(matches)
    }

    fn weigh_note(&self, note: &Card, score: f32) -> Option<f32> {
        let is_other_kind =
            matches!(self.request.only, Some(Only::Kind(kind)) if kind != note.kind);
        let names_file = |card: &Card| {
            self.names_file(&card.cites) || self.names_file(std::slice::from_ref(&card.summary))
        };
        if is_other_kind || (self.request.file.is_some() && !names_file(note)) {
            return None;
        }
        let at = Timestamp::from_second(note.modified).ok()?;
        self.weigh_by_time(
            at,
            at,
            if note.is_active() { score } else { score * CLOSED_NOTE_FACTOR },
        )
    }

    fn weigh_session(&self, session: &StoredSession, score: f32) -> Option<f32> {
        let score = self.weigh_by_time(session.started, session.ended, score)?;
        Some(if self.request.asker.as_ref() == Some(&session.id) { 0.0 } else { score })
    }

    fn weigh_by_time(&self, from: Timestamp, to: Timestamp, score: f32) -> Option<f32> {
        let [first, last] = [from, to].map(|at| self.zone.to_datetime(at).date());
        if self.request.since.is_some_and(|since| last < since)
            || self.request.until.is_some_and(|until| first > until)
        {
            return None;
        }
        let in_period = self.period.map(|period| first <= period.last && period.first <= last);
        if self.query.is_empty() {
            let hours = self.app.now().duration_since(to).as_secs_f32().max(0.0) / 3600.0;
            return (in_period != Some(false)).then_some(1.0 / (1.0 + hours));
        }
        Some(if in_period == Some(true) { score * IN_PERIOD_FACTOR } else { score })
    }

    fn names_file(&self, paths: &[String]) -> bool {
        let Some(file) = &self.request.file else { return true };
        let inside = Path::new(file)
            .strip_prefix(&self.app.project.root)
            .map_or(file.into(), Path::to_string_lossy);
        let wanted = inside.replace('\\', "/");
        let wanted = wanted.trim_start_matches("./");
        paths.iter().any(|path| {
            path.contains(wanted) || fast_glob::glob_match(format!("**/{wanted}"), path)
        })
    }
}

/// The matches whose subject `weigh` gives a score, best first.
fn ranked<T>(
    mut matches: Vec<(Match, &T)>,
    weigh: impl Fn(&T, f32) -> Option<f32>,
) -> Vec<(Match, &T)> {
    matches.retain_mut(|(found, it)| {
        weigh(it, found.score).map(|score| found.score = score).is_some()
    });
    matches.sort_by(|a, b| b.0.score.total_cmp(&a.0.score));
    matches
}

/// Some damage shows only when an index is read. Then it is built anew, and `search` runs again.
fn fixing<T>(
    folders: &[std::path::PathBuf],
    search: impl Fn() -> Result<T, SearchError>,
) -> Result<T, SearchError> {
    match search() {
        Err(SearchError::Damaged | SearchError::Index(_)) => {
            folders.iter().try_for_each(|folder| Index::remove(folder))?;
            search()
        }
        outcome => outcome,
    }
}

impl std::str::FromStr for Only {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.to_lowercase().trim_end_matches('s') {
            "history" | "session" => Ok(Self::History),
            "note" => Ok(Self::Notes),
            _ => wont_core::keyword("kind", word)
                .map(Self::Kind)
                .map_err(|error| format!("{error}; or note, or history")),
        }
    }
}

/// The days that a date, or words such as "last week", stand for.
pub fn period_on(today: Date, text: &str) -> Result<Period, String> {
    let found = Period::find(text, today).map(|(period, _)| period);
    found.ok_or_else(|| {
        "write a date as 2027-03-01, or words such as \"yesterday\" or \"2 weeks ago\"".to_owned()
    })
}
