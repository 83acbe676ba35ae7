//! The map of the memory, a topic, and what to reconsider.

use std::fmt;

use jiff::tz::TimeZone;
use wont_core::briefing::MAP;
use wont_core::rhythm::{journal, saving};
use wont_core::text::{clip, some_of};
use wont_lib::map::audit_log::Change;
use wont_lib::map::review::Review;
use wont_lib::map::topic::Line;
use wont_lib::map::{AuditLog, Map, Overview, Topic};

use super::Render;

const MOST_LINES: usize = 60;

const MOST_NAMES: usize = 20;

const MOST_REVIEW_LINES: usize = 20;

impl Render for Map {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Overview { name, summary, neighbours, .. } in &self.topics {
            writeln!(out, "{name}/ {summary}")?;
            if !neighbours.is_empty() {
                writeln!(out, "    linked with {}", some_of(neighbours, 8))?;
            }
        }
        if self.topics.is_empty() {
            writeln!(out, "There are no notes yet.")?;
        }
        let (journal, review) = (journal::NAME, saving::REVIEW);
        writeln!(
            out,
            "\n`show` opens a topic, a note, {journal} (past sessions), {review} (what to reconsider) or {MAP} (this)."
        )?;
        self.log.render(out)
    }
}

impl Render for Topic {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}/ {}\n", self.topic, self.summary)?;
        for Line { kind, text, label, .. } in self.index.iter().take(MOST_LINES) {
            writeln!(out, "- {label} {kind}: {}", clip(text, 120))?;
        }
        if self.index.len() > MOST_LINES {
            writeln!(out, "and {} more, which `recall` finds", self.index.len() - MOST_LINES)?;
        }
        let lists: [(_, Vec<String>); 4] = [
            ("Below it", self.subtopics.iter().map(|it| format!("{it}/")).collect()),
            (
                "No longer active",
                self.closed.iter().map(|(id, status)| format!("[{id}] ({status})")).collect(),
            ),
            (
                "Links",
                self.links
                    .iter()
                    .map(|it| format!("[{}] → [{}] in {}", it.from, it.to, it.topic))
                    .collect(),
            ),
            (
                "Backlinks",
                self.backlinks
                    .iter()
                    .map(|it| format!("[{}] in {} → [{}]", it.from, it.topic, it.to))
                    .collect(),
            ),
        ];
        for (name, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
            writeln!(out, "\n{name}: {}", some_of(items, MOST_NAMES))?;
        }
        self.log.render(out)
    }
}

impl Render for Review {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (
                "Conditions that only you can judge. Tell the user of any that now holds:",
                &self.conditions,
            ),
            ("Decisions. Tell the user of any that recent work contradicts:", &self.decisions),
            (
                "Structure. Fix your own notes with `remember`, and leave commands to the user:",
                &self.structure,
            ),
        ];
        if parts.iter().all(|(_, lines)| lines.is_empty()) {
            return out.write_str("There is nothing to review.");
        }
        for (heading, lines) in parts.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(out, "{heading}")?;
            lines.iter().take(MOST_REVIEW_LINES).try_for_each(|line| writeln!(out, "{line}"))?;
            if lines.len() > MOST_REVIEW_LINES {
                writeln!(out, "and {} more", lines.len() - MOST_REVIEW_LINES)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Render for AuditLog {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.is_empty() {
            writeln!(out, "\nLatest changes")?;
        }
        let zone = TimeZone::system();
        self.0.iter().try_for_each(|Change { at, commit, author, subject }| {
            writeln!(
                out,
                "  {} {commit} {author}: {subject}",
                zone.to_datetime(*at).strftime("%F %R")
            )
        })
    }
}
