//! What redacting history again needs besides its events.

use wont_core::secrets::RULES_VERSION;

use crate::database::{Database, Result};

/// The columns outside `events` that hold text from a session or a note.
const TEXT_COLUMNS: [(&str, &str); 8] = [
    ("sessions", "title"),
    ("firings", "note"),
    ("summaries", "body"),
    ("studies", "subject"),
    ("evidence", "note"),
    ("evidence", "source"),
    ("evidence", "draft"),
    ("conduct", "note"),
];

impl Database {
    /// Whether all of history has been put through this build's redaction rules, or later ones.
    pub fn has_current_redaction(&self) -> Result<bool> {
        let mut statement =
            self.connection.prepare("SELECT 1 FROM redactions WHERE version >= ?1")?;
        Ok(statement.exists([RULES_VERSION])?)
    }

    pub fn set_current_redaction(&self) -> Result<()> {
        self.connection.execute("INSERT OR IGNORE INTO redactions VALUES (?1)", [RULES_VERSION])?;
        Ok(())
    }

    /// Shows `edit` each title, draft and other text that was derived from events, and stores those
    /// that it changes.
    pub fn rewrite_derived(&self, mut edit: impl FnMut(&mut String)) -> Result<()> {
        let transaction = self.begin()?;
        for (table, column) in TEXT_COLUMNS {
            let mut select = transaction.prepare(&format!(
                "SELECT DISTINCT {column} FROM {table} WHERE {column} IS NOT NULL"
            ))?;
            let texts = select.query_map([], |row| row.get(0))?;
            for stored in texts.collect::<rusqlite::Result<Vec<String>>>()? {
                let mut text = stored.clone();
                edit(&mut text);
                if text != stored {
                    let update =
                        format!("UPDATE OR REPLACE {table} SET {column} = ?2 WHERE {column} = ?1");
                    transaction.execute(&update, (stored, text))?;
                }
            }
        }
        Ok(transaction.commit()?)
    }
}
