//! A session's ledger: what it did, and what it was told.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::IgnoredAny;
use wont_core::redacted::Redacted;
use wont_core::session::{Entry, Session};

use super::lines::{Fold, Lines, folder_of};
use super::project::{ProjectFact, ProjectLedger, RECENT_WORKERS, Worker};
use crate::Folders;
use crate::files::{self, at, digest};

const LOCK_PATIENCE: Duration = Duration::from_millis(500);

const EXTENSION: &str = "jsonl";

#[derive(Debug)]
pub struct Ledger {
    pub(super) lines: Lines,
    /// How long [`Ledger::session`] waits for the session's other hooks.
    pub patience: Duration,
    /// The state, and the lock that keeps parallel hooks from telling one note twice.
    loaded: OnceCell<(Session, Option<File>)>,
}

impl Ledger {
    pub fn new(folders: &Folders, project: &str, session: &str) -> Self {
        let is_plain = (1..100).contains(&session.len())
            && session.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        let name = if is_plain { session.to_owned() } else { digest(session) };
        Self::at(folders, folder_of(folders, project).join(name).with_extension(EXTENSION))
    }

    /// Every project's ledgers, each with the project's id.
    pub fn all(folders: &Folders) -> Vec<(String, Self)> {
        let mut all = Vec::new();
        for project in projects(folders) {
            for ledger in Self::all_of(folders, &project) {
                all.push((project.clone(), ledger));
            }
        }
        all
    }

    /// The ledger that a session has, or would have, in each project.
    pub fn all_named(folders: &Folders, session: &str) -> Vec<Self> {
        projects(folders).map(|project| Self::new(folders, &project, session)).collect()
    }

    /// A project's ledgers, the most recently written first.
    pub fn all_of(folders: &Folders, project: &str) -> Vec<Self> {
        let all = newest_first(&folder_of(folders, project)).into_iter();
        all.filter(|path| path.extension().is_some_and(|end| end == EXTENSION))
            .map(|path| Self::at(folders, path))
            .collect()
    }

    /// The latest sessions that changed something on a branch, the last one active first, each with its client's process.
    pub fn worked_on(
        folders: &Folders,
        project: &str,
        workers: &[Worker],
        branch: &str,
    ) -> Vec<(Self, Option<u32>)> {
        let (branch, mut dated) = (digest(branch), Vec::new());
        for worker in
            workers.iter().rev().filter(|worker| worker.branch == branch).take(RECENT_WORKERS)
        {
            let ledger = Self::new(folders, project, &worker.session);
            if let Ok(metadata) = ledger.path().metadata() {
                dated.push((files::modified(&metadata), ledger, worker.client));
            }
        }
        dated.sort_by_key(|(modified, ..)| Reverse(*modified));
        dated.into_iter().map(|(_, ledger, client)| (ledger, client)).collect()
    }

    pub fn path(&self) -> &Path {
        &self.lines.path
    }

    pub fn session_id(&self) -> &str {
        self.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The state as it was when first asked for. From then on the ledger is locked against other readers.
    pub fn session(&self) -> &Session {
        let load = || {
            let Ok(file) = File::open(self.path()) else { return (Session::default(), None) };
            // A hook that waited any longer would stall the agent; at worst a note is told twice.
            let _ =
                files::lock_open(&file, if cfg!(windows) { Duration::ZERO } else { self.patience });
            // On Windows a lock would shut out appends as well.
            (self.lines.fold(&file), Some(file).filter(|_| cfg!(unix)))
        };
        &self.loaded.get_or_init(load).0
    }

    /// The state, for a reader that decides nothing on the session's behalf.
    pub fn peek(&self) -> Session {
        self.lines.read()
    }

    /// Its lines, with their events. One that a kill cut short is left out.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + use<> {
        let lines =
            File::open(self.path()).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok())
    }

    pub fn append(&self, entry: &Redacted<Entry>) -> io::Result<()> {
        self.lines.append(&[entry])
    }

    /// Makes a change that does not move the session to the front of [`Self::all_of`].
    pub fn keeping_its_date(&self, change: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let date = self
            .path()
            .metadata()
            .and_then(|file| file.modified())
            .map_err(at("read", self.path()))?;
        change()?;
        File::options().write(true).open(self.path()).and_then(|file| file.set_modified(date))
    }

    /// Rewrites the ledger of a session that has ended with its facts alone.
    pub fn drop_events(&self) -> io::Result<()> {
        let mut facts = Vec::new();
        for line in io::BufRead::split(io::BufReader::new(File::open(self.path())?), b'\n') {
            if let Ok(entry) = serde_json::from_slice::<Entry>(&line?) {
                serde_json::to_writer(&mut facts, &Entry { event: None, ..entry })?;
                facts.push(b'\n');
            }
        }
        files::write_atomic(self.path(), &facts)?;
        self.lines.drop_cache()
    }

    pub fn remove(self) -> io::Result<()> {
        self.lines.drop_cache()?;
        fs::remove_file(self.path()).map_err(at("delete", self.path()))
    }

    /// Files a project's session under another.
    pub fn move_to(self, folders: &Folders, from: &str, to: &str) -> io::Result<()> {
        let moved = Self::new(folders, to, self.session_id());
        // A session that went through both projects keeps the ledger that it has there.
        if moved.path().exists() {
            return self.remove();
        }
        let mut workers = ProjectLedger::new(folders, from).state().workers;
        workers.retain(|worker| worker.session == self.session_id());
        ProjectLedger::new(folders, to)
            .append(&Vec::from_iter(workers.into_iter().map(ProjectFact::Worked)))?;
        self.lines.drop_cache()?;
        files::with_parent(moved.path(), || fs::rename(self.path(), moved.path()))
            .map_err(at("move", self.path()))
    }

    fn at(folders: &Folders, path: PathBuf) -> Self {
        Self { lines: Lines::new(folders, path), patience: LOCK_PATIENCE, loaded: OnceCell::new() }
    }
}

pub(crate) fn projects(folders: &Folders) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folders.ledgers()).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut dated: Vec<_> = entries
        .filter_map(|entry| Some((files::modified(&entry.metadata().ok()?), entry.path())))
        .collect();
    dated.sort_unstable_by(|a, b| b.cmp(a));
    dated.into_iter().map(|(_, path)| path).collect()
}

impl Fold for Session {
    type Line = Entry<IgnoredAny>;

    const CACHED_AFTER_BYTES: u64 = 32 << 10;

    fn apply(&mut self, entry: Self::Line) {
        Session::apply(self, entry);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use wont_core::place::Place;
    use wont_core::session::Fact;

    use super::*;

    #[test]
    fn snapshots_and_a_torn_line_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let ledger =
            Ledger::new(&Folders::under(folder.path(), folder.path().into()), "shop", "../odd id");
        let facts = vec![Fact::Called { call: "x".repeat(500) }];
        let entry = Redacted::new(Entry {
            at: Default::default(),
            subagent: None,
            branch: None,
            facts,
            event: None,
        });
        for calls in 1..=200 {
            ledger.append(&entry).unwrap();
            if calls % 50 == 0 {
                File::options()
                    .append(true)
                    .open(ledger.path())
                    .unwrap()
                    .write_all(b"\n{\"at\":\"19")
                    .unwrap();
            }
            assert_eq!(ledger.peek().tool_calls, calls);
        }
        assert!(
            ledger.lines.cache.exists()
                && ledger.path().starts_with(folder.path().join("sessions/shop"))
        );
    }

    #[test]
    fn files_in_a_snapshot_are_there_when_asked_for_even_if_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let ledger =
            Ledger::new(&Folders::under(folder.path(), folder.path().into()), "shop", "long");
        for number in 0..600 {
            let file = format!("/shop/src/{}.rs", number % 400);
            let place = Place::new(file.as_ref(), Some("/shop".as_ref()), true, None);
            let facts = vec![
                Fact::Read { place: place.clone() },
                Fact::Wrote { place, during: None, code: None },
            ];
            let entry =
                Entry { at: Default::default(), subagent: None, branch: None, facts, event: None };
            ledger.append(&Redacted::new(entry)).unwrap();
            if number % 250 == 0 {
                ledger.peek();
            }
        }
        let check = |session: Session| {
            assert_eq!((session.written.len(), session.read.len()), (400, 400));
            assert_eq!(session.latest_written()[0].0.path, "src/199.rs");
        };
        check(ledger.peek());
        let mut bytes = fs::read(&ledger.lines.cache).unwrap();
        let quarter = bytes.len() / 4;
        bytes[quarter..].fill(0);
        fs::write(&ledger.lines.cache, bytes).unwrap();
        check(ledger.peek());
    }
}
