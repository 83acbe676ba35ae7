//! What the agent is told when its context begins, within a fixed budget at any size of store.

mod fit;
#[cfg(test)]
mod tests;
mod work;

use jiff::Timestamp;
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use self::fit::{Line, Part};
pub use self::work::{Unmet, Work};
use crate::config::Config;
use crate::knowledge::contradictions;
use crate::learning::PATTERNS_TOPIC;
use crate::note::{Card, Kind, Scope};
use crate::session::Fact;
use crate::text::{BYTES_PER_TOKEN, clip, some_of};

pub const BYTES: usize = 680 * BYTES_PER_TOKEN;
const SUBAGENT_BYTES: usize = 250 * BYTES_PER_TOKEN;
const LINE_BYTES: usize = 240;
/// For this long a new private note of any kind is in the briefing. After that it is told when it is relevant.
const NEW_FOR_SECONDS: i64 = 14 * 24 * 3600;
/// The newest lessons are held against the work that is carried over. The others are told when they are relevant.
const MOST_LESSONS_TRIED: usize = 200;

/// What `show` takes for the map of all topics.
pub const MAP: &str = "@map";
/// The topic of notes that lie in no folder.
pub const LOOSE_TOPIC: &str = "general";
/// The topic of the rules adopted from instruction files, which the client puts in the context itself.
pub const ADOPTED_TOPIC: &str = "instructions";

const LAWS: &str = "Key lessons:";
const OPENING: &str =
    "Wont is this project's memory. Each [name] is a note; read it with Wont's `show` tool.";
const ON_REMEMBERING: &str = "When the user corrects you or states a lasting preference or decision, or you solve a costly problem, call Wont's `remember` tool. Look up past work with `recall`.";
/// Takes its place where laws and requests leave too little room for every part.
const ON_REMEMBERING_IN_SHORT: &str = "Save corrections and decisions with Wont's `remember` tool.";

#[derive(Debug, Default)]
pub struct Briefing<'a> {
    pub text: String,
    /// Ids of the notes that belong in it and did not fit.
    pub left_out: Vec<&'a str>,
    pub facts: Vec<Fact>,
    /// The revisits and the readings of sensors that have a line in it, by their places in the situation.
    pub revisits: Vec<usize>,
    pub sensors: Vec<usize>,
    /// The notes that have a line in it, but for laws.
    told: Vec<&'a Card>,
}

/// A lesson that is in every briefing, with its one line.
pub type Law<'a> = (&'a Card, &'a str);

/// Lines under a heading, which may be empty. The most telling comes first.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub heading: String,
    pub lines: Vec<String>,
}

/// What a start has to say, apart from notes.
#[derive(Debug, Default)]
pub struct Situation<'a> {
    pub now: Timestamp,
    pub today: Date,
    pub work: Option<&'a Work>,
    /// The runs whose tests are still failing on the branch.
    pub failing: Vec<String>,
    pub revisits: Vec<String>,
    /// The last day of work, or what changed during an absence.
    pub opening: Section,
    pub sensors: Section,
    /// What the agent is asked to do. These are never cut.
    pub requests: Vec<&'a str>,
}

/// The main agent's briefing. `notes` are the others that may be told.
pub fn compose<'a>(
    notes: &[&'a Card],
    laws: &[Law<'a>],
    situation: Situation<'_>,
    config: &Config,
) -> Briefing<'a> {
    let Situation { now, today, work, failing, revisits, opening, sensors, mut requests } =
        situation;
    let mut pool = Pool::new(notes);
    let corrections = pool.take(|note| note.kind == Kind::Correction);
    let standing =
        pool.take(|note| note.is_standing() && !matches!(note.kind, Kind::Profile | Kind::Task));
    let profile = pool.take(|note| matches!(note.kind, Kind::Profile | Kind::Preference));
    let conventions = pool.take(holds_everywhere);
    let mut tasks = pool.take(|note| note.kind == Kind::Task);
    crate::rhythm::tasks::sort(&mut tasks, today);
    tasks.sort_by_key(|task| !task.is_standing());
    let patterns = pool.take(|note| note.kind == Kind::Lesson && note.topic == PATTERNS_TOPIC);
    let lessons = match work {
        Some(work) => {
            let (words, mut tried) = (work.words(), 0..MOST_LESSONS_TRIED);
            let fits = |card| work.is_fitted_by(card, &words, config);
            pool.take(|note| note.kind == Kind::Lesson && tried.next().is_some() && fits(note))
        }
        None => Vec::new(),
    };
    let is_new = |note: &Card| {
        note.scope != Scope::Shared
            && note.topic != ADOPTED_TOPIC
            && !note.is_imported
            && now.as_second() - note.modified < NEW_FOR_SECONDS
    };
    let new = pool.take(|note| is_new(note) && !matches!(note.kind, Kind::Page | Kind::Diary));
    let parts = [
        Part::of_notes("Corrections:", 6, &corrections),
        Part::of_notes("Always:", 4, &standing),
        Part::of_notes("Profile:", 3, &profile),
        Part::of_notes("Conventions:", 2, &conventions).within(600),
        Part::of_text(String::new(), 2, revisits).reporting(|briefing| &mut briefing.revisits),
        Part::of_text(opening.heading, 4, opening.lines),
        Part::of_text("Failing on this branch:".to_owned(), 5, failing),
        Part::of_notes("Open tasks:", 3, &tasks),
        Part::of_text(
            work.map(|work| work.heading(now)).unwrap_or_default(),
            5,
            work.map(Work::lines).unwrap_or_default(),
        ),
        Part::of_notes("Lessons for that work:", 3, &lessons),
        Part::of_text(sensors.heading, 3, sensors.lines)
            .reporting(|briefing| &mut briefing.sensors),
        Part::of_notes("Working patterns:", 2, &patterns).within(600),
        Part::of_notes("Recently saved:", 2, &new).within(600),
        Part::of_text(String::new(), 2, Vec::from_iter(map_of_topics(notes))),
    ];
    let fixed = laws.iter().map(|(_, line)| line.len() + "\n- ".len());
    let fixed = fixed.chain(requests.iter().map(|request| request.len() + 1));
    let least = fixed.chain(parts.iter().map(Part::least_bytes)).sum::<usize>();
    let has_room = OPENING.len() + LAWS.len() + least + ON_REMEMBERING.len() + 2 <= BYTES;
    requests.push(if has_room { ON_REMEMBERING } else { ON_REMEMBERING_IN_SHORT });
    let briefing = assemble(laws, &parts, BYTES, Some(&requests.join("\n")));
    let Some(warning) = warning_of_contradiction(&briefing.told) else { return briefing };
    requests.insert(0, &warning);
    assemble(laws, &parts, BYTES, Some(&requests.join("\n")))
}

/// An agent that is told two opposite things would otherwise follow either.
fn warning_of_contradiction(told: &[&Card]) -> Option<String> {
    let corrects = |card: &Card, other: &Card| card.corrects.as_deref() == Some(&other.id);
    let mut pairs = contradictions(told).into_iter();
    let [first, second] = pairs.find(|[a, b]| !corrects(a, b) && !corrects(b, a))?;
    let [first, second] = [first, second].map(|card| clip(&card.id, 60));
    Some(format!(
        "[{first}] and [{second}] seem to contradict each other; ask the user which holds."
    ))
}

/// A subagent gets only what binds it.
pub fn compose_for_subagent<'a>(notes: &[&'a Card], laws: &[Law<'a>]) -> Briefing<'a> {
    let mut pool = Pool::new(notes);
    let corrections = pool.take(|note| note.kind == Kind::Correction);
    let standing = pool.take(|note| note.is_standing() && note.kind != Kind::Task);
    let preferences = pool.take(|note| note.kind == Kind::Preference || holds_everywhere(note));
    let parts = [
        Part::of_notes("Corrections:", 3, &corrections),
        Part::of_notes("Always:", 2, &standing),
        Part::of_notes("Preferences:", 1, &preferences),
    ];
    assemble(laws, &parts, SUBAGENT_BYTES, None)
}

fn assemble<'a>(
    laws: &[Law<'a>],
    parts: &[Part<'a>],
    budget: usize,
    closing: Option<&str>,
) -> Briefing<'a> {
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
        if let Some(report) = part.report {
            report(&mut briefing).extend(chosen.keys());
        }
        for (index, line) in part.lines.iter().enumerate() {
            let Line::Note(note) = line else { continue };
            if !chosen.contains_key(&index) {
                briefing.left_out.push(&note.id);
                continue;
            }
            briefing.told.push(note);
            briefing.facts.push(Fact::Mentioned { note: note.key().into_owned() });
            briefing.facts.extend(
                (note.kind == Kind::Task).then(|| Fact::Carried { note: note.key().into_owned() }),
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
fn list_laws<'a>(laws: &[Law<'a>], room: usize, briefing: &mut Briefing<'a>) -> Option<String> {
    let mut text = LAWS.to_owned();
    for (card, line) in laws {
        if text.len() + line.len() + 3 <= room {
            text += &format!("\n- {line}");
            briefing.facts.push(Fact::Mentioned { note: card.key().into_owned() });
        } else {
            briefing.left_out.push(&card.id);
        }
    }
    text.contains('\n').then_some(text)
}

/// The notes that no part has taken yet, in their order of precedence.
struct Pool<'a>(Vec<&'a Card>);

impl<'a> Pool<'a> {
    fn new(notes: &[&'a Card]) -> Self {
        let mut notes = notes.to_vec();
        notes.retain(|note| note.scope != Scope::Builtin && note.role.is_none());
        // Those for every start come first, then the user's own, then the newest.
        notes.sort_by_key(|&note| {
            (
                !note.is_standing(),
                !note.is_users_own(),
                std::cmp::Reverse(note.modified),
                note.scope,
                &note.id,
            )
        });
        Self(notes)
    }

    fn take(&mut self, mut wanted: impl FnMut(&'a Card) -> bool) -> Vec<&'a Card> {
        self.0.extract_if(.., |note| wanted(note)).collect()
    }
}

/// A convention that has a folder or a rule is told when its moment comes.
fn holds_everywhere(note: &Card) -> bool {
    note.kind == Kind::Convention && note.cites.is_empty() && note.rule.is_none()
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

fn map_of_topics(notes: &[&Card]) -> Option<String> {
    let mut sizes: FxHashMap<&str, usize> = FxHashMap::default();
    for note in notes.iter().filter(|note| note.scope != Scope::Builtin) {
        let top = note.topic.split('/').next().filter(|topic| !topic.is_empty());
        *sizes.entry(top.unwrap_or(LOOSE_TOPIC)).or_default() += 1;
    }
    let mut topics: Vec<_> = sizes.into_iter().collect();
    topics.sort_by_key(|&(topic, size)| (std::cmp::Reverse(size), topic));
    let topics: Vec<String> =
        topics.iter().map(|(topic, size)| format!("{} ({size})", clip(topic, 20))).collect();
    let shown = topics
        .iter()
        .scan(0, |bytes, topic| Some(std::mem::replace(bytes, *bytes + topic.len() + 2)))
        .take_while(|bytes| *bytes < 100);
    (!topics.is_empty()).then(|| {
        format!("Topics: {}. `show` opens one; {MAP} lists all.", some_of(&topics, shown.count()))
    })
}
