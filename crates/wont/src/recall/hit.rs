//! A note or a session that was found, and how it is shown.

use std::fmt::{self, Write};

use anstyle::Style;
use jiff::Timestamp;
use serde::Serialize;
use wont_core::note::{Card, Scope};
use wont_core::text::{one_line, some_of};
use wont_store::search::{Index, Match, Query, Role, SearchError, SessionSummary, Snippet};

use crate::app::{self, App};

const SNIPPET_BYTES: usize = 280;
const SHORT_ID: usize = 8;

#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Hits {
    pub hits: Vec<Hit>,
    #[serde(skip)]
    pub trouble: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    source: &'static str,
    id: String,
    session: Option<String>,
    text: String,
    pub score: f32,
    date: Timestamp,
    /// A session's title, or a note's kind and state.
    title: String,
    role: Role,
    /// What to give `show`.
    show: String,
    /// Unless it is the current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    /// Files that the session changed, and that have changed again or gone since.
    changed_since: Vec<String>,
    #[serde(skip)]
    highlights: Vec<std::ops::Range<usize>>,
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
    pub fn quotation(&self) -> String {
        let stale =
            if self.changed_since.is_empty() { "" } else { " Its files have changed since." };
        // An untitled session goes by its first prompt, which may be the passage too.
        let title =
            if self.title == self.text { String::new() } else { format!(" {:?}", self.title) };
        format!("{} ({}){title}: {:?}{stale}", self.show, day(self.date), self.text)
    }

    fn write(&self, out: &mut impl Write, [strong, faint]: [Style; 2]) -> fmt::Result {
        let Self { show, title, role, .. } = self;
        let name =
            if self.session.is_some() { one_line(show) } else { format!("[{}]", one_line(show)) };
        let project =
            self.project.as_ref().map(|project| format!("  in {project}")).unwrap_or_default();
        writeln!(
            out,
            "{strong}{name}{strong:#}  {faint}{}{faint:#}  {}{project}",
            day(self.date),
            one_line(title)
        )?;
        if self.session.is_some() {
            write!(out, "  {faint}> {role}:{faint:#} ")
        } else {
            write!(out, "  ")
        }?;
        let mut written = 0;
        for span in &self.highlights {
            write!(
                out,
                "{}{strong}{}{strong:#}",
                &self.text[written..span.start],
                &self.text[span.clone()]
            )?;
            written = span.end;
        }
        writeln!(out, "{}", &self.text[written..])?;
        if !self.changed_since.is_empty() {
            writeln!(
                out,
                "  {faint}May be stale; changed since: {}{faint:#}",
                one_line(&some_of(&self.changed_since, 3))
            )?;
        }
        Ok(())
    }
}

/// The alternate form, `{:#}`, has a terminal's colours.
impl fmt::Display for Hits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.hits.is_empty() {
            return out.write_str("Nothing found. Try other words, or all projects.");
        }
        let styles = if out.alternate() {
            [Style::new().bold(), Style::new().dimmed()]
        } else {
            [Style::new(); 2]
        };
        self.hits.iter().try_for_each(|hit| hit.write(out, styles).and_then(|()| writeln!(out)))
    }
}

pub fn short_id(session: &str) -> &str {
    &session[..session.floor_char_boundary(SHORT_ID)]
}

fn day(at: Timestamp) -> jiff::civil::Date {
    app::time_zone().to_datetime(at).date()
}
