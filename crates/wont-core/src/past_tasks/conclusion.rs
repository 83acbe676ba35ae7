//! The heart of an answer, without its greeting, its status lines and its offers.

use wont_shell::listed;

use crate::claims::Account;
use crate::restrictions::sentences;
use crate::text::{clip, one_line};

const GIST_BYTES: usize = 320;
const LINES_READ: usize = 60;
const FEWEST_WORDS: usize = 4;
/// A longer sentence says more than that the checks pass.
const LONGEST_STATUS: usize = 130;
/// How a sentence begins that speaks of the conversation, and not of the work.
const ASIDES: [&str; 12] = [
    "here's",
    "here is",
    "here are",
    "let me",
    "now let",
    "i'll ",
    "want me",
    "would you",
    "if you",
    "say ",
    "waiting",
    "you're ",
];
/// How the heading or the lead-in begins under which an answer gives its finding.
const FINDINGS: [&str; 7] = [
    "root cause",
    "the root cause",
    "cause",
    "conclusion",
    "recommendation",
    "verdict",
    "decision",
];
const OBJECTION_BYTES: usize = 100;

/// Its opening, unless it keeps its finding for further down.
pub fn gist(answer: &str) -> String {
    let lines = answer.split("```").step_by(2).flat_map(str::lines).take(LINES_READ).map(str::trim);
    let leads_to_finding = |line: &str| {
        let words = line.trim_start_matches(['#', '*', ' ']).to_lowercase();
        line.starts_with(['#', '*']) && FINDINGS.iter().any(|it| words.starts_with(it))
    };
    let opening = first_sentences(lines.clone());
    let finding = first_sentences(lines.skip_while(|line| !leads_to_finding(line)));
    let is_in_opening = sentences(&finding).next().is_none_or(|it| opening.contains(it));
    if is_in_opening { opening } else { finding }
}

/// What stands once the user has turned a conclusion down, and the agent has had little to add.
pub(super) fn after_objection(objection: &str, answer: &str, earlier: &str) -> String {
    let objection = clip(objection, OBJECTION_BYTES);
    let text = format!("In the end the user said \"{objection}\". {answer} Before that: {earlier}");
    clip(&one_line(&text), GIST_BYTES).into_owned()
}

fn first_sentences<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut gist = String::new();
    for line in lines {
        if line.starts_with(['#', '|', '>']) {
            continue;
        }
        let is_item = line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(". ");
        let text =
            if is_item { line.split_once(". ").map_or(line, |(_, text)| text) } else { line };
        let text = one_line(text.replace("**", "").trim_start_matches(['-', '*', ' ']));
        for sentence in sentences(&text).filter(|sentence| says_something(sentence)) {
            gist += sentence.trim_end_matches(':');
            gist += if sentence.ends_with(['.', '!', '。']) { " " } else { "; " };
            if gist.len() >= GIST_BYTES {
                return clip(gist.trim_end_matches([';', ' ']), GIST_BYTES).into_owned();
            }
        }
    }
    gist.trim_end_matches([';', ' ']).to_owned()
}

fn says_something(sentence: &str) -> bool {
    let lower = sentence.to_lowercase().replace('’', "'");
    let words = Vec::from_iter(
        lower.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())),
    );
    let is_status = || {
        let says_done = words.len() <= 8
            && words
                .iter()
                .skip(2)
                .any(|it| listed("done complete completed implemented applied place", it))
            && words.iter().any(|it| listed("is are", it));
        says_done || lower.contains("summary of") || !Account::read(sentence).claims.is_empty()
    };
    (words.len() >= FEWEST_WORDS || !sentence.is_ascii() && sentence.len() > 24)
        && !sentence.ends_with(['?', '？'])
        && !ASIDES.iter().any(|aside| lower.starts_with(aside))
        && !(sentence.len() <= LONGEST_STATUS && is_status())
}
