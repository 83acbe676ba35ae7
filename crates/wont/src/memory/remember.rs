//! Saves a note, from the person at the command line or from the agent over MCP.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;
use wont_core::note::similar::Gist;
use wont_core::note::{Author, Card, Kind, Note, NoteText, SIZE_LIMIT, Scope, Status, slug};
use wont_core::redacted::Redacted;
use wont_core::spec::Action;
use wont_core::text::excerpt;
use wont_store::notes::{Catalog, Editor};

use super::find;
use super::trial::try_on_history;
use crate::app::App;
use crate::knowledge;

pub const ALREADY_KNOWN: &str = "Already known as";
const LONGEST_NAME: usize = 80;

#[derive(Debug)]
pub struct Request {
    pub text: NoteText,
    pub author: Author,
    pub scope: Scope,
    pub topic: Option<String>,
    /// The note to rewrite, or the id for a new one.
    pub id: Option<String>,
    /// What to name a new note after, in place of its first words.
    pub name: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Saved {
    pub id: String,
    pub outcome: Outcome,
    pub scope: Scope,
    pub path: PathBuf,
    pub text: String,
    /// What else the writer should know.
    pub remarks: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Added,
    Updated,
    /// A note that says the same took over the new keys.
    Merged,
    Known,
}

/// Saves a note, and says of a rule how often it would have fired.
pub fn remember(app: &App, request: Request) -> Result<Saved> {
    store(app, request, try_on_history)
}

/// Saves a note without trying it on history, for a caller that has many or has tried it already.
pub fn save(app: &App, request: Request) -> Result<Saved> {
    store(app, request, |_, _, _| Ok(None))
}

type Trial = fn(&App, &Note, Scope) -> Result<Option<String>>;

fn store(app: &App, mut request: Request, trial: Trial) -> Result<Saved> {
    ensure!(request.text.to_string().len() <= SIZE_LIMIT, "a note may be at most 1 MiB; split it");
    let editor = app.notes.editor()?;
    let catalog = app.notes.catalog();
    let mut saving = Saving { app, catalog: &catalog, editor, trial, remarks: Vec::new() };
    if request.author == Author::Agent {
        saving.hold_to_agents_limits(&mut request)?;
    }
    saving.save(request)
}

struct Saving<'a> {
    app: &'a App,
    catalog: &'a Catalog,
    editor: Editor<'a>,
    trial: Trial,
    remarks: Vec<String>,
}

impl<'a> Saving<'a> {
    /// The hook lets the agent's calls through without a prompt, so these limits are the only ones.
    fn hold_to_agents_limits(&mut self, request: &mut Request) -> Result<()> {
        ensure!(
            request.scope == Scope::Project,
            "only the user can save a {0} note; save it for this project, or suggest `wont remember --{0}` to them",
            request.scope
        );
        let text = &mut request.text;
        text.remove("role");
        text.set("by", Author::Agent);
        crate::learning::capture::add_example(self.app, text);
        let named = request.id.iter().cloned().chain(text.list("supersedes"));
        let protected: Vec<&Card> = named
            .filter_map(|id| self.catalog.find(&id))
            .filter(|card| !is_agents_own(card))
            .collect();
        if let Some(card) = protected.first() {
            if text.body().trim().is_empty() {
                text.set_body(&format!(
                    "[[{}]] is {}.",
                    card.id,
                    text.list("status").pop().unwrap_or("out of date".into())
                ));
            }
            text.remove("supersedes");
            text.set("kind", Kind::Correction);
            text.set("corrects", &card.id);
            request.topic = Some(card.topic.clone());
            request.id = None;
            self.remarks.push(format!("[{}] is not yours to change, so it stays and this stands beside it as a correction.", card.id));
        }
        Ok(())
    }

    fn save(mut self, mut request: Request) -> Result<Saved> {
        if let Some(card) = request
            .id
            .as_deref()
            .and_then(|id| self.catalog.find(id))
            .filter(|card| card.scope != Scope::Builtin)
        {
            let mut text = self.with_keys_of(card, &request)?;
            if !request.text.body().trim().is_empty() {
                text.set_body(request.text.body());
            }
            return self.write(
                Outcome::Updated,
                card.id.clone(),
                card.scope,
                card.path.clone(),
                &text,
                request.author,
            );
        }
        if let Some(id) = request.id.as_deref().filter(|_| request.text.body().trim().is_empty()) {
            find(self.catalog, id)?;
        }
        let (_, note) = self.validate(&request.text, request.author)?;
        match self.twin_of(&note, &mut request)? {
            Some((twin, false)) => Ok(Saved {
                id: twin.id.clone(),
                outcome: Outcome::Known,
                scope: twin.scope,
                path: twin.path.clone(),
                text: twin.summary.clone(),
                remarks: Vec::new(),
            }),
            Some((twin, true)) => {
                let text = self.with_keys_of(twin, &request)?;
                self.write(
                    Outcome::Merged,
                    twin.id.clone(),
                    twin.scope,
                    twin.path.clone(),
                    &text,
                    request.author,
                )
            }
            None => {
                let (id, path) = self.free_place(&request, &note)?;
                crate::learning::add_date(&mut request.text, &note);
                knowledge::tie_to_project(self.app, &mut request.text, &note, request.scope);
                self.write(Outcome::Added, id, request.scope, path, &request.text, request.author)
            }
        }
    }

    /// An active note that says the same, and whether it should take over the request's keys.
    fn twin_of(&self, note: &Note, request: &mut Request) -> Result<Option<(&'a Card, bool)>> {
        // The same words on another day are another diary entry.
        let stands_alone = note.status != Status::Active || note.kind == Kind::Diary;
        if request.id.is_some() || !note.supersedes.is_empty() || stands_alone {
            return Ok(None);
        }
        let gist = Gist::of(&note.summary);
        let scope = request.scope;
        let reaches = |card: &Card| {
            card.scope == scope || (scope == Scope::Project && card.scope != Scope::Builtin)
        };
        for card in self.catalog.cards.iter().filter(|card| {
            card.is_active()
                && card.kind != Kind::Diary
                && reaches(card)
                && gist.same_as(&Gist::of(&card.summary))
        }) {
            let old = Note::parse(&self.app.notes.text_of(card)?)?;
            let (ours, theirs) = (&note.spec, &old.spec);
            let is_other_rule = note.rule.is_some()
                && old.rule.is_some()
                && (&ours.when, &ours.pattern) != (&theirs.when, &theirs.pattern);
            if is_other_rule || !Gist::of(&note.body).same_as(&Gist::of(&old.body)) {
                continue;
            }
            knowledge::confirm_if_restated(self.app, card, &mut request.text);
            let adds_rule = note.rule.is_some() && ours != theirs;
            let merged = self.with_keys_of(card, request)?;
            let may_merge = card.scope == request.scope
                && (request.author == Author::Person || is_agents_own(card));
            if may_merge || !adds_rule {
                return Ok(Some((
                    card,
                    may_merge && merged.to_string() != self.app.notes.text_of(card)?,
                )));
            }
        }
        Ok(None)
    }

    fn with_keys_of(&self, card: &Card, request: &Request) -> Result<NoteText> {
        let mut text = NoteText::new(&self.app.notes.text_of(card)?)?;
        if request.author == Author::Person && card.author != Author::Person {
            text.remove("by");
        }
        text.take_keys(&request.text);
        Ok(text)
    }

    /// What would be stored, and the note that it makes. Examples are tried after redaction, as they will be read.
    fn validate(&mut self, text: &NoteText, author: Author) -> Result<(Redacted<String>, Note)> {
        const REDACTED: &str = "Something that looked like a secret was replaced by a marker.";
        let text = text.to_string();
        let clean = Redacted::new(text.clone());
        let remark = if *clean == text { "" } else { REDACTED };
        let note = Note::parse(&clean)
            .map_err(|error| anyhow!("the note was not saved: {}. {remark}", error.message))?;
        if author == Author::Agent
            && (note.spec.action > Action::Remind
                || note.author != Author::Agent
                || note.role.is_some())
        {
            bail!(
                "only the user can save a rule that asks or denies; use `action: remind`, and tell them that `wont edit` can raise it"
            );
        }
        if !remark.is_empty() && !self.remarks.iter().any(|said| said == remark) {
            self.remarks.push(remark.to_owned());
        }
        Ok((clean, note))
    }

    fn free_place(&self, request: &Request, note: &Note) -> Result<(String, PathBuf)> {
        let mut folder = self.app.notes.folder(request.scope).to_owned();
        for part in request
            .topic
            .iter()
            .flat_map(|topic| topic.split(['/', '\\']))
            .filter(|part| !part.is_empty())
            .take(8)
        {
            folder.push(file_name(part, "topic")?);
        }
        let path = |id: &str| folder.join(format!("{id}.md"));
        if let Some(id) = &request.id {
            let id = file_name(id, "id")?;
            let is_taken = self.catalog.find(&id).is_some_and(|card| {
                card.scope != Scope::Builtin || request.author == Author::Agent
            });
            ensure!(!is_taken && !path(&id).exists(), "the id `{id}` is taken; choose another");
            return Ok((id.clone(), path(&id)));
        }
        let base = slug(request.name.as_deref().unwrap_or(&note.summary));
        let taken: HashSet<String> =
            self.catalog.cards.iter().map(|card| card.id.to_lowercase()).collect();
        let id = free_id(&base, &taken, &folder);
        Ok((id.clone(), path(&id)))
    }

    fn write(
        mut self,
        outcome: Outcome,
        id: String,
        scope: Scope,
        path: PathBuf,
        text: &NoteText,
        author: Author,
    ) -> Result<Saved> {
        let (mut clean, note) = self.validate(text, author)?;
        // One with a source was finished elsewhere, at another time.
        if note.kind == Kind::Task && (author == Author::Agent || !text.has("source")) {
            let mut text = text.clone();
            self.remarks
                .extend(crate::rhythm::tasks::mark(self.app, &mut text, &note).map(str::to_owned));
            clean = Redacted::new(text.to_string());
        }
        self.remarks.extend((self.trial)(self.app, &note, scope)?);
        for earlier in note.supersedes.iter().filter(|earlier| **earlier != id) {
            let card = find(self.catalog, earlier)?;
            if card.is_active()
                && card.scope != Scope::Builtin
                && (author == Author::Person || is_agents_own(card))
            {
                let mut old = NoteText::new(&self.app.notes.text_of(card)?)?;
                old.set("status", Status::Superseded);
                old.set("superseded-by", &id);
                self.editor.write(card.path.clone(), Redacted::new(old.to_string()));
                self.remarks.push(format!("It supersedes [{}].", card.id));
            }
        }
        self.editor.write(path.clone(), clean);
        let verb = if outcome == Outcome::Added { "Add" } else { "Update" };
        self.remarks.extend(self.editor.commit(&format!("{verb} {id}"))?.map(super::unrecorded));
        let card = note.into_card(id, String::new(), scope, path, 0);
        knowledge::survey::accept(self.app, &card);
        Ok(Saved {
            id: card.id,
            outcome,
            scope,
            path: card.path,
            text: card.summary,
            remarks: self.remarks,
        })
    }
}

/// Whether the agent may rewrite the note: it wrote it, here, and the user has not made it binding.
fn is_agents_own(card: &Card) -> bool {
    let is_binding = card.rule.as_ref().is_some_and(|rule| rule.action > Action::Remind);
    card.author == Author::Agent
        && card.scope == Scope::Project
        && card.kind != Kind::Profile
        && !is_binding
}

/// `base`, numbered if a note has that id, in lower case, or a file in `folder` has that name.
pub fn free_id(base: &str, taken: &HashSet<String>, folder: &Path) -> String {
    let mut ids =
        std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}-{number}")));
    ids.find(|id| !taken.contains(id) && !folder.join(format!("{id}.md")).exists())
        .unwrap_or_default()
}

/// A name that is safe as part of a path on every system.
fn file_name(name: &str, what: &str) -> Result<String> {
    let name = name.trim().replace(' ', "-");
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && name.starts_with(char::is_alphanumeric);
    let holds_secret = wont_core::secrets::redact(&name) != name;
    ensure!(
        is_plain && !holds_secret && name.len() <= LONGEST_NAME,
        "the {what} must be a short name of letters, digits and dashes"
    );
    Ok(name)
}

impl Outcome {
    fn verb(self) -> &'static str {
        match self {
            Self::Added => "Saved",
            Self::Updated => "Updated",
            Self::Merged => "Merged into",
            Self::Known => ALREADY_KNOWN,
        }
    }
}

impl Saved {
    /// The outcome and the id in a line that this printed.
    pub fn read_back(line: &str) -> Option<(Outcome, &str)> {
        let (verb, rest) = line.split_once(" [")?;
        let outcomes = [Outcome::Added, Outcome::Updated, Outcome::Merged, Outcome::Known];
        Some((outcomes.into_iter().find(|it| it.verb() == verb)?, rest.split_once(']')?.0))
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = self.outcome.verb();
        let scope =
            if self.scope == Scope::Project { String::new() } else { format!(" ({})", self.scope) };
        write!(out, "{verb} [{}]{scope}: {}", self.id, excerpt(&self.text, 100))?;
        self.remarks.iter().try_for_each(|remark| write!(out, "\n{remark}"))
    }
}
