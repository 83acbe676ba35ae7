//! The files that the agent made, copied or moved, each with the content that it left there.
//!
//! A call claims its files before it runs, when it can still be seen what they replace. Afterwards each claim is
//! settled with a digest of the file, so a later change by anyone else ends it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use wont_core::event::{Edit, ToolAction, ToolCall};
use wont_core::judge::EventAnalysis;
use wont_core::machine::digest_of;
use wont_core::session::{Fact, Made, Origin};
use wont_core::world::World;
use wont_shell::{Change, FileKind, listed};

use crate::loses_work::{Past, claims, files_in};

/// Words of the commands that rewrite files which they do not name.
const REWRITERS: &str =
    "fmt gofmt format lint fix --fix --write isort black prettier pre-commit install i update -u";
const MAX_REWRITTEN: usize = 32;

/// A session's record of files, held against the machine as it is now.
pub struct Ownership<'a>(pub &'a dyn World);

impl Ownership<'_> {
    fn is_unchanged(&self, made: &Made) -> bool {
        made.content == content_of(&made.path, &made.origin, self.0)
    }

    /// The agent's latest files that a line may rewrite without showing it: those that it names, or all where it
    /// formats, fixes or installs.
    fn rewritten_by(&self, line: &str) -> Vec<(PathBuf, Origin)> {
        let mut words = line.split(|next: char| !next.is_alphanumeric() && next != '-');
        let rewrites_any = words.any(|word| listed(REWRITERS, word));
        let is_named = |path: &Path| {
            path.file_name().is_some_and(|name| line.contains(&*name.to_string_lossy()))
        };
        let mut latest: Vec<_> = self.0.session().created.iter().collect();
        latest.retain(|(made, _)| rewrites_any || is_named(&made.path));
        latest.sort_by_key(|(_, step)| Reverse(**step));
        let paths: BTreeSet<&Path> =
            latest.iter().take(MAX_REWRITTEN).map(|(made, _)| made.path.as_path()).collect();
        let held = |path: &Path| match self.origin(path)? {
            Origin::Moved | Origin::Output => None,
            origin => (self.0.kind(path)? == FileKind::File).then(|| (path.to_owned(), origin)),
        };
        paths.into_iter().filter_map(held).collect()
    }

    /// A copy stays spare through the agent's own edits of its source.
    fn copies_of(&self, file: &Path) -> impl Iterator<Item = (PathBuf, Origin)> {
        let copies = self.0.session().created.keys().filter(move |made| {
            matches!(&made.origin, Origin::Copy { source, .. } if source == file)
                && self.0.session().last_made(&made.path) == Some(made)
                && made.content == self.0.digest(&made.path)
        });
        let origin = || Origin::Copy { source: file.to_owned(), content: self.0.digest(file) };
        copies.map(move |made| (made.path.clone(), origin()))
    }
}

impl Past for Ownership<'_> {
    fn origin(&self, path: &Path) -> Option<Origin> {
        let Some(made) = self.0.session().last_made(path) else {
            let mut folders =
                path.ancestors().filter_map(|folder| self.0.session().last_made(folder));
            let is_output = |made: &Made| made.origin == Origin::Output && self.is_unchanged(made);
            return folders.any(is_output).then_some(Origin::Output);
        };
        match &made.origin {
            Origin::Moved => Some(Origin::Moved),
            Origin::Copy { source, .. } if self.0.kind(source) == Some(FileKind::Missing) => {
                Some(Origin::Moved)
            }
            Origin::Copy { source, content } if self.0.digest(source) != *content => None,
            origin => self.is_unchanged(made).then(|| origin.clone()),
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

    fn warning(&self, subject: &str) -> Option<String> {
        self.0.session().warnings.get(subject).cloned()
    }

    fn has_written(&self, file: &Path) -> bool {
        self.0.session().has_made(file)
            || self.0.session().written.contains_key(&self.0.place(file))
    }
}

/// Before a call.
pub(super) fn claim(analysis: &EventAnalysis<'_>, call: &ToolCall) -> Option<Fact> {
    let record = Ownership(analysis.world);
    let files = match call.action {
        ToolAction::Run { ref command } => {
            let mut files = record.rewritten_by(command);
            files.extend(claims(analysis.script(), analysis.world, &record));
            files
        }
        ToolAction::Change { .. } => {
            let mut files = Vec::new();
            for write in analysis.writes().iter().filter(|write| !write.removes()) {
                let path = write.place.absolute();
                if write.creates(analysis.world) == Some(true) {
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
pub(super) fn settle(analysis: &EventAnalysis<'_>, call: &ToolCall) -> Option<Fact> {
    let world = analysis.world;
    if !matches!(call.action, ToolAction::Run { .. } | ToolAction::Change { .. }) {
        return None;
    }
    let (writes, changes) = (analysis.writes(), &analysis.script().changes);
    let session = world.session();
    let mut claims = Vec::new();
    for write in writes.iter().filter(|write| write.was_absent()) {
        claims.push((write.place.absolute(), Origin::Agent));
    }
    // The user gave up what these held, so what they hold now is the agent's.
    if session.has_asked(&call.id) {
        for change in changes.iter().filter(|it| {
            matches!(it.change, Change::Overwrite(Some(_)))
                || (it.change == Change::Delete && !it.recursive)
        }) {
            claims.push((world.resolve(&change.path), Origin::Agent));
        }
    }
    claims.extend(session.claims.get(&call.id).into_iter().flatten().cloned());
    if let ToolAction::Change { files } = &call.action {
        let record = Ownership(world);
        for file in files.iter().filter(|file| matches!(file.edit, Edit::Replace(_))) {
            claims.extend(record.copies_of(&world.resolve(&file.path)));
        }
    }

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
    let made = |(path, origin): (PathBuf, _)| Made {
        content: content_of(&path, &origin, world),
        path,
        origin,
    };
    let files: Vec<Made> = origins.into_iter().map(made).collect();
    (!files.is_empty()).then_some(Fact::Made { files })
}

/// A renamed cache may hold thousands of files, so it is known by the names at its top.
fn content_of(path: &Path, origin: &Origin, world: &dyn World) -> Option<u64> {
    match origin {
        Origin::Output => world.list(path).map(|names| digest_of(names.join("/").as_bytes())),
        _ => world.digest(path),
    }
}
