//! The agents that Wont joins by adding to their settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wont_agents::settings::{Addition, is_blank};
use wont_agents::{GUESTS, Guest, Obstacle};
use wont_store::files;

use super::receipt::{Earlier, Receipt};
use super::{Places, as_text, read_settings};
use crate::app::App;

/// An agent, with the folder of its settings.
pub struct ClientSetup {
    pub guest: &'static dyn Guest,
    pub folder: PathBuf,
    additions: Vec<(PathBuf, Addition)>,
}

#[derive(PartialEq)]
pub enum Connection {
    Absent,
    /// Some of Wont is there, but not just what this build would add.
    Partial,
    Whole,
}

impl ClientSetup {
    /// Every agent, or just the one named.
    pub fn all(app: &App, only: Option<&str>) -> Vec<Self> {
        let chosen = GUESTS.iter().filter(|guest| only.is_none_or(|name| name == guest.name()));
        let home = app.home();
        chosen.map(|guest| Self::new(app, *guest, guest.folder(&home))).collect()
    }

    pub fn new(app: &App, guest: &'static dyn Guest, folder: PathBuf) -> Self {
        let additions = guest.additions(&folder, &Places::new(app).binary.to_string_lossy());
        Self { guest, folder, additions }
    }

    /// An editor's extension keeps its settings there too, with no program on `PATH`.
    pub fn is_found(&self) -> bool {
        which::which(self.guest.name()).is_ok() || self.folder.is_dir()
    }

    pub fn connection(&self) -> Connection {
        let states = self.additions.iter().map(|(file, addition)| {
            let text = read_settings(file).ok().flatten().unwrap_or_default();
            let has_some = addition.remove(&text, &[]).is_some_and(|bare| bare != text);
            (has_some, addition.add(&text) == Some(text))
        });
        match states.collect::<Vec<_>>() {
            states if states.iter().all(|(_, has_all)| *has_all) => Connection::Whole,
            states if states.iter().any(|(has_some, _)| *has_some) => Connection::Partial,
            _ => Connection::Absent,
        }
    }

    pub fn obstacles(&self, app: &App) -> Vec<Obstacle> {
        self.guest.obstacles(&app.home(), &self.folder, &app.project.root)
    }

    /// Changes no file unless all can be changed.
    pub(super) fn connect(&self, places: &Places, receipt: &mut Receipt) -> Result<()> {
        as_text(&places.binary)?;
        let mut changes = Vec::new();
        for (file, addition) in &self.additions {
            let before = read_settings(file)?;
            let text = before.as_deref().unwrap_or_default();
            let after = addition.add(text).with_context(|| self.left_alone(file))?;
            let earlier = Earlier {
                was_absent: before.is_none(),
                was_blank: is_blank(text),
                own_tables: addition.empty_tables(text),
                ..Earlier::default()
            };
            changes.push((file, after != text, after, earlier));
        }
        let folders = receipt.guests.entry(self.guest.name().to_owned()).or_default();
        let earlier_files = folders.entry(self.folder.clone()).or_default();
        for (file, .., earlier) in &mut changes {
            earlier_files.entry((*file).clone()).or_insert(std::mem::take(earlier));
        }
        self.additions.iter().for_each(|(file, _)| receipt.expect_folders_for(file));
        receipt.write(&places.receipt)?;
        for (file, _, text, _) in changes.iter().filter(|(_, is_changed, ..)| *is_changed) {
            files::write_atomic(file, text.as_bytes())?;
        }
        Ok(())
    }

    /// Says whether Wont was there.
    pub(super) fn disconnect(&self, receipt: &mut Receipt) -> Result<bool> {
        let folders = receipt.guests.entry(self.guest.name().to_owned()).or_default();
        let is_recorded = folders.contains_key(&self.folder);
        if !is_recorded && self.connection() == Connection::Absent {
            return Ok(false);
        }
        for (file, addition) in &self.additions {
            let Some(text) = read_settings(file)? else { continue };
            let earlier = folders.get(&self.folder).and_then(|files| files.get(file));
            let keep = earlier.map_or(&[][..], |earlier| &earlier.own_tables);
            let bare = addition.remove(&text, keep).with_context(|| self.left_alone(file))?;
            let unfilled = bare.strip_suffix(addition.blank()).filter(|rest| is_blank(rest));
            let bare = unfilled.filter(|_| earlier.is_some_and(|it| it.was_blank)).unwrap_or(&bare);
            if bare.is_empty() && earlier.is_some_and(|earlier| earlier.was_absent) {
                files::remove_file(file)?;
            } else if bare != text {
                files::write_atomic(file, bare.as_bytes())?;
            }
        }
        folders.remove(&self.folder);
        receipt.remove_made_folders();
        Ok(true)
    }

    fn left_alone(&self, file: &Path) -> String {
        format!(
            "{} is not a valid settings file for {}, so it was left alone; fix it and try again",
            file.display(),
            self.guest.title()
        )
    }
}
