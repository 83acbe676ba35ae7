//! This process's environment, clock and terminal, as the library is given them.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use jiff::tz::TimeZone;
use wont_agents::claude::setup::Files;
use wont_lib::app::App;
use wont_lib::system::System;
use wont_store::Folders;

use crate::clock::now;
use crate::{jobs, terminal};

pub static SYSTEM: System = System {
    variable: |name| env::var_os(name),
    variables: || {
        let texts = env::vars_os().map(|(name, value)| (name.into_string(), value.into_string()));
        texts.filter_map(|(name, value)| name.ok().zip(value.ok())).collect()
    },
    current_folder: || env::current_dir().ok(),
    temp_folder: env::temp_dir,
    now,
    time_zone: TimeZone::system,
    warn: |text| terminal::warn(text),
    progress: terminal::progress::start,
    hand_over: jobs::hand_over,
    plugin,
};

static PLUGIN: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugin");

/// For the project that holds the current folder.
pub fn open_app() -> Result<App> {
    let cwd =
        env::current_dir().context("the current folder is gone; change to one that exists")?;
    Ok(App::at(&SYSTEM, folders()?, &cwd))
}

pub fn folders() -> Result<Folders> {
    Ok(Folders::find(SYSTEM.variable("WONT_HOME").map(PathBuf::from))?)
}

/// Makes every file that this process and its children create the user's alone.
pub fn keep_files_private() {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
}

fn plugin() -> Files {
    let mut plugin = Files::new();
    let mut folders = vec![&PLUGIN];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        let texts =
            folder.files().filter_map(|it| Some((it.path().into(), it.contents_utf8()?.into())));
        plugin.extend(texts);
    }
    plugin
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use wont_agents::claude::setup::marketplace_files;

    use super::*;

    /// The client skips an update of the repository's plugin that keeps the version.
    #[test]
    fn the_plugin_has_the_version_of_the_crate() {
        let manifest = &plugin()[Path::new(".claude-plugin/plugin.json")];
        let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }

    #[test]
    fn every_hook_and_the_server_start_the_installed_copy() {
        let files = marketplace_files(plugin(), "/data/bin/wont");
        let installed = r#""command": "/data/bin/wont""#;
        for name in ["plugin/hooks/hooks.json", "plugin/.mcp.json"] {
            let text = &files[Path::new(name)];
            assert!(text.contains(installed), "{text}");
            assert_eq!(text.matches(r#""command":"#).count(), text.matches(installed).count());
        }
    }
}
