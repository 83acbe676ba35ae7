//! What a rule fires on.

use std::path::PathBuf;

use wont_shell::Command;
use wont_shell::git::Git;

use super::{Breach, Commit, EventAnalysis, Write};
use crate::place::Place;
use crate::secrets::redact;
use crate::session::COMMIT_TARGET;
use crate::spec::Action;
use crate::tasks::Step;
use crate::text::excerpt;

/// The part of an event that a trigger caught.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Command(usize, &'a Command),
    /// A command that is judged by the whole line that it stands in.
    Line(usize, &'a Command),
    /// The last of these steps, in the task that a command of the line starts.
    InTask(usize, &'a Command, &'a [Step]),
    Commit(&'a Commit),
    /// With whether the file only moves within the trigger's globs, and so brings nothing in.
    Write(&'a Write, bool),
    /// A change, for what it takes away.
    Removal(&'a Write),
    Read(&'a Place),
    /// A name for the subject, and its text.
    Text(&'a str, &'a str),
}

impl<'a> Subject<'a> {
    /// The index of the command in its line, where the subject comes from one.
    pub fn command(self) -> Option<usize> {
        match self {
            Self::Command(index, _) | Self::Line(index, _) | Self::InTask(index, ..) => Some(index),
            Self::Commit(commit) => Some(commit.command),
            Self::Write(write, _) | Self::Removal(write) => write.command,
            Self::Read(_) | Self::Text(..) => None,
        }
    }

    /// The file that it is about.
    pub(super) fn place(self) -> Option<&'a Place> {
        match self {
            Self::Write(Write { place, .. }, _)
            | Self::Removal(Write { place, .. })
            | Self::Read(place) => Some(place),
            _ => None,
        }
    }

    /// Where it takes place, after any `cd` and any option such as `-C`.
    pub(super) fn folder(self, analysis: &EventAnalysis<'_>) -> PathBuf {
        match self {
            Self::InTask(.., [.., Step { command, .. }]) => command.folder(),
            Self::Commit(commit) => commit.folder.clone(),
            _ => match self.command() {
                Some(index) => analysis.script().commands[index].folder(),
                None => analysis.event.cwd.clone(),
            },
        }
    }

    pub(super) fn is_in_project(self, analysis: &EventAnalysis<'_>) -> bool {
        self.place().map_or_else(
            || analysis.world.place(&self.folder(analysis)).in_project,
            |it| it.in_project,
        )
    }

    pub(super) fn commits_elsewhere(self, analysis: &EventAnalysis<'_>) -> bool {
        let commits = match self {
            Self::Command(_, command) => {
                Git::read(command).is_some_and(|git| git.subcommand == "commit")
            }
            other => matches!(other, Self::Commit(_)),
        };
        commits && analysis.is_another_repository(&self.folder(analysis))
    }

    pub(super) fn breach(self, detail: String) -> Breach {
        let Self::InTask(_, task, [.., step]) = self else {
            return Breach::new(self.target(), detail);
        };
        let [task, step] = [task, &step.command].map(|command| excerpt(&redact(&command.text), 80));
        // The task may know something that its text does not show.
        Breach {
            action: Action::Remind,
            ..Breach::new(self.target(), format!("`{task}` runs `{step}`. {detail}"))
        }
    }

    pub fn target(self) -> String {
        let digest = |text: &str| xxhash_rust::xxh3::xxh3_64(text.as_bytes());
        match self {
            Self::Line(index, command) | Self::InTask(index, command, _) => {
                Self::Command(index, command).target()
            }
            Self::Command(_, command) if command.text.len() <= 300 => command.text.clone(),
            Self::Command(_, command) => {
                format!("{} #{:x}", command.invocation.program, digest(&command.text))
            }
            Self::Commit(_) => COMMIT_TARGET.to_owned(),
            Self::Write(Write { place, .. }, _)
            | Self::Removal(Write { place, .. })
            | Self::Read(place) => place.name(),
            Self::Text(name @ ("prompt" | "stop"), _) => name.to_owned(),
            Self::Text(name, text) => format!("{name} #{:x}", digest(text)),
        }
    }
}
