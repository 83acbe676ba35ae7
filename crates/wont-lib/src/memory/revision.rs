//! What the agent leaves unsaid when it saves a correction: which rule it rewords, and that the rule should hold.

use wont_core::learning::rewording::{Rewording, drop_other_keys, joined, meet};
use wont_core::note::similar::Gist;
use wont_core::note::{Card, Kind, Note, NoteText, Scope, Status};
use wont_core::rule::{Rule, Trigger};
use wont_core::spec::{Action, RuleSpec};
use wont_store::notes::Catalog;

use super::{Request, limits, twins};
use crate::app::App;

/// Gives the user's own rule, with nothing to be saved, where the request only says that again.
pub(super) fn complete<'a>(
    app: &App,
    catalog: &'a Catalog,
    request: &mut Request,
) -> Option<(&'a Card, Note)> {
    let new = Note::parse(&request.text.to_string()).ok()?;
    let mut old =
        request.id.as_deref().and_then(|id| catalog.find(id)).and_then(|card| note_of(app, card));
    if let Some(old) = &old {
        amend(old, &new, &mut request.text);
    } else if request.id.is_none()
        && let Some((card, note, rewording)) = reworded(app, catalog, &new)
    {
        if !limits::is_agents_own(card) {
            let asks_no_more = request.scope == Scope::Project
                && new.spec.action <= note.spec.action.max(Action::Remind);
            if asks_no_more {
                return Some((card, note));
            }
        }
        (request.id, request.text) =
            (Some(card.id.clone()), rewording.as_change(&note, &new, &request.text));
        old = Some(note);
    }
    // What is only told arrives after the mistake has been made again.
    let is_a_ban = |note: &Note| {
        matches!(note.kind, Kind::Correction | Kind::Preference)
            || note.follows.is_some()
            || (note.kind == Kind::Rule && !note.spec.breaks.is_empty())
    };
    let binds = new.rule.as_ref().is_some_and(|rule| rule.forbids || !rule.needs.is_empty());
    if binds
        && (is_a_ban(&new) || old.as_ref().is_some_and(is_a_ban))
        && !request.text.has("action")
        && old.is_none_or(|old| old.rule.is_none())
    {
        request.text.set("action", Action::Remind);
    }
    None
}

/// The clauses of a rule that a change takes out or replaces, in a sentence.
pub(super) fn loss(old: &RuleSpec, new: &RuleSpec) -> Option<String> {
    let clauses = |spec: &RuleSpec| {
        let lists = [
            ("when", &spec.when[..]),
            ("match", spec.pattern.as_slice()),
            ("unless", spec.unless.as_slice()),
            ("if", &spec.conditions),
            ("needs", &spec.needs),
            ("check", spec.check.as_slice()),
        ];
        Vec::from_iter(
            lists
                .into_iter()
                .flat_map(|(key, items)| items.iter().map(move |item| format!("`{key}: {item}`"))),
        )
    };
    let (mut lost, kept) = (clauses(old), clauses(new));
    lost.retain(|clause| !kept.contains(clause));
    (!lost.is_empty()).then(|| format!("This takes the place of {}.", lost.join(", ")))
}

fn note_of(app: &App, card: &Card) -> Option<Note> {
    wont_guards::validate(&app.notes.text_of(card).ok()?).ok()
}

/// A rule that is given whole replaces the old one. Triggers that are given alone, and are all new, join the old ones.
fn amend(old: &Note, new: &Note, change: &mut NoteText) {
    let (Some(old_rule), Some(rule)) = (&old.rule, &new.rule) else { return };
    let is_on_files = |rule: &Rule| rule.triggers.iter().any(|it| matches!(it, Trigger::Write(..)));
    if !new.body.is_empty() && !new.spec.breaks.is_empty() {
        drop_other_keys(change);
    } else if new.body.is_empty()
        && !meet(old_rule, rule)
        && !(is_on_files(old_rule) && is_on_files(rule))
        && new.spec.when.iter().all(|it| !old.spec.when.contains(it))
    {
        change.set_list("when", &joined(&old.spec.when, &new.spec.when));
        change.set_list("breaks", &joined(&old.spec.breaks, &new.spec.breaks));
    }
}

fn reworded<'a>(
    app: &App,
    catalog: &'a Catalog,
    new: &Note,
) -> Option<(&'a Card, Note, Rewording)> {
    let rule = new
        .rule
        .as_deref()
        .filter(|_| new.supersedes.is_empty() && new.status == Status::Active)?;
    let examples = app.examples();
    // Reading a note is costly, so its card must show first that it could be the one.
    let may_be_it = |card: &&Card| match card.rule.as_deref() {
        Some(old) => old.forbids && card.role.is_none() && (meet(old, rule) || are_near(card, new)),
        None => {
            limits::is_agents_own(card)
                && (card.kind == Kind::Correction || card.follows.is_some())
                && are_near(card, new)
        }
    };
    twins::neighbours(catalog, Scope::Project).filter(may_be_it).find_map(|card| {
        let old = note_of(app, card)?;
        let rewording = Rewording::of(&old, new, &examples)?;
        let adds_nothing = matches!(rewording, Rewording::SameTests { .. })
            && new.spec.when.iter().all(|it| old.spec.when.contains(it));
        (limits::is_agents_own(card) || adds_nothing).then_some((card, old, rewording))
    })
}

fn are_near(card: &Card, new: &Note) -> bool {
    let words = Gist::of(&new.summary);
    Gist::of(&card.summary).words().iter().any(|word| word != "not" && words.words().contains(word))
}
