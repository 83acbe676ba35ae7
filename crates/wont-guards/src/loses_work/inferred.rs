//! The files that a line changes without naming them, so that rules on files see what this guard sees:
//! those that `find` or `grep -l` hands on, and those that an inline program writes.

use std::path::{Path, PathBuf};

use wont_core::machine::Machine;
use wont_shell::{Change, FileChange, FileKind, Script, listed};

use super::code::INTERPRETERS;
use super::selection::{Hit, grep_pattern};
use super::unsaved::State;
use super::{Answers, Judge, NoPast, Step, disposable};

/// What lies beyond this many entries is left to the look afterwards.
const MAX_VISITED: usize = 5_000;

/// A cheap test that spares most lines the work below.
pub fn may_infer(script: &Script) -> bool {
    let mut steps =
        script.commands.iter().enumerate().map(|(index, command)| Step::new(index, command));
    !script.unplaced.is_empty() || steps.any(|step| listed(INTERPRETERS, step.program))
}

pub fn inferred_changes(script: &Script, machine: &dyn Machine) -> Vec<FileChange> {
    let answers = Answers::default();
    let judge = Judge::new(script, machine, &NoPast, &answers);
    let mut changes = Vec::new();
    let mut budget = MAX_VISITED;
    for change in &script.unplaced {
        let files = judge.listed_files(change, &mut budget).unwrap_or_default();
        changes.extend(files.into_iter().map(|path| FileChange { path, ..change.clone() }));
    }
    for step in judge.steps().filter(|step| !step.command.is_wrapper) {
        for inner in judge.code_script(step).map(|script| script.changes).unwrap_or_default() {
            // The text that a program writes is not worked out.
            let change = match inner.change {
                Change::Overwrite(_) => Change::Overwrite(None),
                Change::Append(_) => Change::Append(None),
                other => other,
            };
            changes.push(FileChange { change, command: Some(step.index), ..inner });
        }
    }
    changes
}

impl Judge<'_> {
    /// The files on disk that a change to a listed path comes to.
    fn listed_files(&self, change: &FileChange, budget: &mut usize) -> Option<Vec<PathBuf>> {
        let (lister, _) = self.origin(&change.path.to_string_lossy())?;
        let content = match lister.program {
            _ if lister.command.remote.is_some() => return None,
            "find" | "fd" | "fdfind" | "ls" => None,
            "grep" | "egrep" | "rg"
                if lister.command.invocation.has_flag("-l --files-with-matches") =>
            {
                Some(grep_pattern(lister)?.0)
            }
            _ => return None,
        };
        let is_found = |file: &Path| {
            content.as_ref().is_none_or(|pattern| {
                self.machine.read(file).is_some_and(|text| pattern.is_match(&text))
            })
        };
        let FileChange { command, recursive, .. } = *change;
        let hit =
            Hit { path: change.path.clone(), command, deletes: false, recursive, selection: None };
        let mut files = Vec::new();
        let is_worth_a_walk =
            |hit: &Hit| hit.selection.as_ref().is_none_or(|some| !some.only_leftovers);
        for hit in self.selected(&hit)?.into_iter().filter(is_worth_a_walk) {
            let mut pending = vec![hit.path.clone()];
            while let Some(path) = pending.pop() {
                *budget = budget.saturating_sub(1);
                match self.machine.kind(&path) {
                    _ if *budget == 0 => return Some(files),
                    Some(FileKind::Folder) => {
                        let names = self.machine.list(&path).unwrap_or_default().into_iter();
                        let own = names.filter(|name| {
                            name != ".git" && !disposable::is_cache(Path::new(name))
                        });
                        pending.extend(own.map(|name| path.join(name)));
                    }
                    Some(FileKind::File)
                        if hit.selects(&path, State::Untracked) && is_found(&path) =>
                    {
                        files.push(path)
                    }
                    _ => {}
                }
            }
        }
        Some(files)
    }
}
