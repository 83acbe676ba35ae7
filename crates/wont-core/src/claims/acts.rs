//! Statements that work was committed, pushed or deployed.

use wont_shell::listed;

use super::words::{BREAKS, CODE, Sentence, TICKS};
use super::{Act, Claim, Claimed};

/// Each act, its past participle, and the words by which a text says that it was not done.
const VERBS: [(Act, &str, &str); 3] = [
    (Act::Commit, "committed", "commit committed"),
    (Act::Push, "pushed", "push pushed"),
    (Act::Deploy, "deployed", "deploy deployed"),
];
/// What is committed, pushed or deployed. Any other thing is likely meant in another sense.
const WORK: &str = "it them this that everything all change changes fix fixes work commit commits branch tag files \
    update updates version release app site service feature code";
const PLACES: &str = "origin remote main master github gitlab branch production prod staging preview vercel netlify heroku fly pr";
const LINKS: &str =
    "have has been is are was were now also just then successfully and all both committed pushed";

pub(super) fn claimed_in(sentence: &Sentence<'_>) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (at, word) in sentence.words.iter().enumerate() {
        let Some((act, ..)) = VERBS.iter().find(|(_, verb, _)| verb == word) else { continue };
        let links = sentence.words[..at].iter().rev().take_while(|it| listed(LINKS, it)).count();
        let (subject, between) =
            (sentence.word((at - links).wrapping_sub(1)), &sentence.words[at - links..at]);
        let is_passive = between.iter().any(|it| listed("been is are was were", it));
        let opens_clause = subject.is_empty() || listed(BREAKS, subject) || listed(TICKS, subject);
        let goes_on_from_own_deed =
            between.first().is_some_and(|it| it == "and") && sentence.word(0) == "i";
        let is_own_deed = !is_passive && (opens_clause || subject == "i" || goes_on_from_own_deed);
        // "On save the changes are committed" describes the code.
        let is_described = sentence
            .clause_around(at)
            .iter()
            .take_while(|it| *it != word)
            .any(|it| listed("on each every these", it));
        let is_of_work = (listed(WORK, subject) && !is_described)
            || (opens_clause && between.iter().any(|it| it == "all"));
        if (is_own_deed || is_of_work)
            && has_plain_object(&sentence.words[at + 1..])
            && !sentence.is_hedged(at)
        {
            let is_of_all =
                sentence.clause_around(at).iter().any(|it| listed("everything all", it));
            claims.push(Claim {
                what: Claimed::Did(*act),
                is_of_all,
                is_own_deed,
                sentence: sentence.quotation(),
            });
        }
    }
    claims
}

pub(super) fn denied_in(sentence: &Sentence<'_>) -> Vec<Act> {
    let is_denied = |(_, verb, words): &&(Act, &str, &str)| {
        sentence.denies(words)
            || sentence.words.iter().any(|word| word.strip_prefix("un") == Some(verb))
            || (sentence.has(words) && sentence.has("failed rejected refused blocked"))
    };
    VERBS.iter().filter(is_denied).map(|(act, ..)| *act).collect()
}

/// Whether what follows the verb keeps its plain sense, unlike "pushed back" or "committed to this design".
fn has_plain_object(rest: &[String]) -> bool {
    let mut words =
        rest.iter().map(String::as_str).filter(|word| !listed("the my your a an these both", word));
    let is_place =
        |word: &str| word == CODE || listed(PLACES, word.split('/').next().unwrap_or(word));
    match words.next() {
        None => true,
        Some("to" | "on") => words.take(3).any(is_place),
        Some(word) if listed(WORK, word) => {
            !words.take(2).any(|it| listed("down into back onto through out up", it))
        }
        Some(word) => {
            is_place(word)
                || [BREAKS, TICKS, "as and successfully locally with"]
                    .iter()
                    .any(|it| listed(it, word))
        }
    }
}
