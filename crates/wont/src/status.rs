//! The project's notes, a session's ledger and the project's health at a glance.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_core::learning::Reach;
use wont_core::note::{Kind, Scope};
use wont_core::outcome::Outcome;
use wont_core::text::{BYTES_PER_TOKEN, ago, count, some_of};

use crate::app::{self, App};
use crate::recall::short_id;
use crate::{health, mute};

#[derive(Debug, Serialize)]
pub struct Status {
    tool_calls: usize,
    edits: usize,
    commits: usize,
    project: String,
    root: PathBuf,
    branch: Option<String>,
    profile: String,
    off: bool,
    /// Active notes by scope.
    notes: BTreeMap<Scope, usize>,
    rules: usize,
    open_tasks: usize,
    lessons: usize,
    laws: Vec<String>,
    /// The items that `wont review` has for the user.
    waiting: usize,
    /// How many projects Wont has met.
    projects: usize,
    muted: Vec<String>,
    session: Option<String>,
    last_active: Option<Timestamp>,
    ended: bool,
    prompts: usize,
    /// All that Wont put into the contexts of this session's agents.
    tokens_added: usize,
    /// The latest first.
    files: Vec<String>,
    last_test_run: Option<Outcome>,
    subagents: usize,
    /// Subagents that started and never stopped.
    running_subagents: Vec<String>,
    /// The stop rules that were unmet when last judged.
    unmet: Vec<String>,
    health: health::Report,
}

pub fn status(
    app: &App,
    catalog: &wont_store::notes::Catalog,
    session: Option<&str>,
) -> Result<Status> {
    let ledger = app.find_ledger(session)?;
    let id = ledger.as_ref().map(|ledger| ledger.session_id().to_owned());
    let session = ledger.map(|ledger| ledger.peek()).unwrap_or_default();
    let own =
        || catalog.cards.iter().filter(|card| card.is_active() && card.scope != Scope::Builtin);
    let running = session.subagents.iter().filter(|(_, subagent)| subagent.running);
    let standings = wont_store::standings::read(&app.folders, &app.project.id).unwrap_or_default();
    let laws = own().filter(|card| standings.of(card, &app.config.learning).reach == Reach::Always);
    Ok(Status {
        project: app.project.id.clone(),
        root: app.project.root.clone(),
        branch: app.project.branch(),
        profile: app.config.profile.to_string(),
        off: app::is_off(),
        notes: [Scope::Project, Scope::Global, Scope::Shared]
            .map(|scope| (scope, own().filter(|card| card.scope == scope).count()))
            .into(),
        rules: own().filter(|card| card.rule.is_some()).count(),
        open_tasks: own().filter(|card| card.kind == Kind::Task).count(),
        lessons: own().filter(|card| card.kind == Kind::Lesson).count(),
        laws: laws.map(|card| card.id.clone()).collect(),
        waiting: standings.waiting,
        projects: wont_store::Project::known(&app.folders).len(),
        muted: app
            .notes
            .mutes()
            .in_session(id.as_deref().filter(|_| !session.ended).unwrap_or_default())
            .0
            .iter()
            .map(mute::describe)
            .collect(),
        session: id,
        last_active: session.last_active,
        ended: session.ended,
        prompts: session.prompts,
        tool_calls: session.tool_calls,
        edits: session.edits,
        commits: session.commits.len(),
        files: session.latest_written().iter().map(|(place, _)| place.path.clone()).collect(),
        last_test_run: session
            .runs
            .iter()
            .rev()
            .find(|run| wont_core::layout::runs_tests(&run.invocation))
            .map(|run| run.outcome),
        subagents: session.subagents.len(),
        running_subagents: running
            .map(|(id, subagent)| format!("{} ({id})", subagent.role))
            .collect(),
        unmet: session.unmet.clone(),
        tokens_added: session.counts.bytes_added.div_ceil(BYTES_PER_TOKEN),
        health: health::report(app),
    })
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in [self.project_rows(), self.session_rows()].concat() {
            if !text.is_empty() {
                writeln!(out, "{name:9}  {text}")?;
            }
        }
        write!(out, "\n{}", self.health)
    }
}

impl Status {
    /// Each a name and a text. One without text is left out.
    fn project_rows(&self) -> Vec<(&'static str, String)> {
        let branch = self.branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default();
        let among = format!(", one of {} projects", self.projects);
        let among = if self.projects > 1 { &among } else { "" };
        let off = if self.off { " (switched off by WONT_OFF)" } else { "" };
        let mut notes = inventory(self.notes.values().sum(), self.rules, self.open_tasks);
        for (scope, number) in &self.notes {
            if *scope != Scope::Project && *number > 0 {
                notes += &format!("; {number} {scope}");
            }
        }
        let waiting = format!("{} in `wont review`", count(self.waiting, "item"));
        vec![
            ("Project", format!("{}{branch}{among}", self.root.display())),
            ("Profile", format!("{}{off}", self.profile)),
            ("Memory", notes),
            ("Learned", counts(&[(self.lessons, "lesson"), (self.laws.len(), "law")])),
            ("Laws", self.laws.join(", ")),
            ("Waiting", if self.waiting > 0 { waiting } else { String::new() }),
            ("Muted", self.muted.join("; ")),
        ]
    }

    fn session_rows(&self) -> Vec<(&'static str, String)> {
        let (Some(id), Some(last_active)) = (&self.session, self.last_active) else {
            return vec![("Session", "none yet".to_owned())];
        };
        let state = if self.ended { "ended" } else { "last active" };
        let work = [
            (self.prompts, "prompt"),
            (self.tool_calls, "tool call"),
            (self.edits, "edit"),
            (self.commits, "commit"),
        ];
        let tests = self.last_test_run.map(|outcome| match outcome {
            Outcome::Passed => "the last run passed",
            Outcome::Failed => "the last run failed",
            Outcome::Unknown => "the last run hid its result",
        });
        let subagents = self.running_subagents.iter().map(|it| format!("{it} never stopped"));
        vec![
            ("Session", format!("{}, {state} {}", short_id(id), ago(last_active, app::now()))),
            ("Work", counts(&work)),
            ("Context", format!("{} added by Wont", count(self.tokens_added, "token"))),
            ("Files", some_of(&self.files, 5)),
            ("Tests", tests.unwrap_or_default().to_owned()),
            ("Unmet", self.unmet.iter().map(|id| format!("[{id}]")).collect::<Vec<_>>().join(", ")),
            ("Subagents", subagents.collect::<Vec<_>>().join(", ")),
        ]
    }
}

/// `12 notes, 3 rules, 1 open task`
pub fn inventory(notes: usize, rules: usize, tasks: usize) -> String {
    if notes == 0 {
        return "no notes yet".to_owned();
    }
    counts(&[(notes, "note"), (rules, "rule"), (tasks, "open task")])
}

/// Leaves out what there is none of.
fn counts(all: &[(usize, &str)]) -> String {
    let some = all.iter().filter(|(number, _)| *number > 0);
    some.map(|(number, noun)| count(*number, noun)).collect::<Vec<_>>().join(", ")
}
