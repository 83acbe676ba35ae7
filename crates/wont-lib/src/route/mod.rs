//! What the agent is told beside a prompt. No model decides it, and the default is silence.
//!
//! Steering gets no notes, and a small task gets a few. Only deep work also gets its topic's page, past tasks and
//! skills. The model for search by meaning is never loaded here.

mod offers;
mod prompt;
mod skills;

use std::mem::ManuallyDrop;
use std::thread;

use jiff::SignedDuration;
use jiff::civil::Date;
use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::EventKind;
use wont_core::note::{Card, Kind};
use wont_core::session::{AgentContext, Fact};
use wont_core::standing::Visibility;
use wont_core::text::clip;
use wont_core::world::World;
use wont_search::{Index, Indexes, Match, Query, SearchError};
use wont_store::log::OrLog;

use self::prompt::Depth;
pub use self::prompt::{is_machine_made, names_no_task};
use crate::hook::Hook;

const CLOCK_INTERVAL: SignedDuration = SignedDuration::from_mins(30);

const NOTE_BYTES: usize = 400;
const MOST_NOTES: usize = 3;

struct Router<'a> {
    hook: &'a Hook<'a>,
    agent_context: &'a AgentContext,
    indexes: Indexes,
    advice: Vec<Advice>,
}

pub fn at_prompt(hook: &Hook<'_>) -> Vec<Advice> {
    let EventKind::Prompt { text } = &hook.event.kind else { return Vec::new() };
    if !hook.may_volunteer() || prompt::is_machine_made(text) {
        return Vec::new();
    }
    let (agent_context, cards) = (
        hook.world.session().agent_context(hook.event.subagent.as_deref()),
        &hook.world.catalog().cards,
    );
    let mut router = Router {
        hook,
        agent_context,
        indexes: Indexes::new(&hook.app.folders),
        advice: Vec::new(),
    };
    let now = hook.event.at.to_zoned_datetime(hook.app.time_zone());
    if agent_context
        .clock
        .is_none_or(|told| hook.event.at.duration_since(told).abs() > CLOCK_INTERVAL)
    {
        router.advice.push(
            advice(now.strftime("It is now %A %F %R %Z.").to_string()).recording([Fact::ToldTime]),
        );
    }
    router.due(cards, now.date());
    let (depth, query) = prompt::read(text);
    if depth == Depth::Steering {
        return router.advice;
    }
    let wants_sessions = depth == Depth::Deep && offers::are_wanted(hook, agent_context, text);
    let folder = router.indexes.history_folder(&hook.app.project.id);
    let search_history =
        || Index::open(&folder).map(left_open).and_then(|index| Ok((index.search(&query)?, index)));
    // An index that cannot be read only means less advice, until the job has fixed it.
    thread::scope(|scope| {
        let beside = || thread::Builder::new().spawn_scoped(scope, search_history).ok();
        let history = (wants_sessions && folder.exists()).then(beside).flatten();
        router.notes(cards, &query, depth).or_log("search the notes");
        if let Some(Ok(Ok((matches, index)))) = history.map(|search| search.join()) {
            let offer = offers::among(hook, agent_context, text, (&index, matches), &query);
            router.advice.extend(offer.or_log("search history").flatten());
        }
    });
    if depth == Depth::Deep && hook.app.agent.has_plugin() {
        router.skills(&query).or_log("search the skills");
    }
    router.advice
}

impl Router<'_> {
    fn due(&mut self, cards: &[Card], today: Date) {
        let is_due = |note: &&Card| note.due.is_some_and(|due| due <= today) && self.may_tell(note);
        let mut due: Vec<_> = cards.iter().filter(is_due).collect();
        due.sort_by_key(|note| std::cmp::Reverse(note.due));
        for note in due.into_iter().take(MOST_NOTES) {
            self.tell(note, if note.due == Some(today) { ", due today" } else { ", overdue" });
        }
    }

    fn notes(&mut self, cards: &[Card], query: &Query, depth: Depth) -> Result<(), SearchError> {
        let project = &self.hook.app.project.id;
        let mut notes = left_open(self.indexes.notes_unwritten(project, cards)?);
        if notes.index.unwritten > Index::FEW_UNWRITTEN && !self.hook.app.start_upkeep() {
            notes = left_open(self.indexes.notes(project, cards)?);
        }
        let mut matches = notes.index.search(query)?;
        matches.retain(is_about_it);
        let matches = notes.with_notes(matches);
        let fitting = || matches.iter().map(|(_, note)| *note).filter(|note| note.is_active());
        // A rule speaks for itself when its moment comes.
        let is_advice = |note: &&Card| !matches!(note.kind, Kind::Page | Kind::Diary | Kind::Rule);
        // Those already told keep their places, or each prompt on a subject would dig further down.
        let best: Vec<&Card> = fitting().filter(is_advice).take(MOST_NOTES).collect();
        best.iter().for_each(|note| self.tell(note, ""));
        if depth == Depth::Deep {
            let is_page = |note: &&Card| note.kind == Kind::Page;
            let is_on_topic = |page: &&Card| {
                let is_named = |name: &str| Query::literal(name, |_| true).is_within(query);
                let shares_topic =
                    |note: &&Card| !note.topic.is_empty() && note.topic == page.topic;
                is_named(&page.id) || is_named(&page.topic) || best.iter().any(shares_topic)
            };
            let on_topic =
                || cards.iter().filter(|card| card.is_active()).filter(is_page).find(is_on_topic);
            let page = fitting().find(is_page).or_else(on_topic);
            page.inspect(|page| self.tell(page, ", a page (`show` has the rest)"));
        }
        Ok(())
    }

    fn skills(&mut self, query: &Query) -> Result<(), SearchError> {
        let index = skills::index(self.hook.app, &self.indexes)?;
        for found in index.search(query)?.iter().filter(|found| is_about_it(found)).take(2) {
            let name = index.about(&found.head)?;
            let text = format!("Wont: the installed skill {name:?} may fit this.");
            self.advice.push(advice(text).once(Once::Context(format!("skill:{name}"))));
        }
        Ok(())
    }

    fn tell(&mut self, card: &Card, remark: &str) {
        if self.may_tell(card) {
            let line =
                format!("Wont {}{remark}: {}", card.label(), clip(&card.summary, NOTE_BYTES));
            self.advice.push(advice(line).once(Once::Context(card.key().into_owned())));
        }
    }

    fn may_tell(&self, card: &Card) -> bool {
        card.is_active()
            && !self.agent_context.has_seen(&card.key())
            && !self.hook.mutes.silence(&card.id, None)
            && self.hook.world.reach(card) >= Visibility::WhenRelevant
    }
}

fn advice(text: String) -> Advice {
    Advice::to_agent(Priority::Normal, text)
}

/// Unmapping an index file by file takes longer than the end of the process does for all of them.
fn left_open<T>(index: T) -> ManuallyDrop<T> {
    ManuallyDrop::new(index)
}

/// Whether a short text, a note or a skill's description, is on the prompt's subject. One shared
/// word is chance, unless it is rare and the prompt says little else.
fn is_about_it(found: &Match) -> bool {
    match found.words {
        0 | 1 => found.fit >= 0.4 && found.evidence >= 0.6,
        2 | 3 => found.fit >= 0.25 && found.evidence >= 1.1,
        _ => found.evidence >= 2.0,
    }
}
