//! "Never use `as any`", "no em dashes in Markdown".

use super::ban::Ban;
use super::context::{Context, Found};
use super::idioms;
use crate::directives::doubt::Doubt;
use crate::directives::files;
use crate::directives::grammar::phrase;
use crate::directives::place::Place;
use crate::directives::proposal::Proposal;

pub(super) fn read(ban: &Ban, context: &Context) -> Option<Found> {
    let forms = phrase!(
        "(?<verb>use|add|call|import|(silence|suppress) (linter|warnings|errors) with) (new \
         |bare )?\
         ((?<code>{terms})( (types?|statements?|calls?|comments?|casts?|keyword))?\
         |(?<name>em ?dashes|emojis?|default exports))\
         ((?<committed> in committed code)| in (?<files>.+)| (?<exception>(, )?(outside|except) .+))?"
    );
    let parts = forms.parse(&ban.act)?;
    let named = match format!("{}{}", &parts["files"], &parts["exception"]).as_str() {
        "" => Place::default(),
        text => files::parse(text, context.terms)?,
    };
    let has_own_files = !named.included.is_empty();
    let place = named.within(&context.setting.place).within_reach(context.reach);
    let verb = if &parts["verb"] == "import" { "import" } else { "use" };
    // Such code may be written for a while, so it is looked for in the commit.
    let is_at_commit = !parts["committed"].is_empty();
    let trigger = if is_at_commit { "commit" } else { "write" };
    let rule = |name: &str, pattern: String, place: Place| {
        let place = place.rooted(context.reach);
        let scope = match place.describe().as_str() {
            "code" if !is_at_commit => String::new(),
            scope if is_at_commit => format!(" in committed {scope}"),
            scope => format!(" in {scope}"),
        };
        // Rust keeps its tests in the file that they test.
        let is_rust = ["unwrap", "expect", "panic", "!"].iter().any(|sign| name.contains(sign));
        let sentence = ban.sentence(&format!("{verb} {name}{scope}{}", ban.advice()));
        Proposal::new(sentence, [format!("{trigger} {}", place.globs())], ban.action)
            .matching(pattern)
            .unless((place.spares_tests() && is_rust).then(|| r"#\[cfg\(test\)\]".to_owned()))
    };
    if let Some((name, pattern, is_code)) = idioms::named(&parts["name"]) {
        // With no files named, a ban on a character may be about replies or the interface.
        let place = if is_code { place.code_only() } else { has_own_files.then_some(place)? };
        return Found::new(vec![rule(name, pattern.to_owned(), place)], Doubt::Prose);
    }
    let banned = context.terms.within(&parts["code"]);
    let mut proposals = Vec::new();
    for term in &banned {
        let pattern = if verb == "import" { idioms::import(term) } else { idioms::code(term) }?;
        // A rule must not stop what its own passage recommends.
        let regex = regex::Regex::new(&pattern).ok()?;
        let mut others = context.terms.within(context.passage).into_iter();
        if others.any(|other| !banned.contains(&other) && regex.is_match(other)) {
            return None;
        }
        proposals.push(rule(&format!("`{term}`"), pattern, place.clone().code_only()));
    }
    let is_usual = banned.iter().all(|term| idioms::is_often_banned(term));
    // "No `x`" and "do not add `x`" are as often said of one file or one design.
    if !is_usual && (&parts["verb"] == "add" || !has_a_verb(context.passage)) {
        return None;
    }
    let bears = match (parts["files"].contains('X'), is_usual) {
        (true, _) => Doubt::Activity,
        (false, true) => Doubt::Prose,
        (false, false) => Doubt::None,
    };
    Found::new(proposals, bears)
}

fn has_a_verb(passage: &str) -> bool {
    !phrase!("(.* )?no {term}( .*)?").is(passage)
}
