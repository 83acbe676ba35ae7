//! What the library needs of the program that runs it. A front fills this in, and so can a test.

use std::ffi::OsString;
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use wont_agents::claude::setup::Files;

use crate::progress::{Progress, Unit};

#[derive(Debug)]
pub struct System {
    pub variable: fn(&str) -> Option<OsString>,
    /// All of them whose names and values are text.
    pub variables: fn() -> Vec<(String, String)>,
    pub current_folder: fn() -> Option<PathBuf>,
    pub temp_folder: fn() -> PathBuf,
    pub now: fn() -> Timestamp,
    pub time_zone: fn() -> TimeZone,
    /// Tells the user of a trouble that does not stop the work.
    pub warn: fn(&str),
    /// Shows that a slow step is under way, until the result is dropped.
    pub progress: fn(&str, Unit) -> Box<dyn Progress>,
    /// Has a job done in the background. False where the caller must do what it needs of it.
    pub hand_over: fn(Job<'_>) -> bool,
    /// The files of the plugin for Claude Code.
    pub plugin: fn() -> Files,
}

/// Work that no hook and no command has to wait for.
pub enum Job<'a> {
    /// Brings history, the indexes and the evidence up to date, starting with the project in this folder.
    Upkeep(&'a std::path::Path),
    /// Does the slow part of a hook.
    Afterwards(&'static dyn wont_agents::Agent, &'a wont_core::event::Event),
}

impl System {
    /// An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<String> {
        (self.variable)(name)?.into_string().ok().filter(|value| !value.is_empty())
    }

    pub fn is_off(&self) -> bool {
        self.variable("WONT_OFF").is_some_and(|value| !is_no(&value))
    }
}

/// Whether a variable's value switches something off.
pub fn is_no(value: &str) -> bool {
    ["0", "off", "no", "false"].iter().any(|no| value.eq_ignore_ascii_case(no))
}
