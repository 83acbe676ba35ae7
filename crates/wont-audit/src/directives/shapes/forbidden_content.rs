//! "Never use `as any`", "no em dashes in Markdown".

use wont_shell::listed;

use super::idioms::{
    is_a_lint_name, is_a_plain_word, is_often_banned, named_patterns, pattern_of, statement,
};
use super::{literal, non_empty};
use crate::directives::Proposal;
use crate::directives::ban::{Ban, Verb};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::place::{Fit, Place};
use crate::directives::{limits, terms};

/// One thing that must not be written.
struct Banned {
    name: String,
    pattern: String,
    is_code: bool,
}

pub(super) fn read(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let is_written = matches!(ban.verb, Verb::Use | Verb::Import | Verb::Add | Verb::Commit)
        || ban.verb == Verb::Read
            && around
                .terms
                .within(&ban.object)
                .first()
                .is_some_and(|term| term.contains('.') && !terms::is_path(term))
        || ban.names_by_example();
    let named = around.terms.within(&ban.object);
    if !is_written || clause.is_fenced || named.iter().any(|term| is_a_lint_name(term)) {
        return None;
    }
    let is_usual = named.is_empty() || named.iter().any(|term| is_often_banned(term));
    if !is_usual
        && (limits::is_about_wording(clause) || limits::continues_an_account(clause, around))
    {
        return None;
    }
    // A setting is off "in production" by the environment, which no path tells.
    let is_a_setting = |term: &&str| term.contains(": ") || term.contains('=');
    if !is_usual && named.iter().any(is_a_setting) && words!("in production$").is_match(&ban.object)
    {
        return None;
    }
    let (what, place) = split_place(&ban.object, around)?;
    let leans_on_its_lead = place.included.is_empty()
        && place.excluded.is_empty()
        && ban.verb != Verb::Import
        && !named.is_empty()
        && named.iter().all(|term| is_a_plain_word(term))
        && limits::follows_a_subject(&named, clause, around);
    if leans_on_its_lead {
        return None;
    }
    // A section on documentation may be about pages or about doc comments.
    let is_unclear = place.included.is_empty()
        && what.contains('X')
        && clause.context.place.included.iter().any(|glob| glob.contains("rst"))
        && !words!("prose").is_match(&clause.context.topic);
    if is_unclear {
        return None;
    }
    // "No emoji in code" leaves prose alone, as a ban on code does.
    let spares_prose =
        place.included.is_empty() && words!("in (source )?code").is_match(&ban.object);
    let outer = if place.included.is_empty() {
        limits::implied_place(clause, around)?
    } else {
        clause.context.place.clone()
    };
    let mut place = place.within(&outer).within_reach(around.reach);
    let mut banned = Vec::new();
    for item in items(&what) {
        banned.extend(item_patterns(item, ban, &place, around)?);
    }
    place.excluded.extend(around.exemptions(clause)?);
    let advice = ban.advice(around);
    let verb = if ban.verb == Verb::Import { "import" } else { "use" };
    let proposal = |Banned { name, pattern, is_code }: Banned| {
        let place = if is_code || spares_prose { place.clone().code_only() } else { place.clone() }
            .rooted(around.reach);
        let scope = Some(place.describe())
            .filter(|scope| scope != "code")
            .map(|scope| format!(" in {scope}"))
            .unwrap_or_default();
        // Rust keeps its tests in the file that they test.
        let is_rust = name.contains("unwrap") || name.contains("expect") || name.contains('!');
        Proposal::new(
            ban.sentence(&format!("{verb} {name}{scope}{advice}")),
            [format!("write {}", place.globs())],
            ban.action,
        )
        .matching(pattern)
        .unless((place.spares_tests() && is_rust).then(|| r"#\[cfg\(test\)\]".to_owned()))
    };
    non_empty(banned.into_iter().map(proposal).collect())
}

/// "`x` in tests" is `x`, and the tests.
fn split_place(object: &str, around: &Surroundings) -> Option<(String, Place)> {
    let object = tidy(
        &words!(
            "behind|(for|to) (debugging|logging|debug|log|output|diagnostics|(debug|log) \
             output)$|in (output|commits?)$"
        )
        .replace_all(object, ""),
    );
    let Some(joint) =
        words!("in|inside|within|under|to|into|outside|except|other than").find(&object)
    else {
        return Some((object, Place::default()));
    };
    let (what, place) = object.split_at(joint.start());
    let is_exception = phrase!("outside|except|other than").is(joint.as_str());
    let place = if is_exception { place } else { place[joint.len()..].trim_start() };
    Some((tidy(what), Place::parse(place, around.terms, Fit::Loose)?))
}

/// The items of a list. Terms that follow "like" or "with" stay with it.
fn items(what: &str) -> Vec<&str> {
    if words!("like|with|via").is_match(what) {
        return vec![what];
    }
    words!("or|and|nor")
        .split(what)
        .flat_map(|item| item.split([',', '/']))
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .collect()
}

/// Nothing for an item that is too vague to check, and `None` for one that may limit the others.
fn item_patterns(
    item: &str,
    ban: &Ban,
    place: &Place,
    around: &Surroundings,
) -> Option<Vec<Banned>> {
    if words!("{condition}|{hedge}|together|for|on|as|same").is_match(item) {
        return None;
    }
    let of_term = |term: &str| {
        let is_import = ban.verb == Verb::Import
            || words!("imports?|library|package|module|crate").is_match(item);
        let is_out_of_place = terms::is_flag(term)
            || terms::is_path(term)
                && !is_import
                && (term.contains('/') || terms::extension(term).is_some() && !is_member(term));
        let is_typed = terms::is_command(term) && place.included.is_empty() && !is_import;
        let verb = ban.predicate.split(' ').next().unwrap_or_default();
        if let Some((keyword, pattern)) = statement(verb, term) {
            return Some(Banned { name: format!("`{keyword} {term}`"), pattern, is_code: true });
        }
        // What is set or raised is also read and caught.
        let is_one_use = listed("set raise throw", verb) && !term.contains(['=', ':']);
        let pattern = pattern_of(term, is_import, around.recommended)
            .filter(|_| !is_one_use)
            .filter(|_| !is_out_of_place && !is_typed)?;
        Some(Banned { name: format!("`{term}`"), pattern, is_code: true })
    };
    let names_code = phrase!(
        "((bare|raw|plain|new|stray|leftover|native|builtin|built in|deprecated|legacy|old|\
         direct|inline|hardcoded|hard coded|debug|typescript|python|rust|go|type|keyword|\
         function|method|package|library|module|macro|from|or|leave) )*{term}( \
         (calls?|statements?|types?|comments?|casts?|assertions?|imports?|keyword|functions?|\
         methods?|macros?|blocks?|directives?|annotations?|package|library|module|crate|\
         declarations?|attributes?|tags?|elements?|operator|loops?|class|decorators?|clauses?|\
         queries|suppressions?|pragmas?|api|hooks?|helper|urls?|links?|syntax|literals?|props?|\
         selectors?|utility|utilities|component|expressions?|usage|units|classes|rules?|\
         markers?|access|debugging|builtin))*( (, )?like {terms})?"
    );
    let gives_examples =
        phrase!("({word} ){0,5}(, )?(like|with|via|use|through) {terms}( {word})?");
    let has_a_name = named_patterns(item).is_some();
    if names_code.is(item) || gives_examples.is(item) && ban.names_by_example() && !has_a_name {
        return Some(around.terms.within(item).into_iter().filter_map(of_term).collect());
    }
    let is_prose = place.included.iter().any(|glob| glob.contains("md"))
        || words!("^(words?|phrases?|terms?)").is_match(item);
    if let Some(parts) = phrase!("(words? |phrases? |terms? |write |say )?(?<quote>{quote})")
        .parse(item)
        .filter(|_| is_prose)
    {
        let quote = around.terms.get(&parts["quote"])?.trim_end_matches([',', '.']);
        return Some(vec![Banned {
            name: format!("\"{quote}\""),
            pattern: format!(r"(?i)\b{}\b", literal(quote)),
            is_code: false,
        }]);
    }
    let named = named_patterns(item).map(|(name, pattern, is_code)| Banned {
        name: name.to_owned(),
        pattern: pattern.to_owned(),
        is_code,
    });
    (named.is_some() || !item.contains('X')).then(|| named.into_iter().collect())
}

/// `os.env` and `Foo.java` are spelt alike, and only the verb tells them apart.
fn is_member(term: &str) -> bool {
    let is_also_a_name = |extension| listed("env log json key lock sum local patch zip", extension);
    terms::extension(term).is_some_and(is_also_a_name)
        && !term.contains('-')
        && !term.starts_with('.')
}
