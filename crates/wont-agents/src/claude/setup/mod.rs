//! Putting the plugin into the client and taking it out, through the client's own commands.

mod plugin;
pub mod settings;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use self::plugin::{Files, hook_events, marketplace_files};
use super::{Environment, PLUGIN};
use crate::Obstacle;
use crate::json::Object;
use crate::settings::{is_blank, text_of};

/// `plugin@marketplace`.
const PLUGIN_ID: &str = "wont@wont";

/// Older ones reject the whole hooks file for the events in it that they do not know.
const OLDEST_VERSION: [u32; 3] = [2, 1, 257];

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

    /// What keeps this version from running the hooks. One that gives no version is taken for new.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let version = self.version().filter(|version| *version < OLDEST_VERSION)?;
        let [version, oldest] = [version, OLDEST_VERSION]
            .map(|[major, minor, patch]| format!("{major}.{minor}.{patch}"));
        Some(Obstacle {
            finding: format!(
                "Claude Code {version} loads none of Wont's hooks; {oldest} is the oldest that does"
            ),
            fix: "run `claude update`".into(),
        })
    }

    /// It prints a line such as `2.1.257 (Claude Code)`, and a wrapper may print others first.
    fn version(&self) -> Option<[u32; 3]> {
        let output = self.command().arg("--version").output().ok()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let line = printed.lines().find(|line| line.contains("(Claude Code)"));
        let version = line.unwrap_or(&printed).trim().split([' ', '-', '+']).next()?;
        let numbers: Option<Vec<u32>> = version.split('.').map(|it| it.parse().ok()).collect();
        numbers?.try_into().ok()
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

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // Started in a project, the client would also edit that project's settings.
        command.current_dir(&self.home).stdin(Stdio::null());
        command
    }

    fn plugin(&self, args: &[&str]) -> Result<(), SetupError> {
        let output = self
            .command()
            .arg("plugin")
            .args(args)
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
    /// The client's copies of the plugin, which it leaves behind when it uninstalls.
    pub fn plugin_cache(&self) -> PathBuf {
        self.plugins_folder().join("cache").join(PLUGIN)
    }

    /// Whether the client has the plugin installed, and enabled for the user.
    pub fn has_plugin(&self) -> bool {
        let installed = text_of(&self.plugins_folder().join("installed_plugins.json"));
        let installed = Object::parse(&installed).unwrap_or_default();
        !installed.get("plugins").object().get(PLUGIN_ID).is_null()
            && settings::enables_plugin(&text_of(&self.user_settings()))
    }

    /// Whether the plugin comes from another marketplace than the one in `folder`.
    pub fn has_plugin_from_elsewhere(&self, folder: &Path) -> bool {
        let known = text_of(&self.plugins_folder().join("known_marketplaces.json"));
        let ours = Object::parse(&known).unwrap_or_default().get(PLUGIN).object();
        ours.get("installLocation").string().is_some_and(|location| Path::new(&location) != folder)
    }

    /// The client would ignore them, and its commands would write over them.
    pub fn has_broken_settings(&self) -> bool {
        let text = text_of(&self.user_settings());
        !is_blank(&text) && Object::parse(&text).is_err()
    }
}
