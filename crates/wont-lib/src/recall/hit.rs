//! A note or a session that was found, and how it is shown.

use jiff::Timestamp;
use serde::Serialize;
use wont_core::note::{Card, Scope};
use wont_search::{Index, Match, Query, Role, SearchError, SessionSummary, Snippet};

use crate::app::App;
use crate::sessions::short_id;

const SNIPPET_BYTES: usize = 280;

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
    pub date: Timestamp,
    /// A session's title, or a note's kind and state.
    pub title: String,
    pub role: Role,
    /// What to give `show`.
    pub show: String,
    /// Unless it is the current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Files that the session changed, and that have changed again or gone since.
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
            date: Timestamp::from_second(card.modified).unwrap_or_default(),
            title: format!("{}{state}{}{origin}", card.kind, card.caveats_in_words()),
            role: Role::Note,
            show: card.key().into_owned(),
            project,
            changed_since: Vec::new(),
            highlights,
        })
    }

    pub fn of_session(
        app: &App,
        session: SessionSummary,
        index: &Index,
        found: &Match,
        query: &Query,
    ) -> Result<Self, SearchError> {
        let passage = index.passage(&found.head, found.passage)?;
        let Snippet { text, highlights } = Snippet::new(&passage.text, query, SNIPPET_BYTES);
        let is_here = session.project == app.project.id;
        let root = if is_here { &app.project.root } else { &session.root };
        let files = session.files.into_iter().zip(session.left);
        let changed =
            files.filter(|(file, left)| left.differs_from(&root.join(file), session.ended));
        Ok(Self {
            source: "history",
            show: format!(
                "{}@{}",
                short_id(&session.id),
                passage.at.duration_since(session.started).as_secs()
            ),
            changed_since: changed.map(|(file, _)| file).collect(),
            session: Some(session.id.clone()),
            id: session.id,
            text,
            score: found.score,
            date: passage.at,
            title: session.title,
            role: passage.role,
            project: (!is_here).then_some(session.project),
            highlights,
        })
    }

    pub fn is_note(&self) -> bool {
        self.session.is_none()
    }

    /// One line for the agent's context, in which stored text is plainly a quotation.
    pub fn quotation(&self, app: &App) -> String {
        let stale =
            if self.changed_since.is_empty() { "" } else { " Its files have changed since." };
        // An untitled session goes by its first prompt, which may be the passage too.
        let title =
            if self.title == self.text { String::new() } else { format!(" {:?}", self.title) };
        format!("{} ({}){title}: {:?}{stale}", self.show, app.day(self.date), self.text)
    }
}
