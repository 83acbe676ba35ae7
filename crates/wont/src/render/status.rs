//! A project and its latest session at a glance.

use std::fmt;

use wont_core::note::Scope;
use wont_core::text::{ago, count, some_of};
use wont_lib::receipt::Receipt;
use wont_lib::sessions::short_id;
use wont_lib::status::{LiveSession, Status, counts, inventory};

use super::Render;
use crate::clock;

impl Render for Status {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let receipt = self.receipt.rows(&str::to_owned);
        for (name, text) in
            [project_rows(self), session_rows(self), receipt, live_rows(self)].concat()
        {
            if !text.is_empty() {
                writeln!(out, "{name:11}  {text}")?;
            }
        }
        write!(out, "\n{}", self.health.text())
    }
}

/// Each a name and a text. One without text is left out.
fn project_rows(status: &Status) -> Vec<(&'static str, String)> {
    let branch = status.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
    let among = format!(", one of {} projects", status.projects);
    let among = if status.projects > 1 { &among } else { "" };
    let off = if status.off { " (switched off by WONT_OFF)" } else { "" };
    let mut notes = inventory(status.notes.values().sum(), status.rules, status.open_tasks);
    for (scope, number) in &status.notes {
        if *scope != Scope::Project && *number > 0 {
            notes += &format!("; {number} {scope}");
        }
    }
    let waiting = format!("{} in `wont review`", count(status.waiting, "item"));
    let quiet = Vec::from_iter(status.quiet.iter().map(|id| format!("[{id}]"))).join(", ");
    vec![
        ("Project", format!("{}{branch}{among}", status.root.display())),
        ("Profile", format!("{}{off}", status.profile)),
        ("Memory", notes),
        ("Learned", counts(&[(status.lessons, "lesson"), (status.laws.len(), "key lesson")])),
        ("Key lessons", status.laws.join(", ")),
        ("Waiting", if status.waiting > 0 { waiting } else { String::new() }),
        ("Muted", status.muted.join("; ")),
        (
            "Quiet",
            if quiet.is_empty() {
                quiet
            } else {
                format!(
                    "{quiet}, because the agent kept ignoring it; `wont unmute` turns it back on"
                )
            },
        ),
    ]
}

fn session_rows(status: &Status) -> Vec<(&'static str, String)> {
    let (Some(id), Some(last_active)) = (&status.session, status.last_active) else {
        return vec![("Session", "none yet".to_owned())];
    };
    let state = if status.ended { "ended" } else { "last active" };
    let work = [
        (status.prompts, "prompt"),
        (status.tool_calls, "tool call"),
        (status.edits, "edit"),
        (status.commits, "commit"),
    ];
    let subagents = status.running_subagents.iter().map(|it| format!("{it} never finished"));
    vec![
        ("Session", format!("{}, {state} {}", short_id(id), ago(last_active, clock::now()))),
        ("Work", counts(&work)),
        ("Context", format!("{} added by Wont", count(status.tokens_added, "token"))),
        ("Left undone", status.unmet_texts.join(" ")),
        ("Subagents", subagents.collect::<Vec<_>>().join(", ")),
    ]
}

/// Nothing, where the only live session is the one above.
fn live_rows(status: &Status) -> Vec<(&'static str, String)> {
    let sessions = &status.live_sessions;
    if sessions.iter().all(|live| Some(&live.session) == status.session.as_ref()) {
        return Vec::new();
    }
    let row = |(place, live): (usize, &LiveSession)| {
        let mut text = format!("{} ({})", short_id(&live.session), live.agent);
        text.extend(live.branch.as_ref().map(|branch| format!(" on {branch}")));
        text.extend(live.last_active.map(|at| format!(", active {}", ago(at, clock::now()))));
        if !live.files.is_empty() {
            text += &format!(", changed {}", some_of(&live.files, 3));
        }
        (if place == 0 { "Live now" } else { "" }, text)
    };
    sessions.iter().enumerate().map(row).collect()
}

/// A receipt for a pull request.
pub fn as_markdown(receipt: &Receipt) -> String {
    // Inside a code span no name becomes a link, a mention or markup.
    let rows = receipt.rows(&|text| format!("`{}`", text.replace('`', "")));
    let lines = rows.iter().map(|(name, text)| format!("- **{name}:** {text}\n"));
    let body = if rows.is_empty() { "Nothing changed.\n".to_owned() } else { lines.collect() };
    format!("### Receipt\n\n{body}\nRecorded by Wont from the agent's tool calls.")
}
