//! What a session's record shows of a kind of check: its last run, and whether that still holds.

use wont_core::claims::CheckKind;
use wont_core::judge::{EventAnalysis, git_hooks};
use wont_core::layout::{Selection, Set, runs_tests};
use wont_core::outcome::Outcome;
use wont_core::place::Place;
use wont_core::rule::PathSet;
use wont_core::session::{Run, Step, is_plumbing};
use wont_core::tasks::Task;
use wont_shell::toolchains::is_installer;
use wont_shell::{Invocation, listed};

const LINTERS: &str = "eslint biome oxlint stylelint ruff flake8 pylint rubocop golangci-lint staticcheck shellcheck \
    markdownlint markdownlint-cli2 phpcs ktlint detekt swiftlint credo";
const TYPE_CHECKERS: &str = "tsc vue-tsc tsgo svelte-check mypy pyright basedpyright ty pyre pyrefly phpstan psalm srb flow";
/// What these build or test, they have compiled, and so checked its types.
const COMPILERS: &str = "cargo go mvn mvnw gradle gradlew dotnet swift xcodebuild zig stack cabal sbt mix cmake ninja ctest bazel \
    gcc g++ cc clang javac rustc tsc next";
const BUNDLERS: &str = "webpack rollup esbuild tsup parcel";
/// Folders of code that no check is likely to be about.
const SIDE_FOLDERS: &str = "scripts examples tmp scratch";
/// Programs that check nothing.
const BYSTANDERS: &str = "git ls find fd grep egrep rg ag sed awk jq yq diff cmp stat file tree du df pwd which type date \
    mkdir rmdir rm cp mv ln touch chmod tar zip unzip xargs basename dirname realpath less nl column comm ps kill \
    prettier black isort gofmt rustfmt";
/// A command that is not known, but has one of these in its name, may run any check or fetch its result.
const CHECKING_WORDS: &str =
    "check checks ci verify validate quality all precommit commit test tests lint build run watch";

/// What a command has to do with a kind of check.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    None,
    /// It is a program of which nothing is known.
    Unknown,
    /// It may well run the check, or show its result.
    Likely,
    /// It runs the check among other things, so only its success says how that came out.
    Includes,
    Runs,
}

pub enum Verified<'a> {
    /// The last run, with the change that has come since, if any.
    Ran(&'a Run, Option<&'a Place>),
    /// Nothing can have run it since this change, or at all.
    NeverRan(Option<&'a Place>),
    Unknown,
}

pub fn verified<'a>(kind: CheckKind, analysis: &EventAnalysis<'a>) -> Verified<'a> {
    let session = analysis.world.session();
    // The last step at which it may have run, or been heard of, with no result in the record.
    let mut unseen = session.evidence.hearsay;
    let mut stranger = None;
    for run in session.runs.iter().rev() {
        if unseen > Some(run.step) {
            break;
        }
        if run.outcome == Outcome::Failed && is_of_other_work(run, analysis) {
            stranger = stranger.or(Some(run.step));
            continue;
        }
        match (bearing_of_run(kind, run, analysis), run.outcome) {
            (Bearing::None, _) => {}
            (Bearing::Unknown, _) => stranger = stranger.or(Some(run.step)),
            (Bearing::Runs, _) | (Bearing::Includes, Outcome::Passed) => {
                let change = change_after(kind, run.step, Some(run), analysis);
                // A program that is not known may have checked that change.
                return match change {
                    Some((_, step)) if stranger > Some(step) && run.outcome != Outcome::Failed => {
                        Verified::Unknown
                    }
                    _ => Verified::Ran(run, change.map(|(place, _)| place)),
                };
            }
            (Bearing::Likely | Bearing::Includes, _) => {
                unseen = Some(run.step);
                break;
            }
        }
    }
    let doubt = unseen.max(stranger);
    match change_after(kind, doubt.unwrap_or_default(), None, analysis) {
        None if doubt.is_some() || session.has_forgotten_runs() => Verified::Unknown,
        change => Verified::NeverRan(change.map(|(place, _)| place)),
    }
}

/// Whether it ran while the work was stashed, on another branch, or outside the project.
fn is_of_other_work(run: &Run, analysis: &EventAnalysis<'_>) -> bool {
    let is_on_other_branch = run
        .branch
        .as_ref()
        .zip(analysis.event.branch.as_ref())
        .is_some_and(|(its, own)| its != own);
    run.is_on_stashed_work || is_on_other_branch || run.folder.starts_with('/')
}

/// The other tools of a kind that failed, and that nothing has followed: one linter's pass does not speak for another.
pub fn other_failures<'a>(
    kind: CheckKind,
    last: &Run,
    analysis: &EventAnalysis<'a>,
) -> Vec<&'a Run> {
    let (mut tools, mut failed) = (vec![(&last.invocation.program, &last.folder)], Vec::new());
    for run in analysis.world.session().runs.iter().rev().filter(|run| run.step < last.step) {
        let tool = (&run.invocation.program, &run.folder);
        if tools.contains(&tool) || bearing_of_run(kind, run, analysis) != Bearing::Runs {
            continue;
        }
        tools.push(tool);
        if run.outcome == Outcome::Failed
            && !is_of_other_work(run, analysis)
            && change_after(kind, run.step, Some(run), analysis).is_none()
        {
            failed.push(run);
        }
    }
    failed
}

/// The latest change to code after a step that could make the check come out differently.
fn change_after<'a>(
    kind: CheckKind,
    step: Step,
    run: Option<&Run>,
    analysis: &EventAnalysis<'a>,
) -> Option<(&'a Place, Step)> {
    let world = analysis.world;
    let is_in = |set: Set, place: &Place| PathSet::from(set).holds(place, world.config());
    let matters = |place: &Place| {
        (is_in(Set::Source, place) || (kind != CheckKind::Build && is_in(Set::Tests, place)))
            && run.is_none_or(|run| {
                Selection { invocation: &run.invocation, folder: &run.folder }
                    .may_concern(&place.path)
            })
            && !listed(SIDE_FOLDERS, place.path.split('/').next().unwrap_or_default())
            && !is_scratch(place, analysis)
            && world.ignored(&place.root, &[&place.path]).is_empty()
    };
    world
        .session()
        .evidence
        .changes_after(step)
        .map(|it| (&it.place, it.step))
        .find(|(place, _)| matters(place))
}

/// A file that the session made and has deleted again.
fn is_scratch(place: &Place, analysis: &EventAnalysis<'_>) -> bool {
    let (world, file) = (analysis.world, place.absolute());
    world.kind(&file) == Some(wont_shell::FileKind::Missing)
        && world.is_committed(place) == Some(false)
}

fn bearing_of_run(kind: CheckKind, run: &Run, analysis: &EventAnalysis<'_>) -> Bearing {
    if kind == CheckKind::Tests && run.failed_tests.is_some() {
        return Bearing::Runs;
    }
    let steps = analysis.steps_of_run(run);
    match bearing_with_steps(kind, &run.invocation, &steps, analysis) {
        // Its tests would have been recorded as such, had they started.
        Bearing::Runs if kind == CheckKind::Tests && run.outcome == Outcome::Failed => {
            Bearing::None
        }
        bearing => bearing,
    }
}

pub fn bearing_with_steps(
    kind: CheckKind,
    invocation: &Invocation,
    steps: &[wont_core::tasks::Step],
    analysis: &EventAnalysis<'_>,
) -> Bearing {
    let own = bearing(kind, invocation, analysis);
    let work = steps.iter().filter(|step| !step.is_task);
    match work.map(|step| bearing(kind, &step.command.invocation, analysis)).max() {
        Some(_) if own == Bearing::Runs => own,
        Some(inner) => inner.min(Bearing::Includes),
        None => own,
    }
}

fn bearing(kind: CheckKind, invocation: &Invocation, analysis: &EventAnalysis<'_>) -> Bearing {
    let (program, words) = (invocation.program.as_str(), invocation.words());
    if invocation.is_rehearsal() || is_plumbing(program) {
        return Bearing::None;
    }
    let first = words.first().copied().unwrap_or_default();
    // Nearly every hook lints or compiles, but few run tests.
    let may_run_it = |hook: String| {
        kind != CheckKind::Tests
            || ["test", "spec", "quality", "verify", "validate", "run check", "make "]
                .iter()
                .any(|it| hook.contains(it))
    };
    if program == "git" && listed("commit push", first) && git_hooks(analysis.world).any(may_run_it)
    {
        return Bearing::Likely;
    }
    let task = Task::of(invocation);
    let purposes = purposes(invocation, task.as_ref(), analysis);
    let compiles = listed(COMPILERS, program) || (task.is_some() && purposes == [CheckKind::Build]);
    match kind {
        _ if purposes == [kind] => Bearing::Runs,
        _ if purposes.contains(&kind) => Bearing::Includes,
        CheckKind::Types | CheckKind::Build if compiles && !purposes.is_empty() => {
            Bearing::Includes
        }
        _ if !purposes.is_empty() && task.is_none() => Bearing::None,
        _ if !purposes.is_empty() => Bearing::Unknown,
        _ if listed(BYSTANDERS, program) => Bearing::None,
        _ if is_installer(program) && listed("install i ci add remove sync", first) => {
            Bearing::None
        }
        _ if listed("gh glab", program) => {
            if words.iter().take(2).any(|word| listed("run checks view status api ci", word)) {
                Bearing::Likely
            } else {
                Bearing::None
            }
        }
        _ if [program]
            .iter()
            .chain(words.iter().take(2))
            .flat_map(|it| name_parts(it))
            .any(|it| listed(CHECKING_WORDS, it)) =>
        {
            Bearing::Likely
        }
        _ if listed("make tox nox", program) => Bearing::Likely,
        _ => Bearing::Unknown,
    }
}

/// The checks that a tool is for, or that a task is named after.
fn purposes(
    invocation: &Invocation,
    task: Option<&Task<'_>>,
    analysis: &EventAnalysis<'_>,
) -> Vec<CheckKind> {
    let (program, words) = (invocation.program.as_str(), invocation.words());
    let first = words.first().copied().unwrap_or_default();
    let names = task.map(|task| task.names.as_slice()).unwrap_or_default();
    let is_named =
        |wanted| names.iter().flat_map(|name| name_parts(name)).any(|it| listed(wanted, it));
    let is_for = |kind: &CheckKind| match kind {
        CheckKind::Tests => runs_tests(invocation) || analysis.world.config().is_test(invocation),
        CheckKind::Lint => {
            (listed(LINTERS, program) && first != "format")
                || listed("clippy vet lint", first)
                || is_named("lint")
                || is_named(LINTERS)
        }
        CheckKind::Types => {
            listed(TYPE_CHECKERS, program)
                || (listed("cargo deno", program) && first == "check")
                || is_named("typecheck types type tsc mypy pyright")
        }
        CheckKind::Build => {
            listed(BUNDLERS, program) || listed("build compile", first) || is_named("build compile")
        }
    };
    if listed(BYSTANDERS, program) {
        Vec::new()
    } else {
        CheckKind::ALL.into_iter().filter(is_for).collect()
    }
}

fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    name.rsplit('/').next().unwrap_or(name).split([':', '-', '_', '.'])
}
