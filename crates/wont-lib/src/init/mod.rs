//! `wont init`: saves what can be read off the project, and lists what only its people can say.

pub mod scan;
mod stack_note;

use anyhow::Result;
use serde::Serialize;
use wont_core::advice::{Advice, Once, Priority, topics};
use wont_core::event::{EventKind, StartSource};
use wont_core::note::{Author, Kind, NoteText, Scope};
use wont_store::files;
use wont_store::notes::Catalog;

use self::scan::Scan;
use crate::app::App;
use crate::hook::Hook;
use crate::live::LiveWorld;
use crate::memory::{self, Request};

/// What onboarding learns about the project is filed here, which is how `--shared` finds it.
const TOPIC: &str = "onboarding";
const STACK: &str = "stack";
/// From so many source files on, a project gets more questions.
const MIDDLE_SIZE: usize = 30;
const LARGE_SIZE: usize = 300;

#[derive(Serialize)]
pub struct InitReport {
    #[serde(flatten)]
    pub scan: Scan,
    /// What was saved or moved.
    pub done: Vec<String>,
    pub questions: Vec<Question>,
}

#[derive(Serialize)]
pub struct Question {
    pub ask: &'static str,
    /// The keys of the note that keeps the answer.
    pub save: &'static str,
}

pub fn init(app: &App, scope: Scope) -> Result<InitReport> {
    let _step = app.step("Scanning the project");
    let scan = Scan::of(&LiveWorld::new(app));
    let catalog = app.notes.catalog();
    let mut done = Vec::new();
    if let Some(body) = scan
        .note()
        .filter(|_| catalog.find(STACK).is_none() && catalog.find_broken(STACK).is_none())
    {
        let mut text = NoteText::from_body(&body);
        text.set("kind", Kind::Profile);
        text.set_list("cites", &scan.manifests);
        let (topic, id) = (Some(TOPIC.to_owned()), Some(STACK.to_owned()));
        let request = Request { text, author: Author::Person, scope, topic, id, name: None };
        if scope == Scope::Project && files::is_read_only(&app.folders.data) {
            done.push(
                "The stack was not saved, since Wont's data folder is read-only here.".into(),
            );
        } else {
            done.push(memory::save(app, request)?.for_person());
        }
    }
    let private = catalog.cards.iter().filter(|card| {
        card.scope == Scope::Project
            && card.topic == TOPIC
            && catalog.find(&format!("shared:{}", card.id)).is_none()
    });
    let private: Vec<String> = private.map(|card| card.id.clone()).collect();
    if scope == Scope::Shared && !private.is_empty() {
        done.push(memory::move_to(app, &private, scope)?);
    }
    Ok(InitReport { questions: questions(&scan, &catalog), scan, done })
}

/// Mentions `/wont:init` to the user, once for each project.
pub fn offer(hook: &Hook<'_>) -> Vec<Advice> {
    let is_startup = matches!(hook.event.kind, EventKind::Start { source: StartSource::Startup });
    let app = hook.app;
    if !is_startup
        || !app.agent.has_plugin()
        || !hook.may_volunteer()
        || !hook.world.is_attended()
        || app.project.worktree.is_none()
    {
        return Vec::new();
    }
    let once = Once::in_project(topics::INIT);
    if hook.was_said(&once) || hook.world.catalog().cards.iter().any(|card| card.id == STACK) {
        return Vec::new();
    }
    let offer = "If you like, /wont:init asks a few questions about this project.";
    vec![Advice::to_user(Priority::Low, offer).once(once)]
}

/// Those that fit the project's size, and that no note answers yet.
fn questions(scan: &Scan, catalog: &Catalog) -> Vec<Question> {
    let has = |id| catalog.find(id).is_some();
    let has_kind = |kind| catalog.cards.iter().any(|card| card.kind == kind && card.topic == TOPIC);
    let is_at_least = |size| scan.source_files >= size;
    let all = [
        (
            !has("brief"),
            "What is this project, who is it for, and what is out of scope?",
            "id brief, kind profile, topic onboarding",
        ),
        (
            !has("user"),
            "Who are you, what do you know well, and which language do you want to talk in?",
            "id user, kind profile, topic you",
        ),
        (
            !has("agent-role"),
            "What role should the agent take, and what may it decide alone?",
            "id agent-role, kind profile, topic you",
        ),
        (
            !has_kind(Kind::Decision) && is_at_least(MIDDLE_SIZE),
            "Which decisions are settled, why, what was rejected, and what would reopen them?",
            "kind decision, topic onboarding, cites, rejected, revisit",
        ),
        (
            !has_kind(Kind::Rule) && (is_at_least(MIDDLE_SIZE) || !scan.critical_paths.is_empty()),
            "Where would a mistake cost most, and what must always be true there?",
            "kind rule, topic onboarding, when \"write PATH\", action remind",
        ),
        (
            !has_kind(Kind::Convention) && is_at_least(MIDDLE_SIZE),
            "Which conventions apply, and in which folders?",
            "kind convention, topic onboarding, cites FOLDER, stage confirmed",
        ),
        (
            !has_kind(Kind::Page) && is_at_least(LARGE_SIZE),
            "What do the main modules promise their callers: errors, shapes of data, order?",
            "kind page, topic onboarding, cites FILE#SYMBOL",
        ),
    ];
    all.into_iter()
        .filter(|(is_open, ..)| *is_open)
        .map(|(_, ask, save)| Question { ask, save })
        .collect()
}
