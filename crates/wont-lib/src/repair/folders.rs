//! Damage to the folders themselves, and to the dates of their files.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use walkdir::WalkDir;
use wont_core::text::{count, some_of};
use wont_store::{files, repairs};

use super::Damage;
use crate::app::App;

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
        folders.last_runs(),
        folders.cache.clone(),
    ]);
    wanted.retain(|folder| folder.is_file());
    let names: Vec<_> = wanted.iter().map(|folder| folder.to_string_lossy()).collect();
    let finding = format!("a file in place of {}", some_of(&names, 3));
    Ok((!wanted.is_empty()).then(|| {
        Damage::fault("folders", finding, move |_| {
            wanted.iter().try_for_each(|folder| {
                fs::rename(folder, repairs::aside(folder))
                    .and_then(|()| fs::create_dir(folder))
                    .map_err(files::at("restore", folder))?;
                Ok(())
            })
        })
    }))
}

/// A ledger dated in the future stays the latest session for ever, and a pulse holds its job back.
pub fn future_times(app: &App) -> Result<Option<Damage>> {
    let now = SystemTime::now().max(app.now().try_into()?);
    let entries =
        [app.folders.ledgers(), app.folders.last_runs()].into_iter().flat_map(WalkDir::new);
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    let mut dated: Vec<_> = files
        .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.into_path())))
        .filter(|(time, _)| *time > now + FUTURE_FROM)
        .collect();
    dated.sort();
    let finding = format!("{} dated in the future", count(dated.len(), "file"));
    Ok((!dated.is_empty()).then(|| {
        Damage::fault("clock", finding, move |_| {
            // They keep their order.
            (0..).zip(dated.iter().rev()).try_for_each(|(place, (_, path))| {
                let time = now - Duration::from_millis(place);
                let file = File::options().write(true).open(path);
                Ok(file
                    .and_then(|file| file.set_modified(time))
                    .map_err(files::at("date", path))?)
            })
        })
    }))
}
