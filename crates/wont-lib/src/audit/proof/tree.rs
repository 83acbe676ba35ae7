//! Tries rules on the files that the project has.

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

use super::FEWEST_CASES;
use crate::app::App;
use crate::audit::Found;
use crate::audit::sources::{FOREIGN_FOLDERS, Sources};
use crate::sessions::detached_world;

const MOST_FILES: usize = 20_000;
/// A larger file is generated.
const LARGEST_FILE: u64 = 256 << 10;
const LINES_THAT_RAISE_DOUBT: usize = 25;
const LINES_OF_A_MISREADING: usize = 300;

/// How one rule fares on the project's files.
#[derive(Clone, Copy, Default)]
struct Trial {
    files: usize,
    broken: usize,
    lines: usize,
}

pub fn by_files(app: &App, sources: &Sources, compiled: &[Option<Rule>], rules: &mut [Found]) {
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
    (!triggers.is_empty() && !rule.is_about_work()).then(|| Rule { triggers, ..rule.clone() })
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
