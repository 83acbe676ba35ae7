//! The SQLite file: opening, migrating, and salvaging it when it is damaged.

mod care;
mod journal;
mod salvage;
mod snapshot;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use tempfile::TempDir;
use wont_core::text::count;

pub use self::care::Condition;
use self::snapshot::Snapshot;
pub use self::snapshot::remove_stray_copies;
use crate::files::{self, at};
use crate::repairs;

/// Only ever added to. Their number is the format version, which SQLite keeps as `user_version`.
const MIGRATIONS: &[M] = &[
    M::up(include_str!("001-history.sql")),
    M::up(include_str!("002-learning.sql")),
    M::up(include_str!("003-summaries.sql")),
    M::up(include_str!("004-redaction.sql")),
];
pub const FORMAT: i64 = MIGRATIONS.len() as i64;

/// How long a write waits for another.
const PATIENCE: Duration = Duration::from_secs(30);
/// Only a checkpoint keeps others from opening the file, or else a program that is not Wont.
const PATIENCE_TO_OPEN: Duration = Duration::from_secs(8);
/// No writer keeps a reader out, so whatever does will not be gone soon.
const PATIENCE_TO_LOOK: Duration = Duration::from_millis(500);
/// A reader has another way in, and someone who waits for the answer.
const PATIENCE_TO_READ: Duration = Duration::from_secs(2);
const PAGE_BYTES: usize = 16384;

/// One connection. Threads and processes each open their own.
pub struct Database {
    pub(crate) connection: Connection,
    pub(crate) path: PathBuf,
    /// What is read in place of a file that could not be opened. It must outlive the connection.
    snapshot: Option<Arc<Snapshot>>,
}

#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    #[error(
        "{path} has format {found}, from a newer Wont (this one reads up to {FORMAT}); upgrade Wont"
    )]
    Newer { path: PathBuf, found: i64 },
    #[error(transparent)]
    File(#[from] io::Error),
    #[error("the database failed: {0}{hint}", hint = hint(.0))]
    Sqlite(rusqlite::Error),
    #[error("cannot upgrade the database: {0}")]
    Migration(rusqlite_migration::Error),
    #[error("the database is in use; try again when other Wont commands have ended")]
    InUse,
    #[error("{0}")]
    Unwritable(String),
}

// By hand, since `#[from]` would make the cause a source too, and it would be printed twice.
impl From<rusqlite::Error> for DatabaseError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<rusqlite_migration::Error> for DatabaseError {
    fn from(error: rusqlite_migration::Error) -> Self {
        Self::Migration(error)
    }
}

pub type Result<T> = std::result::Result<T, DatabaseError>;

impl Database {
    /// Creates or upgrades the file as needed. One that cannot be read is salvaged, and set aside.
    pub fn open(path: &Path) -> Result<Self> {
        let database = Self::open_within(path, PATIENCE_TO_OPEN)?;
        database.set_patience(PATIENCE).map(|()| database)
    }

    /// The same, but a file that is locked, or on a full or read-only disk, is read as it stands.
    pub fn open_to_read(path: &Path) -> Result<Self> {
        Self::open_within(path, PATIENCE_TO_READ).or_else(|error| match error {
            DatabaseError::Sqlite(_) => Snapshot::take(path, &error)
                .and_then(|snapshot| Self::of_snapshot(path, Arc::new(snapshot)))
                .map_err(|_| error),
            _ => Err(error),
        })
    }

    /// Makes more connections like this one, for other threads.
    pub fn opener(&self) -> impl Fn() -> Result<Self> + Sync + use<> {
        let (path, snapshot) = (self.path.clone(), self.snapshot.clone());
        move || match &snapshot {
            Some(snapshot) => Self::of_snapshot(&path, Arc::clone(snapshot)),
            None => Self::open(&path),
        }
    }

    pub fn set_patience(&self, patience: Duration) -> Result<()> {
        Ok(self.connection.busy_timeout(patience)?)
    }

    /// Checks every page, and if one is bad keeps the file at the path returned. All that could
    /// still be read takes its place. After a failure or a kill it is where it was, for another try.
    pub fn set_aside_if_damaged(path: &Path) -> Result<Option<PathBuf>> {
        let _lock = lock(path)?;
        // Another process may have been here first.
        if !path.exists() || is_sound(path)? {
            return Ok(None);
        }
        let folder = path.parent().unwrap_or(path);
        let scratch = TempDir::with_prefix_in(files::TEMPORARY, folder)?;
        let (salvaged, events) = salvage::salvage(path, scratch.path())?;
        let aside = repairs::aside(path);
        files::copy_atomic(&aside, File::open(path)?)?;
        // The log goes first: left behind, it would be played into the new file.
        for suffix in ["-wal", "-shm", "-journal"] {
            let part = with_suffix(path, suffix);
            if part.exists() {
                fs::rename(&part, with_suffix(&aside, suffix)).map_err(at("set aside", &part))?;
            }
        }
        fs::rename(salvaged, path).map_err(at("replace", path))?;
        let told = format!(
            "found its database damaged, and saved {}. The original is kept as {}.",
            count(events as usize, "event"),
            aside.display()
        );
        repairs::record(folder, &told);
        Ok(Some(aside))
    }

    /// Rewrites the file and empties the log, so that no deleted row lingers in either.
    pub fn scrub(&self) -> Result<()> {
        self.connection.execute_batch("VACUUM")?;
        self.empty_log()
    }

    /// A transaction that has the right to write from its start, and so waits its turn for it.
    pub(crate) fn begin(&self) -> Result<Transaction<'_>> {
        if let Some(snapshot) = &self.snapshot {
            return Err(DatabaseError::Unwritable(snapshot.obstacle.clone()));
        }
        Ok(Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?)
    }

    fn open_within(path: &Path, patience: Duration) -> Result<Self> {
        match Self::connect_within(path, patience) {
            Err(error) if error.is_damage() => {
                Self::set_aside_if_damaged(path)?;
                Self::connect_within(path, patience)
            }
            opened => opened,
        }
    }

    fn of_snapshot(path: &Path, snapshot: Arc<Snapshot>) -> Result<Self> {
        let connection = snapshot.connect()?;
        match format_of(&connection)? {
            FORMAT => Ok(Self { connection, path: path.into(), snapshot: Some(snapshot) }),
            _ => Err(DatabaseError::Unwritable(snapshot.obstacle.clone())),
        }
    }

    fn connect(path: &Path) -> Result<Self> {
        Self::connect_within(path, PATIENCE)
    }

    fn connect_within(path: &Path, patience: Duration) -> Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))
            .map_err(at("make the folder of", path))?;
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(patience)?;
        let found = format_of(&connection)?;
        if found > FORMAT {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            return Err(DatabaseError::Newer { path: path.into(), found });
        }
        let disk = journal::Disk::of(path);
        if found < FORMAT || journal::is_unsafe_on(disk, &connection)? {
            // SQLite does not wait its turn when it changes the journal mode.
            let _lock = lock(path)?;
            connection.execute_batch(&format!("PRAGMA page_size = {PAGE_BYTES}"))?;
            journal::choose(disk, &connection)?;
            Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
        }
        journal::set_syncing(&connection)?;
        connection.execute_batch("PRAGMA foreign_keys = ON")?;
        Ok(Self { connection, path: path.into(), snapshot: None })
    }
}

impl DatabaseError {
    /// Whether the file itself is bad, so that [`Database::set_aside_if_damaged`] is the fix.
    pub fn is_damage(&self) -> bool {
        let (Self::Sqlite(error)
        | Self::Migration(rusqlite_migration::Error::RusqliteError { err: error, .. })) = self
        else {
            return false;
        };
        matches!(
            error.sqlite_error_code(),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
        )
    }
}

/// SQLite says "disk I/O error" where it has no room for the files beside the database.
fn hint(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => {
            " (is the disk full, or read-only?)"
        }
        _ => "",
    }
}

fn format_of(connection: &Connection) -> Result<i64> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

fn connect_as_is(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE_TO_LOOK)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

fn is_sound(path: &Path) -> Result<bool> {
    match connect_as_is(path)?
        .query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
        .map_err(DatabaseError::from)
    {
        Err(error) if error.is_damage() => Ok(false),
        verdict => Ok(verdict? == "ok"),
    }
}

fn lock(database: &Path) -> Result<File> {
    let path = with_suffix(database, ".lock");
    Ok(files::lock(&path, PATIENCE)?)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
