//! Saves a note, from the person at the command line or from the agent over MCP.

use anyhow::{Result, anyhow, bail, ensure};
use wont_core::judge::Examples;
use wont_core::note::{Author, Card, Kind, Note, NoteText, SIZE_LIMIT, Scope, Status, Words};
use wont_core::redacted::Redacted;
use wont_core::session::saved::SaveOutcome;
use wont_store::notes::{Catalog, ChangeKind, Editor};

use super::naming::Place;
use super::request::Request;
use super::saved::Saved;
use super::secrets::KnownSecrets;
use super::trial::try_on_history;
use super::{REDACTED, find, guidance, limits, revision, sharing, twins};
use crate::app::App;
use crate::{knowledge, learning};

/// Saves a note, and says of a rule how often it would have fired.
pub fn remember(app: &App, request: Request) -> Result<Saved> {
    store(app, request, Occasion::ByPerson)
}

/// Saves a note without trying it on history.
pub fn save(app: &App, request: Request) -> Result<Saved> {
    store(app, request, Occasion::Untried)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Untried,
    ByPerson,
    ByAgent,
    /// The agent's, with the user's yes, which makes it theirs.
    Approved,
    /// As `Approved`, but nothing is written.
    Preview,
}

pub(super) fn store(app: &App, mut request: Request, occasion: Occasion) -> Result<Saved> {
    ensure!(request.text.to_string().len() <= SIZE_LIMIT, "a note may be at most 1 MiB; split it");
    request.id = request.id.map(|id| id.trim().replace(' ', "-"));
    request.text.fix_end(app.local_time());
    let mut secrets = KnownSecrets::of(app)?;
    let mut remarks = Vec::from_iter(secrets.hide_in_note(&mut request.text)?);
    for name in [&mut request.id, &mut request.name, &mut request.topic].into_iter().flatten() {
        secrets.hide_in_name(name);
    }
    let mut editor = app.notes.editor()?;
    let catalog = app.notes.catalog();
    if !matches!(occasion, Occasion::Untried | Occasion::ByPerson)
        && let Some((card, note)) = revision::complete(app, &catalog, &mut request)
    {
        return Ok(Saving { app, catalog: &catalog, editor, request, occasion, remarks }
            .known(card, &note));
    }
    if matches!(occasion, Occasion::Approved | Occasion::Preview) {
        limits::check_approvable(&catalog, &request)?;
        request.author = Author::Person;
    } else if request.author == Author::Agent {
        editor.kind = ChangeKind::ByAgent;
        if let Some(text) = limits::closing_of_task(&catalog, &request) {
            // Nothing of the agent's own goes into the note, which stays the user's.
            let (author, scope) = (Author::Person, Scope::Project);
            request = Request { text, author, scope, topic: None, ..request };
        } else {
            learning::capture::add_example(app, &mut request.text);
            remarks.extend(limits::impose(&catalog, &mut request)?);
        }
    }
    Saving { app, catalog: &catalog, editor, request, occasion, remarks }.save()
}

struct Saving<'a> {
    app: &'a App,
    catalog: &'a Catalog,
    editor: Editor<'a>,
    request: Request,
    occasion: Occasion,
    remarks: Vec<String>,
}

impl<'a> Saving<'a> {
    fn save(self) -> Result<Saved> {
        let (catalog, scope) = (self.catalog, self.request.scope);
        if let Some(id) = &self.request.id {
            let card = catalog.find(&format!("{scope}:{id}")).or_else(|| catalog.find(id));
            if let Some(card) = card.filter(|card| card.scope != Scope::Builtin) {
                return self.update(card);
            }
            if self.request.text.body().trim().is_empty() {
                let id = &find(catalog, id)?.id;
                bail!("[{id}] is built in; `wont edit {id}` changes it");
            }
        }
        let (_, note) = self.validate(&self.request.text)?;
        if let Some((twin, old)) = self.twin_of(&note)? {
            return self.merge_into(twin, &old);
        }
        let place = Place::free(self.app, catalog, &self.request, &note.summary)?;
        let mut text = self.request.text.clone();
        learning::add_date(self.app, &mut text, &note);
        knowledge::tie_to_project(self.app, &mut text, &note, scope);
        self.write(SaveOutcome::Added, place, text, None)
    }

    fn update(self, card: &Card) -> Result<Saved> {
        let Request { text: new, scope, topic, .. } = &self.request;
        let moves = ![Scope::Project, card.scope].contains(scope);
        ensure!(
            !moves
                || (card.scope == Scope::Project
                    && matches!(self.occasion, Occasion::Approved | Occasion::Preview)),
            "[{0}] is a {1} note; `wont edit {0} --scope {scope}` moves it",
            card.id,
            card.scope
        );
        let mut text = self.with_keys_of(card)?;
        if !new.body().trim().is_empty() {
            text.set_body(new.body());
        }
        let place = match topic {
            _ if moves => {
                text.remove("branch");
                Place::in_scope(self.app, self.catalog, card, *scope)?
            }
            Some(topic) => Place::under(self.app, card, topic)?,
            None => Place::of(card),
        };
        let is_same = self.occasion == Occasion::ByAgent
            && place.path == card.path
            && text.to_string() == self.app.note_text(card)?.to_string();
        if is_same {
            let (_, note) = self.validate(&text)?;
            return Ok(self.known(card, &note));
        }
        self.write(SaveOutcome::Updated, place, text, Some(card))
    }

    /// An active note of the same words and keys, unless the request adds a rule that it cannot take.
    fn twin_of(&self, note: &Note) -> Result<Option<(&'a Card, Note)>> {
        // The same words on another day are another diary entry.
        let stands_alone = note.status != Status::Active || note.kind == Kind::Diary;
        if self.request.id.is_some() || !note.supersedes.is_empty() || stands_alone {
            return Ok(None);
        }
        let words = Words::of(&note.summary);
        let neighbours = twins::neighbours(self.catalog, self.request.scope);
        for card in neighbours.filter(|card| Words::of(&card.summary) == words) {
            let text = self.app.note_text(card)?;
            let old = Note::parse(&text.to_string())?;
            let adds_to_it = (note.rule.is_some() && note.spec != old.spec)
                || (note.due.is_some() && note.due != old.due)
                || (!note.cites.is_empty() && note.cites != old.cites);
            if twins::can_take((&old, &text), (note, &self.request.text))
                && (!adds_to_it || self.may_merge_into(card))
            {
                return Ok(Some((card, old)));
            }
        }
        Ok(None)
    }

    fn merge_into(mut self, twin: &Card, old: &Note) -> Result<Saved> {
        knowledge::confirm_if_restated(self.app, twin, &mut self.request.text);
        let mut merged = self.with_keys_of(twin)?;
        for (key, earlier) in [("breaks", &old.spec.breaks), ("keeps", &old.spec.keeps)] {
            let mut added = self.request.text.list(key);
            if !added.is_empty() {
                added.retain(|example| !earlier.contains(example));
                merged.set_list(key, &[&earlier[..], &added].concat());
            }
        }
        if self.may_merge_into(twin) && merged != self.app.note_text(twin)? {
            return self.write(SaveOutcome::Merged, Place::of(twin), merged, None);
        }
        Ok(self.known(twin, old))
    }

    fn known(&self, card: &Card, note: &Note) -> Saved {
        Saved::new(SaveOutcome::Known, Place::of(card), note, Vec::from_iter(self.muting(&card.id)))
    }

    fn may_merge_into(&self, card: &Card) -> bool {
        card.scope == self.request.scope && limits::may_change(self.request.author, card)
    }

    fn with_keys_of(&self, card: &Card) -> Result<NoteText> {
        let mut text = self.app.note_text(card)?;
        if self.request.author == Author::Person && card.author != Author::Person {
            text.remove("by");
        }
        text.take_keys(&self.request.text);
        Ok(text)
    }

    /// What would be stored, and the note that it makes. Examples are tried after redaction, as they will be read.
    fn validate(&self, text: &NoteText) -> Result<(Redacted<String>, Note)> {
        let text = text.to_string();
        let clean = Redacted::new(text.clone());
        // An example that the note had before may rest on a task that has changed since.
        let gives_examples = self.request.text.has("breaks") && self.occasion != Occasion::Untried;
        let examples = Examples {
            tasks: gives_examples.then(|| self.app.task_files()),
            ..self.app.examples()
        };
        let cause = if *clean == text { String::new() } else { format!(". {REDACTED}") };
        let note = Note::parse_with(&clean, |rule, spec| examples.check(rule, spec))
            .and_then(|_| wont_guards::validate(&clean))
            .map_err(|error| anyhow!("the note was not saved: {}{cause}", error.message))?;
        if self.request.text.has("until")
            && self.occasion == Occasion::ByAgent
            && note.until.is_some_and(|end| end < self.app.local_time())
        {
            bail!("the note was not saved: its `until` has passed; today is {}", self.app.today());
        }
        if let Some(revisit) = note.decision.revisit.iter().find(|it| it.is_bad_date()) {
            bail!("the note was not saved: in `{}`, write the day as 2027-03-01", revisit.text);
        }
        if self.request.author == Author::Agent {
            limits::check(&note)?;
        }
        Ok((clean, note))
    }

    /// `earlier` is the note as it was, which may lie in another topic or scope.
    fn write(
        mut self,
        outcome: SaveOutcome,
        place: Place,
        mut text: NoteText,
        earlier: Option<&Card>,
    ) -> Result<Saved> {
        let (app, id) = (self.app, &place.id);
        text.drop_empty_keys();
        if place.scope == Scope::Shared {
            self.remarks.extend(sharing::take_out_private_paths(app, &mut text)?);
        }
        let (mut clean, note) = self.validate(&text)?;
        self.remarks.extend((*clean != text.to_string()).then(|| REDACTED.to_owned()));
        // One with a source was finished elsewhere, at another time.
        let is_imported = self.request.author == Author::Person && self.request.text.has("source");
        if note.kind == Kind::Task && !is_imported {
            self.remarks.extend(crate::tasks::mark(app, &mut text, &note).map(str::to_owned));
            clean = Redacted::new(text.to_string());
        }
        if self.occasion != Occasion::Untried {
            self.remarks.extend(try_on_history(app, &note, place.scope)?);
        }
        if let Some(old) =
            earlier.filter(|_| !matches!(self.occasion, Occasion::Untried | Occasion::ByPerson))
        {
            let was = Note::parse(&app.notes.text_of(old)?)?;
            self.remarks.extend(revision::loss(&was.spec, &note.spec));
            let is_reworded = self.occasion == Occasion::Preview && was.body != note.body;
            self.remarks.extend(is_reworded.then(|| format!("Its current text: {}", old.summary)));
        }
        self.remarks.extend(self.muting(id));
        self.supersede(&note, id)?;
        if self.occasion == Occasion::Preview {
            return Ok(Saved::new(outcome, place, &note, self.remarks));
        }
        self.editor.write(place.path.clone(), clean);
        // This comes second, so that a kill in between loses nothing.
        if let Some(earlier) = earlier.filter(|card| card.path != place.path) {
            self.editor.delete(earlier.path.clone());
        }
        let verb = if outcome == SaveOutcome::Added { "Add" } else { "Update" };
        self.remarks.extend(self.editor.commit(&format!("{verb} {id}"))?.map(super::unrecorded));
        let card =
            note.clone().into_card(id.clone(), String::new(), place.scope, place.path.clone(), 0);
        knowledge::survey::accept(app, &card);
        self.remarks.extend(twins::remark(self.catalog, &card, &note.supersedes));
        if self.occasion == Occasion::ByAgent {
            self.remarks.extend(guidance::for_agent(app, self.catalog, id, &note));
        }
        Ok(Saved::new(outcome, place, &note, self.remarks))
    }

    fn supersede(&mut self, note: &Note, id: &str) -> Result<()> {
        for earlier in note.supersedes.iter().filter(|earlier| *earlier != id) {
            // One that this note replaced long ago may be gone by now.
            if self.catalog.find(earlier).is_none() && !self.request.text.has("supersedes") {
                continue;
            }
            let card = find(self.catalog, earlier)?;
            if card.is_active() && limits::may_change(self.request.author, card) {
                let mut old = self.app.note_text(card)?;
                old.set("status", Status::Superseded);
                old.set("superseded-by", id);
                self.editor.write(card.path.clone(), Redacted::new(old.to_string()));
                self.remarks.push(format!("It supersedes [{}].", card.id));
            }
        }
        Ok(())
    }

    fn muting(&self, id: &str) -> Option<String> {
        let is_muted = self.app.notes.mutes().in_session("").silence(id, None);
        is_muted.then(|| "It is muted, and has no effect until `wont unmute`.".to_owned())
    }
}
