//! A past session in a form that can be read.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wont_core::event::{CallResult, CallStatus, Event, EventKind, ToolAction, ToolCall};
use wont_core::text::{clip, excerpt};
use wont_store::history::StoredSession;

use crate::app::App;
use crate::ingest;
use crate::past_tasks::locator;
use crate::sessions::find_session;

/// About 2,500 tokens.
const PAGE_BYTES: usize = 10_000;
const STEPS_BEFORE_HIT: usize = 4;
const HIT_BYTES: usize = 4000;
const SPEECH_BYTES: usize = 900;
const CALL_BYTES: usize = 160;
/// Stands between a call and its output.
const OUTPUT_MARK: &str = "\n→ ";

#[derive(Debug, Serialize)]
pub struct SessionPage {
    #[serde(flatten)]
    pub session: StoredSession,
    /// How many steps come before these.
    pub earlier: usize,
    pub steps: Vec<Step>,
    /// What to give `show` to read on.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub at: Timestamp,
    pub what: &'static str,
    pub text: String,
}

/// `name` is a session's id or its start, and after an `@` the second of the session to begin near.
/// `None` if it names no session.
pub(super) fn digest(app: &App, name: &str, whole: bool) -> Result<Option<SessionPage>> {
    let located =
        name.rsplit_once('@').and_then(|(id, second)| Some((id, second.parse::<u32>().ok()?)));
    ingest::with_history(app, |database| {
        let Some(session) = find_session(database, located.map_or(name, |(id, _)| id))? else {
            return Ok(None);
        };
        let steps: Vec<_> = database
            .events(&session.id)?
            .iter()
            .filter_map(|event| step(event, &session))
            .collect();
        if whole {
            return Ok(Some(SessionPage { session, earlier: 0, steps, next: None }));
        }
        let anchor =
            located.map(|(_, second)| session.started + SignedDuration::from_secs(second.into()));
        Ok(Some(page(session, steps, anchor)))
    })
}

fn page(session: StoredSession, steps: Vec<Step>, anchor: Option<Timestamp>) -> SessionPage {
    let hit = anchor.map(|anchor| steps.partition_point(|step| step.at < anchor));
    let earlier = hit.map_or(0, |hit| hit.saturating_sub(STEPS_BEFORE_HIT));
    let (mut shown, mut bytes, mut next) = (Vec::new(), 0, None);
    for (place, step) in steps.into_iter().enumerate().skip(earlier) {
        if bytes > PAGE_BYTES {
            next = Some(locator(&session.id, session.started, step.at));
            break;
        }
        let text = match step.what {
            _ if Some(place) == hit => clip(&step.text, HIT_BYTES).into_owned(),
            "user" | "agent" => clip(&step.text, SPEECH_BYTES).into_owned(),
            _ => excerpt(&step.text, CALL_BYTES),
        };
        bytes += text.len();
        shown.push(Step { text, ..step });
    }
    SessionPage { session, earlier, steps: shown, next }
}

pub(super) fn step(event: &Event, session: &StoredSession) -> Option<Step> {
    let (what, text) = match &event.kind {
        EventKind::Prompt { text } => ("user", text.clone()),
        EventKind::Reply { text } | EventKind::Stop { reply: text, .. } => {
            (if event.subagent.is_some() { "subagent" } else { "agent" }, text.clone())
        }
        EventKind::Compacted { summary } => ("compacted", summary.clone()),
        EventKind::Interrupt => ("user", "(interrupted)".to_owned()),
        EventKind::After { call, result } => {
            let (what, call, output) = call_step(call, result, session)?;
            let call = call.trim_start();
            if output.is_empty() {
                (what, call.to_owned())
            } else {
                (what, format!("{call}{OUTPUT_MARK}{output}"))
            }
        }
        _ => return None,
    };
    (!text.trim().is_empty()).then(|| Step { at: event.at, what, text: text.trim().to_owned() })
}

/// What became of a call, the call itself, and its output.
fn call_step<'a>(
    call: &ToolCall,
    result: &'a CallResult,
    session: &StoredSession,
) -> Option<(&'static str, String, &'a str)> {
    let (what, subject) = match &call.action {
        ToolAction::Run { command } => ("ran", command.clone()),
        ToolAction::Change { files } => {
            let paths = files
                .iter()
                .map(|file| file.path.strip_prefix(&session.root).unwrap_or(&file.path));
            ("changed", paths.map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", "))
        }
        ToolAction::Other { input } => ("used", format!("{} {input}", call.tool)),
        ToolAction::Read { .. } | ToolAction::Own { .. } => return None,
    };
    let what = match result.status {
        CallStatus::Succeeded | CallStatus::Unreported | CallStatus::Unfinished => what,
        CallStatus::Failed => "failed",
        CallStatus::Blocked => "blocked",
        CallStatus::Cancelled => "cancelled",
        CallStatus::Rejected => {
            return Some((
                "user",
                format!("(rejected: {}) {}", excerpt(&subject, 80), result.output),
                "",
            ));
        }
    };
    Some((what, subject, &result.output))
}
