//! Learning a session's secrets from its transcripts, ahead of storing anything. They are held in
//! memory only.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use wont_agents::transcript::{self, Item};
use wont_core::redacted::Redacted;
use wont_core::secrets::SecretHashes;
use wont_store::Database;
use wont_store::history::Bookmark;

use super::pipeline;
use super::transcripts::{self, SeenSecrets, Source};
use crate::app::App;

/// An agent and its subagents have a file each, and one may repeat what another saw.
pub fn learn_across_files(
    found: &[Source],
    changed: &[Source],
    bookmarks: &HashMap<PathBuf, Bookmark>,
) -> Result<SeenSecrets> {
    let with_subagents: HashSet<_> =
        found.iter().filter(|it| it.family() != it.session()).map(Source::family).collect();
    let due: HashSet<_> =
        changed.iter().map(Source::family).filter(|it| with_subagents.contains(it)).collect();
    let from_bookmark = |source: &Source| Source {
        start: bookmarks.get(&source.path).map_or(0, Bookmark::resume),
        ..source.clone()
    };
    let members = found.iter().filter(|source| due.contains(source.family()));
    learn(&members.map(from_bookmark).collect::<Vec<_>>())
}

/// From the transcripts that history has read. Those with secrets are read from their start when
/// they next grow.
pub fn learn_from_all_read(app: &App, database: &mut Database) -> Result<SeenSecrets> {
    let mut sources = Vec::new();
    for (path, bookmark) in database.bookmarks()? {
        if !path.starts_with(app.folders.ledgers())
            && transcript::exists(&path)
            && !transcript::store::is_one(&path)
        {
            sources.push(Source { path, born: None, stamp: bookmark.stamp, start: 0 });
        }
    }
    let (seen, purged) = (learn(&sources)?, database.purged()?);
    for source in sources.iter().filter(|source| seen.contains_key(source.family())) {
        database.add(&[], Some(&Bookmark::new(&source.path, source.stamp, 0)?), &purged)?;
    }
    Ok(seen)
}

/// From one session's transcript and those of its subagents, as far as they exist.
pub fn secrets_in_transcript(app: &App, transcript: &Path) -> Result<SecretHashes> {
    let mut paths = vec![transcript.to_owned(), transcript.with_extension("").join("subagents")];
    paths.retain(|path| path.exists());
    let mut secrets = SecretHashes::default();
    if !paths.is_empty() {
        for seen in learn(&transcripts::find(app, &paths, &mut Vec::new())?)?.values() {
            secrets.merge(seen);
        }
    }
    Ok(secrets)
}

fn learn(sources: &[Source]) -> Result<SeenSecrets> {
    let read = |source: &Source, send: &dyn Fn((String, SecretHashes)) -> bool| {
        let mut seen = SecretHashes::default();
        // A file that cannot be read is reported when its events are to be stored.
        let items = source.open().into_iter().flat_map(|(_, reader)| reader);
        for item in items.map_while(Result::ok) {
            if let Item::Event { event, .. } = item {
                Redacted::in_session(*event, &mut seen);
            }
        }
        if !seen.is_empty() {
            send((source.family().to_owned(), seen));
        }
    };
    let mut all = SeenSecrets::new();
    pipeline::in_order(sources, read, |(session, seen)| {
        all.entry(session).or_default().merge(&seen);
        Ok(())
    })?;
    Ok(all)
}
