//! Pairs of notes that are unlikely to be both true. Few and sure: subtler ones take a reader.

use std::collections::HashMap;

use wont_shell::listed;

use super::Wording;
use crate::note::similar::Gist;
use crate::note::{Card, Kind};
use crate::text::stem;

/// Choices of which a project makes one.
const RIVALS: [&str; 8] = [
    "npm pnpm yarn bun",
    "pip uv poetry pdm pipenv",
    "jest vitest mocha",
    "tabs spaces",
    "single double",
    "enabled disabled",
    "true false",
    "rebase merge squash",
];
/// Each is held against each.
const MOST_DECISIONS: usize = 200;
const LONGEST_CLAIM: usize = 40;

pub fn contradictions<'a>(cards: &[&'a Card]) -> Vec<[&'a Card; 2]> {
    let claims = cards.iter().filter(|card| !matches!(card.kind, Kind::Task | Kind::Diary));
    let mut first_stance: HashMap<String, (String, &Card)> = HashMap::new();
    let mut pairs = Vec::new();
    for card in claims {
        let triggers = card.rule.as_ref().map(|rule| (&rule.triggers, &rule.conditions));
        let reach = format!("{:?} {triggers:?}", card.cites);
        let mut opposed = None;
        for (question, stance) in stances(Gist::of(&card.summary).words()) {
            let first = first_stance.entry(question + &reach).or_insert((stance.clone(), card));
            opposed = opposed.or((first.0 != stance).then_some(first.1));
        }
        pairs.extend(opposed.map(|other| [other, *card]));
    }
    pairs.extend(chosen_and_rejected(cards));
    pairs
}

/// Each question that the words answer, with their answer.
fn stances(words: &[String]) -> Vec<(String, String)> {
    if words.len() > LONGEST_CLAIM {
        return Vec::new();
    }
    let mut bag: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| *word != "not").collect();
    bag.sort_unstable();
    let denied: Vec<&str> =
        words.windows(2).filter(|pair| pair[0] == "not").map(|pair| &*pair[1]).collect();
    let mut stances = vec![(bag.join(" "), denied.join(" "))];
    // "Never use npm" and "never use yarn" go well together.
    for (at, word) in words.iter().enumerate().filter(|_| denied.is_empty()) {
        let family =
            RIVALS.iter().position(|rivals| rivals.split(' ').any(|rival| stem(rival) == word));
        let is_chosen = at > 0 && listed("use prefer", &words[at - 1]) && words.len() > 3;
        // A number that opens a note, or follows its first word, tends to name its subject.
        let is_value =
            at > 0 && word.starts_with(|c: char| c.is_ascii_digit()) && (at > 1 || words.len() < 4);
        if family.is_some() || is_chosen || is_value {
            let blank = family.filter(|_| !is_chosen);
            let question =
                format!("{} <{blank:?}> {}", words[..at].join(" "), words[at + 1..].join(" "));
            stances.push((question, word.clone()));
        }
    }
    stances
}

/// One decision chooses what another rejected.
fn chosen_and_rejected<'a>(cards: &[&'a Card]) -> Vec<[&'a Card; 2]> {
    let mut decisions: Vec<&Card> =
        cards.iter().copied().filter(|card| card.kind == Kind::Decision).collect();
    decisions.sort_by_key(|card| std::cmp::Reverse(card.modified));
    decisions.truncate(MOST_DECISIONS);
    let mut pairs = Vec::new();
    for chooser in &decisions {
        let turns = [
            ". ",
            ", ",
            ": ",
            "; ",
            " not ",
            " over ",
            " instead ",
            " rather ",
            " from ",
            " because ",
        ];
        let end = turns.iter().filter_map(|turn| chooser.summary.find(turn)).min();
        let choice = &chooser.summary[..end.unwrap_or(chooser.summary.len())];
        if Gist::of(choice).words().iter().any(|word| listed("not drop remov replac", word)) {
            continue;
        }
        let choice = Wording::of(choice);
        let rejects = |card: &Card| {
            card.decision.rejected.iter().any(|it| choice.brings_up(it, &card.summary))
        };
        let opposed = decisions.iter().filter(|other| rejects(other) && !rejects(chooser));
        pairs.extend(opposed.map(|other| [*other, *chooser]));
    }
    pairs
}
