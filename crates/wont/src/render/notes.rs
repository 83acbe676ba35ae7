//! Notes as they are saved, listed, shown and purged.

use std::fmt;

use wont_core::note::{Scope, Status};
use wont_core::text::{ago, clip, count};
use wont_lib::ingest::Places;
use wont_lib::memory::{Listing, Row, Saved, Shown};
use wont_store::history::FiringCount;

use super::Render;
use crate::clock;

const WIDEST_ID: usize = 32;

const MOST_LINKS: usize = 30;

impl Render for Listing {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return out.write_str(if self.is_filtered {
                "No such notes. `wont list` shows them all."
            } else {
                "No notes. Save one with `wont remember \"…\"`, or correct your agent and it will."
            });
        }
        let table: Vec<[String; 4]> = self.rows.iter().map(cells).collect();
        let widths: [usize; 4] = std::array::from_fn(|column| {
            let widths = table.iter().map(|cells| cells[column].chars().count());
            widths.max().unwrap_or_default().min(WIDEST_ID)
        });
        for (cells, row) in table.iter().zip(&self.rows) {
            for (cell, width) in cells.iter().zip(widths).filter(|(_, width)| *width > 0) {
                write!(out, "{cell:width$}  ")?;
            }
            writeln!(out, "{}", clip(&row.text, if row.in_words.is_some() { 400 } else { 72 }))?;
            row.in_words.iter().try_for_each(|rule| writeln!(out, "    {rule}"))?;
        }
        Ok(())
    }
}

impl Render for Shown {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Row { id, scope, path, .. } = &self.row;
        match scope {
            Scope::Builtin => {
                writeln!(out, "[{id}], built in. `wont edit {id}` makes it your own.")?
            }
            Scope::Shared => writeln!(out, "[{id}], from the repository: {}", path.display())?,
            _ => writeln!(out, "[{id}], {scope}: {}", path.display())?,
        }
        self.row.in_words.iter().try_for_each(|rule| writeln!(out, "{rule}"))?;
        if self.row.muted {
            writeln!(out, "It is muted, until `wont unmute`.")?;
        }
        self.row.caveats.iter().try_for_each(|caveat| writeln!(out, "Note: {caveat}."))?;
        writeln!(out, "\n{}", self.source.trim_end())?;
        if let Some(FiringCount { times, sessions, last: Some(last) }) = self.fired {
            let (times, sessions) =
                (count(times as usize, "time"), count(sessions as usize, "session"));
            writeln!(out, "\nTriggered {times} in {sessions}, last {}.", ago(last, clock::now()))?;
        }
        self.account.iter().try_for_each(|account| write!(out, "\n{}", account.text()))?;
        for (heading, links) in [("Links", &self.links), ("Backlinks", &self.backlinks)] {
            if !links.is_empty() {
                writeln!(out, "\n{heading}")?;
            }
            links
                .iter()
                .take(MOST_LINKS)
                .try_for_each(|(id, text)| writeln!(out, "  [[{id}]]: {}", clip(text, 120)))?;
            if links.len() > MOST_LINKS {
                writeln!(out, "  and {} more", links.len() - MOST_LINKS)?;
            }
        }
        self.log.render(out)
    }
}

fn cells(row: &Row) -> [String; 4] {
    let state = match row.status {
        Status::Active if row.muted => "muted".to_owned(),
        Status::Active => row.action.map(|action| action.to_string()).unwrap_or_default(),
        status => status.to_string(),
    };
    let scope = if row.scope == Scope::Project { String::new() } else { row.scope.to_string() };
    [row.id.clone(), scope, row.kind.to_string(), state]
}

impl Render for Places {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { history, ledgers, notes, copies } = self;
        write!(
            out,
            "The value appears in {}: {history} in history, {ledgers} in session logs, and {notes} in notes and their earlier texts.",
            count(history + ledgers + notes, "place")
        )?;
        if *copies > 0 {
            write!(
                out,
                " It is also in {} of unsaved files, which will be dropped.",
                count(*copies, "version")
            )?;
        }
        Ok(())
    }
}

impl Render for Saved {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.for_person())
    }
}
