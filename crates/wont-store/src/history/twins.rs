//! Two copies of one prompt or reply, of which one hides more than the other. A hook and a
//! transcript need not know of the same secrets, and a backup may be older than the rules.

use rusqlite::Connection;
use wont_core::event::{Event, EventKind};
use wont_core::secrets::MARKER;

use super::Entry;
use crate::database::Result;

/// How far apart in milliseconds a hook and a transcript may put one event.
const DRIFT: i64 = 5 * 60 * 1000;

/// The stored event that meets `condition`, in which `?4` is the entry's body, and that says what
/// `entry` says but for what is hidden.
pub(super) fn redacted_otherwise(
    connection: &Connection,
    session: i64,
    entry: &Entry,
    condition: &str,
) -> Result<Option<i64>> {
    if entry.is_call {
        return Ok(None);
    }
    // Few entries have a marker, so for those the whole session is searched.
    let (drift, part) =
        if entry.body.contains(MARKER) { (i64::MAX / 2, "") } else { (DRIFT, MARKER) };
    let mut statement = connection.prepare_cached(&format!(
        "SELECT key, body FROM events INDEXED BY events_in_order
         WHERE session = ?1 AND at BETWEEN ?2 - ?3 AND ?2 + ?3
           AND CASE WHEN origin IS NULL OR ?6 THEN instr(body, ?5) END AND {condition}
         ORDER BY abs(at - ?2)"
    ))?;
    let (at, is_live) = (entry.at.as_millisecond(), entry.origin.is_none());
    let mut rows = statement.query((session, at, drift, &entry.body, part, is_live))?;
    let mut own = None;
    while let Some(row) = rows.next()? {
        let Some((is_prompt, text)) = own.get_or_insert_with(|| words(entry.body.as_bytes()))
        else {
            break;
        };
        let stored = words(row.get_ref(1)?.as_bytes().unwrap_or_default());
        if let Some((_, stored)) = stored.filter(|(kind, _)| kind == is_prompt)
            && (hides_parts_of(text, &stored) || hides_parts_of(&stored, text))
        {
            return Ok(Some(row.get(0)?));
        }
    }
    Ok(None)
}

/// Compares the number of markers in the entry with that in the stored event.
pub(super) fn hides_more(
    connection: &Connection,
    key: i64,
    entry: &Entry,
) -> Result<std::cmp::Ordering> {
    let stored: String = connection
        .prepare_cached("SELECT body FROM events WHERE key = ?1")?
        .query_row([key], |row| row.get(0))?;
    Ok(entry.body.matches(MARKER).count().cmp(&stored.matches(MARKER).count()))
}

/// Whether it is a prompt and not a reply, and its text.
fn words(body: &[u8]) -> Option<(bool, String)> {
    match serde_json::from_slice::<Event>(body).ok()?.kind {
        EventKind::Prompt { text } => Some((true, text.trim().to_owned())),
        EventKind::Reply { text } | EventKind::Stop { reply: text, .. } => {
            Some((false, text.trim().to_owned()))
        }
        _ => None,
    }
}

/// Whether `hidden` is `whole` with markers in place of some of its words.
fn hides_parts_of(hidden: &str, whole: &str) -> bool {
    let Some((first, later)) = hidden.split_once(MARKER) else { return false };
    let (middle, last) = later.rsplit_once(MARKER).unwrap_or(("", later));
    let Some(mut rest) = whole.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else {
        return false;
    };
    // A marker at the start or the end could stand for any text at all.
    if rest.split_whitespace().count() > middle.split_whitespace().count() + 4 {
        return false;
    }
    for piece in middle.split(MARKER) {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}
