//! Runs rules over the project's stored history, and reports how each would have fared. The counts of `replay`,
//! `audit` and `report` all come from `play`.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_core::gitignore::Gitignore;
use wont_core::learning::interventions::Effect;
use wont_core::note::Card;
use wont_core::replay::{Example, Replay, Totals, Trend};
use wont_core::world::DetachedWorld;
use wont_store::database::Database;
use wont_store::files;
use wont_store::history::StoredSession;

use crate::app::App;
use crate::past_tasks::locator;
use crate::sessions::{in_shares, world_of};
use crate::{ingest, learning};

/// What a replay is for, which decides what it counts and lists.
#[derive(Clone, Copy)]
enum ReplayKind<'a> {
    Summary,
    AllCalls,
    Blame(WasGiven<'a>),
}

impl ReplayKind<'_> {
    fn most_examples(self) -> usize {
        match self {
            Self::Summary => 3,
            Self::Blame(_) => 200,
            Self::AllCalls => usize::MAX,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct ReplayReport {
    pub sessions: usize,
    pub tool_calls: usize,
    /// The agents that those sessions were with.
    #[serde(skip)]
    pub agents: BTreeSet<String>,
    /// In the order given.
    pub rules: Vec<ReplayedRule>,
}

#[derive(Debug, Default, Serialize)]
pub struct ReplayedRule {
    pub id: String,
    pub text: String,
    /// False for advice, whose `broken` only counts the times that it applied.
    pub can_be_broken: bool,
    pub chances: usize,
    pub broken: usize,
    /// Those of the broken that never ran, since a rule or the user stopped the call.
    pub stopped: usize,
    /// Breaches before the time that the rule counts from.
    pub broken_earlier: usize,
    /// Chances of which the record is too thin to tell.
    pub unknown: usize,
    /// Calls that the rule asked the user about, and that had a yes. They are not among the broken.
    pub approved: usize,
    /// The sessions that broke it.
    pub sessions: usize,
    pub trend: Option<Trend>,
    /// The latest breaches first.
    pub examples: Vec<Example>,
    #[serde(skip)]
    pub unknown_examples: Vec<Example>,
}

/// Each rule is counted from its own time, if it has one.
pub fn replay(app: &App, rules: &[(Card, Option<Timestamp>)]) -> Result<ReplayReport> {
    replay_for(app, rules, ReplayKind::Summary)
}

/// The same counts, with every call that broke a rule or could not be judged.
pub fn replay_with_all_calls(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
) -> Result<ReplayReport> {
    replay_for(app, rules, ReplayKind::AllCalls)
}

/// Whether the rule at a place in the list was given to a session.
pub type WasGiven<'a> = &'a (dyn Fn(usize, &StoredSession) -> bool + Sync);

/// Counts only what the agent is to blame for: no rule that it was not given, no call that the user asked for, and
/// none outside the project.
pub fn replay_for_blame(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    was_given: WasGiven<'_>,
) -> Result<ReplayReport> {
    replay_for(app, rules, ReplayKind::Blame(was_given))
}

fn replay_for(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    kind: ReplayKind<'_>,
) -> Result<ReplayReport> {
    let _step = app.step("Replaying the rules");
    ingest::with_history(app, |database| play(app, rules, kind, database))
}

fn play(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    kind: ReplayKind<'_>,
    database: &Database,
) -> Result<ReplayReport> {
    let sessions = database.sessions(&app.project.id)?;
    let (examples, is_for_blame) = (kind.most_examples(), matches!(kind, ReplayKind::Blame(_)));
    let mut replay = Replay::new(rules, &wont_guards::Guards);
    replay.spares_what_was_asked = is_for_blame;
    replay.lists_unknown = matches!(kind, ReplayKind::AllCalls);
    replay.approved = approvals(app, rules, database)?;
    let ignored = files::read_text(&app.project.root.join(".gitignore"))
        .ok()
        .and_then(|text| Gitignore::parse(&text));
    let play = |database: &Database, share: &[StoredSession]| {
        share.iter().try_fold(Totals::default(), |totals, session| {
            let world = DetachedWorld {
                ignored: ignored.clone(),
                is_neighbour: is_for_blame,
                ..world_of(app, session)
            };
            let mut own = replay.play(world, database.events(&session.id)?);
            if let ReplayKind::Blame(was_given) = kind {
                own.tallies.retain(|place, _| was_given(*place, session));
            }
            for tally in own.tallies.values_mut() {
                tally.examples.truncate(examples);
                for example in tally.examples.iter_mut().chain(&mut tally.unknown_examples) {
                    example.show = locator(&session.id, session.started, example.date);
                }
            }
            anyhow::Ok(totals.merge(own))
        })
    };
    let shares = in_shares(database, &sessions, play)?;
    let mut totals = shares.into_iter().fold(Totals::default(), Totals::merge);
    let record = |(place, (card, _)): (usize, &(Card, _))| {
        let mut tally = totals.tallies.remove(&place).unwrap_or_default();
        tally.keep_latest(examples);
        ReplayedRule {
            id: card.id.clone(),
            text: card.summary.clone(),
            can_be_broken: card.can_be_broken(),
            chances: tally.chances,
            broken: tally.broken,
            stopped: tally.stopped,
            broken_earlier: tally.broken_earlier,
            unknown: tally.unknown,
            sessions: tally.sessions(),
            trend: tally.trend(),
            approved: tally.approved,
            unknown_examples: tally.unknown_examples,
            examples: tally.examples,
        }
    };
    let rules = rules.iter().enumerate().map(record).collect();
    let agents = sessions.iter().map(|session| session.agent.clone()).collect();
    Ok(ReplayReport { sessions: totals.sessions, tool_calls: totals.tool_calls, agents, rules })
}

/// The calls that the user said yes to, each as a rule's place, a session and the call's id.
fn approvals(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    database: &Database,
) -> Result<HashSet<(usize, String, String)>> {
    let mut approved = HashSet::new();
    // A rule that is only being tried has no id, and has never asked.
    if rules.iter().all(|(card, _)| card.id.is_empty()) {
        return Ok(approved);
    }
    for row in learning::conduct_here(app, database)? {
        let yeses =
            row.conduct.interventions.into_iter().filter(|it| it.effect == Effect::Approved);
        for call in yeses.filter_map(|it| it.call) {
            for (place, _) in rules.iter().enumerate().filter(|(_, (card, _))| card.id == row.note)
            {
                approved.insert((place, row.session.clone(), call.clone()));
            }
        }
    }
    Ok(approved)
}
