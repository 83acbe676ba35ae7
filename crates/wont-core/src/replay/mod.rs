//! Plays stored sessions to the evaluator of the live hook. What history cannot tell is counted apart.

mod consent;
mod describe;
mod tally;

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use self::consent::Consent;
pub use self::describe::describe;
use self::describe::example;
pub use self::tally::{Example, Tally, Trend};
use crate::event::{Event, EventKind};
use crate::judge::{EventAnalysis, Finding, Guards, RuleBook, Verdict, judge};
use crate::note::{Card, Status};
use crate::observe::observe;
use crate::session::{Entry, Fact};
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
    /// The calls that the user said yes to when a rule asked: its place, the session and the call's id.
    pub approved: HashSet<(usize, String, String)>,
    /// Whether the unknown chances get examples too.
    pub lists_unknown: bool,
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
            approved: HashSet::new(),
            lists_unknown: false,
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
                    (Finding::Broken(_) | Finding::Unknown, _)
                        if self.was_approved(place, &event) =>
                    {
                        tally.approved += 1;
                        Finding::Kept
                    }
                    (Finding::Broken(breaches), Some(rule)) if self.spares_what_was_asked => {
                        consent.judge(rule, breaches)
                    }
                    (other, _) => other,
                };
                if self.since[place].is_none_or(|since| event.at >= since) {
                    tally.count(&event, &finding);
                    match finding {
                        Finding::Broken(breaches) => {
                            tally.examples.insert(0, example(&event, breaches.first()))
                        }
                        Finding::Unknown if self.lists_unknown => {
                            tally.unknown_examples.push(example(&event, None))
                        }
                        Finding::Unknown | Finding::Kept => {}
                    }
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

    fn was_approved(&self, place: usize, event: &Event) -> bool {
        let EventKind::After { call, .. } = &event.kind else { return false };
        self.approved.contains(&(place, event.session.clone(), call.id.clone()))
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
