//! The project's notes, a session's ledger and the project's health at a glance.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_agents::{Agent, Claude};
use wont_core::event::EventKind;
use wont_core::note::{Kind, Scope};
use wont_core::outcome::Outcome;
use wont_core::standing::Visibility;
use wont_core::text::count;

use crate::app::App;
use crate::live::LiveWorld;
use crate::receipt::Receipt;
use crate::{health, mute, quiet, sessions};

#[derive(Debug, Serialize)]
pub struct Status {
    pub tool_calls: usize,
    pub edits: usize,
    pub commits: usize,
    pub project: String,
    pub root: PathBuf,
    pub branch: Option<String>,
    pub profile: String,
    pub off: bool,
    /// Active notes by scope.
    pub notes: BTreeMap<Scope, usize>,
    pub rules: usize,
    pub open_tasks: usize,
    pub lessons: usize,
    pub laws: Vec<String>,
    /// The items that `wont review` has for the user.
    pub waiting: usize,
    /// How many projects Wont has met.
    pub projects: usize,
    pub muted: Vec<String>,
    /// The nudges and gates that have gone quiet by themselves.
    pub quiet: Vec<String>,
    pub session: Option<String>,
    pub last_active: Option<Timestamp>,
    pub ended: bool,
    pub prompts: usize,
    /// All that Wont put into the contexts of this session's agents.
    pub tokens_added: usize,
    /// The latest first.
    pub files: Vec<String>,
    pub last_test_run: Option<Outcome>,
    pub subagents: usize,
    /// Subagents that started and never stopped.
    pub running_subagents: Vec<String>,
    /// The stop rules that were unmet when last judged.
    pub unmet: Vec<String>,
    /// What each of those asks for.
    #[serde(skip)]
    pub unmet_texts: Vec<String>,
    pub receipt: Receipt,
    /// The project's sessions that are going on now, in any worktree.
    pub live_sessions: Vec<LiveSession>,
    pub health: health::HealthReport,
}

#[derive(Debug, Serialize)]
pub struct LiveSession {
    pub session: String,
    pub agent: String,
    pub branch: Option<String>,
    pub last_active: Option<Timestamp>,
    /// The latest first.
    pub files: Vec<String>,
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
    let standings = app.snapshot().standings;
    let laws =
        own().filter(|card| standings.of(card, &app.config.learning).reach == Visibility::Always);
    let world = LiveWorld::of_session(app, &session);
    let now = app.event(id.as_deref().unwrap_or_default(), EventKind::Notice);
    let project = world.project_state();
    let live = sessions::live(app, project, |_| true).into_iter().map(|(id, it)| LiveSession {
        session: id,
        files: it.latest_written().iter().map(|(place, _)| place.path.clone()).collect(),
        agent: it.agent.unwrap_or_else(|| Claude.name().to_owned()),
        branch: it.branch,
        last_active: it.last_active,
    });
    Ok(Status {
        receipt: Receipt::of(&world, &now),
        live_sessions: live.collect(),
        quiet: project
            .ignored
            .keys()
            .filter(|id| quiet::is_quiet(app, project, id))
            .cloned()
            .collect(),
        project: app.project.id.clone(),
        root: app.project.root.clone(),
        branch: app.project.branch(),
        profile: app.config.profile.to_string(),
        off: app.system.is_off(),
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
        unmet_texts: Vec::from_iter(session.unmet.iter().map(|id| match catalog.find(id) {
            Some(card) => format!("{} [{id}]", wont_core::text::excerpt(&card.summary, 80)),
            None => format!("[{id}]"),
        })),
        tokens_added: session.counts.tokens_added(),
        health: health::report(app),
    })
}

/// `12 notes, 3 rules, 1 open task`
pub fn inventory(notes: usize, rules: usize, tasks: usize) -> String {
    if notes == 0 {
        return "no notes yet".to_owned();
    }
    counts(&[(notes, "note"), (rules, "rule"), (tasks, "open task")])
}

/// Leaves out what there is none of.
pub fn counts(all: &[(usize, &str)]) -> String {
    let some = all.iter().filter(|(number, _)| *number > 0);
    some.map(|(number, noun)| count(*number, noun)).collect::<Vec<_>>().join(", ")
}
