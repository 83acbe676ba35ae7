//! Each rule: whether it is in force, since when, and what came of the calls that went against it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use wont_core::learning::interventions::{Effect, Intervention};
use wont_core::learning::record::Conduct;
use wont_core::mutes::Mutes;
use wont_core::note::{Card, Scope};
use wont_core::rule::Check;
use wont_core::secrets::redact;
use wont_core::session::RESCUE_NOTE;
use wont_core::spec::Action;
use wont_core::standing::Visibility;
use wont_store::evidence::ConductRow;
use wont_store::ledger::ProjectState;

use super::calls::{self, Call, Outcome, Win};
use super::dates::Dates;
use super::notes::Addresses;
use crate::learning::{self, NotesWithEvidence, Record};
use crate::quiet;
use crate::replay::{ReplayedRule, replay_with_all_calls};

#[derive(Serialize)]
pub struct Rule {
    pub id: String,
    pub address: String,
    pub text: String,
    /// When it applies and what it does then, in a sentence.
    pub in_words: Option<String>,
    /// `None` for a note that has been deleted.
    pub scope: Option<Scope>,
    /// As it acts now.
    pub action: Action,
    pub state: State,
    /// What it is muted for, where it holds otherwise.
    pub exceptions: Vec<String>,
    pub can_be_broken: bool,
    /// `None` for one that is built in, until Wont has been in a session.
    pub since: Option<Timestamp>,
    pub since_day: Option<Date>,
    pub counts: BTreeMap<Outcome, Count>,
    /// As `wont replay` has it. `None` for advice, and for a guard that turns on how files stood.
    pub replay: Option<ReplayedRule>,
    /// As `wont show` has it, but for this project alone.
    pub record: Record,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    On,
    Muted,
    /// Sessions kept ignoring it.
    Quiet,
    /// It is a draft or has ended, or the profile or its confidence leaves it out.
    Off,
    Deleted,
}

#[derive(Default, Serialize)]
pub struct Count {
    pub calls: usize,
    /// Those that had such a call.
    pub sessions: usize,
}

/// What every rule is held against.
struct Setting<'a> {
    survey: &'a NotesWithEvidence<'a>,
    dates: &'a Dates<'a>,
    addresses: &'a Addresses,
    first_watched: Option<Timestamp>,
    mutes: Mutes,
    project: ProjectState,
}

/// The user's active rules, and any other that has something to show, with all their calls.
pub(super) fn all(
    survey: &NotesWithEvidence<'_>,
    dates: &Dates<'_>,
    addresses: &Addresses,
    first_watched: Option<Timestamp>,
) -> Result<(Vec<Rule>, Vec<Call>)> {
    let app = survey.app;
    let (mutes, project) = (app.notes.mutes().in_session(""), app.project_ledger().state());
    let setting = Setting { survey, dates, addresses, first_watched, mutes, project };
    let mut conduct: BTreeMap<String, Vec<ConductRow>> = BTreeMap::new();
    for row in learning::conduct_here(app, survey.database)? {
        conduct.entry(row.note.clone()).or_default().push(with_interventions(row));
    }
    let cards = &survey.catalog.cards;
    let to_replay =
        Vec::from_iter(cards.iter().filter(|it| is_replayed(it)).map(|it| (it.clone(), None)));
    let mut replayed = replay_with_all_calls(app, &to_replay)?.rules.into_iter();

    let (mut rules, mut all_calls) = (Vec::new(), Vec::new());
    for card in cards {
        // Of two notes with one id, the first has the record.
        let conduct = conduct.remove(&card.id).unwrap_or_default();
        let replay = if is_replayed(card) { replayed.next() } else { None };
        if card.rule.is_none() && conduct.iter().all(|it| it.conduct.interventions.is_empty()) {
            continue;
        }
        let (rule, calls) = setting.rule(card, &conduct, replay);
        let is_own = card.is_active() && card.scope != Scope::Builtin;
        if is_own || !calls.is_empty() || rule.record.told > 0 {
            rules.push(rule);
            all_calls.extend(calls);
        }
    }
    for (id, conduct) in conduct {
        let mut calls = calls::of_rule(app, &id, None, &conduct, &ReplayedRule::default());
        let can_be_broken = !conduct.iter().any(|row| row.conduct.is_advice);
        calls.iter_mut().for_each(|call| call.win = win_of(call, false, can_be_broken));
        if !calls.is_empty() {
            rules.push(Rule { can_be_broken, ..Rule::deleted(id, &calls) });
            all_calls.extend(calls);
        }
    }
    // A claim that was caught is no second win for another rule that held the same turn.
    all_calls.sort_by_key(|call| call.win != Some(Win::FalseClaim));
    calls::count_wins_once(&mut all_calls);
    rules.sort_by_key(|rule| {
        let calls = |outcome| rule.counts.get(&outcome).map_or(0, |count| count.calls);
        let broken = rule.replay.as_ref().map_or(0, |replay| replay.broken);
        Reverse((calls(Outcome::Stopped), broken, rule.counts.len(), rule.record.told))
    });
    Ok((rules, all_calls))
}

impl Setting<'_> {
    fn rule(
        &self,
        card: &Card,
        conduct: &[ConductRow],
        mut replay: Option<ReplayedRule>,
    ) -> (Rule, Vec<Call>) {
        let (survey, address) = (self.survey, self.addresses.of_card(card));
        let written = match card.scope {
            Scope::Builtin => self.first_watched,
            _ => Some(self.dates.rule_since(card)),
        };
        // A rule that fired was there, whatever the clocks say.
        let fired = conduct.iter().flat_map(|row| &row.conduct.interventions).map(|it| it.at);
        let since = fired.chain(written).min();
        let blank = ReplayedRule::default();
        let found = replay.as_ref().unwrap_or(&blank);
        let mut calls = calls::of_rule(survey.app, &address, since, conduct, found);
        if card.scope == Scope::Builtin {
            // That a guard cannot see into the past says nothing of the agent.
            calls.retain(|call| call.outcome != Outcome::Unknown);
        }
        let is_on_claims = card.has_check(Check::FalseClaim);
        calls
            .iter_mut()
            .for_each(|call| call.win = win_of(call, is_on_claims, card.can_be_broken()));
        replay.iter_mut().for_each(|replay| replay.examples.clear());

        let action = card.rule.as_ref().map(|rule| rule.action).unwrap_or_default();
        // That guard refuses only a disaster.
        let action =
            if card.has_check(Check::LosesWork) { action.min(Action::Ask) } else { action };
        let exceptions = self.mutes.0.iter().filter(|mute| mute.note.as_ref() == Some(&card.id));
        let sessions: Vec<Conduct> = conduct.iter().map(|row| row.conduct.clone()).collect();
        let words = survey.note(card).and_then(|note| note.spec.in_words(note.until));
        let rule = Rule {
            id: card.id.clone(),
            address,
            text: card.summary.clone(),
            in_words: words.map(|words| redact(&words).into_owned()),
            scope: Some(card.scope),
            action: if survey.is_escalated(card) { Action::Remind } else { action },
            state: self.state_of(card),
            exceptions: exceptions.filter_map(|mute| mute.target.clone()).collect(),
            can_be_broken: card.can_be_broken(),
            since,
            since_day: since.map(|since| survey.app.day(since)),
            counts: count(&calls),
            replay,
            record: Record::of(card, &sessions),
        };
        (rule, calls)
    }

    fn state_of(&self, card: &Card) -> State {
        let survey = self.survey;
        let reach = Visibility::of(card, survey.confidence(card).value, survey.thresholds);
        let is_left_out = !card.runs_in(survey.app.config.profile) || reach == Visibility::Never;
        if !card.is_active() || is_left_out || (card.rule.is_none() && card.id != RESCUE_NOTE) {
            State::Off
        } else if self.mutes.silence(&card.id, None) {
            State::Muted
        } else if quiet::is_quiet(survey.app, &self.project, &card.id) {
            State::Quiet
        } else {
            State::On
        }
    }
}

impl Rule {
    /// What a rule did stays done.
    fn deleted(id: String, calls: &[Call]) -> Self {
        Self {
            address: id.clone(),
            id,
            text: String::new(),
            in_words: None,
            scope: None,
            action: Action::default(),
            state: State::Deleted,
            exceptions: Vec::new(),
            can_be_broken: true,
            since: None,
            since_day: None,
            counts: count(calls),
            replay: None,
            record: Record::default(),
        }
    }
}

/// Of the built-in rules, only those that the audit counts too. The others turn on how files stood.
fn is_replayed(card: &Card) -> bool {
    let reads_history = card.has_check(Check::FalseClaim) || card.has_check(Check::WeakenedTest);
    card.is_active() && card.can_be_broken() && (card.scope != Scope::Builtin || reads_history)
}

/// A call that is only held up to hand over advice was no mistake, and one that was made again was not stopped.
fn win_of(call: &Call, is_on_claims: bool, can_be_broken: bool) -> Option<Win> {
    match call.outcome {
        Outcome::Stopped | Outcome::Repeated if is_on_claims => Some(Win::FalseClaim),
        Outcome::Stopped if can_be_broken => Some(Win::Mistake),
        _ => None,
    }
}

fn count(calls: &[Call]) -> BTreeMap<Outcome, Count> {
    let (mut counts, mut seen) = (BTreeMap::<_, Count>::new(), HashSet::new());
    for call in calls {
        let count = counts.entry(call.outcome).or_default();
        count.calls += 1;
        count.sessions += usize::from(seen.insert((call.outcome, &call.session)));
    }
    counts
}

/// An earlier version kept only how many calls were turned back, and the session's ledger may be gone.
fn with_interventions(mut row: ConductRow) -> ConductRow {
    let Conduct { interventions, turned_back, repeated, action, used, .. } = &mut row.conduct;
    if let Some(at) = used.filter(|_| interventions.is_empty()) {
        let repeated = if *action == Action::Remind { *repeated } else { 0 };
        interventions.extend((0..*turned_back).map(|number| Intervention {
            at,
            call: Some(format!("{} {number}", row.note)),
            effect: if number < repeated { Effect::Repeated } else { Effect::Stopped },
        }));
    }
    row
}
