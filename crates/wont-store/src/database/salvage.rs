//! Copies what can still be read of a damaged database into a new one.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::{Database, PAGE_BYTES, Result, with_suffix};

/// Far more rows than any table has.
const LAST_ROW: i64 = 1 << 40;
/// Where SQLite's header says how many pages there are. Zero makes it go by the file's size.
const PAGE_COUNT: std::ops::Range<usize> = 28..32;

/// Returns a new database in `scratch`, and how many events it has. `damaged` stays as it is.
pub(super) fn salvage(damaged: &Path, scratch: &Path) -> Result<(PathBuf, u32)> {
    let [copy, new] = ["copy", "new"].map(|name| scratch.join(name));
    fs::copy(damaged, &copy)?;
    // There is a log only after a crash, or while another process has the file open.
    let _ = fs::copy(with_suffix(damaged, "-wal"), with_suffix(&copy, "-wal"));
    let first_pages = first_pages(&scratch.join("blank"))?;

    let Database { mut connection, .. } = Database::connect(&new)?;
    connection.execute_batch("PRAGMA foreign_keys = OFF")?;
    let transaction = connection.transaction()?;
    if copy_tables(&copy, &transaction).is_err() {
        for page in first_pages {
            File::options().write(true).open(&copy)?.write_all(&page)?;
            let _ = copy_tables(&copy, &transaction);
        }
    }
    transaction.execute_batch(include_str!("salvage.sql"))?;
    drop_orphans(&transaction)?;
    let events = transaction.query_row("SELECT count(*) FROM events", [], |row| row.get(0))?;
    transaction.commit()?;
    connection.close().map_err(|(_, error)| error)?;
    Ok((new, events))
}

/// The first page says where each table begins. One that is lost is like that of a new file, or of
/// a vacuumed one.
fn first_pages(blank: &Path) -> Result<[Vec<u8>; 2]> {
    let after = |statement| -> Result<Vec<u8>> {
        Database::connect(blank)?.connection.execute_batch(statement)?;
        let mut page = fs::read(blank)?;
        page.truncate(PAGE_BYTES);
        page[PAGE_COUNT].fill(0);
        Ok(page)
    };
    Ok([after("")?, after("VACUUM")?])
}

/// An error means that the old file does not say where its events are.
fn copy_tables(old: &Path, new: &Connection) -> Result<()> {
    let old = Connection::open(old)?;
    // Otherwise a file that was cut short is refused whole.
    old.execute_batch("PRAGMA writable_schema = ON")?;
    // Without its bookmarks every transcript and ledger is read again, which fills the gaps.
    let query = "SELECT name, wr FROM pragma_table_list
                 WHERE schema = 'main' AND name NOT LIKE 'sqlite%' AND name != 'sources'";
    let mut tables = new.prepare(query)?;
    for table in
        tables.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, bool>(1)?)))?
    {
        let (name, has_no_rowid) = table?;
        let table = Table { name: &name, old: &old, new };
        if has_no_rowid { _ = table.copy("0", "") } else { table.copy_around_gaps() }
    }
    Ok(old.prepare("SELECT body FROM events").map(drop)?)
}

struct Table<'a> {
    name: &'a str,
    old: &'a Connection,
    new: &'a Connection,
}

impl Table<'_> {
    /// Past a bad page it tries ever longer leaps, and from where it lands also reads backwards.
    fn copy_around_gaps(&self) {
        let (mut reached, mut leap) = (0, 0);
        while reached + leap < LAST_ROW {
            let from = reached + leap;
            let (last, is_end) =
                self.copy("rowid", &format!("WHERE rowid > {from} ORDER BY rowid"));
            if leap > 0 && (is_end || last.is_some()) {
                self.copy(
                    "rowid",
                    &format!("WHERE rowid > {reached} AND rowid <= {from} ORDER BY rowid DESC"),
                );
            }
            match last.filter(|last| (from + 1..LAST_ROW).contains(last)) {
                _ if is_end => return,
                Some(last) => (reached, leap) = (last, 1),
                None => leap += 1 + leap / 16,
            }
        }
    }

    /// Copies rows until one cannot be read. Returns the last one's `key`, and whether they were
    /// all.
    fn copy(&self, key: &str, clauses: &str) -> (Option<i64>, bool) {
        let mut last = None;
        let mut copy = || -> rusqlite::Result<()> {
            let mut select =
                self.old.prepare(&format!("SELECT {key}, * FROM {} {clauses}", self.name))?;
            let columns = 1..select.column_count();
            let marks = vec!["?"; columns.len()].join(", ");
            let mut insert =
                self.new.prepare_cached(&format!("INSERT INTO {} VALUES ({marks})", self.name))?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                last = Some(row.get(0)?);
                let value = |column| Value::try_from(row.get_ref(column).ok()?).ok();
                // The table's own constraints turn away a row that is garbled, or copied already.
                if let Some(values) = columns.clone().map(value).collect::<Option<Vec<_>>>() {
                    let _ = insert.execute(params_from_iter(values));
                }
            }
            Ok(())
        };
        let is_end = copy().is_ok();
        (last, is_end)
    }
}

fn drop_orphans(connection: &Connection) -> Result<()> {
    let mut query = connection.prepare(r#"SELECT "table", rowid FROM pragma_foreign_key_check"#)?;
    let orphans =
        query.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, Option<i64>>(1)?)))?;
    for (table, row) in orphans.collect::<rusqlite::Result<Vec<_>>>()? {
        if let Some(row) = row {
            connection.execute(&format!("DELETE FROM {table} WHERE rowid = ?1"), [row])?;
        }
    }
    Ok(())
}
