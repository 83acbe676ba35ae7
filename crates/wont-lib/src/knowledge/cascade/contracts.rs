//! The notes that rest on what an edit changed.

use wont_core::advice::{Advice, Once};
use wont_core::note::{Card, Citation, Kind, NoteText};
use wont_core::rule::PathSet;
use wont_core::secrets::redact;
use wont_core::text::{clip, one_line, some_of};
use wont_core::world::World;
use wont_symbols::{Change, Effect, excerpt_of};

use super::{Cascade, Edited};

const MOST_CONTRACTS: usize = 3;
const CONTRACT_BYTES: usize = 400;

impl Cascade<'_> {
    /// `changes` is `None` for a language whose symbols cannot be read.
    pub(super) fn tell_contracts(&mut self, file: &Edited, changes: Option<&[Change<'_>]>) {
        let mut told = 0;
        for card in self.cards.clone() {
            let is_its_page = card.kind == Kind::Page && self.cites_file(card, &file.place);
            let body = if is_its_page { self.body_of(card) } else { String::new() };
            let is_changed = |name: &&str| match changes {
                Some(changes) => changes.iter().any(|change| change.symbol.is_called(name)),
                None => {
                    let excerpt = |text| excerpt_of(name, &file.place.path, text);
                    excerpt(&file.before).is_some_and(|was| Some(was) != excerpt(&file.after))
                }
            };
            let cited = card.citations().filter(|it| self.may_be_in(*it, file, changes.is_some()));
            let mut names: Vec<String> = cited
                .filter_map(Citation::symbol)
                .chain(quoted_names(&body))
                .filter(is_changed)
                .map(str::to_owned)
                .collect();
            // A page on a whole file is about all that the file offers.
            let cites_no_symbol =
                || !card.citations().any(|it| matches!(it, Citation::Symbol { .. }));
            match changes {
                _ if !is_its_page || !names.is_empty() => {}
                Some(changes) => {
                    let public = changes
                        .iter()
                        .filter(|it| it.symbol.is_public && it.effect != Effect::Body);
                    names.extend(public.map(|change| change.symbol.full_name()));
                }
                None => names.extend(cites_no_symbol().then(|| file.place.path.clone())),
            }
            if told < MOST_CONTRACTS && self.tell_contract(card, &body, names) {
                told += 1;
            }
        }
    }

    fn tell_contract(&mut self, card: &Card, body: &str, mut names: Vec<String>) -> bool {
        let key =
            |name: &String| format!("contract {} {}", card.key(), wont_symbols::last_name(name));
        names.sort();
        names.dedup_by_key(|name| key(name));
        names.retain(|name| !self.was_said(&key(name)));
        let is_about_them =
            |part: &&str| quoted_names(part).any(|it| names.iter().any(|name| name == it));
        let parts =
            body.split("\n\n").flat_map(|paragraph| paragraph.split("\n- ")).filter(is_about_them);
        let clauses = parts
            .map(one_line)
            .filter(|it| !card.summary.contains(it))
            .collect::<Vec<_>>()
            .join(" ");
        let is_known = self
            .session
            .agent_context(self.hook.event.subagent.as_deref())
            .told
            .contains_key(&*card.key());
        if names.is_empty() || (is_known && clauses.is_empty() && card.kind != Kind::Page) {
            return false;
        }
        let summary = if is_known { "" } else { &card.summary };
        let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
        let text = format!(
            "Wont {} depends on {}, which you changed. Follow the note, or update it. {} {}",
            card.label(),
            some_of(&quoted, 3),
            clip(summary, CONTRACT_BYTES),
            clip(clauses.trim_start_matches("- "), CONTRACT_BYTES),
        );
        let mut keys = names.iter().map(|name| Once::Session(key(name)));
        let advice = Advice { once: keys.next(), ..super::advice(&text) };
        self.advice.push(advice.covering(keys).covering([Once::Rule(card.key().into_owned())]));
        true
    }

    /// A symbol that is cited without its file counts only where definitions can be told from uses.
    fn may_be_in(&self, citation: Citation<'_>, file: &Edited, is_parsed: bool) -> bool {
        let Citation::Symbol { file: Some(glob), .. } = citation else { return is_parsed };
        PathSet::from_globs(std::iter::once(glob))
            .is_ok_and(|it| it.holds(&file.place, self.hook.world.config()))
    }

    fn body_of(&self, card: &Card) -> String {
        let text = self.hook.app.notes.text_of(card).unwrap_or_default();
        redact(NoteText::new(&text).unwrap_or_default().body()).into_owned()
    }
}

/// `total` and `Cart.add` from "`total` never fails, nor does `Cart.add(item)`".
fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    let quoted = text.split('`').skip(1).step_by(2).filter_map(|code| code.split('(').next());
    quoted.filter(|name| Citation::parse(name).and_then(Citation::symbol) == Some(name))
}
