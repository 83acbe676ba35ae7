//! Limits that one sentence puts on others: "This applies only to `web/`."

use wont_core::spec::Action;

use super::Proposal;
use super::clause::{Clause, Surroundings};
use super::context::{Standing, is_condition};
use super::grammar::{phrase, words};
use super::markdown::Passage;
use super::place::{Fit, Place};
use super::terms::Terms;

/// Narrows the clauses that a stated limit speaks of: those of its passage, or of the whole section
/// if it is a paragraph that gives no order itself.
pub(super) fn spread(section: &[Passage], clauses: &mut [Vec<Clause>], terms: &Terms) {
    let mut of_section = None;
    for (passage, own) in section.iter().zip(clauses.iter_mut()) {
        let Some(limit) = own.iter().find_map(|clause| Limit::stated(&clause.text, terms)) else {
            continue;
        };
        if passage.is_item || own.iter().any(Clause::is_an_order) {
            own.iter_mut().for_each(|clause| limit.put_on(clause));
        } else {
            of_section = Some(limit);
        }
    }
    if let Some(limit) = of_section {
        clauses.iter_mut().flatten().for_each(|clause| limit.put_on(clause));
    }
}

/// Makes a rule ask every time, where its passage says that a yes does not last.
pub(super) fn narrow_approvals(proposals: &mut [Proposal], passage: &Passage) {
    for Proposal { spec, .. } in proposals {
        let says_so = || {
            words!(
                "(each|every|any) (single )?time|(before|for) (each|every)|(each|every) .+ (requires|needs)|\
                 per (call|command|commit|push|use)|(new|fresh|separate|its own) {consent}|\
                 (carry|carries) (over|forward)|(prior|previous|earlier|past|one) {consent} (does|is|never|covers)"
            )
            .is_match(&passage.quotation().to_lowercase())
        };
        if spec.action == Action::Ask && spec.needs.is_empty() && says_so() {
            spec.needs.push("approval".to_owned());
        }
    }
}

/// Where a ban on content holds that names no place itself. `None` if its heading or the sentences
/// before it are about some part of the code that no glob names.
pub(super) fn implied_place(clause: &Clause, around: &Surroundings) -> Option<Place> {
    let before = around.before(clause);
    let about_a_folder = phrase!(
        "((files|code|everything|anything|modules) (in|under) )?(?<folder>{term})( \
         (directory|folder|package|crate|layer))? (is|are|holds?|contains?|runs?|ships?|stays?|\
         must|targets?) .*"
    );
    let folder = before.iter().find_map(|earlier| {
        Place::parse(&about_a_folder.parse(&earlier.text)?["folder"], around.terms, Fit::Exact)
            .filter(|place| place.included.iter().all(|glob| glob.ends_with(['/', '*'])))
    });
    if let Some(folder) = folder {
        return Some(folder.within(&clause.context.place));
    }
    let points_at_a_part = phrase!(
        "(this|these|those|such) ({word} )?(files?|modules?|specs?|tests|scripts?|class|\
         classes|components?|functions?|handlers?|layer|templates?|hooks?) .*",
        "never .* its .*",
        ".* (in|for|within) this (layer|module|class|component|file|section|feature)",
    );
    let is_one_task = phrase!(
        "(how to )?(add|create|implement|implementing|port|porting|migrate|migrating|write) \
         (new )?({word} ){0,2}(endpoints?|routes?|commands?|components?|pages?|providers?|\
         plugins?|adapters?|handlers?|dialogs?|tools?|models?)"
    );
    let sets_a_scene = |text: &str| {
        words!("^(in|inside|when|while|during|for|on)").is_match(text)
            && is_condition(text)
            && !words!("use|prefer").is_match(text)
    };
    let is_about_a_part = before.iter().any(|earlier| {
        points_at_a_part.is(&earlier.text) || !earlier.announces && sets_a_scene(&earlier.text)
    }) || is_one_task.is(&clause.context.topic)
        || clause.context.is_about_a_part;
    let place = &clause.context.place;
    // Tests, or the files of a language, are no part.
    let is_named =
        place.included.iter().any(|glob| glob.contains('/') || !clause.context.is_about_a_part);
    (!is_about_a_part || is_named).then(|| place.clone())
}

/// Whether the code in a ban shows what not to call things, or what not to say in a message.
pub(super) fn is_about_wording(clause: &Clause) -> bool {
    let wording = words!(
        "names?|naming|named|notation|abbreviations?|identifiers?|parameter|(commit|{pull request}) \
         (messages?|titles?|subjects?)|^(commits|branches)$"
    );
    let context = &clause.context;
    // Under "Avoid:", the title above it says what the list is of.
    let is_bare_label = phrase!("avoid|never|bad|BAD").is(&context.topic);
    let title = if is_bare_label { &context.outer_topic } else { &context.topic };
    wording.is_match(title)
        || words!("values|statuses|labels").is_match(title)
        || wording.is_match(&clause.text)
}

/// Whether "no `x`" only goes on with an account of something: "The reader is ten lines. No `eval`."
pub(super) fn continues_an_account(clause: &Clause, around: &Surroundings) -> bool {
    let is_an_account = |earlier: &Clause| {
        earlier.text.split(' ').count() > 5
            && !words!("never|no|always|must|avoid|^use|^prefer").is_match(&earlier.text)
    };
    let before = around.before(clause);
    before.len() > 6
        || clause.text.starts_with("no ") && before.len() > 1 && before.iter().any(is_an_account)
}

/// Whether a label or an earlier sentence says what the clause is about: "Prices: never `double`."
/// A passage about libraries leaves no doubt what a word in it names.
pub(super) fn follows_a_subject(banned: &[&str], clause: &Clause, around: &Surroundings) -> bool {
    let is_neutral = phrase!(
        "BAD|GOOD|never|avoid|bad|rules?|style|{banned}|(never|avoid|no) (use )?{terms}",
        "{must}(use|prefer) {terms}( instead)?"
    );
    let of_libraries =
        words!("library|libraries|packages?|dependency|dependencies|crates?|imports?");
    let gives_a_subject = |earlier: &Clause| {
        let opening = earlier.text.split(' ').next().unwrap_or_default();
        let is_about_the_banned =
            around.terms.get(opening).is_some_and(|term| banned.contains(&term));
        !opening.is_empty() && !is_about_the_banned && !is_neutral.is(&earlier.text)
    };
    around.before(clause).iter().any(gives_a_subject)
        && clause.context.place.included.is_empty()
        && !around.passage.iter().any(|other| of_libraries.is_match(&other.text))
}

enum Limit {
    Files(Place),
    /// One that only a reader can test.
    Other,
}

impl Limit {
    fn stated(text: &str, terms: &Terms) -> Option<Self> {
        let forms = phrase!(
            "((this|that|these|it|following|everything|rules?|section|ban|restriction|\
             conventions|guidelines|below|above|in) )+(only )?(apply|applies|holds?|matters?)( \
             only)? (?<joint>to|in|for|under|inside|when|while|if|on|during) \
             (?<files>.+?)( only)?",
            "((this|that|these|following|rules?|section|below|above) )+(is|are) only \
             (?<joint>for|about) (?<files>.+)",
            "((this|that|these|following|rules?|section|below|above) )+(is|are) \
             (?<joint>for|about) (?<files>.+) only",
        );
        let parts = forms.parse(text)?;
        let limit = match Place::parse(&parts["files"], terms, Fit::Loose) {
            _ if words!("too|also|as well|equally|even").is_match(text) => return None,
            Some(place) => Self::Files(place),
            // Without "only", "applies to all commits" stresses how far a rule reaches.
            None if words!("only").is_match(text) => Self::Other,
            None if words!("when|while|if|during").is_match(&parts["joint"]) => Self::Other,
            None => return None,
        };
        Some(limit)
    }

    fn put_on(&self, clause: &mut Clause) {
        let context = &mut clause.context;
        match self {
            Self::Files(place) => context.place = place.clone().within(&context.place),
            Self::Other => context.standing = context.standing.max(Standing::Conditional),
        }
    }
}
