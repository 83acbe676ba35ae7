//! The files that the agent made, copied or moved, each with the content that it left there.
//!
//! A call claims its files before it runs, when it can still be seen what they replace. Afterwards each claim is
//! settled with a digest of the file, so a later change by anyone else ends it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_shell::{Change, FileKind};

use super::{Fact, Made};
use crate::checks::loses_work::{Origin, Past, claims, files_in};
use crate::event::{ToolAction, ToolCall};
use crate::judge::Occasion;
use crate::world::World;

/// A session's record of files, held against the machine as it is now.
pub struct Record<'a>(pub &'a dyn World);

impl Record<'_> {
    fn latest(&self, path: &Path) -> Option<&Made> {
        let entries = self.0.session().created.range(Made::first_at(path)..);
        let own = entries.take_while(|(made, _)| made.path == path);
        own.max_by_key(|(_, step)| **step).map(|(made, _)| made)
    }

    /// Whatever the file holds by now.
    pub(super) fn was_made_by_agent(&self, file: &Path) -> bool {
        self.latest(file).is_some_and(|made| made.origin == Origin::Agent)
    }
}

impl Past for Record<'_> {
    fn origin(&self, path: &Path) -> Option<Origin> {
        let Some(made) = self.latest(path) else {
            let mut folders = path.ancestors().filter_map(|folder| self.latest(folder));
            return folders.any(|made| made.origin == Origin::Output).then_some(Origin::Output);
        };
        match &made.origin {
            Origin::Moved => Some(Origin::Moved),
            Origin::Copy { source, .. } if self.0.kind(source) == Some(FileKind::Missing) => {
                Some(Origin::Moved)
            }
            Origin::Copy { source, content } if self.0.digest(source) != *content => None,
            origin => (made.content == self.0.digest(path)).then(|| origin.clone()),
        }
    }

    fn only_copies(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = self.0.session().created.range(Made::first_at(folder)..);
        let mut paths: Vec<PathBuf> = entries
            .take_while(|(made, _)| made.path.starts_with(folder))
            .filter(|(made, _)| matches!(made.origin, Origin::Moved | Origin::Copy { .. }))
            .map(|(made, _)| made.path.clone())
            .collect();
        paths.dedup();
        paths.retain(|path| {
            self.origin(path) == Some(Origin::Moved) && self.0.kind(path) != Some(FileKind::Missing)
        });
        paths
    }

    fn has_written(&self, file: &Path) -> bool {
        self.was_made_by_agent(file) || self.0.session().written.contains_key(&self.0.place(file))
    }
}

/// Before a call.
pub(super) fn claim(occasion: &Occasion<'_>, call: &ToolCall) -> Option<Fact> {
    let record = Record(occasion.world);
    let files = match call.action {
        ToolAction::Run { .. } => claims(occasion.script(), occasion.world, &record),
        ToolAction::Change { .. } => {
            let mut files = Vec::new();
            for write in occasion.writes().iter().filter(|write| !write.removes()) {
                let path = write.place.absolute();
                if write.creates(occasion.world) == Some(true) {
                    files.push((path, Origin::Agent));
                } else if let Some(origin) = record.origin(&path) {
                    files.push((path, origin));
                }
            }
            files
        }
        _ => return None,
    };
    (!files.is_empty()).then(|| Fact::Claimed { call: call.id.clone(), files })
}

/// After a call.
pub(super) fn settle(occasion: &Occasion<'_>, call: &ToolCall) -> Option<Fact> {
    let world = occasion.world;
    if !matches!(call.action, ToolAction::Run { .. } | ToolAction::Change { .. }) {
        return None;
    }
    let (writes, changes) = (occasion.writes(), &occasion.script().changes);
    let session = world.session();
    let mut claims = Vec::new();
    for write in writes.iter().filter(|write| write.was_absent()) {
        claims.push((write.place.absolute(), Origin::Agent));
    }
    // The user gave up what these held, so what they hold now is the agent's.
    if session.has_asked(&call.id) {
        for change in changes.iter().filter(|it| matches!(it.change, Change::Overwrite(Some(_)))) {
            claims.push((world.resolve(&change.path), Origin::Agent));
        }
    }
    claims.extend(session.claims.get(&call.id).into_iter().flatten().cloned());

    // A claim on a file comes after that on its folder, and replaces it.
    let mut origins = BTreeMap::new();
    for (path, origin) in claims {
        match world.kind(&path) {
            Some(FileKind::Missing) => continue,
            Some(FileKind::Folder) if matches!(origin, Origin::Agent | Origin::Copy { .. }) => {
                origins
                    .extend(files_in(&path, world).into_iter().map(|file| (file, origin.clone())))
            }
            _ => {}
        }
        origins.insert(path, origin);
    }
    let made = |(path, origin): (PathBuf, _)| Made { content: world.digest(&path), path, origin };
    let files: Vec<Made> = origins.into_iter().map(made).collect();
    (!files.is_empty()).then_some(Fact::Made { files })
}
