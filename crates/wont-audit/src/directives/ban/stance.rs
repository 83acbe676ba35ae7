//! Whether a clause forbids, how firmly, and what it offers instead.

use wont_core::spec::Action;

use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{Parts, Phrase, lookup, phrase, tidy, words};
use crate::directives::terms;

pub(super) struct Stance {
    /// What is forbidden: one or more verbs with their objects.
    pub what: String,
    pub action: Action,
    pub instead: String,
}

impl Stance {
    pub fn of(clause: &Clause, around: &Surroundings) -> Option<Self> {
        let unless_asked = phrase!(
            "(?<rest>.+?) (, )?(unless|until|without|except (when|if|on|with)|before) \
             (({word}|,) ){0,5}{consent}( ({word}|,))*",
            "(unless|until|without) ({word} ){0,5}{consent}( {word})* , (?<rest>.+)",
        )
        .parse(&clause.text);
        // "…without asking in production" holds only there.
        if words!("{consent} (in|on) ({word} mode|production|prod|staging|ci)")
            .is_match(&clause.text)
        {
            return None;
        }
        let text = unless_asked.as_ref().map_or(clause.text.as_str(), |parts| &parts["rest"]);
        if let Some(parts) = asking().parse(text) {
            return Some(Self {
                what: parts["what"].to_owned(),
                action: Action::Ask,
                instead: String::new(),
            });
        }
        if let Some(replaced) = Self::of_replaced(text, clause, around) {
            return Some(replaced);
        }
        let placed = phrase!(
            "(in|inside|within|under) (?<place>[^,]+) , \
             (?<rest>.+ ({is} {banned}|never be {word}))"
        )
        .parse(text);
        let (text, opening) =
            placed.as_ref().map_or((text, ""), |parts| (&parts["rest"], &parts["place"]));
        let parts = forbidding().parse(text).filter(|parts| is_meant(text, parts, around))?;
        let (instead, scope) = split_alternative(&parts["instead"])?;
        let mut what =
            format!("{} {} {}", verbs(text, &parts, around)?, &parts["what"], &parts["tail"]);
        for (joint, place) in [
            ("in", &parts["place"]),
            ("outside", &parts["outside"]),
            ("in", scope),
            ("in", opening),
        ] {
            if !place.is_empty() {
                what = format!("{what} {joint} {place}");
            }
        }
        let action = match (&parts["soft"], &parts["milder"]) {
            _ if unless_asked.is_some() => Action::Ask,
            ("", "") => Action::Deny,
            _ => Action::Remind,
        };
        Some(Self { what: tidy(&what), action, instead: instead.to_owned() })
    }

    /// "`a` is unsafe. Use `b` instead."
    fn of_replaced(text: &str, clause: &Clause, around: &Surroundings) -> Option<Self> {
        let (_, instead) = text.strip_suffix(" instead")?.split_once(" X")?;
        let complaint = &around.before(clause).last()?.text;
        let parts = phrase!("(?<what>{terms})( {word}){1,7}").parse(complaint)?;
        let is_unsure = words!(
            "{condition}|never|{banned}|deprecated|discouraged|may|might|can|sometimes|for|on|\
             in|with"
        )
        .is_match(complaint);
        (phrase!("{must}(use|run|call) {terms} instead").is(text) && !is_unsure).then(|| Self {
            what: format!("use {}", &parts["what"]),
            action: Action::Remind,
            instead: format!("X{instead}"),
        })
    }
}

fn asking() -> &'static Phrase {
    phrase!(
        "{must}(stop and |pause and )?(ask|check|confirm|check in|get|obtain|request|seek|wait \
         for|require)( (with|for|from|me|user|users|human|first|written|ok|okay|whenever|{consent}))* \
         (before|if want to|if must) (?<what>.+)",
        "(need|must (have|get)|get) (user |users )?({consent}|ok|okay) to (?<what>.+)",
        "(?<what>.+?) {must}(requires?|needs?) ((me|user|users|human|prior|manual|written) \
         )*({consent}|ok|okay)( (from|by) {word})?( first)?",
        "i (want to|must) approve (?<what>{terms})",
        "{must}only (?<what>.+?) (when|if|after|with|on|once|upon) \
         ({word} ){0,4}{consent}( {word})*",
        "(?<what>.+?) (, )?only (when|if|after|with|on|once|upon) \
         ({word} ){0,4}{consent}( {word})*",
        "before (?<what>.+?) (, )?{must}(stop and )?(ask|check with|confirm|get {consent})( \
         (with|for|from|me|user|first|{consent}))*",
    )
}

fn forbidding() -> &'static Phrase {
    phrase!(
        "(must )?(never|no|(?<soft>avoid|stay away from)|stop(?<verb> use)) \
         (?<what>.+?)( in favou?r of (?<instead>.+))?",
        "(in|inside|within|under|for|(when|while) (write|edit|work in)) (?<place>.+?) \
         (, )?(never|no|(?<soft>avoid)) (?<what>.+)",
        "(outside|except) (?<outside>.+?) (, )?(never|no|(?<soft>avoid)) (?<what>.+)",
        "(?<what>.+?) {is} ({banned}|(?<soft>discouraged))(?<tail> .+)?",
        "(?<what>.+?) (({is}|comes? from) (.+ and )?)?(never|(is|are) (not|never) to) be \
         (?<passive>{word}( {and} {word})*)(?<tail> .+)?",
        "(?<what>.+?) {is} ({word} and )?(?<frozen>read only|frozen|immutable)",
        "(?<frozen>(keep )?hands off|(keep|stay) out of)( (?<what>.+))?",
        "(treat|leave) (?<what>.+?) (?<frozen>as (read only|frozen|immutable|off limits)|alone|\
         untouched)",
        "(?<what>(words? |phrases? |string )?({terms}|{quote}|it|they)) never appear(?<tail> .+)?",
        "(?<what>.+?) {is} (auto ?)?(?<frozen>generated)( (from|by) .+)?",
        "(?<what>{terms}) {is} (for (?<outside>{terms}|tests) only)",
        "(?<place>(commit|{pull request}) (messages?|subjects?|titles?)) never \
         (?<what>(start|begin) with .+)",
        "(?<place>.+?) never (?<what>(use|import|call|contain|include|reference|mention|have|\
         depend on) .+)",
        "(?<what>.+?) ({is} only (allowed|permitted|used)|{is} (allowed|permitted) only|\
         (may|must) only be (used|called|imported)) (in|inside|under|from) (?<outside>.+)",
        "only (?<outside>.+?) (may|can|is allowed to) (?<what>(use|import|call|contain) .+)",
        "(?<what>{terms}) {is} (?<soft>deprecated)( , use (?<instead>{terms})( instead)?)?",
        "(nothing|no code|no files?) (in|under) (?<place>.+?) (may|must|can) (?<what>.+)",
        "(nothing|no code|no files?) (in|under) (?<place>.+?) (?<verb>import|call|use)s \
         (?<what>.+)",
        "instead of (?<what>.+?) , {must}(use|run|call|prefer) (?<instead>.+)",
        "{must}(replace|swap) (?<what>{terms}) (with|for) (?<instead>{terms})",
        "((in|inside|within|under) (?<place>.+?) , |(to|for) {word}( {word})? (, )?)?{must}(only |\
         this (project|repo) )?((?<soft>prefer|favou?r)|(?<verb>import)|uses?|run|call|write|\
         install|reach for|stick (to|with)|{word}( {word})? (with|via|through|use)|\
         (package manager|{word}) is) (?<instead>.+?) (, )?(and )?(instead of|not|never|\
         (?<milder>over)) ((with|via|through|from|use) )?(?<what>.+)",
        "{must}(?<verb>{change}) .+? (, )?(and )?(instead of|not|never) (?<what>.+)",
        "{must}(?<instead>{terms})( only)? (, )?(?<terse>not|never|instead of|over) (bare |plain )?(?<what>{terms})",
        "{must}(list|name|spell out) ({word} ){1,3}, never (?<what>{terms})",
        "(?<what>{terms}) {is} (not|never) used",
        "only (humans?|people|i|user|maintainers) (may |can )?(?<verb>run)s? (?<what>{terms})",
    )
}

/// Whether words that have the form of a ban are a standing one.
fn is_meant(text: &str, parts: &Parts, around: &Surroundings) -> bool {
    let names_commands = |text| around.terms.within(text).into_iter().all(terms::is_command);
    // With no verb to go by, code on both sides is as likely an illustration.
    let illustrates =
        !parts["terse"].is_empty() && !names_commands(text) && !text.starts_with("always ");
    let has_no_successor = &parts["soft"] == "deprecated"
        && parts["instead"].is_empty()
        && around.recommended.is_empty();
    // A choice of two things holds for its own purpose, or for the occasion that its passage names.
    let is_a_choice = !parts["instead"].is_empty() && !text.starts_with("always ");
    let has_a_purpose =
        words!("to {word}").is_match(&parts["instead"]) && !names_commands(&parts["what"]);
    let is_occasional =
        is_a_choice && (has_a_purpose || around.passage.iter().any(Clause::is_conditional));
    // To say that a file is generated forbids nothing, until something else is to be edited
    // instead.
    let only_describes = &parts["frozen"] == "generated"
        && !around.passage.iter().any(|other| phrase!("{must}{change} .+ instead").is(&other.text));
    !(only_describes || illustrates || has_no_successor || is_occasional)
}

/// The verbs that a form implies, where they do not stand before the object.
fn verbs(text: &str, parts: &Parts, around: &Surroundings) -> Option<String> {
    let names_paths = around.terms.within(&parts["what"]).into_iter().all(terms::is_path);
    if !parts["passive"].is_empty() {
        let verbs: Vec<&str> = parts["passive"].split(' ').filter_map(active).collect();
        (!verbs.is_empty()).then(|| verbs.join(" or "))
    } else if !parts["frozen"].is_empty() || text.ends_with("off limits") && names_paths {
        Some("edit".to_owned())
    } else {
        Some(parts["verb"].to_owned())
    }
}

/// In "use `a` in tests, not `b`" the place limits the ban too. `None` where a condition does.
fn split_alternative(instead: &str) -> Option<(&str, &str)> {
    if words!("{condition}|{hedge}|this|it|{term} {word} in {term}").is_match(instead) {
        return None;
    }
    let scope = words!("in|inside|within|under").find(instead);
    Some(scope.map_or((instead, ""), |at| (&instead[..at.start()], instead[at.end()..].trim())))
}

fn active(participle: &str) -> Option<&'static str> {
    lookup!(participle,
        "edited|modified|changed|touched|altered|updated|written|overwritten" => "edit",
        "used|called|accessed|added|introduced|left|included" => "use",
        "run|executed|invoked" => "run",
        "committed|staged|pushed" => "commit",
        "deleted|removed" => "delete",
        "read|opened" => "read",
        "created" => "create",
        "imported" => "import",
    )
}
