//! Brings a decision up again: when what it rejected is proposed, and when it is due to be revisited.

use std::cell::LazyCell;

use jiff::Timestamp;
use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::{Event, EventKind};
use wont_core::knowledge::Wording;
use wont_core::note::{Card, RevisitCondition};
use wont_core::text::clip;
use wont_shell::{Command, listed, toolchains};
use wont_store::files;

use crate::app::App;
use crate::hook::Hook;
use crate::live::LiveWorld;

const MOST_AT_ONCE: usize = 2;
const SUMMARY_BYTES: usize = 500;
/// Past this a prompt is a pasted log or file, in which any name may stand.
const PROMPT_BYTES_READ: usize = 4000;

/// A condition in `revisit` that holds.
pub struct Due<'a> {
    pub card: &'a Card,
    pub condition: &'a str,
}

/// Tells a decision when a prompt names what it rejected.
pub fn at_prompt(hook: &Hook<'_>) -> Vec<Advice> {
    let EventKind::Prompt { text } = &hook.event.kind else { return Vec::new() };
    tell_rejected(&text[..text.floor_char_boundary(PROMPT_BYTES_READ)], hook)
}

/// Tells a decision when a command has installed what it rejected.
pub fn after_command(hook: &Hook<'_>) -> Vec<Advice> {
    let packages: Vec<&str> =
        hook.analysis.script().commands.iter().flat_map(packages_added).collect();
    tell_rejected(&packages.join(" "), hook)
}

fn tell_rejected(proposal: &str, hook: &Hook<'_>) -> Vec<Advice> {
    let mut advice = Vec::new();
    if proposal.is_empty() || !hook.may_volunteer() {
        return advice;
    }
    let wording = LazyCell::new(|| Wording::of(proposal));
    let mut cards: Vec<(&Card, &String)> = heeded(hook, |note| !note.decision.rejected.is_empty())
        .filter_map(|card| {
            Some((
                card,
                card.decision.rejected.iter().find(|it| wording.brings_up(it, &card.summary))?,
            ))
        })
        .collect();
    cards.sort_by_key(|(card, _)| std::cmp::Reverse(card.modified));
    for (card, rejected) in cards.into_iter().take(MOST_AT_ONCE) {
        let text = format!(
            "Wont {}: This was considered before and rejected: {}. Decided: {} If the work goes against that, say so and ask first.",
            card.label(),
            clip(rejected.trim_end_matches('.'), 200),
            clip(&card.summary, SUMMARY_BYTES),
        );
        let once = Once::Context(format!("rejected:{}", card.key()));
        advice.push(
            Advice::to_agent(Priority::High, text)
                .once(once)
                .covering([Once::Context(card.key().into_owned())]),
        );
    }
    advice
}

/// Adds to a prompt the decisions that came due after the briefing.
pub fn raise_revisits(hook: &Hook<'_>) -> Vec<Advice> {
    if !matches!(hook.event.kind, EventKind::Prompt { .. }) || !hook.may_volunteer() {
        return Vec::new();
    }
    let due = due(hook.app, heeded(hook, |note| !note.decision.revisit.is_empty()), hook.event.at);
    let unraised = due.iter().filter(|due| !hook.was_said(&Once::in_project(due.topic())));
    unraised
        .take(MOST_AT_ONCE)
        .map(|due| due.raised_with(Advice::to_agent(Priority::High, due.line())))
        .collect()
}

/// For a session's briefing: each condition is raised in one session only.
pub fn due_at_start<'a>(world: &LiveWorld<'_>, notes: &[&'a Card], start: &Event) -> Vec<Due<'a>> {
    let mut due = due(world.app, notes.iter().copied(), start.at);
    due.retain(|due| {
        world
            .project_state()
            .said
            .get(&due.topic())
            .is_none_or(|said| said.session == start.session)
    });
    due.truncate(MOST_AT_ONCE);
    due
}

/// Every condition that holds, raised or not.
pub fn due<'a>(app: &App, cards: impl Iterator<Item = &'a Card>, now: Timestamp) -> Vec<Due<'a>> {
    let survey = LazyCell::new(|| app.notes.survey());
    let today = LazyCell::new(|| app.day(now));
    let mut due = Vec::new();
    for card in cards {
        for (place, revisit) in card.decision.revisit.iter().enumerate() {
            let holds = match revisit.sign {
                Some(RevisitCondition::After(date)) => *today >= date,
                Some(_) => survey.due.contains(&(card.key().into_owned(), place)),
                None => false,
            };
            due.extend(holds.then_some(Due { card, condition: &revisit.text }));
        }
    }
    due
}

impl Due<'_> {
    /// Has the user told too, the first time that `advice` is given.
    pub fn raised_with(&self, advice: Advice) -> Advice {
        let notice = format!(
            "Wont: [{}] is due to be revisited ({}).",
            self.card.id,
            clip(self.condition, 100)
        );
        advice.once(Once::in_project(self.topic())).with_notice(notice)
    }

    pub fn line(&self) -> String {
        let (label, condition) = (self.card.label(), clip(self.condition, 100));
        format!(
            "Revisit: {label} is due ({condition}); ask the user if it still holds: {}",
            clip(&self.card.summary, 160)
        )
    }

    fn topic(&self) -> String {
        files::digest(format!("{} {}", self.card.id, self.condition))
    }
}

fn heeded<'a>(hook: &'a Hook<'_>, wanted: fn(&Card) -> bool) -> impl Iterator<Item = &'a Card> {
    let notes = hook.world.catalog().active();
    notes.filter(move |note| wanted(note) && !hook.mutes.silence(&note.id, None))
}

fn packages_added(command: &Command) -> Vec<&str> {
    if !toolchains::is_installer(&command.invocation.program) {
        return Vec::new();
    }
    let words = command.invocation.words();
    let verb = words.iter().take(3).position(|word| listed("add install i get require", word));
    verb.map(|verb| words[verb + 1..].to_vec()).unwrap_or_default()
}
