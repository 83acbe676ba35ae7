//! What an import or an ingest brought in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use wont_audit::import::Skipped;
use wont_core::note::Status;
use wont_core::text::{clip, count, some_of};
use wont_lib::import::{ImportReport, Imported};
use wont_lib::ingest;

use super::Render;

impl Render for ImportReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sources.is_empty() {
            return out.write_str(
                "Found nothing to import here. For a folder kept elsewhere: wont import FOLDER",
            );
        }
        for source in &self.sources {
            let verb = if self.dry_run { "would add" } else { "added" };
            let known = if source.known > 0 {
                format!("; {} already here", source.known)
            } else {
                String::new()
            };
            writeln!(
                out,
                "{} ({}): {verb} {}{known}",
                source.tool,
                source.folder.display(),
                count(source.notes.len(), "note")
            )?;
            for Imported { id, kind, status, project, text, lost_trigger } in &source.notes {
                let status =
                    if *status == Status::Active { String::new() } else { format!(", {status}") };
                if self.dry_run {
                    writeln!(
                        out,
                        "  [{id}] ({}, {kind}{status}) {}",
                        project.as_deref().unwrap_or("global"),
                        clip(text, 60)
                    )?;
                }
                if let Some(why) = lost_trigger {
                    writeln!(out, "  [{id}] keeps only its text: {why}")?;
                }
            }
            let mut reasons: BTreeMap<&str, Vec<String>> = BTreeMap::new();
            for Skipped { why, file } in &source.skipped {
                let name = file
                    .strip_prefix(&source.folder)
                    .ok()
                    .filter(|name| *name != Path::new(""))
                    .unwrap_or(file);
                reasons.entry(why).or_default().push(name.display().to_string());
            }
            for (why, mut names) in reasons {
                names.dedup();
                writeln!(out, "  Skipped in {}: {why}", some_of(&names, 5))?;
            }
        }
        Ok(())
    }
}

impl Render for ingest::IngestReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.events {
            0 if !self.found_any => {
                write!(out, "Found no transcripts. If they are elsewhere, give their folder.")?
            }
            0 => write!(out, "History is up to date.")?,
            events => write!(
                out,
                "Added {} from {}.",
                count(events, "event"),
                count(self.sessions, "session")
            )?,
        }
        if self.bad_lines > 0 {
            write!(out, " Skipped {}.", count(self.bad_lines, "bad line"))?;
        }
        self.troubles.iter().try_for_each(|trouble| write!(out, "\nSkipped: {trouble}"))
    }
}
