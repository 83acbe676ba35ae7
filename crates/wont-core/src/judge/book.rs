//! Rules in the form that a tool hook loads: a small index says which of them an event could concern, and only
//! those are decoded.

use std::ops::BitOr;
use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

use super::EventAnalysis;
use super::trigger_key::{EventKeys, TriggerKey};
use crate::note::{Card, Scope, Status};
use crate::rule::{Rule, Trigger};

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
pub struct RuleBook {
    scopes: Vec<ScopeRules>,
    /// Adds to a card, as it is decoded, why it may not hold here.
    add_caveats: Option<AddCaveats>,
}

type AddCaveats = Box<dyn Fn(&mut Card) + Send + Sync>;

struct ScopeRules {
    scope: Scope,
    index: Vec<u8>,
    cards: Vec<(Vec<u8>, OnceLock<Option<Box<Card>>>)>,
}

/// One way in which an event can concern a rule. Entries are of one size, and are read where they lie.
struct Entry {
    topics: Topics,
    trigger_key: TriggerKey,
    number: u32,
    /// A hash of the note's id.
    id: u64,
}

impl RuleBook {
    pub fn with_caveats(add_caveats: AddCaveats) -> Self {
        Self { scopes: Vec::new(), add_caveats: Some(add_caveats) }
    }

    /// Encodes one scope's rules, with an index for finding those that an event may break.
    pub fn encode(cards: &[Card]) -> postcard::Result<Vec<u8>> {
        let encoded = cards.iter().map(postcard::to_stdvec).collect::<Result<Vec<_>, _>>()?;
        postcard::to_stdvec(&(index(cards, TriggerKey::all_of_breach), encoded))
    }

    /// Adds what [`Self::encode`] made. Scopes are added in their order of precedence.
    pub fn add(&mut self, scope: Scope, encoded: &[u8]) -> postcard::Result<()> {
        let (index, cards): (&[u8], Vec<&[u8]>) = postcard::from_bytes(encoded)?;
        let cards = cards.into_iter().map(|card| (card.to_vec(), OnceLock::new())).collect();
        self.scopes.push(ScopeRules { scope, index: index.to_vec(), cards });
        Ok(())
    }

    /// For a replay, which also counts the events at which a rule was kept.
    pub fn of(cards: &[Card]) -> Self {
        let mut book = Self::default();
        for scope in [Scope::Project, Scope::Global, Scope::Shared, Scope::Builtin] {
            let own: Vec<Card> = cards.iter().filter(|card| card.scope == scope).cloned().collect();
            let index = index(&own, TriggerKey::all_of_chance);
            let cards =
                own.into_iter().map(|card| (Vec::new(), Some(Box::new(card)).into())).collect();
            book.scopes.push(ScopeRules { scope, index, cards });
        }
        book
    }

    pub fn is_empty(&self) -> bool {
        self.scopes.iter().all(|rules| rules.index.is_empty())
    }

    /// The rules about any of these topics that the occasion may concern.
    pub fn about(&self, topics: Topics, analysis: &EventAnalysis<'_>) -> Vec<&Card> {
        let (keys, mut cards) = (EventKeys::of(analysis), Vec::new());
        for rules in &self.scopes {
            let mut last = None;
            for entry in entries(&rules.index).filter(|entry| entry.topics.0 & topics.0 != 0) {
                if last != Some(entry.number)
                    && keys.hold(entry.trigger_key, entry.topics == Topics::RUN)
                    && !self.is_replaced(entry.id, rules.scope)
                {
                    last = Some(entry.number);
                    cards.extend(self.card(rules, entry.number as usize));
                }
            }
        }
        cards
    }

    fn card<'a>(&self, rules: &'a ScopeRules, number: usize) -> Option<&'a Card> {
        let (encoded, card) = &rules.cards[number];
        let decode = || {
            let mut card: Box<Card> = postcard::from_bytes(encoded).ok()?;
            if let Some(add_caveats) = &self.add_caveats {
                add_caveats(&mut card);
            }
            Some(card)
        };
        card.get_or_init(decode).as_deref()
    }

    /// A private rule stands in for one of its id in a later scope, but for the repository's.
    fn is_replaced(&self, id: u64, scope: Scope) -> bool {
        let mut earlier = self.scopes.iter().filter(|rules| rules.scope < scope.min(Scope::Shared));
        scope != Scope::Shared
            && earlier.any(|rules| entries(&rules.index).any(|entry| entry.id == id))
    }
}

impl Entry {
    const BYTES: usize = 21;

    fn to_bytes(&self) -> Vec<u8> {
        let Self { topics, trigger_key, number, id } = self;
        let words = [trigger_key.name, trigger_key.text, *number].map(u32::to_le_bytes);
        [&[topics.0], words.as_flattened(), &id.to_le_bytes()].concat()
    }

    fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|n| bytes[at + n]));
        Self {
            topics: Topics(bytes[0]),
            trigger_key: TriggerKey { name: word(1), text: word(5) },
            number: word(9),
            id: u64::from(word(13)) | u64::from(word(17)) << 32,
        }
    }
}

fn entries(index: &[u8]) -> impl DoubleEndedIterator<Item = Entry> {
    index.as_chunks().0.iter().map(Entry::from_bytes)
}

/// A rule that is switched off stays, with no topic, to hide what it replaces.
fn index(cards: &[Card], trigger_keys_of: fn(&Trigger, &Rule) -> Vec<TriggerKey>) -> Vec<u8> {
    let mut index = Vec::new();
    for (card, number) in cards.iter().zip(0..) {
        let Some(rule) = &card.rule else { continue };
        let runs = matches!(card.status, Status::Active | Status::Draft);
        let id = xxh3_64(card.id.as_bytes());
        for trigger in &rule.triggers {
            let topics = if runs { Topics::of(trigger, rule) } else { Topics::default() };
            for trigger_key in trigger_keys_of(trigger, rule) {
                index.extend(Entry { topics, trigger_key, number, id }.to_bytes());
            }
        }
    }
    index
}
