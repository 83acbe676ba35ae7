//! A note or a session that was found, and how it is shown.

use jiff::Timestamp;
use serde::Serialize;
use wont_core::note::{Card, Scope};
use wont_core::past_tasks::PastTask;
use wont_core::text::{clip, some_of};
use wont_search::{Index, Match, Query, Role, SearchError, SessionSummary, Snippet};

use crate::app::App;
use crate::past_tasks::{NamedTask, changed_since, locator, reversal};

const SNIPPET_BYTES: usize = 280;
const OFFERED_BYTES: usize = 240;

#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Hits {
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub trouble: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    pub source: &'static str,
    pub id: String,
    pub session: Option<String>,
    pub text: String,
    pub score: f32,
    /// Whether it holds so little of the query that it may well be about something else.
    pub weak: bool,
    pub date: Timestamp,
    /// What was asked in the task, or a note's kind and state.
    pub title: String,
    pub role: Role,
    /// What to give `show`.
    pub show: String,
    /// Unless it is the current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The task in which the passage stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<PastTask>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reversed_by: Option<NamedTask>,
    /// Files from which most of the task's work has gone since.
    pub changed_since: Vec<String>,
    #[serde(skip)]
    pub highlights: Vec<std::ops::Range<usize>>,
}

impl Hit {
    pub fn of_note(
        card: &Card,
        project: Option<String>,
        index: &Index,
        found: &Match,
        query: &Query,
    ) -> Result<Self, SearchError> {
        let passage = index.passage(&found.head, found.passage)?;
        let text = if passage.role == Role::Note { &passage.text } else { &card.summary };
        let Snippet { text, highlights } = Snippet::new(text, query, SNIPPET_BYTES);
        let state = if card.is_active() { String::new() } else { format!(", {}", card.status) };
        let origin = if card.scope == Scope::Shared { ", from the repository" } else { "" };
        Ok(Self {
            source: "note",
            id: card.id.clone(),
            session: None,
            text,
            score: found.score,
            weak: found.is_weak(),
            date: Timestamp::from_second(card.modified).unwrap_or_default(),
            title: format!("{}{state}{}{origin}", card.kind, card.caveats_in_words()),
            role: Role::Note,
            show: card.key().into_owned(),
            project,
            task: None,
            reversed_by: None,
            changed_since: Vec::new(),
            highlights,
        })
    }

    /// `related` are the sessions that the same query found, among which a reversal would be.
    pub fn of_session(
        app: &App,
        session: &SessionSummary,
        related: &[SessionSummary],
        index: &Index,
        found: &Match,
        query: &Query,
    ) -> Result<Self, SearchError> {
        let passage = index.passage(&found.head, found.passage)?;
        let Snippet { text, highlights } = Snippet::new(&passage.text, query, SNIPPET_BYTES);
        let is_here = session.project == app.project.id;
        let root = if is_here { &app.project.root } else { &session.root };
        // The list of a session's files has no time of its own.
        let by_file =
            || session.tasks.iter().rfind(|task| task.files.iter().any(|it| text.contains(it)));
        let task = (passage.role == Role::Files)
            .then(by_file)
            .flatten()
            .or(PastTask::at(&session.tasks, passage.at));
        let asked = task
            .map(|task| &task.asked)
            .filter(|asked| !asked.is_empty() && passage.role != Role::Title);
        Ok(Self {
            source: "history",
            show: locator(&session.id, session.started, passage.at),
            session: Some(session.id.clone()),
            id: session.id.clone(),
            text,
            score: found.score,
            weak: found.is_weak(),
            date: passage.at,
            title: asked.unwrap_or(&session.title).clone(),
            role: passage.role,
            project: (!is_here).then(|| session.project.clone()),
            reversed_by: task.and_then(|task| reversal(task, &session.project, related)),
            changed_since: task.map(|task| changed_since(task, root)).unwrap_or_default(),
            task: task.map(PastTask::untraced),
            highlights,
        })
    }

    pub fn is_note(&self) -> bool {
        self.session.is_none()
    }

    /// One line for the agent's context, in which stored text is plainly a quotation.
    pub fn quotation(&self, app: &App) -> Option<String> {
        let task = self.task.as_ref()?;
        let mut line = format!("{} ({})", self.show, app.day(self.date));
        if !task.concluded.is_empty() {
            line += &format!(" Concluded: {:?}", clip(&task.concluded, OFFERED_BYTES));
        }
        line += &match task.commits.last() {
            Some(commit) => format!(" Committed: {commit:?}"),
            None => format!(" Asked: {:?}", clip(&task.asked, 90)),
        };
        if let Some(later) = &self.reversed_by {
            line += &format!(" Reversed by {}: {:?}", later.show, later.task.headline(90));
        } else if self.changed_since.len() * 2 > task.files.len() {
            line += &format!(" Most of that is gone from {}.", some_of(&self.changed_since, 1));
        }
        Some(line)
    }
}
