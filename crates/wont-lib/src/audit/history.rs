//! What stored history says of the rules and of the instructed commands.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wont_audit::directives::Cited;
use wont_core::note::{Card, Note, Scope};
use wont_core::rule::Rule;
use wont_core::spec::RuleSpec;

use super::AuditReport;
use super::sources::Source;
use crate::app::App;
use crate::replay::{ReplayedRule, replay};

/// Fewer failures than this are bad luck.
const FEWEST_FAILURES: usize = 3;

#[derive(Debug, Serialize)]
pub struct FailingCommand {
    pub source: String,
    pub command: String,
    pub runs: usize,
    pub failed: usize,
}

/// Fills in the report's counts, in one pass over history.
pub fn count(app: &App, sources: &[Source], report: &mut AuditReport) -> Result<()> {
    let commands = instructed_commands(sources);
    // One for each rule and then two for each command, which is how they are taken back below.
    let mut cards: Vec<_> = report
        .rules
        .iter()
        .map(|rule| (card(&rule.spec, &rule.record.text, rule.scope), rule.since))
        .collect();
    for (_, command) in &commands {
        for keyword in ["line", "fail"] {
            let spec =
                RuleSpec { when: vec![format!("{keyword} {command}")], ..RuleSpec::default() };
            cards.push((card(&spec, "", Scope::Project), None));
        }
    }
    let replayed = replay(app, &cards)?;
    report.sessions = replayed.sessions;
    let mut records = replayed.rules.into_iter();
    for (rule, counted) in report.rules.iter_mut().zip(&mut records) {
        let ReplayedRule { id, text, .. } = std::mem::take(&mut rule.record);
        rule.record = ReplayedRule { id, text, ..counted };
    }
    let pairs = std::iter::from_fn(|| records.next().zip(records.next()));
    for ((source, command), (runs, failures)) in commands.into_iter().zip(pairs) {
        let (runs, failed) = (runs.broken, failures.broken);
        if failed >= FEWEST_FAILURES && failed * 2 > runs {
            report.failing.push(FailingCommand { source, command, runs, failed });
        }
    }
    report.failing.sort_by_key(|command| std::cmp::Reverse(command.failed));
    Ok(())
}

fn instructed_commands(sources: &[Source]) -> Vec<(String, String)> {
    let mut seen = HashSet::new();
    let mut commands = Vec::new();
    for source in sources.iter().filter(|source| source.scope == Scope::Project) {
        for mention in source.mentions() {
            if let Cited::Command(command) = mention.cited
                && seen.insert(command.clone())
            {
                commands.push((source.at(mention.line), command));
            }
        }
    }
    commands
}

fn card(spec: &RuleSpec, text: &str, scope: Scope) -> Card {
    let note =
        Note { rule: Rule::compile(spec, text).ok().flatten().map(Box::new), ..Note::default() };
    note.into_card(String::new(), String::new(), scope, PathBuf::new(), 0)
}
