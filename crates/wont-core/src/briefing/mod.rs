//! What the agent is told when its context begins, within a fixed budget at any size of store.

mod fit;
#[cfg(test)]
mod tests;
mod work;

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use self::fit::{Line, Part};
pub use self::work::Work;
use crate::config::Config;
use crate::learning::PATTERNS_TOPIC;
use crate::note::{Card, Kind, Scope};
use crate::session::Fact;
use crate::text::{BYTES_PER_TOKEN, clip, some_of};

pub const BYTES: usize = 700 * BYTES_PER_TOKEN;
const SUBAGENT_BYTES: usize = 250 * BYTES_PER_TOKEN;
const LINE_BYTES: usize = 240;
/// For this long a new private note of any kind is in the briefing. After that it is told when it is relevant.
const NEW_FOR_SECONDS: i64 = 14 * 24 * 3600;

/// What `show` takes for the map of all topics.
pub const MAP: &str = "@map";
/// The topic of notes that lie in no folder.
pub const LOOSE_TOPIC: &str = "general";
/// The topic of the rules adopted from instruction files, which the client puts in the context itself.
pub const ADOPTED_TOPIC: &str = "instructions";

const LAWS: &str = "Laws:";
const OPENING: &str =
    "Wont, this project's memory. Each [name] is a note; Wont's `show` tool gives all of it.";
const ON_REMEMBERING: &str = "\
When the user corrects you or states a lasting preference or decision, or you solve a costly problem, call Wont's `remember` tool: one or two sentences, with the reason.
If it concerns a command or files, add `when` (\"run npm\", \"write src/db/**\") and `action: remind`. Look up past work with `recall`.";
/// Takes its place where laws and requests leave too little room for every part.
const ON_REMEMBERING_IN_SHORT: &str = "Save corrections and decisions with Wont's `remember` tool.";

#[derive(Debug, Default)]
pub struct Briefing {
    pub text: String,
    /// Ids of the notes that belong in it and did not fit.
    pub left_out: Vec<String>,
    pub facts: Vec<Fact>,
}

/// A lesson that is in every briefing, with its one line.
pub type Law<'a> = (&'a Card, &'a str);

/// Lines under a heading, which may be empty. The most telling comes first.
#[derive(Clone, Debug, Default)]
pub struct Aside {
    pub heading: String,
    pub lines: Vec<String>,
}

/// What a start has to say, apart from notes.
#[derive(Debug, Default)]
pub struct Situation<'a> {
    pub now: Timestamp,
    pub today: Date,
    pub work: Option<&'a Work>,
    pub revisits: Vec<String>,
    /// The last day of work, or what changed during an absence.
    pub opening: Aside,
    pub sensors: Aside,
    /// What the agent is asked to do. These are never cut.
    pub requests: Vec<&'a str>,
}

/// The main agent's briefing. `cards` are the other notes that may be told.
pub fn compose(
    cards: &[&Card],
    laws: &[Law<'_>],
    situation: Situation<'_>,
    config: &Config,
) -> Briefing {
    let Situation { now, today, work, revisits, opening, sensors, mut requests } = situation;
    let mut pool = Pool::new(cards);
    let corrections = pool.take(|card| card.kind == Kind::Correction);
    let standing =
        pool.take(|card| is_standing(card) && !matches!(card.kind, Kind::Profile | Kind::Task));
    let profile = pool.take(|card| matches!(card.kind, Kind::Profile | Kind::Preference));
    let conventions = pool.take(holds_everywhere);
    let mut tasks = pool.take(|card| card.kind == Kind::Task);
    crate::rhythm::tasks::sort(&mut tasks, today);
    tasks.sort_by_key(|task| !is_standing(task));
    let patterns = pool.take(|card| card.kind == Kind::Lesson && card.topic == PATTERNS_TOPIC);
    let lessons = match work {
        Some(work) => {
            let words = work.words();
            pool.take(|card| card.kind == Kind::Lesson && work.is_fitted_by(card, &words, config))
        }
        None => Vec::new(),
    };
    let is_new = |card: &Card| {
        card.scope != Scope::Shared
            && card.topic != ADOPTED_TOPIC
            && !card.is_imported
            && now.as_second() - card.modified < NEW_FOR_SECONDS
    };
    let new = pool.take(|card| is_new(card) && !matches!(card.kind, Kind::Page | Kind::Diary));
    let parts = [
        Part::of_notes("Corrections:", 6, &corrections),
        Part::of_notes("Always:", 4, &standing),
        Part::of_notes("Profile:", 3, &profile),
        Part::of_notes("Conventions:", 2, &conventions).within(600),
        Part::of_text(String::new(), 2, revisits),
        Part::of_text(opening.heading, 4, opening.lines),
        Part::of_notes("Open tasks:", 3, &tasks),
        Part::of_text(
            work.map(|work| work.heading(now)).unwrap_or_default(),
            5,
            work.map(Work::lines).unwrap_or_default(),
        ),
        Part::of_notes("Lessons for that work:", 3, &lessons),
        Part::of_text(sensors.heading, 3, sensors.lines),
        Part::of_notes("Working patterns:", 2, &patterns).within(600),
        Part::of_notes("Recently saved:", 2, &new).within(600),
        Part::of_text(String::new(), 2, Vec::from_iter(map_of_topics(cards))),
    ];
    let fixed = laws.iter().map(|(_, line)| line.len() + "\n- ".len());
    let fixed = fixed.chain(requests.iter().map(|request| request.len() + 1));
    let least = fixed.chain(parts.iter().map(Part::least_bytes)).sum::<usize>();
    let has_room = OPENING.len() + LAWS.len() + least + ON_REMEMBERING.len() + 2 <= BYTES;
    requests.push(if has_room { ON_REMEMBERING } else { ON_REMEMBERING_IN_SHORT });
    assemble(laws, &parts, BYTES, Some(&requests.join("\n")))
}

/// A subagent gets only what binds it.
pub fn compose_for_subagent(cards: &[&Card], laws: &[Law<'_>]) -> Briefing {
    let mut pool = Pool::new(cards);
    let corrections = pool.take(|card| card.kind == Kind::Correction);
    let standing = pool.take(|card| is_standing(card) && card.kind != Kind::Task);
    let preferences = pool.take(|card| card.kind == Kind::Preference || holds_everywhere(card));
    let parts = [
        Part::of_notes("Corrections:", 3, &corrections),
        Part::of_notes("Always:", 2, &standing),
        Part::of_notes("Preferences:", 1, &preferences),
    ];
    assemble(laws, &parts, SUBAGENT_BYTES, None)
}

fn assemble(
    laws: &[Law<'_>],
    parts: &[Part<'_>],
    budget: usize,
    closing: Option<&str>,
) -> Briefing {
    let fixed = OPENING.len() + closing.map_or(0, |closing| closing.len() + 1);
    let mut briefing = Briefing::default();
    let laws = list_laws(laws, budget / 2, &mut briefing);
    let chosen =
        fit::choose(parts, budget - fixed - laws.as_ref().map_or(0, |laws| laws.len() + 1));
    let mut lines = vec![OPENING];
    lines.extend(laws.as_deref());
    for (part, chosen) in parts.iter().zip(&chosen) {
        lines.extend(
            (!part.heading.is_empty() && !chosen.is_empty()).then_some(part.heading.as_str()),
        );
        lines.extend(chosen.values().map(String::as_str));
        for (index, line) in part.lines.iter().enumerate() {
            let Line::Note(card) = line else { continue };
            if !chosen.contains_key(&index) {
                briefing.left_out.push(card.id.clone());
                continue;
            }
            briefing.facts.push(Fact::Mentioned { note: card.key().into_owned() });
            briefing.facts.extend(
                (card.kind == Kind::Task).then(|| Fact::Carried { note: card.key().into_owned() }),
            );
        }
    }
    lines.extend(closing);
    if lines.len() > 1 {
        briefing.text = lines.join("\n");
        briefing.facts.push(Fact::Spent { bytes: briefing.text.len() });
    }
    briefing
}

/// Laws are paid for first. Ten of full length fit the main agent's room.
fn list_laws(laws: &[Law<'_>], room: usize, briefing: &mut Briefing) -> Option<String> {
    let mut text = LAWS.to_owned();
    for (card, line) in laws {
        if text.len() + line.len() + 3 <= room {
            text += &format!("\n- {line}");
            briefing.facts.push(Fact::Mentioned { note: card.key().into_owned() });
        } else {
            briefing.left_out.push(card.id.clone());
        }
    }
    text.contains('\n').then_some(text)
}

/// The notes that no part has taken yet: those for every start first, then the user's own, then the newest.
struct Pool<'a>(Vec<&'a Card>);

impl<'a> Pool<'a> {
    fn new(cards: &[&'a Card]) -> Self {
        Self(
            cards
                .iter()
                .copied()
                .filter(|card| card.scope != Scope::Builtin && card.role.is_none())
                .collect(),
        )
    }

    fn take(&mut self, wanted: impl Fn(&Card) -> bool) -> Vec<&'a Card> {
        let mut taken: Vec<&Card> = self.0.extract_if(.., |card| wanted(card)).collect();
        taken.sort_by_key(|card| {
            (!is_standing(card), !card.is_users_own(), std::cmp::Reverse(card.modified), &card.id)
        });
        taken
    }
}

fn is_standing(card: &Card) -> bool {
    card.rule.as_ref().is_some_and(|rule| rule.at_start())
}

/// A convention that has a folder or a rule is told when its moment comes.
fn holds_everywhere(card: &Card) -> bool {
    card.kind == Kind::Convention && card.cites.is_empty() && card.rule.is_none()
}

fn note_line(card: &Card) -> String {
    let due = card.due.map(|due| format!(" (due {due})")).unwrap_or_default();
    let stage = if card.is_emerging { " (emerging)" } else { "" };
    let is_local = card.kind == Kind::Convention && !card.cites.is_empty();
    let place = if is_local {
        format!("In {}: ", clip(&some_of(&card.cites, 2), 60))
    } else {
        String::new()
    };
    let over = card.corrects.as_ref().map(|id| format!(" (outranks [{}])", clip(id, 60)));
    let over = over.unwrap_or_default();
    format!("- {place}{}{due}{stage}{over} {}", clip(&card.summary, LINE_BYTES), card.label())
}

fn map_of_topics(cards: &[&Card]) -> Option<String> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for card in cards.iter().filter(|card| card.scope != Scope::Builtin) {
        *sizes
            .entry(
                card.topic
                    .split('/')
                    .next()
                    .filter(|topic| !topic.is_empty())
                    .unwrap_or(LOOSE_TOPIC),
            )
            .or_default() += 1;
    }
    let mut topics: Vec<_> = sizes.into_iter().collect();
    topics.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    let topics: Vec<String> =
        topics.iter().map(|(topic, size)| format!("{} ({size})", clip(topic, 20))).collect();
    let shown = topics
        .iter()
        .scan(0, |bytes, topic| Some(std::mem::replace(bytes, *bytes + topic.len() + 2)))
        .take_while(|bytes| *bytes < 100);
    (!topics.is_empty()).then(|| {
        format!("Topics: {}. `show` opens one, or {MAP}.", some_of(&topics, shown.count()))
    })
}
