//! `other-worktree`: a subagent that was given a worktree of its own changes another checkout of the project.

use std::path::Path;

use wont_core::event::EventKind;
use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::place::Place;
use wont_core::session::Fact;
use wont_shell::git::Git;
use wont_shell::{Command, FileKind, listed};

const CHANGING: &str = "add am apply checkout cherry-pick clean commit merge mv pull rebase reset restore revert rm stash switch";

pub(super) fn first_call(analysis: &EventAnalysis<'_>) -> Option<Fact> {
    let event = analysis.event;
    let subagent =
        event.subagent.as_ref().filter(|_| matches!(event.kind, EventKind::Before { .. }))?;
    let is_known = analysis.world.session().first_folders.contains_key(subagent);
    (!is_known).then(|| Fact::WorksIn { folder: event.cwd.clone() })
}

pub(super) fn check(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    Some(Vec::from_iter(breach(subject, analysis)))
}

fn breach(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Breach> {
    let (event, world) = (analysis.event, analysis.world);
    let subagent = event.subagent.as_ref().filter(|_| !analysis.changes_only_hosted_files())?;
    let first = world.session().first_folders.get(subagent).unwrap_or(&event.cwd);
    let own = world.worktree(first).filter(|own| is_linked(own, analysis))?;
    let is_other = |place: &Place| place.in_project && !place.absolute().starts_with(&own);
    match subject {
        Subject::Write(write, _)
            if is_other(&write.place) && !write.place.path.starts_with(".git/") =>
        {
            let (file, meant) = (write.place.absolute(), own.join(&write.place.path));
            let detail = format!(
                "{} is in another checkout. This subagent's worktree is {}.",
                file.display(),
                meant.display()
            );
            Some(Breach::new(file.to_string_lossy(), detail))
        }
        Subject::Command(_, command) if command.remote.is_none() => {
            if rewrites_its_folder(command) && is_other(&world.place(&command.folder())) {
                let (folder, own) = (command.folder(), own.display());
                let detail = format!("That command changes {}, and not {own}.", folder.display());
                return Some(Breach::new(subject.target(), detail));
            }
            let git = Git::read(command).filter(|git| listed(CHANGING, git.subcommand))?;
            let only_shows =
                git.subcommand == "stash" && listed("list show", git.arguments.word(0));
            let detail = format!(
                "That git command changes {}, and not {}.",
                git.folder.display(),
                own.display()
            );
            let is_breach = !only_shows
                && !command.invocation.is_rehearsal()
                && is_other(&world.place(&git.folder));
            is_breach.then(|| Breach::new(subject.target(), detail))
        }
        _ => None,
    }
}

/// A formatter, a fixer or a change to the dependencies.
fn rewrites_its_folder(command: &Command) -> bool {
    let (invocation, words) = (&command.invocation, command.invocation.words());
    let has = |flags| invocation.args.iter().any(|arg| listed(flags, arg));
    let is_package_manager =
        listed("npm pnpm yarn bun cargo uv poetry bundle composer", &invocation.program);
    let changes = match words[..] {
        ["fmt" | "format" | "fix", ..] => true,
        ["add" | "remove" | "uninstall" | "update", ..] | ["install" | "i", _, ..] => {
            is_package_manager
        }
        _ => has("--write --fix"),
    };
    changes && !has("--check --diff") && !invocation.is_rehearsal()
}

/// The main checkout has a folder of git's, where a linked worktree has a file.
fn is_linked(worktree: &Path, analysis: &EventAnalysis<'_>) -> bool {
    let kind = analysis.world.kind(&worktree.join(".git"));
    kind.map_or(worktree != analysis.world.root(), |kind| kind == FileKind::File)
}
