//! Changing lines of a ledger. It is done in place, since hooks may be appending, and since
//! history knows a firing by where its line ends.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};

use jiff::Timestamp;
use serde::de::IgnoredAny;
use wont_core::redacted::{Redact, Redacted};
use wont_core::secrets::{MARKER, SecretHashes};
use wont_core::session::{Entry, Fact};

use super::Ledger;
use crate::files::at;

/// Stands for [`MARKER`] in a line that has no room for it.
const SHORT_MARKER: &str = "*";

impl Ledger {
    /// Has the session's hooks hide these values from now on.
    pub fn keep_hidden(&self, secrets: SecretHashes, at: Timestamp) -> io::Result<()> {
        if secrets.is_empty() {
            return Ok(());
        }
        let facts = vec![Fact::SawSecrets(secrets)];
        self.append(&Redacted::new(Entry { at, subagent: None, branch: None, facts, event: None }))
    }

    /// For a session that has ended: blanks its secrets' hashes with their key, and what rules
    /// needed of an excluded folder.
    ///
    /// A secret may have been said before anything marked it as one. History may then hold it too,
    /// so the hashes stay until this ledger is next absorbed.
    pub fn expire(&self) -> io::Result<()> {
        let session = self.peek();
        if !session.was_excluded && session.secrets.is_empty() {
            return Ok(());
        }
        let mut late = 0;
        self.rewrite(0, |entry| late += entry.hide_values(&session.secrets))?;
        self.rewrite(0, |entry| {
            if late == 0 || !matches!(entry.facts[..], [Fact::SawSecrets(_)]) {
                entry.expire();
            }
        })?;
        Ok(())
    }

    /// Shows `edit` each entry, and overwrites those that it changes. One that is left with no
    /// facts and no event is blanked. Returns how many changed.
    ///
    /// History holds the events of the first `absorbed` bytes, so there an event may make room for
    /// a line that has grown.
    pub fn rewrite(&self, absorbed: u64, mut edit: impl FnMut(&mut Entry)) -> io::Result<usize> {
        let mut reader = BufReader::new(File::open(self.path()).map_err(at("read", self.path()))?);
        let (mut changes, mut line, mut end) = (Vec::new(), Vec::new(), 0);
        loop {
            line.clear();
            let start = end;
            end += reader.read_until(b'\n', &mut line).map_err(at("read", self.path()))? as u64;
            // A hook may still be writing the last line.
            let Some(line) = line.strip_suffix(b"\n") else { break };
            if let Some(mut new) = edited(line, end <= absorbed, &mut edit)? {
                new.resize(line.len(), b' ');
                changes.push((start, new));
            }
        }
        if changes.is_empty() {
            return Ok(0);
        }
        // The cached state goes before, in case of a kill, and after, in case a hook has made another.
        self.lines.drop_cache()?;
        self.keeping_its_date(|| {
            let mut file = File::options().write(true).open(self.path())?;
            for (start, line) in &changes {
                file.seek(SeekFrom::Start(*start))?;
                file.write_all(line)?;
            }
            file.sync_data()
        })
        .map_err(at("write", self.path()))?;
        self.lines.drop_cache()?;
        Ok(changes.len())
    }
}

/// What is to stand in place of the line, no longer than it. `None` where it stays.
fn edited(
    line: &[u8],
    is_absorbed: bool,
    edit: &mut impl FnMut(&mut Entry),
) -> io::Result<Option<Vec<u8>>> {
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let Ok(stored) = serde_json::from_slice::<Entry>(line) else {
        // A line that a kill cut short is never read, and may hold anything.
        let is_cut = serde_json::from_slice::<IgnoredAny>(line).is_err();
        return Ok(is_cut.then(Vec::new));
    };
    let mut entry = stored.clone();
    edit(&mut entry);
    if entry.facts == stored.facts && entry.event == stored.event {
        return Ok(None);
    }
    let mut json = serde_json::to_string(&entry)?;
    if json.len() > line.len() && is_absorbed {
        entry.event = None;
        json = serde_json::to_string(&entry)?;
    }
    if json.len() > line.len() {
        json = json.replace(MARKER, SHORT_MARKER);
    }
    if json.len() > line.len() || (entry.facts.is_empty() && entry.event.is_none()) {
        json.clear();
    }
    Ok(Some(json.into_bytes()))
}
