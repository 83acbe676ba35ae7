//! `if` and `needs`: the clauses that turn on what the session has done.

use std::collections::BTreeMap;

use wont_shell::git::Git;
use wont_shell::{Invocation, listed};

use super::{Commit, EventAnalysis, Subject, reachable};
use crate::layout::{Layout, Package};
use crate::outcome::Outcome;
use crate::place::Place;
use crate::rule::{Condition, Need, PathSet, Rule, RunPattern};
use crate::session::{Step, is_plumbing};
use crate::text::some_of;
use crate::world::PATHS_A_CALL;

/// With one of these a command succeeds without doing its work.
const REHEARSALS: &str = "--help --version --dry-run --no-run --collect-only";

pub(super) enum Unmet {
    /// The rule has needs and all of them hold.
    None,
    Unknown,
    /// What is missing, in sentences. Empty for a rule with no needs.
    Known(String),
}

/// Whether all of `if` holds; `None` where that cannot be known.
pub(super) fn is_armed(
    rule: &Rule,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<bool> {
    let mut all = Some(true);
    for condition in &rule.conditions {
        let holds = match condition {
            Condition::Wrote(paths) => Some(!changes(&[paths], subject, analysis).is_empty()),
            Condition::Staged(paths) => is_staged(paths, subject, analysis),
            Condition::Branch(names) => branch(subject, analysis)
                .map(|branch| names.holds_branch(&branch) && !branch.is_empty()),
        };
        match holds {
            Some(false) => return Some(false),
            Some(true) => {}
            None => all = None,
        }
    }
    all
}

pub(super) fn unmet(rule: &Rule, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Unmet {
    let (session, config) = (|| analysis.world.session(), analysis.world.config());
    // A rule must not stand in the way of its own needs, but those that it leaves open still count.
    let is_blocked = |need: &&Need| reachable::is_blocked(need, rule, subject);
    let mut blocked = rule.needs.iter().filter(is_blocked);
    let is_needed = blocked.any(|need| reachable::is_needed_act(need, subject, analysis));
    let (mut missing, mut doubtful) = (Vec::new(), false);
    for need in rule.needs.iter().filter(|need| !(is_needed && is_blocked(need))) {
        match need {
            Need::Ran(pattern) => {
                for lack in lacking_passes(pattern, rule, subject, analysis) {
                    // Live, a hidden result is no pass. In history it is not known to be a failure either.
                    let in_doubt = lack.last == Some(Outcome::Unknown)
                        && analysis.world.kind(analysis.world.root()).is_none();
                    doubtful |= in_doubt;
                    missing.extend((!in_doubt).then(|| lack.to_sentence()));
                }
            }
            Need::Wrote(paths) => {
                let is_in_commit = || {
                    matches!(subject, Subject::Commit(_))
                        && is_staged(paths, subject, analysis) == Some(true)
                };
                let is_outside = || {
                    let mut files = session().written_elsewhere.keys();
                    files.any(|file| paths.holds(&analysis.world.place(file), config))
                };
                if changes(&[paths], subject, analysis).is_empty()
                    && !is_in_commit()
                    && !is_outside()
                {
                    missing.push(format!(
                        "{}Nothing in {paths} was written.",
                        what_armed(rule, subject, analysis)
                    ));
                }
            }
            Need::Read(paths) if session().read.keys().any(|place| paths.holds(place, config)) => {}
            Need::Read(paths) if reachable::names_no_file(paths, analysis.world) => {}
            Need::Read(paths) => missing.push(format!("Read {paths} first.")),
            Need::Approval => missing.push("This needs the user's yes each time.".to_owned()),
        }
    }
    match (missing.is_empty(), doubtful) {
        (true, true) => Unmet::Unknown,
        (true, false) if !rule.needs.is_empty() => Unmet::None,
        _ => Unmet::Known(missing.join(" ")),
    }
}

/// When a file changed. Changes that the line itself is about to make come after all recorded ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Recorded(Step),
    InLine(Option<usize>),
}

type Changes<'a> = Vec<(&'a Place, Moment)>;

/// The changes before the subject to files in any of the sets, or to any file if there are none; the latest first.
fn changes<'a>(
    sets: &[&PathSet],
    subject: Subject<'_>,
    analysis: &'a EventAnalysis<'_>,
) -> Changes<'a> {
    let recorded = analysis
        .world
        .session()
        .written
        .iter()
        .map(|(place, step)| (place, Moment::Recorded(*step)));
    let earlier = analysis
        .writes()
        .iter()
        .filter(|write| write.place.in_project && write.command < subject.command());
    let named = |place: &Place| {
        sets.is_empty() || sets.iter().any(|paths| paths.holds(place, analysis.world.config()))
    };
    let mut all: Changes<'_> = recorded
        .chain(
            earlier
                .map(|write| (&write.place, Moment::InLine(write.begun_with(analysis.script())))),
        )
        .filter(|(place, _)| named(place))
        .collect();
    all.sort_by_key(|(_, moment)| std::cmp::Reverse(*moment));
    all
}

fn arming_sets(rule: &Rule) -> Vec<&PathSet> {
    rule.conditions
        .iter()
        .filter_map(|each| if let Condition::Wrote(paths) = each { Some(paths) } else { None })
        .collect()
}

fn what_armed(rule: &Rule, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> String {
    let sets = arming_sets(rule);
    if sets.is_empty() {
        return String::new();
    }
    let names: Vec<&str> =
        changes(&sets, subject, analysis).iter().map(|(place, _)| place.path.as_str()).collect();
    format!("{} changed. ", some_of(&names, 3))
}

/// A command that has yet to pass.
struct Lack {
    command: String,
    since: Option<String>,
    /// How it last came out after that change.
    last: Option<Outcome>,
}

impl Lack {
    fn to_sentence(&self) -> String {
        let since =
            self.since.as_ref().map(|file| format!(" since {file} changed")).unwrap_or_default();
        let command = &self.command;
        match self.last {
            Some(Outcome::Failed) => format!("{command} failed when last run{since}."),
            Some(_) => format!(
                "{command} ran{since}, but its result is unknown: run it in the foreground, without a pipe or after `set -o pipefail`."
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

fn lacking_passes(
    pattern: &RunPattern,
    rule: &Rule,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Vec<Lack> {
    let world = analysis.world;
    let sets = arming_sets(rule);
    let changed = changes(&sets, subject, analysis);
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
        RunPattern::Tests if !changed.is_empty() && world.kind(world.root()).is_some() => {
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
            let wanted = pattern.to_string();
            let rehearses = |flag: &String| listed(REHEARSALS, flag) && !listed(&wanted, flag);
            let counts =
                |run: &Invocation, _: &str| pattern.matches(run) && !run.args.iter().any(rehearses);
            lack(format!("`{wanted}`"), &changed, &counts).into_iter().collect()
        }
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
    let clears = |&index: &usize| {
        is_after(Moment::InLine(Some(index)))
            && counts(&commands[index].invocation, &analysis.folder_of(&commands[index]))
    };
    if chained.iter().any(clears) {
        return Some(Outcome::Passed);
    }
    let runs = analysis
        .world
        .session()
        .runs
        .iter()
        .rev()
        .take_while(|run| is_after(Moment::Recorded(run.step)));
    let outcomes: Vec<Outcome> =
        runs.filter(|run| counts(&run.invocation, &run.folder)).map(|run| run.outcome).collect();
    outcomes.iter().find(|outcome| **outcome != Outcome::Unknown).or(outcomes.first()).copied()
}

fn is_staged(paths: &PathSet, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<bool> {
    let as_it_stands = Commit::of_index(&analysis.event.cwd);
    let commit = analysis
        .commits()
        .iter()
        .find(|commit| Some(commit.command) >= subject.command())
        .unwrap_or(&as_it_stands);
    let holds = |place: &Place| paths.holds_anywhere(place, analysis.world.config());
    match analysis.files_of(commit) {
        Some(files) => Some(files.iter().any(|file| holds(&file.place))),
        None => commit.named(analysis.world).iter().any(holds).then_some(true),
    }
}

/// The branch that the subject acts on, after any switch earlier in its line.
fn branch(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<String> {
    let commands = &analysis.script().commands;
    let mut earlier = commands[..subject.command().unwrap_or(0)].iter().rev();
    let switched = earlier.find_map(|command| Git::read(command)?.switches_to());
    switched.map(str::to_owned).or_else(|| match subject {
        Subject::Commit(commit) => analysis.world.branch(&commit.folder),
        Subject::Command(_, command) => {
            analysis.world.branch(&Git::read(command).map_or(command.cwd.clone(), |git| git.folder))
        }
        Subject::Write(write, _) => analysis.world.branch(&write.place.root),
        Subject::Read(_) | Subject::Text(..) => analysis.world.branch(&analysis.event.cwd),
    })
}
