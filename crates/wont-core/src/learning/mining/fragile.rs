//! Files that keep needing fixes, from the project's git log.

use std::collections::BTreeMap;

use jiff::Timestamp;
use wont_shell::listed;

use super::{MinedLesson, draft, id_of};
use crate::config::{Score, Thresholds};
use crate::layout::Set;
use crate::learning::{date_of, days_between};
use crate::spec::RuleSpec;
use crate::text::excerpt;

const MOST_FILES: usize = 3;
/// A fix that touches more source files than this says little about any one of them.
const WIDEST_FIX: usize = 2;
const FIXES_QUOTED: usize = 2;
/// Fixes to a larger file, or to one of these, have nothing in common but their place.
const LARGEST_FILE: u64 = 64 * 1024;
const CATCH_ALLS: &str =
    "util utils helper helpers common misc shared main index lib init app types constants";
const FIX_WORDS: &str = "fix fixes fixed bugfix hotfix revert";
/// A fix of one of these is no sign of fragile code.
const CHORES: &str = "typo typos lint linter linting clippy format formatting fmt style spelling comment comments \
    doc docs ci warning warnings deps review";

/// What [`in_git_log`] reads. Git is not given a date, since it would go by its own clock.
pub fn log_arguments() -> [&'static str; 8] {
    [
        "-c",
        "core.quotePath=false",
        "log",
        "--no-merges",
        "--no-renames",
        "--max-count=1000",
        "--name-only",
        "--format=%x00%at %s",
    ]
}

/// One sighting for each day on which such a file was fixed.
pub fn in_git_log(
    log: &str,
    size_of: &dyn Fn(&str) -> Option<u64>,
    now: Timestamp,
    thresholds: &Thresholds,
) -> Vec<MinedLesson> {
    let mut files: BTreeMap<&str, Past<'_>> = BTreeMap::new();
    for commit in log.split('\0') {
        let mut lines = commit.lines();
        let Some((time, subject)) = lines.next().and_then(|line| line.split_once(' ')) else {
            continue;
        };
        let at = time.parse().ok().and_then(|time| Timestamp::from_second(time).ok());
        let Some(at) = at.filter(|at| days_between(*at, now) < thresholds.lookback_days) else {
            continue;
        };
        let sources: Vec<&str> =
            lines.filter(|path| is_nameable(path) && Set::Source.detects(path)).collect();
        for path in &sources {
            let past = files.entry(path).or_default();
            past.commits += 1;
            past.fixes
                .extend((sources.len() <= WIDEST_FIX && is_fix(subject)).then_some((at, subject)));
        }
    }
    let mut fragile: Vec<_> = files
        .into_iter()
        .filter(|(path, past)| past.is_fragile(thresholds) && has_one_subject(path, size_of(path)))
        .collect();
    fragile.sort_by_key(|(_, past)| std::cmp::Reverse(past.fixes.len()));
    fragile.iter().take(MOST_FILES).flat_map(|(path, past)| past.mined_lessons(path)).collect()
}

#[derive(Default)]
struct Past<'a> {
    commits: usize,
    /// The latest first.
    fixes: Vec<(Timestamp, &'a str)>,
}

impl Past<'_> {
    /// Fixes that all came on one or two days were one piece of work.
    fn is_fragile(&self, thresholds: &Thresholds) -> bool {
        self.fixes.len() >= thresholds.fragile_fixes
            && self.days().len() >= thresholds.draft_sessions
            && Score::share(self.fixes.len(), self.commits) >= thresholds.fragile_share
    }

    fn days(&self) -> BTreeMap<jiff::civil::Date, (Timestamp, u32)> {
        let mut days = BTreeMap::new();
        for (at, _) in &self.fixes {
            days.entry(date_of(*at)).or_insert((*at, 0)).1 += 1;
        }
        days
    }

    fn mined_lessons(&self, path: &str) -> Vec<MinedLesson> {
        let spec = RuleSpec { when: vec![format!("edit /{path}")], ..RuleSpec::default() };
        let quote = |(_, subject): &(Timestamp, &str)| {
            let prefixed = subject.split_once(": ").filter(|(prefix, _)| !prefix.contains(' '));
            format!(
                "\"{}\"",
                excerpt(prefixed.map_or(subject, |(_, rest)| rest), 70).replace('"', "'")
            )
        };
        let latest: Vec<String> = self.fixes.iter().take(FIXES_QUOTED).map(quote).collect();
        let text = format!(
            "{path} keeps needing fixes, such as {}. Read its `git log` before you change it, and add a test.",
            latest.join(" and ")
        );
        let id = id_of(&format!("fragile {}", path.rsplit('/').next().unwrap_or(path)), &spec);
        let mined_lesson = |(at, times)| MinedLesson {
            id: id.clone(),
            at,
            times,
            draft: Some(draft(&spec, &text)),
        };
        self.days().into_values().map(mined_lesson).collect()
    }
}

fn has_one_subject(path: &str, size: Option<u64>) -> bool {
    let name = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path);
    size.is_some_and(|size| size <= LARGEST_FILE)
        && !listed(CATCH_ALLS, &name.trim_matches('_').to_lowercase())
}

fn is_fix(subject: &str) -> bool {
    let subject = subject.to_lowercase();
    let words =
        |text| str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    // `fix(parser): …`, or `parser: fix …`
    let openings = [Some(&*subject), subject.split_once(": ").map(|(_, rest)| rest)];
    openings
        .into_iter()
        .flatten()
        .any(|text| words(text).next().is_some_and(|first| listed(FIX_WORDS, first)))
        && !words(&subject).any(|word| listed(CHORES, word))
}

/// Whether the path stands for itself in a glob.
fn is_nameable(path: &str) -> bool {
    path.chars().all(|c| c.is_alphanumeric() || "/._-@+".contains(c))
}
