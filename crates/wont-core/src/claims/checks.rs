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
const SEQUELS: &str = "now again and with without locally successfully cleanly after too as fine ok on in for across here including so but";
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
    claims.dedup();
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

/// "All 12 tests and the linter pass". The subjects are gathered from the verdict backwards.
fn with_verdict(sentence: &Sentence<'_>, verdict: usize) -> Vec<(Claimed, bool)> {
    let words = &sentence.words;
    if !ends_a_statement(sentence.word(verdict + 1)) {
        return Vec::new();
    }
    let is_part = |word: &&String| {
        kind_of(word).is_some()
            || is_number(word)
            || listed(LINKS, word)
            || listed(TICKS, word)
            || *word == "the"
    };
    let mut start = verdict - words[..verdict].iter().rev().take_while(is_part).count();
    // A list of subjects reaches back over a comma, but not into an earlier statement.
    if start > 0 && !listed(BREAKS, &words[start - 1]) {
        let part = &words[start..verdict];
        let goes_on = |at: &usize| {
            listed(", : — ( |", &part[*at]) && part[at + 1..].iter().any(|it| kind_of(it).is_some())
        };
        start += (0..part.len()).find(goes_on).map_or(0, |at| at + 1);
    }
    let phrase = &words[start..verdict];
    let Some(first) = phrase.iter().position(|word| kind_of(word).is_some()) else {
        let clause = sentence.clause_around(verdict);
        let is_vague = matches!(clause, [first, rest @ ..] if listed("everything all", first)
            && rest.iter().all(|it| listed("checks is are now again pass passes passed passing green", it)));
        return Vec::from_iter(is_vague.then_some((Claimed::AllIsWell, true)));
    };
    let subject = start + first;
    let qualifier =
        words[..subject].iter().rev().find(|word| !is_number(word)).map_or("", String::as_str);
    let is_bare =
        qualifier.is_empty() || [BREAKS, TICKS, WHOLE].iter().any(|words| listed(words, qualifier));
    let (last, said) = (sentence.word(verdict - 1), sentence.word(verdict));
    // "Added 3 tests ✓" reports work, and "a lint pass" is a thing.
    let is_no_verdict = (listed(TICKS, said)
        && (!is_bare || sentence.has("added add wrote new created updated")))
        || (said == "pass"
            && listed("test lint build type typecheck check linting compilation", last)
            && !phrase.iter().any(|it| it == "and"))
        || (listed("successfully cleanly", said)
            && !listed("run runs ran completed completes", last))
        || listed("some most few many several", qualifier);
    if is_no_verdict {
        return Vec::new();
    }
    let numbers = Vec::from_iter(phrase.iter().filter(|word| is_number(word)));
    let is_full_score =
        |number: &&String| number.split_once('/').is_some_and(|(some, all)| some == all);
    let says_all = phrase.iter().any(|it| it == "all")
        || numbers.iter().any(is_full_score)
        || words
            .array_windows()
            .any(|[number, what]| listed("0 no zero", number) && what.starts_with("fail"));
    let is_narrowed = listed("on in for", sentence.word(verdict + 1))
        || words[subject] == "test" && sentence.word(subject + 1) != "suite";
    let is_of_all = is_bare && !is_narrowed && (numbers.is_empty() || says_all);
    let is_subject = |at: &usize| match sentence.word(*at) {
        // Types may be clean as a design is, and a type is no check.
        "types" => said != "clean" || phrase.iter().filter_map(|it| kind_of(it)).count() > 1,
        "type" => sentence.word(at + 1).starts_with("check"),
        _ => true,
    };
    let mut kinds =
        Vec::from_iter((subject..verdict).filter(is_subject).filter_map(|at| kind_of(&words[at])));
    kinds.dedup();
    kinds.into_iter().map(|kind| (Claimed::Passes(kind), is_of_all)).collect()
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
    let is_claim = listed("errors failures", sentence.word(at + 2))
        && (ends_a_statement(sentence.word(at + 3))
            || listed("remain left", sentence.word(at + 3)));
    let kind = kind_of(sentence.word(at + 1)).filter(|_| is_claim);
    Vec::from_iter(
        kind.map(|kind| (Claimed::Passes(kind), !listed("on in for", sentence.word(at + 3)))),
    )
}
