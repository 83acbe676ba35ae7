//! Which notes link to which, across topics and scopes.

use std::collections::HashMap;
use std::path::Path;

use wont_core::note::{Card, Scope, Status};
use wont_store::notes::Catalog;

#[derive(Default)]
pub struct Links<'a> {
    forward: HashMap<&'a Path, Vec<&'a Card>>,
    backward: HashMap<&'a Path, Vec<&'a Card>>,
}

impl<'a> Links<'a> {
    pub fn of(catalog: &'a Catalog) -> Self {
        let cards = super::mapped(catalog);
        // As in `Catalog::find`, the first of a name wins.
        let by_id: HashMap<String, &Card> =
            cards.iter().rev().map(|card| (card.id.to_lowercase(), *card)).collect();
        let find = |name: &String| {
            let scoped = || catalog.find(name).filter(|card| card.scope != Scope::Builtin);
            if name.contains(':') { scoped() } else { by_id.get(&name.to_lowercase()).copied() }
        };
        let mut all = Self::default();
        for card in catalog.cards.iter().filter(|card| card.scope != Scope::Builtin) {
            let mut targets: Vec<&Card> =
                card.links.iter().filter_map(find).filter(|it| it.path != card.path).collect();
            targets.sort_by_key(|target| (&target.id, &target.path));
            targets.dedup_by_key(|target| &target.path);
            if card.status != Status::Draft {
                targets
                    .iter()
                    .for_each(|target| all.backward.entry(&target.path).or_default().push(card));
            }
            all.forward.insert(&card.path, targets);
        }
        all
    }

    /// The notes that this one links to.
    pub fn from(&self, card: &Card) -> impl Iterator<Item = &'a Card> + use<'_, 'a> {
        self.forward.get(&*card.path).into_iter().flatten().copied()
    }

    /// The notes that link to this one.
    pub fn to(&self, card: &Card) -> impl Iterator<Item = &'a Card> + use<'_, 'a> {
        self.backward.get(&*card.path).into_iter().flatten().copied()
    }
}
