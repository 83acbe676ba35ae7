use std::path::{Path, PathBuf};

use wont_core::config::Config;
use wont_core::event::{Event, EventKind, Purpose, ToolAction, ToolCall};
use wont_core::judge::EventAnalysis;
use wont_core::machine::Machine;
use wont_core::place::Place;
use wont_core::reply::Decision;
use wont_core::respond::{RuleContext, respond};
use wont_core::session::Session;
use wont_core::world::{DetachedWorld, World};
use wont_shell::{FileKind, Host};

use super::PROJECT;

/// A world that panics when it is asked for a variable.
struct Faulty(DetachedWorld);

impl Host for Faulty {
    fn variable(&self, _: &str) -> Option<String> {
        panic!("a fault")
    }

    fn home(&self) -> Option<&Path> {
        None
    }

    fn kind(&self, _: &Path) -> Option<FileKind> {
        None
    }

    fn list(&self, _: &Path) -> Option<Vec<String>> {
        None
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn worktree(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}

impl Machine for Faulty {
    fn root(&self) -> &Path {
        self.0.root()
    }

    fn temp_folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn git(&self, _: &Path, _: &[&str]) -> Option<String> {
        None
    }
}

impl World for Faulty {
    fn purpose_of(&self, _: &ToolCall) -> Purpose {
        Purpose::Other
    }

    fn config(&self) -> &Config {
        self.0.config()
    }

    fn session(&self) -> &Session {
        self.0.session()
    }

    fn place(&self, path: &Path) -> Place {
        self.0.place(path)
    }

    fn branch(&self, _: &Path) -> Option<String> {
        None
    }
}

#[test]
fn a_panic_while_reading_a_command_is_no_pass() {
    let world = Faulty(DetachedWorld::default());
    let action = ToolAction::Run { command: "rm -rf $FOLDER".into() };
    let event = Event {
        session: String::new(),
        subagent: None,
        at: jiff::Timestamp::UNIX_EPOCH,
        cwd: PROJECT.into(),
        branch: None,
        kind: EventKind::Before {
            call: ToolCall { id: String::new(), tool: "Bash".into(), action },
        },
    };
    let (book, mutes) = Default::default();
    let setting = RuleContext { book: &book, mutes: &mutes, attended: true, can_record: true };
    let decision =
        respond(&EventAnalysis::new(&event, &world, &wont_guards::Guards), &setting).reply.decision;
    assert!(matches!(decision, Decision::Ask(reason) if reason.contains("an internal error")));
}
