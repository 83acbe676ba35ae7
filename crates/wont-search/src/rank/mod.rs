//! Scoring subjects by BM25, over their passages and as wholes.
//!
//! A subject's passages are averaged softly, not maximised: the longer a session, the likelier that
//! one of them fits by chance.

mod bm25;

use std::thread;

pub(super) use self::bm25::opening_factor;
use self::bm25::{Corpus, Totals, rarity};
use crate::confidence;
use crate::index::{Head, Index, guarded};
use crate::query::Query;
use crate::{Result, SearchError};

const WHOLE_WEIGHT: f32 = 0.45;
/// Near zero only the best passage counts; the higher, the nearer to a plain mean.
const SOFTNESS: f32 = 2.0;
/// Passages times clauses, from which on a second thread pays for itself.
const WORK_FOR_A_THREAD: usize = 100_000;

/// A subject that holds some of the query.
#[derive(Clone, Debug)]
pub struct Match {
    pub head: Head,
    /// Relative to what the query asks, so that it compares across indexes. About 1 when all its
    /// words are there.
    pub score: f32,
    /// The place of its best passage among its own.
    pub passage: usize,
    /// That passage's score, relative to what the query asks.
    pub fit: f32,
    /// That passage's score, in words that occur nowhere else.
    pub evidence: f32,
    /// How many of the query's own words that passage holds.
    pub words: u8,
    /// How sure it is that this is what was asked for, and not chance. See [`Match::is_weak`].
    pub(super) confidence: f32,
    /// Whether the query names something that the whole index does not.
    pub(super) lacks_a_name: bool,
}

impl Match {
    /// Whether it holds so little of the query that it may well be about something else.
    pub fn is_weak(&self) -> bool {
        self.lacks_a_name || self.confidence < confidence::CLEAR
    }
}

pub(super) struct Scorer<'a> {
    corpus: Corpus<'a>,
    totals: Totals,
}

impl Index {
    /// Every subject, at its first passage and with no score.
    pub fn everything(&self) -> Vec<Match> {
        let unscored = |head: &Head| Match {
            head: head.clone(),
            score: 0.0,
            passage: 0,
            fit: 0.0,
            evidence: 0.0,
            words: 0,
            confidence: confidence::CERTAIN,
            lacks_a_name: false,
        };
        self.heads.iter().filter(|head| !head.passages.is_empty()).map(unscored).collect()
    }

    /// Whether any of these matches is better than what chance would find here.
    pub fn has_answer_among<'a>(&self, mut matches: impl Iterator<Item = &'a Match>) -> bool {
        let by_chance = confidence::by_chance(self.heads.iter().map(|head| head.length).sum());
        matches.any(|found| found.confidence >= by_chance)
    }

    /// Best first.
    pub fn search(&self, query: &Query) -> Result<Vec<Match>> {
        guarded(|| {
            let scorer = Scorer::of(self, query)?;
            let held =
                (0..self.heads.len()).filter(|&n| scorer.has_words(n) && scorer.has_phrases(n));
            Ok(best_first(held.map(|subject| scorer.judge(subject)).collect()))
        })
    }
}

pub(super) fn best_first(mut matches: Vec<Match>) -> Vec<Match> {
    matches.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.head.key.cmp(&b.head.key)));
    matches
}

/// Between the mean of some scores and their `best`, to which it is the nearer the lower `softness` is.
pub(super) fn soft_mean(scores: &[f32], best: f32, softness: f32) -> f32 {
    let share = |score: f32| ((score - best) / softness).exp();
    // Most passages hold none of the query.
    let unmatched = share(0.0);
    let sum: f32 =
        scores.iter().map(|&score| if score == 0.0 { unmatched } else { share(score) }).sum();
    best + softness * (sum / scores.len() as f32).ln()
}

impl<'a> Scorer<'a> {
    pub fn of(index: &'a Index, query: &Query) -> Result<Self> {
        let corpus = Corpus::new(index)?;
        if corpus.passages * query.clauses.len() < WORK_FOR_A_THREAD {
            return Ok(Self { totals: Totals::of(&corpus, &query.clauses)?, corpus });
        }
        let (first, second) = query.clauses.split_at(query.clauses.len() / 2);
        let totals = thread::scope(|scope| {
            let helper = thread::Builder::new().spawn_scoped(scope, || Totals::of(&corpus, first));
            let own = Totals::of(&corpus, second)?;
            let other = match helper {
                Ok(helper) => helper.join().map_err(|_| SearchError::Damaged)?,
                Err(_) => Totals::of(&corpus, first),
            };
            other.map(|other| own.plus(&other))
        })?;
        Ok(Self { corpus, totals })
    }

    /// The rarity of all the query's words together.
    pub fn asked(&self) -> f32 {
        self.totals.asked
    }

    pub fn has_words(&self, subject: usize) -> bool {
        self.totals.wholes[subject] > 0.0
    }

    pub fn has_phrases(&self, subject: usize) -> bool {
        self.totals.phrases[subject] == self.totals.phrases_asked
    }

    pub fn passage_scores(&mut self, subject: usize) -> &mut [f32] {
        &mut self.totals.passages[self.corpus.ranges[subject].clone()]
    }

    pub fn judge(&self, subject: usize) -> Match {
        let range = &self.corpus.ranges[subject];
        let scores = &self.totals.passages[range.clone()];
        let keep_best = |best: (usize, f32), (place, &score): (usize, &f32)| {
            if score > best.1 { (place, score) } else { best }
        };
        let (passage, best) = scores.iter().enumerate().fold((0, 0.0), keep_best);
        let whole = WHOLE_WEIGHT * self.totals.wholes[subject];
        let score = (soft_mean(scores, best, SOFTNESS) + whole) / self.asked();
        let (fit, rarest) = (best / self.asked(), rarity(1.0, self.corpus.size));
        let held = self.totals.held[range.clone()].iter().copied().fold(0.0, f32::max);
        let confidence = match self.totals.phrases_asked {
            0 => confidence::by_words(score, fit, held / self.asked(), self.asked() / rarest),
            _ => confidence::CERTAIN,
        };
        Match {
            head: self.corpus.index.heads[subject].clone(),
            score,
            passage,
            fit,
            evidence: best / rarest,
            words: self.totals.words[range.start + passage],
            confidence,
            lacks_a_name: self.totals.lacks_a_name,
        }
    }
}
