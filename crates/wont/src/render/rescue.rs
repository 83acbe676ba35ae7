//! What has vanished, and what a rescue has done.

use std::fmt;

use wont_core::text::{count, one_line};
use wont_lib::copies::notice::in_words;
use wont_lib::rescue::{Listing, Outcome, Rescue, Rescued, Versions};

use super::Render;

const MOST_LOST: usize = 50;
const MOST_UNCOVERED: usize = 10;

impl Render for Listing {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for lost in self.lost.iter().take(MOST_LOST) {
            let call = lost
                .call
                .as_ref()
                .map_or("by hand, or in an interrupted call".to_owned(), |call| {
                    format!("during `{call}`")
                });
            let copy = if lost.copied_at.is_some() { "" } else { " (no copy)" };
            writeln!(
                out,
                "{}  {:8}  {}{copy}  {call}",
                lost.at,
                in_words(lost.change),
                one_line(&lost.path)
            )?;
        }
        write_rest(out, self.lost.len(), MOST_LOST)?;
        if self.lost.is_empty() {
            writeln!(out, "No unsaved work has been lost.")?;
        } else {
            writeln!(
                out,
                "\n`wont rescue PATH` puts a file or a folder back, and `--diff` shows it first."
            )?;
        }
        if !self.is_on {
            return writeln!(
                out,
                "No copies are made here; see `copies` and `exclude` in your config."
            );
        }
        if self.covered > 0 {
            writeln!(out, "Wont is keeping copies of {}.", count(self.covered, "unsaved file"))?;
        }
        for file in self.not_covered.iter().take(MOST_UNCOVERED) {
            writeln!(out, "No copy of {}, because {}.", one_line(&file.path), file.reason)?;
        }
        write_rest(out, self.not_covered.len(), MOST_UNCOVERED)
    }
}

fn write_rest(out: &mut fmt::Formatter<'_>, all: usize, shown: usize) -> fmt::Result {
    if all > shown {
        writeln!(out, "And {} more; `--json` has all.", all - shown)?;
    }
    Ok(())
}

impl Render for Versions {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.versions {
            let size = row.size.map_or("gone".to_owned(), |size| count(size as usize, "byte"));
            write!(out, "{}  {}  {size}", row.at, one_line(&row.path))?;
            if let Some(change) = row.change {
                write!(out, ", {}", in_words(change))?;
            }
            if let Some(call) = &row.call {
                write!(out, ", during `{call}`")?;
            }
            if let Some(reason) = row.not_copied {
                write!(out, " (no copy, since {reason})")?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Render for Rescue {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut has_replaced = false;
        for Rescued { path, outcome } in &self.files {
            let path = one_line(path);
            match outcome {
                Outcome::Restored { copied_at, replaced } => {
                    has_replaced |= replaced;
                    writeln!(out, "Put back {path} as it was at {copied_at}.")?;
                }
                Outcome::Unchanged => writeln!(out, "{path} is already the same as its copy.")?,
                Outcome::Failed { error } => writeln!(out, "Cannot put back {path}: {error}.")?,
            }
        }
        if has_replaced {
            writeln!(
                out,
                "Wont kept a copy of what it replaced. `wont rescue --undo PATH` brings that back."
            )?;
        }
        Ok(())
    }
}
