//! A session's ledger: an append-only file of JSON lines, so that a tool hook needs no database
//! and a killed session leaves all that it did.

mod rewrite;
mod snapshot;

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use wont_core::redacted::Redacted;
use wont_core::session::{Entry, Session};

use crate::Folders;
use crate::files::{self, at, digest};

const LOCK_PATIENCE: Duration = Duration::from_millis(500);
const EXTENSION: &str = "jsonl";

#[derive(Debug)]
pub struct Ledger {
    path: PathBuf,
    /// The state, and the lock that keeps parallel hooks from telling one note twice.
    loaded: OnceCell<(Session, Option<File>)>,
}

impl Ledger {
    pub fn new(folders: &Folders, project: &str, session: &str) -> Self {
        let is_plain = (1..100).contains(&session.len())
            && session.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        let name = if is_plain { session.to_owned() } else { digest(session) };
        Self::at(folders.ledgers().join(project).join(name).with_extension(EXTENSION))
    }

    /// A project's ledgers, the most recently written first.
    pub fn all_of(folders: &Folders, project: &str) -> Vec<Self> {
        let all = newest_first(&folders.ledgers().join(project)).into_iter();
        all.filter(|path| path.extension().is_some_and(|end| end == EXTENSION))
            .map(Self::at)
            .collect()
    }

    /// The sessions that changed something on a branch, the latest first, each with its client's process.
    pub fn worked_on(
        folders: &Folders,
        project: &str,
        branch: &str,
    ) -> impl Iterator<Item = (Self, Option<u32>)> + use<> {
        let ledgers = folders.ledgers().join(project);
        newest_first(&branch_folder(&ledgers, branch)).into_iter().map(move |mark| {
            let client = client_in(&mark);
            (
                Self::at(
                    ledgers.join(mark.file_name().unwrap_or_default()).with_extension(EXTENSION),
                ),
                client,
            )
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn session_id(&self) -> &str {
        self.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The state as it was when first asked for. From then on the ledger is locked against other readers.
    pub fn session(&self) -> &Session {
        let load = || {
            let Ok(file) = File::open(&self.path) else { return (Session::default(), None) };
            // A hook that waited any longer would stall the agent; at worst a note is told twice.
            let _ =
                files::lock_open(&file, if cfg!(windows) { Duration::ZERO } else { LOCK_PATIENCE });
            // On Windows a lock would shut out appends as well.
            (self.fold(&file), Some(file).filter(|_| cfg!(unix)))
        };
        &self.loaded.get_or_init(load).0
    }

    /// The state, for a reader that decides nothing on the session's behalf.
    pub fn peek(&self) -> Session {
        File::open(&self.path).map(|file| self.fold(&file)).unwrap_or_default()
    }

    pub fn append(&self, entry: &Redacted<Entry>) -> io::Result<()> {
        // One write, on a line of its own even after one that a kill cut short.
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, entry)?;
        line.push(b'\n');
        let file = files::with_parent(&self.path, || {
            File::options().create(true).append(true).open(&self.path)
        });
        file.and_then(|mut file| file.write_all(&line)).map_err(at("write", &self.path))
    }

    /// Makes the session findable by [`Self::worked_on`].
    pub fn mark_work(&self, branch: &str, client: Option<u32>) -> io::Result<()> {
        let mark = self.mark(branch);
        // Overwritten in place, since a file that is truncated first gets flushed on closing.
        let open = || File::options().create(true).write(true).truncate(false).open(&mark);
        let process = client.map(|process| format!("{process:010}")).unwrap_or_default();
        files::with_parent(&mark, open)
            .and_then(|mut file| file.write_all(format!("{process:10}").as_bytes()))
            .map_err(at("write", &mark))
    }

    /// The client's process, if the session changed something on that branch.
    pub fn client_on(&self, branch: &str) -> Option<u32> {
        client_in(&self.mark(branch))
    }

    /// Makes a change that does not move the session to the front of [`Self::all_of`].
    pub fn keeping_its_date(&self, change: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let date = self
            .path
            .metadata()
            .and_then(|file| file.modified())
            .map_err(at("read", &self.path))?;
        change()?;
        File::options().write(true).open(&self.path).and_then(|file| file.set_modified(date))
    }

    /// Rewrites the ledger of a session that has ended with its facts alone.
    pub fn drop_events(&self) -> io::Result<()> {
        let mut facts = Vec::new();
        for line in io::BufRead::split(io::BufReader::new(File::open(&self.path)?), b'\n') {
            if let Ok(entry) = serde_json::from_slice::<Entry>(&line?) {
                serde_json::to_writer(&mut facts, &Entry { event: None, ..entry })?;
                facts.push(b'\n');
            }
        }
        files::write_atomic(&self.path, &facts)?;
        let _ = fs::remove_file(self.snapshot());
        Ok(())
    }

    /// Deletes the ledger with all that was derived from it.
    pub fn remove(self) -> io::Result<()> {
        let branches =
            fs::read_dir(self.path.with_file_name("branches")).into_iter().flatten().flatten();
        for derived in
            branches.map(|branch| branch.path().join(self.session_id())).chain([self.snapshot()])
        {
            let _ = fs::remove_file(derived);
        }
        fs::remove_file(&self.path).map_err(at("delete", &self.path))
    }

    /// Files the session under another project, with the marks of its branches.
    pub fn move_to(self, folders: &Folders, project: &str) -> io::Result<()> {
        let moved = Self::new(folders, project, self.session_id());
        // A session that went through both projects keeps the ledger that it has there.
        if !moved.path.exists() {
            let rename = |from: &Path, to: &Path| {
                files::with_parent(to, || fs::rename(from, to)).map_err(at("move", from))
            };
            let branches = fs::read_dir(self.path.with_file_name("branches"));
            for branch in branches.into_iter().flatten().flatten() {
                let mark = branch.path().join(self.session_id());
                if mark.exists() {
                    let folder = moved.path.with_file_name("branches").join(branch.file_name());
                    rename(&mark, &folder.join(self.session_id()))?;
                }
            }
            files::remove_file(&self.snapshot())?;
            return rename(&self.path, &moved.path);
        }
        self.remove()
    }

    fn at(path: PathBuf) -> Self {
        Self { path, loaded: OnceCell::new() }
    }

    fn mark(&self, branch: &str) -> PathBuf {
        branch_folder(self.path.parent().unwrap_or(&self.path), branch).join(self.session_id())
    }

    fn snapshot(&self) -> PathBuf {
        self.path.with_extension("state")
    }

    fn fold(&self, file: &File) -> Session {
        snapshot::fold(file, &self.path, &self.snapshot())
    }
}

fn client_in(mark: &Path) -> Option<u32> {
    fs::read_to_string(mark).ok()?.parse().ok()
}

fn branch_folder(ledgers: &Path, branch: &str) -> PathBuf {
    ledgers.join("branches").join(digest(branch))
}

fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut dated: Vec<_> = entries
        .filter_map(|entry| Some((files::modified(&entry.metadata().ok()?), entry.path())))
        .collect();
    dated.sort_unstable_by(|a, b| b.cmp(a));
    dated.into_iter().map(|(_, path)| path).collect()
}

#[cfg(test)]
mod tests {
    use wont_core::session::Fact;
    use wont_core::world::Place;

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
            ledger.snapshot().exists()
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
            let facts =
                vec![Fact::Read { place: place.clone() }, Fact::Wrote { place, during: None }];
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
        let mut bytes = fs::read(ledger.snapshot()).unwrap();
        let quarter = bytes.len() / 4;
        bytes[quarter..].fill(0);
        fs::write(ledger.snapshot(), bytes).unwrap();
        check(ledger.peek());
    }
}
