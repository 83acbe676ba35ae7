//! Reading a database that cannot be opened in place: it is locked, or its disk is read-only or full.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::TempDir;

use super::{DatabaseError, Result, with_suffix};
use crate::files;

/// The file itself, and those that may hold a part of what is committed.
const PARTS: [&str; 3] = ["", "-wal", "-journal"];
const COPY: &str = "copy";
const TRIES: usize = 3;

pub(super) struct Snapshot {
    /// Why the file itself could not be opened.
    pub(super) obstacle: String,
    source: Source,
}

enum Source {
    /// A private copy, with its log.
    Copy(TempDir),
    /// The file itself, read without locks. That is only right while nobody can change it.
    Immutable(PathBuf),
}

impl Snapshot {
    pub(super) fn take(path: &Path, obstacle: &DatabaseError) -> Result<Self> {
        let beside = path.parent().unwrap_or(path);
        let source = match copy(path, beside).or_else(|_| copy(path, &env::temp_dir())) {
            Ok(Some(folder)) => Source::Copy(folder),
            Ok(None) => return Err(DatabaseError::InUse),
            // With no room for a copy there is none for a writer, and a backup must still work.
            Err(_) if !is_locked(obstacle) && !has_log(path) => Source::Immutable(path.into()),
            Err(error) => return Err(error.into()),
        };
        Ok(Self { obstacle: obstacle.to_string(), source })
    }

    pub(super) fn connect(&self) -> Result<Connection> {
        match &self.source {
            Source::Copy(folder) => Ok(Connection::open(folder.path().join(COPY))?),
            Source::Immutable(path) => {
                let escape = |byte: &u8| format!("%{byte:02x}");
                let name: String = path.as_os_str().as_encoded_bytes().iter().map(escape).collect();
                let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
                Ok(Connection::open_with_flags(format!("file:{name}?immutable=1"), flags)?)
            }
        }
    }
}

/// Copies the database into a new folder in `parent`. `None` if it changed during every try.
fn copy(path: &Path, parent: &Path) -> io::Result<Option<TempDir>> {
    for _ in 0..TRIES {
        let folder = TempDir::with_prefix_in(prefix(path), parent)?;
        let copy = folder.path().join(COPY);
        let before = stamps(path);
        fs::copy(path, &copy)?;
        for suffix in &PARTS[1..] {
            files::if_there(fs::copy(with_suffix(path, suffix), with_suffix(&copy, suffix)))?;
        }
        if stamps(path) == before {
            // SQLite needs room to play the log into the copy, so that is part of making it.
            let connection = Connection::open(&copy).map_err(io::Error::other)?;
            connection.execute_batch("PRAGMA journal_mode = DELETE").map_err(io::Error::other)?;
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

/// The temp folder is shared, so a copy's name says which database it is of.
fn prefix(path: &Path) -> String {
    format!("{}{}-", files::TEMPORARY, files::digest(path.as_os_str().as_encoded_bytes()))
}

/// Removes the copies of a database that killed readers left in the temp folder.
pub fn remove_stray_copies(path: &Path) -> io::Result<()> {
    let prefix = prefix(path);
    let entries = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
    let mut copies = entries.filter(|it| it.file_name().to_string_lossy().starts_with(&prefix));
    copies.try_for_each(|copy| files::remove_folder(&copy.path()))
}

fn stamps(path: &Path) -> [Option<(u64, SystemTime)>; 3] {
    PARTS.map(|suffix| {
        let metadata = with_suffix(path, suffix).metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    })
}

fn has_log(path: &Path) -> bool {
    stamps(path)[1..].iter().flatten().any(|(length, _)| *length > 0)
}

fn is_locked(error: &DatabaseError) -> bool {
    let DatabaseError::Sqlite(error) = error else { return false };
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_databases_stray_copies_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["a.db", "b.db"].map(|name| {
            let path = folder.path().join(name);
            fs::write(&path, "").unwrap();
            copy(&path, &env::temp_dir()).unwrap().unwrap()
        });
        remove_stray_copies(&folder.path().join("a.db")).unwrap();
        assert_eq!((own.path().exists(), other.path().exists()), (false, true));
    }
}
