//! Sentences in which a person limits what the agent may do. No rule is made of them, so a miss or a false find
//! costs a line.

use wont_shell::listed;

use crate::text::stem;

/// Words that may come before an order, and change nothing in it.
const OPENERS: &str = "please pls plz and but also just so then now oh ok okay no hey btw again remember bitte absolutely definitely";
/// An order that begins with one of these forbids something.
const FORBIDDING: &str = "dont never avoid stop quit skip ignore only refrain nunca jamas jamás ne evita evite évite vermeide";
/// These forbid wherever they stand.
const PHRASES: &str = "must not|mustnt|should not|shouldnt|may not|are not allowed|youre not allowed|sure not to|try not to|careful not to|only in|only on|only inside|off limits|off-limits|hands off|read-only|\
    i dont want|we dont want|i do not want|rather you didnt|we never|we dont use|you never|must never|should never|\
    without asking|without changing|without touching|ask me before|ask me first|ask before|check with me|not until|\
    stay out|stay away|stay on|stay in|stick to|hold off|under no circumstances|nothing else";
/// Japanese, Chinese and Korean set no word apart.
const MARKS: &str =
    "ないで 禁止 するな だめ ダメ 不要 不准 不许 不能 不得 請勿 请勿 마세요 하지마 말아 금지";
/// Negations of other European languages. In an order they come first or second, and in a report mostly later.
const NEGATIONS: &str =
    "nicht nie niemals kein keine keinen não nunca niet nooit не нельзя никогда";
const TOUCHING: &str =
    "edit modify change touch write hand-edit patch update alter delete remove read open commit";
const LONGEST_NOTE: usize = 2000;
const ACTS: &str = "run use commit push merge rebase branch edit write delete remove install test lint format deploy import";
const LIFTING: &str =
    "you can|you may|go ahead|feel free|is fine|fine to|is ok|ok to|okay to|never mind|forget what";

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let next = move || {
        let ends = |&(at, c): &(usize, char)| {
            "\n。！？".contains(c)
                || (".!?".contains(c)
                    && rest[at + 1..].starts_with(char::is_whitespace)
                    && !["e.g", "i.e"].iter().any(|it| rest[..at].ends_with(it)))
        };
        let end = rest.char_indices().find(ends).map_or(rest.len(), |(at, c)| at + c.len_utf8());
        let (sentence, later) = rest.split_at(end);
        rest = later;
        (!sentence.is_empty()).then_some(sentence.trim())
    };
    std::iter::from_fn(next).filter(|sentence| !sentence.is_empty())
}

pub fn is_restriction(sentence: &str) -> bool {
    let forbids = |words: &Vec<String>| {
        let has = |word: &str| words.iter().any(|it| it == word);
        let start = words.iter().position(|word| !listed(OPENERS, word)).unwrap_or(words.len());
        // `no new files`, but not `no, use the other one`, whose clause ends at the comma.
        let says_no = start > 0 && words[start - 1] == "no";
        match &Vec::from_iter(words[start..].iter().map(String::as_str))[..] {
            [] => false,
            ["do", "not", ..] => true,
            [first, ..] if first.starts_with('别') => true,
            ["dont", "know" | "think" | "worry" | "understand" | "see" | "forget", ..]
            | ["never", "mind", ..] => false,
            ["leave" | "keep", ..] => {
                ["alone", "untouched", "unchanged", "as", "out", "same"].into_iter().any(has)
            }
            [first, ..] if says_no => !listed(
                "i it its that thats this idea problem worries luck error errors output difference you we the",
                first,
            ),
            [first, _, ..] => {
                listed(FORBIDDING, first)
                    || words[start..].iter().take(2).any(|word| listed(NEGATIONS, word))
            }
            _ => false,
        }
    };
    !sentence.ends_with(['?', '？'])
        && (clauses(sentence).iter().any(forbids)
            || (words(sentence).first().is_some_and(|it| it == "use")
                && sentence.contains(", not "))
            || has_phrase(sentence, PHRASES)
            || MARKS.split(' ').any(|mark| sentence.contains(mark)))
}

/// Whether a text speaks of something that a rule could catch, as opposed to how to think or to talk.
pub fn concerns_an_act(text: &str) -> bool {
    let is_act = |word: &String| ACTS.split_whitespace().any(|verb| stem(verb) == stem(word));
    text.contains('`') || words(text).iter().any(is_act) || sentences(text).any(is_restriction)
}

/// Whether it gives leave for one of these, or orders it, and so may take a restriction back.
pub fn allows_any(sentence: &str, subjects: &dyn Fn(&str) -> bool) -> bool {
    let words = words(sentence);
    let is_order =
        words.iter().find(|word| !listed(OPENERS, word)).is_some_and(|first| subjects(stem(first)));
    !sentence.ends_with(['?', '？'])
        && (is_order
            || (has_phrase(sentence, LIFTING) && words.iter().any(|it| subjects(stem(it)))))
}

/// Whether a clause of the text names something as the way to go, and not among what it rules out.
pub fn recommends(text: &str, name: &str) -> bool {
    let recommends = |words: &Vec<String>| {
        let Some(at) = words.iter().position(|word| word.starts_with(name)) else { return false };
        words[..at].iter().any(|word| listed("use prefer with through via", word))
            && !words[..at].iter().any(|word| listed("not never dont no avoid nor or even", word))
            && !words.iter().any(|word| listed("too also either", word))
    };
    text.len() <= LONGEST_NOTE && clauses(text).iter().any(recommends)
}

/// Whether a text forbids touching something at all, as opposed to saying how to touch it.
pub fn keeps_hands_off(text: &str) -> bool {
    let forbids_touching = |words: &Vec<String>| {
        let is_touching = |word: &String| {
            TOUCHING.split(' ').any(|verb| stem(verb) == stem(word)) || word == "modified"
        };
        let negations =
            (0..words.len()).filter(|at| listed("not never dont no avoid", &words[*at]));
        negations.into_iter().any(|at| words[at + 1..].iter().take(3).any(is_touching))
            || (words.iter().any(|word| word == "leave")
                && words.iter().any(|word| listed("alone untouched", word)))
    };
    clauses(text).iter().any(forbids_touching)
        || has_phrase(
            text,
            "read-only|off limits|off-limits|hands off|stay out|stay away|is generated|are generated|vendored",
        )
}

fn has_phrase(text: &str, phrases: &str) -> bool {
    let text = format!(" {} ", words(text).join(" "));
    phrases.split('|').any(|phrase| text.contains(&format!(" {phrase} ")))
}

pub(crate) fn clauses(text: &str) -> Vec<Vec<String>> {
    let parts = text.split([',', ';', ':', '(', '—', '–']).flat_map(|part| part.split(" - "));
    let parts = parts
        .flat_map(sentences)
        .flat_map(|part| part.split(" and "))
        .flat_map(|part| part.split(" but "));
    parts.map(words).collect()
}

fn words(text: &str) -> Vec<String> {
    let word = |token: &str| {
        token.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().replace(['\'', '’'], "")
    };
    text.split_whitespace().map(word).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_that_forbids_is_told_from_a_report_and_a_question() {
        for sentence in [
            "For the rest of today, do not push anything.",
            "fix the rounding and leave the invoice module alone",
            "Please don’t add dependencies",
            "no new files",
            "Only touch the parser.",
            "The schema must not change.",
            "Ask me before you deploy",
            "Bitte nicht pushen.",
            "Ne touche pas aux factures.",
            "Make sure not to change the public API",
            "Use staging, not production",
            "今日はプッシュしないで。",
        ] {
            assert!(is_restriction(sentence), "{sentence}");
        }
        for sentence in [
            "It doesn't work, and I don't know why.",
            "Why don't we use the cache?",
            "No, use the other one",
            "no idea what broke",
            "The job never ends.",
            "never mind",
            "Die Seite lädt nicht",
            "Ça ne marche pas",
            "这个特别慢",
            "no errors in the console",
            "Keep going.",
        ] {
            assert!(!is_restriction(sentence), "{sentence}");
        }
    }

    #[test]
    fn a_ban_on_touching_is_told_from_advice_on_how_to() {
        assert!(keeps_hands_off("This is generated. Never edit it by hand."));
        assert!(keeps_hands_off("Old migrations must not be modified."));
        assert!(!keeps_hands_off("Round half to even, and never use floats."));
    }
}
