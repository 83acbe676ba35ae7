//! The digest as text. Its lists are cut to what can be read; JSON has them whole.

use std::cmp::Reverse;
use std::fmt;

use jiff::tz::TimeZone;
use wont_core::health::Tests;
use wont_core::past_tasks::PastTask;
use wont_core::rhythm::tasks::Rank;
use wont_core::text::{clip, count};
use wont_lib::digest::{Digest, Item, Part};

use super::Render;
use super::journal::{QUOTED, heading};

const MOST_LINES: usize = 20;
/// What came to no commit is of less interest at a stand-up.
const MOST_UNFINISHED: usize = 5;
const HEADLINE_BYTES: usize = 200;
const CONCLUSION_BYTES: usize = 130;
const ASKED_BYTES: usize = 80;
/// In a week, or with more sessions than this, each task gets one line.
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
        for part in &self.projects {
            writeln!(out)?;
            write_part(part, self.first == self.last && part.sessions.len() <= MOST_IN_FULL, out)?;
        }
        if self.projects.iter().any(|part| !part.sessions.is_empty()) {
            write!(out, "\n{QUOTED}")?;
        }
        Ok(())
    }
}

fn write_part(part: &Part, in_full: bool, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let here = if part.is_current { " (this project)" } else { "" };
    writeln!(out, "{}{here}: {}", part.name, part.deeds.tally(part.sessions.len()))?;
    part.summaries.iter().try_for_each(|it| writeln!(out, "  {} [{}]", it.text, it.id))?;
    write_sessions(part, in_full, out)?;
    write_list(out, "Learned", part.learned.iter().map(Item::text))?;
    let finished = part.finished.iter().map(|it| {
        format!("{}{}", it.item.text(), if it.verified { ", verified by tests" } else { "" })
    });
    write_list(out, "Finished", finished)?;
    for tasks in part.tasks.chunk_by(|a, b| a.rank == b.rank) {
        let lines = tasks.iter().map(|task| {
            format!(
                "{}{}",
                task.item.text(),
                task.due.map(|due| format!(", due {due}")).unwrap_or_default()
            )
        });
        let heading = match tasks[0].rank {
            Rank::Other if tasks.len() == part.tasks.len() => "To do".to_owned(),
            rank => format!("To do: {}", rank.to_string().to_lowercase()),
        };
        write_list(out, &heading, lines)?;
    }
    if part.waiting > 0 {
        writeln!(out, "  `wont review` has {}.", count(part.waiting, "item"))?;
    }
    Ok(())
}

fn write_list(
    out: &mut fmt::Formatter<'_>,
    name: &str,
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    write_some(out, name, lines, MOST_LINES)
}

fn write_some(
    out: &mut fmt::Formatter<'_>,
    name: &str,
    lines: impl ExactSizeIterator<Item = String>,
    most: usize,
) -> fmt::Result {
    let all = lines.len();
    if all > 0 {
        writeln!(out, "  {name}")?;
    }
    lines.take(most).try_for_each(|line| writeln!(out, "    - {line}"))?;
    if all > most {
        writeln!(out, "    and {} more", all - most)?;
    }
    Ok(())
}

impl Render for Item {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} [{}]", clip(&self.text, 160), self.id)
    }
}

/// A line a task, as one would tell it at a stand-up. Of too many, the largest are kept.
fn write_tasks(part: &Part, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let tasks = part
        .sessions
        .iter()
        .flat_map(|entry| &entry.tasks)
        .filter(|task| task.has_outcome() || !task.files.is_empty());
    let group = |task: &PastTask| match (task.commits.is_empty(), task.files.is_empty()) {
        (false, _) => "Done",
        (true, false) => "Worked on, with no commit by the agent",
        (true, true) => "Looked into",
    };
    for (name, most) in [
        ("Done", 2 * MOST_LINES),
        ("Worked on, with no commit by the agent", MOST_UNFINISHED),
        ("Looked into", MOST_UNFINISHED),
    ] {
        let mut own = Vec::from_iter(tasks.clone().filter(|task| group(task) == name));
        own.sort_by_key(|task| Reverse(task.files.len() + task.commits.len()));
        let shown = own.len().min(most);
        own[..shown].sort_by_key(|task| task.started);
        let line = |task: &&PastTask| {
            let day = TimeZone::system().to_datetime(task.started).strftime("%a").to_string();
            let failing = if task.tests == Tests::Failed { " (tests failing)" } else { "" };
            if task.commits.is_empty() && task.has_outcome() {
                // A conclusion takes its question for granted, where a commit's subject does not.
                format!(
                    "{day}: {}{failing} → {}",
                    clip(&task.asked, ASKED_BYTES),
                    task.headline(CONCLUSION_BYTES)
                )
            } else {
                format!("{day}: {}{failing}", task.headline(HEADLINE_BYTES))
            }
        };
        write_some(out, name, own.iter().map(line), most)?;
    }
    Ok(())
}

fn write_sessions(part: &Part, in_full: bool, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    if in_full {
        part.sessions.iter().try_for_each(|entry| write!(out, "  {}\n{entry}", heading(entry)))?;
    } else {
        write_tasks(part, out)?;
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
