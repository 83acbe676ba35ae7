//! What killed processes leave behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use wont_core::text::count;
use wont_store::notes::Archive;
use wont_store::{database, files, purging};

use super::Damage;
use crate::app::App;
use crate::purge;
use crate::setup::Seat;

/// No write of Wont's takes this long.
const STALE_AFTER: Duration = Duration::from_secs(3600);
/// Of Tantivy's temporary files, which have six random characters after it.
const OF_THE_INDEX: &str = ".tmp";

pub fn unfinished_purge(app: &App) -> Result<Option<Damage>> {
    let damage =
        || Damage::litter("data", "a purge is not finished".into(), purge::finish_if_begun);
    Ok(purging::has_begun(&app.folders).then(damage))
}

/// Wherever Wont replaces files, among them the project and the agents' settings.
pub fn temporary_files(app: &App) -> Result<Option<Damage>> {
    let mut folders = vec![app.project.root.clone(), app.client.config_folder().to_owned()];
    folders.extend(Seat::all(app, None).into_iter().map(|seat| seat.folder));
    let deep =
        [app.folders.cache.clone(), app.folders.data.join("bin"), app.project.shared_folder()];
    let mut stale: Vec<_> = (folders.iter().flat_map(|folder| within(folder, 1)))
        .chain(deep.iter().flat_map(|folder| within(folder, usize::MAX)))
        .chain(among_the_data(app))
        .filter(is_stale)
        .map(DirEntry::into_path)
        .collect();
    let indexes = WalkDir::new(app.folders.cache.join("search")).into_iter().flatten();
    let is_tantivys = |entry: &DirEntry| {
        let random = entry.file_name().to_str().and_then(|name| name.strip_prefix(OF_THE_INDEX));
        random.is_some_and(|random| random.len() == 6) && is_stale(entry)
    };
    stale.extend(indexes.filter(is_tantivys).map(DirEntry::into_path));
    let finding = format!("{} left behind", count(stale.len(), "temporary file"));
    Ok((!stale.is_empty()).then(|| Damage::litter("folders", finding, move |_| remove(stale))))
}

/// For a purge, and so of any age: they may hold what was purged.
pub fn remove_temporary_files(app: &App) -> Result<()> {
    let _no_writer = Archive::lock(&app.folders)?;
    database::remove_stray_copies(&app.folders.database())?;
    remove(among_the_data(app).map(DirEntry::into_path))
}

/// For a folder that Wont knows only while it writes there.
pub fn remove_leftovers_in(folder: &Path) {
    let _ = remove(within(folder, 1).filter(is_stale).map(DirEntry::into_path));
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

fn remove(paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let remove = |path: PathBuf| match fs::symlink_metadata(&path) {
        Ok(found) if found.is_dir() => files::remove_folder(&path),
        _ => files::remove_file(&path),
    };
    Ok(paths.into_iter().try_for_each(remove)?)
}
