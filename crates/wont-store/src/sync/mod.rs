//! Keeping the private notes in step with a git remote: fetch, merge the files, commit on top,
//! push.

mod remote;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::remote::Attendance;
use self::remote::{Remote, Revision};
use crate::notes::exchange::sync_base::{self, Base};
use crate::notes::exchange::tombstone::Tombstones;
use crate::notes::exchange::{self, Changes, Erased, Location, NoteFiles, Pairing, Reading};
use crate::notes::{Archive, MERGE};
use crate::project::MARKS_FILE;
use crate::{Folders, Lock, files, purging};

/// Another machine may push between a fetch and a push.
const ATTEMPTS: usize = 4;
const LOCK_PATIENCE: Duration = Duration::from_secs(300);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub remote: String,
    pub is_automatic: bool,
    pub last_success: Option<jiff::Timestamp>,
    /// What went wrong in the latest run, which nobody may have seen.
    pub trouble: Option<String>,
}

/// What a sync did, also one that then failed.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub received: Changes,
    pub sent: Changes,
    pub conflicts: Vec<String>,
    pub left_out: BTreeMap<String, String>,
    pub redacted: Vec<String>,
    /// Whether the history of the remote's branch was replaced, to rid it of what was purged.
    pub remote_starts_anew: bool,
    /// Whether the remote would not let its history be replaced after a purge.
    pub remote_keeps_purged: bool,
    /// Whether it followed another machine's purge, whose traces in history are still to go.
    pub followed_a_purge: bool,
}

/// Holding one keeps out every other sync, and every purge.
pub struct SyncLock<'a> {
    folders: &'a Folders,
    _lock: File,
}

impl Settings {
    /// `None` where sync is not set up.
    pub fn read(folders: &Folders) -> io::Result<Option<Self>> {
        files::read_json_if_there(&settings_file(folders))
    }
}

impl<'a> SyncLock<'a> {
    pub fn take(folders: &'a Folders) -> io::Result<Self> {
        let lock = folders.lock(Lock::Sync, LOCK_PATIENCE)?;
        // A sync that was killed has left its copy of the remote.
        files::remove_folder(&remote::workshop(folders))?;
        Ok(Self { folders, _lock: lock })
    }

    pub fn save(&self, settings: &Settings) -> io::Result<()> {
        files::write_atomic(&settings_file(self.folders), &serde_json::to_vec_pretty(settings)?)
    }

    pub fn disconnect(&self) -> io::Result<()> {
        files::remove_file(&sync_base::file(&self.folders.memory()))?;
        files::remove_file(&settings_file(self.folders))
    }

    pub fn sync(&self, url: &str, attendance: Attendance, outcome: &mut Outcome) -> io::Result<()> {
        let remote = Remote::open(self.folders, url, attendance)?;
        let mut head = remote.head()?;
        for _ in 1..ATTEMPTS {
            let Err(error) = self.attempt(&remote, head.as_deref(), outcome) else { return Ok(()) };
            let tried = std::mem::replace(&mut head, remote.head()?);
            if tried == head {
                return Err(error);
            }
        }
        self.attempt(&remote, head.as_deref(), outcome)
    }

    fn attempt(
        &self,
        remote: &Remote,
        head: Option<&str>,
        outcome: &mut Outcome,
    ) -> io::Result<()> {
        let memory = self.folders.memory();
        let mut base = Base::read(&memory, remote.url);
        let read = || {
            let archive = Archive::lock(self.folders)?;
            archive.commit_edits_by_hand()?;
            Reading::of(&archive).map(|reading| (archive, reading))
        };
        if head.is_some() && head == base.commit.as_deref() {
            let (_archive, reading) = read()?;
            if worth_sending(reading.snapshot.clone(), &base.files) == base.files {
                (outcome.left_out, outcome.redacted) = (reading.left_out, reading.redacted);
                return Ok(());
            }
        }
        // No lock on the notes is held while the network is waited for.
        let fetched = head.map(|_| remote.fetch()).transpose()?.unwrap_or_default();
        if fetched.serial < base.serial {
            // The remote was emptied or rolled back, so what it lacks was not deleted.
            base.files = NoteFiles::default();
        }
        let (archive, reading) = read()?;
        let pairing = Pairing::of(&reading.snapshot, &fetched.files);
        let values = crate::purged_values::PurgedValues::read(self.folders)?.values;
        let mut theirs = pairing.snapshot(fetched.files.redacted().without(&values));
        let unread: Vec<_> =
            theirs.0.extract_if(.., |path, _| reading.has_left_out(path)).collect();
        let mut ours = reading.snapshot;
        (outcome.left_out, outcome.redacted) = (reading.left_out, reading.redacted);

        let our_purges = Tombstones::news(&ours, &theirs);
        let purged = take_bound(&our_purges, &base, &mut theirs);
        outcome.followed_a_purge |=
            follow_purges(self.folders, &archive, &mut base, &mut ours, &theirs)?;
        for path in &purged {
            base.files.0.remove(path);
        }
        let merged = exchange::merge(&base.files, &ours, &theirs);
        exchange::apply(&archive, self.folders, &ours, &merged.snapshot, MERGE)?;
        outcome.received.extend(Changes::between(&ours, &merged.snapshot));
        outcome.conflicts.extend(merged.conflicts);

        // Should the push fail, the notes here now descend from the remote's, which still has the
        // purged ones.
        let wanted = worth_sending(merged.snapshot, &theirs);
        (base.commit, base.serial, base.files) = (None, fetched.serial, theirs);
        base.files.0.extend(purged.into_iter().map(|path| (path, String::new())));
        base.write(&memory)?;
        drop(archive);

        let mut outgoing = wanted.clone();
        outgoing.0.extend(unread);
        let outgoing = pairing.reversed().snapshot(outgoing);
        let sent = Changes::between(&fetched.files, &outgoing);
        let revision = publish(remote, fetched, &outgoing, !our_purges.is_empty(), outcome)?;
        outcome.sent = sent;
        (base.commit, base.serial, base.files) = (revision.commit, revision.serial, wanted);
        base.write(&memory)
    }
}

/// After a purge the branch starts anew, so that the remote loses the earlier texts too.
fn publish(
    remote: &Remote,
    fetched: Revision,
    files: &NoteFiles,
    has_purged: bool,
    outcome: &mut Outcome,
) -> io::Result<Revision> {
    if *files == fetched.files {
        return Ok(fetched);
    }
    let commit = remote.commit(&fetched, files)?;
    let pushed = |commit| Revision {
        commit: Some(commit),
        serial: fetched.serial + 1,
        ..Revision::default()
    };
    let replaced = fetched.commit.as_deref().filter(|_| has_purged);
    match replaced.map(|head| remote.replace_history(head, &commit)) {
        Some(Ok(root)) => {
            outcome.remote_starts_anew = true;
            return Ok(pushed(root));
        }
        Some(Err(error)) if !error.to_string().contains("[remote rejected]") => return Err(error),
        _ => remote.push(&commit)?,
    }
    outcome.remote_keeps_purged = replaced.is_some();
    Ok(pushed(commit))
}

/// Purges here what another machine has purged, and says whether any of that was here.
fn follow_purges(
    folders: &Folders,
    archive: &Archive,
    base: &mut Base,
    ours: &mut NoteFiles,
    theirs: &NoteFiles,
) -> io::Result<bool> {
    let purges = Tombstones::news(theirs, ours);
    if purges.is_empty() {
        return Ok(false);
    }
    let bound = take_bound(&purges, base, ours);
    let is_doomed =
        |path: &str| bound.contains(path) || (purges.has_path(path) && ours.get(path).is_none());
    base.files.0.retain(|path, _| !is_doomed(path));
    let name = |path: &std::path::Path| exchange::name_within(archive.folder(), path);
    let erased = archive.erase(
        |path| is_doomed(&name(path)),
        |texts| {
            let notes =
                texts.iter().filter_map(|(path, text)| Erased::new(&name(path), text.clone()));
            purging::begin(folders, &notes.collect::<Vec<_>>())
        },
    )?;
    Ok(erased > 0)
}

/// Takes the purged notes out of one side's files, and returns their paths.
///
/// A note that was never synced was written on its own, however like the purged one it is, unless
/// the purged one has left its place on that side.
fn take_bound(purges: &Tombstones, base: &Base, side: &mut NoteFiles) -> BTreeSet<String> {
    if purges.is_empty() {
        return BTreeSet::new();
    }
    let has_moved = base.files.0.keys().any(|it| purges.has_path(it) && side.get(it).is_none());
    let is_bound = |path: &String, text: &mut String| match base.files.get(path) {
        Some(_) => purges.has_path(path) || purges.has_text(path, text),
        None => has_moved && purges.has_text(path, text),
    };
    side.0.extract_if(.., is_bound).map(|(path, _)| path).collect()
}

/// Wont knows every folder that it was ever run in, and most have no notes.
fn worth_sending(mut files: NoteFiles, sent: &NoteFiles) -> NoteFiles {
    let in_use = files.0.keys().filter(|path| !path.ends_with(MARKS_FILE));
    let marks: BTreeSet<String> = in_use
        .filter_map(|path| Some(format!("{}/{MARKS_FILE}", Location::of(path)?.scope)))
        .collect();
    files.0.retain(|path, _| {
        !path.ends_with(MARKS_FILE) || marks.contains(path) || sent.get(path).is_some()
    });
    files
}

fn settings_file(folders: &Folders) -> std::path::PathBuf {
    folders.data.join("sync.json")
}
