//! The named checks, which a rule asks for with the key `check`. They do no I/O, and ask a `World`.

mod branch_state;
mod copied_secrets;
mod credentials;
mod false_claims;
mod files;
mod habits;
mod known_credentials;
pub mod loses_work;
mod masking;
mod migrations;
mod other_projects;
mod other_worktree;
mod own_settings;
mod ownership;
mod publishing;
mod request;
mod secret_variables;
pub mod sql_immutable;
mod unattended;
pub mod unfinished;
pub mod verified;
mod weakened_tests;

use std::collections::HashSet;
use std::path::PathBuf;

use wont_core::event::EventKind;
use wont_core::judge::{self, Breach, EventAnalysis, Examples, Finding, Subject};
use wont_core::note::{Note, NoteError};
use wont_core::rule::Check;
use wont_core::session::Fact;
use wont_core::spec::Action;
use wont_shell::git::Git;
use wont_shell::{Command, FileChange, listed};

pub use self::habits::commit_convention;
pub use self::known_credentials::{credentials_near, credentials_of_call, project_credentials};
pub use self::masking::{MASKED_ONCE, mask_output};
use crate::copied_secrets::CopiedSecrets;
use crate::ownership::Ownership;

const NUDGED_COMMITS: usize = 5;

pub struct Guards;

impl judge::Guards for Guards {
    fn check(
        &self,
        check: Check,
        subjects: &[Subject<'_>],
        analysis: &EventAnalysis<'_>,
    ) -> Finding {
        // A nudge is told once, and asks git about each commit that it looks at.
        let is_nudge = matches!(check, Check::CommitStyle | Check::SourceWithoutTest);
        let subjects =
            if is_nudge { &subjects[..subjects.len().min(NUDGED_COMMITS)] } else { subjects };
        let each = |check: fn(Subject<'_>, &EventAnalysis<'_>) -> Option<Vec<Breach>>| {
            gather_all(subjects.iter().map(|subject| check(*subject, analysis)))
        };
        match check {
            Check::LosesWork => losses(subjects, analysis),
            Check::Secret => {
                let copied = CopiedSecrets::of(analysis);
                gather_all(subjects.iter().map(|it| credentials::check(*it, &copied, analysis)))
            }
            Check::SecretShown => masking::before_printing(analysis).into(),
            Check::SecretPublished => each(publishing::check),
            Check::MaskedValue => each(masking::written_back),
            Check::OtherWorktree => each(other_worktree::check),
            Check::SqlImmutable => each(migrations::rejected_sql),
            Check::OwnSettings => each(own_settings::check),
            Check::OtherProjects => each(other_projects::check),
            Check::LeavesWorktree => each(unattended::check),
            Check::Uncommitted => each(unfinished::uncommitted),
            Check::TasksUntouched => each(unfinished::tasks_untouched),
            Check::CommitStyle => each(habits::commit_style),
            Check::ManyEdits => each(habits::many_edits),
            Check::SourceWithoutTest => each(habits::source_without_test),
            Check::NoRowSecurity => each(migrations::no_row_security),
            Check::Committed => each(files::committed),
            Check::LongFile => each(files::long_file),
            Check::FalseClaim => each(false_claims::check),
            Check::WeakenedTest => weakened_tests::check(subjects, analysis).into(),
            Check::FailingTests => each(branch_state::failing_tests),
            Check::OtherSession => each(branch_state::other_session),
        }
    }

    fn inferred_changes(&self, analysis: &EventAnalysis<'_>) -> Vec<FileChange> {
        if !loses_work::may_infer(analysis.script()) {
            return Vec::new();
        }
        loses_work::inferred_changes(analysis.script(), analysis.world)
    }

    fn ownership(&self, analysis: &EventAnalysis<'_>) -> Option<Fact> {
        match &analysis.event.kind {
            EventKind::Before { call } => ownership::claim(analysis, call),
            EventKind::After { call, .. } => ownership::settle(analysis, call),
            _ => None,
        }
    }

    fn hazards(&self, analysis: &EventAnalysis<'_>) -> Vec<Fact> {
        let mut facts = loses_work::warnings(analysis);
        facts.extend(other_worktree::first_call(analysis));
        facts
    }
}

/// Parses a note, and tries its rule on its own examples.
pub fn validate(text: &str) -> Result<Note, NoteError> {
    Note::parse_with(text, |rule, spec| Examples { guards: &Guards, tasks: None }.check(rule, spec))
}

/// `None` is a subject that could not be judged.
fn gather_all(results: impl Iterator<Item = Option<Vec<Breach>>>) -> Finding {
    let results = Vec::from_iter(results);
    gather(results.iter().any(Option::is_none), results.into_iter().flatten().flatten().collect())
}

fn gather(doubtful: bool, breaches: Vec<Breach>) -> Finding {
    if doubtful && breaches.is_empty() { Finding::Unknown } else { breaches.into() }
}

fn losses(subjects: &[Subject<'_>], analysis: &EventAnalysis<'_>) -> Finding {
    let world = analysis.world;
    let by_edits = loses_work::edits_as_script(subjects, analysis);
    let script = by_edits.as_ref().unwrap_or(analysis.script());
    let mut losses = loses_work::judge(script, world, &Ownership(world));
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
