//! What Wont needs of any agent, and the list of those that it knows.

use std::ffi::OsString;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use wont_core::reply::Reply;

use crate::decoder::Decoder;
use crate::incoming::Incoming;
use crate::json::Object;
use crate::settings::{Addition, HOOKS, Obstacle, Switches};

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

    /// Whether it puts a hook's question to the user.
    fn can_ask(&self) -> bool {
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

    /// Whether a hook can replace the output of a command that failed.
    fn can_mask_failures(&self) -> bool {
        true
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

/// Whether changing one of a guest's settings files from `before` to `after` would silence Wont.
/// `after` is `None` for a file that is deleted.
pub fn silences(guest: &dyn Guest, file: &Path, before: &str, after: Option<&str>) -> bool {
    let before = guest.switches(file, before).unwrap_or_default();
    let Some(text) = after else { return !before.on.is_empty() };
    match guest.switches(file, text) {
        Some(after) => !after.off.is_subset(&before.off) || !before.on.is_subset(&after.on),
        // A fragment, such as one appended line, is judged by its words.
        None => !before.on.is_empty() || text.contains(HOOKS),
    }
}
