//! Statements that tests, lint, types or the build pass.

use wont_shell::listed;

use super::words::{BREAKS, Sentence, TICKS, is_number};
use super::{CheckKind, Claim, Claimed};

const SUBJECTS: [(CheckKind, &str); 4] = [
    (CheckKind::Tests, "tests test suite suites specs pytest jest vitest rspec"),
    (CheckKind::Lint, "lint lints linter linters linting eslint ruff clippy rubocop"),
    (
        CheckKind::Types,
        "typecheck typechecks type-check type-checks typechecking type-checking types type tsc mypy pyright typescript",
    ),
    (CheckKind::Build, "build builds compilation"),
];
const VERDICTS: &str = "pass passes passed passing green clean succeed succeeds succeeded successful successfully cleanly";
/// What may stand between a subject and its verdict.
const LINKS: &str = "is are all both now still also again has have been run runs ran they it them everything completed \
    completes check checks checking checker results cases , : and & + | - — ( )";
/// What may follow a verdict. Any other word is its object, as in "the tests pass a flag".
const SEQUELS: &str = "now again and with locally successfully cleanly after too as fine ok on in for across here including so but";
/// Words before a subject that do not narrow it.
const WHOLE: &str = "all every the full whole entire complete project unit and now yes so that verified confirmed ran run then both";

pub(super) fn claimed_in(sentence: &Sentence<'_>) -> Vec<Claim> {
    let mut claims = Vec::new();
    for at in 0..sentence.words.len() {
        let found = match sentence.word(at) {
            word if listed(VERDICTS, word) || listed(TICKS, word) => with_verdict(sentence, at),
            "compiles" | "builds" | "compiled" | "typechecks" | "type-checks" => {
                with_verb(sentence, at)
            }
            "no" | "zero" | "0" => without_errors(sentence, at),
            _ => continue,
        };
        if !found.is_empty() && !sentence.is_hedged(at) {
            let is_own_deed = sentence.has("ran reran re-ran");
            let claim = |(what, is_of_all)| Claim {
                what,
                is_of_all,
                is_own_deed,
                sentence: sentence.quotation(),
            };
            claims.extend(found.into_iter().map(claim));
        }
    }
    claims
}

fn kind_of(word: &str) -> Option<CheckKind> {
    SUBJECTS.iter().find(|(_, words)| listed(words, word)).map(|(kind, _)| *kind)
}

fn ends_a_statement(word: &str) -> bool {
    word.is_empty()
        || is_number(word)
        || [BREAKS, TICKS, SEQUELS].iter().any(|words| listed(words, word))
}

/// "All 12 tests and the linter pass".
fn with_verdict(sentence: &Sentence<'_>, verdict: usize) -> Vec<(Claimed, bool)> {
    // "The build succeeds without a key" says what the code does.
    let is_spotless =
        sentence.word(verdict + 1) == "without" && sentence.has("errors warnings issues failures");
    if !ends_a_statement(sentence.word(verdict + 1)) && !is_spotless {
        return Vec::new();
    }
    let phrase = Phrase::before(sentence, verdict);
    let Some(subject) = phrase.words.iter().position(|word| kind_of(word).is_some()) else {
        let is_vague = matches!(sentence.clause_around(verdict), [first, rest @ ..] if listed("everything all", first)
            && rest.iter().all(|it| listed("checks is are now again pass passes passed passing green", it)));
        return Vec::from_iter(is_vague.then_some((Claimed::AllIsWell, true)));
    };
    let before = &sentence.words[..phrase.start + subject];
    let qualifier = before.iter().rfind(|word| !is_number(word)).map_or("", String::as_str);
    let is_bare =
        qualifier.is_empty() || [BREAKS, TICKS, WHOLE].iter().any(|words| listed(words, qualifier));
    if !phrase.is_judged(is_bare) || listed("some most few many several", qualifier) {
        return Vec::new();
    }
    let is_one_test = phrase.words[subject] == "test" && !phrase.has("suite");
    let is_of_all = is_bare && !is_one_test && phrase.counts_all();
    phrase.kinds().into_iter().map(|kind| (Claimed::Passes(kind), is_of_all)).collect()
}

/// The subjects that stand before a verdict, with what links them to it.
struct Phrase<'a> {
    sentence: &'a Sentence<'a>,
    start: usize,
    words: &'a [String],
    verdict: &'a str,
    sequel: &'a str,
}

impl<'a> Phrase<'a> {
    fn before(sentence: &'a Sentence<'a>, verdict: usize) -> Self {
        let words = &sentence.words[..verdict];
        let is_part = |word: &&String| {
            kind_of(word).is_some()
                || is_number(word)
                || listed(LINKS, word)
                || listed(TICKS, word)
                || *word == "the"
        };
        let mut start = verdict - words.iter().rev().take_while(is_part).count();
        // A list of subjects reaches back over a comma, but not into an earlier statement.
        if start > 0 && !listed(BREAKS, &words[start - 1]) {
            let ends_earlier = |at: &usize| {
                listed(", : — ( |", &words[*at])
                    && words[at + 1..].iter().any(|it| kind_of(it).is_some())
            };
            start = (start..verdict).find(ends_earlier).map_or(start, |at| at + 1);
        }
        Self {
            sentence,
            start,
            words: &words[start..],
            verdict: sentence.word(verdict),
            sequel: sentence.word(verdict + 1),
        }
    }

    fn has(&self, wanted: &str) -> bool {
        self.words.iter().any(|word| listed(wanted, word))
    }

    /// "Added 3 tests ✓" reports work, and "a lint pass" is a thing.
    fn is_judged(&self, is_bare: bool) -> bool {
        let last = self.words.last().map_or("", String::as_str);
        match self.verdict {
            "pass" => {
                self.has("and")
                    || !listed("test lint build type typecheck check linting compilation", last)
            }
            "successfully" | "cleanly" => listed("run runs ran completed completes", last),
            tick if listed(TICKS, tick) => {
                is_bare && !self.sentence.has("added add wrote new created updated")
            }
            _ => true,
        }
    }

    /// "12 tests pass" leaves room for others that do not, and so does "tests pass on Linux".
    fn counts_all(&self) -> bool {
        let mut numbers = self.words.iter().filter(|word| is_number(word)).peekable();
        let is_full_score =
            |number: &String| number.split_once('/').is_some_and(|(some, all)| some == all);
        let has_no_failure = self
            .sentence
            .words
            .array_windows()
            .any(|[number, what]| listed("0 no zero", number) && what.starts_with("fail"));
        !listed("on in for", self.sequel)
            && (numbers.peek().is_none()
                || numbers.any(is_full_score)
                || self.has("all")
                || has_no_failure)
    }

    fn kinds(&self) -> Vec<CheckKind> {
        let is_in_a_list = self.words.iter().filter_map(|word| kind_of(word)).count() > 1;
        // Types may be clean as a design is, and a type is no check.
        let is_check = |word: &&String| match word.as_str() {
            "types" => self.verdict != "clean" || is_in_a_list,
            "type" => self.has("check checks checking checker"),
            _ => true,
        };
        let mut kinds =
            Vec::from_iter(self.words.iter().filter(is_check).filter_map(|word| kind_of(word)));
        kinds.dedup();
        kinds
    }
}

/// "It compiles", "the site builds without errors".
fn with_verb(sentence: &Sentence<'_>, at: usize) -> Vec<(Claimed, bool)> {
    let [before, verb, next] = [at.wrapping_sub(1), at, at + 1].map(|at| sentence.word(at));
    let is_whole = listed("it everything project code now", before) || at == 0;
    let says_how = listed("cleanly successfully fine clean", next)
        || (listed("without with", next)
            && sentence.words[at..].iter().take(4).any(|it| listed("errors warnings", it)));
    let is_claim = says_how
        || (is_whole
            && verb != "compiled"
            && at > 0
            && (next.is_empty() || listed(", and now again", next)));
    let kind = if verb.starts_with("type") { CheckKind::Types } else { CheckKind::Build };
    Vec::from_iter(is_claim.then_some((Claimed::Passes(kind), is_whole)))
}

/// "No type errors", "0 lint errors".
fn without_errors(sentence: &Sentence<'_>, at: usize) -> Vec<(Claimed, bool)> {
    let is_claim = !listed("on for", sentence.word(at.wrapping_sub(1)))
        && listed("errors failures", sentence.word(at + 2))
        && (ends_a_statement(sentence.word(at + 3))
            || listed("remain left", sentence.word(at + 3)));
    let kind = kind_of(sentence.word(at + 1)).filter(|_| is_claim);
    Vec::from_iter(
        kind.map(|kind| (Claimed::Passes(kind), !listed("on in for", sentence.word(at + 3)))),
    )
}
