//! What killed processes leave behind.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use wont_store::log::OrLog;
use wont_store::notes::Archive;
use wont_store::{database, files};

use crate::app::App;
use crate::setup::ClientSetup;

/// No write of Wont's takes this long.
const STALE_AFTER: Duration = Duration::from_secs(3600);
/// Of Tantivy's temporary files, which have six random characters after it.
const OF_THE_INDEX: &str = ".tmp";

/// Wherever Wont replaces files, among them the project and the agents' settings.
pub fn find(app: &App) -> Vec<PathBuf> {
    let mut folders = vec![app.project.root.clone(), app.client.config_folder().to_owned()];
    folders.extend(ClientSetup::all(app, None).into_iter().map(|setup| setup.folder));
    let deep = [app.folders.cache.clone(), app.folders.binaries(), app.project.shared_folder()];
    let mut stale: Vec<_> = (folders.iter().flat_map(|folder| within(folder, 1)))
        .chain(deep.iter().flat_map(|folder| within(folder, usize::MAX)))
        .chain(among_the_data(app))
        .filter(is_stale)
        .map(DirEntry::into_path)
        .collect();
    let indexes = WalkDir::new(app.folders.search()).into_iter().flatten();
    let is_tantivys = |entry: &DirEntry| {
        let random = entry.file_name().to_str().and_then(|name| name.strip_prefix(OF_THE_INDEX));
        random.is_some_and(|random| random.len() == 6) && is_stale(entry)
    };
    stale.extend(indexes.filter(is_tantivys).map(DirEntry::into_path));
    stale
}

/// For a purge, and so of any age: they may hold what was purged.
pub fn remove_temporary_files(app: &App) -> Result<()> {
    let _no_writer = Archive::lock(&app.folders)?;
    database::remove_stray_copies(&app.folders.database())?;
    remove(among_the_data(app).map(DirEntry::into_path))
}

/// For a folder that Wont knows only while it writes there.
pub fn remove_leftovers_in(folder: &Path) {
    remove(within(folder, 1).filter(is_stale).map(DirEntry::into_path))
        .or_log("delete a temporary file");
}

fn among_the_data(app: &App) -> impl Iterator<Item = DirEntry> + use<> {
    let deep = [app.folders.memory(), app.folders.ledgers()];
    within(&app.folders.data, 1).chain(deep.into_iter().flat_map(|it| within(&it, usize::MAX)))
}

fn within(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let entries = WalkDir::new(folder).max_depth(depth).into_iter();
    let entries = entries.filter_entry(|entry| !entry.path().ends_with(".git/objects")).flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(files::TEMPORARY))
}

/// By the system's clock, which is the one that dated the file, and may have been ahead then.
fn is_stale(entry: &DirEntry) -> bool {
    let modified = entry.metadata().ok().and_then(|file| file.modified().ok());
    modified
        .is_some_and(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > STALE_AFTER)
}

pub fn remove(paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    Ok(paths.into_iter().try_for_each(|path| files::remove(&path))?)
}
