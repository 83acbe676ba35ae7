//! Laws: the few lessons sure enough to be in every briefing.

use jiff::Timestamp;

use crate::config::Thresholds;
use crate::note::{Card, Kind, Scope};

/// The lesson as one line: all of it, or else its first sentence. `None` if neither is short enough.
pub fn line<'a>(card: &'a Card, thresholds: &Thresholds) -> Option<&'a str> {
    let whole = card.summary.as_str();
    let ends = whole.match_indices(". ").map(|(end, _)| end + 1);
    let ends_sentence =
        |end: &usize| !["e.g.", "i.e.", "vs."].iter().any(|short| whole[..*end].ends_with(short));
    let first = ends
        .filter(ends_sentence)
        .map(|end| &whole[..end])
        .find(|text| text.matches('`').count() % 2 == 0);
    [Some(whole), first]
        .into_iter()
        .flatten()
        .find(|line| line.chars().count() <= thresholds.law_length)
}

/// Advice on files arrives in time when they are read, and a repository does not make the user's laws.
pub fn may_be_one(card: &Card, thresholds: &Thresholds) -> bool {
    let is_told_in_time = card.rule.as_ref().is_some_and(|rule| {
        rule.at_start()
            || (rule.is_told_on_reading() && rule.files().count() == rule.triggers.len())
    });
    card.kind == Kind::Lesson
        && card.is_active()
        && matches!(card.scope, Scope::Project | Scope::Global)
        && !is_told_in_time
        && line(card, thresholds).is_some()
}

/// Those that hold a place and those that wait for one. Whichever was sure first keeps its place.
pub fn assign_places<'a>(
    mut candidates: Vec<(Timestamp, &'a Card)>,
    thresholds: &Thresholds,
) -> (Vec<&'a Card>, Vec<&'a Card>) {
    candidates.sort_by_key(|(since, card)| (*since, &card.id));
    let mut seated: Vec<&Card> = candidates.into_iter().map(|(_, card)| card).collect();
    let waiting = seated.split_off(thresholds.law_places.min(seated.len()));
    (seated, waiting)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learning::{card, day};

    #[test]
    fn a_law_is_never_cut_in_the_middle_of_a_sentence() {
        let (thresholds, filler) = (Thresholds::default(), "word ".repeat(30));
        let line_of = |text: String| line(&card("a", &text), &thresholds).map(str::to_owned);
        assert_eq!(line_of("Use uv. It is quick.".into()).unwrap(), "Use uv. It is quick.");
        assert_eq!(
            line_of(format!("Run `ls . ..` first. {filler}")).unwrap(),
            "Run `ls . ..` first."
        );
        assert_eq!(line_of(format!("Pin tools, e.g. {filler}")), None);
    }

    #[test]
    fn the_first_to_be_sure_keep_the_places() {
        let cards: Vec<_> = (0..12).map(|number| card(&number.to_string(), "Text.")).collect();
        let candidates = cards.iter().zip(0..).map(|(card, number)| (day(20 - number), card));
        let (seated, waiting) = assign_places(candidates.collect(), &Thresholds::default());
        assert_eq!((seated.len(), &*waiting[0].id, &*waiting[1].id), (10, "1", "0"));
    }
}
