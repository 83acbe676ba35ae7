//! Damage to the git repository that keeps the notes' earlier texts.

use anyhow::Result;
use walkdir::{DirEntry, WalkDir};
use wont_store::notes::Archive;

use super::Damage;
use crate::app::App;

pub fn missing(app: &App) -> Result<Option<Damage>> {
    let memory = app.folders.memory();
    let is_note = |entry: DirEntry| entry.path().extension().is_some_and(|end| end == "md");
    let is_missing =
        !memory.join(".git").exists() && WalkDir::new(memory).into_iter().flatten().any(is_note);
    let finding = "their earlier versions are not being kept in git";
    Ok(is_missing.then(|| Damage::litter("notes", finding.into(), commit)))
}

pub fn corrupt(app: &App) -> Result<Option<Damage>> {
    let fix = |app: &App| {
        let archive = Archive::lock(&app.folders)?;
        // Another process may have been here first.
        if archive.is_damaged() {
            archive.fix()?;
        }
        Ok(archive.commit_edits_by_hand().map(drop)?)
    };
    let is_damaged =
        app.folders.memory().join(".git").exists() && Archive::lock(&app.folders)?.is_damaged();
    let finding = "their git repository is damaged";
    Ok(is_damaged.then(|| Damage::fault("notes", finding.into(), fix).telling_of_itself()))
}

pub fn commit(app: &App) -> Result<()> {
    Ok(Archive::lock(&app.folders)?.commit_edits_by_hand().map(drop)?)
}
