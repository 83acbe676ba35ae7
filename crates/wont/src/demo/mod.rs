//! `wont demo`: a scripted agent meets the real hook, in a folder that is deleted afterwards.

mod weeks;

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use wont_core::event::{
    CallResult, Edit, Event, EventKind, FileEdit, Prior, StartSource, ToolAction, ToolCall,
};
use wont_core::note::{Author, NoteText, Scope};
use wont_core::reply::{Decision, Reply};
use wont_lib::app::App;
use wont_lib::memory::{self, Request};
use wont_store::{Folders, files};

use crate::clock;
use crate::system::SYSTEM;
use crate::terminal::{say, say_prose};

const CORRECTION: &str = "---\nkind: correction\nwhen: run npm\naction: remind\n---\nUse pnpm here, not npm. A second lock file broke the deploy.";

pub fn play() -> Result<()> {
    let folder = tempfile::Builder::new().prefix("wont-demo-").tempdir()?;
    let mut stage = Stage::set(&files::resolve(folder.path()))?;

    say("A scripted agent, and the real hook. Nothing here is run or kept.\n\nOne day")?;
    stage.clock.set(clock::now() - SignedDuration::from_hours(24));
    stage.begin("monday");
    stage.propose("npm install left-pad")?;
    line("you", "No, we use pnpm here. A second lock file broke the deploy.")?;
    let (text, author, scope) = (NoteText::new(CORRECTION)?, Author::Agent, Scope::Project);
    line("agent", "remember(when: \"run npm\", action: \"remind\", …)")?;
    let request = Request { text, author, scope, topic: None, id: None, name: None };
    line("wont", &memory::save(&stage.app, request)?.for_person())?;
    stage.write("src/cart.js", "export const total = (items) => items.length;\n")?;
    stage.send(EventKind::End);

    say("\nThe next day, in a new session")?;
    stage.clock.set(clock::now());
    line("wont", &stage.begin("tuesday").context.join("\n"))?;
    stage.propose("cd web && CI=1 npm ci")?;
    stage.propose("pnpm install")?;
    stage.propose("git reset --hard")?;
    say("\nTo have this in your own agent: wont install")
}

/// The report of six invented weeks.
pub fn report() -> Result<wont_lib::report::Report> {
    let folder = tempfile::Builder::new().prefix("wont-demo-").tempdir()?;
    let mut stage = Stage::set(&files::resolve(folder.path()))?;
    stage.live_through_weeks()?;
    let mut report = wont_lib::report::Report::gather(&stage.app)?;
    // The invented agent needs no plugin.
    report.needs_you.retain(|need| need.kind != wont_lib::report::needs::Kind::Setup);
    Ok(report)
}

struct Stage {
    app: App,
    session: String,
    /// Each event takes a second.
    clock: Cell<Timestamp>,
}

impl Stage {
    fn set(home: &Path) -> Result<Self> {
        let shop = home.join("shop");
        fs::create_dir_all(shop.join("src"))?;
        fs::write(shop.join("src/cart.js"), "export const total = () => 0;\n")?;
        fs::write(shop.join("package.json"), r#"{"scripts": {"test": "vitest"}}"#)?;
        fs::write(shop.join("pnpm-lock.yaml"), "")?;
        for args in [
            &["init", "--initial-branch=main"][..],
            &["add", "."],
            &["commit", "--message=Open the shop"],
        ] {
            wont_git::run(wont_git::isolated(&shop).args(args)).context("the demo needs git")?;
        }
        let mut app = App::at(&SYSTEM, Folders::under(&home.join("wont"), home.to_owned()), &shop);
        app.config = Default::default();
        // The user's own transcripts have no place in it.
        app.client = wont_agents::claude::Environment::new(&|_| None, home);
        Ok(Self { app, session: String::new(), clock: Cell::new(clock::now()) })
    }

    fn begin(&mut self, session: &str) -> Reply {
        session.clone_into(&mut self.session);
        self.send(EventKind::Start { source: StartSource::Startup })
    }

    fn propose(&self, command: &str) -> Result<()> {
        line("agent", &format!("$ {command}"))?;
        let reply = self.send(EventKind::Before {
            call: call("Bash", ToolAction::Run { command: command.to_owned() }),
        });
        self.send(EventKind::BatchEnd { rejected: Vec::new() });
        match reply.decision {
            Decision::Deny(reason) => line("stopped", &reason),
            Decision::Ask(question) => line("asks you", &question),
            _ => Ok(()),
        }
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path: PathBuf = self.app.project.root.join(name);
        fs::write(&path, text)?;
        let files =
            vec![FileEdit { path, edit: Edit::Write(text.to_owned()), prior: Prior::Unknown }];
        self.send(EventKind::After {
            call: call("Write", ToolAction::Change { files }),
            result: CallResult::default(),
        });
        line("agent", &format!("edits {name}"))
    }

    fn send(&self, kind: EventKind) -> Reply {
        let at = self.clock.replace(self.clock.get() + SignedDuration::from_secs(1));
        wont_lib::handler::handle(&self.app, &Event { at, ..self.app.event(&self.session, kind) })
    }
}

fn call(tool: &str, action: ToolAction) -> ToolCall {
    ToolCall { id: String::new(), tool: tool.to_owned(), action }
}

fn line(speaker: &str, text: &str) -> Result<()> {
    say_prose(format_args!("{speaker:>10}  {}", text.replace('\n', "\n            ")))
}
