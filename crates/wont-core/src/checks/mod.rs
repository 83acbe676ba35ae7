//! The key `check`: named tests for what a pattern cannot say.

mod credentials;
mod files;
mod habits;
pub mod loses_work;
mod migrations;
mod other_projects;
mod own_settings;
pub mod sql_immutable;
mod unattended;
pub mod unfinished;

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wont_shell::git::Git;
use wont_shell::{Command, listed};

pub use self::habits::commit_convention;
use crate::judge::{Breach, Finding, Occasion, Subject};
use crate::session::Record;
use crate::spec::Action;

const NUDGED_COMMITS: usize = 5;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Check {
    LosesWork,
    Secret,
    SqlImmutable,
    OwnSettings,
    OtherProjects,
    LeavesWorktree,
    Uncommitted,
    TasksUntouched,
    CommitStyle,
    ManyEdits,
    SourceWithoutTest,
    NoRowSecurity,
    Committed,
    LongFile,
}

impl Check {
    /// Judges what the rule's other keys have left standing.
    pub(crate) fn run(self, subjects: &[Subject<'_>], occasion: &Occasion<'_>) -> Finding {
        // A nudge is told once, and asks git about each commit that it looks at.
        let is_nudge = matches!(self, Self::CommitStyle | Self::SourceWithoutTest);
        let subjects =
            if is_nudge { &subjects[..subjects.len().min(NUDGED_COMMITS)] } else { subjects };
        let each = |check: fn(Subject<'_>, &Occasion<'_>) -> Option<Vec<Breach>>| {
            let results: Vec<_> =
                subjects.iter().map(|subject| check(*subject, occasion)).collect();
            gather(
                results.iter().any(Option::is_none),
                results.into_iter().flatten().flatten().collect(),
            )
        };
        match self {
            Self::LosesWork => losses(subjects, occasion),
            Self::Secret => each(credentials::check),
            Self::SqlImmutable => each(migrations::rejected_sql),
            Self::OwnSettings => each(own_settings::check),
            Self::OtherProjects => each(other_projects::check),
            Self::LeavesWorktree => each(unattended::check),
            Self::Uncommitted => each(unfinished::uncommitted),
            Self::TasksUntouched => each(unfinished::tasks_untouched),
            Self::CommitStyle => each(habits::commit_style),
            Self::ManyEdits => each(habits::many_edits),
            Self::SourceWithoutTest => each(habits::source_without_test),
            Self::NoRowSecurity => each(migrations::no_row_security),
            Self::Committed => each(files::committed),
            Self::LongFile => each(files::long_file),
        }
    }
}

fn gather(doubtful: bool, breaches: Vec<Breach>) -> Finding {
    if doubtful && breaches.is_empty() { Finding::Unknown } else { breaches.into() }
}

fn losses(subjects: &[Subject<'_>], occasion: &Occasion<'_>) -> Finding {
    let world = occasion.world;
    let mut losses = loses_work::judge(occasion.script(), world, &Record(world));
    let caught: HashSet<_> = subjects.iter().map(|subject| subject.command()).collect();
    losses.retain(|loss| loss.command.is_none() || caught.contains(&loss.command));
    let breach = |loss: &loses_work::Loss| Breach {
        action: if loss.disaster { Action::Deny } else { Action::Ask },
        stakes: loss.stakes.clone(),
        ..Breach::new(&loss.target, format!("{} {}", loss.what, loss.safer))
    };
    gather(
        losses.iter().any(|loss| !loss.certain),
        losses.iter().filter(|loss| loss.certain).map(breach).collect(),
    )
}

/// The folder of a git command that may change the repository there.
fn changed_repository(command: &Command) -> Option<PathBuf> {
    const READING: &str =
        "log show diff status grep blame ls-files ls-tree rev-parse rev-list cat-file clone";
    Git::read(command).filter(|git| !listed(READING, git.subcommand)).map(|git| git.folder)
}
