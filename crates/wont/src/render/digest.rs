//! The digest as text. Its lists are cut to what can be read; JSON has them whole.

use std::fmt;

use wont_core::health::Tests;
use wont_core::rhythm::journal::Entry;
use wont_core::rhythm::tasks::Rank;
use wont_core::text::{clip, count, excerpt};
use wont_lib::digest::{Digest, Item, Part};

use super::Render;
use super::journal::{QUOTED, heading};

const MOST_LINES: usize = 12;
/// With more sessions than this, each gets one line.
const MOST_IN_FULL: usize = 8;

impl Render for Digest {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first < self.last {
            write!(out, "{} to ", self.first.strftime("%A %F"))?;
        }
        writeln!(out, "{}", self.last.strftime("%A %F"))?;
        if self.projects.is_empty() {
            return out.write_str("No session, new note or open task.");
        }
        self.projects.iter().try_for_each(|part| write!(out, "\n{}", part.text()))?;
        if self.projects.iter().any(|part| !part.sessions.is_empty()) {
            write!(out, "\n{QUOTED}")?;
        }
        Ok(())
    }
}

impl Render for Part {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let here = if self.is_current { " (this project)" } else { "" };
        writeln!(out, "{}{here}: {}", self.name, self.deeds.tally(self.sessions.len()))?;
        self.summaries.iter().try_for_each(|it| writeln!(out, "  {} [{}]", it.text, it.id))?;
        write_sessions(self, out)?;
        write_list(out, "Learned", self.learned.iter().map(Item::text))?;
        let finished = self.finished.iter().map(|it| {
            format!("{}{}", it.item.text(), if it.verified { ", verified by tests" } else { "" })
        });
        write_list(out, "Finished", finished)?;
        for tasks in self.tasks.chunk_by(|a, b| a.rank == b.rank) {
            let lines = tasks.iter().map(|task| {
                format!(
                    "{}{}",
                    task.item.text(),
                    task.due.map(|due| format!(", due {due}")).unwrap_or_default()
                )
            });
            let heading = match tasks[0].rank {
                Rank::Other if tasks.len() == self.tasks.len() => "To do".to_owned(),
                rank => format!("To do: {}", rank.to_string().to_lowercase()),
            };
            write_list(out, &heading, lines)?;
        }
        if self.waiting > 0 {
            writeln!(out, "  `wont review` has {}.", count(self.waiting, "item"))?;
        }
        Ok(())
    }
}

fn write_list(
    out: &mut fmt::Formatter<'_>,
    name: &str,
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let all = lines.len();
    if all > 0 {
        writeln!(out, "  {name}")?;
    }
    lines.take(MOST_LINES).try_for_each(|line| writeln!(out, "    - {line}"))?;
    if all > MOST_LINES {
        writeln!(out, "    and {} more", all - MOST_LINES)?;
    }
    Ok(())
}

impl Render for Item {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} [{}]", clip(&self.text, 160), self.id)
    }
}

fn write_sessions(part: &Part, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    if part.sessions.len() <= MOST_IN_FULL {
        part.sessions.iter().try_for_each(|entry| write!(out, "  {}\n{entry}", heading(entry)))?;
    } else {
        let line = |entry: &Entry| format!("{}: \"{}\"", heading(entry), excerpt(&entry.asked, 80));
        write_list(out, "Sessions, the latest first", part.sessions.iter().rev().map(line))?;
        write_list(out, "Commits", part.deeds.commits.iter().rev().map(|it| format!("\"{it}\"")))?;
    }
    let corrections: usize = part.sessions.iter().map(|entry| entry.corrections).sum();
    let untested =
        part.sessions.iter().filter(|it| matches!(it.tests, Tests::NotRun | Tests::Failed));
    let signs = [
        (corrections, "correction", ""),
        (untested.count(), "session", " left without passing tests"),
    ];
    let signs = signs.iter().filter(|(number, ..)| *number > 0);
    let signs: Vec<String> =
        signs.map(|(number, noun, rest)| count(*number, noun) + rest).collect();
    if signs.is_empty() { Ok(()) } else { writeln!(out, "  Friction: {}.", signs.join("; ")) }
}
