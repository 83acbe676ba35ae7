//! After an edit, names what it may have broken elsewhere: the users of a symbol, the contracts on it,
//! and the files that usually change with this one.

mod contracts;
mod edited;
mod together;
mod users;

use std::collections::HashSet;
use std::path::Path;

use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::FileEdit;
use wont_core::layout::Set;
use wont_core::note::{Author, Card};
use wont_core::place::Place;
use wont_core::session::Session;
use wont_core::text::{one_line, some_of};
use wont_core::world::World;
use wont_store::files;
use wont_symbols::{Change, Effect, Language, Source, changes};

use self::edited::Edited;
use super::{baseline, survey};
use crate::hook::Hook;

/// More than this is a formatter's or a generator's work.
const MOST_FILES: usize = 12;
const MOST_SYMBOLS_TOLD: usize = 4;
const MOST_FILES_NAMED: usize = 6;

struct Cascade<'a> {
    hook: &'a Hook<'a>,
    session: &'a Session,
    cards: Vec<&'a Card>,
    /// The files of this very call, which the session may not have yet.
    edited: &'a [Edited],
    advice: Vec<Advice>,
}

/// `edits` have been made.
pub fn follow(hook: &Hook<'_>, edits: &[FileEdit]) -> Vec<Advice> {
    let Hook { world, mutes, .. } = hook;
    if !hook.may_volunteer() || edits.len() > MOST_FILES {
        return Vec::new();
    }
    let edited: Vec<Edited> = edits.iter().filter_map(|edit| Edited::of(edit, world)).collect();
    if edited.is_empty() {
        return Vec::new();
    }
    let is_heeded = |note: &&Card| !note.cites.is_empty() && !mutes.silence(&note.id, None);
    let cards = world.catalog().active().filter(is_heeded).collect();
    let mut cascade =
        Cascade { hook, session: world.session(), cards, edited: &edited, advice: Vec::new() };
    edited.iter().for_each(|file| cascade.follow(file));
    cascade.advice
}

impl Cascade<'_> {
    fn follow(&mut self, file: &Edited) {
        self.carry_fresh_notes_along(&file.place);
        if file.before.is_empty() {
            return;
        }
        let parse = |text: &String| Source::parse(&file.place.path, text.clone());
        let reaches_others = match parse(&file.before).zip(parse(&file.after)) {
            Some((before, after)) => {
                let changes = changes(&before, &after);
                let public: Vec<&Change<'_>> = changes
                    .iter()
                    .filter(|it| it.symbol.is_public && it.effect != Effect::Body)
                    .collect();
                self.tell_users(&file.place, &public);
                self.tell_contracts(file, Some(&changes));
                !public.is_empty()
            }
            None => {
                self.tell_contracts(file, None);
                Language::of(&file.place.path).is_none()
            }
        };
        if reaches_others && !Set::Tests.detects(&file.place.path) {
            self.tell_companions(&file.place);
        }
    }

    fn tell_users(&mut self, place: &Place, changes: &[&Change<'_>]) {
        let key =
            |change: &Change<'_>| format!("users {} {}", place.path, change.symbol.full_name());
        let untold: Vec<&Change<'_>> =
            changes.iter().copied().filter(|it| !self.was_said(&key(it))).collect();
        let found = users::find(place, &untold);
        let touched = self.touched(&place.root, found.iter().flat_map(|(_, users)| users));
        let mut told = 0;
        for (change, mut users) in found {
            let (what, state) = match change.effect {
                Effect::Removed => ("is no longer available from", "Still used in"),
                _ => {
                    users.retain(|user| !touched.contains(user));
                    ("has a new signature in", "Not yet updated in")
                }
            };
            let (name, path) = (change.symbol.full_name(), &place.path);
            let text = format!(
                "Wont: `{name}` {what} {path}. {state}: {}.",
                some_of(&users, MOST_FILES_NAMED)
            );
            if !users.is_empty() && told < MOST_SYMBOLS_TOLD {
                self.advice.push(advice(&text).once(Once::Session(key(change))));
                told += 1;
            }
        }
    }

    fn tell_companions(&mut self, place: &Place) {
        let key = format!("companions {}", place.path);
        if self.was_said(&key) {
            return;
        }
        let mut companions = together::companions(place);
        let touched = self.touched(&place.root, companions.iter().map(|it| &it.path));
        companions.retain(|it| !touched.contains(&it.path));
        let names: Vec<String> = companions.iter().map(ToString::to_string).collect();
        let text = format!(
            "Wont: {} nearly always changes together with {}, which you have not changed.",
            place.path,
            some_of(&names, 3)
        );
        // History stays the same for a session, so silence is worth remembering too.
        let silence = Advice::silent().once(Once::Session(key.clone()));
        self.advice.push(if names.is_empty() {
            silence
        } else {
            advice(&text).once(Once::Session(key)).or_else(silence)
        });
    }

    /// The code that follows a decision in the same session carries it out, and does not make it stale.
    fn carry_fresh_notes_along(&self, place: &Place) {
        let is_fresh = |card: &Card| {
            let saved = card.path.metadata().map_or(0, |it| i128::from(files::modified(&it)));
            self.session.started.is_some_and(|started| started.as_nanosecond() <= saved)
        };
        for card in self
            .cards
            .iter()
            .filter(|card| card.author == Author::Agent && baseline::precedes_code(card))
        {
            if self.cites_file(card, place) && is_fresh(card) {
                survey::accept(self.hook.app, card);
            }
        }
    }

    fn cites_file(&self, card: &Card, place: &Place) -> bool {
        card.cited_files().is_some_and(|files| files.holds(place, self.hook.world.config()))
    }

    /// Those of the files that the session has changed and not yet committed.
    fn touched<'p>(&self, root: &Path, paths: impl Iterator<Item = &'p String>) -> HashSet<String> {
        // The rest of a batch has run while the search did.
        let session = self.hook.app.ledger(&self.hook.event.session).peek();
        let places = session.written.keys().chain(self.edited.iter().map(|file| &file.place));
        let written: HashSet<&str> =
            places.filter(|it| it.root == root).map(|it| it.path.as_str()).collect();
        let paths: Vec<&str> =
            paths.map(String::as_str).filter(|path| written.contains(path)).collect();
        let uncommitted = (!paths.is_empty()).then(|| self.hook.world.uncommitted(root, &paths));
        HashSet::from_iter(
            uncommitted.flatten().unwrap_or_else(|| paths.into_iter().map(str::to_owned).collect()),
        )
    }

    fn was_said(&self, key: &str) -> bool {
        self.session.said_once.contains(key)
    }
}

fn advice(text: &str) -> Advice {
    Advice::to_agent(Priority::Normal, one_line(text))
}
