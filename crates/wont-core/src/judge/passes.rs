//! `needs: ran`: whether a command has passed since the last change, by itself or through a task.

use std::collections::BTreeMap;
use std::path::PathBuf;

use wont_shell::{Command, CommandPattern, Invocation, listed};

use super::session_changes::{Changes, Moment, arming_sets, changes};
use super::{EventAnalysis, Subject};
use crate::layout::{Layout, Package};
use crate::outcome::Outcome;
use crate::place::Place;
use crate::rule::{PathSet, Rule, RunPattern};
use crate::session::{Run, is_plumbing};
use crate::tasks::Step;
use crate::text::is_markdown;
use crate::world::{PATHS_A_CALL, World};

const PROSE_WORDS: &str = "md mdc markdown markdownlint doc docs mkdocs mdbook mdformat prettier dprint vale \
    cspell codespell typos spellcheck readme changelog";

/// A command that has yet to pass.
pub(super) struct Lack {
    command: String,
    since: Option<String>,
    pub changed: Option<Moment>,
    /// How it last came out after that change.
    pub last: Option<Outcome>,
}

impl Lack {
    pub fn to_sentence(&self) -> String {
        let since =
            self.since.as_ref().map(|file| format!(" since {file} changed")).unwrap_or_default();
        let after =
            self.since.as_ref().map(|file| format!(", after {file} changed")).unwrap_or_default();
        let command = &self.command;
        match self.last {
            Some(Outcome::Failed) => format!("{command} failed on its last run{after}."),
            Some(_) => format!(
                "{command} ran{after}, but its result is unknown: run it in the foreground, without a pipe or after `set -o pipefail`."
            ),
            None if is_plumbing(
                command.trim_matches('`').split(' ').next().unwrap_or_default(),
            ) =>
            {
                format!("Run {command} first, in the same line and joined by `&&`.")
            }
            None => format!("{command} has not passed{since}."),
        }
    }
}

pub(super) fn lacking_passes(
    pattern: &RunPattern,
    rule: &Rule,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Vec<Lack> {
    let world = analysis.world;
    let sets = arming_sets(rule);
    let mut changed = changes(&sets, subject, analysis);
    if !concerns_prose(pattern, &sets) {
        changed.retain(|(place, _)| !is_markdown(place.path.as_ref()));
    }
    let lack =
        |command: String, changed: &Changes<'_>, counts: &dyn Fn(&Invocation, &str) -> bool| {
            let mut latest = changed.first().copied();
            // Git is asked about ignored files only when the answer could matter.
            if sets.is_empty()
                && outcome_since(latest, subject, analysis, counts) != Some(Outcome::Passed)
            {
                latest = latest_unignored(changed, analysis);
            }
            let last = outcome_since(latest, subject, analysis, counts);
            (last != Some(Outcome::Passed)).then(|| Lack {
                command,
                changed: latest.map(|(_, moment)| moment),
                since: latest.map(|(place, _)| place.name()),
                last,
            })
        };
    let own_tests = &world.config().test_commands;
    match pattern {
        RunPattern::Tests if let Some(first) = own_tests.first() => {
            lack(format!("`{first}`"), &changed, &|run, _| {
                own_tests.iter().any(|own| own.matches(run))
            })
            .into_iter()
            .collect()
        }
        RunPattern::Tests if !changed.is_empty() && !is_history(world) => {
            let layout = Layout::new(world.root(), world);
            let mut packages: BTreeMap<String, (Package, Changes<'_>)> = BTreeMap::new();
            for change in &changed {
                let package = layout.package_of(&change.0.path);
                packages
                    .entry(package.folder.clone())
                    .or_insert_with(|| (package, Vec::new()))
                    .1
                    .push(*change);
            }
            let of_package = |(package, changed): &(Package, Changes<'_>)| {
                let place = if package.folder.is_empty() {
                    String::new()
                } else {
                    format!(" (for {})", package.folder)
                };
                let command = format!("`{}`{place}", package.test_command.as_ref()?);
                lack(command, changed, &|run, folder| layout.covers(run, folder, package))
            };
            packages.values().filter_map(of_package).collect()
        }
        RunPattern::Tests => {
            lack("The test suite".into(), &changed, &|run, _| pattern.matches(run))
                .into_iter()
                .collect()
        }
        _ => {
            let lack_of = |pattern: &RunPattern| {
                let wanted = pattern.to_string();
                let wants_rehearsal =
                    matches!(pattern, RunPattern::Command(it) if it.invocation().is_rehearsal());
                let counts = |run: &Invocation, _: &str| {
                    pattern.matches(run) && (wants_rehearsal || !run.is_rehearsal())
                };
                lack(format!("`{wanted}`"), &changed, &counts)
            };
            let is_done_in_parts = |lack: &Lack| {
                let parts = parts_of(pattern, subject, analysis);
                lack.last != Some(Outcome::Failed)
                    && !parts.is_empty()
                    && parts.iter().all(|part| lack_of(part).is_none())
            };
            Vec::from_iter(lack_of(pattern).filter(|lack| !is_done_in_parts(lack)))
        }
    }
}

pub(super) fn is_history(world: &dyn World) -> bool {
    world.kind(world.root()).is_none()
}

/// Whether the command, or the files that call for it, show that it checks Markdown too.
fn concerns_prose(pattern: &RunPattern, sets: &[&PathSet]) -> bool {
    let clauses = sets.iter().map(ToString::to_string).chain([pattern.to_string()]);
    clauses.into_iter().any(|clause| {
        let mut words = clause.split(|c: char| !c.is_alphanumeric());
        words.any(|word| listed(PROSE_WORDS, &word.to_lowercase()))
    })
}

/// All the work that a needed task does. Empty for any other command.
fn parts_of(
    pattern: &RunPattern,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Vec<RunPattern> {
    let RunPattern::Command(pattern) = pattern else { return Vec::new() };
    let cwd = analysis.world.place(&subject.folder(analysis)).root;
    let script = pattern.path().map(|path| cwd.join(path));
    let steps = analysis.steps_of(&command_of(pattern.invocation(), cwd, script));
    let work = steps
        .into_iter()
        .filter(|step| !step.is_task && !is_plumbing(&step.command.invocation.program));
    work.map(|step| RunPattern::Command(CommandPattern::from(step.command.invocation))).collect()
}

impl EventAnalysis<'_> {
    /// What a recorded command ran as a task or a script, by the project's files as they are now.
    pub fn steps_of_run(&self, run: &Run) -> Vec<Step> {
        let root = self.world.root();
        let file = run.file.as_ref().map(|file| root.join(file));
        self.steps_of(&command_of(&run.invocation, root.join(&run.folder), file))
    }
}

fn command_of(invocation: &Invocation, cwd: PathBuf, file: Option<PathBuf>) -> Command {
    let script_file =
        file.clone().filter(|file| file.extension().is_some_and(|it| it == "sh" || it == "bash"));
    Command {
        invocation: invocation.clone(),
        cwd,
        script_file,
        program_file: file,
        ..Command::default()
    }
}

fn latest_unignored<'a>(
    changed: &Changes<'a>,
    analysis: &EventAnalysis<'_>,
) -> Option<(&'a Place, Moment)> {
    changed.chunk_by(|a, b| a.0.root == b.0.root).flat_map(|all| all.chunks(PATHS_A_CALL)).find_map(
        |some| {
            let paths: Vec<&str> = some.iter().map(|(place, _)| place.path.as_str()).collect();
            let ignored = analysis.world.ignored(&some[0].0.root, &paths);
            some.iter().find(|(place, _)| !ignored.contains(&place.path)).copied()
        },
    )
}

/// How the runs that count came out after a change: the last clear result, else unknown, else `None`.
fn outcome_since(
    change: Option<(&Place, Moment)>,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
    counts: &dyn Fn(&Invocation, &str) -> bool,
) -> Option<Outcome> {
    let is_after = |moment| change.is_none_or(|(_, changed)| moment >= changed);
    let commands = &analysis.script().commands;
    let chained =
        subject.command().map(|index| commands[index].requires.as_slice()).unwrap_or_default();
    let is_wanted = |command: &Command| counts(&command.invocation, &analysis.folder_of(command));
    let is_proven = |step: &Step| step.is_proven && is_wanted(&step.command);
    let clears = |&index: &usize| {
        is_after(Moment::InLine(Some(index)))
            && (is_wanted(&commands[index]) || analysis.steps()[index].iter().any(is_proven))
    };
    let is_earlier_in_task = || match subject {
        Subject::InTask(.., [earlier @ .., own]) => {
            earlier.iter().any(|step| is_proven(step) && !own.within.contains(&step.command))
        }
        _ => false,
    };
    if chained.iter().any(clears) || is_earlier_in_task() {
        return Some(Outcome::Passed);
    }
    let outcome_of = |run: &Run| {
        if counts(&run.invocation, &run.folder) {
            return Some(run.outcome);
        }
        // A task that failed does not say which of its steps did.
        let steps = if run.outcome == Outcome::Failed || run.invocation.is_rehearsal() {
            Vec::new()
        } else {
            analysis.steps_of_run(run)
        };
        let step = steps
            .iter()
            .filter(|step| !step.command.is_in_branch && is_wanted(&step.command))
            .max_by_key(|step| step.is_proven)?;
        Some(if step.is_proven { run.outcome } else { Outcome::Unknown })
    };
    let runs = analysis
        .world
        .session()
        .runs
        .iter()
        .rev()
        .take_while(|run| is_after(Moment::Recorded(run.step)));
    // What fails outside the project, or while the work is stashed, says nothing of the work.
    let runs = runs.filter(|run| {
        run.outcome == Outcome::Passed || !(run.folder.starts_with('/') || run.is_on_stashed_work)
    });
    let mut outcomes = runs.filter_map(outcome_of).peekable();
    let last = outcomes.peek().copied();
    // In history, a later run whose result is hidden may well have passed.
    let stands = |it: &Outcome| *it == Outcome::Passed || !is_history(analysis.world);
    outcomes.find(|outcome| *outcome != Outcome::Unknown).filter(stands).or(last)
}
