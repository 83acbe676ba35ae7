//! Rules in the form that a tool hook loads: a small index says which of them an event could concern, and only
//! those are decoded.

use std::ops::BitOr;
use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

use super::clue::{Clue, Traces};
use super::{Rule, Trigger};
use crate::judge::Occasion;
use crate::note::{Card, Drawer, Scope, Status, by_scope};

/// The kinds of thing that an event holds, or that a rule's triggers are about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topics(u8);

impl Topics {
    pub const RUN: Self = Self(1);
    pub const COMMIT: Self = Self(1 << 1);
    pub const WRITE: Self = Self(1 << 2);
    pub const READ: Self = Self(1 << 3);
    pub const TOOL: Self = Self(1 << 4);
    pub const FAIL: Self = Self(1 << 5);
    pub const PROMPT: Self = Self(1 << 6);
    pub const STOP: Self = Self(1 << 7);

    fn of(trigger: &Trigger, rule: &Rule) -> Self {
        match trigger {
            Trigger::Run(_) => Self::RUN,
            Trigger::Commit => Self::COMMIT,
            // A note on files is also told when one of them is read.
            Trigger::Write(..) if rule.is_told_on_reading() => Self::WRITE | Self::READ,
            Trigger::Write(..) => Self::WRITE,
            // Any call may search a file, and that is worked out only for a rule that asks.
            Trigger::Read(_) => Self::READ | Self::TOOL,
            Trigger::Tool(_) => Self::TOOL,
            Trigger::Fail(_) => Self::FAIL,
            Trigger::Prompt => Self::PROMPT,
            Trigger::Stop => Self::STOP,
            Trigger::Start => Self::default(),
        }
    }
}

impl BitOr for Topics {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Default)]
pub struct RuleBook(Vec<Volume>);

/// One scope's rules.
struct Volume {
    scope: Scope,
    index: Vec<u8>,
    drawer: Drawer,
    cards: Vec<OnceLock<Option<Box<Card>>>>,
}

/// One way in which an event can concern a rule. Entries are of one size, and are read where they lie.
struct Entry {
    topics: Topics,
    clue: Clue,
    number: u32,
    /// A hash of the note's id.
    id: u64,
}

impl RuleBook {
    /// Encodes the index of one scope's rules, for finding those that an event may break.
    pub fn pack(cards: &[Card]) -> Vec<u8> {
        index(cards, Clue::all_of_breach)
    }

    /// For a replay, which also counts the events at which a rule was kept.
    pub fn of(cards: &[Card]) -> Self {
        let mut book = Self::default();
        for (cards, drawer) in by_scope(cards) {
            if let Some(first) = cards.first() {
                book.add(first.scope, index(&cards, Clue::all_of_chance), drawer);
            }
        }
        book
    }

    /// Adds what [`Self::pack`] made. Scopes are added in their order of precedence.
    pub fn add(&mut self, scope: Scope, index: Vec<u8>, drawer: Drawer) {
        let count = entries(&index).next_back().map_or(0, |last| last.number as usize + 1);
        self.0.push(Volume { scope, index, drawer, cards: vec![OnceLock::new(); count] });
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|volume| volume.index.is_empty())
    }

    /// The rules about any of these topics that the occasion may concern.
    pub fn about(&self, topics: Topics, occasion: &Occasion<'_>) -> Vec<&Card> {
        let (traces, mut cards) = (Traces::of(occasion), Vec::new());
        for volume in &self.0 {
            let mut last = None;
            for entry in entries(&volume.index).filter(|entry| entry.topics.0 & topics.0 != 0) {
                if last != Some(entry.number)
                    && traces.hold(entry.clue, entry.topics == Topics::RUN)
                    && !self.is_replaced(entry.id, volume.scope)
                {
                    last = Some(entry.number);
                    cards.extend(volume.card(entry.number as usize));
                }
            }
        }
        cards
    }

    /// A private rule stands in for one of its id in a later scope, but for the repository's.
    fn is_replaced(&self, id: u64, scope: Scope) -> bool {
        let mut earlier = self.0.iter().filter(|volume| volume.scope < scope.min(Scope::Shared));
        scope != Scope::Shared
            && earlier.any(|volume| entries(&volume.index).any(|entry| entry.id == id))
    }
}

impl Volume {
    fn card(&self, number: usize) -> Option<&Card> {
        self.cards[number].get_or_init(|| (self.drawer)(number).map(Box::new)).as_deref()
    }
}

impl Entry {
    const BYTES: usize = 21;

    fn to_bytes(&self) -> Vec<u8> {
        let Self { topics, clue, number, id } = self;
        let words = [clue.name, clue.text, *number].map(u32::to_le_bytes);
        [&[topics.0], words.as_flattened(), &id.to_le_bytes()].concat()
    }

    fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|n| bytes[at + n]));
        Self {
            topics: Topics(bytes[0]),
            clue: Clue { name: word(1), text: word(5) },
            number: word(9),
            id: u64::from(word(13)) | u64::from(word(17)) << 32,
        }
    }
}

fn entries(index: &[u8]) -> impl DoubleEndedIterator<Item = Entry> {
    index.as_chunks().0.iter().map(Entry::from_bytes)
}

/// A rule that is switched off stays, with no topic, to hide what it replaces.
fn index(cards: &[Card], clues_of: fn(&Trigger, &Rule) -> Vec<Clue>) -> Vec<u8> {
    let mut index = Vec::new();
    for (card, number) in cards.iter().zip(0..) {
        let Some(rule) = &card.rule else { continue };
        let runs = matches!(card.status, Status::Active | Status::Draft);
        let id = xxh3_64(card.id.as_bytes());
        for trigger in &rule.triggers {
            let topics = if runs { Topics::of(trigger, rule) } else { Topics::default() };
            for clue in clues_of(trigger, rule) {
                index.extend(Entry { topics, clue, number, id }.to_bytes());
            }
        }
    }
    index
}
