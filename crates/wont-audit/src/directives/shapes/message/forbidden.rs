//! "No `Co-Authored-By` line in commit messages."

use super::{TITLE, Target, targets};
use crate::directives::Proposal;
use crate::directives::ban::{Ban, Verb};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, words};
use crate::directives::shapes::idioms::{EM_DASH, EMOJI};
use crate::directives::shapes::{literal, non_empty};
use crate::directives::terms;

const ATTRIBUTION: &str = concat!(
    r"(?i)co-authored-by:.*(?:claude|anthropic|codex|copilot|gemini|cursor)",
    r"|generated (?:with|by) \[?(?:claude|codex|ai\b)"
);

const CLAUDE_OR_AI: &str = r"(?:^|[^./\w])(?:Claude|claude|Anthropic|AI)(?:[^.\w]|\.\s|\.?$)";

pub(in crate::directives::shapes) fn read_ban(
    ban: &Ban,
    clause: &Clause,
    around: &Surroundings,
) -> Option<Vec<Proposal>> {
    let (targets, what) = targets_of(ban, clause, around)?;
    let is_at_the_start = words!("^(start|begin|prefix)").is_match(&ban.predicate);
    let is_about_wording = is_at_the_start
        || ban.predicate.starts_with("sign ")
        || matches!(ban.verb, Verb::Use | Verb::Add | Verb::Other)
            && (ban.is_understood || ban.object.starts_with(['X', 'Q']))
            && !words!("^(merge|set)").is_match(&ban.predicate);
    let is_text = |term| !terms::is_flag(term) && !terms::is_command(term) && !terms::is_path(term);
    let is_limited = words!("if|when|unless|except|only|on|conventional").is_match(&what);
    if !is_about_wording || is_limited || !around.terms.within(&what).into_iter().all(is_text) {
        return None;
    }
    let quoted = what.split(' ').filter_map(|word| around.terms.get(word));
    let mut banned: Vec<(String, String)> =
        quoted.map(|text| (format!("`{text}`"), pattern(text, &what, is_at_the_start))).collect();
    banned.extend(named(&what).map(|(name, pattern)| (name.to_owned(), pattern.to_owned())));
    let of_an_ai = words!("(mention|mentions|references?)( of| to)?( or)? (claude|ai|anthropic)");
    if banned.is_empty() && of_an_ai.is_match(&ban.predicate) {
        banned.push(("a mention of Claude or AI".to_owned(), CLAUDE_OR_AI.to_owned()));
    }
    let position = if is_at_the_start { "at the start of" } else { "in" };
    let mut proposals = Vec::new();
    for target in targets {
        for (name, pattern) in &banned {
            let sentence = ban.sentence(&format!("put {name} {position} {}", target.name()));
            let is_in_the_title = target == Target::PullRequest
                && words!("titles?").is_match(&ban.object)
                && !words!("body|bodies|descriptions?").is_match(&ban.object);
            let pattern = if is_in_the_title {
                format!(r#"{TITLE}[^'"]*(?:{pattern})"#)
            } else {
                pattern.clone()
            };
            proposals
                .push(Proposal::new(sentence, target.triggers(), ban.action).matching(pattern));
        }
    }
    non_empty(proposals)
}

/// A trailer can only be a commit's, whether or not the words say so.
fn targets_of(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<(Vec<Target>, String)> {
    let mut quoted =
        ban.object.split(' ').filter_map(|word| around.terms.get(word)).map(str::to_lowercase);
    let is_a_trailer =
        words!("co authored by|co authors?|coauthors?|(ai|claude|claude code) attribution")
            .is_match(&ban.object)
            || quoted.any(|text| {
                text.contains("co-authored-by") || text.contains("generated with claude")
            });
    let is_about_messages = words!("commits?|{pull request}|subjects?").is_match(&ban.object)
        || phrase!("({word} ){0,3}messages?( {word})?").is(&clause.context.topic);
    // "No `binding.pry` in commits" is about what is committed.
    let is_about_code = phrase!("{terms}( {word})? in commits?").is(&ban.object)
        && around
            .terms
            .within(&ban.object)
            .iter()
            .any(|term| term.contains(['.', '(']) || *term == "debugger");
    let is_about_messages = is_about_messages && !is_about_code;
    match targets(&ban.object, clause) {
        None if is_a_trailer => Some((vec![Target::Commit], ban.object.clone())),
        found => found.filter(|_| is_a_trailer || is_about_messages),
    }
}

fn pattern(text: &str, what: &str, is_at_the_start: bool) -> String {
    let fixed =
        text.split(['<', '…', '[']).next().filter(|fixed| !fixed.is_empty()).unwrap_or(text);
    let fixed =
        fixed.trim_end_matches(['.', ' ']).trim_start_matches(|c: char| !c.is_ascii() || c == ' ');
    let is_a_word = fixed.chars().all(char::is_alphabetic);
    let (start, end) = match is_a_word {
        // As a whole message "fix" says nothing, but most good messages hold the word.
        true if words!("like|vague|generic").is_match(what) => (r"\A", r"\W*\z"),
        _ if is_at_the_start => (r"\A", ""),
        true => (r"\b", r"\b"),
        false if fixed.starts_with(char::is_alphabetic) => (r"\b", ""),
        false => ("", ""),
    };
    // The client's footer makes its name a link.
    format!("(?i){start}{}{end}", literal(fixed).replace(" Claude", r" \[?Claude"))
}

/// The names and regexes of what is named in plain words.
fn named(what: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let co_author = words!("co authored by|co authors?|coauthors?");
    let credit = words!(
        "attributions?|generated (with|by)|(claude|ai)( code)? (signatures?|footers?|credits?)"
    );
    let kinds = [
        (words!("emojis?|gitmojis?"), "emoji", EMOJI),
        (words!("em dash|em dashes"), "em dashes", EM_DASH),
        (co_author, "a `Co-Authored-By` line", "(?i)co-authored-by"),
        (credit, "credit to an AI", ATTRIBUTION),
    ];
    kinds
        .into_iter()
        .filter(|(form, ..)| form.is_match(what))
        .map(|(_, name, pattern)| (name, pattern))
}
