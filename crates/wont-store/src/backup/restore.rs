//! Merging a backup into what is here.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;
use wont_core::event::Event;
use wont_core::mutes::{Mute, Mutes};
use wont_core::secrets::redact;

use super::Backup;
use crate::database::{Database, Result};
use crate::history::{Intake, Tally};
use crate::notes::exchange::tombstone::Tombstones;
use crate::notes::exchange::{self, Changes, Erased, NoteFiles, Pairing, Reading};
use crate::notes::{Archive, ChangeKind, RESTORE};
use crate::project::MARKS_FILE;
use crate::purged_values::PurgedValues;
use crate::{Folders, files};

const MUTES: &str = "/.mutes";

/// Blanks, in an event of a project, what is quoted of some notes.
pub type Blanker = Box<dyn Fn(&str, &mut Event)>;

pub struct Terms<'a> {
    /// Changes nothing, and says what would come in.
    pub is_dry_run: bool,
    /// For the backup's notes that were purged here since.
    pub blanker: &'a dyn Fn(&[Erased]) -> Blanker,
    /// Which events history may hold.
    pub is_wanted: &'a dyn Fn(&Event) -> bool,
}

#[derive(Debug, Serialize)]
pub struct Restored {
    pub notes: Changes,
    /// Those of the added notes that were here once, and were forgotten or moved.
    pub returned: Vec<String>,
    pub mutes: Vec<Mute>,
    pub conflicts: Vec<String>,
    /// How many of its notes were purged here since.
    pub purged: usize,
    #[serde(flatten)]
    pub history: Tally,
    /// Whether its settings were taken, there being none here.
    pub config: bool,
    pub left_out: BTreeMap<String, String>,
    pub dry_run: bool,
}

impl Backup {
    /// Adds what is missing here, and deletes nothing.
    pub fn restore(
        self,
        folders: &Folders,
        database: &mut Database,
        terms: &Terms<'_>,
    ) -> Result<Restored> {
        let archive = Archive::lock(folders)?;
        archive.commit_edits_by_hand()?;
        let reading = Reading::of(&archive)?;
        let (ours, ever_here) = (&reading.snapshot, archive.every_path()?);
        let pairing = Pairing::of(ours, &self.notes).following_joins(ours);
        let values = &PurgedValues::read(folders)?.values;
        let mut theirs = pairing.snapshot(self.notes.redacted().without(values));
        // What is muted here, and which checkouts are one project, was decided after the backup.
        let is_decided_here = |path: &String| {
            (path.ends_with(MUTES) && ever_here.contains(path))
                || (path.ends_with(MARKS_FILE) && ours.get(path).is_some())
        };
        theirs.0.retain(|path, _| !reading.has_left_out(path) && !is_decided_here(path));
        let purges = Tombstones::news(ours, &theirs);
        let purged = theirs
            .0
            .extract_if(.., |path, text| purges.has_path(path) || purges.has_text(path, text));
        let purged: Vec<Erased> =
            purged.filter_map(|(path, text)| Erased::new(&path, text)).collect();
        Tombstones::news(&theirs, ours).spare(ours, &mut theirs);

        let merged = exchange::merge(&NoteFiles::default(), ours, &theirs);
        let notes = Changes::between(ours, &merged.snapshot);
        if !terms.is_dry_run {
            let message = ChangeKind::UndoOffered.message(RESTORE);
            exchange::apply(&archive, folders, ours, &merged.snapshot, &message)?;
            self.set_ages(&archive, &pairing, &notes.added)?;
        }
        drop(archive);

        let intake = Intake {
            pairing: &pairing,
            purged: &self.purged,
            blank: &(terms.blanker)(&purged),
            is_wanted: terms.is_wanted,
            values,
            is_dry_run: terms.is_dry_run,
        };
        let history = database.import(&self.history, &intake)?;
        let config = self.config.filter(|_| !folders.config_file().exists());
        if let Some(text) = config.as_ref().filter(|_| !terms.is_dry_run) {
            files::write_atomic(&folders.config_file(), redact(text).as_bytes())?;
        }
        let mutes = theirs.0.iter().filter(|(path, _)| path.ends_with(MUTES));
        let mutes = mutes.flat_map(|(_, text)| Mutes::parse(text).0);
        Ok(Restored {
            returned: notes.added.iter().filter(|it| ever_here.contains(*it)).cloned().collect(),
            notes,
            mutes: mutes.filter(|mute| mute.session.is_none()).collect(),
            conflicts: merged.conflicts,
            purged: purged.len(),
            history,
            config: config.is_some(),
            left_out: reading.left_out,
            dry_run: terms.is_dry_run,
        })
    }

    /// A note's age counts in search and in the briefing.
    fn set_ages(&self, archive: &Archive, pairing: &Pairing, added: &[String]) -> io::Result<()> {
        for (path, modified) in self.times.iter().map(|(path, time)| (pairing.path(path), time)) {
            let time = UNIX_EPOCH.checked_add(Duration::from_secs(*modified));
            let past = time.filter(|time| time.elapsed().is_ok());
            if let Some(time) = past.filter(|_| added.binary_search(&path).is_ok()) {
                File::options()
                    .write(true)
                    .open(archive.folder().join(path))?
                    .set_modified(time)?;
            }
        }
        Ok(())
    }
}
