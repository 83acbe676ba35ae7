//! Beside a ledger lies a snapshot of the state so far, which keeps a long session as quick as a short one.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use wont_core::session::{Entry, Session, Step, Touched};

use crate::paged::{PagedFile, Pages};

/// How much of a ledger a reader folds before it leaves a new snapshot.
const SNAPSHOT_AFTER_BYTES: u64 = 32 << 10;

/// The state of the open ledger at `path`.
pub(super) fn fold(ledger: &File, path: &Path, snapshot: &Path) -> Session {
    let fits = |(offset, _): &(u64, Session)| ledger.metadata().is_ok_and(|it| it.len() >= *offset);
    let (start, mut session) = read(snapshot, path).filter(fits).unwrap_or_default();
    let end = follow(&mut session, ledger, start, u64::MAX);
    if end - start > SNAPSHOT_AFTER_BYTES {
        write(snapshot, end, &session);
    }
    session
}

/// Applies the whole lines among `most` bytes from `start`, and returns where they end.
fn follow(session: &mut Session, mut ledger: &File, start: u64, most: u64) -> u64 {
    let mut tail = Vec::new();
    let _ =
        ledger.seek(SeekFrom::Start(start)).and_then(|_| ledger.take(most).read_to_end(&mut tail));
    tail.truncate(memchr::memrchr(b'\n', &tail).map_or(0, |last| last + 1));
    let lines = tail.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
    for entry in lines.filter_map(|line| serde_json::from_slice::<Entry<IgnoredAny>>(line).ok()) {
        session.apply(entry);
    }
    start + tail.len() as u64
}

#[derive(Serialize)]
#[serde(untagged)]
enum Page<P, F> {
    Places(P),
    Files(F),
}

fn write(snapshot: &Path, offset: u64, session: &Session) {
    let Session { written, created, read, .. } = session;
    let pages = [Page::Places(&**written), Page::Files(&**created), Page::Places(&**read)];
    if let Ok(index) = postcard::to_stdvec(&(offset, session)) {
        PagedFile::create(snapshot, index, &pages, 0);
    }
}

fn read(snapshot: &Path, ledger: &Path) -> Option<(u64, Session)> {
    let PagedFile { index, pages } = PagedFile::open(snapshot, 0)?;
    let (offset, mut session): (u64, Session) = postcard::from_bytes(&index).ok()?;
    let stowed = Arc::new(Stowed { pages, ledger: ledger.into(), offset });
    session.written = stowed.touched(0, |session| session.written);
    session.created = stowed.touched(1, |session| session.created);
    session.read = stowed.touched(2, |session| session.read);
    Some((offset, session))
}

/// The part of a snapshot that is read on demand.
struct Stowed {
    pages: Pages,
    ledger: Box<Path>,
    offset: u64,
}

impl Stowed {
    /// A damaged page is made again from the ledger.
    fn touched<K>(self: &Arc<Self>, page: usize, of: fn(Session) -> Touched<K>) -> Touched<K>
    where
        K: Ord + Clone + DeserializeOwned + 'static,
    {
        let stowed = self.clone();
        Touched::after(move || {
            stowed.pages.get::<Vec<(K, Step)>>(page).unwrap_or_else(|| {
                let mut session = Session::default();
                if let Ok(ledger) = File::open(&stowed.ledger) {
                    follow(&mut session, &ledger, 0, stowed.offset);
                }
                (*of(session)).clone().into_iter().collect()
            })
        })
    }
}
