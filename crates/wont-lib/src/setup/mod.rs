//! `install` and `uninstall`: Wont's place on this machine and in the client.

pub mod faults;
mod guests;
mod install;
mod receipt;
mod status_line;
mod uninstall;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;
use wont_agents::claude::setup::{Files, marketplace_files};
use wont_store::files;

pub use self::guests::{ClientSetup, Connection};
pub use self::install::{Connected, Installed, has_stale_plugin, install, rewrite_plugin};
pub use self::uninstall::uninstall;
use crate::app::App;

/// Where an installation lives.
pub(crate) struct Places {
    /// The copy that hooks start, which outlives the checkout and any package manager's upgrade.
    pub binary: PathBuf,
    pub marketplace: PathBuf,
    /// Makes `wont` a command of the user's.
    link: PathBuf,
    receipt: PathBuf,
    plugin: fn() -> Files,
}

impl Places {
    pub fn new(app: &App) -> Self {
        let folders = &app.folders;
        let name = format!("wont{}", std::env::consts::EXE_SUFFIX);
        Self {
            binary: folders.binaries().join(name),
            marketplace: folders.marketplace(),
            link: folders.home.join(".local/bin/wont"),
            receipt: folders.install_receipt(),
            plugin: app.system.plugin,
        }
    }

    fn link_is_ours(&self) -> bool {
        fs::read_link(&self.link).is_ok_and(|target| target == self.binary)
    }

    /// Deletes those that an upgrade on Windows set aside, unless they are still running.
    fn remove_old_binaries(&self) {
        let files = self.binary.parent().and_then(|it| fs::read_dir(it).ok()).into_iter().flatten();
        let paths = files.flatten().map(|entry| entry.path());
        for old in paths.filter(|path| path.extension().is_some_and(|it| it == "old")) {
            let _ = fs::remove_file(old);
        }
    }

    /// What the marketplace holds once this build is installed.
    pub fn wanted_files(&self) -> Result<Files> {
        Ok(marketplace_files((self.plugin)(), as_text(&self.binary)?))
    }

    /// What it holds now.
    pub fn present_files(&self) -> Files {
        let entries = WalkDir::new(&self.marketplace).into_iter().flatten();
        let file = |entry: walkdir::DirEntry| {
            let name = entry.path().strip_prefix(&self.marketplace).ok()?;
            Some((name.to_owned(), files::read_text(entry.path()).ok()?))
        };
        entries.filter_map(file).collect()
    }

    /// The running binary, unless the installed copy is the same. Versions are not compared, since
    /// two builds can share one.
    pub fn newer_binary(&self) -> Result<Option<Vec<u8>>> {
        let running = std::env::current_exe().context("cannot find the running binary")?;
        let running = fs::read(&running).map_err(files::at("read", &running))?;
        Ok(Some(running).filter(|running| !fs::read(&self.binary).is_ok_and(|it| it == *running)))
    }
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| {
        format!("the client cannot use {}, which is not UTF-8; set WONT_HOME", path.display())
    })
}

/// The settings byte for byte, with any BOM, or `None` when there are none.
fn read_settings(path: &Path) -> Result<Option<String>> {
    // Writing would put a file in its place.
    let is_dangling = path.is_symlink() && !path.exists();
    ensure!(!is_dangling, "{} is a link to a file that is not there; fix it", path.display());
    path.exists()
        .then(|| Ok(fs::read_to_string(path).map_err(files::at("read", path))?))
        .transpose()
}
