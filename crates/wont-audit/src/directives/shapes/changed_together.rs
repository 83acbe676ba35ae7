//! "If you edit `a`, edit `b` too."

use wont_core::spec::Action;

use super::non_empty;
use crate::directives::Proposal;
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::place::{Fit, Place};
use crate::directives::timing::{Gate, Timing};

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let filler = words!(
        "too|as well|accordingly|to match|to reflect (it|this|change|changes)|in same \
         (commit|change|pr|pull request)|matching|corresponding|with (it|them)$"
    );
    let text = tidy(&filler.replace_all(&clause.text, ""));
    let (own, rest) = Timing::split(&text, around.terms);
    let mut timing = clause.context.timing.clone();
    timing.add(own);
    let pairs = mutual(&rest, around).or_else(|| one_way(&rest, &timing, clause, around))?;
    let gates = if timing.gates.is_empty() { vec![Gate::Finish] } else { timing.gates };
    around.exemptions(clause).filter(Vec::is_empty)?;
    let proposal = |(changed, companion): (Place, String)| {
        let companion = Place::of(vec![companion]).rooted(around.reach);
        let changed = changed.rooted(around.reach);
        let sentence =
            format!("When you change {}, change {} too.", changed.describe(), companion.describe());
        Proposal::new(sentence, gates.iter().map(Gate::trigger), Action::Remind)
            .armed_by(format!("wrote {}", changed.globs()))
            .needing(format!("wrote {}", companion.globs()))
    };
    non_empty(pairs.into_iter().map(proposal).collect())
}

/// "`a` and `b` must change together"
fn mutual(text: &str, around: &Surroundings) -> Option<Vec<(Place, String)>> {
    let forms = phrase!(
        "(?<files>{terms}) (must|always) {must}(change|be (changed|edited|updated|bumped)|\
         move) together",
        "(?<files>{terms}) must {must}(stay|be|be kept|remain) \
         (in sync|identical|in step|in lockstep)",
        "{must}({change}|bump) (?<files>{terms}) together",
        "{must}keep (?<files>{terms}) (in sync|identical|in step|in lockstep)",
    );
    let files = Place::parse(&forms.parse(text)?["files"], around.terms, Fit::Exact)?.included;
    let others =
        |file: &String| Place::of(files.iter().filter(|other| *other != file).cloned().collect());
    (files.len() > 1).then(|| files.iter().map(|file| (others(file), file.clone())).collect())
}

fn one_way(
    text: &str,
    timing: &Timing,
    clause: &Clause,
    around: &Surroundings,
) -> Option<Vec<(Place, String)>> {
    let whole = phrase!(
        "((changes?|edits?|modifications?) (to|in|under|of)|{change}|\
         ({pull request}|commits?|changes?) (that )?(touch|touches|changes?)) (?<changed>.+?) \
         {must}(requires?|needs?|(be )?(accompanied by|mirrored in|reflected in|documented in|\
         recorded in|made in)|comes? with|(go|goes) (hand in hand|together) with|include|includes|add|update|updates|touch|means) \
         (?<companion>.+)",
        "{must}keep (?<companion>.+?) (in sync|up to date|in step) with (?<changed>.+)",
        "(?<companion>.+?) must {must}(stay|be|be kept|remain) in sync with (?<changed>.+)",
        "{must}mirror (changes?|edits?) (to|in) (?<changed>.+?) (in|to|into) (?<companion>.+)",
        "{must}(update|bump) (?<companion>.+?) with changes? (to|in) (?<changed>.+)",
        "never {change} (?<changed>.+?) without {must}(?<companion>.+)",
    );
    let due = phrase!(
        "{must}({change}|bump|add|mirror|make same (change|edit)|apply same (change|edit)|\
         document|record|note|copy) (?<companion>.+)",
        "(?<companion>.+?) must {must}(change|be (changed|edited|updated|bumped))",
    );
    let (changed, companion) = match whole.parse(text) {
        Some(parts) => (
            Place::parse(&parts["changed"], around.terms, Fit::Loose)?,
            parts["companion"].to_owned(),
        ),
        None => (timing.changed.clone()?, due.parse(text)?["companion"].to_owned()),
    };
    let naming = phrase!(
        "({change} |add |bump )?((new |same )?(entry|line|note|update|changes?|edits?|bump|it|\
         them|version|row|keys?)( {term})? )?((in|to|into|of|under) )?(?<files>.+?)( \
         (entry|update|change|bump))?"
    );
    let files =
        Place::parse(&naming.parse(&companion)?["files"], around.terms, Fit::Loose)?.included;
    let is_named = !changed.included.is_empty() && !clause.is_sample;
    // "Update the docs" leaves open whether any are affected.
    let is_definite =
        companion.contains('X') || files.iter().all(|glob| glob.starts_with("CHANGELOG"));
    let is_a_choice = words!("or").is_match(&companion);
    (is_named && is_definite && !is_a_choice)
        .then(|| files.into_iter().map(|file| (changed.clone(), file)).collect())
}
