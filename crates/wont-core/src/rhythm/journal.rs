//! A session's journal entry. It is computed from history whenever it is read, so it is never out of
//! date, outlives the transcript, and is gone with a purge.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use jiff::Timestamp;
use serde::Serialize;

use crate::event::{Event, EventKind};
use crate::health::Tests;
use crate::past_tasks::{Cutter, PastTask};
use crate::session::{Session, Step};
use crate::text::{count, excerpt, some_of};
use crate::world::DetachedWorld;

/// What `show` takes for the latest entries. With `/` and a session after it, for one in full.
pub const NAME: &str = "@journal";

const LINE_BYTES: usize = 200;

#[derive(Debug, Serialize)]
pub struct Entry {
    pub session: String,
    pub started: Timestamp,
    pub ended: Timestamp,
    pub branch: Option<String>,
    /// The first prompt that names some work.
    pub asked: String,
    /// The agent's last words.
    pub outcome: String,
    pub tasks: Vec<PastTask>,
    pub prompts: usize,
    #[serde(flatten)]
    pub deeds: WorkDone,
    pub tests: Tests,
    pub corrections: usize,
    pub compactions: usize,
}

/// What one session or several brought about.
#[derive(Debug, Default, Serialize)]
pub struct WorkDone {
    pub files: BTreeSet<String>,
    /// Their subjects.
    pub commits: Vec<String>,
    /// The notes that the agent saved.
    pub notes: BTreeSet<String>,
}

impl Entry {
    /// `world` holds the project's root, and no past. `None` if nothing was asked or changed.
    pub fn of(id: &str, mut world: DetachedWorld, events: &[Event]) -> Option<Self> {
        let tasks = Cutter::cut(world.clone(), events).iter().map(PastTask::untraced).collect();
        world.follow(events);
        let session = &world.session;
        let own = || events.iter().filter(|event| event.subagent.is_none()).map(|it| &it.kind);
        let prompts = || {
            own().filter_map(|kind| match kind {
                EventKind::Prompt { text } => Some(text),
                _ => None,
            })
        };
        let asked = prompts().find(|text| crate::observe::names_work(text)).or(prompts().next());
        // An answer to an earlier prompt is not how a session that was cut off ended.
        let mut last_turn =
            own().rev().take_while(|kind| !matches!(kind, EventKind::Prompt { .. }));
        let outcome = last_turn.find_map(|kind| match kind {
            EventKind::Stop { reply, .. } if !reply.trim().is_empty() => Some(reply),
            _ => None,
        });
        let line = |text: Option<&String>| excerpt(text.map_or("", String::as_str), LINE_BYTES);
        (asked.is_some() || session.has_work()).then_some(Self {
            session: id.to_owned(),
            started: events.first()?.at,
            ended: events.last()?.at,
            branch: session.branch.clone(),
            asked: line(asked),
            outcome: line(outcome),
            tasks,
            prompts: session.prompts,
            deeds: WorkDone::of(session, &(0..Step::MAX)),
            tests: Tests::of(session, &world.config),
            corrections: session.counts.corrections,
            compactions: own().filter(|kind| matches!(kind, EventKind::Compacted { .. })).count(),
        })
    }
}

impl WorkDone {
    pub fn of(session: &Session, steps: &Range<Step>) -> Self {
        let files = session.written.iter().filter(|(_, step)| steps.contains(step));
        let commits = session.commits.iter().filter(|commit| steps.contains(&commit.step));
        let notes = session.saved_notes.iter().filter(|(_, step)| steps.contains(step));
        Self {
            files: files.map(|(place, _)| place.path.clone()).collect(),
            commits: commits.map(|commit| commit.subject.clone()).collect(),
            notes: notes.map(|(note, _)| note.clone()).collect(),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        self.commits.extend_from_slice(&other.commits);
        self.notes.extend(other.notes.iter().cloned());
    }

    /// `3 sessions, 12 files changed, 2 commits`
    pub fn tally(&self, sessions: usize) -> String {
        let parts = [
            Some(if sessions == 0 { "no session".to_owned() } else { count(sessions, "session") }),
            (!self.files.is_empty()).then(|| count(self.files.len(), "file") + " changed"),
            (!self.commits.is_empty()).then(|| count(self.commits.len(), "commit")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// A name and a list, for each kind of deed that there is.
    pub fn lists(&self, shown: usize) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let commits: Vec<_> = self.commits.iter().map(|it| format!("\"{it}\"")).collect();
        let files: Vec<_> = self.files.iter().collect();
        [("Committed", some_of(&commits, shown)), ("Changed", some_of(&files, shown))]
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
    }
}

/// The entry's lines, to stand under a heading that names the session.
impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for task in &self.tasks {
            let mut texts = [("Concluded", &task.concluded), ("Asked", &task.asked)]
                .map(|(name, text)| (name, format!("\"{text}\"")))
                .to_vec();
            texts.retain(|(_, text)| text != "\"\"");
            for (place, (name, text)) in texts.into_iter().chain(task.deeds(6)).enumerate() {
                writeln!(out, "  {} {name}: {text}", if place == 0 { '-' } else { ' ' })?;
            }
        }
        Ok(())
    }
}
