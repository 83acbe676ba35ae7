//! Plays stored sessions to the evaluator of the live hook. What history cannot tell is counted apart.

mod consent;
mod tally;

use std::collections::HashMap;

use jiff::Timestamp;

use self::consent::Consent;
pub use self::tally::{Example, SessionBreaks, Tally, Trend};
use crate::event::{Event, EventKind, ToolAction};
use crate::judge::{EventAnalysis, Finding, Guards, RuleBook, Verdict, judge};
use crate::note::{Card, Status};
use crate::observe::observe;
use crate::session::{COMMIT_TARGET, Entry, Fact};
use crate::world::DetachedWorld;

/// Rules to replay, whatever their status.
pub struct Replay {
    book: RuleBook,
    guards: &'static dyn Guards,
    /// For each rule, in the order given: the time before which nothing counts.
    since: Vec<Option<Timestamp>>,
    /// Whether any rule turns on what came before an event.
    follows_sessions: bool,
    /// Whether a call that the user had asked for keeps a rule.
    pub spares_what_was_asked: bool,
}

/// What one or more sessions came to.
#[derive(Debug, Default)]
pub struct Totals {
    pub sessions: usize,
    pub tool_calls: usize,
    /// By the rule's place in the order given.
    pub tallies: HashMap<usize, Tally>,
}

impl Replay {
    pub fn new(rules: &[(Card, Option<Timestamp>)], guards: &'static dyn Guards) -> Self {
        // Named by their place, so that no rule hides another of the same id.
        let placed = |(place, (card, _)): (usize, &(Card, _))| Card {
            id: place.to_string(),
            status: Status::Active,
            ..card.clone()
        };
        let cards: Vec<Card> = rules.iter().enumerate().map(placed).collect();
        Self {
            guards,
            spares_what_was_asked: false,
            book: RuleBook::of(&cards),
            since: rules.iter().map(|(_, since)| *since).collect(),
            follows_sessions: cards
                .iter()
                .flat_map(|card| &card.rule)
                .any(|rule| rule.is_about_work()),
        }
    }

    /// Plays one session. `world` holds its project's root, and no past.
    pub fn play(
        &self,
        mut world: DetachedWorld,
        events: impl IntoIterator<Item = Event>,
    ) -> Totals {
        let mut totals = Totals { sessions: 1, ..Totals::default() };
        let mut consent = Consent::default();
        for event in events {
            totals.tool_calls += usize::from(matches!(event.kind, EventKind::After { .. }));
            self.step(&mut world, &event, &mut |verdict| {
                let place: usize = verdict.card.id.parse().unwrap_or_default();
                let tally = totals.tallies.entry(place).or_default();
                let finding = match (verdict.finding, &verdict.card.rule) {
                    (Finding::Broken(breaches), Some(rule)) if self.spares_what_was_asked => {
                        consent.judge(rule, breaches)
                    }
                    (other, _) => other,
                };
                if self.since[place].is_none_or(|since| event.at >= since) {
                    tally.count(&event, finding);
                } else if matches!(finding, Finding::Broken(_)) {
                    tally.broken_earlier += 1;
                }
            });
            if self.spares_what_was_asked {
                consent.follow(&event, &world);
            }
        }
        totals
    }

    fn step(&self, world: &mut DetachedWorld, event: &Event, report: &mut dyn FnMut(Verdict<'_>)) {
        world.branch.clone_from(&event.branch);
        let mut facts = Vec::new();
        let analysis = EventAnalysis::new(event, world, self.guards);
        let mut judge_on = |analysis: &EventAnalysis<'_>| {
            let is_stop = matches!(event.kind, EventKind::Stop { .. });
            let is_judged = |card: &Card| !is_stop || world.session.judges_at_stop(card);
            judge(&self.book, analysis, is_judged).into_iter().for_each(&mut *report);
            facts.extend(if self.follows_sessions { observe(analysis) } else { Vec::new() });
        };
        match &event.kind {
            EventKind::After { call, .. } => {
                let before = event.with_kind(EventKind::Before { call: call.clone() });
                let before = EventAnalysis::new(&before, world, self.guards);
                judge_on(&before);
                judge_on(&before.followed_by(event));
            }
            // A turn is judged once, where it first tried to end with no work running.
            EventKind::Stop { held: true, .. } | EventKind::Stop { busy: true, .. } => {}
            _ => judge_on(&analysis),
        }
        facts.extend(
            matches!(event.kind, EventKind::Stop { busy: false, .. })
                .then_some(Fact::Stopped { unmet: None }),
        );
        world.session.apply(Entry::about(event, facts));
    }
}

impl Totals {
    pub fn merge(mut self, other: Self) -> Self {
        self.sessions += other.sessions;
        self.tool_calls += other.tool_calls;
        for (place, tally) in other.tallies {
            self.tallies.entry(place).or_default().merge(tally);
        }
        self
    }
}

/// The event in a line, as an example of a breach.
fn describe(event: &Event, finding: &Finding) -> String {
    let Finding::Broken(breaches) = finding else { return String::new() };
    let Some(breach) = breaches.first() else { return String::new() };
    match &event.kind {
        EventKind::After { call, .. } => match &call.action {
            ToolAction::Run { command } => offending_part(command, &breach.target).to_owned(),
            ToolAction::Change { .. } | ToolAction::Read { .. } => {
                format!("{} {}", call.tool, breach.target)
            }
            ToolAction::Own { input } | ToolAction::Other { input } => {
                format!("{} {input}", call.tool)
            }
        },
        EventKind::Prompt { text } => text.clone(),
        _ => "the end of a turn".to_owned(),
    }
}

/// The part of a line that broke the rule, which may stand far from its start.
fn offending_part<'a>(line: &'a str, target: &'a str) -> &'a str {
    if target == COMMIT_TARGET {
        return line.find("git commit").map_or(line, |at| &line[at..]);
    }
    let mut parts = line.lines().flat_map(|it| it.split("&&")).flat_map(|it| it.split("; "));
    match parts.find(|part| part.contains(target)) {
        Some(part) => part.trim(),
        None if line.contains(target) => target,
        // A long command goes by its program, and is the longest of the line.
        None => line
            .split("&& ")
            .max_by_key(|part| part.len())
            .filter(|_| target.contains(" #"))
            .unwrap_or(line),
    }
}
