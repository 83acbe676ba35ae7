//! Files that are not to be edited, read, committed or created.

use super::ban::Ban;
use super::context::{Context, Found};
use crate::directives::doubt::Doubt;
use crate::directives::files;
use crate::directives::grammar::{lookup, phrase, words};
use crate::directives::place::Place;
use crate::directives::proposal::Proposal;

/// What people commit on purpose beside the `.env` that they must not.
const TEMPLATES: &str = "*.{example,sample,template}";

pub(super) fn read(ban: &Ban, context: &Context) -> Option<Found> {
    let form = phrase!(
        "({by hand} |hand )?(?<verbs>({change}|read|commit|create)( {or} ({change}|read|\
         commit|create))*) \
         (?<files>.+?)( {by hand}| to (git|version control|source control|repo|repository))?"
    );
    let parts = form.parse(&ban.act)?;
    let verb = |word| lookup!(word, "{change}" => "edit", "read|commit|create" => word);
    let mut verbs: Vec<&str> = parts["verbs"].split(' ').filter_map(verb).collect();
    verbs.dedup();
    let is_commit = verbs == ["commit"];
    let named = &parts["files"];
    let mut place = files::parse(named, context.terms)
        .or_else(|| beside_secrets(named, context).filter(|_| is_commit))?;
    // "Never change the tests" is about a purpose, and a migration is only fixed once it has run.
    if !named.contains('X') || place.included.is_empty() || place.globs().contains("migrat") {
        return None;
    }
    if place.included.iter().any(|glob| glob.starts_with(".env") && glob.ends_with('*')) {
        place.excluded.push(TEMPLATES.to_owned());
    }
    // What is made "by hand" or "directly" is meant to be made by a tool, and then used.
    let is_indirect = words!("{by hand}").is_match(&ban.act);
    if is_indirect && verbs != ["edit"] {
        return None;
    }
    if verbs.contains(&"edit") {
        place
            .included
            .iter_mut()
            .filter(|glob| is_common(glob))
            .for_each(|glob| glob.insert(0, '/'));
    }
    let place = place.rooted(context.reach);
    let (what, globs) = (place.describe(), place.globs());
    let proposal = |verb: &&str| {
        let rule = |when: String| {
            Proposal::new(ban.sentence(&format!("{verb} {what}")), [when], ban.action)
        };
        match *verb {
            "commit" => rule("commit".to_owned()).armed_by(format!("staged {globs}")),
            "edit" => rule(format!("write {globs}")),
            verb => rule(format!("{verb} {globs}")),
        }
    };
    let is_generated = is_indirect || words!("generated").is_match(context.passage);
    let bears = if is_commit || is_generated { Doubt::Subject } else { Doubt::Activity };
    Found::new(verbs.iter().map(proposal).collect(), bears)
}

/// Whether a project may have other files or folders of this name, besides the one at its root.
fn is_common(glob: &str) -> bool {
    let is_a_folder = glob.strip_suffix('/').is_some_and(|name| !name.contains(['/', '*']));
    let is_always_output = glob.contains("generated") || ["node_modules/", "dist/"].contains(&glob);
    is_a_folder && !is_always_output || glob.starts_with("README") || glob.starts_with("index.")
}

/// The paths in "secrets or `.env` files". The secrets themselves have a guard of their own.
fn beside_secrets(text: &str, context: &Context) -> Option<Place> {
    let secrets = phrase!("(secrets|credentials|(api |private )?keys|tokens|passwords)?");
    let items = words!("or|and").split(text).flat_map(|item| item.split(',')).map(str::trim);
    let mut included = Vec::new();
    for item in items.filter(|item| !secrets.is(item)) {
        let place = files::parse(item, context.terms)?;
        if !place.excluded.is_empty() || !item.starts_with('X') {
            return None;
        }
        included.extend(place.included);
    }
    Some(Place::of(included))
}
