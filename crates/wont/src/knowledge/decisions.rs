//! Brings a decision up again: when what it rejected is proposed, and when it is due to be revisited.

use std::cell::LazyCell;
use std::path::PathBuf;

use jiff::Timestamp;
use wont_core::event::EventKind;
use wont_core::knowledge::{Sign, Wording};
use wont_core::note::{Card, Listed};
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::text::clip;
use wont_core::world::World;
use wont_shell::{Command, listed};
use wont_store::files;

use crate::app::{self, App};
use crate::hook::Hook;

const MOST_AT_ONCE: usize = 2;
const SUMMARY_BYTES: usize = 500;
/// Past this a prompt is a pasted log or file, in which any name may stand.
const PROMPT_BYTES_READ: usize = 4000;
const INSTALLERS: &str =
    "npm pnpm yarn bun deno cargo pip pip3 uv poetry pdm pipenv go gem bundle composer dotnet";

/// A condition in `revisit` that holds.
pub struct Due<'a> {
    pub card: &'a Card,
    pub condition: &'a str,
}

/// Tells a decision when a prompt names what it rejected.
pub fn at_prompt(hook: &Hook<'_>, response: &mut Response) {
    if let EventKind::Prompt { text } = &hook.event.kind {
        tell_rejected(&text[..text.floor_char_boundary(PROMPT_BYTES_READ)], hook, response);
    }
}

/// Tells a decision when a command has installed what it rejected.
pub fn after_command(hook: &Hook<'_>, response: &mut Response) {
    let packages: Vec<&str> =
        hook.occasion.script().commands.iter().flat_map(packages_added).collect();
    tell_rejected(&packages.join(" "), hook, response);
}

fn tell_rejected(proposal: &str, hook: &Hook<'_>, response: &mut Response) {
    if proposal.is_empty() || !hook.may_volunteer() {
        return;
    }
    let wording = LazyCell::new(|| Wording::of(proposal));
    let mut cards: Vec<(&Card, &String)> = heeded(hook, |note| note.has_rejected)
        .filter_map(|card| {
            Some((
                card,
                card.decision.rejected.iter().find(|it| wording.brings_up(it, &card.summary))?,
            ))
        })
        .collect();
    cards.sort_by_key(|(card, _)| std::cmp::Reverse(card.modified));
    for (card, rejected) in cards.into_iter().take(MOST_AT_ONCE) {
        let note = format!("rejected:{}", card.key());
        let text = format!(
            "Wont {}: This was weighed before, and rejected: {}. Decided: {} If the work goes against that, say so and ask first.",
            card.label(),
            clip(rejected.trim_end_matches('.'), 200),
            clip(&card.summary, SUMMARY_BYTES),
        );
        let mind = hook.world.session().mind(hook.event.subagent.as_deref());
        if !mind.has_seen(&note) && hook.advise(response, text) {
            let own = card.key().into_owned();
            response.facts.extend([Fact::Mentioned { note }, Fact::Mentioned { note: own }]);
        }
    }
}

/// Counts as raised what the briefing has said, and adds to a prompt what came due after it.
pub fn raise_revisits(hook: &Hook<'_>, response: &mut Response) {
    let is_prompt = matches!(hook.event.kind, EventKind::Prompt { .. });
    if !(is_prompt || matches!(hook.event.kind, EventKind::Start { .. })) || !hook.may_volunteer() {
        return;
    }
    let unraised = due(hook.app, heeded(hook, |note| note.has_revisit), hook.event.at)
        .into_iter()
        .filter(|due| !due.mark(hook.app).exists());
    for due in unraised.take(MOST_AT_ONCE) {
        let is_said = match is_prompt {
            true => hook.advise(response, due.line()),
            false => response.reply.context.iter().any(|text| text.contains(&due.opening())),
        };
        if is_said {
            // Raising it twice is all that a failure here leads to.
            let mark = due.mark(hook.app);
            let _ = files::with_parent(&mark, || std::fs::write(&mark, &hook.event.session));
            let (id, condition) = (&due.card.id, clip(due.condition, 100));
            response
                .reply
                .notices
                .push(format!("Wont: [{id}] is due to be revisited ({condition})."));
        }
    }
}

/// The lines for a session's briefing: each condition is raised in one session only.
pub fn revisit_lines(app: &App, notes: &[&Listed], session: &str, now: Timestamp) -> Vec<String> {
    let is_ours = |due: &Due<'_>| {
        files::read_text(&due.mark(app)).ok().is_none_or(|raised_in| raised_in == session)
    };
    due(app, notes.iter().filter(|note| note.has_revisit).filter_map(|note| note.card()), now)
        .iter()
        .filter(|due| is_ours(due))
        .take(MOST_AT_ONCE)
        .map(Due::line)
        .collect()
}

/// Every condition that holds, raised or not.
pub fn due<'a>(app: &App, cards: impl Iterator<Item = &'a Card>, now: Timestamp) -> Vec<Due<'a>> {
    let survey = LazyCell::new(|| app.notes.survey());
    let today = LazyCell::new(|| app::time_zone().to_datetime(now).date());
    let mut due = Vec::new();
    for card in cards {
        for (place, revisit) in card.decision.revisit.iter().enumerate() {
            let holds = match revisit.sign {
                Some(Sign::After(date)) => *today >= date,
                Some(_) => survey.due.contains(&(card.key().into_owned(), place)),
                None => false,
            };
            due.extend(holds.then_some(Due { card, condition: &revisit.text }));
        }
    }
    due
}

impl Due<'_> {
    fn opening(&self) -> String {
        format!("Revisit: [{}", self.card.id)
    }

    fn line(&self) -> String {
        let (label, condition) = (self.card.label(), clip(self.condition, 100));
        format!(
            "Revisit: {label} is due ({condition}); ask the user if it still holds: {}",
            clip(&self.card.summary, 160)
        )
    }

    fn mark(&self, app: &App) -> PathBuf {
        super::records(app)
            .join("raised")
            .join(files::digest(format!("{} {}", self.card.id, self.condition)))
    }
}

fn heeded<'a>(hook: &'a Hook<'_>, wanted: fn(&Listed) -> bool) -> impl Iterator<Item = &'a Card> {
    let notes = hook.world.roster().active();
    notes
        .filter(move |note| wanted(note) && !hook.mutes.silence(note.id(), None))
        .filter_map(Listed::card)
}

fn packages_added(command: &Command) -> Vec<&str> {
    if !listed(INSTALLERS, &command.invocation.program) {
        return Vec::new();
    }
    let words = command.invocation.words();
    let verb = words.iter().take(3).position(|word| listed("add install i get require", word));
    verb.map(|verb| words[verb + 1..].to_vec()).unwrap_or_default()
}
