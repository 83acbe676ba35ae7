//! Damage to the folders themselves, and what killed processes leave in them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use wont_core::text::{count, some_of};
use wont_store::files;
use wont_store::notes::Archive;

use super::Damage;
use crate::app::{self, App};

/// No write of Wont's takes this long.
const STALE_AFTER: Duration = Duration::from_secs(3600);
/// No difference between clocks is this large.
const FUTURE_FROM: Duration = Duration::from_secs(2 * 24 * 3600);

/// A folder that is merely missing is made when it is needed. A file in its place stops that.
pub fn blocked(app: &App) -> Result<Option<Damage>> {
    let (folders, project) = (&app.folders, &app.project.id);
    let memory = folders.memory();
    let mut wanted =
        vec![memory.join("global"), memory.join("projects"), folders.project_memory(project)];
    wanted.extend([
        memory,
        folders.ledgers(),
        folders.ledgers().join(project),
        folders.pulses(),
        folders.cache.clone(),
    ]);
    wanted.retain(|folder| folder.is_file());
    let names: Vec<_> = wanted.iter().map(|folder| folder.to_string_lossy()).collect();
    let finding = format!("a file in place of {}", some_of(&names, 3));
    Ok((!wanted.is_empty()).then(|| {
        Damage::fault("folders", finding, move |_| {
            wanted.iter().try_for_each(|folder| {
                let aside =
                    folder.with_added_extension(format!("damaged-{}", app::now().as_millisecond()));
                fs::rename(folder, aside)
                    .and_then(|()| fs::create_dir(folder))
                    .map_err(files::at("restore", folder))?;
                Ok(())
            })
        })
    }))
}

/// Notes without the repository that keeps their earlier texts.
pub fn missing_archive(app: &App) -> Result<Option<Damage>> {
    let memory = app.folders.memory();
    let is_note = |entry: DirEntry| entry.path().extension().is_some_and(|end| end == "md");
    let is_missing = !memory.join(".git").exists() && walk(&memory).any(is_note);
    Ok(is_missing.then(|| {
        Damage::litter("notes", "no repository keeps their earlier texts".into(), |app| {
            Ok(Archive::lock(&app.folders)?.commit_edits_by_hand().map(drop)?)
        })
    }))
}

/// A ledger dated in the future stays the latest session for ever, and a pulse holds its job back.
pub fn future_times(app: &App) -> Result<Option<Damage>> {
    let now = SystemTime::now().max(app::now().try_into()?);
    let entries = walk(&app.folders.ledgers()).chain(walk(&app.folders.pulses()));
    let dated =
        paths(entries.filter(|entry| {
            entry.file_type().is_file() && modified(entry) > Some(now + FUTURE_FROM)
        }));
    let finding = format!("{} dated in the future", count(dated.len(), "file"));
    Ok((!dated.is_empty()).then(|| {
        Damage::fault("clock", finding, move |_| {
            dated.iter().try_for_each(|path| {
                let file = File::options().write(true).open(path);
                Ok(file.and_then(|file| file.set_modified(now)).map_err(files::at("date", path))?)
            })
        })
    }))
}

/// Only in folders that are wholly Wont's, and only by the exact form of their names.
pub fn temporary_files(app: &App) -> Result<Option<Damage>> {
    let folders = &app.folders;
    let is_temporary = |entry: &DirEntry| {
        let random = entry.file_name().to_str().and_then(|name| name.strip_prefix(".tmp"));
        random
            .is_some_and(|it| it.len() == 6 && it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    };
    let deep =
        [folders.memory(), folders.ledgers(), folders.cache.clone(), folders.data.join("bin")];
    let top = WalkDir::new(&folders.data).min_depth(1).max_depth(1).into_iter().flatten();
    let entries = top.chain(deep.iter().flat_map(|folder| walk(folder)));
    let stale = paths(entries.filter(|entry| is_temporary(entry) && is_stale(entry)));
    let finding = format!("{} left behind", count(stale.len(), "temporary file"));
    Ok((!stale.is_empty()).then(|| Damage::litter("folders", finding, move |_| remove(&stale))))
}

/// Wont's own locks end with their process. Git's are files, and do not.
pub fn stale_locks(app: &App) -> Result<Option<Damage>> {
    let entries = WalkDir::new(app.folders.memory().join(".git")).into_iter().flatten();
    let is_lock = |entry: &DirEntry| entry.path().extension().is_some_and(|end| end == "lock");
    let stale = paths(entries.filter(|entry| is_lock(entry) && is_stale(entry)));
    let finding = format!("{} left by git", count(stale.len(), "lock"));
    Ok((!stale.is_empty()).then(|| {
        Damage::litter("notes", finding, move |app| {
            let _archive = Archive::lock(&app.folders)?;
            remove(&stale)
        })
    }))
}

fn walk(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten()
}

fn paths(entries: impl Iterator<Item = DirEntry>) -> Vec<PathBuf> {
    entries.map(DirEntry::into_path).collect()
}

fn modified(entry: &DirEntry) -> Option<SystemTime> {
    entry.metadata().ok()?.modified().ok()
}

/// By the system's clock, which is the one that dated the file.
fn is_stale(entry: &DirEntry) -> bool {
    modified(entry).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > STALE_AFTER)
}

fn remove(paths: &[PathBuf]) -> Result<()> {
    for path in paths.iter().filter(|path| path.exists()) {
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removed.map_err(files::at("delete", path))?;
    }
    Ok(())
}
