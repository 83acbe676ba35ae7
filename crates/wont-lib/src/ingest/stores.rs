//! A client's store of many sessions, taken as a folder with a transcript for each. The store has a
//! bookmark of its own, so that one which has not changed is not opened.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use wont_agents::transcript::store;
use wont_store::Database;
use wont_store::history::{Bookmark, Purged, Stamp};

use super::Request;
use super::transcripts::Source;
use crate::app::App;

/// A store that is read once all of these sessions are.
pub struct ListedStore {
    path: PathBuf,
    stamp: Stamp,
    sessions: Vec<Source>,
}

/// Replaces each store among `found` by its sessions, or by nothing if it has not changed.
pub fn expand(
    app: &App,
    request: &Request,
    found: &mut Vec<Source>,
    bookmarks: &HashMap<PathBuf, Bookmark>,
    troubles: &mut Vec<String>,
) -> Vec<ListedStore> {
    let stores: Vec<_> = found.extract_if(.., |source| store::is_one(&source.path)).collect();
    let mut listed = Vec::new();
    for Source { path, mut stamp, .. } in stores {
        if let Ok(log) = store::log_of(&path).metadata().map(|log| Stamp::of(&log)) {
            stamp = Stamp { size: stamp.size + log.size, modified: stamp.modified ^ log.modified };
        }
        let is_read = bookmarks.get(&path).is_some_and(|bookmark| bookmark.stamp == stamp);
        if is_read && request.project.is_none() {
            continue;
        }
        let listing = match store::list(&path) {
            Ok(listing) => listing,
            Err(error) => {
                troubles.push(format!("{}: {error}", path.display()));
                continue;
            }
        };
        let mut sessions = Vec::new();
        for session in listing.sessions {
            let source = Source {
                path: path.join(&session.id),
                born: Some(session.created),
                stamp: Stamp { size: session.parts, modified: session.revision },
                start: 0,
            };
            // It would get no bookmark, and so be decoded whole each time.
            if !app.excludes_folder(&session.folder) {
                found.push(source.clone());
            }
            sessions.push(source);
        }
        if listing.has_newer_sessions {
            troubles.push(format!("{}: {}", path.display(), store::NEWER_SESSIONS));
        } else {
            listed.push(ListedStore { path, stamp, sessions });
        }
    }
    listed
}

/// A store with a session that was excluded or could not be read is listed again next time.
pub fn mark_read(database: &mut Database, stores: &[ListedStore], purged: &Purged) -> Result<()> {
    for store in stores {
        let bookmarks = database.bookmarks()?;
        let is_read =
            |it: &Source| bookmarks.get(&it.path).is_some_and(|mark| mark.stamp == it.stamp);
        if store.sessions.iter().all(is_read) {
            database.add(&[], Some(&Bookmark::new(&store.path, store.stamp, 0)?), purged)?;
        }
    }
    Ok(())
}
