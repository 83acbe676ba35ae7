//! Every client that Wont knows.

use std::ffi::OsString;

use crate::agent::{Agent, Guest};
use crate::claude::Claude;
use crate::codex::Codex;
use crate::gemini::Gemini;
use crate::opencode::OpenCode;

pub const GUESTS: &[&dyn Guest] = &[&Codex, &Gemini, &OpenCode];

pub fn all_agents() -> impl Iterator<Item = &'static dyn Agent> {
    std::iter::once::<&dyn Agent>(&Claude).chain(GUESTS.iter().map(|guest| *guest as _))
}

pub fn agent_named(name: &str) -> Option<&'static dyn Agent> {
    all_agents().find(|agent| agent.name() == name)
}

/// The other agent that has started a hook of the plugin. Codex installs it unchanged, and gives
/// its folder under a second name.
pub fn plugin_borrower(variable: fn(&str) -> Option<OsString>) -> Option<&'static dyn Agent> {
    (variable("PLUGIN_ROOT")? == variable("CLAUDE_PLUGIN_ROOT")?).then_some(&Codex)
}
