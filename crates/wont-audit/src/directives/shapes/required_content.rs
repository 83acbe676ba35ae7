//! "Every new `.rs` file must start with a licence line."

use wont_core::spec::Action;

use super::{non_empty, with_either_quote};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, words};
use crate::directives::place::{Fit, Place};
use crate::directives::{Proposal, terms};

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let forms = phrase!(
        "(?<files>.+?) {must}(starts?|begins?|opens?) with \
         ({word} ){0,3}(?<content>{terms})( {word})?",
        "(?<files>.+?) (must|always) {must}(contain|include|have|carry|declare|set|use) \
         ({word} ){0,3}(?<content>{terms})( (header|line|directive|pragma|comment|shebang))?( \
         (at|near|on|as) (very )?(top|start|(its |their )?first (line|import|statement))( of \
         file)?)?",
        "(?<files>.+?) (needs?|requires?|gets?) (header |line )?(?<content>{terms})( header| \
         line)?( (at|near|on|as) (very )?(top|start|(its |their )?first line))?",
        "(?<content>{terms}) (is|are) (required|mandatory) (in|at top of) (?<files>.+)",
        "first line of (?<files>.+?) (must|is) {must}(be |read )?(?<content>{terms})",
        "(always|must) {must}(start|begin) with (?<content>{terms})",
        "{must}(start|begin|open) (?<files>.+?) with ({word} ){0,3}(?<content>{terms})",
        "{must}(put|add|include|use|place|write) ({word} ){0,2}(?<content>{terms})( {word})? \
         (at|to|on|as) (very )?(top|start|first line) of (?<files>.+)",
        "(always|must) (put|add|include) (?<content>{terms})( {word})? (to|in) (?<files>.+)",
        "(put|add|include) (?<content>{terms})( {word})? (to|in) (?<files>new .+)",
    );
    forms.readings(&clause.text).find_map(|parts| {
        let is_about_the_top =
            words!("starts?|begins?|opens?|top|first line|header|shebang").is_match(&clause.text);
        let is_about_files =
            words!("files?|scripts?|modules?|migrations?|dockerfiles?|components?")
                .is_match(&parts["files"]);
        let named = Place::parse(&parts["files"], around.terms, Fit::Exact);
        let named = named.or_else(|| {
            phrase!("((new )?(files?|modules?|scripts?))?").is(&parts["files"]).then(Place::default)
        })?;
        let mut place = named.within(&clause.context.place);
        let is_of_a_kind = !place.included.is_empty()
            && place.included.iter().all(|glob| glob.contains('*') || glob.ends_with('/'));
        if !is_of_a_kind
            || !(is_about_files || is_about_the_top)
            || words!("or|names?|named").is_match(&clause.text)
        {
            return None;
        }
        place.excluded.extend(around.exemptions(clause)?);
        let place = place.code_only().rooted(around.reach);
        let is_text = |term: &&str| {
            !terms::is_path(term)
                && !term.ends_with(['_', '-'])
                && (is_about_the_top || term.contains([' ', '#', '"', '\'']))
        };
        non_empty(
            around
                .terms
                .within(&parts["content"])
                .into_iter()
                .filter(is_text)
                .filter_map(|line| proposal(line, &place))
                .collect(),
        )
    })
}

fn proposal(line: &str, place: &Place) -> Option<Proposal> {
    // Up to what differs from file to file.
    let fixed = line.split(['<', '{', '…']).next()?.split("...").next()?.split("YYYY").next()?;
    let fixed = if line.starts_with('<') { line } else { fixed }.trim().trim_end_matches(';');
    let pattern = with_either_quote(fixed);
    let sentence = format!("Put `{line}` in each new file of {}.", place.describe());
    let proposal = Proposal::new(sentence, [format!("create {}", place.globs())], Action::Deny);
    (fixed.len() > 3).then(|| proposal.unless(pattern))
}
