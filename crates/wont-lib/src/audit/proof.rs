//! Tries each proposal on the tree, the log and history. What a project breaks everywhere was misread.

use std::collections::HashSet;

use rayon::prelude::*;
use wont_core::event::{Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall};
use wont_core::judge::{EventAnalysis, Finding, judge_rule};
use wont_core::note::Scope;
use wont_core::rule::{Rule, Touch, Trigger};
use wont_core::spec::Action;
use wont_core::text::count;
use wont_core::world::{DetachedWorld, World};
use wont_shell::listed;
use wont_store::files;

use super::Found;
use super::sources::{FOREIGN_FOLDERS, Sources};
use crate::app::App;
use crate::sessions::detached_world;

const MOST_FILES: usize = 20_000;
/// A larger file is generated.
const LARGEST_FILE: u64 = 256 << 10;
const COMMITS_TRIED: &str = "--max-count=100";
/// Fewer cases than this prove nothing.
const FEWEST_CASES: usize = 5;
const LINES_THAT_RAISE_DOUBT: usize = 25;
const LINES_OF_A_MISREADING: usize = 300;

/// What speaks against a proposal.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Doubt {
    pub reason: String,
    /// Whether it is bad enough that the proposal is not offered.
    pub is_misreading: bool,
}

/// How one rule fares on the project's files.
#[derive(Clone, Copy, Default)]
struct Trial {
    files: usize,
    broken: usize,
    lines: usize,
}

impl Found {
    /// A rule that the user has adopted is theirs, whatever speaks against it.
    fn cast_doubt(&mut self, reason: String, is_misreading: bool) {
        if !self.adopted && !self.is_misread() {
            self.doubt = Some(Doubt { reason, is_misreading });
            if self.action == Action::Deny {
                (self.action, self.spec.action) = (Action::Remind, Action::Remind);
            }
        }
    }
}

pub fn by_project(app: &App, sources: &Sources, rules: &mut [Found]) {
    let compiled = Vec::from_iter(rules.iter().map(|found| {
        let rule = found.card().rule.filter(|rule| !rule.is_about_work() && !found.adopted)?;
        // What the user wants everywhere, somebody else's project need not follow.
        (found.scope != Scope::Global).then_some(*rule)
    }));
    by_tree(app, sources, &compiled, rules);
    by_log(app, &compiled, rules);
}

fn by_tree(app: &App, sources: &Sources, compiled: &[Option<Rule>], rules: &mut [Found]) {
    let on_files = Vec::from_iter(compiled.iter().map(|rule| on_files(rule.as_ref()?)));
    if on_files.iter().all(Option::is_none) {
        return;
    }
    // An instruction file quotes what it forbids.
    let instructions: HashSet<&str> = sources.files.iter().map(|source| &*source.name).collect();
    let is_own = |path: &&String| {
        !instructions.contains(path.as_str())
            && !path.split('/').any(|it| listed(FOREIGN_FOLDERS, it))
    };
    let paths = Vec::from_iter(sources.project_files.iter().filter(is_own));
    let sample = Vec::from_iter(paths.iter().step_by(paths.len().div_ceil(MOST_FILES).max(1)));
    let tried = sample
        .par_iter()
        .map_init(|| detached_world(app), |world, path| try_file(world, path, &on_files));
    let mut trials = vec![Trial::default(); rules.len()];
    for (place, lines) in tried.flatten().collect::<Vec<_>>() {
        trials[place].files += 1;
        trials[place].broken += usize::from(lines > 0);
        trials[place].lines += lines;
    }
    for ((found, rule), Trial { files, broken, lines }) in
        rules.iter_mut().zip(&on_files).zip(trials)
    {
        let Some(rule) = rule else { continue };
        if !rule.reads_text() {
            // A rule for one folder may well protect all of it, but not most of the project.
            if files >= FEWEST_CASES && files * 2 > sample.len() && found.action == Action::Deny {
                found.cast_doubt(format!("it would lock {files} of {} files", sample.len()), true);
            }
            continue;
        }
        let is_common = |parts| broken >= FEWEST_CASES && broken * parts > files;
        if lines >= LINES_THAT_RAISE_DOUBT || is_common(5) {
            let reason = match (&rule.pattern, &rule.unless) {
                (Some(_), None) => {
                    format!("{} in {broken} of {files} files break it", count(lines, "line"))
                }
                _ => format!("{broken} of {files} files break it"),
            };
            // "No new ones" allows for the old.
            let spares_the_old = found.says.to_lowercase().split(' ').any(|word| word == "new");
            let is_everywhere = lines >= LINES_OF_A_MISREADING || is_common(2);
            found.cast_doubt(reason, is_everywhere && !spares_the_old);
        }
    }
}

/// The rule as it would meet a file that is written whole.
fn on_files(rule: &Rule) -> Option<Rule> {
    let widened = |trigger: &Trigger| match trigger {
        // That such files exist says nothing against a ban on more of them.
        Trigger::Write(Touch::Create, _) if !rule.reads_text() => None,
        Trigger::Write(Touch::Delete, _) => None,
        Trigger::Write(_, paths) | Trigger::CommitOf(paths) => {
            Some(Trigger::Write(Touch::Any, paths.clone()))
        }
        _ => None,
    };
    let triggers = Vec::from_iter(rule.triggers.iter().filter_map(widened));
    (!triggers.is_empty()).then(|| Rule { triggers, ..rule.clone() })
}

/// The place of each rule that covers the file, with how many of its lines break it.
fn try_file(world: &DetachedWorld, path: &str, rules: &[Option<Rule>]) -> Vec<(usize, usize)> {
    let file = world.root.join(path);
    let place = world.place(&file);
    let all = rules.iter().enumerate().filter_map(|(at, rule)| Some((at, rule.as_ref()?)));
    let covering = Vec::from_iter(
        all.filter(|(_, rule)| rule.files().any(|it| it.holds(&place, &world.config))),
    );
    let reads_text = covering.iter().any(|(_, rule)| rule.reads_text());
    let text =
        if reads_text { files::read_within(&file, LARGEST_FILE) } else { Some(String::new()) };
    let Some(text) = text.filter(|text| !covering.is_empty() && !text.contains('\0')) else {
        return Vec::new();
    };
    let files =
        vec![FileEdit { path: file, edit: Edit::Write(text.clone()), prior: Prior::Absent }];
    let call =
        ToolCall { id: String::new(), tool: String::new(), action: ToolAction::Change { files } };
    let event = Event {
        session: String::new(),
        subagent: None,
        at: Default::default(),
        cwd: world.root.clone(),
        branch: None,
        kind: EventKind::Before { call },
    };
    let analysis = EventAnalysis::without_guards(&event, world);
    let lines = |rule: &Rule| match (judge_rule(rule, Scope::Project, &analysis), &rule.pattern) {
        (Some(Finding::Broken(_)), Some(pattern)) if rule.unless.is_none() => {
            text.lines().filter(|line| pattern.is_match(line)).count().max(1)
        }
        (finding, _) => usize::from(matches!(finding, Some(Finding::Broken(_)))),
    };
    covering.into_iter().map(|(at, rule)| (at, lines(rule))).collect()
}

fn by_log(app: &App, compiled: &[Option<Rule>], rules: &mut [Found]) {
    let is_on_messages = |rule: &&Rule| {
        rule.reads_text() && rule.triggers.iter().any(|it| matches!(it, Trigger::Commit))
    };
    let log = std::cell::LazyCell::new(|| messages(app));
    for (found, rule) in rules.iter_mut().zip(compiled) {
        let Some(rule) = rule.as_ref().filter(is_on_messages) else { continue };
        // The convention may be newer than most of the log.
        let since = found.since.map_or(0, |since| since.as_second());
        let later = log.iter().take_while(|(at, _)| *at >= since).count();
        let is_in_force = later >= FEWEST_CASES || found.since.is_none();
        let tried = if is_in_force { &log[..later] } else { &log[..] };
        let breaks = |message: &str| {
            rule.pattern.as_ref().is_none_or(|it| it.is_match(message))
                && !rule.unless.as_ref().is_some_and(|it| it.is_match(message))
        };
        let broken = tried.iter().filter(|(_, message)| breaks(message)).count();
        if tried.len() >= FEWEST_CASES && broken * 5 > tried.len() {
            let reason = format!("{broken} of the last {} commits break it", tried.len());
            // A ban on a phrase may be there because the log is full of it.
            let is_format = rule.unless.is_some();
            found.cast_doubt(reason, is_format && is_in_force && broken * 2 > tried.len());
        }
    }
}

/// When each of the latest commits by people was made, and its message as it was typed.
fn messages(app: &App) -> Vec<(i64, String)> {
    let log = [
        "log",
        COMMITS_TRIED,
        "--no-merges",
        "--no-show-signature",
        "-z",
        "--format=%ct%n%aN%n%s%n%b",
    ];
    let log = wont_git::query(&app.project.root, &log).unwrap_or_default();
    let message = |entry: &str| {
        let mut fields = entry.splitn(4, '\n');
        let (at, author, subject) = (fields.next()?.parse().ok()?, fields.next()?, fields.next()?);
        // A forge adds the number of the pull request.
        let subject = subject.rsplit_once(" (#").map_or(subject, |(typed, _)| typed);
        let text = format!("{subject}\n\n{}", fields.next().unwrap_or_default());
        (!author.ends_with("[bot]")).then(|| (at, text.trim_end().to_owned()))
    };
    log.split('\0').filter_map(message).collect()
}

pub fn by_history(found: &mut Found, tool_calls: usize) {
    let (broken, decided) = (found.record.broken, found.record.chances - found.record.unknown);
    let fired = broken + found.record.broken_earlier;
    if tool_calls >= 200 && fired * 5 > tool_calls {
        found.cast_doubt(format!("it would have stopped {fired} of {tool_calls} calls"), true);
    } else if !found.spec.needs.is_empty() && decided >= 20 && broken * 20 >= decided * 19 {
        // Nobody leaves an instruction standing that is never followed, so it is met in some other way.
        found.cast_doubt(format!("{broken} of {decided} past chances broke it"), true);
    } else if found.record.sessions >= 10 && found.action == Action::Deny {
        let sessions = found.record.sessions;
        found.cast_doubt(format!("it would have stopped {sessions} past sessions"), false);
    }
}
