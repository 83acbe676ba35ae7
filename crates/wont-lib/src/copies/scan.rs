//! Brings the copies of a whole worktree up to date. With nothing changed that is one `git status`, and a stat for
//! each unsaved file.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;
use std::mem::take;
use std::time::{Duration, Instant};

use wont_core::event::Event;
use wont_git::{ChangedFile, FileState};
use wont_store::copies::{
    Content, Copies, Gap, Guard, LARGEST_FILE, LARGEST_STORE, State, Version, Watch, Watched,
};
use wont_store::{files, repairs};

use super::blame;
pub use super::blame::{Damage, Loss};
use super::candidates::Candidates;
use super::disk::{self, Copier};
use crate::app::App;

/// The copies of files that are still there are never dropped, so they must leave room for earlier versions.
const ROOM_FOR_UNSAVED: u64 = LARGEST_STORE / 4 * 3;
/// A blocking hook looks at each of these before a call.
const MOST_WATCHED: usize = 128;
/// A scan that is cut short keeps all but its last batch.
const FILES_A_BATCH: usize = 2000;
const BYTES_A_BATCH: u64 = 64 << 20;

/// One look at the project's worktree. No other begins until this is dropped.
pub struct Scan<'a> {
    app: &'a App,
    copies: Copies,
    guard: Guard,
    deadline: Instant,
    /// Changes after this are not the work of the call that has just ended.
    began: u64,
    state: State,
    /// What git has listed, short of the ignored files.
    pub status: Option<Vec<ChangedFile>>,
    /// The folders that were left out.
    pub gaps: Vec<(String, Gap)>,
    /// Whether every file was looked at in time.
    pub is_whole: bool,
}

impl<'a> Scan<'a> {
    /// `None` where the project gets no copies. `time` includes the wait for another scan.
    pub fn begin(app: &'a App, time: Duration) -> io::Result<Option<Self>> {
        if !app.keeps_copies_of(&app.project.root) {
            return Ok(None);
        }
        let (deadline, began, copies) = (Instant::now() + time, disk::clock(), app.copies());
        let guard = copies.lock_for_scan(time)?;
        let state = copies.state();
        let (status, gaps) = (None, Vec::new());
        Ok(Some(Self { app, copies, guard, deadline, began, state, status, gaps, is_whole: false }))
    }

    /// Whether the event is the end of a call that no scan has yet accounted for.
    pub fn awaits(&self, event: &Event) -> bool {
        blame::running_call(&self.state, event).is_some()
    }

    /// Copies what has changed. The user hears once of a store that cannot be written.
    pub fn copy(&mut self, session: &str) -> io::Result<()> {
        let scanned = disk::clock();
        // Even a scan that fails leaves a watch, or each call would try another while the agent waits.
        let Candidates { files, gaps } = self.candidates().inspect_err(|_| self.leave_watch(0))?;
        self.gaps = gaps;
        let outcome = self.copy_files(&files, session);
        self.leave_watch(if self.is_whole { scanned } else { 0 });
        let trouble = outcome.as_ref().err().map(|error| {
            format!("cannot copy unsaved work: {error}. The copies so far are safe, and Wont catches up once that is fixed.")
        });
        // Where nothing at all can be written, the hooks say so.
        if trouble.is_none() || files::probe(&self.app.folders.data).is_ok() {
            repairs::track(&self.app.folders, "copies", trouble);
        }
        outcome
    }

    /// Judges the changes that were found. Returns what the call that ends with `event` destroyed unseen.
    pub fn judge(&mut self, event: Option<&Event>) -> io::Result<Option<Loss>> {
        let (lines, loss) = blame::judge(self.app, &self.copies, &self.state, event, self.began);
        if !lines.is_empty() {
            self.copies.append(&self.guard, &lines)?;
        }
        Ok(loss)
    }

    /// Holds the project's copies to their limits, and ends the scan.
    pub fn finish(self) -> io::Result<()> {
        super::upkeep::trim(self.app, &self.copies, &self.guard, self.state)
    }

    fn candidates(&mut self) -> io::Result<Candidates> {
        let (root, mut found) = (&self.app.project.root, Candidates::default());
        if self.app.folders.home.starts_with(root) {
            found.gaps.push(("./".to_owned(), Gap::TooManyFiles));
        } else if self.app.project.worktree.is_some() {
            let mut status = wont_git::status_of_all(root)?;
            found = Candidates::in_repository(root, &status);
            status.retain(|file| file.state != FileState::Ignored);
            self.status = Some(status);
        } else {
            found.add_folder(root, "");
        }
        Ok(found)
    }

    fn copy_files(&mut self, candidates: &[String], session: &str) -> io::Result<()> {
        let root = &self.app.project.root;
        let unsaved: HashSet<&str> = candidates.iter().map(String::as_str).collect();
        // Git no longer lists a file that was committed, stashed, reverted or deleted.
        let mut unlisted = Vec::new();
        for (path, history) in self.state.files(root) {
            if history.unsaved().is_some() && !unsaved.contains(path.as_str()) {
                unlisted.push(path.clone());
            }
        }
        let copier = Copier::new(self.app, &self.copies, root, session).beside(candidates);
        let mut room = ROOM_FOR_UNSAVED.saturating_sub(self.state.unsaved_bytes());
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let mut outcome = Ok(true);
        for path in unlisted.iter().chain(candidates) {
            let last = self.state.files(root).get(path).and_then(|history| history.0.last());
            let file = File {
                path,
                last,
                is_saved: !unsaved.contains(path.as_str()) && !self.is_in_a_gap(path),
            };
            match file.new_version(&copier, &self.guard, &mut room) {
                Ok(None) => continue,
                Ok(Some(version)) => {
                    bytes += version.content.bytes();
                    batch.push((path.clone(), version));
                }
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
            if batch.len() >= FILES_A_BATCH || bytes >= BYTES_A_BATCH {
                bytes = 0;
                self.copies.add(&self.guard, root, &batch)?;
                self.state.add(root, take(&mut batch));
            }
            if Instant::now() > self.deadline {
                outcome = Ok(false);
                break;
            }
        }
        self.copies.add(&self.guard, root, &batch)?;
        self.state.add(root, batch);
        self.is_whole = outcome?;
        Ok(())
    }

    fn is_in_a_gap(&self, path: &str) -> bool {
        let holds = |folder: &str| std::path::Path::new(".").join(path).starts_with(folder);
        self.gaps.iter().any(|(folder, _)| holds(folder))
    }

    fn leave_watch(&self, scanned: u64) {
        let root = &self.app.project.root;
        let histories = self.state.files(root).iter();
        let mut unsaved: Vec<_> =
            histories.filter_map(|(path, history)| Some((path, history.unsaved()?))).collect();
        unsaved.sort_by_key(|(_, version)| Reverse(version.changed));
        let watched = |(path, version): (&String, &Version)| Watched {
            path: path.clone(),
            stamp: version.stamp,
            size: version.size,
        };
        let is_secret = |it: &&(_, &Version)| it.1.content == Content::Skipped(Gap::Credential);
        let secret = unsaved.iter().filter(is_secret).map(|(path, _)| (*path).clone());
        let credential_files = secret.take(MOST_WATCHED).collect();
        let files = unsaved.into_iter().take(MOST_WATCHED).map(watched).collect();
        self.copies.set_watch(root, &Watch { scanned, files, credential_files });
    }
}

/// A file of the worktree, and the version in which it was last found.
struct File<'a> {
    path: &'a str,
    last: Option<&'a Version>,
    is_saved: bool,
}

impl File<'_> {
    /// `None` where there is nothing new to record. What is stored comes off `room`.
    fn new_version(
        &self,
        copier: &Copier<'_>,
        guard: &Guard,
        room: &mut u64,
    ) -> io::Result<Option<Version>> {
        let Self { path, last, is_saved } = *self;
        let (file, unsaved) = (copier.root.join(path), last.filter(|last| last.is_unsaved()));
        let mut version = match disk::find(&file) {
            None if unsaved.is_none() => return Ok(None),
            None => copier.gone(path),
            Some(found) => {
                let freed = unsaved.map_or(0, |last| last.content.bytes());
                let has_room = found.len() <= *room + freed || found.len() > LARGEST_FILE;
                let is_current = |last: &&Version| {
                    last.stamp == disk::stamp(&found)
                        && !(has_room && last.content == Content::Skipped(Gap::NoRoom))
                };
                match last.filter(is_current) {
                    Some(last) if last.is_saved == is_saved => return Ok(None),
                    Some(last) => return Ok(Some(Version { is_saved, ..last.clone() })),
                    None if !copier.app.keeps_copies_of(&file) => return Ok(None),
                    None if !has_room => copier.without_room(&found),
                    None => {
                        let version = copier.copy(guard, path)?;
                        *room = (*room + freed).saturating_sub(version.content.bytes());
                        version
                    }
                }
            }
        };
        version.is_saved = is_saved;
        // The system's clock may have been put back.
        version.noticed = version.noticed.max(last.map_or(0, |last| last.noticed + 1));
        Ok(Some(version))
    }
}
