//! The digest for the observer agent: what the user said and what went wrong since it last read.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wont_core::event::{Event, EventKind};
use wont_core::session::Setback;
use wont_core::text::{BYTES_PER_TOKEN, excerpt};
use wont_store::history::StoredSession;

use super::session::step;
use crate::app::App;
use crate::health::observer;
use crate::ingest;

/// What `show` takes for this digest. No note's id and no session's begins so.
pub const NAME: &str = "@unread";
const BYTES: usize = 6000 * BYTES_PER_TOKEN;
const PROMPT_BYTES: usize = 240;
const CALL_BYTES: usize = 120;
/// A transcript dates a call a moment later than its hook did, and must not make it unread again.
const TRANSCRIPT_LAG: SignedDuration = SignedDuration::from_secs(1);

#[derive(Debug, Serialize)]
pub struct Unread {
    /// The oldest first.
    pub sessions: Vec<Part>,
    pub has_more: bool,
}

#[derive(Debug, Serialize)]
pub struct Part {
    pub id: String,
    pub started: Timestamp,
    pub lines: Vec<String>,
}

/// One thing that the user said, or that failed.
struct Line {
    at: Timestamp,
    is_failure: bool,
    text: String,
}

/// The oldest that is unread, as far as the budget goes. The observer has read no further than that.
pub fn unread(app: &App) -> Result<Unread> {
    let since = observer::read_until(app);
    ingest::with_history(app, |database| {
        let mut sessions = database.sessions(&app.project.id)?;
        sessions.retain(|session| session.ended > since);
        let (mut page, mut first_left_out) = (Vec::<(&StoredSession, Line)>::new(), None);
        for session in &sessions {
            if first_left_out.is_some_and(|at| session.started >= at) {
                break;
            }
            let mut events = database.events(&session.id)?;
            events
                .retain(|event| event.at > since && first_left_out.is_none_or(|at| event.at < at));
            page.extend(lines(&events, session).into_iter().map(|line| (session, line)));
            page.sort_by_key(|(_, line)| line.at);
            if let Some(end) = end_of_page(&page) {
                first_left_out = Some(page[end].1.at);
                page.truncate(end);
            }
        }
        let latest = sessions.iter().map(|session| session.ended).max().unwrap_or(since);
        let latest = app.now().clamp(latest, latest.saturating_add(TRANSCRIPT_LAG)?);
        let until = page.last().filter(|_| first_left_out.is_some()).map(|(_, line)| line.at);
        observer::offer_until(app, until.unwrap_or(latest));
        let part = |session: &StoredSession| {
            let own = page.iter().filter(|(holder, _)| holder.id == session.id);
            let lines: Vec<String> = own.map(|(_, line)| line.text.clone()).collect();
            (!lines.is_empty()).then(|| Part {
                id: session.id.clone(),
                started: session.started,
                lines,
            })
        };
        let sessions = sessions.iter().filter_map(part).collect();
        Ok(Unread { sessions, has_more: first_left_out.is_some() })
    })
}

/// Where the budget is spent, if it is. A page never ends between lines of one moment, since only a
/// time marks how far the observer has read.
fn end_of_page(lines: &[(&StoredSession, Line)]) -> Option<usize> {
    let mut bytes = 0;
    let past_budget = lines.iter().position(|(_, line)| {
        bytes += line.text.len();
        bytes > BYTES
    })?;
    (past_budget.max(1)..lines.len()).find(|&next| lines[next].1.at > lines[next - 1].1.at)
}

fn lines(events: &[Event], session: &StoredSession) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut has_failed = false;
    for event in events {
        let Some(step) = step(event, session) else { continue };
        let (at, second) = (event.at, event.at.duration_since(session.started).as_secs());
        let (subject, output) = step.call_and_output();
        match (Setback::of(&event.kind), &event.kind) {
            (Some(Setback::Correction), _) | (_, EventKind::Prompt { .. }) => {
                has_failed = false;
                let text = format!("@{second} user: {}", excerpt(&step.text, PROMPT_BYTES));
                lines.push(Line { at, is_failure: false, text });
            }
            (Some(Setback::Failure), _) => {
                has_failed = true;
                let (subject, error) = (excerpt(subject, CALL_BYTES), excerpt(output, CALL_BYTES));
                let text = format!("@{second} failed: {subject} → {error}");
                lines.push(Line { at, is_failure: true, text });
            }
            (None, EventKind::After { .. }) if std::mem::take(&mut has_failed) => {
                if let Some(failure) = lines.last_mut().filter(|line| line.is_failure) {
                    failure.text +=
                        &format!(" | then {}: {}", step.what, excerpt(subject, CALL_BYTES));
                }
            }
            _ => {}
        }
    }
    lines
}
