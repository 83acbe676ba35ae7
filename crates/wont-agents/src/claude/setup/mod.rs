//! Putting the plugin into the client and taking it out, through the client's own commands.

mod plugin;
pub mod settings;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use self::plugin::{Files, hook_events, marketplace_files};
use super::environment::Switches;
use super::{Environment, PLUGIN};
use crate::Obstacle;
use crate::json::Object;
use crate::settings::{is_blank, obstacles_in, text_of};

/// `plugin@marketplace`.
const PLUGIN_ID: &str = "wont@wont";

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("cannot start {}", program.display())]
    Start { program: PathBuf, source: io::Error },
    #[error("`claude plugin {command}` failed: {message}")]
    Refused { command: String, message: String },
}

/// The client's executable.
#[derive(Debug)]
pub struct Client {
    program: PathBuf,
    home: PathBuf,
}

impl Client {
    /// Looks on `PATH`, then where the client's installers put it, since cron's `PATH` is short.
    pub fn find(home: &Path) -> Option<Self> {
        let installed = |folder| which::which(home.join(folder).join("claude")).ok();
        let usual = || [".local/bin", ".claude/local"].into_iter().find_map(installed);
        let program = which::which("claude").ok().or_else(usual)?;
        Some(Self { program, home: home.to_owned() })
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Adds the marketplace in `folder`, and installs, enables or updates its plugin.
    pub fn register(&self, folder: &str) -> Result<(), SetupError> {
        self.plugin(&["marketplace", "add", folder])?;
        self.plugin(&["install", PLUGIN_ID])?;
        self.plugin(&["update", PLUGIN_ID])
    }

    /// Removes the plugin and its marketplace, where they are.
    pub fn unregister(&self) -> Result<(), SetupError> {
        let steps: [&[&str]; 2] = [&["uninstall", PLUGIN_ID], &["marketplace", "remove", PLUGIN]];
        steps.into_iter().try_for_each(|step| match self.plugin(step) {
            Err(SetupError::Refused { message, .. }) if message.contains("not found") => Ok(()),
            outcome => outcome,
        })
    }

    fn plugin(&self, args: &[&str]) -> Result<(), SetupError> {
        // Started in a project, the client would also edit that project's settings.
        let output = Command::new(&self.program)
            .arg("plugin")
            .args(args)
            .current_dir(&self.home)
            .stdin(Stdio::null())
            .output()
            .map_err(|source| SetupError::Start { program: self.program.clone(), source })?;
        if output.status.success() {
            return Ok(());
        }
        let said = if output.stderr.is_empty() { output.stdout } else { output.stderr };
        let message = String::from_utf8_lossy(&said).trim().trim_start_matches("✘ ").to_owned();
        Err(SetupError::Refused { command: args.join(" "), message })
    }
}

impl Environment {
    pub fn user_settings(&self) -> PathBuf {
        self.config_folder().join("settings.json")
    }

    /// The client's copies of the plugin, which it leaves behind when it uninstalls.
    pub fn plugin_cache(&self) -> PathBuf {
        self.config_folder().join("plugins").join("cache").join(PLUGIN)
    }

    /// Whether the client has the plugin installed, and enabled for the user.
    pub fn has_plugin(&self) -> bool {
        let installed = text_of(&self.config_folder().join("plugins/installed_plugins.json"));
        let installed = Object::parse(&installed).unwrap_or_default();
        !installed.get("plugins").object().get(PLUGIN_ID).is_null()
            && settings::enables_plugin(&text_of(&self.user_settings()))
    }

    /// Whether the plugin comes from another marketplace than the one in `folder`.
    pub fn has_plugin_from_elsewhere(&self, folder: &Path) -> bool {
        let known = text_of(&self.config_folder().join("plugins/known_marketplaces.json"));
        let ours = Object::parse(&known).unwrap_or_default().get(PLUGIN).object();
        ours.get("installLocation").string().is_some_and(|location| Path::new(&location) != folder)
    }

    /// What would switch Wont off for a session started in any of `folders`.
    pub fn obstacles(&self, folders: &[&Path]) -> Vec<Obstacle> {
        let managed = if cfg!(target_os = "macos") {
            "/Library/Application Support/ClaudeCode/managed-settings.json"
        } else if cfg!(windows) {
            r"C:\Program Files\ClaudeCode\managed-settings.json"
        } else {
            "/etc/claude-code/managed-settings.json"
        };
        let of_folder = |folder: &&Path| {
            ["settings.json", "settings.local.json"].map(|name| folder.join(".claude").join(name))
        };
        let files =
            folders.iter().flat_map(of_folder).chain([managed.into(), self.user_settings()]);
        obstacles_in(files, |_, text| Some(Switches::read(text)?.off))
    }

    /// The client would ignore them, and its commands would write over them.
    pub fn has_broken_settings(&self) -> bool {
        let text = text_of(&self.user_settings());
        !is_blank(&text) && Object::parse(&text).is_err()
    }
}
