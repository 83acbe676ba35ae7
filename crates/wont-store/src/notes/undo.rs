//! Which change `undo` takes back, as the archive's commits tell it.

use std::collections::HashSet;
use std::io;

use super::archive::{BY_HAND, MERGE};
use super::{Archive, UPKEEP};

/// The subject of what a restore brings in, which may be in any project.
pub(crate) const RESTORE: &str = "Restore a backup";
const UNDOES: &str = "Undoes: ";
const BY_AGENT: &str = "By: agent";
const OFFERED: &str = "Undo: offered";

/// What `undo` needs to know of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ChangeKind {
    #[default]
    Plain,
    ByAgent,
    /// The user was told that `wont undo` takes it back, which holds whatever the agent saves next.
    UndoOffered,
}

/// A commit, with the files that it changed, from the archive's root.
#[derive(Debug)]
pub(super) struct Revision {
    pub id: String,
    pub subject: String,
    pub files: Vec<String>,
}

struct Commit<'a> {
    id: &'a str,
    subject: &'a str,
    body: &'a str,
}

impl ChangeKind {
    pub(crate) fn message(self, subject: &str) -> String {
        match self {
            Self::Plain => subject.to_owned(),
            Self::ByAgent => format!("{subject}\n\n{BY_AGENT}"),
            Self::UndoOffered => format!("{subject}\n\n{OFFERED}"),
        }
    }
}

impl Archive {
    /// The change to take back, among those to the `folders` of scopes that are not undone yet.
    /// With a `note`, that is its latest.
    pub(super) fn last_to_undo(
        &self,
        folders: &[String],
        note: Option<&str>,
    ) -> io::Result<Option<Revision>> {
        if !self.has_commits() {
            return Ok(None);
        }
        let within = |names: &[&str]| -> Vec<String> {
            folders
                .iter()
                .flat_map(|it| names.iter().map(move |name| format!("{it}/{name}")))
                .collect()
        };
        let all_files = within(&["*.md", ".mutes", ".imports"]);
        let wanted = match note {
            Some(id) => within(&[&format!("{id}.md"), &format!("*/{id}.md")]),
            None => all_files.clone(),
        };
        let touching = wont_git::run(self.git().args(["log", "--format=%H", "--"]).args(&wanted))?;
        let touching: HashSet<&str> = touching.lines().collect();
        // An undo that found its work done changed no path, so all commits are read.
        let log = wont_git::run(self.git().args(["log", "-z", "--format=%H%n%s%n%b"]))?;
        let commits: Vec<Commit> = log.split_terminator('\0').filter_map(Commit::parse).collect();
        let undone: HashSet<&str> = commits.iter().filter_map(Commit::undoes).collect();
        let mut open = commits.iter().filter(|commit| {
            (touching.contains(commit.id) || (commit.subject == RESTORE && note.is_none()))
                && commit.undoes().is_none()
                && ![BY_HAND, UPKEEP, MERGE].contains(&commit.subject)
                && !undone.contains(commit.id)
        });
        let latest = open.clone().next();
        let users_latest = open.find(|commit| !commit.has(BY_AGENT));
        let offered = users_latest.filter(|commit| note.is_none() && commit.has(OFFERED));
        let Some(Commit { id, subject, .. }) = offered.or(latest) else { return Ok(None) };
        let pathspecs = match note {
            _ if *subject != RESTORE => all_files,
            Some(_) => wanted,
            None => ["*.md", "*/.mutes", "*/.imports"].map(str::to_owned).into(),
        };
        let args = ["diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", id, "--"];
        let files = wont_git::run(self.git().args(args).args(pathspecs))?;
        let files = files.split_terminator('\0').map(str::to_owned).collect();
        Ok(Some(Revision { id: (*id).to_owned(), subject: (*subject).to_owned(), files }))
    }

    /// A file before and after a commit; `None` where it was not there.
    pub(super) fn texts_around(&self, revision: &Revision, file: &str) -> [Option<String>; 2] {
        ["^", ""].map(|parent| {
            let blob = format!("{}{parent}:{file}", revision.id);
            wont_git::run(self.git().args(["cat-file", "blob", &blob])).ok()
        })
    }

    /// Also where an undo that was killed has changed the files already.
    pub(super) fn commit_undo(&self, revision: &Revision, has_changes: bool) -> io::Result<()> {
        let message = format!("Undo: {}\n\n{UNDOES}{}", revision.subject, revision.id);
        if has_changes { self.commit(&message).map(drop) } else { self.commit_index(&message) }
    }
}

impl<'a> Commit<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (id, rest) = text.split_once('\n')?;
        let (subject, body) = rest.split_once('\n').unwrap_or((rest, ""));
        Some(Self { id, subject, body })
    }

    fn has(&self, trailer: &str) -> bool {
        self.body.lines().any(|line| line == trailer)
    }

    fn undoes(&self) -> Option<&'a str> {
        self.body.lines().find_map(|line| line.strip_prefix(UNDOES))
    }
}
