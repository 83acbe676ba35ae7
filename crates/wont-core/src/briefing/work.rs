//! What a session did and left undone, computed from its ledger and git, so that it is there after a crash too.

use std::borrow::Cow;

use jiff::Timestamp;
use rustc_hash::FxHashSet;

use crate::config::Config;
use crate::note::Card;
use crate::outcome::Outcome;
use crate::place::Place;
use crate::rhythm::journal::WorkDone;
use crate::session::Session;
use crate::text::{ago, clip, command_line, count, excerpt, some_of};

/// Parts of paths that say nothing of a subject.
const COMMON_NAMES: [&str; 14] = [
    "test", "tests", "spec", "main", "index", "docs", "crates", "packages", "apps", "utils",
    "util", "types", "json", "readme",
];

/// A rule on stopping that a session has not met.
pub struct Unmet {
    pub details: String,
    /// Whether the rule awaits the command that ran last, so that its details tell how that came out.
    pub is_about_last_run: bool,
}

#[derive(Debug)]
pub struct Work {
    /// Whether this is the session being briefed, after a compaction, and not an earlier one.
    is_own: bool,
    was_cut_off: bool,
    branch: Option<String>,
    pub last_active: Timestamp,
    asked: Option<String>,
    /// The latest first.
    files: Vec<Place>,
    commits: Vec<String>,
    undone: Vec<String>,
    /// The ids of the sessions whose work is not yet committed, or whose tests still fail.
    pub open_sessions: Vec<String>,
}

impl Work {
    /// `unmet` is what the stop rules find unmet in that session now.
    pub fn new(session: &Session, is_own: bool, unmet: Vec<Unmet>) -> Self {
        let tells_of_last_run = unmet.iter().any(|rule| rule.is_about_last_run);
        let mut undone: Vec<String> = unmet.into_iter().map(|rule| rule.details).collect();
        let failing = session.runs.back().filter(|run| run.outcome == Outcome::Failed);
        let failing = failing.map(|run| command_line(&run.invocation));
        if let Some(command) = failing.filter(|_| !tells_of_last_run) {
            undone.push(format!("The last command, `{command}`, failed."));
        }
        let running = session.subagents.values().filter(|subagent| subagent.running).count();
        undone.extend(
            (running > 0 && !is_own)
                .then(|| format!("{} never finished.", count(running, "subagent"))),
        );
        Self {
            is_own,
            was_cut_off: !is_own && !session.ended,
            branch: session.branch.clone(),
            last_active: session.last_active.unwrap_or_default(),
            asked: session.last_prompt.clone(),
            files: session.latest_written().into_iter().map(|(place, _)| place.clone()).collect(),
            commits: session
                .commits
                .iter()
                .rev()
                .map(|commit| format!("\"{}\"", commit.subject))
                .collect(),
            undone,
            open_sessions: Vec::new(),
        }
    }

    /// The user's line on what a session left undone when it was cut off. One that they ended, they have seen.
    pub fn carry_over(&self) -> Option<String> {
        (self.was_cut_off && !self.undone.is_empty()).then(|| {
            format!("Wont: the last session was cut off. {}", clip(&self.undone.join(" "), 240))
        })
    }

    /// Takes out of a day's deeds those that this tells of.
    pub fn take_from(&self, deeds: &mut WorkDone) {
        deeds.commits.retain(|subject| !self.commits.contains(&format!("\"{subject}\"")));
        self.files.iter().for_each(|place| _ = deeds.files.remove(&place.path));
    }

    pub(super) fn heading(&self, now: Timestamp) -> String {
        let place = self
            .branch
            .as_ref()
            .map(|branch| format!(" on {}", clip(branch, 40)))
            .unwrap_or_default();
        let ending = if self.was_cut_off { ", cut off" } else { "" };
        if self.is_own {
            format!("Work in progress{place}:")
        } else {
            format!("Last session{place} ({}{ending}):", ago(self.last_active, now))
        }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let files: Vec<&str> = self.files.iter().map(|place| place.path.as_str()).collect();
        let lines = [
            ("Left undone", self.undone.join(" ")),
            ("Edited", some_of(&files, 4)),
            (
                "Last asked",
                self.asked.as_ref().map(|asked| format!("\"{asked}\"")).unwrap_or_default(),
            ),
            ("Committed", some_of(&self.commits, 2)),
        ];
        lines
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| format!("- {name}: {}", excerpt(text, 300)))
            .collect()
    }

    /// The telling words in the names of the files.
    pub(super) fn words(&self) -> FxHashSet<Cow<'_, str>> {
        let names = self.files.iter().take(20).flat_map(|place| words_of(&place.path));
        names.filter(|word| !COMMON_NAMES.contains(&&**word)).collect()
    }

    pub(super) fn is_fitted_by(
        &self,
        lesson: &Card,
        words: &FxHashSet<Cow<'_, str>>,
        config: &Config,
    ) -> bool {
        let triggers = || {
            lesson.rule.iter().flat_map(|rule| rule.files()).filter(|paths| !paths.is_everything())
        };
        let is_about = |place: &Place| {
            triggers().any(|paths| paths.holds(place, config))
                || lesson.cites.iter().any(|cited| place.path.starts_with(cited))
        };
        self.files.iter().take(20).any(is_about)
            || words_of(&lesson.summary)
                .chain(words_of(&lesson.topic))
                .any(|word| words.contains(&*word))
    }
}

fn words_of(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.len() > 3).map(|word| match word.contains(char::is_uppercase) {
        true => word.to_lowercase().into(),
        false => word.into(),
    })
}
