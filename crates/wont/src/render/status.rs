//! A project and its latest session at a glance.

use std::fmt;

use wont_core::note::Scope;
use wont_core::outcome::Outcome;
use wont_core::text::{ago, count, some_of};
use wont_lib::sessions::short_id;
use wont_lib::status::{Status, counts, inventory};

use super::Render;
use crate::clock;

impl Render for Status {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in [project_rows(self), session_rows(self)].concat() {
            if !text.is_empty() {
                writeln!(out, "{name:9}  {text}")?;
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
    vec![
        ("Project", format!("{}{branch}{among}", status.root.display())),
        ("Profile", format!("{}{off}", status.profile)),
        ("Memory", notes),
        ("Learned", counts(&[(status.lessons, "lesson"), (status.laws.len(), "law")])),
        ("Laws", status.laws.join(", ")),
        ("Waiting", if status.waiting > 0 { waiting } else { String::new() }),
        ("Muted", status.muted.join("; ")),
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
    let tests = status.last_test_run.map(|outcome| match outcome {
        Outcome::Passed => "the last run passed",
        Outcome::Failed => "the last run failed",
        Outcome::Unknown => "the last run hid its result",
    });
    let subagents = status.running_subagents.iter().map(|it| format!("{it} never stopped"));
    vec![
        ("Session", format!("{}, {state} {}", short_id(id), ago(last_active, clock::now()))),
        ("Work", counts(&work)),
        ("Context", format!("{} added by Wont", count(status.tokens_added, "token"))),
        ("Files", some_of(&status.files, 5)),
        ("Tests", tests.unwrap_or_default().to_owned()),
        ("Unmet", status.unmet.iter().map(|id| format!("[{id}]")).collect::<Vec<_>>().join(", ")),
        ("Subagents", subagents.collect::<Vec<_>>().join(", ")),
    ]
}
