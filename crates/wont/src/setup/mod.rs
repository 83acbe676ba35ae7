//! `install`, `uninstall` and `doctor`: Wont's place on this machine and in the client.

pub mod doctor;
mod guests;
mod install;
mod receipt;
mod status_line;
mod uninstall;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use walkdir::WalkDir;
use wont_agents::claude::setup::{Files, marketplace_files};
use wont_store::{Folders, files};

pub use self::guests::{Connection, Seat};
pub use self::install::{install, stale_plugin};
pub use self::uninstall::uninstall;

static PLUGIN: Dir = include_dir!("$CARGO_MANIFEST_DIR/plugin");

/// Where an installation lives.
struct Places {
    /// The copy that hooks start, which outlives the checkout and any package manager's upgrade.
    binary: PathBuf,
    marketplace: PathBuf,
    /// Makes `wont` a command of the user's.
    link: PathBuf,
    receipt: PathBuf,
}

impl Places {
    fn new(folders: &Folders) -> Self {
        let name = format!("wont{}", std::env::consts::EXE_SUFFIX);
        Self {
            binary: folders.data.join("bin").join(name),
            marketplace: folders.data.join("claude"),
            link: folders.home.join(".local/bin/wont"),
            receipt: folders.data.join("installed.json"),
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
    fn wanted_files(&self) -> Result<Files> {
        Ok(marketplace_files(template(), as_text(&self.binary)?))
    }

    /// What it holds now.
    fn present_files(&self) -> Files {
        let entries = WalkDir::new(&self.marketplace).into_iter().flatten();
        let file = |entry: walkdir::DirEntry| {
            let name = entry.path().strip_prefix(&self.marketplace).ok()?;
            Some((name.to_owned(), files::read_text(entry.path()).ok()?))
        };
        entries.filter_map(file).collect()
    }

    /// The running binary, unless the installed copy is the same. Versions are not compared, since
    /// two builds can share one.
    fn newer_binary(&self) -> Result<Option<Vec<u8>>> {
        let running = std::env::current_exe().context("cannot find the running binary")?;
        let running = fs::read(&running).map_err(files::at("read", &running))?;
        Ok(Some(running).filter(|running| !fs::read(&self.binary).is_ok_and(|it| it == *running)))
    }
}

fn template() -> Files {
    let mut template = Files::new();
    let mut folders = vec![&PLUGIN];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        let texts =
            folder.files().filter_map(|it| Some((it.path().into(), it.contents_utf8()?.into())));
        template.extend(texts);
    }
    template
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
    ensure!(!is_dangling, "{} is a link to a file that is not there; mend it", path.display());
    path.exists()
        .then(|| Ok(fs::read_to_string(path).map_err(files::at("read", path))?))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The client skips an update of the repository's plugin that keeps the version.
    #[test]
    fn the_plugin_has_the_version_of_the_crate() {
        let manifest = &template()[Path::new(".claude-plugin/plugin.json")];
        let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }

    #[test]
    fn every_hook_and_the_server_start_the_installed_copy() {
        let places = Places::new(&Folders::under("/data".as_ref(), "/home".into()));
        let files = places.wanted_files().unwrap();
        let installed = format!(r#""command": {}"#, serde_json::json!(places.binary));
        for name in ["plugin/hooks/hooks.json", "plugin/.mcp.json"] {
            let text = &files[Path::new(name)];
            assert!(text.contains(&installed), "{text}");
            assert_eq!(text.matches(r#""command":"#).count(), text.matches(&installed).count());
        }
    }
}
