//! Rules in the form that a tool hook loads: a small index says which of them an event could concern, and only
//! those are decoded.

use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

use super::EventAnalysis;
use super::topics::Topics;
use super::trigger_key::{EventKeys, TriggerKey};
use crate::note::{Card, Scope};
use crate::rule::{Rule, Trigger};

#[derive(Default)]
pub struct RuleBook {
    scopes: Vec<ScopeRules>,
    /// Adds to a card, as it is decoded, why it may not hold here.
    add_caveats: Option<AddCaveats>,
}

type AddCaveats = Box<dyn Fn(&mut Card) + Send + Sync>;

struct ScopeRules {
    scope: Scope,
    /// Entries in the order of their topics, and then of the name that they ask for.
    index: Vec<u8>,
    cards: Vec<LazyCard>,
}

struct LazyCard {
    encoded: Vec<u8>,
    /// `None` for a rule that another replaces.
    decoded: OnceLock<Option<Box<Card>>>,
}

type EntryBytes = [u8; Entry::BYTES];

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
        let lazy = |card: &[u8]| LazyCard { encoded: card.to_vec(), decoded: OnceLock::new() };
        let cards = cards.into_iter().map(lazy).collect();
        self.scopes.push(ScopeRules { scope, index: index.to_vec(), cards });
        Ok(())
    }

    /// For a replay, which also counts the events at which a rule was kept. No rule replaces another.
    pub fn of(cards: &[Card]) -> Self {
        let mut book = Self::default();
        for scope in [Scope::Project, Scope::Global, Scope::Shared, Scope::Builtin] {
            let own: Vec<Card> = cards.iter().filter(|card| card.scope == scope).cloned().collect();
            let index = index(&own, TriggerKey::all_of_chance);
            let decoded =
                |card| LazyCard { encoded: Vec::new(), decoded: Some(Box::new(card)).into() };
            let cards = own.into_iter().map(decoded).collect();
            book.scopes.push(ScopeRules { scope, index, cards });
        }
        book
    }

    pub fn is_empty(&self) -> bool {
        self.scopes.iter().all(|rules| rules.index.is_empty())
    }

    /// The rules about the wanted topics that the event may concern.
    pub fn about(
        &self,
        is_wanted: &dyn Fn(Topics) -> bool,
        analysis: &EventAnalysis<'_>,
    ) -> Vec<&Card> {
        let keys = EventKeys::of(analysis);
        let mut cards = Vec::new();
        for rules in &self.scopes {
            let mut entries = rules.entries_about(is_wanted, &keys);
            entries.sort_by_key(|entry| entry.number);
            entries.dedup_by_key(|entry| entry.number);
            cards.extend(entries.iter().filter_map(|entry| self.card(rules, entry)));
        }
        cards
    }

    fn card<'a>(&self, rules: &'a ScopeRules, entry: &Entry) -> Option<&'a Card> {
        let card = &rules.cards[entry.number as usize];
        let decode = || {
            if self.is_replaced(entry.id, rules.scope) {
                return None;
            }
            let mut card: Box<Card> = postcard::from_bytes(&card.encoded).ok()?;
            if let Some(add_caveats) = &self.add_caveats {
                add_caveats(&mut card);
            }
            Some(card)
        };
        card.decoded.get_or_init(decode).as_deref()
    }

    /// A private rule stands in for one of its id in a later scope, but for the repository's.
    fn is_replaced(&self, id: u64, scope: Scope) -> bool {
        let mut earlier = self.scopes.iter().filter(|rules| rules.scope < scope.min(Scope::Shared));
        scope != Scope::Shared
            && earlier.any(|rules| rules.entries().iter().any(|it| Entry::read(it).id == id))
    }
}

impl ScopeRules {
    fn entries(&self) -> &[EntryBytes] {
        self.index.as_chunks().0
    }

    fn entries_about(
        &self,
        is_wanted: &dyn Fn(Topics) -> bool,
        keys: &EventKeys<'_>,
    ) -> Vec<Entry> {
        let mut found = Vec::new();
        let mut rest = self.entries();
        while let Some(first) = rest.first().map(Entry::read) {
            let group;
            (group, rest) =
                rest.split_at(rest.partition_point(|it| Entry::read(it).topics == first.topics));
            if !is_wanted(first.topics) {
                continue;
            }
            let mut take = |entries: &[EntryBytes]| {
                let entries = entries.iter().map(Entry::read);
                found.extend(entries.filter(|entry| keys.hold_the_rest_of(entry.trigger_key)));
            };
            let unnamed = with_name(group, 0);
            take(unnamed);
            // Finding an event's names can be costly, so it is done only for a rule that asks.
            if unnamed.len() < group.len() {
                let is_run = first.topics == Topics::RUN;
                for name in if is_run { keys.programs() } else { keys.names_in_paths() } {
                    take(with_name(group, *name));
                }
            }
        }
        found
    }
}

fn with_name(entries: &[EntryBytes], name: u32) -> &[EntryBytes] {
    let start = entries.partition_point(|it| Entry::read(it).trigger_key.name < name);
    let end = entries.partition_point(|it| Entry::read(it).trigger_key.name <= name);
    &entries[start..end]
}

impl Entry {
    const BYTES: usize = 25;

    fn to_bytes(&self) -> Vec<u8> {
        let Self { topics, trigger_key, number, id } = self;
        let words = [trigger_key.name, trigger_key.extension, trigger_key.text, *number]
            .map(u32::to_le_bytes);
        [&[topics.0], words.as_flattened(), &id.to_le_bytes()].concat()
    }

    fn read(bytes: &EntryBytes) -> Self {
        let word = |at: usize| {
            u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
        };
        Self {
            topics: Topics(bytes[0]),
            trigger_key: TriggerKey { name: word(1), extension: word(5), text: word(9) },
            number: word(13),
            id: u64::from(word(17)) | u64::from(word(21)) << 32,
        }
    }
}

/// A rule that is switched off stays, with no topic, to hide what it replaces.
fn index(cards: &[Card], trigger_keys_of: fn(&Trigger, &Rule) -> Vec<TriggerKey>) -> Vec<u8> {
    let mut entries = Vec::new();
    for (card, number) in cards.iter().zip(0..) {
        let Some(rule) = &card.rule else { continue };
        let runs = !card.status.has_ended();
        let id = xxh3_64(card.id.as_bytes());
        for trigger in &rule.triggers {
            let topics = if runs { Topics::of(trigger, rule) } else { Topics::default() };
            for trigger_key in trigger_keys_of(trigger, rule) {
                entries.push(Entry { topics, trigger_key, number, id });
            }
        }
    }
    entries.sort_by_key(|entry| (entry.topics.0, entry.trigger_key.name));
    entries.iter().flat_map(Entry::to_bytes).collect()
}
