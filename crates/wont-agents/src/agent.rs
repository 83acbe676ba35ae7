//! What Wont needs of any agent, and the list of those that it knows.

use std::ffi::OsString;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use wont_core::reply::Reply;

use crate::claude::Claude;
use crate::codex::Codex;
use crate::gemini::Gemini;
use crate::hook::Incoming;
use crate::json::Object;
use crate::opencode::OpenCode;
use crate::settings::{Addition, Switches};
use crate::transcript::Decoder;

pub const GUESTS: &[&dyn Guest] = &[&Codex, &Gemini, &OpenCode];

pub fn all_agents() -> impl Iterator<Item = &'static dyn Agent> {
    std::iter::once::<&dyn Agent>(&Claude).chain(GUESTS.iter().map(|guest| *guest as _))
}

pub fn agent_named(name: &str) -> Option<&'static dyn Agent> {
    all_agents().find(|agent| agent.name() == name)
}

/// An agent's hook protocol.
pub trait Agent: Debug + Sync + RefUnwindSafe {
    /// The name of its program, which is also its name in `--agent` and in history.
    fn name(&self) -> &'static str;

    /// `None` for an event that Wont has no use for.
    fn read(&self, payload: &Object, now: Timestamp) -> Option<Incoming>;

    /// The answer to the event called `name`, or `None` when there is nothing to print.
    fn render(&self, name: &str, reply: &Reply) -> Option<String>;

    /// Whether it has the plugin, and with it Wont's skills and subagents.
    fn has_plugin(&self) -> bool {
        false
    }

    /// Whether it can run a hook without waiting for it.
    fn has_async_hooks(&self) -> bool {
        false
    }

    /// Whether it passes on context that comes before a call.
    fn listens_before_calls(&self) -> bool {
        false
    }

    fn can_hold_a_stop(&self) -> bool {
        true
    }

    /// Whether one process of it runs the hooks of several terminals.
    fn has_shared_daemon(&self) -> bool {
        false
    }
}

/// An agent that Wont joins by adding to its settings.
pub trait Guest: Agent {
    fn title(&self) -> &'static str;

    /// The folder of the user's settings.
    fn folder(&self, home: &Home) -> PathBuf;

    /// The file in that folder with the user's instructions for every project.
    fn instructions(&self) -> &'static str {
        "AGENTS.md"
    }

    /// What connects `binary` to it, by file. The first file holds the hooks.
    fn additions(&self, folder: &Path, binary: &str) -> Vec<(PathBuf, Addition)>;

    /// What would keep the installed hooks from running in a session started in `project`.
    fn obstacles(&self, home: &Home, folder: &Path, project: &Path) -> Vec<Obstacle>;

    /// What the user should expect of it after the install.
    fn install_note(&self) -> Option<&'static str> {
        None
    }

    /// How Wont works otherwise here than in Claude Code.
    fn limits(&self) -> &'static str;

    /// Whether the file can switch hooks off.
    fn holds_settings(&self, home: &Home, file: &Path) -> bool;

    /// What such a file says of Wont, or `None` if it does not parse.
    fn switches(&self, file: &Path, text: &str) -> Option<Switches>;

    /// Whether its program takes Wont out when given these arguments.
    fn is_disabled_by(&self, args: &[&str]) -> bool;

    /// The folders that hold its transcripts.
    fn transcript_folders(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A decoder for the transcript at `file`, if its first line shows it to be this agent's.
    fn decoder(&self, _file: &Path, _first_line: &Object) -> Option<Box<dyn Decoder>> {
        None
    }
}

/// What an agent finds its folders by.
pub struct Home<'a> {
    pub folder: &'a Path,
    pub variable: fn(&str) -> Option<OsString>,
}

impl Home<'_> {
    /// The folder that a variable names, or else `usual` under the home folder.
    pub(crate) fn place(&self, variable: &str, usual: &str) -> PathBuf {
        let given = (self.variable)(variable).filter(|value| !value.is_empty());
        given.map_or_else(|| self.folder.join(usual), PathBuf::from)
    }
}

#[derive(Debug, PartialEq)]
pub struct Obstacle {
    pub finding: String,
    pub mend: String,
}
