//! Tries rules on the project's latest commits.

use std::cell::LazyCell;

use wont_core::rule::{Condition, Need, PathSet, Rule, Trigger};
use wont_core::world::World;

use super::FEWEST_CASES;
use crate::app::App;
use crate::audit::Found;
use crate::sessions::detached_world;

const COMMITS_TRIED: &str = "--max-count=100";

pub fn by_messages(app: &App, compiled: &[Option<Rule>], rules: &mut [Found]) {
    let is_on_messages = |rule: &&Rule| {
        rule.reads_text()
            && !rule.is_about_work()
            && rule.triggers.iter().any(|it| matches!(it, Trigger::Commit))
    };
    let log = LazyCell::new(|| messages(app));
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
        // A ban on a phrase may be there because the log is full of it, but a format is not.
        found.weigh_commits(broken, tried.len(), is_in_force && rule.unless.is_some());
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

/// For files that are to change together.
pub fn by_changed_files(app: &App, compiled: &[Option<Rule>], rules: &mut [Found]) {
    let world = detached_world(app);
    let log = LazyCell::new(|| {
        wont_git::log_with_files(&app.project.root, &[COMMITS_TRIED, "--no-merges"])
            .unwrap_or_default()
    });
    let touches = |commit: &wont_git::Commit, paths: &PathSet| {
        commit
            .files
            .iter()
            .any(|file| paths.holds(&world.place(&world.root.join(file)), &world.config))
    };
    for (found, rule) in rules.iter_mut().zip(compiled) {
        let Some(rule) = rule else { continue };
        let ([Condition::Staged(arming) | Condition::Wrote(arming)], [Need::Wrote(needed)], false) =
            (&rule.conditions[..], &rule.needs[..], rule.reads_text())
        else {
            continue;
        };
        let later = log.iter().filter(|commit| found.since.is_none_or(|since| commit.at >= since));
        let armed = Vec::from_iter(later.filter(|commit| touches(commit, arming)));
        let broken = armed.iter().filter(|commit| !touches(commit, needed)).count();
        found.weigh_commits(broken, armed.len(), true);
    }
}

impl Found {
    fn weigh_commits(&mut self, broken: usize, tried: usize, may_be_misread: bool) {
        if tried >= FEWEST_CASES && broken * 5 > tried {
            let reason = format!("{broken} of {tried} recent commits break it");
            self.cast_doubt(reason, may_be_misread && broken * 2 > tried);
        }
    }
}
