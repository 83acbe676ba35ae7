//! What a ledger holds of an excluded folder: no more than its rules need, until the session ends.

use wont_core::rule::{Need, RunPattern};
use wont_core::session::{Entry, Fact};
use wont_shell::Invocation;

use crate::app::App;

pub(super) fn reduce(app: &App, entry: &mut Entry) {
    entry.event = None;
    entry.branch = None;
    let has_runs = entry.facts.iter().any(|fact| matches!(fact, Fact::Ran { .. }));
    let awaited = if has_runs { awaited_commands(app) } else { Vec::new() };
    entry.facts.retain_mut(|fact| match fact {
        Fact::Prompted { excerpt: text } | Fact::Committed { subject: text, .. } => {
            text.clear();
            true
        }
        Fact::Attempted { deed, .. } => {
            *deed = None;
            true
        }
        Fact::Ran { invocation, file, branch, tests, .. } => {
            (*file, *branch) = (None, None);
            tests.iter_mut().for_each(|failures| failures.tests.clear());
            keep_what_is_awaited(invocation, &awaited)
        }
        // A question's target quotes the command, so the user is asked each time.
        Fact::Asked { .. } | Fact::Objected { .. } | Fact::Fired { .. } => false,
        _ => true,
    });
    // The commands that were left out may have been checks.
    if has_runs {
        entry.facts.push(Fact::Hearsay { of_passed_tests: false });
    }
    entry.facts.push(Fact::Excluded);
}

/// The commands that a rule or a gate may need to have passed.
fn awaited_commands(app: &App) -> Vec<RunPattern> {
    let mut awaited = app.config.test_commands.clone();
    for card in app.notes.catalog().cards {
        for need in card.rule.iter().flat_map(|rule| rule.each_need()) {
            if let Need::Ran(pattern) = need {
                awaited.push(pattern.clone());
            }
        }
    }
    awaited
}

/// Blanks each argument that no pattern turns on, and returns whether any pattern matches.
fn keep_what_is_awaited(invocation: &mut Invocation, awaited: &[RunPattern]) -> bool {
    // The arguments of a test run say which files it covers.
    if RunPattern::Tests.matches(invocation) {
        return true;
    }
    let matching: Vec<_> = awaited.iter().filter(|pattern| pattern.matches(invocation)).collect();
    for at in 0..invocation.args.len() {
        // A flag such as `--dry-run` says that the command did not do its work.
        if invocation.args[at].starts_with("--") && !invocation.args[at].contains('=') {
            continue;
        }
        let argument = std::mem::replace(&mut invocation.args[at], "…".to_owned());
        if !matching.iter().all(|pattern| pattern.matches(invocation)) {
            invocation.args[at] = argument;
        }
    }
    !matching.is_empty()
}
