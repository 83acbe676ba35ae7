//! "Do not create `SUMMARY.md`", "no new files in the root".

use crate::directives::Proposal;
use crate::directives::ban::{Ban, Verb};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::place::{Fit, Place};
use crate::directives::terms;

pub(super) fn read(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let says_files =
        words!("files?|scripts?|readmes?|directories|folders?|copies|backups|{term} modules|(documents|reports|summaries) like {term}")
            .is_match(&ban.object);
    let named = around.terms.within(&ban.object);
    let is_creation = match ban.verb {
        Verb::Create => true,
        Verb::Add => {
            says_files || ban.predicate.starts_with("add X") || ban.object.starts_with("anything")
        }
        Verb::Use => ban.predicate == ban.object && (says_files || ban.object.starts_with("new ")),
        _ => false,
    };
    // In "add `x` to `package.json`" nothing is created.
    let has_a_file_as_place = words!("(in|to|into) {term}$").is_match(&ban.object)
        && named.last().is_some_and(|last| {
            terms::extension(last).is_some() || last.starts_with('.') && !last.contains('/')
        });
    let is_about_content =
        words!("^.+ (in|inside|to) ({word} |{term} )*files?$").is_match(&ban.object);
    if !is_creation || has_a_file_as_place || is_about_content {
        return None;
    }
    let object = words!("to|into").replace_all(&ban.object, "in");
    let object = tidy(
        &words!(
            "additional|extra|more|further|standalone|separate|plain|barrel|summary|scratch|\
             temporary|reports?|behind"
        )
        .replace_all(&object, ""),
    );
    // "Summary files" without a name could be any file.
    if !object.contains('X')
        && words!("barrel|summary|scratch|temporary|report").is_match(&ban.object)
        && !words!("markdown").is_match(&object)
    {
        return None;
    }
    let mut place =
        in_root(&object, around).or_else(|| Place::parse(&object, around.terms, Fit::Exact))?;
    if place.included.iter().any(|glob| glob.starts_with('@'))
        || place.included.is_empty() && place.excluded.is_empty()
    {
        return None;
    }
    place.excluded.extend(around.exemptions(clause)?);
    let place = place.rooted(around.reach);
    let sentence = ban
        .sentence(&format!("create {}", place.describe().replace("code outside", "files outside")));
    Some(vec![Proposal::new(sentence, [format!("create {}", place.globs())], ban.action)])
}

/// "`.md` files in the repository root"
fn in_root(object: &str, around: &Surroundings) -> Option<Place> {
    let forms = phrase!(
        "(?<what>.+?) (in|at) (root|top level)( (directory|folder|level))?",
        "(new )?(top level|root level) (?<what>.+)",
    );
    let what = &forms.parse(object)?["what"];
    if phrase!("(new )?((directories|folders) or )?(files?|anything)( or (directories|folders))?")
        .is(what)
    {
        return Place::parse("root", around.terms, Fit::Exact);
    }
    let kinds = Place::parse(what, around.terms, Fit::Exact)?.included;
    Some(Place::of(
        kinds
            .iter()
            .map(|glob| if glob.starts_with('@') { glob.clone() } else { format!("/{glob}") })
            .collect(),
    ))
}
