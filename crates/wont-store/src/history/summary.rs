//! The summaries that health is computed from.

use rusqlite::OptionalExtension;
use wont_core::health::Summary;
use wont_core::redacted::Redacted;

use super::StoredSession;
use crate::database::{Database, Result};

impl Database {
    /// The summary last kept, and whether the session is as it was then.
    pub fn summary(&self, session: &StoredSession) -> Result<Option<(Summary, bool)>> {
        let query = "SELECT body, summaries.revision FROM summaries JOIN sessions ON key = session WHERE id = ?1";
        let row = self
            .connection
            .prepare_cached(query)?
            .query_row([&session.id], |row| Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?)))
            .optional()?;
        Ok(row.and_then(|(body, revision)| {
            Some((serde_json::from_str(&body).ok()?, revision.cast_unsigned() == session.revision))
        }))
    }

    pub fn keep_summary(&self, session: &StoredSession, summary: &Redacted<Summary>) -> Result<()> {
        let body = serde_json::to_string(summary).map_err(std::io::Error::from)?;
        self.connection
            .prepare_cached(
                "INSERT OR REPLACE INTO summaries SELECT key, ?2, ?3 FROM sessions WHERE id = ?1",
            )?
            .execute((&session.id, session.revision.cast_signed(), body))?;
        Ok(())
    }
}
