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

pub fn gist(answer: &str) -> String {
    let mut gist = String::new();
    for line in answer.split("```").step_by(2).flat_map(str::lines).take(LINES_READ).map(str::trim)
    {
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
