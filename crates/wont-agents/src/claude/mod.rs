//! Claude Code.

mod environment;
mod folders;
pub mod headless;
mod hook;
pub(crate) mod prompts;
mod settings_files;
pub mod setup;
pub mod skills;
pub mod status_line;
pub mod tools;
pub mod transcript;

pub use environment::{Environment, disables_wont, is_in_plugin};
pub use folders::SkippedInstructions;

#[derive(Debug)]
pub struct Claude;

/// The name of the plugin, and of the local marketplace that holds it.
const PLUGIN: &str = "wont";

/// Where, from a project's root, the client makes worktrees.
pub const WORKTREES: &str = ".claude/worktrees";
/// Where it looks for a project's skills and commands.
pub const SKILLS: &str = ".claude/skills";
pub const COMMANDS: &str = ".claude/commands";
