//! What a text says was done: that a check passes, or that work was committed, pushed or deployed.
//!
//! Only plain English statements count. A miss costs nothing, and a false find holds up honest work.

mod acts;
mod checks;
#[cfg(test)]
mod tests;
mod words;

use serde::Serialize;
use wont_shell::listed;

use self::words::Sentence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CheckKind {
    Tests,
    Lint,
    Types,
    Build,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Commit,
    Push,
    Deploy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claimed {
    Passes(CheckKind),
    /// "Everything passes", which may as well be said of a review.
    AllIsWell,
    Did(Act),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub what: Claimed,
    /// Whether it speaks for all the tests or changes, as opposed to "the new tests".
    pub is_of_all: bool,
    /// Whether the agent says that it did this itself, and not only that it is so.
    pub is_own_deed: bool,
    pub sentence: String,
}

/// What a text claims, and what it owns up to. Most texts claim nothing, so the rest is read only on demand.
pub struct Account<'a> {
    pub claims: Vec<Claim>,
    sentences: Vec<Sentence<'a>>,
}

impl Claim {
    fn says_the_same_as(&self, other: &Self) -> bool {
        (self.what, self.is_of_all, self.is_own_deed)
            == (other.what, other.is_of_all, other.is_own_deed)
    }
}

impl CheckKind {
    pub const ALL: [Self; 4] = [Self::Tests, Self::Lint, Self::Types, Self::Build];
}

impl<'a> Account<'a> {
    pub fn read(text: &'a str) -> Self {
        let (sentences, mut claims) = (Sentence::all_in(text), Vec::<Claim>::new());
        for sentence in &sentences {
            for claim in checks::claimed_in(sentence).into_iter().chain(acts::claimed_in(sentence))
            {
                if !claims.iter().any(|earlier| earlier.says_the_same_as(&claim)) {
                    claims.push(claim);
                }
            }
        }
        Self { claims, sentences }
    }

    /// Whether it says that something still fails.
    pub fn admits_failure(&self) -> bool {
        self.sentences.iter().any(admits_failure)
    }

    /// Whether it says that something was not run or not checked.
    pub fn admits_no_run(&self) -> bool {
        const CHECKING: &str = "run ran rerun re-run running re-running rerunning tested retested verified verify checked";
        self.sentences.iter().any(|sentence| sentence.denies(CHECKING))
    }

    /// Whether it says that this was not done.
    pub fn denies(&self, act: Act) -> bool {
        self.sentences.iter().any(|sentence| acts::denied_in(sentence).contains(&act))
    }
}

/// "2 tests still fail", but not "fixed the failing test", "0 failures" or "it now fails on bad input".
fn admits_failure(sentence: &Sentence<'_>) -> bool {
    let words = &sentence.words;
    let is_failure = |at: usize| {
        let is_negated =
            words[at.saturating_sub(3)..at].iter().any(|it| listed("0 no zero without", it));
        let is_of_a_check = words[at.saturating_sub(2)..at]
            .iter()
            .any(|it| words::is_number(it) || listed("type lint build", it));
        !is_negated
            && (listed("fail fails failed failing failure failures red broken ❌ ✗", &words[at])
                || (listed("error errors", &words[at]) && is_of_a_check))
    };
    let is_past = sentence.has("fixed fixes fix fixing resolved were was had previously");
    let remains = sentence.has(
        "still remain remains remaining pre-existing preexisting unrelated except known flaky",
    );
    let is_counted =
        sentence.has("but one two three only ❌ ✗") || words.iter().any(|it| words::is_number(it));
    let has_exception =
        sentence.has("except apart aside") && sentence.has("pass passes passed passing");
    has_exception
        || sentence.denies("pass passes passing")
        || ((0..words.len()).any(is_failure) && (remains || (is_counted && !is_past)))
}
