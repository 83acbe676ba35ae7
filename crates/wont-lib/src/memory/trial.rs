//! Tries a rule on history as it is saved.

use anyhow::{Result, ensure};
use wont_core::note::{Author, Note, Scope};
use wont_core::text::count;

use crate::app::App;
use crate::replay::{ReplayReport, ReplayedRule, replay};

/// A sentence on how often the note would have fired; `None` if it has no trigger that history holds.
pub(super) fn try_on_history(app: &App, note: &Note, scope: Scope) -> Result<Option<String>> {
    if note.rule.as_ref().is_none_or(|rule| rule.at_start() && rule.triggers.len() == 1) {
        return Ok(None);
    }
    let card = note.clone().into_card(String::new(), String::new(), scope, Default::default(), 0);
    let report = match replay(app, &[(card, None)]) {
        Ok(report) => report,
        // Notes do not depend on the database.
        Err(error) => {
            return Ok(Some(format!("It could not be tested on past sessions: {error:#}.")));
        }
    };
    let (fired, calls) = (report.rules[0].broken, report.tool_calls);
    ensure!(
        !app.config.learning.is_broad(fired, calls) || note.author == Author::Person,
        "the rule is too broad: it would have triggered on {fired} of {calls} tool calls; narrow `when` or add `match`"
    );
    // The agent is told of the call that was just corrected, and a zero beside that would only mislead it.
    Ok((fired > 0 || note.author == Author::Person).then(|| sentence(&report)))
}

fn sentence(report: &ReplayReport) -> String {
    let ReplayedRule { broken, sessions, unknown, .. } = report.rules[0];
    let (times, all) = (count(broken, "time"), count(report.sessions, "past session"));
    let undecided = if unknown > 0 {
        format!("; for {unknown} more, too little was recorded to tell")
    } else {
        String::new()
    };
    match (report.sessions, broken) {
        (0, _) => "There are no past sessions to test it on yet.".to_owned(),
        (_, 0) => format!("It would not have triggered in {all}{undecided}."),
        _ => format!("It would have triggered {times}, in {sessions} of {all}{undecided}."),
    }
}
