//! The rules that came from an instruction file, and whether the file still says them.

use wont_core::note::{Card, Note, Scope};
use wont_core::spec::RuleSpec;
use wont_store::notes::Catalog;

use crate::app::App;

/// An active note with the keys `source` and `says`.
#[derive(Debug)]
pub struct Adopted {
    pub id: String,
    pub card: Card,
    pub file: String,
    pub line: usize,
    pub says: String,
    /// The sentence that the audit made of those words. A rule that was drafted by hand has none.
    pub reads_as: Option<String>,
    pub spec: RuleSpec,
}

impl Adopted {
    pub fn all(app: &App, catalog: &Catalog) -> Vec<Self> {
        let cards = catalog
            .cards
            .iter()
            .filter(|card| card.is_active() && card.rule.is_some() && card.scope != Scope::Builtin);
        cards.filter_map(|card| Self::of(app, card)).collect()
    }

    fn of(app: &App, card: &Card) -> Option<Self> {
        let note = Note::parse(&app.notes.text_of(card).ok()?).ok()?;
        let text = |key: &str| note.other.get(key)?.as_str().map(str::to_owned);
        let source = text("source")?;
        let (file, line) = source.rsplit_once(':')?;
        let (file, line, says, reads_as) =
            (file.to_owned(), line.parse().ok()?, text("says")?, text("reads-as"));
        Some(Self {
            id: card.id.clone(),
            card: card.clone(),
            file,
            line,
            says,
            reads_as,
            spec: note.spec,
        })
    }

    /// Whether this is the note for a proposal, even if the user has edited its rule since.
    pub fn stands_for(&self, sentence: &str, spec: &RuleSpec, scope: Scope) -> bool {
        let reaches = scope != Scope::Global || self.card.scope == Scope::Global;
        reaches && (self.reads_as.as_deref() == Some(sentence) || self.spec == *spec)
    }
}
