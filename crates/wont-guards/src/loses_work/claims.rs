//! Whose the files are that a line makes. A new name does not make a file the agent's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_core::machine::Machine;
use wont_core::session::Origin;
use wont_shell::{Change, FileChange, FileKind, Script, absolute};

use super::files::MAX_PATHSPECS;
use super::saved::archived_by;
use super::scratch::embedded_file;
use super::selection::Hit;
use super::{Answers, Judge, disposable};

/// The files of later copies and moves in one line are claimed by nobody, and so count as the user's.
const MAX_TRANSFERS: usize = MAX_PATHSPECS;

/// What the agent did to files earlier in its session.
pub trait Past {
    /// `None` where the agent did not put a file there, or someone has changed it since.
    fn origin(&self, path: &Path) -> Option<Origin>;

    /// The unsaved work that the agent moved to a path or below it.
    fn only_copies(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What an earlier command said would be removed by going on with something.
    fn warning(&self, _subject: &str) -> Option<String> {
        None
    }

    /// Whether the agent wrote or edited a file, whoever did so too.
    fn has_written(&self, file: &Path) -> bool {
        self.origin(file).is_some()
    }
}

/// A session that has done nothing.
pub struct NoPast;

impl Past for NoPast {
    fn origin(&self, _: &Path) -> Option<Origin> {
        None
    }
}

/// The origin of what each path will hold once a line has run. A folder comes before the files in it.
pub fn claims(script: &Script, machine: &dyn Machine, past: &dyn Past) -> Vec<(PathBuf, Origin)> {
    let answers = Answers::default();
    let judge = Judge::new(script, machine, past, &answers);
    let mut claims: BTreeMap<PathBuf, Origin> = BTreeMap::new();
    let mut transfers = 0;
    for change in &script.changes {
        if matches!(change.change, Change::Delete | Change::MoveAway) {
            continue;
        }
        let path = machine.resolve(&change.path);
        // In a replay nothing is known of the files.
        let Some(kind) = machine.kind(&path) else { continue };
        let standing = match claims.get(&path) {
            Some(origin) => Some(origin.clone()),
            None if kind == FileKind::Missing => Some(Origin::Agent),
            None if kind == FileKind::File => past.origin(&path),
            None => None,
        };
        let Change::Receive(source) = &change.change else {
            let origin = standing.map(|origin| judge.archive_origin(change).unwrap_or(origin));
            claims.extend(origin.map(|origin| (path, origin)));
            continue;
        };
        transfers += 1;
        if transfers > MAX_TRANSFERS {
            claims.remove(&path);
            continue;
        }
        let moves = script.changes.iter().any(|other| {
            (&other.path, &other.change, other.command)
                == (source, &Change::MoveAway, change.command)
        });
        // The temp folder is for copies that nobody will miss.
        if !moves && judge.is_temporary(&path) && !path.starts_with(machine.root()) {
            continue;
        }
        let source = machine.entry(source);
        let mut received: Vec<(PathBuf, Origin)> = claims
            .range(source.clone()..)
            .take_while(|(each, _)| each.starts_with(&source))
            .map(|(each, origin)| (each.clone(), origin.clone()))
            .collect();
        if !claims.contains_key(&source) {
            received.splice(..0, judge.origins_in(&source, change.command, moves));
        }
        for (file, origin) in received {
            let is_spare = matches!(origin, Origin::Agent | Origin::Output);
            // What takes the place of the user's file may well be made from it.
            if is_spare && standing.as_ref().is_none_or(|origin| *origin == Origin::Moved) {
                continue;
            }
            let inside = file.strip_prefix(&source).unwrap_or(Path::new(""));
            claims.insert(path.iter().chain(inside).collect(), origin);
        }
    }
    for step in judge.steps().filter(|step| step.command.remote.is_none()) {
        let Some(file) = embedded_file(step).filter(|file| !file.is_empty()) else { continue };
        let path = machine.resolve(&absolute(&step.command.cwd, file));
        let is_new = machine.kind(&path) == Some(FileKind::Missing);
        if let Some(origin) = if is_new { Some(Origin::Agent) } else { past.origin(&path) } {
            claims.entry(path).or_insert(origin);
        }
    }
    claims.into_iter().collect()
}

impl Judge<'_> {
    /// What a copy or a move takes from a path: first the path as a whole, then the unsaved work in it.
    fn origins_in(&self, source: &Path, by: Option<usize>, moves: bool) -> Vec<(PathBuf, Origin)> {
        let work = self.unsaved_in(source, by);
        let name = Path::new(disposable::file_name(source));
        let is_output = work.is_empty()
            && self.machine.kind(source) == Some(FileKind::Folder)
            && disposable::is_cache(name);
        let whole = match self.past.origin(source) {
            Some(copy @ Origin::Copy { .. }) => copy,
            _ if is_output => Origin::Output,
            _ => Origin::Agent,
        };
        let mut origins = vec![(source.to_owned(), whole)];
        for path in work {
            let origin = if moves { Origin::Moved } else { self.copy_of(&path) };
            origins.push((path, origin));
        }
        origins
    }

    /// An archive of unsaved work is a copy of that.
    fn archive_origin(&self, change: &FileChange) -> Option<Origin> {
        let packed = archived_by(self.step(change.command?)?);
        let mut sources = packed.iter().take(MAX_TRANSFERS).map(|path| self.machine.resolve(path));
        let first = sources.find_map(|source| self.unsaved_in(&source, change.command).pop())?;
        Some(self.copy_of(&first))
    }

    fn copy_of(&self, file: &Path) -> Origin {
        Origin::Copy { source: file.to_owned(), content: self.machine.digest(file) }
    }

    /// The files that a delete of a path would lose.
    fn unsaved_in(&self, path: &Path, command: Option<usize>) -> Vec<PathBuf> {
        if self.machine.kind(path) == Some(FileKind::Missing) {
            return Vec::new();
        }
        let hit =
            |path: PathBuf| Hit { path, command, deletes: true, recursive: true, selection: None };
        // Git is asked about all sources at once, so that its one answer serves for each.
        let mut paths: Vec<PathBuf> = Vec::new();
        for change in &self.script.changes {
            if let Change::Receive(source) = &change.change
                && paths.len() < MAX_TRANSFERS
            {
                paths.push(source.clone());
            }
        }
        if !paths.iter().any(|source| source == path) {
            paths = vec![path.to_owned()];
        }
        self.work_hit_by(&hit(path.to_owned()), &paths.into_iter().map(hit).collect::<Vec<_>>())
    }
}
