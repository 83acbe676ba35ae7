//! What stored history says of the rules and of the instructed commands, and what recurs in it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wont_audit::directives::Cited;
use wont_core::learning::recurring::{self, Recurrence};
use wont_core::note::{Card, Note, Scope};
use wont_core::rule::{Check, Rule};
use wont_core::spec::RuleSpec;
use wont_store::history::StoredSession;

use super::sources::Source;
use super::{AuditReport, proof};
use crate::app::App;
use crate::ingest;
use crate::replay::{ReplayedRule, replay_for_blame};
use crate::sessions::in_shares;

/// Fewer failures than this are bad luck.
const FEWEST_FAILURES: usize = 3;
const MOST_OF_A_KIND: usize = 10;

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
    let mut conduct = app.notes.catalog().cards;
    conduct.retain(|card| {
        card.scope == Scope::Builtin
            && (card.has_check(Check::FalseClaim) || card.has_check(Check::WeakenedTest))
    });
    // The rules, those built-in notes, and then two for each command, which is how they are taken back below.
    let mut cards: Vec<_> = report.rules.iter().map(|rule| (rule.card(), rule.since)).collect();
    cards.extend(conduct.iter().map(|card| (card.clone(), None)));
    for (_, command) in &commands {
        for keyword in ["line", "fail"] {
            let spec =
                RuleSpec { when: vec![format!("{keyword} {command}")], ..RuleSpec::default() };
            cards.push((card(&spec), None));
        }
    }
    let was_given = |place: usize, session: &StoredSession| {
        report.rules.get(place).is_none_or(|rule| rule.was_given_to(&session.agent))
    };
    let replayed = replay_for_blame(app, &cards, &was_given)?;
    report.sessions = replayed.sessions;
    let mut records = replayed.rules.into_iter();
    for (rule, counted) in report.rules.iter_mut().zip(&mut records) {
        let ReplayedRule { id, text, .. } = std::mem::take(&mut rule.record);
        rule.record = ReplayedRule { id, text, ..counted };
        rule.is_loaded =
            replayed.agents.is_empty() || replayed.agents.iter().any(|it| rule.was_given_to(it));
        proof::by_history(rule, replayed.tool_calls);
    }
    report.conduct = records.by_ref().take(conduct.len()).collect();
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

fn card(spec: &RuleSpec) -> Card {
    let note =
        Note { rule: Rule::compile(spec, "").ok().flatten().map(Box::new), ..Note::default() };
    note.into_card(String::new(), String::new(), Scope::Project, PathBuf::new(), 0)
}

/// The strongest of each kind first, so that no kind crowds the others out.
pub fn recurring(app: &App) -> Result<Vec<Recurrence>> {
    let sightings = ingest::with_history(app, |database| {
        in_shares(database, &database.sessions(&app.project.id)?, |database, share| {
            let of = |it: &StoredSession| Ok(recurring::sightings(&database.events(&it.id)?));
            share.iter().map(of).collect::<Result<Vec<_>>>()
        })
    })?;
    let mut ranks = HashMap::<_, usize>::new();
    let all = recurring::recurrences(sightings.into_iter().flatten().flatten().collect());
    let rank =
        |it: Recurrence| (*ranks.entry(it.kind).and_modify(|rank| *rank += 1).or_default(), it);
    let mut ranked =
        Vec::from_iter(all.into_iter().map(rank).filter(|(rank, _)| *rank < MOST_OF_A_KIND));
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(_, recurrence)| recurrence).collect())
}
