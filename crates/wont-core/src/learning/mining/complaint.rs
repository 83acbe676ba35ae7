//! Errors that blame how a command was written, and not the code or the state that it met.

use wont_shell::listed;

/// Such an error comes at once, or else ends the output.
const LINES_READ_AT_EACH_END: usize = 40;
const LONGEST_LINE: usize = 300;

const FAULTS: &str =
    "unknown unrecognized unrecognised invalid illegal unexpected unsupported such missing bad";
const PARTS: &str = "flag flags option options switch argument arguments command subcommand script task target \
    recipe choice field predicate primary";
/// May stand between the fault and the part, as in `unknown shorthand flag`.
const QUALIFIERS: &str = "json shorthand long short global";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Complaint {
    pub about: About,
    /// The error's own term for it. Only these few known words ever reach a note.
    pub phrase: String,
    /// What the line names after the phrase, the likeliest first.
    pub names: Vec<String>,
    /// The program that speaks, where the line begins with it.
    pub speaker: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum About {
    Program,
    Argument,
    /// A Python module that the interpreter lacks.
    Module,
}

pub fn holds_a_complaint(output: &str) -> bool {
    !complaints(output).is_empty()
}

pub(super) fn complaints(output: &str) -> Vec<Complaint> {
    let mut lines = output.lines();
    let head: Vec<&str> = lines.by_ref().take(LINES_READ_AT_EACH_END).collect();
    let tail = lines.rev().take(LINES_READ_AT_EACH_END);
    head.into_iter()
        .chain(tail)
        .filter(|line| line.len() <= LONGEST_LINE)
        .filter_map(read)
        .collect()
}

fn read(line: &str) -> Option<Complaint> {
    let line = crate::outcome::without_escapes(line);
    let words: Vec<&str> = line.split_whitespace().map(bare).collect();
    let is = |place: usize, list: &str| {
        words.get(place).is_some_and(|word| list.split(' ').any(|it| it.eq_ignore_ascii_case(word)))
    };
    let says = |place: usize, phrase: &str| {
        phrase.split(' ').zip(place..).all(|(word, place)| is(place, word))
    };
    let complaint = |about, phrase: &str, names: &[&str]| {
        let speaker = words[0].rsplit('/').next().unwrap_or_default().to_owned();
        let names = names.iter().take(4).map(|name| (*name).to_owned()).collect();
        Some(Complaint { about, phrase: phrase.to_lowercase(), names, speaker })
    };
    (0..words.len()).find_map(|at| {
        let (before, after) =
            (&words[at.saturating_sub(1)..at], |length: usize| &words[at + length..]);
        let is_last = |length: usize| at + length == words.len();
        let part = at + 1 + usize::from(is(at + 1, QUALIFIERS));
        if says(at, "command not found") {
            complaint(
                About::Program,
                "command not found",
                if is_last(3) { before } else { after(3) },
            )
        } else if says(at, "not found")
            && is_last(2)
            && listed("sh dash", words[0].rsplit('/').next()?)
        {
            complaint(About::Program, "command not found", before)
        } else if says(at, "no module named") {
            complaint(About::Module, "no module named", after(3))
        } else if says(at, "script not found") {
            complaint(About::Argument, "no such script", after(3))
        } else if says(at, "no rule to make target") {
            complaint(About::Argument, "no such target", after(5))
        } else if says(at, "flag provided but not defined") {
            complaint(About::Argument, "unknown flag", after(5))
        } else if says(at, "is not a") && is(at + 4, "command") {
            complaint(About::Argument, "no such command", before)
        } else if is(at, FAULTS) && is(part, PARTS) && (!is(at, "missing") || is(part, "script")) {
            let phrase = words[at..=part].join(" ").to_lowercase().replace("such", "no such");
            // BSD tools name the argument first: `find: -printf: unknown primary or operator`.
            complaint(About::Argument, &phrase, &[&words[part + 1..], before].concat())
        } else {
            None
        }
    })
}

fn bare(word: &str) -> &str {
    let quotes = ['\'', '"', '`', '‘', '’', '“', '”'];
    word.trim_end_matches([':', ',', '.', ';']).trim_matches(quotes)
}
