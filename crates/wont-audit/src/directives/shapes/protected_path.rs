//! Files that are not to be edited, deleted, read or committed.

use super::{any_of, literal};
use crate::directives::Proposal;
use crate::directives::ban::{Ban, Verb};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, words};
use crate::directives::place::{Fit, Place};
use crate::directives::terms;

/// What people commit on purpose beside the `.env` that they must not.
const TEMPLATES: &str = "*.{example,sample,template}";

pub(super) fn read(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let is_commit = ban.verb == Verb::Commit
        || phrase!("add .* to (git|version control|source control)").is(&ban.predicate);
    if !is_commit
        && !matches!(ban.verb, Verb::Edit | Verb::Delete | Verb::Read)
        && !ban.predicate.starts_with("write to")
    {
        return None;
    }
    let object = words!("(to|into) (git|version control|source control|repo|repository)$")
        .replace(&ban.object, "");
    let is_existing =
        words!("existing|applied|merged|old|committed|released|shipped|past").is_match(&object);
    let object = words!("(already )?(applied|merged|released|shipped|past)|old")
        .replace_all(object.trim(), "existing");
    let mut place = Place::parse(&object, around.terms, Fit::Exact)
        .or_else(|| paths_among(&object, around).filter(|_| is_commit))?;
    // "Never change the tests" is always about a purpose: to make them pass.
    let is_vague =
        !object.contains('X') && !words!("lock ?files?|migrations?|changelog").is_match(&object);
    if place.included.is_empty()
        || is_vague
        || !is_existing && place.included.iter().any(|glob| glob.starts_with('@'))
    {
        return None;
    }
    // "`docs/index.html` is generated. Never edit `index.html`."
    let named_before = around.terms.within(&clause.antecedent);
    for glob in &mut place.included {
        if let Some(whole) = named_before.iter().find(|path| path.ends_with(&format!("/{glob}"))) {
            *glob = (*whole).to_owned();
        }
    }
    place.excluded.extend(around.exemptions(clause)?);
    if place.included.iter().any(|glob| glob.starts_with(".env") && glob.ends_with('*')) {
        place = place.without(TEMPLATES);
    }
    let place = place.rooted(around.reach);
    let (what, globs) = (place.describe(), place.globs());
    let rule = |verb: &str, when: String| {
        Proposal::new(ban.sentence(&format!("{verb} {what}")), [when], ban.action)
    };
    Some(vec![match ban.verb {
        _ if is_commit => rule("commit", "commit".to_owned()).armed_by(format!("staged {globs}")),
        Verb::Read => rule("read", format!("read {globs}")),
        Verb::Delete => deletion(ban, &place)?,
        _ if is_existing => Proposal::new(
            ban.sentence(&format!("edit {what} once created")),
            [format!("edit {globs}")],
            ban.action,
        ),
        _ => rule("edit", format!("write {globs}")),
    }])
}

/// The paths in "secrets, `.env` files or build output".
fn paths_among(object: &str, around: &Surroundings) -> Option<Place> {
    if words!("{condition}|{hedge}|with|to|containing").is_match(object) {
        return None;
    }
    let items = words!("or|and|nor|like").split(object).flat_map(|item| item.split(','));
    let places = items
        .filter(|item| item.contains('X'))
        .filter_map(|item| Place::parse(item.trim(), around.terms, Fit::Exact));
    Some(Place::of(places.flat_map(|place| place.included).collect()))
}

/// `write` would stop edits too, so a deletion is known by its command.
fn deletion(ban: &Ban, place: &Place) -> Option<Proposal> {
    let is_plain = |glob: &String| terms::is_path(glob) && !glob.contains(['*', '{']);
    let names = any_of(place.included.iter().map(|glob| literal(glob.trim_end_matches('/'))));
    let sentence = ban.sentence(&format!("delete {}", place.describe()));
    let proposal = Proposal::new(sentence, ["run rm", "run git rm"], ban.action);
    place
        .included
        .iter()
        .all(is_plain)
        .then(|| proposal.matching(format!(r#"[\s/'"]{names}(?:[\s/'"]|$)"#)))
}
