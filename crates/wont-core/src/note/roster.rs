//! Every note that applies, by the few traits that decide whether it is told. A hook tells a handful out of
//! thousands, so a card is decoded only when it is asked for.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::{Deref, Range};
use std::rc::Rc;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Author, Card, Kind, Scope, Status};
use crate::rhythm::tasks::Rank;

/// Gives one scope's cards by their numbers. `None` for a note that has gone meanwhile.
pub type Drawer = Box<dyn Fn(usize) -> Option<Card> + Send + Sync>;

#[derive(Default)]
pub struct Roster(Vec<Listed>);

/// A note in the roster.
pub struct Listed {
    outline: Outline,
    volume: Rc<Volume>,
    card: OnceCell<Option<Box<Card>>>,
}

#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub scope: Scope,
    pub kind: Kind,
    pub status: Status,
    pub author: Author,
    pub modified: i64,
    pub revision: u64,
    pub due: Option<Date>,
    /// By its `priority` alone.
    pub rank: Rank,
    pub is_users_own: bool,
    pub is_on_trial: bool,
    pub is_imported: bool,
    pub is_rule: bool,
    /// Whether it has `when: start`.
    pub is_standing: bool,
    pub has_role: bool,
    pub has_cites: bool,
    pub has_rejected: bool,
    pub has_revisit: bool,
    number: u32,
    /// Where its key, its id and its topic start in the volume's names, and where the topic ends.
    names: [u32; 4],
}

struct Volume {
    names: String,
    drawer: Drawer,
}

impl Roster {
    /// Encodes the outlines of one scope's notes, in their order of precedence.
    pub fn pack(cards: &[Card]) -> Vec<u8> {
        let mut names = String::new();
        let numbered = cards.iter().zip(0..);
        let mut outlines: Vec<_> =
            numbered.map(|(card, number)| Outline::of(card, number, &mut names)).collect();
        outlines.sort_by_key(|outline| (outline.precedence(), &names[outline.span(1, 2)]));
        postcard::to_stdvec(&(&names, outlines)).unwrap_or_default()
    }

    pub fn of(cards: &[Card]) -> Self {
        let mut roster = Self::default();
        for (cards, drawer) in by_scope(cards) {
            roster.add(&Self::pack(&cards), drawer);
        }
        roster
    }

    /// Adds what [`Self::pack`] made. Scopes are added in their order of precedence.
    pub fn add(&mut self, packed: &[u8], drawer: Drawer) {
        let Ok(((names, count), mut rest)) = postcard::take_from_bytes(packed) else { return };
        let (volume, earlier) = (Rc::new(Volume { names, drawer }), self.0.len());
        self.0.reserve(count);
        while let Ok((outline, after)) = postcard::take_from_bytes(rest) {
            self.0.push(Listed { outline, volume: volume.clone(), card: OnceCell::new() });
            rest = after;
        }
        let (earlier, added) = self.0.split_at(earlier);
        if let Some(scope) = added.first().map(|note| note.scope) {
            let replaced =
                replaced(scope, added.iter().map(Listed::key), earlier.iter().map(Listed::key));
            if !replaced.is_empty() {
                self.0.retain(|note| note.scope != scope || !replaced.contains(note.id()));
            }
        }
    }

    pub fn all(&self) -> &[Listed] {
        &self.0
    }

    pub fn active(&self) -> impl Iterator<Item = &Listed> {
        self.0.iter().filter(|note| note.is_active())
    }
}

/// The ids among a scope's `keys` that a note of an earlier scope stands in for.
pub fn replaced<'a>(
    scope: Scope,
    keys: impl Iterator<Item = impl Into<Cow<'a, str>>>,
    earlier: impl Iterator<Item = impl Into<Cow<'a, str>>>,
) -> HashSet<String> {
    if matches!(scope, Scope::Project | Scope::Shared) {
        return HashSet::new();
    }
    let keys: rustc_hash::FxHashSet<Cow<'_, str>> = keys.map(Into::into).collect();
    earlier.map(Into::into).filter(|key| keys.contains(key)).map(Cow::into_owned).collect()
}

/// Each scope's cards, with a drawer that holds them.
pub(crate) fn by_scope(cards: &[Card]) -> [(Vec<Card>, Drawer); 4] {
    [Scope::Project, Scope::Global, Scope::Shared, Scope::Builtin].map(|scope| {
        let own: Vec<Card> = cards.iter().filter(|card| card.scope == scope).cloned().collect();
        (own.clone(), Box::new(move |number| own.get(number).cloned()) as Drawer)
    })
}

impl Listed {
    /// As [`Card::key`].
    pub fn key(&self) -> &str {
        &self.volume.names[self.span(0, 2)]
    }

    pub fn id(&self) -> &str {
        &self.volume.names[self.span(1, 2)]
    }

    pub fn topic(&self) -> &str {
        &self.volume.names[self.span(2, 3)]
    }

    /// `None` if the note has gone, or changed its status, since it was listed.
    pub fn card(&self) -> Option<&Card> {
        let draw = || (self.volume.drawer)(self.number as usize).map(Box::new);
        let is_as_listed = |card: &&Card| card.status == self.status && card.id == self.id();
        self.card.get_or_init(draw).as_deref().filter(is_as_listed)
    }
}

impl Deref for Listed {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

impl Outline {
    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// Those for every start come first, then the user's own, then the newest.
    pub fn precedence(&self) -> impl Ord + use<> {
        (!self.is_standing, !self.is_users_own, Reverse(self.modified))
    }

    fn of(card: &Card, number: u32, names: &mut String) -> Self {
        let key = card.key();
        let (start, end_of_key) = (names.len(), names.len() + key.len());
        names.extend([&*key, &card.topic]);
        Self {
            scope: card.scope,
            kind: card.kind,
            status: card.status,
            author: card.author,
            modified: card.modified,
            revision: card.revision,
            due: card.due,
            rank: Rank::by_priority(card.priority.as_deref().unwrap_or_default()),
            is_users_own: card.is_users_own(),
            is_on_trial: card.is_on_trial(),
            is_imported: card.is_imported,
            is_rule: card.rule.is_some(),
            is_standing: card.rule.as_ref().is_some_and(|rule| rule.at_start()),
            has_role: card.role.is_some(),
            has_cites: !card.cites.is_empty(),
            has_rejected: !card.decision.rejected.is_empty(),
            has_revisit: !card.decision.revisit.is_empty(),
            number,
            names: [start, end_of_key - card.id.len(), end_of_key, names.len()].map(|at| at as u32),
        }
    }

    fn span(&self, from: usize, to: usize) -> Range<usize> {
        self.names[from] as usize..self.names[to] as usize
    }
}
