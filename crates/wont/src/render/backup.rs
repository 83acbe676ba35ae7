//! What a backup, a restore or a sync did.

use std::collections::BTreeMap;
use std::fmt;

use indicatif::HumanBytes;
use wont_core::text::{count, some_of};
use wont_lib::backup::{Restored, Written};
use wont_lib::mute;
use wont_lib::sync::{KEEPS_PURGED, SyncReport};
use wont_store::backup;
use wont_store::sync::Outcome;

use super::Render;

const MOST_NOTES_NAMED: usize = 20;

impl Render for Written {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backup::Written { notes, history, bytes, left_out } = &self.contents;
        let (notes, sessions) = (count(*notes, "note"), count(history.sessions, "session"));
        let (file, size) = (self.file.display(), HumanBytes(*bytes));
        writeln!(out, "Backed up {notes} and {sessions} to {file} ({size}).")?;
        write_loose_ends(out, &[], left_out)
    }
}

impl Render for Restored {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backup::Restored { notes, returned, mutes, history, dry_run, .. } = &self.0;
        let (restored, took) =
            if *dry_run { ("Would restore", "Would take") } else { ("Restored", "Took") };
        match (notes.added.len(), history.sessions) {
            (0, 0) => writeln!(out, "The backup has no note or session that is missing here.")?,
            (notes, sessions) => {
                let (notes, sessions) = (count(notes, "note"), count(sessions, "session"));
                writeln!(out, "{restored} {notes} and {sessions}.")?
            }
        }
        let new: Vec<&String> = notes.added.iter().filter(|it| !returned.contains(it)).collect();
        for path in returned {
            writeln!(out, "  {path}, which you had forgotten or moved")?;
        }
        for path in new.iter().take(MOST_NOTES_NAMED) {
            writeln!(out, "  {path}")?;
        }
        if new.len() > MOST_NOTES_NAMED {
            writeln!(out, "  and {} more, which --json lists", new.len() - MOST_NOTES_NAMED)?;
        }
        for path in &notes.updated {
            writeln!(out, "  {path}, replacing a file that was not a valid note")?;
        }
        if !mutes.is_empty() {
            let muted: Vec<String> = mutes.iter().map(mute::describe).collect();
            writeln!(
                out,
                "{took} its list of muted notes, since there was none here: {}.",
                muted.join("; ")
            )?;
        }
        if self.0.config {
            writeln!(out, "{took} its config.toml, since there was none here.")?;
        }
        if self.0.purged > 0 {
            writeln!(out, "Left out {} that you have purged since.", count(self.0.purged, "note"))?;
        }
        write_loose_ends(out, &self.0.conflicts, &self.0.left_out)?;
        if !dry_run && (!notes.added.is_empty() || !mutes.is_empty()) {
            writeln!(out, "`wont undo` takes the notes and mutes out again.")?;
        }
        Ok(())
    }
}

impl Render for SyncReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { received, sent, conflicts, left_out, redacted, .. } = &self.outcome;
        write!(out, "In sync with {}", self.remote)?;
        match (received.total(), sent.total()) {
            (0, 0) => writeln!(out, ".")?,
            (received, sent) => {
                writeln!(out, ": received {} and sent {sent}.", count(received, "change"))?
            }
        }
        if self.outcome.remote_starts_anew {
            writeln!(out, "Its branch `wont-notes` was rewritten without what you purged.")?;
        }
        if self.outcome.followed_a_purge {
            writeln!(out, "What another machine purged is now purged here too.")?;
        }
        if !redacted.is_empty() {
            writeln!(
                out,
                "A secret in {} was not sent; take it out of the file.",
                some_of(redacted, 5)
            )?;
        }
        if self.outcome.remote_keeps_purged {
            writeln!(out, "{KEEPS_PURGED}")?;
        }
        write_loose_ends(out, conflicts, left_out)?;
        if self.automatic {
            writeln!(out, "It also syncs by itself, in the background.")?;
        }
        Ok(())
    }
}

/// The lines on what a merge could not settle by itself.
fn write_loose_ends(
    out: &mut fmt::Formatter<'_>,
    conflicts: &[String],
    left_out: &BTreeMap<String, String>,
) -> fmt::Result {
    if !conflicts.is_empty() {
        let names = some_of(conflicts, 5);
        writeln!(
            out,
            "There are two versions of {names}. This machine's version applies, and `wont review` lets you take the other."
        )?;
    }
    left_out.iter().try_for_each(|(path, reason)| writeln!(out, "Left out {path}: {reason}."))
}
