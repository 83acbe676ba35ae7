//! The SQLite file in which OpenCode keeps every session. It is only ever read. The path `STORE/ID`
//! names a main session in it, together with its subagents.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use super::session::{Header, Session};

pub const NEWER_SESSIONS: &str =
    "some sessions are in a form that this Wont does not know; a newer Wont may read them";

const SIGNATURE: [u8; 16] = *b"SQLite format 3\0";
/// The client keeps readers out only while it opens or closes the store.
const PATIENCE: Duration = Duration::from_secs(2);

/// The session `?1` and all that descend from it.
const FAMILY: &str = "WITH RECURSIVE family (id, root) AS (
    SELECT id, id FROM session WHERE id = ?1
    UNION SELECT session.id, root FROM session JOIN family ON parent_id = family.id)";

/// A message is written again when its step ends, so only the latest parts can change unnoticed,
/// and the rest, which are most of the file, are counted from an index.
const REVISION: &str = "
    SELECT sum((SELECT count(*) FROM part WHERE session_id = session.id)),
        sum(time_updated
            + (SELECT coalesce(sum(time_updated), 0) FROM message WHERE session_id = session.id)
            + (SELECT coalesce(sum(time_updated), 0) FROM (
                SELECT time_updated FROM part WHERE session_id = session.id ORDER BY rowid DESC LIMIT 16)))
    FROM family CROSS JOIN session USING (id)";

pub struct Listing {
    pub sessions: Vec<ListedSession>,
    pub has_newer_sessions: bool,
}

pub struct ListedSession {
    pub id: String,
    pub folder: PathBuf,
    pub created: SystemTime,
    pub parts: u64,
    /// Together with `parts`, differs after each change.
    pub revision: i64,
}

/// Each release channel has its own, such as `opencode-dev.db`.
pub fn is_named_like_one(file: &Path) -> bool {
    let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.starts_with("opencode") && name.ends_with(".db")
}

/// Only a file whose name does not tell is opened.
pub fn is_one(file: &Path) -> bool {
    if file.extension().is_some_and(|end| end == "jsonl" || end == "json" || end == "zst") {
        return false;
    }
    let mut start = [0; SIGNATURE.len()];
    is_named_like_one(file)
        || (File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
            && start == SIGNATURE)
}

/// The write-ahead log, which takes the changes while the client runs.
pub fn log_of(store: &Path) -> PathBuf {
    let mut name = store.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// The store and the session's id, if `path` names a session in one.
pub fn holding(path: &Path) -> Option<(&Path, &str)> {
    Some((path.parent().filter(|parent| parent.is_file())?, path.file_name()?.to_str()?))
}

/// The main sessions. One whose parent was deleted counts as such.
pub fn list(store: &Path) -> io::Result<Listing> {
    query(store, |connection| {
        let mut revision = connection.prepare(&format!("{FAMILY} {REVISION}"))?;
        let mut roots = connection.prepare(
            "SELECT id, directory, time_created FROM session
             WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM session)",
        )?;
        let sessions = roots.query_map([], |row| {
            let id: String = row.get(0)?;
            let (parts, revision): (i64, i64) =
                revision.query_row([&id], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let age = Duration::from_millis(row.get::<_, i64>(2)?.unsigned_abs());
            let created = SystemTime::UNIX_EPOCH.checked_add(age).unwrap_or(SystemTime::UNIX_EPOCH);
            let folder = text(row, 1)?.into();
            Ok(ListedSession { id, folder, created, parts: parts.unsigned_abs(), revision })
        })?;
        let sessions = sessions.collect::<rusqlite::Result<_>>()?;
        // The client is moving to this table, which earlier stores lack.
        let newer = connection.prepare(
            "SELECT 1 FROM session_message AS newer WHERE type = 'user'
             AND NOT EXISTS (SELECT 1 FROM message WHERE session_id = newer.session_id)",
        );
        Ok(Listing {
            sessions,
            has_newer_sessions: newer.and_then(|mut it| it.exists([])) == Ok(true),
        })
    })
}

pub(crate) fn read(store: &Path, root: &str) -> io::Result<Session> {
    query(store, |connection| {
        let mut members = connection.prepare(&format!(
            "{FAMILY} SELECT id, directory, title FROM family CROSS JOIN session USING (id)
             ORDER BY id != root, time_created"
        ))?;
        let mut messages = connection.prepare(
            "SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id",
        )?;
        let mut parts =
            connection.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
        let mut session = Session::default();
        let mut members = members.query([root])?;
        while let Some(member) = members.next()? {
            let (id, folder, title) = (text(member, 0)?, text(member, 1)?, text(member, 2)?);
            let mut messages = messages.query([&id])?;
            let mut speaker = session.begin(Header { id, root: root.to_owned(), folder, title });
            while let Some(message) = messages.next()? {
                let parts = parts.query_map([text(message, 0)?], |part| text(part, 0))?;
                speaker.message(&text(message, 1)?, &parts.collect::<rusqlite::Result<Vec<_>>>()?);
            }
        }
        Ok(session)
    })
}

fn text(row: &Row, column: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

/// Runs `read` on one state of the store, and keeps no writer waiting.
fn query<T>(store: &Path, read: impl Fn(&Connection) -> rusqlite::Result<T>) -> io::Result<T> {
    let attempt = |options: &str| {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let mut connection =
            Connection::open_with_flags(format!("{}?{options}", uri(store)), flags)?;
        connection.busy_timeout(PATIENCE)?;
        let snapshot = connection.transaction()?;
        read(&snapshot)
    };
    // Without a log no client has it open. SQLite would make a log and leave it there, or fail in
    // a folder that cannot be written, unless it is promised that the file will not change.
    if !log_of(store).exists() {
        let stamp = || store.metadata().and_then(|it| Ok((it.len(), it.modified()?)));
        let before = stamp()?;
        let outcome = attempt("immutable=1");
        if stamp()? == before {
            return outcome.map_err(explain);
        }
    }
    attempt("mode=ro").map_err(explain)
}

fn uri(store: &Path) -> String {
    let path = store.to_string_lossy().replace('%', "%25");
    format!("file:{}", path.replace('?', "%3F").replace('#', "%23"))
}

fn explain(error: rusqlite::Error) -> io::Error {
    let cause = match &error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        error => error.to_string(),
    };
    let meaning = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => "OpenCode's store is damaged",
        Some(ErrorCode::Unknown) | None => {
            "this is not an OpenCode store of a form that this Wont knows; a newer Wont may read it"
        }
        Some(_) => "OpenCode's store cannot be read now",
    };
    io::Error::other(format!("{meaning} ({cause})"))
}
